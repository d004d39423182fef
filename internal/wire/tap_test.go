package wire

import (
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"github.com/ctx-lsp/ctx-lsp/internal/servetest"
	"github.com/ctx-lsp/ctx-lsp/meter"
)

var paths = []string{"/v1/messages", "/v1/chat/completions", "/v1/responses", "/v1/models/m:streamGenerateContent"}

// passThrough feeds body to a tap in chunks of random sizes, and returns what it let through.
func passThrough(random *rand.Rand, tap *Tap, body string, whole bool) string {
	var out strings.Builder
	for most := 1 << random.IntN(10); body != ""; {
		n := min(1+random.IntN(most), len(body))
		out.Write(tap.Pass([]byte(body[:n])))
		body = body[n:]
	}
	out.Write(tap.End(whole))
	return out.String()
}

func TestAnyChunkingAndLineEndGivesTheSameBytesAndCounts(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	want := meter.Usage{Input: servetest.Input, CacheRead: servetest.CacheRead, Output: servetest.Output}
	for range 2000 {
		path, streaming := paths[random.IntN(len(paths))], random.IntN(4) > 0
		lineEnd := []string{"\n", "\r\n", "\r"}[random.IntN(3)]
		spell := func(withUsage bool) string {
			whole, events := servetest.Replies(path, "m", 1, withUsage)
			if !streaming {
				return whole
			}
			text := "\ufeff" + strings.Join(events, "")
			return strings.NewReplacer("\r\n", lineEnd, "\n", lineEnd).Replace(text)
		}
		var text strings.Builder
		reply := NewReply(FormatOf(path))
		reply.OnText = func(piece string) { text.WriteString(piece) }
		contentType := ""
		if streaming && random.IntN(2) == 0 {
			contentType = "text/event-stream"
		}
		tap := NewTap(reply, streaming, contentType)
		tap.HideUsage = streaming && FormatOf(path) == Chat && random.IntN(2) == 0
		if got := passThrough(random, tap, spell(true), true); got != spell(!tap.HideUsage) {
			t.Fatalf("%s passed\n%q, want\n%q", path, got, spell(!tap.HideUsage))
		}
		if got := reply.Record(); got.Usage != want || got.Basis != meter.Measured || got.Failed || text.String() != servetest.Answer {
			t.Fatalf("%s with %q: %q, %+v", path, lineEnd, &text, got)
		}
	}
}

func TestAStreamCutBeforeItsCountIsAFailedEstimate(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, path := range paths {
		_, events := servetest.Replies(path, "m", 1, true)
		stream := strings.Join(events, "")
		for cut := range strings.Index(stream, "世界") {
			reply := NewReply(FormatOf(path))
			// A body that ends cleanly in the middle of an answer is cut all the same.
			if got := passThrough(random, NewTap(reply, true, "text/event-stream"), stream[:cut], cut%2 == 0); got != stream[:cut] {
				t.Fatalf("%s cut at %d passed %q", path, cut, got)
			}
			if got := reply.Record(); !got.Failed || got.Basis != meter.Estimated {
				t.Fatalf("%s cut at %d: %+v", path, cut, got)
			}
		}
	}
}

func TestWhatRepliesReport(t *testing.T) {
	for _, c := range []struct {
		format Format
		data   []string
		usage  meter.Usage
		tier   string
		extras int
		failed bool
	}{
		{format: Anthropic, data: []string{
			`{"type":"message_start","message":{"id":"m","usage":{"input_tokens":4,"cache_creation_input_tokens":900,"speed":"fast",` +
				`"cache_creation":{"ephemeral_5m_input_tokens":300,"ephemeral_1h_input_tokens":600},"output_tokens":1}}}`,
			`{"type":"message_delta","usage":{"input_tokens":50,"cache_creation_input_tokens":null,"output_tokens":9,` +
				`"iterations":[{"type":"compaction","input_tokens":7000},{"type":"message","input_tokens":50}]}}`, `{"type":"message_stop"}`,
		}, usage: meter.Usage{Input: 50, CacheWrite: 300, CacheWriteHour: 600, Output: 9}, tier: "fast", extras: 1},
		{format: Anthropic, data: []string{`{"type":"error","error":{"message":"Overloaded"}}`, `{"type":"message_stop"}`}, failed: true},
		{format: Chat, data: []string{
			`{"service_tier":"flex","choices":[{"delta":{"content":[1]}}],"usage":{"prompt_tokens":10.0,"completion_tokens":-5,` +
				`"prompt_tokens_details":{"cached_tokens":3,"cache_write_tokens":2}}}`, "[DONE]",
		}, usage: meter.Usage{Input: 5, CacheRead: 3, CacheWrite: 2}, tier: "flex"},
		{format: Chat, data: []string{`{"usage":{"prompt_tokens":5,"completion_tokens":2,"total_tokens":17}}`, "[DONE]"}, usage: meter.Usage{Input: 5, Output: 12}},
		{format: Chat, data: []string{`{"usage":{"prompt_tokens":1e30}}`, "[DONE]"}, usage: meter.Usage{Input: meter.MaxTokens}},
		{format: Responses, data: []string{`{"type":"response.failed","response":{"status":"failed","usage":{"input_tokens":8}}}`}, usage: meter.Usage{Input: 8}, failed: true},
		{format: Gemini, data: []string{
			`[{"usageMetadata":{"promptTokenCount":9}},{"candidates":[{"finishReason":"STOP"}],` +
				`"usageMetadata":{"promptTokenCount":9,"toolUsePromptTokenCount":5,"candidatesTokenCount":2,"thoughtsTokenCount":3}}]`, "[DONE]",
		}, usage: meter.Usage{Input: 14, Output: 5}},
	} {
		reply := NewReply(c.format)
		for _, data := range c.data {
			reply.read([]byte(data))
		}
		if got := reply.Record(); got.Usage != c.usage || got.Tier != c.tier || got.Failed != c.failed || len(reply.Extras) != c.extras {
			t.Errorf("%s: %+v, %+v", c.data, got, reply.Extras)
		}
	}
}

func TestAnEventTooLongToReadPassesUnchanged(t *testing.T) {
	stream := "event: x\ndata: " + strings.Repeat("a", maxKept)
	tap := NewTap(NewReply(Chat), true, "text/event-stream")
	tap.HideUsage = true
	if got := string(tap.Pass([]byte(stream))) + string(tap.End(true)); got != stream {
		t.Errorf("%d bytes of %d passed", len(got), len(stream))
	}
}

func TestUsageIsFoundBesideAnyNumberOfValues(t *testing.T) {
	const counts, ending = `"input_tokens":7,"output_tokens":9`, `"usageMetadata":{"promptTokenCount":7,"candidatesTokenCount":9}`
	for _, c := range []struct {
		format Format
		text   string
	}{
		{Chat, `{"choices":[BULK{}],"usage":{"prompt_tokens":7,"completion_tokens":9}}`},
		{Anthropic, `{"type":"message","content":[BULK{}],"stop_reason":"end_turn","usage":{` + counts + `}}`},
		{Responses, `{"output":[BULK{}],"usage":{` + counts + `}}`},
		{Responses, `{"type":"response.completed","response":{"output":[{"content":[{"logprobs":[BULK{}]}]}],"usage":{` + counts + `}}}`},
		{Gemini, `[BULK{"candidates":[{"finishReason":"STOP"}],` + ending + `}]`},
		{Gemini, `[{"candidates":[{"logprobsResult":{"topCandidates":[BULK{}]},"finishReason":"STOP"}],` + ending + `}]`},
	} {
		reply, data := NewReply(c.format), []byte(strings.Replace(c.text, "BULK", strings.Repeat("{},", 1<<20), 1))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		reply.read(data)
		runtime.ReadMemStats(&after)
		allocated := after.TotalAlloc - before.TotalAlloc
		if reply.Usage.Input != 7 || reply.Usage.Output != 9 || !reply.Counted || allocated > uint64(len(data)) {
			t.Errorf("%s: %+v, after %d bytes were allocated", c.text, reply, allocated)
		}
	}
}
