package engine

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
	"github.com/ctx-lsp/ctx-lsp/internal/diagram"
	"github.com/ctx-lsp/ctx-lsp/internal/plural"
)

// graphDiagram draws modules where the targets span several, and otherwise symbols. Arrows lead to what is used.
func graphDiagram(snap *analysis.Snapshot, targets []analysis.Symbol, depth int) *diagram.Diagram {
	spanned := map[string]bool{}
	for _, target := range targets {
		spanned[target.Module()] = true
	}
	if len(spanned) == 1 {
		return symbolDiagram(snap, targets, depth)
	}
	modules := slices.DeleteFunc(snap.Modules(), func(m analysis.Module) bool { return m.Test || targets != nil && !spanned[m.Path] })
	return moduleDiagram(modules)
}

// moduleDiagram keeps to each module's strongest dependencies, since all of them make a thicket.
func moduleDiagram(modules []analysis.Module) *diagram.Diagram {
	const mostModules, arrowsEach = 25, 3
	d, position := &diagram.Diagram{}, map[string]int{}
	shown := firstOf(modules, mostModules)
	for i, module := range shown {
		position[module.Path], d.Nodes = i, append(d.Nodes, diagram.Node{Label: module.Path + "/"})
	}
	weaker := 0
	for from, module := range shown {
		among := slices.DeleteFunc(module.Dependencies, func(link analysis.ModuleLink) bool {
			_, drawn := position[link.Path]
			return !drawn
		})
		for _, link := range firstOf(among, arrowsEach) {
			d.Edges = append(d.Edges, diagram.Edge{From: from, To: position[link.Path]})
		}
		weaker += max(len(among)-arrowsEach, 0)
	}
	strongest := len(d.Edges)
	d.DropShortcuts()
	d.Note = notDrawn(omission{len(modules) - len(shown), "lesser module"}, omission{weaker + strongest - len(d.Edges), "weaker or implied link"})
	return d
}

func symbolDiagram(snap *analysis.Snapshot, targets []analysis.Symbol, depth int) *diagram.Diagram {
	symbols, distance := neighbourhood(snap, targets, depth)
	named := symbolIDs(targets)
	symbols = slices.DeleteFunc(symbols, func(s analysis.Symbol) bool {
		isDetail := s.Kind == lang.Field || s.Test && !targets[0].Test
		return s.Kind == lang.File && distance[s.ID] == 0 || isDetail && !slices.Contains(named, s.ID)
	})
	slices.SortStableFunc(symbols, func(a, b analysis.Symbol) int {
		return cmp.Or(distance[a.ID]-distance[b.ID], cmp.Compare(snap.Importance(b.ID), snap.Importance(a.ID)))
	})
	d, position := &diagram.Diagram{}, map[analysis.SymbolID]int{}
	for i, s := range firstOf(symbols, maxPictureNodes) {
		position[s.ID], d.Nodes = i, append(d.Nodes, diagram.Node{Label: s.Qualified, Group: s.Module() + "/", Marked: distance[s.ID] == 0})
	}
	drawn := map[[2]int]bool{}
	for from, s := range firstOf(symbols, maxPictureNodes) {
		for _, edge := range snap.Uses(s.ID) {
			to, shown := position[edge.To]
			leadsFromTargets := min(distance[edge.From], distance[edge.To]) < depth
			if !shown || !leadsFromTargets || drawn[[2]int{from, to}] {
				continue
			}
			arrow := diagram.Edge{From: from, To: to, Dashed: edge.Guessed}
			if edge.Kind != analysis.Call {
				arrow.Label = edgeVerb(edge.Kind)
			}
			drawn[[2]int{from, to}], d.Edges = true, append(d.Edges, arrow)
		}
	}
	d.Note = notDrawn(omission{len(symbols) - len(d.Nodes), "lesser symbol"})
	return d
}

type omission struct {
	count int
	noun  string
}

func notDrawn(omissions ...omission) string {
	var parts []string
	for _, o := range omissions {
		if o.count > 0 {
			parts = append(parts, plural.Of(o.count, o.noun))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return "Not drawn: " + strings.Join(parts, " and ") + "."
}

// edgeVerb completes "A ... B" for an edge from A to B.
func edgeVerb(kind analysis.EdgeKind) string {
	if kind == analysis.Reference {
		return "uses"
	}
	return strings.TrimSuffix(string(kind), "s") + "s"
}
