package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/meter"
)

// Request is what a call to a model asks for.
type Request struct {
	Format Format
	// Path and Body are what to send. The methods that edit a request replace them.
	Path string
	Body []byte

	Model, Tier string
	Stream      bool
	// Background says that the reply only acknowledges work whose usage is never reported here.
	Background bool
	// MaxOutput covers all the answers that are asked for. It is zero if the request sets no limit.
	MaxOutput int64
	// Input estimates the prompt's parts in o200k tokens.
	Input meter.Split

	hasOptions, wantsUsage bool
}

const (
	// maxModelLen keeps a client from writing a text of its choice into the ledger.
	maxModelLen = 256
	maxSettings = 1000
)

var errTooManySettings = errors.New("the body has more than the limit of 1,000 members")

// ParseRequest reads a request's body. Its errors quote nothing of the prompt.
func ParseRequest(format Format, path string, body []byte) (*Request, error) {
	r := &Request{Format: format, Path: path, Body: body}
	p := newPrompt(body)
	if p.peek() != '{' {
		return nil, errors.New("the body is not a JSON object")
	}
	seen, answers := map[string]bool{}, int64(1)
	setting := func(key string) {
		switch key {
		case "max_tokens", "max_completion_tokens", "max_output_tokens", "maxOutputTokens":
			r.MaxOutput = max(r.MaxOutput, count(p.raw()))
		case "n", "best_of", "candidateCount", "candidate_count":
			answers = max(answers, count(p.raw()))
		default:
			p.raw()
		}
	}
	var repeated error
	p.members(func(key string) {
		if seen[key] { // The provider might go by the one that the budget did not see.
			repeated = fmt.Errorf("the body sets %.40q twice", key)
		}
		if seen[key] = true; len(seen) > maxSettings {
			p.err = errTooManySettings
		}
		switch key {
		case "model":
			r.Model = p.name()
		case "stream":
			r.Stream = isTrue(p.raw())
		case "background":
			r.Background = isTrue(p.raw())
		case "stream_options":
			r.hasOptions = true
			p.members(func(option string) {
				if value := p.raw(); option == "include_usage" {
					r.wantsUsage = isTrue(value)
				}
			})
		case "speed", "service_tier":
			if tier := tierOf(p.name()); tier != "" {
				r.Tier = tier
			}
		case "generationConfig", "generation_config":
			p.members(setting)
		default:
			if !p.read(key) {
				setting(key)
			}
		}
	})
	if errors.Is(p.err, errTooManySettings) {
		return nil, p.err
	}
	if p.err != nil || len(bytes.TrimSpace(body[p.offset():])) > 0 {
		return nil, fmt.Errorf("the body is not valid JSON after byte %d", p.offset())
	}
	if format == Gemini {
		start, end := geminiModel(path)
		r.Model, r.Stream = path[start:end], hasEnding(path, geminiStream)
	}
	if len(r.Model) > maxModelLen {
		return nil, fmt.Errorf("the model's name is longer than %d bytes", maxModelLen)
	}
	r.MaxOutput, r.Input = min(r.MaxOutput*answers, meter.MaxTokens), p.split()
	return r, repeated
}

func isTrue(raw []byte) bool { return string(raw) == "true" }

// count reads a number, also in quotes, which Gemini accepts.
func count(raw []byte) int64 {
	n, err := strconv.ParseFloat(strings.Trim(string(raw), `"`), 64)
	if err != nil || !(n > 0) {
		return 0
	}
	return int64(min(n, meter.MaxTokens))
}

// tierOf keeps the tiers that have prices of their own.
func tierOf(name string) string {
	if name == "fast" || name == "priority" || name == "flex" {
		return name
	}
	return ""
}

// geminiModel finds the model in ".../models/MODEL:generateContent".
func geminiModel(path string) (start, end int) {
	end = strings.LastIndexByte(path, ':')
	return strings.LastIndexByte(path[:end], '/') + 1, end
}

// SetModel sends the request to another model, at the standard tier.
func (r *Request) SetModel(model string) {
	if r.Format == Gemini {
		start, end := geminiModel(r.Path)
		r.Path = r.Path[:start] + model + r.Path[end:]
	} else {
		quoted, _ := json.Marshal(model) // A string always encodes.
		r.Body = withMember(r.Body, "model", func([]byte) []byte { return quoted })
	}
	if r.Tier != "" {
		key, standard := "service_tier", `"default"`
		if r.Format == Anthropic {
			key, standard = "speed", `"standard"`
		}
		r.Body = withMember(r.Body, key, func([]byte) []byte { return []byte(standard) })
	}
	r.Model, r.Tier = model, ""
}

// WithUsage returns a body that asks a Chat stream to end with its usage, or nil if the request needs no change.
func (r *Request) WithUsage() []byte {
	if r.Format != Chat || !r.Stream || r.wantsUsage {
		return nil
	}
	if !r.hasOptions { // There is nothing to look for, which saves a pass over the prompt.
		end := bytes.LastIndexByte(r.Body, '}')
		return slices.Concat(r.Body[:end], []byte(`,"stream_options":{"include_usage":true}}`))
	}
	return withMember(r.Body, "stream_options", func(options []byte) []byte {
		if !bytes.HasPrefix(options, []byte("{")) {
			options = []byte("{}")
		}
		return withMember(options, "include_usage", func([]byte) []byte { return []byte("true") })
	})
}

// withMember returns a copy of a valid JSON object with one member set. Every
// other byte stays, since providers cache prompts by their exact text.
func withMember(object []byte, key string, value func(old []byte) []byte) []byte {
	w := newWalker(object)
	var old []byte
	end, separator := 0, ""
	w.members(func(name string) {
		if raw := w.raw(); name == key {
			old, end = raw, w.offset()
		}
		separator = ","
	})
	if old != nil {
		return slices.Concat(object[:end-len(old)], value(old), object[end:])
	}
	end = w.offset() - 1
	return slices.Concat(object[:end], []byte(separator+strconv.Quote(key)+":"), value(nil), object[end:])
}
