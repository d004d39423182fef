package engine

import (
	"path"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis"
	"github.com/ctx-lsp/ctx-lsp/internal/diagram"
)

// diagram draws arrows the way a change spreads.
func (r *ImpactResult) diagram() *diagram.Diagram {
	t, d := r.prune(maxPictureNodes), &diagram.Diagram{}
	var add func(id int, symbol SymbolRef, note string, changed bool) int
	add = func(id int, symbol SymbolRef, note string, changed bool) int {
		node := len(d.Nodes)
		d.Nodes = append(d.Nodes, diagram.Node{Label: symbol.Qualified + note, Group: path.Dir(symbol.Path) + "/", Marked: changed})
		for _, a := range t.children[id] {
			to := add(a.ID, a.SymbolRef, "", false)
			d.Edges = append(d.Edges, diagram.Edge{From: node, To: to, Label: a.arrowLabel(), Dashed: a.Guessed})
		}
		return node
	}
	for _, root := range t.roots {
		add(root.ID, root.SymbolRef, strings.Replace(root.statusNote(), " ", ",", 1), true)
	}
	d.Note = notDrawn(omission{t.omitted, "more symbol"}, omission{len(r.Tests), "test"})
	if r.LowerBound {
		d.Note += " This is a lower bound."
	}
	return d
}

// arrowLabel reads from the symbol before it on the path. A plain call needs none.
func (a *AffectedSymbol) arrowLabel() string {
	switch {
	case a.Relation == analysis.WrittenBy:
		return "writes"
	case a.Relation == analysis.PassedBy:
		return "passes " + a.Through
	case a.Through != "":
		return "as " + a.Through
	}
	for _, relation := range relationNames {
		if relation.kind == a.Relation && a.Relation != analysis.Call {
			return relation.name
		}
	}
	return ""
}
