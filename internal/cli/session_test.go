package cli

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/internal/clitest"
)

func pricingFunction(name string, version int) string {
	return fmt.Sprintf("def price_%[1]s(order):\n    base_%[1]s = order.total * %[2]d\n    tax_%[1]s = base_%[1]s // 10 + order.shipping\n"+
		"    return base_%[1]s + tax_%[1]s - order.discount\n\n", name, version)
}

func TestASessionIsCorrected(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, "")
	p.Write("shop.py", pricingFunction("books", 1)+pricingFunction("toys", 1)+pricingFunction("food", 1))
	p.Write("old.py", pricingFunction("maps", 1))
	var note engine.RememberResult
	p.JSON(&note, "remember", "--about", "price_books", "Books carry reduced duty by law")
	ask := func(args ...string) string {
		return p.OK(append([]string{"context", "--session", "s", "price of an order"}, args...)...)
	}
	first := ask()
	if first != p.OK("context", "price of an order") || first != ask("--full") {
		t.Error("a first or full pack should be the plain one")
	}
	again := ask()
	clitest.Contains(t, again, "unchanged since it was sent", "shop.py:1-", "price_books", "memory "+note.Memory.ID)
	if strings.Contains(again, "order.total") || strings.Contains(again, "reduced duty") {
		t.Errorf("sent again:\n%s", again)
	}

	p.Write("shop.py", "import os\n\n"+pricingFunction("books", 1)+pricingFunction("toys", 2))
	if err := os.Remove(p.Path("old.py")); err != nil {
		t.Fatal(err)
	}
	p.OK("remember", "--replaces", note.Memory.ID, "Full duty applies everywhere")
	corrected := ask()
	clitest.Contains(t, corrected, "shop.py:3-", "order.total * 2", "price_toys differs (now lines 8-11)", "price_food is gone", "old.py is gone",
		note.Memory.ID+", given earlier, no longer holds", "Full duty")
	if settled := ask(); strings.Contains(corrected, "base_books =") || strings.Contains(settled, "## Notes") {
		t.Errorf("sent again:\n%s\n%s", corrected, settled)
	}
}

// After any edits, a delta fits its budget and names only lines that were sent just as they stand.
func TestADeltaWithholdsOnlyWhatWasSent(t *testing.T) {
	t.Parallel()
	p, random := clitest.New(t, ""), rand.New(rand.NewPCG(3, 4))
	names := strings.Fields("books toys food maps pens cups hats rugs")
	versions, sent, withheld := map[string]int{}, "", 0
	for range 30 {
		versions[names[random.IntN(len(names))]]++
		i := random.IntN(len(names) - 1)
		slices.Reverse(names[i : i+2])
		parts := []string{strings.Repeat("\n", random.IntN(3))}
		for _, name := range names {
			parts = append(parts, pricingFunction(name, versions[name]))
		}
		text := strings.Join(parts, "")
		p.Write("shop.py", strings.ReplaceAll(text, "\n", []string{"\n", "\r\n"}[random.IntN(2)]))
		var pack engine.ContextResult
		p.JSON(&pack, "context", "--session", "s", "--budget", fmt.Sprint(60+random.IntN(500)), "price "+names[0]+" "+names[3])
		for _, item := range pack.Items {
			if item.Kind != "held" {
				continue
			}
			for _, line := range strings.Split(text, "\n")[item.StartLine-1 : item.EndLine] {
				if withheld++; !strings.Contains(sent, line+"\n") {
					t.Fatalf("%q was never sent:\n%s", line, pack.Text)
				}
			}
		}
		if sent += pack.Text; pack.Tokens > pack.Budget {
			t.Fatalf("%d tokens in a budget of %d", pack.Tokens, pack.Budget)
		}
	}
	if withheld < 100 {
		t.Errorf("only %d lines were withheld", withheld)
	}
}
