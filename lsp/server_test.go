package lsp

import (
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"go.lsp.dev/jsonrpc2"

	"github.com/ctx-lsp/ctx-lsp/internal/clitest"
	"github.com/ctx-lsp/ctx-lsp/internal/lsptest"
)

type object = lsptest.Object

const shop = `
-- go.mod --
module shop
-- tax/tax.go --
package tax

// Rate is the tax on an amount.
func Rate(cents int) int {
	local := cents / 5
	return local
}
-- cart/cart.go --
package cart

import "shop/tax"

// Total adds tax.
func Total(cents int) int { _ = "订单🙂"; return cents + tax.Rate(cents) }

// Checkout charges the customer.
func Checkout() int { return Total(1) }

// more
-- cart/cart_test.go --
package cart

import "testing"

func TestCheckout(t *testing.T) { Checkout() }
`

const taxFile, cartFile = "tax/tax.go", "cart/cart.go"

// openShop starts an editor with both of the shop's source files open.
func openShop(t *testing.T, more string) *lsptest.Editor {
	t.Parallel()
	e := lsptest.Start(t, clitest.New(t, shop+more))
	e.Open(taxFile)
	e.Open(cartFile)
	return e
}

func wantCode(t *testing.T, err error, code jsonrpc2.Code) {
	t.Helper()
	if wire, ok := errors.AsType[*jsonrpc2.Error](err); !ok || wire.Code != code {
		t.Errorf("got %v, want error %d", err, code)
	}
}

func TestLifecycle(t *testing.T) {
	t.Parallel()
	e := lsptest.Launch(t, clitest.New(t, shop))
	_, err := e.Try("textDocument/hover", object{})
	wantCode(t, err, jsonrpc2.ServerNotInitialized)

	capabilities := e.Initialize(object{"rootUri": nil, "capabilities": object{}})
	clitest.Contains(t, capabilities, commandAssembleContext, commandRemember, commandImpact, commandBudgetStatus, commandRecall)
	for _, primaryServers := range []string{"definition", "references", "completion", "rename"} {
		if strings.Contains(capabilities, primaryServers+"Provider") {
			t.Errorf("it offers %s", primaryServers)
		}
	}
	e.Open(taxFile) // with no folder, the file's own project is served
	clitest.Contains(t, e.Hover(taxFile, "Rate("), "1 caller")

	e.Call("shutdown", nil)
	_, err = e.Try("textDocument/hover", object{})
	wantCode(t, err, jsonrpc2.InvalidRequest)
	e.Notify("exit", nil)
	if status := e.AwaitExit(); status != 0 {
		t.Errorf("exit status %d", status)
	}
}

func TestEndsWithItsEditor(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, shop)

	closed := lsptest.Start(t, p)
	_ = closed.Input.Close()

	abrupt := lsptest.Start(t, p)
	abrupt.Notify("exit", nil)

	editor := exec.Command(clitest.Need(t, "sleep"), "60")
	if err := editor.Start(); err != nil {
		t.Fatal(err)
	}
	orphan := lsptest.Launch(t, p)
	orphan.Initialize(object{"processId": editor.Process.Pid, "capabilities": object{}})
	_ = editor.Process.Kill()
	_ = editor.Wait()

	if got := [3]int{closed.AwaitExit(), abrupt.AwaitExit(), orphan.AwaitExit()}; got != [3]int{0, 1, 0} {
		t.Errorf("exit statuses %v", got)
	}
}

func TestABadMessageCostsOneRequest(t *testing.T) {
	e := openShop(t, "")
	for _, body := range []string{`{"jsonrpc":`, `[]`, `42`, `{"jsonrpc":"2.0"}`, `{"jsonrpc":"2.0","id":"nobody","result":1}`} {
		fmt.Fprintf(e.Input, "Content-Length: %d\r\n\r\n%s", len(body), body)
	}
	e.Notify("no/such", object{})
	e.Notify("textDocument/didChange", "nonsense")
	e.Notify("textDocument/didOpen", object{"textDocument": object{"uri": "untitled:1", "text": "x"}})
	e.Notify("$/cancelRequest", object{"id": []int{}})
	_, err := e.Try("textDocument/definition", object{})
	wantCode(t, err, jsonrpc2.MethodNotFound)
	_, err = e.Try("textDocument/hover", object{"position": "top"})
	wantCode(t, err, jsonrpc2.InvalidParams)
	for _, params := range []object{
		{"command": "ctx.impcat"},
		{"command": commandImpact, "arguments": []any{"Rate"}},
		{"command": commandImpact, "arguments": []any{object{"symbl": "Rate"}}},
	} {
		_, err = e.Try("workspace/executeCommand", params)
		wantCode(t, err, jsonrpc2.InvalidParams)
	}
	clitest.Contains(t, e.Hover(taxFile, "Rate("), "1 caller")
}

func TestEditsApplyInOrder(t *testing.T) {
	e := openShop(t, "")
	for i := range 1000 {
		e.Replace(cartFile, "// more", fmt.Sprintf("var 数%d = \"🙂\" // more", i))
		e.Replace(cartFile, " // more", "\n// more")
	}
	e.Replace(cartFile, "// more", "func Last() int { return Total(数999) }")
	clitest.Contains(t, e.Hover(cartFile, "Total(数"), "2 callers")
}

func TestANullRangeReplacesTheText(t *testing.T) {
	e := openShop(t, "")
	e.Notify("textDocument/didChange", object{
		"textDocument":   object{"uri": e.URI(cartFile), "version": 1},
		"contentChanges": []object{{"range": nil, "text": "package cart\n"}},
	})
	clitest.Contains(t, e.Hover(taxFile, "Rate("), "0 callers")
}
