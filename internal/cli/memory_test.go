package cli

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/internal/clitest"
	"github.com/ctx-lsp/ctx-lsp/memory"
)

const rememberedShop = `
-- go.mod --
module shop
-- orders/orders.go --
package orders

func Place(id string, items []string) int {
	total := 0
	for _, item := range items {
		total += len(item) + len(id)
	}
	return total
}

func Hold(id string, items []string) int {
	total := 0
	for _, item := range items {
		total -= len(item) + len(id)
	}
	return total
}
-- api/api.go --
package api

import "shop/orders"

func Checkout() int { return orders.Place("a", nil) }
-- tax/tax.go --
package tax

func Rate() int { return 20 }
`

func remember(p *clitest.Project, args ...string) memory.Memory {
	var result engine.RememberResult
	p.JSON(&result, append([]string{"remember"}, args...)...)
	return result.Memory
}

func replaceIn(p *clitest.Project, file, from, to string) {
	p.Write(file, strings.ReplaceAll(p.Read(file), from, to))
}

func TestADecisionReachesPacksUntilItIsReversed(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, rememberedShop)
	p.OK("recall", "database")
	if _, err := os.Stat(p.Path("~/.local/share/ctx-lsp")); err == nil {
		t.Error("reading created a database")
	}
	observe := func(role, text string) string {
		line, _ := json.Marshal(map[string]string{"session": "s", "role": role, "text": text})
		return p.RunInput(string(line), "memory", "observe").Stdout
	}
	clitest.Contains(t, observe("user", "We decided to store orders in MySQL."), `"kind":"decision","status":"active"`)
	clitest.Contains(t, observe("assistant", "We decided to validate orders with checkOrderMagic instead of Place."), `"proposed"`, `"unknown_symbols":["checkOrderMagic"]`)
	clitest.Contains(t, p.OK("remember", "Orders moved from MySQL to PostgreSQL"), "It supersedes:", "in MySQL.")

	pack := p.OK("context", "which database holds the orders")
	if !strings.Contains(pack, "to PostgreSQL") || strings.Contains(pack, "store orders in MySQL") || strings.Contains(pack, "Magic") {
		t.Errorf("got the pack\n%s", pack)
	}
	for _, echo := range []string{pack, p.OK("recall", "--all", "orders")} {
		if got := observe("user", echo); got != "{\"stored\":[]}\n" {
			t.Errorf("recalled text gave %s", got)
		}
	}
	if pack := p.OK("context", "make the tax rate configurable"); strings.Contains(pack, "mem:") {
		t.Errorf("got the pack\n%s", pack)
	}
}

func TestImpactListsTheDecisionsOfTheFileAroundASymbol(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, rememberedShop)
	remember(p, "Nothing in orders/orders.go may open a transaction.")
	clitest.Contains(t, p.OK("impact", "Place"), "Decisions:", "may open a transaction")
}

func TestAnchorsFollowTheCode(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, rememberedShop)
	id := remember(p, "Place must stay idempotent, since clients retry.").ID
	anchor := func(want string) {
		t.Helper()
		var shown engine.MemoryResult
		p.JSON(&shown, "memory", "show", id)
		if got := shown.Memory.Anchors; len(got) != 1 || strings.TrimSpace(got[0].String()+" "+string(got[0].State)) != want {
			t.Fatalf("got %+v, want %s", got, want)
		}
	}
	anchor("orders/orders.go#Place")
	clitest.Contains(t, p.OK("context", "--file", "orders/orders.go:4"), "must stay idempotent")
	clitest.Contains(t, p.OK("impact", "Place"), "Decisions:", "must stay idempotent")

	original := p.Read("orders/orders.go")
	p.Write("orders/orders.go", "package orders\n\n"+original[strings.Index(original, "func Hold"):])
	anchor("orders/orders.go#Place deleted") // and not taken for Hold, which looks the same
	clitest.Contains(t, p.OK("memory", "list", "--review"), `"Place" was deleted`)

	p.Write("orders/orders.go", strings.Replace(original, "Place(id string", "Submit(id, coupon string", 1))
	anchor("orders/orders.go#Submit")
	if err := os.Rename(p.Path("orders/orders.go"), p.Path("orders/submit.go")); err != nil {
		t.Fatal(err)
	}
	anchor("orders/submit.go#Submit")
	clitest.Contains(t, p.OK("recall", "Submit"), "must stay idempotent")

	p.Write("orders/submit.go", "package orders\n\nfunc Submit(queue chan<- Request, request Request) { queue <- request }\n")
	anchor("orders/submit.go#Submit rewritten")
	p.OK("memory", "confirm", id)
	anchor("orders/submit.go#Submit")
}

func TestANameAnchorsWhatWasMeant(t *testing.T) {
	t.Parallel()
	const source = "def flush_jobs():\n    pass\n"
	p := clitest.New(t, "-- queue.py --\n"+source+"-- mail.py --\n"+source+"-- tests/test_queue.py --\n"+source)
	clitest.Contains(t, p.OK("remember", "flush_jobs must never recurse"), "(about mail.py#flush_jobs, queue.py#flush_jobs)")
	if got := remember(p, "--about", "queue.py:1", "flush_jobs runs after each tick").Anchors; len(got) != 1 || got[0].Path != "queue.py" {
		t.Errorf("got %+v, want the one in queue.py", got)
	}
}

func TestStructuralChangesGiveOneSummary(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, rememberedShop)
	p.Commit()
	summaries := func(want int) string {
		t.Helper()
		p.OK("memory", "changes")
		var list engine.MemoriesResult
		if p.JSON(&list, "memory", "list"); len(list.Memories) != want {
			t.Fatalf("got %+v, want %d", list.Memories, want)
		}
		return list.String()
	}
	replaceIn(p, "orders/orders.go", "total := 0", "total := 1")
	summaries(0)
	replaceIn(p, "tax/tax.go", "Rate", "Percent")
	summaries(1)
	p.Git("checkout", ".")
	summaries(0)

	p.Git("checkout", "-b", "work")
	replaceIn(p, "orders/orders.go", "Place(id string", "Place(id, coupon string")
	summaries(1)
	replaceIn(p, "orders/orders.go", "package orders\n", "package orders\n\nimport \"shop/tax\"\n\nvar rate = tax.Rate()\n")
	clitest.Contains(t, summaries(1), "changed the declaration of Place", "orders now depends on tax", "reaches 1 symbol")
	p.Commit()
	p.Git("checkout", "-")
	summaries(1)
	p.Git("merge", "--no-commit", "--no-ff", "work")
	summaries(1)
}

func TestALocalFunctionIsNoPartOfAnInterface(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, "-- page.ts --\nexport function page() {\n  const onClick = () => 1\n  return onClick\n}\n")
	p.Commit()
	replaceIn(p, "page.ts", "onClick", "onPress")
	p.OK("memory", "changes")
	clitest.Contains(t, p.OK("memory", "list"), "No memories")
}

func TestMemoriesFollowAProjectToItsOrigin(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, rememberedShop+"-- AGENTS.md --\n# Style\n- Never log card numbers.\n")
	p.Commit()
	p.Git("config", "user.name", "Ann")
	p.OK("memory", "import", "AGENTS.md")
	shared := remember(p, "--share", "--about", "tax/", "Rates are whole percents.")
	clitest.Contains(t, p.Read(shared.File), "version: 1", "author: Ann", "- tax\n")
	p.Git("remote", "add", "origin", "https://example.com/shop.git")
	clitest.Contains(t, p.OK("memory", "export"), "Never log card numbers", "whole percents")
}

func TestMemoryCommandsNameWhatIsWrong(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, rememberedShop+"-- rows.jsonl --\n{\"text\":\"fine\"}\n{oops\n")
	for _, c := range []struct {
		input, args, want string
		status            int
	}{
		{"", "remember --about Plcae x", "Place", 1},
		{"", "remember --global --share x", "either global", 2},
		{"", "memory forget abc", "no memory with the id", 1},
		{"", "memory import rows.jsonl", "line 2", 1},
		{"", "memory import tax", "no decision record", 1},
		{`{"role":"boss"}`, "memory observe", "unknown role", 1},
		{`[]`, "compress", `{"messages"`, 1},
		{`{"messages":[{"role":"user","content":"a long enough turn"}]}`, "compress --max-tokens 5", "--max-tokens", 1},
	} {
		if got := p.RunInput(c.input, strings.Fields(c.args)...); got.Status != c.status || !strings.Contains(got.Stderr, c.want) {
			t.Errorf("%s: got %+v", c.args, got)
		}
	}
	clitest.Contains(t, p.OK("memory", "list"), "No memories yet")
}

func TestCompressPassesOtherFieldsThrough(t *testing.T) {
	t.Parallel()
	chat := strings.Repeat(`{"role":"assistant","content":"Let me take another look at all of that."},`, 60)
	input := `{"model":"m","messages":[{"role":"user","content":"Never touch db/schema.sql."},` + chat + `{"role":"user","content":"go","name":"ann"}]}`
	output := clitest.New(t, "").RunInput(input, "compress", "--max-tokens", "200").Stdout
	clitest.Contains(t, output, `"model":"m"`, "user: Never touch db/schema.sql.", `{"role":"user","content":"go","name":"ann"}]`)
	if len(output) > len(input)/3 {
		t.Errorf("got %d bytes", len(output))
	}
}

func TestACloneFollowsASharedDecisionThroughARename(t *testing.T) {
	t.Parallel()
	author := clitest.New(t, rememberedShop)
	file := remember(author, "--share", "Place must stay idempotent, since clients retry.").File
	original := author.Read("orders/orders.go")
	clone := func(source string) *clitest.Project {
		p := clitest.New(t, rememberedShop)
		p.Write(file, author.Read(file))
		p.Write("orders/orders.go", source)
		return p
	}
	renamed := clone(strings.Replace(original, "Place(", "Submit(", 1))
	clitest.Contains(t, renamed.OK("impact", "Submit"), "must stay idempotent", `"Place" is now "Submit"`)

	// Hold looks the same, but was there before.
	deleted := clone("package orders\n\n" + original[strings.Index(original, "func Hold"):])
	clitest.Contains(t, deleted.OK("memory", "list", "--review"), `"Place" was deleted`)
	deleted.Write(file, strings.Replace(author.Read(file), "- orders/orders.go#Place", "- orders/orders.go#Hold", 1))
	clitest.Contains(t, deleted.OK("impact", "Hold"), "must stay idempotent")
}

func TestASharedFileKeepsNoPassword(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, rememberedShop)
	file := remember(p, "--share", "The staging login is admin / Xk29fjq!pz").File
	if both := file + p.Read(file); strings.Contains(strings.ToLower(both), "fjq") || !strings.Contains(both, "admin / [redacted]") {
		t.Errorf("got %s", both)
	}
}
