package agentlog

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ctx-lsp/ctx-lsp/meter"
)

const claudeFile = ".claude/projects/-app/s1.jsonl"

func claudeReply(second int, id, usage, content string) string {
	return fmt.Sprintf(`{"parentUuid":null,"cwd":"/app","sessionId":"s1","message":{"id":%q,"model":"sonnet","content":[%s],"usage":{%s}},"type":"assistant","timestamp":%q}`,
		id, content, usage, stamp(second))
}

func claudeUser(second int, content string) string {
	return fmt.Sprintf(`{"parentUuid":null,"type":"user","sessionId":"s1","uuid":"u%d","timestamp":%q,"message":{"role":"user","content":%s}}`, second, stamp(second), content)
}

func claudeCall(id, tool, input string) string {
	return fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%q,"input":%s}`, id, tool, input)
}

func claudeResult(second int, id, text string, failed bool) string {
	return claudeUser(second, fmt.Sprintf(`[{"type":"tool_result","tool_use_id":%q,"content":%q,"is_error":%t}]`, id, text, failed))
}

func claudeStory() (log string, want []string) {
	const cached = `"input_tokens":4,"cache_read_input_tokens":30000,"cache_creation_input_tokens":900,` +
		`"cache_creation":{"ephemeral_5m_input_tokens":200,"ephemeral_1h_input_tokens":700},"output_tokens":`
	const small = `"input_tokens":10,"output_tokens":5`
	return lines(
			`{"type":"summary","summary":"earlier work"}`,
			claudeUser(1, `"fix the \"订单\" test \\"`),
			claudeReply(2, "m1", cached+"3", `{"type":"thinking","thinking":"hmm"}`),
			claudeReply(3, "m1", cached+"210", claudeCall("t1", "Read", `{"file_path":"a.go"}`)),
			claudeResult(4, "t1", claudeReply(4, "decoy", `"input_tokens":999`, ""), false),
			claudeReply(5, "m2", small, claudeCall("t2", "Bash", `{"command":"cd x && go test ./...","description":"Run"}`)),
			claudeResult(6, "t2", "FAIL", true),
			claudeReply(7, "m3", small+`,"speed":"fast"`, claudeCall("t3", "Bash", `{"command":"cd x && go test ./...","description":"Again"}`)),
			claudeResult(8, "t3", "ok", false),
			claudeReply(9, "m4", `"input_tokens":1,"cache_creation_input_tokens":50,"output_tokens":2`, `{"type":"text","text":"Done"}`),
			claudeUser(10, `"<command-name>/review</command-name>"`),
			`{"type":"assistant","isApiErrorMessage":true,"uuid":"e1","timestamp":"`+stamp(11)+`","message":{"id":"x","model":"<synthetic>","usage":{"input_tokens":0}}}`,
			claudeReply(12, "m5", small, claudeCall("t5", "Read", `{}`)),
			claudeUser(13, `[{"type":"text","text":"[Request interrupted by user for tool use]"}]`),
		), []string{
			"00:02 s1 sonnet explore 4/30000/200/700/210",
			"00:05 s1 sonnet test 10/0/0/0/5",
			"00:07 s1 sonnet test 10/0/0/0/5 fast retry",
			"00:09 s1 sonnet test 1/0/50/0/2",
			"00:11 s1 sonnet review 0/0/0/0/0 failed",
			"00:12 s1 sonnet review 10/0/0/0/5 failed",
		}
}

func TestClaudeCopiesCountOnce(t *testing.T) {
	h := newHome(t)
	log, want := claudeStory()
	child := claudeReply(20, "sub", `"input_tokens":7,"output_tokens":9`, claudeCall("t", "Edit", `{}`))
	orphan := claudeReply(21, "gone", `"input_tokens":6,"output_tokens":8`, "")
	h.write(claudeFile, log+lines(
		`{"type":"progress","sessionId":"s1","data":{"type":"agent_progress","message":`+child+`}}`,
		`{"type":"progress","sessionId":"s1","data":{"type":"agent_progress","message":`+orphan+`}}`,
		`{"type":"user","toolUseResult":{"usage":{"input_tokens":7,"output_tokens":9}},"message":{"content":[]}}`))
	h.write(".claude/projects/-app/s1/subagents/agent-1.jsonl", lines(child))
	h.write(".claude/projects/-app/s1/subagents/agent-aside.jsonl", lines(claudeReply(25, "m2", `"input_tokens":10,"output_tokens":5`, "")))
	h.write(".claude/projects/-app/fork.jsonl", strings.ReplaceAll(log+lines(claudeReply(30, "own", `"output_tokens":1`, "")), `"s1"`, `"fork"`))
	h.want(append(want, "00:20 s1 sonnet edit 7/0/0/0/9", "00:21 s1 sonnet delegate 6/0/0/0/8", "00:30 fork sonnet review 0/0/0/0/1")...)
}

func TestClaudeAdvisorIsExtra(t *testing.T) {
	h := newHome(t)
	reply := claudeReply(1, "m", `"input_tokens":3,"output_tokens":4,"iterations":[{"type":"message","input_tokens":3,"output_tokens":4},`+
		`{"type":"advisor_message","model":"opus","input_tokens":800,"output_tokens":90}]`, "")
	h.write(claudeFile, lines(reply, reply))
	h.want("00:01 s1 opus delegate 800/0/0/0/90", "00:01 s1 sonnet chat 3/0/0/0/4")
}

func TestSplitFollowsLoggedSizes(t *testing.T) {
	h := newHome(t)
	text := func(tokens int) string { return strings.Repeat("word", tokens) }
	h.write(claudeFile, lines(
		`{"type":"attachment","attachment":{"type":"nested_memory","content":"`+text(2000)+`"}}`,
		claudeUser(1, `"`+text(500)+`"`),
		claudeReply(2, "m1", `"input_tokens":12500,"output_tokens":1`, claudeCall("a", "Read", `{}`)+","+claudeCall("b", "WebFetch", `{}`)),
		claudeResult(3, "b", text(1000), false),
		claudeResult(3, "a", text(8000), false),
		claudeUser(4, `"`+text(100)+`"`),
		claudeReply(5, "m2", `"input_tokens":100,"cache_read_input_tokens":21500,"output_tokens":1`, ""),
	))
	h.read()
	want := map[meter.Part]int64{meter.SystemPrompt: 10000, meter.Memory: 2000, meter.Code: 8000, meter.UserInput: 100, meter.History: 500, meter.Tools: 1000}
	var sum int64
	for part, figure := range h.records()[1].Split {
		sum += figure.Tokens
		if off := figure.Tokens - want[meter.Part(part)]; figure.Basis != meter.Estimated || off < -20 || off > 20 {
			t.Errorf("%v is %+v, want about %d", meter.Part(part), figure, want[meter.Part(part)])
		}
	}
	if sum != 21600 {
		t.Errorf("the parts add up to %d, not the prompt", sum)
	}
}
