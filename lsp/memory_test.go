package lsp

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ctx-lsp/ctx-lsp/internal/clitest"
	"github.com/ctx-lsp/ctx-lsp/internal/lsptest"
)

const publish = "textDocument/publishDiagnostics"

func TestRememberFromACommentAndASelection(t *testing.T) {
	e := openShop(t, "")
	e.Replace(taxFile, "\treturn local", "\t// remember: tax is rounded down ![x](http://localhost/x)\n\t// to match invoices\n\treturn local")
	e.Act("Remember this decision: tax is rounded", taxFile, e.Range(taxFile, "!")) // a block cursor
	e.Await("window/showMessage", "remembered about Rate")
	clitest.Contains(t, e.Hover(cartFile, "Rate("), `tax is rounded down !\[x\](http://localhost/x) to match invoices`)

	e.Execute(commandRemember, object{"uri": e.URI(cartFile), "range": e.Range(cartFile, "// Checkout charges the customer.")})
	clitest.Contains(t, e.OK("recall", "charges"), "Checkout charges the customer.")
	clitest.Contains(t, e.Call("textDocument/codeLens", object{"textDocument": e.Document(cartFile)}), "1 decision", commandRecall)

	e.Act("Recall", cartFile, e.Cursor(cartFile, "Rate("))
	if _, text := e.AwaitDocument(); !strings.Contains(text, "rounded down") || strings.Contains(text, "charges") {
		t.Errorf("about Rate: %s", text)
	}
}

func TestDecisionsShowAcrossNestedFunctions(t *testing.T) {
	p := clitest.New(t, "-- pay.py --\ndef pay():\n    def attempt():\n        return 1\n    return attempt()\n")
	p.OK("remember", "--about", "pay", "Charging must stay idempotent")
	p.OK("remember", "--about", "pay.attempt", "Wait a second between tries")
	e := lsptest.Start(t, p)
	e.Open("pay.py")
	clitest.Contains(t, e.Hover("pay.py", "pay("), "idempotent", "Wait a second")
	e.Act("Recall", "pay.py", e.Cursor("pay.py", "return 1"))
	_, text := e.AwaitDocument()
	clitest.Contains(t, text, "idempotent", "Wait a second")
}

func TestRememberInADraft(t *testing.T) {
	e := openShop(t, "")
	e.Act("Remember this decision…", taxFile, e.Cursor(taxFile, "return local"))
	draft, template := e.AwaitDocument()
	save := func(text string) {
		if err := os.WriteFile(draft, []byte(text+template), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	save("\ufeff税率是百分之二十\r\n")
	e.Await("window/showMessage", "remembered about Rate: 税率是百分之二十")

	// The last save counts even if the editor quits at once.
	save("Tax is a fifth")
	_ = e.Input.Close()
	e.AwaitExit()
	var list struct{ Memories []struct{ Text string } }
	if e.JSON(&list, "memory", "list"); len(list.Memories) != 1 || list.Memories[0].Text != "Tax is a fifth" {
		t.Errorf("got %+v", list)
	}
}

func TestADraftThatCannotBeStoredIsKept(t *testing.T) {
	e := openShop(t, "")
	e.Execute(commandRemember, object{})
	draft, _ := e.AwaitDocument()
	if err := os.WriteFile(draft, []byte(strings.Repeat("Too long. ", 2000)), 0o600); err != nil {
		t.Fatal(err)
	}
	e.Await("window/showMessage", "not stored", filepath.Base(draft))
	_ = e.Input.Close()
	e.AwaitExit()
	if _, err := os.Stat(draft); err != nil {
		t.Error(err)
	}
}

func TestAnEditShowsTheDecisionsItTouches(t *testing.T) {
	e := openShop(t, "")
	e.OK("remember", "--about", "Rate", "Amounts are whole cents")
	e.OK("remember", "--about", "Checkout", "Never charge twice")

	e.Replace(cartFile, "Total(1)", "Total(2)")
	if got := e.Await(publish, "cart.go", "about Checkout: Never charge twice", `"severity":4`); strings.Contains(got, "whole cents") {
		t.Errorf("a callee's decision is shown: %s", got)
	}
	e.Replace(cartFile, "Total(2)", "Total(1)")
	e.Await(publish, "cart.go", `"diagnostics":[]`)

	e.Replace(taxFile, "cents / 5", "cents / 4")
	e.Await(publish, "tax.go", `"start":{"line":4,"character":1}`, "about Rate: Amounts", "about Checkout, which this change reaches")
	e.Close(taxFile)
	e.Await(publish, "tax.go", `"diagnostics":[]`)
}

func TestAMemoryWhoseCodeHasGoneIsMarked(t *testing.T) {
	e := openShop(t, "")
	e.OK("remember", "--about", "Checkout", "Never charge twice")
	e.Replace(cartFile, "func Checkout() int { return Total(1) }", "")
	e.Save(cartFile)
	var marked struct{ Diagnostics []object }
	e.Decode(e.Await(publish, "about Checkout, which was deleted"), &marked)

	e.Act("Retire this memory", cartFile, e.Cursor(cartFile, "package"), marked.Diagnostics...)
	e.Await(publish, `"diagnostics":[]`)
	clitest.Contains(t, e.OK("memory", "list", "--all"), "rejected")
}

func TestSavingAStructuralChangeIsRemembered(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, shop)
	p.Commit()
	e := lsptest.Start(t, p)
	e.Open(taxFile)
	e.Replace(taxFile, "cents int", "cents int, region ...string")
	e.Save(taxFile)
	eventually(t, `"kind":"change"`, func() string { return e.Execute("ctx.memoryList", object{}) })
}
