package engine

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"

	"github.com/ctx-lsp/ctx-lsp/analysis"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

// GraphRequest asks for the whole graph, or for the part around something.
type GraphRequest struct {
	Symbol string `json:"symbol,omitempty" jsonschema:"Place, Service.Place, PATH, PATH:LINE or a folder (default: the whole project)"`
	Depth  int    `json:"depth,omitempty" jsonschema:"how many edges to follow from it, either way (default 1)"`
	Format string `json:"format,omitempty" jsonschema:"mermaid or dot, for a picture in place of the lists"`
}

// GraphResult lists symbols by path and position, and edges by the place of the use.
type GraphResult struct {
	Symbols []GraphSymbol `json:"symbols"`
	Edges   []GraphEdge   `json:"edges"`
	Picture string        `json:"picture,omitempty"`
}

// GraphSymbol is a definition, or a source file, which stands for the code outside its definitions.
type GraphSymbol struct {
	ID         int     `json:"id"` // its position in the list
	Name       string  `json:"name"`
	Qualified  string  `json:"qualified"`
	Kind       string  `json:"kind"`
	Path       string  `json:"path"`
	StartLine  int     `json:"start_line"`
	EndLine    int     `json:"end_line"`
	Importance float64 `json:"importance"`
}

// GraphEdge is one place where a symbol uses another.
type GraphEdge struct {
	From    int               `json:"from"`
	To      int               `json:"to"`
	Kind    analysis.EdgeKind `json:"kind"`
	Path    string            `json:"path"`
	Line    int               `json:"line"`
	Guessed bool              `json:"guessed"`
}

// Graph lists symbols and the edges between them, or draws a part of them.
func (e *Engine) Graph(ctx context.Context, request GraphRequest) (*GraphResult, error) {
	depth := cmp.Or(request.Depth, 1)
	if err := cmp.Or(checkDepth(depth), checkPictureFormat(request.Format)); err != nil {
		return nil, err
	}
	snap, err := e.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	var targets []analysis.Symbol
	if request.Symbol != "" {
		if targets, err = resolveTargets(snap, request.Symbol); err != nil {
			return nil, err
		}
	}
	switch {
	case request.Format != "":
		picture := draw(graphDiagram(snap, targets, depth), request.Format)
		return &GraphResult{Symbols: []GraphSymbol{}, Edges: []GraphEdge{}, Picture: picture}, nil
	case targets == nil:
		return listGraph(snap, snap.SymbolCount(), snap.Symbols(), snap.Edges()), nil
	}
	near, _ := neighbourhood(snap, targets, depth)
	return listGraph(snap, len(near), slices.Values(near), slices.Values(snap.Uses(symbolIDs(near)...))), nil
}

// neighbourhood returns the symbols that are at most depth edges from the targets or their
// members, by path and position, and the distance of each.
func neighbourhood(snap *analysis.Snapshot, targets []analysis.Symbol, depth int) ([]analysis.Symbol, map[analysis.SymbolID]int) {
	var level []analysis.SymbolID
	distance, paths := map[analysis.SymbolID]int{}, map[string]bool{}
	reach := func(id analysis.SymbolID, step int) {
		if _, known := distance[id]; !known {
			distance[id], paths[snap.Symbol(id).Path], level = step, true, append(level, id)
		}
	}
	for _, id := range snap.WithMembers(symbolIDs(targets)...) {
		reach(id, 0)
	}
	for step := 1; step <= depth && len(level) > 0; step++ {
		edges := slices.Concat(snap.UsedBy(level...), snap.Uses(level...))
		level = nil
		for _, edge := range edges {
			reach(edge.From, step)
			reach(edge.To, step)
		}
	}
	var symbols []analysis.Symbol
	for _, path := range slices.Sorted(maps.Keys(paths)) {
		symbols = append(symbols, slices.DeleteFunc(snap.SymbolsIn(path), func(s analysis.Symbol) bool {
			_, near := distance[s.ID]
			return !near
		})...)
	}
	return symbols, distance
}

// listGraph numbers symbols afresh, because the map's own numbers depend on the
// order of past edits. It keeps the edges that join two of them.
func listGraph(snap *analysis.Snapshot, count int, symbols iter.Seq[analysis.Symbol], edges iter.Seq[analysis.Edge]) *GraphResult {
	result := &GraphResult{Symbols: make([]GraphSymbol, 0, count), Edges: []GraphEdge{}}
	var numbers []int32 // by the map's number, plus one
	for s := range symbols {
		if s.Kind == lang.Section || s.Kind == lang.File && !snap.IsSource(s.Path) {
			continue
		}
		result.Symbols = append(result.Symbols, GraphSymbol{
			len(result.Symbols), s.Name, s.Qualified, s.Kind.String(), s.Path, s.StartLine, s.EndLine, rounded(snap.Importance(s.ID)),
		})
		numbers = append(numbers, make([]int32, max(int(s.ID)+1-len(numbers), 0))...)
		numbers[s.ID] = int32(len(result.Symbols))
	}
	for edge := range edges {
		if int(max(edge.From, edge.To)) < len(numbers) && numbers[edge.From] > 0 && numbers[edge.To] > 0 {
			from, to := int(numbers[edge.From]-1), int(numbers[edge.To]-1)
			result.Edges = append(result.Edges, GraphEdge{from, to, edge.Kind, edge.Path, edge.Line, edge.Guessed})
		}
	}
	return result
}
