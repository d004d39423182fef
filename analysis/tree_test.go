package analysis_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ctx-lsp/ctx-lsp/analysis"
)

// A tree is a project on disk, with a map of it.
type tree struct {
	t       testing.TB
	root    string
	options analysis.Options
	*analysis.Map
}

func newTree(t testing.TB, files map[string]string) *tree {
	p := &tree{t: t, root: t.TempDir(), options: analysis.Options{CacheDir: t.TempDir()}}
	for path, text := range files {
		p.write(path, text)
	}
	p.reopen()
	t.Cleanup(func() { p.must(p.Close()) })
	return p
}

func (p *tree) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func (p *tree) abs(path string) string { return filepath.Join(p.root, path) }

func (p *tree) write(path, text string) {
	p.t.Helper()
	p.must(os.MkdirAll(filepath.Dir(p.abs(path)), 0o755))
	p.must(os.WriteFile(p.abs(path), []byte(text), 0o644))
}

// reopen stands for a new process.
func (p *tree) reopen() {
	p.t.Helper()
	if p.Map != nil {
		p.must(p.Close())
	}
	var err error
	p.Map, err = analysis.Open(p.root, p.options)
	p.must(err)
}

func (p *tree) snapshot() *analysis.Snapshot {
	p.t.Helper()
	snapshot, err := p.Snapshot(p.t.Context())
	p.must(err)
	return snapshot
}

// names lists the symbols of a file.
func (p *tree) names(path string) (names []string) {
	for _, symbol := range p.snapshot().SymbolsIn(path)[1:] {
		names = append(names, symbol.Qualified)
	}
	return names
}

// checkEqualsRebuilt compares all that a snapshot says with a map made from nothing.
func (p *tree) checkEqualsRebuilt(snapshot *analysis.Snapshot, overlays map[string]string, after string) {
	p.t.Helper()
	fresh, err := analysis.Open(p.root, analysis.Options{})
	p.must(err)
	defer fresh.Close()
	for path, text := range overlays {
		fresh.SetOverlay(path, text)
	}
	rebuilt, err := fresh.Snapshot(p.t.Context())
	p.must(err)
	if got, want := describe(snapshot), describe(rebuilt); !slices.Equal(got, want) {
		p.t.Fatalf("after %s the map has\n%s\nbut lacks\n%s", after, without(got, want), without(want, got))
	}
}

func without(lines, others []string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) }), "\n")
}

func describe(s *analysis.Snapshot) (lines []string) {
	place := func(id analysis.SymbolID) string {
		symbol := s.Symbol(id)
		return fmt.Sprintf("%s:%d:%s", symbol.Path, symbol.Line, symbol.Qualified)
	}
	for file := range s.Files() {
		lines = append(lines, fmt.Sprintf("%+v", file))
	}
	for symbol := range s.Symbols() {
		importance, users := s.Importance(symbol.ID), len(s.UsedBy(symbol.ID))
		symbol.ID = 0
		lines = append(lines, fmt.Sprint(symbol.Qualified, " names ", len(s.Named(strings.ToUpper(symbol.Name)))))
		lines = append(lines, fmt.Sprintf("%+v %v %d", symbol, importance, users))
	}
	for e := range s.Edges() {
		lines = append(lines, fmt.Sprint(place(e.From), " ", e.Kind, " ", place(e.To), " ", e.Line, e.Guessed))
	}
	for _, module := range s.Modules() {
		lines = append(lines, fmt.Sprint(module.Path, " ", module.Version))
	}
	return append(lines, fmt.Sprint(s.Skipped(), analysis.UnresolvedUses(s)))
}
