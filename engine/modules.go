package engine

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"path"
	"slices"

	"github.com/ctx-lsp/ctx-lsp/analysis"
	"github.com/ctx-lsp/ctx-lsp/internal/spelling"
	"github.com/ctx-lsp/ctx-lsp/internal/tokenest"
)

// DefaultMapBudget is the size in tokens of a map unless a request sets it.
const DefaultMapBudget = 2000

// ModulesRequest asks for a map of the project, or of a part.
type ModulesRequest struct {
	Path   string `json:"path,omitempty" jsonschema:"a folder or a file (default: the whole project)"`
	Budget int    `json:"budget,omitempty" jsonschema:"the most tokens of text (default 2000)"`
}

// ModulesResult lists every module, most important first. The budget decides how
// many of them the text describes, and how much of each interface is listed.
type ModulesResult struct {
	Modules []Module `json:"modules"`
	Text    string   `json:"text"`
	Tokens  int      `json:"tokens"`
	Budget  int      `json:"budget"`
}

func (r *ModulesResult) String() string { return r.Text }

// Module is the source files of one folder. See [analysis.Module].
type Module struct {
	Path         string                `json:"path"`
	Package      string                `json:"package,omitempty"`
	Summary      string                `json:"summary,omitempty"`
	Languages    []string              `json:"languages"`
	Files        int                   `json:"files"`
	Lines        int                   `json:"lines"`
	Test         bool                  `json:"test"`
	Importance   float64               `json:"importance"`
	Version      string                `json:"version"`
	Fresh        bool                  `json:"fresh"`
	Dependencies []analysis.ModuleLink `json:"dependencies"`
	Dependents   []analysis.ModuleLink `json:"dependents"`
	Public       int                   `json:"public"`    // the size of its whole interface
	Interface    []InterfaceSymbol     `json:"interface"` // each type is followed by its members
}

// InterfaceSymbol is a public symbol with its data flow, tests left out.
type InterfaceSymbol struct {
	FoundSymbol
	Importance float64    `json:"importance"`
	Relations  []Relation `json:"relations"`

	nesting int
}

// Modules maps the modules with their public interfaces and dependencies, most important first.
func (e *Engine) Modules(ctx context.Context, request ModulesRequest) (*ModulesResult, error) {
	budget := cmp.Or(request.Budget, DefaultMapBudget)
	if err := checkViewBudget(budget); err != nil {
		return nil, err
	}
	return withSnapshot(ctx, e, func(snap *analysis.Snapshot) (*ModulesResult, error) {
		return outlineModules(snap, path.Clean(request.Path), budget)
	})
}

func outlineModules(snap *analysis.Snapshot, folder string, budget int) (*ModulesResult, error) {
	all, hint := snap.Modules(), ""
	short := shortPaths(all)
	for path, form := range short {
		if form == folder {
			folder = path
		}
	}
	if folder == "." {
		hint = snap.SubprojectHint()
	}
	modules, err := modulesWithin(all, folder)
	if err != nil {
		return nil, err
	}
	// Each symbol considered costs reading its file, so start with as many as usually fit.
	const usualTokensPerSymbol = 24
	for limit := budget / usualTokensPerSymbol; ; limit *= 2 {
		o, err := newOutline(snap, modules, limit)
		if err != nil {
			return nil, err
		}
		o.short, o.hint = short, hint
		if result, size, err := o.fit(budget); err != nil || size < limit {
			return result, err
		}
	}
}

func (o *outline) fit(budget int) (result *ModulesResult, size int, err error) {
	result = &ModulesResult{Budget: budget}
	err = shrinkToFit(budget, o.most, func(trial int) string {
		size, result.Modules = trial, o.take(trial)
		result.Text = o.text(result.Modules, size)
		return result.Text
	})
	if err != nil {
		return nil, 0, err
	}
	result.Tokens = tokenest.Exact(result.Text)
	return result, size, nil
}

// modulesWithin returns the modules in and below a folder, or a file's module cut down to that file.
func modulesWithin(all []analysis.Module, within string) (modules []analysis.Module, err error) {
	var paths []string
	for _, module := range all {
		if paths = append(paths, module.Path); slices.Contains(module.Files, within) {
			module.Files = []string{within}
			return []analysis.Module{module}, nil
		}
		if isWithin(module.Path, within) {
			modules = append(modules, module)
		}
	}
	if len(modules) > 0 || within == "." {
		return modules, nil
	}
	err = fmt.Errorf("the map has no source file at or below %s", within)
	if at := slices.IndexFunc(paths, func(p string) bool { return path.Base(p) == path.Base(within) }); at >= 0 {
		return nil, fmt.Errorf("%w; did you mean %q?", err, paths[at])
	}
	if nearest, ok := spelling.Nearest(within, paths); ok {
		return nil, fmt.Errorf("%w; did you mean %q?", err, nearest)
	}
	return nil, err
}

// An outline holds the public symbols that could fit a budget, in the order in which they earn a place.
type outline struct {
	modules []Module
	entries []outlineEntry // a type stands before its members
	most    int            // the size beyond which nothing is added

	short map[string]string // see shortPaths
	hint  string            // what the map leaves out
}

type outlineEntry struct {
	InterfaceSymbol
	id     analysis.SymbolID
	module int
	parent int // a position among the entries, or -1
}

func newOutline(snap *analysis.Snapshot, modules []analysis.Module, limit int) (*outline, error) {
	type candidate struct {
		id     analysis.SymbolID
		module int
		score  float64
	}
	var candidates []candidate
	o := &outline{}
	for i, m := range modules {
		public := snap.Interface(m)
		o.modules = append(o.modules, Module{
			Path: m.Path, Package: m.Package, Languages: m.Languages, Files: len(m.Files), Lines: m.Lines, Test: m.Test,
			Importance: rounded(m.Importance), Version: m.Version, Fresh: m.Fresh, Public: len(public),
			Dependencies: append([]analysis.ModuleLink{}, m.Dependencies...), Dependents: append([]analysis.ModuleLink{}, m.Dependents...),
		})
		if i >= describedModules(limit) {
			continue
		}
		var err error
		if o.modules[i].Summary, err = snap.Summary(m); err != nil {
			return nil, err
		}
		for rank, id := range firstOf(public, limit) {
			// Each further symbol of a module tells less, so the first module does not take the whole budget.
			candidates = append(candidates, candidate{id, i, math.Sqrt(snap.Importance(id)) / float64(rank+2)})
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	position := map[analysis.SymbolID]int{}
	for _, c := range firstOf(candidates, limit) {
		if _, err := o.add(snap, snap.Symbol(c.id), c.module, position); err != nil {
			return nil, err
		}
	}
	o.addDataFlow(snap)
	o.most = min(limit, len(o.entries)+symbolsPerModule*len(modules))
	return o, nil
}

// symbolsPerModule balances breadth against depth: a map of some size describes one module for so many symbols.
const symbolsPerModule = 5

func describedModules(size int) int { return (size + symbolsPerModule - 1) / symbolsPerModule }

// add lists a symbol once, after the types around it, and returns its position.
func (o *outline) add(snap *analysis.Snapshot, symbol analysis.Symbol, module int, position map[analysis.SymbolID]int) (at int, err error) {
	if at, ok := position[symbol.ID]; ok {
		return at, nil
	}
	entry := outlineEntry{id: symbol.ID, module: module, parent: -1}
	if parent, ok := snap.Parent(symbol.ID); ok {
		if entry.parent, err = o.add(snap, parent, module, position); err != nil {
			return 0, err
		}
		entry.nesting = o.entries[entry.parent].nesting + 1
	}
	if entry.FoundSymbol, err = foundSymbol(snap, symbol); err != nil {
		return 0, err
	}
	entry.Importance = rounded(snap.Importance(symbol.ID))
	position[symbol.ID], o.entries = len(o.entries), append(o.entries, entry)
	return len(o.entries) - 1, nil
}

func (o *outline) addDataFlow(snap *analysis.Snapshot) {
	var ids []analysis.SymbolID
	for _, entry := range o.entries {
		if !snap.Symbol(entry.id).Kind.IsCallable() {
			ids = append(ids, entry.id)
		}
	}
	uses := map[analysis.SymbolID][]analysis.Edge{}
	for _, edge := range snap.UsedBy(ids...) {
		if isDataFlow(edge.Kind) && !edge.Guessed {
			uses[edge.To] = append(uses[edge.To], edge)
		}
	}
	const named = 2
	for i := range o.entries {
		edges := slices.DeleteFunc(uses[o.entries[i].id], func(edge analysis.Edge) bool { return analysis.IsTestPath(edge.Path) })
		slices.SortStableFunc(edges, func(a, b analysis.Edge) int { return cmp.Compare(snap.Importance(b.From), snap.Importance(a.From)) })
		o.entries[i].Relations = relationsAmong(snap, edges, named)
	}
}

func isDataFlow(kind analysis.EdgeKind) bool {
	return kind == analysis.Write || kind == analysis.Read || kind == analysis.Produces || kind == analysis.Consumes
}

// take returns the modules, with up to size symbols among those that a text of that size describes.
func (o *outline) take(size int) []Module {
	modules := append([]Module{}, o.modules...)
	members, taken := map[int][]int{}, 0
	for i, entry := range o.entries {
		if entry.module < describedModules(size) && taken < size {
			members[entry.parent], taken = append(members[entry.parent], i), taken+1
		}
	}
	for i := range modules {
		modules[i].Interface = []InterfaceSymbol{}
	}
	var list func(parent int)
	list = func(parent int) {
		for _, i := range members[parent] {
			module := &modules[o.entries[i].module]
			module.Interface = append(module.Interface, o.entries[i].InterfaceSymbol)
			list(i)
		}
	}
	list(-1)
	return modules
}
