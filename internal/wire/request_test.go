package wire

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/ctx-lsp/ctx-lsp/internal/tokenest"
	"github.com/ctx-lsp/ctx-lsp/meter"
)

func parse(t testing.TB, path, body string) *Request {
	t.Helper()
	r, err := ParseRequest(FormatOf(path), path, []byte(body))
	if err != nil {
		t.Fatalf("%v: %.200s", err, body)
	}
	return r
}

func TestEachFormatSplitsTheSameConversationAlike(t *testing.T) {
	sizes := [...]int64{meter.SystemPrompt: 1000, meter.Memory: 200, meter.Code: 600, meter.UserInput: 100, meter.History: 300, meter.Tools: 400}
	words := func(n int64) string { return strings.Repeat(" word", int(n)) }
	fill := strings.NewReplacer("SYSTEM", words(1000), "RULES", "# AGENTS.md instructions"+words(200), "CODE", words(600),
		"NOW", words(100), "BEFORE", words(300), "TOOL", words(200), "OUTPUT", words(200))
	for path, body := range map[string]string{
		paths[0]: `{"system":[{"type":"text","text":"SYSTEM"}],"tools":[{"description":"TOOL"}],"messages":[
			{"role":"user","content":[{"type":"text","text":"RULES"},{"type":"text","text":"BEFORE"}]},{"content":"NOW","role":"user"},
			{"role":"assistant","content":[{"type":"tool_use","id":"a","name":"Read","input":{}},{"type":"tool_use","id":"b","name":"WebFetch","input":{}}]},
			{"role":"user","content":[{"type":"tool_result","tool_use_id":"a","content":[{"type":"text","text":"CODE"}]},
				{"type":"tool_result","tool_use_id":"b","content":"OUTPUT"}]}]}`,
		paths[1]: `{"tools":[{"function":{"description":"TOOL"}}],"messages":[{"role":"developer","content":"SYSTEM"},
			{"role":"user","content":"RULES"},{"role":"user","content":"BEFORE"},{"role":"user","content":"NOW"},
			{"role":"assistant","content":null,"tool_calls":[{"id":"a","function":{"name":"read_file","arguments":"{}"}}]},
			{"role":"tool","tool_call_id":"a","content":"CODE"},{"role":"tool","tool_call_id":"b","content":"OUTPUT"}]}`,
		paths[2]: `{"instructions":"SYSTEM","tools":[{"description":"TOOL"}],"input":[{"role":"user","content":[{"type":"input_text","text":"RULES"}]},
			{"role":"user","content":"BEFORE"},{"type":"message","role":"user","content":"NOW"},
			{"type":"function_call","call_id":"a","id":"x","name":"shell","arguments":"{\"command\":\"cat a.go\"}"},
			{"type":"function_call_output","call_id":"a","output":"CODE"},{"type":"function_call_output","call_id":"b","output":"OUTPUT"}]}`,
		paths[3]: `{"systemInstruction":{"role":"user","parts":[{"text":"SYSTEM"}]},"tools":[{"description":"TOOL"}],"contents":[
			{"role":"user","parts":[{"text":"RULES"},{"text":"BEFORE"}]},{"parts":[{"text":"NOW"}]},
			{"role":"model","parts":[{"functionCall":{"name":"read_file","args":{}}}]},
			{"role":"user","parts":[{"functionResponse":{"name":"read_file","response":{"a":"CODE"}}},{"functionResponse":{"name":"x","response":{"a":"OUTPUT"}}}]}]}`,
	} {
		for part, figure := range parse(t, path, fill.Replace(body)).Input {
			if extra := figure.Tokens - sizes[part]; extra < 0 || extra > 40 {
				t.Errorf("%s: %v has %d tokens, want %d and its framing", path, meter.Part(part), figure.Tokens, sizes[part])
			}
		}
	}
}

// conversation is a request of about size bytes, in messages that are cut from text.
func conversation(random *rand.Rand, text string, size int, quote func(string) string) (body string, tokens int) {
	runes := []rune(text)
	var messages []string
	for written := 0; written < size; {
		start := random.IntN(len(runes))
		content := string(runes[start:min(start+1<<random.IntN(14), len(runes))])
		messages = append(messages, `{"role":"user","content":`+quote(content)+"}")
		written, tokens = written+len(content), tokens+tokenest.Exact(content)+messageTokens
	}
	return `{"model":"m","messages":[` + strings.Join(messages, ",") + "]}", tokens
}

func quoted(text string) string {
	out, _ := json.Marshal(text)
	return string(out)
}

// sampleCode returns the same made-up source each time, with prose, names, strings and punctuation.
func sampleCode() string {
	random := rand.New(rand.NewPCG(7, 8))
	words := strings.Fields("order cart total price tax retry queue item user stock refund invoice parse limit cursor sku")
	shapes := []string{
		"// %s returns the %s of a %s, unless it is empty.\n", "func (s *Store) %s(ctx context.Context, %s []%s) error {\n",
		"\tif err := %s.%s(ctx); err != nil {\n\t\treturn fmt.Errorf(\"%s: %%w\", err)\n\t}\n", "\t%s[i] = max(%s*100, len(%s)-1)\n",
		"\tfor _, %s := range %s_%s {\n", "\t%s%s string `json:\"%s,omitempty\"`\n}\n\n",
	}
	word := func() string { return words[random.IntN(len(words))] }
	var source strings.Builder
	for source.Len() < 50<<10 {
		fmt.Fprintf(&source, shapes[random.IntN(len(shapes))], word(), word(), word())
	}
	return source.String()
}

func TestTheEstimateOfALargePromptIsClose(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	chinese := strings.Repeat("购物车为空时订单会超时，请检查库存服务的重试逻辑。\n", 500)
	var hex strings.Builder
	for range 2000 {
		fmt.Fprintf(&hex, "%x", random.Uint64())
	}
	for name, c := range map[string]struct {
		text  string
		quote func(string) string
	}{
		"code": {sampleCode(), quoted}, "Chinese": {chinese, quoted}, "escaped Chinese": {chinese, strconv.QuoteToASCII},
		"hex": {hex.String(), quoted}, "mixed": {sampleCode() + chinese + hex.String(), quoted},
	} {
		random := rand.New(rand.NewPCG(5, 6)) // its own, since the cases come in any order
		for _, size := range []int{3 << 10, 30 << 10, 300 << 10, 1 << 20} {
			body, want := conversation(random, c.text, size, c.quote)
			var got int64
			for _, part := range parse(t, paths[0], body).Input {
				got += part.Tokens
			}
			ratio := float64(got) / float64(want)
			if ratio < 0.9 || ratio > 1.12 {
				t.Errorf("%s, %d bytes: estimated %d tokens of %d", name, size, got, want)
			}
		}
	}
}

func TestASampleHoldsWholeEscapes(t *testing.T) {
	escaped := strings.Repeat(`\u8ba2`, 100)
	for offset := range 6 {
		if window := string(wholeCharacters([]byte(escaped[offset:]))); window == "" || strings.ReplaceAll(window, `\u8ba2`, "") != "" {
			t.Errorf("from byte %d the sample is %s", offset, window)
		}
	}
}

func TestEditsTouchNothingElse(t *testing.T) {
	r := parse(t, paths[1], `{ "messages" : [{"model":"x","content":"\u00e9"}], "mod\u0065l" : "big" ,"service_tier":"priority", "stream":true,"stream_options":{"a":1} }`)
	r.SetModel(`sm"all`)
	want := `{ "messages" : [{"model":"x","content":"\u00e9"}], "mod\u0065l" : "sm\"all" ,"service_tier":"default", "stream":true,"stream_options":{"a":1,"include_usage":true} }`
	if got := string(r.WithUsage()); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if got := string(parse(t, paths[1], `{"stream":true,"stream_options":null}`).WithUsage()); got != `{"stream":true,"stream_options":{"include_usage":true}}` {
		t.Errorf("got %s", got)
	}
	gemini := parse(t, paths[3], `{"generationConfig":{"maxOutputTokens":"50","candidateCount":2}}`)
	if gemini.SetModel("flash"); gemini.Path != "/v1/models/flash:streamGenerateContent" || !gemini.Stream || gemini.MaxOutput != 100 {
		t.Errorf("%+v", gemini)
	}
}

func TestOnlyValidJSONIsAccepted(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	const valid = `{"model":"m","stream_options":{"include_usage":true},"messages":[{"role":"user","content":[{"text":"a\n\u00e9"},1.5,null]}]}`
	for range 20_000 {
		body := []byte(valid)
		for range 1 + random.IntN(3) {
			body[random.IntN(len(body))] = valid[random.IntN(len(valid))]
		}
		body = body[:len(body)-random.IntN(2)*random.IntN(len(body))]
		if _, err := ParseRequest(Chat, paths[1], body); (err == nil) != json.Valid(body) {
			t.Fatalf("%s: %v", body, err)
		}
	}
	if _, err := ParseRequest(Chat, paths[1], []byte(`{"messages":`+strings.Repeat("[", 1<<20))); err == nil {
		t.Error("endless nesting was accepted")
	}
}

func BenchmarkParseRequest(b *testing.B) {
	body, _ := conversation(rand.New(rand.NewPCG(1, 1)), sampleCode(), 300_000, quoted)
	data := []byte(body)
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		if _, err := ParseRequest(Anthropic, paths[0], data); err != nil {
			b.Fatal(err)
		}
	}
}
