package engine

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ctx-lsp/ctx-lsp/analysis"
	"github.com/ctx-lsp/ctx-lsp/internal/tokenest"
)

// hubProject has one long function with callers spread over 50 packages, each with a test.
func hubProject(callers int) string {
	var archive strings.Builder
	archive.WriteString("-- go.mod --\nmodule shop\n-- hub/hub.go --\npackage hub\n\nfunc Hub() {\n")
	archive.WriteString(strings.Repeat("\tprintln(\"订单 // long line of text\")\n", 2000) + "}\n")
	const packages = 50
	for p := range packages {
		fmt.Fprintf(&archive, "-- p%d/p_test.go --\npackage p\n\nfunc TestCaller() { Caller0() }\n", p)
		fmt.Fprintf(&archive, "-- p%d/p.go --\npackage p\n\nimport \"shop/hub\"\n", p)
		for i := range callers / packages {
			fmt.Fprintf(&archive, "func Caller%d() { hub.Hub() }\n", i)
		}
	}
	return archive.String()
}

func TestBudgetsAreHardAndUsed(t *testing.T) {
	e, ctx := openProject(t, hubProject(500)), t.Context()
	for name, view := range map[string]func(budget int) (fmt.Stringer, error){
		"map":  func(budget int) (fmt.Stringer, error) { return e.Modules(ctx, ModulesRequest{Budget: budget}) },
		"show": func(budget int) (fmt.Stringer, error) { return e.Show(ctx, ShowRequest{Symbol: "Hub", Budget: budget}) },
		"impact": func(budget int) (fmt.Stringer, error) {
			return e.Impact(ctx, ImpactRequest{Symbol: "Hub", Budget: budget})
		},
	} {
		for budget := minViewBudget; budget < 4000; budget += budget / 3 {
			result, err := view(budget)
			if err != nil {
				t.Fatalf("%s in %d: %v", name, budget, err)
			}
			if tokens := tokenest.Exact(result.String()); tokens > budget || tokens < budget*9/10-60 {
				t.Errorf("%s takes %d tokens of %d:\n%s", name, tokens, budget, result)
			}
		}
	}
}

func TestAHubStaysShort(t *testing.T) {
	e := openProject(t, hubProject(5000))
	result, err := e.Impact(t.Context(), ImpactRequest{Symbol: "Hub"})
	if err != nil {
		t.Fatal(err)
	}
	text := result.String()
	if !strings.HasPrefix(text, "Changing Hub reaches 5000 symbols in 50 modules, and 50 tests.") || tokenest.Exact(text) > DefaultImpactBudget {
		t.Errorf("text:\n%s", text)
	}
	if len(result.Affected) != 5050 || len(result.Modules) != 51 || len(result.Tests) != 50 {
		t.Errorf("the lists hold %d symbols, %d modules and %d tests", len(result.Affected), len(result.Modules), len(result.Tests))
	}
	shown, err := e.Show(WithCaller(t.Context(), Agent), ShowRequest{Symbol: "Hub"})
	if err != nil || shown.Symbols[0].OmittedBelow == 0 || tokenest.Exact(shown.String()) > agentShowBudget {
		t.Errorf("an agent got all of a long function, or %v", err)
	}
}

func TestAQueryRunsAgainIfAFileChanges(t *testing.T) {
	e, runs := openProject(t, "-- a.go --\npackage a\n"), 0
	text, err := withSnapshot(t.Context(), e, func(snap *analysis.Snapshot) (string, error) {
		if runs++; runs == 1 {
			if err := os.WriteFile(filepath.Join(e.Root(), "a.go"), []byte("package b\n"), 0o644); err != nil {
				return "", err
			}
		}
		return snap.Text("a.go")
	})
	if text != "package b\n" || runs != 2 {
		t.Errorf("got %q, %v in %d runs", text, err, runs)
	}
}

func TestAPackSeesAnEditMadeSinceTheLastOne(t *testing.T) {
	e := openProject(t, "-- a.go --\npackage a\n\nfunc Refund() int { return 1 }\n")
	for _, want := range []string{"return 1", "return 22", "return 333"} {
		if err := os.WriteFile(filepath.Join(e.Root(), "a.go"), []byte("package a\n\nfunc Refund() int { "+want+" }\n"), 0o644); err != nil {
			t.Fatal(err)
		}
		pack, err := e.Context(t.Context(), ContextRequest{Task: "fix Refund", Session: "s"})
		if err != nil || !strings.Contains(pack.Text, want) {
			t.Fatalf("want %q, got %+v, %v", want, pack, err)
		}
	}
}
