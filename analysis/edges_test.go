package analysis_test

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/ctx-lsp/ctx-lsp/analysis"
)

// TestEdges checks the archives in testdata/edges. A comment such as
//
//	//@ Order.Place, guess Cart.Add, write Order.total
//
// lists edges that start on its line: calls, unless another kind is named. Every
// call, guess, invocation and implementation in a fixture must be listed. A target is its
// qualified name, after its file's stem or before its ordinal where it has namesakes.
func TestEdges(t *testing.T) {
	for name, files := range edgeFixtures(t) {
		t.Run(name, func(t *testing.T) { checkEdges(t, files) })
		t.Run(name+" with CRLF and a BOM", func(t *testing.T) {
			saved := map[string]string{}
			for path, text := range files {
				saved[path] = "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
			}
			checkEdges(t, saved)
		})
	}
}

func edgeFixtures(t testing.TB) map[string]map[string]string {
	paths, _ := filepath.Glob("testdata/edges/*.txt")
	if len(paths) == 0 {
		t.Fatal("no fixtures")
	}
	fixtures := map[string]map[string]string{}
	for _, file := range paths {
		archive, err := txtar.ParseFile(file)
		if err != nil {
			t.Fatal(err)
		}
		files := map[string]string{}
		for _, f := range archive.Files {
			files[f.Name] = string(f.Data)
		}
		fixtures[strings.TrimSuffix(filepath.Base(file), ".txt")] = files
	}
	return fixtures
}

func checkEdges(t *testing.T, files map[string]string) {
	snapshot := newTree(t, files).snapshot()
	labels := labelSymbols(snapshot)
	got := map[string][]string{}
	for e := range snapshot.Edges() {
		kind := string(e.Kind)
		if e.Guessed && e.Kind == analysis.Call {
			kind = "guess"
		}
		at := fmt.Sprintf("%s:%d", e.Path, e.Line)
		got[at] = append(got[at], kind+" "+labels[e.To])
	}
	for file, text := range files {
		for i, line := range strings.Split(text, "\n") {
			at, want := fmt.Sprintf("%s:%d", file, i+1), markedEdges(line)
			for _, edge := range want {
				if !slices.Contains(got[at], edge) {
					t.Errorf("%s: no %q among %q", at, edge, got[at])
				}
			}
			for _, edge := range got[at] {
				kind, _, _ := strings.Cut(edge, " ")
				if (kind == "call" || kind == "guess" || kind == "implements" || kind == "invoke") && !slices.Contains(want, edge) {
					t.Errorf("%s: unexpected %q", at, edge)
				}
			}
		}
	}
}

func markedEdges(line string) (edges []string) {
	_, marks, marked := strings.Cut(strings.ReplaceAll(line, "#@ ", "//@ "), "//@ ")
	if !marked {
		return nil
	}
	for mark := range strings.SplitSeq(strings.TrimSpace(marks), ", ") {
		if !strings.Contains(mark, " ") {
			mark = "call " + mark
		}
		edges = append(edges, mark)
	}
	return edges
}

func labelSymbols(snapshot *analysis.Snapshot) map[analysis.SymbolID]string {
	namesakes := map[string][]analysis.Symbol{}
	for symbol := range snapshot.Symbols() {
		namesakes[symbol.Qualified] = append(namesakes[symbol.Qualified], symbol)
	}
	labels := map[analysis.SymbolID]string{}
	for name, symbols := range namesakes {
		for i, symbol := range symbols {
			switch {
			case len(symbols) == 1:
				labels[symbol.ID] = name
			case symbols[0].Path == symbols[len(symbols)-1].Path:
				labels[symbol.ID] = fmt.Sprintf("%s#%d", name, i+1)
			default:
				labels[symbol.ID] = strings.TrimSuffix(path.Base(symbol.Path), path.Ext(symbol.Path)) + "/" + name
			}
		}
	}
	return labels
}
