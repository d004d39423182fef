package servetest

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
)

// What every reply of a [Provider] says and uses. Output includes reasoning.
const (
	Answer    = "Hello, 世界"
	Input     = 100
	CacheRead = 400
	Output    = 30
	Reasoning = 10
)

// Provider answers in Anthropic's, OpenAI's and Gemini's formats, whole or
// streamed. It uses none of the code under test.
type Provider struct {
	// Calls counts the requests, and numbers the replies' ids.
	Calls atomic.Int64
	// Before, if set, sees each request first, and returns true if it has answered.
	Before func(w http.ResponseWriter, r *http.Request, body []byte) bool
	// Between, if set, runs after each event of a stream, counted from 1.
	Between func(r *http.Request, event int)
}

func (p *Provider) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var buffer bytes.Buffer
	buffer.Grow(int(max(r.ContentLength, 0)) + bytes.MinRead)
	_, _ = buffer.ReadFrom(r.Body)
	body, n := buffer.Bytes(), p.Calls.Add(1)
	if p.Before != nil && p.Before(w, r, body) {
		return
	}
	_, model, _ := bytes.Cut(body, []byte(`"model":"`))
	model, _, _ = bytes.Cut(model, []byte(`"`))
	whole, events := Replies(r.URL.Path, string(model), n, bytes.Contains(body, []byte(`"include_usage":true`)))
	if !bytes.Contains(body, []byte(`"stream":true`)) && !strings.HasSuffix(r.URL.Path, ":streamGenerateContent") {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, whole)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream; charset=utf-8")
	for i, event := range events {
		_, _ = io.WriteString(w, event)
		if _ = http.NewResponseController(w).Flush(); p.Between != nil {
			p.Between(r, i+1)
		}
	}
}

// Replies returns the n-th reply for a path, whole and as events.
func Replies(path, model string, n int64, withUsage bool) (whole string, events []string) {
	first, second, _ := strings.Cut(Answer, " ")
	second = " " + second
	named := func(kind, members string) string {
		return fmt.Sprintf("event: %s\ndata: {\"type\":%q%s}\n\n", kind, kind, members)
	}
	switch {
	case strings.HasSuffix(path, "/messages"):
		message := func(content string, output int) string {
			return fmt.Sprintf(`{"id":"msg_%d","type":"message","role":"assistant","model":%q,"content":[%s],"usage":{"input_tokens":%d,`+
				`"cache_read_input_tokens":%d,"cache_creation_input_tokens":0,"output_tokens":%d}}`, n, model, content, Input, CacheRead, output)
		}
		delta := func(text string) string {
			return named("content_block_delta", fmt.Sprintf(`,"index":0,"delta":{"type":"text_delta","text":%q}`, text))
		}
		return message(fmt.Sprintf(`{"type":"text","text":%q}`, Answer), Output), []string{
			named("message_start", `,"message":`+message("", 1)),
			named("content_block_start", `,"index":0,"content_block":{"type":"text","text":""}`),
			delta(first), named("ping", ""), delta(second),
			named("content_block_stop", `,"index":0`),
			named("message_delta", fmt.Sprintf(`,"delta":{"stop_reason":"end_turn"},"usage":{"input_tokens":null,"output_tokens":%d}`, Output)),
			named("message_stop", ""),
		}
	case strings.HasSuffix(path, "/responses"):
		whole = fmt.Sprintf(`{"id":"resp_%d","object":"response","status":"completed","error":null,"model":%q,"output":[{"type":"message",`+
			`"role":"assistant","content":[{"type":"output_text","text":%q}]}],"usage":%s}`, n, model, Answer, openAIUsage("input", "output"))
		return whole, []string{
			named("response.created", fmt.Sprintf(`,"response":{"id":"resp_%d","status":"in_progress","model":%q,"usage":null}`, n, model)),
			named("response.output_text.delta", fmt.Sprintf(`,"delta":%q`, first)),
			named("response.output_text.delta", fmt.Sprintf(`,"delta":%q`, second)),
			named("response.completed", `,"response":`+whole),
		}
	case strings.HasSuffix(path, "Content"):
		chunk := func(text, finish string, output int) string {
			return fmt.Sprintf(`{"candidates":[{"content":{"role":"model","parts":[{"text":%q}]}%s}],"usageMetadata":{"promptTokenCount":%d,`+
				`"cachedContentTokenCount":%d,"candidatesTokenCount":%d,"thoughtsTokenCount":%d}}`, text, finish, Input+CacheRead, CacheRead, output, Reasoning)
		}
		const stop = `,"finishReason":"STOP"`
		return chunk(Answer, stop, Output-Reasoning), []string{
			"data: " + chunk(first, "", 1) + "\r\n\r\n", "data: " + chunk(second, stop, Output-Reasoning) + "\r\n\r\n",
		}
	}
	head := fmt.Sprintf(`{"id":"chatcmpl-%d","model":%q,"choices":`, n, model)
	usage := `,"usage":` + openAIUsage("prompt", "completion") + "}"
	events = []string{
		fmt.Sprintf("data: %s[{\"index\":0,\"delta\":{\"role\":\"assistant\",\"content\":%q}}]}\n\n", head, first),
		fmt.Sprintf("data: %s[{\"index\":0,\"delta\":{\"content\":%q},\"finish_reason\":\"stop\"}]}\n\n", head, second),
	}
	if withUsage {
		events = append(events, "data: "+head+"[]"+usage+"\n\n")
	}
	whole = fmt.Sprintf(`%s[{"index":0,"finish_reason":"stop","message":{"role":"assistant","content":%q}}]%s`, head, Answer, usage)
	return whole, append(events, "data: [DONE]\n\n")
}

func openAIUsage(input, output string) string {
	return fmt.Sprintf(`{"%[1]s_tokens":%[3]d,"%[2]s_tokens":%[4]d,"%[1]s_tokens_details":{"cached_tokens":%[5]d},"%[2]s_tokens_details":{"reasoning_tokens":%[6]d}}`,
		input, output, Input+CacheRead, Output, CacheRead, Reasoning)
}
