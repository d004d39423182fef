package wire

import (
	"bytes"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ctx-lsp/ctx-lsp/internal/tokenest"
	"github.com/ctx-lsp/ctx-lsp/internal/toolcall"
	"github.com/ctx-lsp/ctx-lsp/meter"
)

const (
	// Of a body longer than sampleBytes, about that much is tokenized, in
	// windows spread evenly over it. The rest is taken to be as dense.
	sampleBytes = 8 << 10
	windowBytes = 128
	// mediaTokens is about the most that providers charge for one picture.
	mediaTokens = 1600
	// messageTokens covers the markers around a message.
	messageTokens = 4
)

// prompt weighs the parts of a request's input. The formats nest differently
// but never use one key in two senses, so one walk reads them all.
type prompt struct {
	walker
	tokens [len(meter.Split{})]float64
	calls  map[string]meter.Part // where the result of a tool call belongs, by id and by name

	stride  int // a window starts every so many bytes of text
	phase   int // bytes of text since the last one started
	density float64
	scratch []byte
}

func newPrompt(body []byte) *prompt {
	stride := max(windowBytes, len(body)/(sampleBytes/windowBytes))
	return &prompt{walker: newWalker(body), calls: map[string]meter.Part{}, stride: stride}
}

// read weighs a member of the request, if it is part of the input.
func (p *prompt) read(key string) bool {
	switch key {
	case "system", "instructions", "systemInstruction", "system_instruction":
		p.add(meter.SystemPrompt, p.content(false))
	case "tools", "functions", "response_format":
		p.add(meter.Tools, p.weigh(p.raw()))
	case "messages", "input", "contents", "prompt", "suffix":
		p.add(meter.UserInput, p.content(true))
	default:
		return false
	}
	return true
}

func (p *prompt) add(part meter.Part, tokens float64) { p.tokens[part] += tokens }

func (p *prompt) split() (split meter.Split) {
	for part, tokens := range p.tokens {
		split[part] = meter.Figure{Tokens: int64(math.Ceil(tokens)), Basis: meter.Estimated}
	}
	return split
}

// content reads a text, a block, a message or a list of them. It returns the
// tokens that it could not place. Roles count only in the conversation itself.
func (p *prompt) content(inConversation bool) (tokens float64) {
	switch p.peek() {
	case '[':
		p.items(func() { tokens += p.content(inConversation) })
	case '{':
		var b block
		p.members(func(key string) { p.member(&b, key) })
		tokens = p.place(&b, inConversation)
	case '"':
		text := p.raw()
		if tokens = p.weigh(text); isStandingInstruction(text) {
			p.add(meter.Memory, tokens)
			return 0
		}
	default:
		p.raw()
	}
	return tokens
}

// block is a message, or an item of one.
type block struct {
	role, kind, id, name string
	arguments            []byte
	isResult             bool
	tokens               float64
}

func (p *prompt) member(b *block, key string) {
	switch key {
	case "role":
		b.role = p.name()
	case "type":
		b.kind = p.name()
	case "name":
		b.name = p.name()
	case "id":
		if id := p.name(); b.id == "" {
			b.id = id
		}
	case "call_id", "tool_call_id", "tool_use_id":
		b.id = p.name()
	case "text", "content", "parts", "output", "thinking", "summary", "tool_calls":
		b.tokens += p.content(false)
	case "input", "arguments", "args":
		b.arguments = p.raw()
		b.tokens += p.weigh(b.arguments)
	case "response":
		b.tokens += p.weigh(p.raw())
	case "function", "functionCall", "function_call", "functionResponse", "function_response":
		b.isResult = strings.HasSuffix(key, "esponse")
		p.members(func(key string) { p.member(b, key) })
	case "source", "image_url", "file", "file_data", "fileData", "inlineData", "inline_data", "input_audio":
		if media := p.raw(); bytes.Contains(media, []byte(`"text/plain"`)) {
			b.tokens += p.weigh(media)
		} else {
			b.tokens += mediaTokens
		}
	default:
		p.raw()
	}
}

// place charges a block to its part, or returns its tokens for the message around it to place.
func (p *prompt) place(b *block, inConversation bool) float64 {
	isResult := b.isResult || b.role == "tool" || b.kind == "tool_result" || strings.HasSuffix(b.kind, "_call_output")
	switch {
	case isResult:
		part, known := p.calls[b.id]
		if !known {
			part, known = p.calls[b.name]
		}
		if !known {
			part = meter.Tools
		}
		p.add(part, b.tokens+messageTokens)
	case b.arguments != nil && b.name != "":
		work, _ := toolcall.Classify([]byte(b.name), b.arguments)
		part := work.PartOfResult([]byte(b.name))
		if p.calls[b.name] = part; b.id != "" {
			p.calls[b.id] = part
		}
		p.add(meter.History, b.tokens+messageTokens)
	case !inConversation:
		return b.tokens
	case b.role == "system" || b.role == "developer":
		p.add(meter.SystemPrompt, b.tokens+messageTokens)
	case b.tokens > 0 && (b.role == "user" || b.role == "" && b.kind == ""):
		p.add(meter.History, p.tokens[meter.UserInput])
		p.tokens[meter.UserInput] = b.tokens + messageTokens
	default:
		p.add(meter.History, b.tokens+messageTokens)
	}
	return 0
}

// isStandingInstruction recognises CLAUDE.md and AGENTS.md, which agents send as a user's words.
func isStandingInstruction(text []byte) bool {
	start := text[:min(len(text), 256)]
	if bytes.HasPrefix(start, []byte(`"<system-reminder>`)) {
		return bytes.Contains(start, []byte("claudeMd"))
	}
	return bytes.HasPrefix(start, []byte(`"# AGENTS.md instructions`)) || bytes.HasPrefix(start, []byte(`"<user_instructions>`))
}

// weigh estimates the tokens in a JSON value.
func (p *prompt) weigh(raw []byte) (tokens float64) {
	if len(raw) >= 2 && raw[0] == '"' {
		raw = raw[1 : len(raw)-1]
	}
	if p.stride == windowBytes {
		return float64(p.exact(raw))
	}
	for len(raw) > 0 {
		size := min(len(raw), p.stride-p.phase)
		if p.phase == 0 {
			window := wholeCharacters(raw)
			if len(window) < windowBytes/4 { // too short to speak for others
				return tokens + float64(p.exact(raw))
			}
			p.density = float64(p.exact(window)) / float64(len(window))
		}
		tokens += p.density * float64(size)
		raw, p.phase = raw[size:], (p.phase+size)%p.stride
	}
	return tokens
}

// wholeCharacters returns a window from the start of raw, without the halves of characters at its ends.
func wholeCharacters(raw []byte) []byte {
	start, end := 0, min(len(raw), windowBytes)
	for start < min(end, utf8.UTFMax) && !utf8.RuneStart(raw[start]) {
		start++
	}
	for end < len(raw) && end > windowBytes-utf8.UTFMax && !utf8.RuneStart(raw[end]) {
		end--
	}
	// The digits of half a \uXXXX escape would count as several tokens.
	const escapeSize = len(`\u0000`)
	if at := bytes.Index(raw[:min(end, escapeSize+1)], []byte(`\u`)); at > start && len(bytes.TrimLeft(raw[:at], "u0123456789abcdefABCDEF")) == 0 {
		start = at
	}
	if at := bytes.LastIndex(raw[:min(end+1, len(raw))], []byte(`\u`)); at >= start && at+escapeSize > end {
		end = at
	}
	return raw[start:end]
}

// exact counts the tokens of JSON text as a model would see it, with its escapes undone.
func (p *prompt) exact(raw []byte) int {
	if bytes.IndexByte(raw, '\\') < 0 {
		return tokenest.Exact(string(raw))
	}
	// A piece may hold bare quotes and broken escapes, so each escape is read alone.
	text := p.scratch[:0]
	for {
		before, after, found := bytes.Cut(raw, []byte{'\\'})
		if text = append(text, before...); !found || len(after) == 0 {
			break
		}
		size := 1
		if after[0] == 'u' {
			size = min(len(after), len("u0000"))
		}
		var quoted [len(`"\u0000"`)]byte
		escape := append(append(append(quoted[:0], `"\`...), after[:size]...), '"')
		text, _ = jsontext.AppendUnquote(text, escape) // Half an escape adds nothing.
		raw = after[size:]
	}
	p.scratch = text
	return tokenest.Exact(string(text))
}
