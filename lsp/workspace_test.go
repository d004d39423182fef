package lsp

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/ctx-lsp/ctx-lsp/internal/clitest"
	"github.com/ctx-lsp/ctx-lsp/internal/lsptest"
)

// eventually waits for a change that the server makes without telling the editor.
// A want of "" stands for no text at all.
func eventually(t *testing.T, want string, read func() string) {
	t.Helper()
	var got string
	for start := time.Now(); time.Since(start) < 30*time.Second; time.Sleep(20 * time.Millisecond) {
		if got = read(); strings.Contains(got, want) && (got == "") == (want == "") {
			return
		}
	}
	t.Fatalf("got %q, want %q", got, want)
}

func awaitHover(t *testing.T, e *lsptest.Editor, want string) {
	t.Helper()
	eventually(t, want, func() string { return e.Hover(taxFile, "Rate(") })
}

func TestChangesOnDisk(t *testing.T) {
	e := openShop(t, "")
	e.Await("client/registerCapability", "didChangeWatchedFiles")
	e.Hover(taxFile, "Rate(")
	e.Write("tax/vat.go", "package tax\nfunc VAT() int { return Rate(1) }\n")
	e.Notify("workspace/didChangeWatchedFiles", object{"changes": []object{{"uri": e.URI("tax/vat.go"), "type": 1}}})
	clitest.Contains(t, e.Hover(taxFile, "Rate("), "2 callers")

	// Unreported, and under a buffer that is open but has no changes.
	e.Write(cartFile, "package cart\n")
	awaitHover(t, e, "1 caller")
	if got := e.Hover(cartFile, "Total("); got != "" {
		t.Errorf("an outdated buffer got %q", got)
	}
}

func TestSettingsApplyLive(t *testing.T) {
	e := openShop(t, "")
	e.Notify("workspace/didChangeConfiguration", object{"settings": object{"ctx-lsp": object{"hover": false, "codeActions": false}}})
	if got := e.Hover(taxFile, "Rate("); got != "" || len(e.Actions(taxFile, e.Cursor(taxFile, "Rate("))) > 0 {
		t.Errorf("still on: %q", got)
	}
	e.Notify("workspace/didChangeConfiguration", object{"settings": object{"hover": true}})
	e.Replace(cartFile, "// more", "func Refund() int { return tax.Rate(2) }")

	e.Write(".ctx-lsp.yaml", "editor:\n  hoverr: false\n")
	e.Await("window/showMessage", ".ctx-lsp.yaml:2", "did you mean")
	clitest.Contains(t, e.Hover(taxFile, "Rate("), "2 callers")
	e.Write(".ctx-lsp.yaml", "editor:\n  hover: false\n")
	awaitHover(t, e, "")
	e.Write(".ctx-lsp.yaml", "")
	awaitHover(t, e, "2 callers") // the unsaved text has outlived two engines
}

func TestWrongSettingsAtStartCanBeMended(t *testing.T) {
	e := openShop(t, "-- .ctx-lsp.yaml --\ncodemap: 3\n")
	e.Await("window/showMessage", ".ctx-lsp.yaml:1")
	if _, err := e.Try("workspace/executeCommand", object{"command": commandBudgetStatus}); err == nil || !strings.Contains(err.Error(), "codemap") {
		t.Errorf("got %v", err)
	}
	e.Write(".ctx-lsp.yaml", "")
	awaitHover(t, e, "1 caller")
}

func TestEachFileIsAnsweredFromItsOwnProject(t *testing.T) {
	const other = "package p\nfunc Rate() {}\nfunc a() { Rate() }\nfunc b() { Rate() }\n"
	e := openShop(t, "-- ~/other/p.go --\n"+other+"-- nested/.git/HEAD --\n-- nested/p.go --\n"+other)
	e.Open("nested/p.go")
	clitest.Contains(t, e.Hover("nested/p.go", "Rate("), "2 callers")
	clitest.Contains(t, e.Execute("ctx.paths", object{"uri": e.URI("nested/p.go")}), `nested"`)

	e.Open("~/other/p.go")
	folder := []object{{"uri": e.URI("~/other"), "name": "other"}}
	for _, step := range []struct {
		event  object
		served bool
	}{{object{}, false}, {object{"added": folder}, true}, {object{"removed": folder}, false}} {
		e.Notify("workspace/didChangeWorkspaceFolders", object{"event": step.event})
		if got := e.Hover("~/other/p.go", "Rate("); strings.Contains(got, "2 callers") != step.served {
			t.Errorf("after %v: %q", step.event, got)
		}
	}
	clitest.Contains(t, e.Hover(taxFile, "Rate("), "1 caller")
}

func TestAFolderOpenedThroughALink(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, shop)
	if err := os.Symlink(p.Root, p.Path("~/link")); err != nil {
		t.Fatal(err)
	}
	p.Root = p.Path("~/link")
	e := lsptest.Start(t, p)
	e.Open(taxFile)
	clitest.Contains(t, e.Hover(taxFile, "Rate("), "1 caller")
}
