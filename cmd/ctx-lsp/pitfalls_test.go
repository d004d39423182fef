package main

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/ctx-lsp/ctx-lsp/internal/clitest"
)

// These are faults that tools of this kind are prone to. Those that concern one package are tested there.

func TestABranchSwitchLeavesNoOldSymbol(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, shop)
	p.Commit()
	p.Git("checkout", "--quiet", "-b", "other")
	p.Write("tax.py", strings.Replace(p.Read("tax.py"), "rate", "levy", 1)) // of the same size
	p.Write("extra.py", "def surcharge(): ...\n")
	p.Commit()
	for range 2 {
		clitest.Contains(t, p.OK("graph"), `"levy"`, `"surcharge"`)
		p.Git("checkout", "--quiet", "main")
		wantAbsent(t, p.OK("graph"), "levy", "surcharge")
		clitest.Contains(t, p.OK("impact", "rate"), "total  cart.py")
		p.Git("checkout", "--quiet", "other")
	}
}

func TestANestedWorkTreeHasItsOwnMap(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, shop)
	p.Commit()
	p.OK("remember", "Prices include tax.")
	p.Git("worktree", "add", "--quiet", "trees/next")
	p.Write("trees/next/tax.py", "def levy(): ...\n")
	wantAbsent(t, p.OK("graph"), "levy", "trees/")
	clitest.Contains(t, p.OK("-C", "trees/next", "show", "levy"), "def levy()")
	wantAbsent(t, p.OK("-C", "trees/next", "show", "tax.py"), "def rate")
	wantMemories(t, memories(p, "-C", "trees/next"), "Prices include tax.")
}

func TestAMinifiedFileAndIgnoredFoldersAreNotRead(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, shop+"-- .gitignore --\nout/\n-- out/deep/built.py --\ndef built(): ...\n")
	p.Write("app.js", strings.Repeat("function a(b){return c(b)};", 100_000))
	index := p.OK("index")
	clitest.Contains(t, index, "minified: app.js", "out/", "2 python")
	wantAbsent(t, index, "out/deep", "javascript", "typescript")
}

func TestCountlessOverloadsAreNotComparedWithEachOther(t *testing.T) {
	t.Parallel()
	var source strings.Builder
	for i := range 600 {
		fmt.Fprintf(&source, "void f(T%d a) {}\n", i)
	}
	p := clitest.New(t, "-- A.java --\nclass A {\n"+source.String()+"void g() { f(null); }\n}\n")
	var graph struct{ Edges []struct{ Guessed bool } }
	if p.JSON(&graph, "graph"); len(graph.Edges) != 2 || !graph.Edges[0].Guessed {
		t.Errorf("got %d edges, want two guesses", len(graph.Edges))
	}
}

func TestABudgetHoldsAgainstOneHugeSymbol(t *testing.T) {
	t.Parallel()
	var source strings.Builder
	source.WriteString("def hub():\n" + strings.Repeat("    price = price * 2 + 1\n", 3000))
	for i := range 500 {
		fmt.Fprintf(&source, "def price_%d():\n    return hub()\n", i)
	}
	p := clitest.New(t, "")
	p.Write("hub.py", source.String())
	for _, command := range [][]string{{"context", "hub price"}, {"show", "hub"}, {"impact", "hub"}, {"map"}} {
		p.Write("~/answer", p.OK(append(command, "--budget", "1000")...))
		var count struct{ Tokens int }
		if p.JSON(&count, "tokens", p.Path("~/answer")); count.Tokens == 0 || count.Tokens > 1000 {
			t.Errorf("%s gave %d tokens", command[0], count.Tokens)
		}
	}
}

func TestAgentsThatStartTogetherDoNotFailEachOther(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, shop)
	p.Commit()
	p.Write(transcript, reply(1))
	notes := []string{"Invoices are immutable.", "Prices include tax.", "Refunds take a week."}
	var agents sync.WaitGroup
	for _, note := range notes {
		for _, args := range [][]string{{"context", "total rate"}, {"remember", note}, {"usage"}} {
			cmd := p.Command(args...)
			agents.Go(func() {
				if out, err := cmd.CombinedOutput(); err != nil {
					t.Errorf("%s: %v\n%s", args[0], err, out)
				}
			})
		}
	}
	agents.Wait()
	wantMemories(t, memories(p), notes...)
	if got := usage(t, p).Requests; got != 1 {
		t.Errorf("one request was counted %d times", got)
	}
}

func TestFoldersOfOneNameShareNoMemory(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, "-- ~/a/app/x.py --\n-- ~/b/app/x.py --\n")
	p.OK("-C", p.Path("~/a/app"), "remember", "Prices include tax.")
	wantMemories(t, memories(p, "-C", p.Path("~/a/app")), "Prices include tax.")
	wantMemories(t, memories(p, "-C", p.Path("~/b/app")))
}

func TestACloneThatChangesItsOriginTakesNoMemoryAway(t *testing.T) {
	t.Parallel()
	for _, hasOrigin := range []bool{true, false} {
		p := clitest.New(t, shop)
		p.Commit()
		if hasOrigin {
			p.Git("remote", "add", "origin", "https://example.com/team/shop.git")
		}
		var written struct{ Memory struct{ ID string } }
		p.JSON(&written, "remember", "We are buying Zanzibarcorp.")
		fork := p.Path("~/fork")
		check(t, os.CopyFS(fork, os.DirFS(p.Root)))
		p.Git("-C", fork, "config", "remote.origin.url", "https://example.com/me/shop.git")

		wantMemories(t, memories(p, "-C", fork), "We are buying Zanzibarcorp.")
		wantMemories(t, memories(p), "We are buying Zanzibarcorp.")

		p.OK("-C", fork, "memory", "forget", written.Memory.ID)
		wantMemories(t, memories(p, "-C", fork))
		if strings.Contains(strings.ToLower(p.Read(database)), "zanzibar") {
			t.Error("the database still holds what was forgotten")
		}
	}
}

func TestCachedAndReasoningTokensAreChargedOnce(t *testing.T) {
	t.Parallel()
	// Codex counts cached tokens within the input, and reasoning within the output.
	const tokens = `{"input_tokens":100000,"cached_input_tokens":80000,"output_tokens":10000,"reasoning_output_tokens":6000}`
	p := clitest.New(t, `
-- ~/.codex/sessions/2026/06/01/rollout-a.jsonl --
{"timestamp":"2026-06-01T10:00:00Z","type":"session_meta","payload":{"id":"a","cwd":"/shop"}}
{"timestamp":"2026-06-01T10:00:01Z","type":"turn_context","payload":{"model":"gpt-5-codex"}}
{"timestamp":"2026-06-01T10:00:02Z","type":"event_msg","payload":{"type":"token_count","info":{"total_token_usage":`+tokens+`,"last_token_usage":`+tokens+`}}}
`)
	// A million tokens cost $1.25 in, $0.125 from the cache and $10 out.
	want := usageRow{Requests: 1, Input: 20_000, CacheRead: 80_000, Output: 10_000, Cost: 0.135}
	if got := usage(t, p); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestAnHourInTheCacheCostsMoreThanFiveMinutes(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, "")
	p.Write(transcript, strings.Replace(reply(1), `"input_tokens":1000,"output_tokens":100`,
		`"cache_creation_input_tokens":30000,"cache_creation":{"ephemeral_5m_input_tokens":20000,"ephemeral_1h_input_tokens":10000}`, 1))
	// A million tokens cost $3.75 for five minutes, and $6 for an hour.
	if got, want := usage(t, p), (usageRow{Requests: 1, CacheWrite: 30_000, Cost: 0.135}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestAStatusLineDoesNotWaitForInputOrAWriter(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, "")
	p.OK("usage")
	p.Write(transcript, reply(1))
	writer, err := openDatabase(t, p).Conn(t.Context())
	check(t, err)
	defer writer.Close()
	_, err = writer.ExecContext(t.Context(), "BEGIN IMMEDIATE")
	check(t, err)

	cmd := p.Command("statusline")
	_, err = cmd.StdinPipe() // which stays open and silent
	check(t, err)
	out, _ := cmd.CombinedOutput()
	if !strings.HasPrefix(string(out), "today $") && !strings.Contains(string(out), "the ledger is busy") {
		t.Errorf("got %q", out)
	}
}

func TestSlipsAreNamed(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, "-- app/types.py --\nclass Class:\n    def mro(self): ...\n\ndef memory(): ...\ndef pytype(): ...\n")
	wantFailure(t, p.Run("impact", "Class.mor"), "method Class.mro")
	wantFailure(t, p.Run("show", "app/tpyes.py"), "app/types.py:1  file")
	clitest.Contains(t, p.Run("recall").Stderr, "give QUERY")
	clitest.Contains(t, p.Run("index", "app").Stderr, "takes no arguments")
	help := p.OK("memory", "list", "--help")
	clitest.Contains(t, help, "--json  ")
	wantAbsent(t, help, "true|false")
}
