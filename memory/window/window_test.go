package window

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ctx-lsp/ctx-lsp/internal/tokenest"
)

// A planted fact is "role|sentence|the part that must survive".
var tunedFacts = []string{
	"user|We decided to use SQS rather than Kafka because nobody wants to run brokers.|SQS rather than Kafka",
	"user|The response must stay under 200 ms at p99.|200 ms",
	"user|Do not touch the legacy billing tables.|legacy billing tables",
	"assistant|The retry loop lives in internal/queue/consumer.go.|internal/queue/consumer.go",
	"assistant|The root cause is that the lease expires before the handler finishes.|lease expires",
	"tool|FAIL TestDrainOrder: expected 3 messages, got 2|TestDrainOrder",
	"assistant|I renamed the helper to drainPendingAcks.|drainPendingAcks",
	"user|Staging listens on port 8443.|8443",
	"user|金额必须用整数分存储。|整数分",
	"assistant|现在还有一个报错没解决：连接池耗尽。|连接池耗尽",
	"user|Let's go with cursor pagination for the admin list.|cursor pagination",
	"tool|panic: send on closed channel|closed channel",
}

var heldOutFacts = []string{
	"user|Keep the public signature of the exporter unchanged.|signature of the exporter",
	"user|We settled on Argon2 for hashing.|Argon2",
	"assistant|The flag is read in cmd/server/flags.py and nowhere else.|cmd/server/flags.py",
	"tool|TypeError: cannot read properties of undefined (reading 'tenant')|reading 'tenant'",
	"user|Uploads are limited to 25 MB.|25 MB",
	"assistant|I set MAX_IDLE_CONNS to 16.|MAX_IDLE_CONNS",
	"user|The demo is on Thursday, so the migration has to be done by Wednesday.|by Wednesday",
	"assistant|We will keep the cache in process instead of adding Redis.|instead of adding Redis",
	"user|不要改动对外的接口格式。|对外的接口格式",
	"user|缓存就用本地内存，不上集群。|本地内存",
	"assistant|The nightly job still fails with a permission error on the archive bucket.|archive bucket",
	"user|Only the finance team may see the margin column.|margin column",
}

// chatter returns sentences that carry no fact, though some look as if they did.
func chatter(random *rand.Rand, sentences int) string {
	pick := func(options string) string {
		list := strings.Split(options, "|")
		return list[random.IntN(len(list))]
	}
	var out []string
	for range sentences {
		out = append(out, pick("Let me look at|I have gone through|It might help to review|Next I will read|We should think about|Thanks for explaining|I always like checking|Here is a recap of")+" "+
			pick("the surrounding code|those 12 files|the overall structure|how the pieces connect|the `main` function|what the comments say|the earlier output|the README.md notes")+" "+
			pick("before going further|to get a feel for it|so that nothing is missed|since it is fairly long|in a little more detail|and then report back|just to be thorough")+".")
	}
	return strings.Join(out, " ")
}

// conversation buries each fact in one of its older turns.
func conversation(seed uint64, turns int, facts []string) []Message {
	random := rand.New(rand.NewPCG(seed, 0))
	messages := []Message{{Role: "system", Content: "You are a careful engineer."}}
	for range turns {
		var output strings.Builder
		for range 6 {
			fmt.Fprintf(&output, "ok pkg/mod%d/part_%d.go %d ms\n", random.IntN(40), random.IntN(99), random.IntN(900))
		}
		messages = append(messages, Message{Role: "user", Content: chatter(random, 2)},
			Message{Role: "assistant", Content: chatter(random, 6)}, Message{Role: "tool", Content: output.String()})
	}
	for _, fact := range facts {
		fields := strings.Split(fact, "|")
		message := &messages[1+3*random.IntN(turns-1)+slices.Index([]string{"user", "assistant", "tool"}, fields[0])]
		if fields[0] == "tool" {
			message.Content += fields[1] + "\n"
		} else {
			message.Content += " " + fields[1] + " " + chatter(random, 1)
		}
	}
	return messages
}

func surviving(messages []Message, facts []string) (count int) {
	for _, fact := range facts {
		if slices.ContainsFunc(messages, func(m Message) bool { return strings.Contains(m.Content, strings.Split(fact, "|")[2]) }) {
			count++
		}
	}
	return count
}

func tokens(messages []Message) (count int) {
	for _, m := range messages {
		count += tokenest.Exact(m.Content) + messageTokens
	}
	return count
}

func compress(t *testing.T, messages []Message, options Options) []Message {
	t.Helper()
	result, err := Compress(t.Context(), messages, options)
	if err != nil {
		t.Fatal(err)
	}
	if got := tokens(result.Messages); got > options.MaxTokens || got != result.Tokens {
		t.Fatalf("%d tokens, reported as %d, for a limit of %d", got, result.Tokens, options.MaxTokens)
	}
	return result.Messages
}

func TestScoreboardPlantedFacts(t *testing.T) {
	const limit, runs = 1500, 10
	for name, facts := range map[string][]string{"tuned": tunedFacts, "held out": heldOutFacts} {
		var atOnce, rolling, cut int
		for seed := range uint64(runs) {
			messages := conversation(seed, 40, facts)
			atOnce += surviving(compress(t, messages, Options{MaxTokens: limit}), facts)
			var window []Message
			for chunk := range slices.Chunk(messages, 15) {
				window = compress(t, append(window, chunk...), Options{MaxTokens: limit})
			}
			rolling += surviving(window, facts)
			for tokens(messages) > limit {
				messages = messages[1:]
			}
			cut += surviving(messages, facts)
		}
		planted := runs * len(facts)
		t.Logf("%s: of %d facts, %d kept at once, %d rolling, %d by cutting the oldest turns", name, planted, atOnce, rolling, cut)
		if kept := min(atOnce, rolling); kept*10 < planted*9 || kept < 2*cut {
			t.Errorf("%s: too few facts were kept", name)
		}
	}
}

func TestSummaryFollowsTheRatio(t *testing.T) {
	messages := conversation(1, 20, tunedFacts)
	for _, ratio := range []float64{0.1, 0.3} {
		got := compress(t, messages, Options{MaxTokens: tokens(messages) / 2, Ratio: ratio})
		replaced := tokens(messages) - tokens(got) + tokens(got[1:2])
		if actual := float64(tokens(got[1:2])) / float64(replaced); actual > ratio || actual < ratio*0.7 {
			t.Errorf("asked for %.2f, got %.2f", ratio, actual)
		}
	}
}

func TestToolCallsStayWithTheirResults(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	rows := []string{`{"role":"system","content":"Be brief."}`}
	for i := range 8 {
		rows = append(rows, fmt.Sprintf(`{"role":"user","content":%q,"name":"ann"}`, chatter(random, 2)),
			fmt.Sprintf(`{"role":"assistant","content":null,"tool_calls":[{"id":"a%d","function":{"name":"ls","arguments":"{}"}}]}`, i),
			fmt.Sprintf(`{"role":"tool","tool_call_id":"a%d","content":%q}`, i, chatter(random, 2)),
			fmt.Sprintf(`{"role":"assistant","content":[{"type":"tool_use","id":"b%d","name":"cat","input":{"n":1}}]}`, i),
			fmt.Sprintf(`{"role":"user","content":[{"type":"tool_result","tool_use_id":"b%d","content":%q}]}`, i, chatter(random, 2)))
	}
	var messages []Message
	if err := json.Unmarshal([]byte("["+strings.Join(rows, ",")+"]"), &messages); err != nil {
		t.Fatal(err)
	}
	for limit := 80; limit < tokens(messages); limit += 37 {
		got := slices.DeleteFunc(compress(t, messages, Options{MaxTokens: limit}), Message.IsSummary)
		encoded, _ := json.Marshal(got)
		if want := "[" + rows[0] + "," + strings.Join(rows[len(rows)-len(got)+1:], ",") + "]"; string(encoded) != want || got[1].IsToolResult() {
			t.Fatalf("limit %d: got %s", limit, encoded)
		}
	}
	_, err := Compress(t.Context(), messages, Options{MaxTokens: 20})
	if _, ok := errors.AsType[*TooLargeError](err); !ok {
		t.Errorf("got %v", err)
	}
}

func BenchmarkCompress(b *testing.B) {
	messages := conversation(1, 500, tunedFacts)
	for b.Loop() {
		if _, err := Compress(b.Context(), messages, Options{}); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(tokens(messages)), "tokens")
}
