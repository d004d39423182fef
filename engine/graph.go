package engine

import (
	"cmp"
	"context"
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
		return listGraph(snap, nil), nil
	}
	return listGraph(snap, neighbourhood(snap, targets, depth)), nil
}

// neighbourhood returns the distance of each symbol that is at most depth edges from the targets or their members.
func neighbourhood(snap *analysis.Snapshot, targets []analysis.Symbol, depth int) map[analysis.SymbolID]int {
	distance := map[analysis.SymbolID]int{}
	for _, id := range snap.WithMembers(symbolIDs(targets)...) {
		distance[id] = 0
	}
	for step, size := 1, 0; step <= depth && len(distance) > size; step++ {
		size = len(distance)
		for edge := range snap.Edges() {
			from, hasFrom := distance[edge.From]
			to, hasTo := distance[edge.To]
			if hasFrom && from < step && !hasTo {
				distance[edge.To] = step
			} else if hasTo && to < step && !hasFrom {
				distance[edge.From] = step
			}
		}
	}
	return distance
}

// listGraph numbers symbols afresh, because the map's own numbers depend on the
// order of past edits. A nil part is the whole.
func listGraph(snap *analysis.Snapshot, part map[analysis.SymbolID]int) *GraphResult {
	result := &GraphResult{Symbols: []GraphSymbol{}, Edges: []GraphEdge{}}
	if part == nil {
		result.Symbols = slices.Grow(result.Symbols, snap.SymbolCount())
	}
	var numbers []int // by the map's number, plus one
	for s := range snap.Symbols() {
		if int(s.ID) >= len(numbers) {
			numbers = append(numbers, make([]int, int(s.ID)+1-len(numbers))...)
		}
		if _, inPart := part[s.ID]; part != nil && !inPart || s.Kind == lang.Section || s.Kind == lang.File && !snap.IsSource(s.Path) {
			continue
		}
		result.Symbols = append(result.Symbols, GraphSymbol{
			len(result.Symbols), s.Name, s.Qualified, s.Kind.String(), s.Path, s.StartLine, s.EndLine, rounded(snap.Importance(s.ID)),
		})
		numbers[s.ID] = len(result.Symbols)
	}
	for edge := range snap.Edges() {
		if from, to := numbers[edge.From], numbers[edge.To]; from > 0 && to > 0 {
			result.Edges = append(result.Edges, GraphEdge{from - 1, to - 1, edge.Kind, edge.Path, edge.Line, edge.Guessed})
		}
	}
	return result
}
