package analysis

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

// TestImpact runs the archives in testdata/impact. Beside a project's files, each has some of:
//
//	? SYMBOL [DEPTH]   what its impact must be, as describeImpact spells it
//	? diff             the same for the diff from the earlier files
//	before/PATH        the earlier text of a file, which may be gone now
//	added/PATH         a file that did not exist earlier
func TestImpact(t *testing.T) {
	names, _ := filepath.Glob("testdata/impact/*.txtar")
	if len(names) == 0 {
		t.Fatal("no fixtures")
	}
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			archive, err := txtar.ParseFile(name)
			if err != nil {
				t.Fatal(err)
			}
			files, earlier, wants := map[string]string{}, map[string]*string{}, map[string]string{}
			for _, f := range archive.Files {
				if query, ok := strings.CutPrefix(f.Name, "? "); ok {
					wants[query] = string(f.Data)
				} else if path, ok := strings.CutPrefix(f.Name, "before/"); ok {
					earlier[path] = new(string(f.Data))
				} else if path, ok := strings.CutPrefix(f.Name, "added/"); ok {
					files[path], earlier[path] = string(f.Data), nil
				} else {
					files[f.Name] = string(f.Data)
				}
			}
			_, snap := mapOfTexts(t, files, Options{})
			for query, want := range wants {
				if got := answerImpact(t, snap, query, earlier); got != want {
					t.Errorf("%s: got\n%swant\n%s", query, got, want)
				}
			}
		})
	}
}

func mapOfTexts(t testing.TB, files map[string]string, options Options) (*Map, *Snapshot) {
	t.Helper()
	root := t.TempDir()
	for name, text := range files {
		path := filepath.Join(root, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	return mapOfFolder(t, root, options)
}

func mapOfFolder(t testing.TB, root string, options Options) (*Map, *Snapshot) {
	t.Helper()
	m, err := Open(root, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = m.Close() })
	snap, err := m.Snapshot(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return m, snap
}

func answerImpact(t *testing.T, snap *Snapshot, query string, earlier map[string]*string) string {
	name, number, _ := strings.Cut(query, " ")
	depth, _ := strconv.Atoi(number)
	if name != "diff" {
		symbol, err := snap.Resolve(name)
		if err != nil {
			t.Fatal(err)
		}
		return describeImpact(snap.Impact(depth, symbol.ID))
	}
	diff, err := snap.Compare(t.Context(), earlier)
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	for _, c := range diff.Changes {
		fmt.Fprintf(&text, "%s %s", c.Status, c.Symbol.Qualified)
		if c.Former.Qualified != c.Symbol.Qualified {
			text.WriteString(" from " + c.Former.Qualified)
		}
		text.WriteString("\n")
	}
	return text.String() + describeImpact(diff.Impact(depth))
}

func describeImpact(impact *Impact) string {
	var lines []string
	for _, r := range impact.Reached {
		if r.Depth == 0 {
			continue
		}
		line := fmt.Sprintf("%d %s %s %s", r.Depth, r.Qualified, r.Relation, impact.Reached[r.Via].Qualified)
		if r.Through != "" {
			line += " through " + r.Through
		}
		if r.Guessed {
			line += " guessed"
		}
		lines = append(lines, line+"\n")
	}
	for i, test := range impact.Tests {
		if i < impact.Focused && impact.Focused < len(impact.Tests)+impact.TestsBeyond {
			lines = append(lines, fmt.Sprintf("run first %s\n", test.Qualified))
		} else {
			lines = append(lines, fmt.Sprintf("run %s\n", test.Qualified))
		}
	}
	for _, symbol := range impact.MaybeWritten {
		lines = append(lines, fmt.Sprintf("maybe %s\n", symbol.Qualified))
	}
	for name, list := range map[string][]string{"broken": impact.Broken, "mentions": impact.Mentions, "implicit": impact.Implicit, "external": impact.External} {
		if len(list) > 0 {
			lines = append(lines, fmt.Sprintf("%s %s\n", name, strings.Join(list, " ")))
		}
	}
	for name, count := range map[string]int{"beyond": impact.Beyond, "unresolved": impact.Unresolved} {
		if count > 0 {
			lines = append(lines, fmt.Sprintf("%s %d\n", name, count))
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "")
}

// This package's own source is a larger project than any fixture.
func TestImpactIsATreeThatReachSumsUp(t *testing.T) {
	_, snap := mapOfFolder(t, ".", Options{})
	checked := 0
	for symbol := range snap.Symbols() {
		if symbol.Kind == lang.Section || symbol.ID%7 != 0 {
			continue
		}
		impact, seen := snap.Impact(0, symbol.ID), map[SymbolID]bool{}
		want := Reach{Gaps: impact.Gaps}
		for i, r := range impact.Reached {
			if seen[r.ID] || r.Depth > DefaultImpactDepth {
				t.Fatalf("%s: %s is repeated or too deep", symbol.Qualified, r.Qualified)
			}
			if seen[r.ID] = true; r.Depth == 0 {
				continue
			}
			if via := impact.Reached[r.Via]; r.Via >= i || via.Depth != r.Depth-1 || via.Guessed && !r.Guessed {
				t.Fatalf("%s: %+v cannot follow %+v", symbol.Qualified, r, via)
			}
			if r.Kind == lang.Test {
				want.Tests++
			} else if !r.Test {
				want.Symbols++
			}
		}
		if affected := snap.Affected(0, symbol.ID); len(affected) != len(impact.Reached) {
			t.Fatalf("%s affects %d symbols, but its impact has %d", symbol.Qualified, len(affected), len(impact.Reached))
		}
		got := snap.Reach(0, symbol.ID)
		if got.Cut && (got.Symbols > want.Symbols || len(impact.Reached) < maxCounted || !strings.HasPrefix(got.String(), "at least")) ||
			!got.Cut && (got.Symbols != want.Symbols || got.Tests != want.Tests || !reflect.DeepEqual(got.Gaps, want.Gaps)) {
			t.Fatalf("%s: the reach is %+v, but the impact %+v", symbol.Qualified, got, want)
		}
		checked += want.Symbols
	}
	if checked < 1000 {
		t.Errorf("only %d affected symbols were checked", checked)
	}
}

func TestCompareFindsChangedLinesAndLeavesTheMapAlone(t *testing.T) {
	now := "package p\n\nfunc f() {\n\tprintln(1)\n\tprintln(2)\n\tprintln(3)\n}\n"
	m, snap := mapOfTexts(t, map[string]string{"p.go": now, "q.go": "package p\n\nfunc g() {}\n"}, Options{})
	diff, err := snap.Compare(t.Context(), map[string]*string{
		"p.go":        new(strings.Replace(now, "(2)", "(0)", 1)),
		"q.go":        new("package p\r\n\r\nfunc g() {}\r\n"),
		".env":        new("TOKEN=1\n"),
		"vendor/v.go": new("package v\n"),
	})
	if err != nil {
		t.Fatal(err)
	}
	if c := diff.Changes; len(c) != 1 || c[0].Symbol.Name != "f" || c[0].FirstLine != 5 || c[0].LastLine != 5 {
		t.Errorf("changes: %+v", c)
	}
	snap, _ = m.Snapshot(t.Context())
	if text, err := snap.Text("p.go"); text != now || snap.Work().Parsed != 0 {
		t.Errorf("the map now holds %q, %v", text, err)
	}
}

// BenchmarkReach times a hover's line for each function and type of the project
// in $CTX_LSP_BENCH_ROOT, or else of this package.
func BenchmarkReach(b *testing.B) {
	_, snap := mapOfFolder(b, cmp.Or(os.Getenv("CTX_LSP_BENCH_ROOT"), "."), Options{})
	symbols := slices.DeleteFunc(slices.Collect(snap.Symbols()), func(s Symbol) bool {
		return s.Test || !s.Kind.IsCallable() && !s.Kind.IsType()
	})
	var times []time.Duration
	for i := 0; b.Loop(); i++ {
		const stride = 7919 // a prime, to sample the whole project in a short run
		start := time.Now()
		snap.Reach(0, symbols[i*stride%len(symbols)].ID)
		times = append(times, time.Since(start))
	}
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2].Seconds()*1e3, "median-ms")
	b.ReportMetric(times[len(times)*99/100].Seconds()*1e3, "p99-ms")
}

func TestTheCountBeyondTheDepthStopsAndSaysSo(t *testing.T) {
	var chain strings.Builder
	chain.WriteString("package p\n\nfunc f0() {}\n")
	for i := range 2 * maxLevelsBeyond {
		fmt.Fprintf(&chain, "func f%d() { f%d() }\n", i+1, i)
	}
	_, snap := mapOfTexts(t, map[string]string{"p.go": chain.String()}, Options{})
	for name, want := range map[string]Impact{"f0": {Beyond: maxLevelsBeyond, BeyondCut: true}, "f90": {Beyond: 7}} {
		symbol, err := snap.Resolve(name)
		if err != nil {
			t.Fatal(err)
		}
		if got := snap.Impact(3, symbol.ID); got.Beyond != want.Beyond || got.BeyondCut != want.BeyondCut {
			t.Errorf("%s: %d beyond, cut: %v", name, got.Beyond, got.BeyondCut)
		}
	}
}
