package analysis

import (
	"slices"

	"github.com/ctx-lsp/ctx-lsp/analysis/internal/link"
)

// A useIndex finds the edges into a symbol without a scan of the map, for a search of many levels.
type useIndex struct {
	files []*file
	last  []int32 // for each symbol, the position of its last use
	uses  []indexedUse
}

type indexedUse struct {
	link.Edge
	file     uint32
	previous int32 // the position of the use before it with the same target; zero ends the chain
}

// indexUses leaves out the edges from some symbols, and repeats of an edge.
func (s *Snapshot) indexUses(without []bool) *useIndex {
	fileLinks, count := s.allLinks(), 1
	for _, l := range fileLinks {
		count += len(l.Edges)
	}
	x := &useIndex{files: s.files, last: make([]int32, s.idCount), uses: make([]indexedUse, 1, count)}
	add := func(file uint32, e link.Edge) {
		at := x.last[e.To]
		if before := &x.uses[at]; !without[s.files[file].IDs[e.From]] && (at == 0 || before.file != file || !sameArc(before.Edge, e)) {
			x.last[e.To], x.uses = int32(len(x.uses)), append(x.uses, indexedUse{e, file, at})
		}
	}
	for i, l := range fileLinks {
		addHere := func(e link.Edge) { add(uint32(i), e) }
		for _, stored := range l.Edges {
			s.expand(s.files[i], stored, addHere)
		}
	}
	for _, e := range s.structuralEdges() {
		_, stored := s.storedForm(e)
		add(s.places()[e.from].file, stored)
	}
	return x
}

// scan is [Snapshot.scanInto], and keeps its order.
func (x *useIndex) scan(targets []SymbolID, visit func(*file, link.Edge)) {
	var found []int32
	for _, id := range targets {
		for at := x.last[id]; at != 0; at = x.uses[at].previous {
			found = append(found, at)
		}
	}
	slices.Sort(found)
	for _, at := range found {
		visit(x.files[x.uses[at].file], x.uses[at].Edge)
	}
}
