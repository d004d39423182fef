package lsp

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/ctx-lsp/ctx-lsp/internal/clitest"
	"github.com/ctx-lsp/ctx-lsp/internal/lsptest"
)

func TestAssembleContext(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, shop)
	p.Commit()
	e := lsptest.Start(t, p)
	e.Open(taxFile)
	e.Replace(taxFile, "cents / 5", "cents / 7")
	cursor := e.Cursor(taxFile, "return local")
	problem := object{"range": cursor, "severity": 1, "message": "Checkout is broken"}

	var path, text string
	for _, c := range []struct {
		title string
		at    object
		want  string
	}{
		{"Assemble context for the cursor", cursor, "Total"},
		{"Assemble context for the selection", e.Range(taxFile, "7\n\treturn"), "Total"},
		{"Assemble context for: Checkout is broken", cursor, "return Total(1)"},
		{"Assemble context for the current diff", cursor, "Total"},
	} {
		var pack struct{ Text string }
		e.Decode(e.Act(c.title, taxFile, c.at, problem), &pack)
		if path, text = e.AwaitDocument(); text != pack.Text {
			t.Errorf("%s: the document differs from the result", c.title)
		}
		clitest.Contains(t, text, "cents / 7", c.want)
	}

	_ = e.Input.Close()
	e.AwaitExit()
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("unsaved text outlived the server: %v", err)
	}
}

func TestImpactStartsFromTheNameUnderTheCursor(t *testing.T) {
	e := openShop(t, "")
	for under, want := range map[string]string{"Rate(": "Rate", "return cents": "Total"} {
		var result struct {
			Root, Summary string
			Changed       []struct{ Name string }
		}
		e.Decode(e.Act("Show the impact", cartFile, e.Cursor(cartFile, under)), &result)
		if result.Root != e.Root || len(result.Changed) != 1 || result.Changed[0].Name != want {
			t.Errorf("at %s: %+v", under, result)
		}
		_, text := e.AwaitDocument()
		clitest.Contains(t, text, "Changing "+want+" reaches", result.Summary, "TestCheckout")
	}
}

func TestAnEditorWithNoCapabilities(t *testing.T) {
	t.Parallel()
	e := lsptest.Launch(t, clitest.New(t, shop))
	e.RefusesDocuments.Store(true)
	e.Initialize(object{"rootUri": e.URI("."), "capabilities": object{}})
	e.Open(taxFile)
	var commands []struct {
		Command   string
		Arguments []object
	}
	ask := object{"textDocument": e.Document(taxFile), "range": e.Cursor(taxFile, "Rate("), "context": object{"only": []string{"source.ctx.impact"}}}
	e.Decode(e.Call("textDocument/codeAction", ask), &commands)
	if len(commands) != 1 {
		t.Fatalf("got %+v", commands)
	}
	e.Execute(commands[0].Command, commands[0].Arguments[0])
	e.Await("window/showMessage", "open ", "impact-1.txt")
}

func claudeLog(tokens int) string {
	return fmt.Sprintf(`{"type":"assistant","timestamp":%q,"sessionId":"s","requestId":"r%[2]d","message":`+
		`{"id":"m%[2]d","model":"claude-sonnet-4-5","usage":{"input_tokens":%[2]d,"output_tokens":0}}}`+"\n", time.Now().Format(time.RFC3339), tokens)
}

func TestMeterIsPushedAndAlerts(t *testing.T) {
	e := openShop(t, "-- ~/.config/ctx-lsp/config.yaml --\nmetering: {budget: {daily: 1000}}\n")
	e.Await(methodMeter, `"breakdown":[]`, `"codex"`)

	e.Write("~/.claude/projects/p/s.jsonl", claudeLog(850))
	e.Act("Show budget status", taxFile, e.Cursor(taxFile, "Rate("))
	e.Await("window/showMessage", `"type":2`, "85%")
	e.Await("window/showMessage", `"type":3`, "850 of 1")

	e.Execute("ctx.budgetSet", object{"scope": "daily", "limit": "500"})
	e.Await(methodMeter, `"level":"over"`, `"agent":"claude"`)
	if report := e.Execute("ctx.usageReport", object{}); !strings.Contains(report, "claude-sonnet-4-5") {
		t.Errorf("the report is %.200s", report)
	}
	e.Notify("workspace/didChangeConfiguration", object{"settings": object{"meter": false}})
	e.Await(methodMeter, `"off":true`)
}

func TestTextStaysText(t *testing.T) {
	const text = "![x](http://h) <b>\n# `a` get_user _b_ \x1b"
	if got, want := markdownText(text), "!\\[x\\](http://h) \\<b\\> # \\`a\\` get_user \\_b\\_ \\\\x1b"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got := messageText("[go](command:x)"); strings.Contains(got, "](") {
		t.Errorf("got %s", got)
	}
}
