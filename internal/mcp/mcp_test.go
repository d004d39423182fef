package mcp

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/internal/clitest"
	"github.com/ctx-lsp/ctx-lsp/internal/tokenest"
)

type object = map[string]any

const shop = `
-- go.mod --
module example.com/shop
-- orders/service.go --
package orders

// Place records an order and returns its total.
func Place(placed map[string]int, id string, cents int) int {
	if total, seen := placed[id]; seen {
		return total
	}
	placed[id] = cents + Rate(cents)
	return placed[id]
}

// Rate returns the tax on an order.
func Rate(cents int) int {
	if cents < 0 {
		return 0
	}
	return cents / 10
}
`

func TestOfficialTypeScriptClient(t *testing.T) {
	t.Parallel()
	node := clitest.Need(t, "node")
	if _, err := os.Stat("testdata/client/node_modules"); err != nil {
		clitest.Missing(t, "`npm ci` has not been run in internal/mcp/testdata/client")
	}
	p := clitest.New(t, shop)
	p.OK("remember", "--about", "Place", "Placing an order must stay idempotent")
	cases := []struct {
		name      string
		arguments object
		isError   bool
		want      string
	}{
		{"context", object{"task": "tax on an order", "files": p.Path("orders/service.go:14")}, false, "cents / 10"},
		{"find", object{"query": "rate"}, false, "orders/service.go:13"},
		{"show", object{"symbol": "orders.Rate"}, false, "called by: Place"},
		{"impact", object{"symbol": "Rate"}, false, "idempotent"},
		{"remember", object{"text": "Always round tax with `roundHalfEven()`"}, false, `the code has no "roundHalfEven"`},
		{"recall", object{"query": "round tax"}, false, "No memories"},
		{"recall", object{"query": "idempotent"}, false, "Placing an order"},
		{"budget", nil, false, "today"},
		{"show", object{"symbol": "Plcae"}, true, "search with find"},
		{"context", nil, true, "Describe the task"},
		{"find", object{"query": 3}, true, `"query" cannot be`},
		{"remember", object{"text": "Always use tabs", "global": true}, true, "it takes text, about, replaces"},
		{"recall", object{"query": "round", "all": true}, true, "no argument"},
	}
	var calls []object
	for _, c := range cases {
		if calls = append(calls, object{"name": c.name}); c.arguments != nil {
			calls[len(calls)-1]["arguments"] = c.arguments
		}
	}
	script, _ := filepath.Abs("testdata/client/client.js")
	callsText, _ := json.Marshal(calls)
	out, err := p.Program(node, script, clitest.Binary(t), string(callsText)).CombinedOutput()
	var seen struct {
		Instructions string
		Tools        json.RawMessage
		Answers      []struct {
			Text    string
			IsError bool
		}
	}
	if err != nil || json.Unmarshal(out, &seen) != nil || len(seen.Answers) != len(cases) {
		t.Fatalf("%v\n%s", err, out)
	}
	for i, c := range cases {
		if got := seen.Answers[i]; got.IsError != c.isError || !strings.Contains(got.Text, c.want) {
			t.Errorf("%s %v: got %+v, want %q", c.name, c.arguments, got, c.want)
		}
	}
	tokens := tokenest.Exact(seen.Instructions + string(seen.Tools))
	if t.Logf("the tool list and instructions take %d tokens", tokens); seen.Instructions == "" || tokens >= 900 {
		t.Errorf("want instructions, and under 900 tokens in all")
	}
}

func TestToolsAreOperationsThatAgentsMayCall(t *testing.T) {
	operations := engine.Operations()
	for _, tool := range tools() {
		i := slices.IndexFunc(operations, func(op engine.Operation) bool { return op.Name == tool.name })
		if i < 0 || operations[i].Callers&engine.Agent == 0 {
			t.Fatalf("%s is no operation for agents", tool.name)
		}
		for _, p := range tool.params {
			sample := map[string]string{"string": `"x"`, "integer": "1", "boolean": "true", "array": `["x"]`}[p.kind]
			if err := engine.DecodeRequest(fmt.Appendf(nil, "{%q: %s}", p.name, sample), reflect.New(operations[i].Request).Interface()); err != nil {
				t.Errorf("%s: %v", tool.name, err)
			}
		}
	}
}

func connect(t *testing.T, p *clitest.Project) func(tool string, arguments object) string {
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), &sdk.CommandTransport{Command: p.Command("mcp")}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return func(tool string, arguments object) string {
		t.Helper()
		result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: tool, Arguments: arguments})
		if err != nil {
			t.Fatal(err)
		}
		return result.Content[0].(*sdk.TextContent).Text
	}
}

func TestHooksTellTheServerWhoAsks(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, shop)
	call, task := connect(t, p), object{"task": "tax on an order"}
	hook := func(payload object) {
		payload["session_id"] = "s"
		text, _ := json.Marshal(payload)
		p.RunInput(string(text), "hook", "claude")
	}
	announce := func(subagent string) {
		hook(object{"hook_event_name": "PreToolUse", "agent_id": subagent, "tool_name": "mcp__ctx-lsp__context", "tool_input": task})
	}
	want := func(when string, quoted bool) {
		t.Helper()
		if text := call("context", task); strings.Contains(text, "cents / 10") != quoted || !strings.Contains(text, "orders/service.go") {
			t.Errorf("%s:\n%s", when, text)
		}
	}
	announce("")
	want("at first", true)
	announce("")
	want("the second time", false)
	want("with no hook", true)
	announce("helper")
	want("for a subagent", true)
	announce("")
	announce("another")
	want("for one of two at once", true)
	want("for the other", true)
	hook(object{"hook_event_name": "SessionStart", "source": "compact"})
	announce("")
	want("after compaction", true)
	task["full"] = true
	announce("")
	want("when asked in full", true)
}

func TestWithoutHooksAnAnswerGivesItsSession(t *testing.T) {
	t.Parallel()
	call := connect(t, clitest.New(t, shop))
	ask := func(session string) string {
		return call("context", object{"task": "tax on an order", "session": session, "budget": "300"})
	}
	first := ask("main")
	clitest.Contains(t, ask("main"), "cents / 10", `No answer gave the session "main"`) // A made-up id may be another conversation's too.
	_, rest, _ := strings.Cut(first, `session: "`)
	handle, _, _ := strings.Cut(rest, `"`)
	if again := ask(handle); strings.Contains(again, "cents / 10") || tokenest.Exact(first) > 300 {
		t.Errorf("%s\nthen\n%s", first, again)
	}
}

func TestAnAgentCanReviewABranch(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, shop)
	p.Commit()
	p.Write("orders/service.go", strings.Replace(p.Read("orders/service.go"), "/ 10", "/ 5", 1))
	p.Commit()
	call := connect(t, p)
	for _, arguments := range []object{{"revision": "HEAD~1"}, {"diff": "HEAD~1"}} {
		clitest.Contains(t, call("context", arguments), "cents / 5")
		clitest.Contains(t, call("impact", arguments), "Rate", "Place")
	}
}

func TestIgnoreRulesThatAppearReachARunningServer(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, shop+"-- a.py --\ndef secret_a(): ...\n-- b.py --\ndef secret_b(): ...\n-- ~/mine --\nb.py\n")
	p.Commit()
	call := connect(t, p)
	for _, step := range []struct{ file, text, hidden string }{
		{"~/.config/git/ignore", "a.py\n", "a.py"}, {"~/.gitconfig", "[core]\nexcludesFile = ~/mine\n", "b.py"},
	} {
		clitest.Contains(t, call("find", object{"query": "secret"}), step.hidden)
		if p.Write(step.file, step.text); strings.Contains(call("find", object{"query": "secret"}), step.hidden) {
			t.Errorf("%s did not hide %s", step.file, step.hidden)
		}
	}
}

func TestWrongSettingsAreAToolsErrorUntilMended(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, shop+"-- .ctx-lsp.yaml --\nmemroy: 1\n")
	call := connect(t, p)
	clitest.Contains(t, call("find", object{"query": "Rate"}), "memroy")
	p.Write(".ctx-lsp.yaml", "")
	clitest.Contains(t, call("find", object{"query": "Rate"}), "func Rate")
}

func TestAnswersStayWithinABudget(t *testing.T) {
	t.Parallel()
	var source strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&source, "def handle_order_%d(order):\n    return order.total + %[1]d\n\n", i)
	}
	call := connect(t, clitest.New(t, "-- orders.py --\n"+source.String()))
	if text := call("find", object{"query": "handle", "limit": 1e6}); tokenest.Exact(text) > listBudget+20 || !strings.Contains(text, "ask more narrowly") {
		t.Errorf("find took %d tokens", tokenest.Exact(text))
	}
	if tokens := tokenest.Exact(call("show", object{"symbol": "orders.py", "budget": 1e6})); tokens > maxBudget || tokens < maxBudget/2 {
		t.Errorf("show took %d tokens", tokens)
	}
}

func TestTheServerEndsWithItsInput(t *testing.T) {
	t.Parallel()
	if r := clitest.New(t, shop).Run("mcp"); r != (clitest.Result{}) {
		t.Errorf("got %+v", r)
	}
}
