package engine

import (
	"context"
	"math"

	"github.com/ctx-lsp/ctx-lsp/analysis"
)

// GraphRequest asks for the graph.
type GraphRequest struct{}

// GraphResult lists symbols by path and position, and edges by the place of the use.
type GraphResult struct {
	Symbols []GraphSymbol `json:"symbols"`
	Edges   []GraphEdge   `json:"edges"`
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
	From    int    `json:"from"`
	To      int    `json:"to"`
	Kind    string `json:"kind"`
	Path    string `json:"path"`
	Line    int    `json:"line"`
	Guessed bool   `json:"guessed"`
}

// Graph lists symbols and the edges between them.
func (e *Engine) Graph(ctx context.Context, _ GraphRequest) (*GraphResult, error) {
	snap, err := e.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	result := &GraphResult{Symbols: []GraphSymbol{}, Edges: []GraphEdge{}}
	ids := map[analysis.SymbolID]int{}
	for file := range snap.Files() {
		if file.Language == "" {
			continue
		}
		for _, s := range snap.SymbolsIn(file.Path) {
			ids[s.ID] = len(result.Symbols)
			result.Symbols = append(result.Symbols, GraphSymbol{
				ids[s.ID], s.Name, s.Qualified, s.Kind.String(), s.Path, s.StartLine, s.EndLine, math.Round(snap.Importance(s.ID)*1e6) / 1e6,
			})
		}
	}
	for edge := range snap.Edges() {
		result.Edges = append(result.Edges, GraphEdge{ids[edge.From], ids[edge.To], string(edge.Kind), edge.Path, edge.Line, edge.Guessed})
	}
	return result, nil
}
