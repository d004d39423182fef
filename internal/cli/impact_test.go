package cli

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/internal/clitest"
)

func TestImpactOfASymbol(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, shopCode)
	const want = `Changing audit reaches 2 symbols in 2 modules, and 1 test.
At distances 1 to 2: 1, 1.

audit  orders/service.go:13
└ Service.Place  orders/service.go:9  calls
  └ Post  api/api.go:5  calls

Modules:
  orders/  1 affected; public: Service.Place
  api/  1 affected; public: Post

Tests to run:
  orders/service_test.go  TestPlace

Possibly affected beyond distance 2: 1 symbol.
`
	if got := p.OK("impact", "audit", "--depth", "2"); got != want {
		t.Errorf("got:\n%s", got)
	}
	clitest.Contains(t, p.OK("impact", "orders/service.go:13", "--json"),
		`"name":"Post","qualified":"Post","kind":"function","path":"api/api.go","line":5,"depth":2,"guessed":false,"via":1,`, `"unresolved":0`)
	for _, target := range []string{"orders/service.go", "orders", "orders/"} {
		clitest.Contains(t, p.OK("impact", target), "reaches 2 symbols in 1 module, and 1 test.")
	}
	clitest.Contains(t, p.OK("impact", "audit", "--format", "mermaid"), `n0["audit"]:::marked`, "n0 --> n1\n", "1 test")
	clitest.Contains(t, p.OK("impact", "api.Place"), "reaches no other code.")

	clitest.Contains(t, p.OK("impact", "go.mod"), "no language that the map can trace: go.mod.")

	failsWith(t, p.Run("impact"), 2, "name a symbol")
	failsWith(t, p.Run("impact", "--diff", "main"), 2, "--diff=main")
	failsWith(t, p.Run("impact", "audit", "--depth", "0"), 2, "depth")
	failsWith(t, p.Run("impact", "--diff"), 1, "no git repository")
}

func diffImpact(p *clitest.Project, flag string) string {
	var result engine.ImpactResult
	p.JSON(&result, "impact", flag, "--depth", "1")
	var parts []string
	for _, c := range result.Changed {
		parts = append(parts, fmt.Sprint(c.Status, " ", c.Qualified))
	}
	for _, a := range result.Affected {
		parts = append(parts, "reaches "+a.Qualified)
	}
	return strings.Join(parts, "; ")
}

func TestImpactOfADiff(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, shopCode+"-- .env --\nTOKEN=1\n-- 旧 file.go --\npackage shop\nfunc Old() {}\n-- use.go --\npackage shop\nfunc use() { Old() }\n")
	check := func(flag, want string) {
		t.Helper()
		if got := diffImpact(p, flag); got != want {
			t.Errorf("%s: got %q, want %q", flag, got, want)
		}
	}
	p.Git("init", "--quiet")
	clitest.Contains(t, diffImpact(p, "--diff"), "added Service.Place")
	p.Commit()
	clitest.Contains(t, p.OK("impact", "--diff"), "No symbol has changed.")

	p.Git("switch", "--quiet", "--create", "topic")
	p.Write("orders/service.go", strings.Replace(p.Read("orders/service.go"), "func audit", "func record", 1))
	check("--diff", "renamed record; reaches Service.Place")
	clitest.Contains(t, p.OK("impact", "--diff"), "record  orders/service.go:13  renamed from audit\n└ Service.Place")
	p.Commit()
	check("--diff", "")
	check("--diff=main", "renamed record; reaches Service.Place")

	p.Git("switch", "--quiet", "main")
	p.Write("later.go", "package shop\n")
	p.Commit()
	p.Git("switch", "--quiet", "topic")
	check("--diff=main...", "renamed record; reaches Service.Place")

	p.Git("rm", "--quiet", ".env")
	if err := os.Remove(p.Path("旧 file.go")); err != nil {
		t.Fatal(err)
	}
	p.Write("new.go", "package shop\nvar fresh int\n")
	p.Write("api/api.go", "\ufeff"+strings.ReplaceAll(p.Read("api/api.go"), "\n", "\r\n"))
	check("--diff", "added new.go; added fresh; deleted 旧 file.go; deleted Old; reaches use")

	failsWith(t, p.Run("impact", "--diff=--output=x"), 1, "names no commit")
	failsWith(t, p.Run("impact", "--diff=main..topic"), 2, "is a range")
}

func TestImpactLeadsWithTheChangesOwnTestsAndNamesWhatItCannotSee(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, `
-- bag.py --
class Bag:
    def __len__(self): return 1

    def fill(self):
        self.size = len(self)
        self.full = True

def pack(): Bag().fill()
-- test_all.py --
from bag import *
def test_shipping(): pack()
def test_billing(): pack()
def test_len(): assert len(Bag())
`)
	p.Git("init", "--quiet")
	p.Commit()
	p.Write("bag.py", strings.Replace(p.Read("bag.py"), "return 1", "return 2", 1))
	p.Write(".ctx-lsp/decisions/bags.md", "Bags must never be empty.\n")
	got := p.OK("impact", "--diff")
	clitest.Contains(t, got,
		"Changing 1 symbol reaches at least 3 symbols",
		"└ Bag.fill  bag.py:4  invokes\n",
		"Tests to run first:\n  test_all.py  test_len\nOther tests that reach it:\n  test_all.py  test_shipping, test_billing\n",
		"writes them on other lines: Bag.full.\n",
		"This is a lower bound: the language or a library can run Bag.__len__ without naming it.\n")
	if strings.Contains(got, "bags.md") {
		t.Errorf("a shared decision counts as changed code:\n%s", got)
	}
}

func TestADiffNamesTheFilesThatItDoesNotRead(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, shopCode+"-- z.env --\nTOKEN=before\n-- uv.lock --\nbefore\n-- old.pem --\nbefore\n-- .gitignore --\n*.log\n")
	p.Git("init", "--quiet")
	clitest.Contains(t, p.OK("impact", "--diff"), "z.env (may hold credentials)")
	p.Commit()
	p.Git("rm", "--quiet", "old.pem")
	for _, path := range []string{"z.env", "uv.lock", "vendor/a/a.go", "vendor/b.go", "ignored.log"} {
		p.Write(path, "TOKEN=hunter2\n")
	}
	const want = "Changed, but not read: z.env (may hold credentials), old.pem, uv.lock (data or a lock file), vendor/ (dependencies or a tool's own files)"
	check := func() {
		t.Helper()
		for _, command := range []string{"impact", "context"} {
			got := p.OK(command, "--diff") + p.OK(command, "--diff", "--json")
			clitest.Contains(t, got, want)
			for _, unwanted := range []string{"hunter2", "before", "ignored.log", "No code differs", "No symbol has changed"} {
				if strings.Contains(got, unwanted) {
					t.Errorf("%s holds %q:\n%s", command, unwanted, got)
				}
			}
		}
	}
	check()
	clitest.Contains(t, p.OK("context", "--diff", "--budget", "100"), "z.env (may hold credentials) and 3 more")
	p.Write("new.go", "package shop\nvar fresh int\n")
	check()
}

func TestImpactSaysWhichTestsAreGuessed(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, `
-- bag.py --
class Bag:
    def weigh(self): return 1
    def seal(self): return 1
    def label(self): return 1

def ship(bag: Bag): bag.label()
def duck(thing): return thing.weigh() + thing.seal()
-- test_all.py --
from bag import *
def test_typed(): Bag().weigh()
def test_untyped(): duck(None)
`)
	clitest.Contains(t, p.OK("impact", "weigh"), ", and 2 tests (1 guessed).")
	clitest.Contains(t, p.OK("impact", "seal"), ", and 1 guessed test.")
	clitest.Contains(t, p.OK("impact", "label"), "No test is known to reach it.")
}

func TestAReviewPackShowsTheUsersBehindAnAlias(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, `
-- deps.py --
from typing import Annotated
def authenticate(): return 1
Caller = Annotated[int, authenticate]
-- routes.py --
from deps import Caller
def list_orders(who: Caller): return "orders"
`)
	p.Commit()
	p.Write("deps.py", strings.Replace(p.Read("deps.py"), "return 1", "return 2", 1))
	clitest.Contains(t, p.OK("context", "--diff", "--json"), "def list_orders", "uses the change through Caller")
}
