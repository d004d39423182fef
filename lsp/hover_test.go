package lsp

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ctx-lsp/ctx-lsp/internal/clitest"
	"github.com/ctx-lsp/ctx-lsp/internal/lsptest"
)

func TestHover(t *testing.T) {
	e := openShop(t, "")
	definition := e.Hover(taxFile, "Rate(")
	clitest.Contains(t, definition, "by importance · 1 caller · ", " tokens", "A change reaches 2 symbols in 1 module, and 1 test.")
	if use := e.Hover(cartFile, "Rate("); use != definition || strings.Contains(use, "cents int") {
		t.Errorf("at a use: %s", use)
	}
	for _, nothingToAdd := range []string{"local", "func", "amount"} {
		if got := e.Hover(taxFile, nothingToAdd); got != "" {
			t.Errorf("on %s: %s", nothingToAdd, got)
		}
	}
}

func TestHoverRangeHoweverTheFileIsSaved(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, shop)
	p.Write("cart/a b#数.go", "\ufeffpackage cart; var _, _ = \"🙂\", Total\r\n\r\nvar _, _ = \"订单🙂\", Checkout()\r\n")
	e := lsptest.Start(t, p)
	const file = "cart/a b#数.go"
	e.Open(file)
	for _, name := range []string{"Total", "Checkout"} {
		if name == "Checkout" {
			e.Replace(file, "订单", "未保存")
		}
		var hover struct{ Range object }
		want := e.Range(file, name)
		e.Decode(e.Call("textDocument/hover", object{"textDocument": e.Document(file), "position": want["start"]}), &hover)
		if fmt.Sprint(hover.Range) != fmt.Sprint(want) {
			t.Errorf("%s: got %v, want %v", name, hover.Range, want)
		}
	}
}

func TestUnsavedTextCountsUntilItIsClosed(t *testing.T) {
	e := openShop(t, "")
	e.Replace(cartFile, "// more", "func Refund() int { return tax.Rate(2) + tax.Rate(3) }")
	clitest.Contains(t, e.Hover(taxFile, "Rate("), "2 callers")
	e.Close(cartFile)
	clitest.Contains(t, e.Hover(taxFile, "Rate("), "1 caller")
}

func TestLensesAreSparse(t *testing.T) {
	var callers strings.Builder
	for i := range 60 {
		fmt.Fprintf(&callers, "func Step%d() int { return Total(%d) }\n", i, i)
	}
	e := openShop(t, "-- cart/steps.go --\npackage cart\n"+callers.String())
	e.Await("workspace/codeLens/refresh")
	var lenses []struct {
		Range   object
		Command struct {
			Title, Command string
			Arguments      []object
		}
	}
	e.Decode(e.Call("textDocument/codeLens", object{"textDocument": e.Document(cartFile)}), &lenses)
	if len(lenses) == 0 || len(lenses) > 2 {
		t.Fatalf("got %+v", lenses)
	}
	clitest.Contains(t, lenses[0].Command.Title, "Top ", "61 callers")
	clitest.Contains(t, e.Execute(lenses[0].Command.Command, lenses[0].Command.Arguments[0]), "Step59")
}
