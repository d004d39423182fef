package analysis

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/ctx-lsp/ctx-lsp/analysis/internal/link"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

// derived holds what is computed from the whole map when first needed. Each part
// passes to the next snapshot if the edit cannot have changed it, as most keystrokes cannot.
type derived struct {
	places     *lazy[[]place]
	methods    *lazy[map[SymbolID][]SymbolID]
	structural *lazy[[]structuralEdge]
	importance *lazy[[]float32]
	league     *lazy[*league]
}

func newDerived() *derived {
	return &derived{
		new(lazy[[]place]), new(lazy[map[SymbolID][]SymbolID]), new(lazy[[]structuralEdge]), new(lazy[[]float32]), new(lazy[*league]),
	}
}

// carriedOver returns the parts that still hold in the next snapshot, and blanks for the rest.
func (d *derived) carriedOver(next *Snapshot, changes []change, keptLinks []*links, earlier *Snapshot) *derived {
	carried := newDerived()
	sameDeclarations := !slices.ContainsFunc(changes, func(c change) bool {
		return c.before == nil || c.after == nil || c.before.generated != c.after.generated ||
			!slices.Equal(c.before.IDs, c.after.IDs) || !slices.EqualFunc(c.before.facts.Defs, c.after.facts.Defs, sameDeclaration)
	})
	if !sameDeclarations {
		return carried
	}
	carried.places, carried.methods = d.places, d.methods
	earlierLinks, sameEdges, sameBases := earlier.linksSoFar(), true, true
	for i, l := range next.links {
		switch {
		case l == nil || earlierLinks[i] == nil:
			return carried
		case l != keptLinks[i]:
			sameEdges = sameEdges && slices.EqualFunc(l.Edges, earlierLinks[i].Edges, sameArc)
			sameBases = sameBases && slices.EqualFunc(typeEdges(l), typeEdges(earlierLinks[i]), sameArc)
		}
	}
	if sameBases {
		carried.structural = d.structural
	}
	if sameEdges {
		carried.importance, carried.league = d.importance, d.league
	}
	return carried
}

func sameDeclaration(a, b lang.Def) bool { return a.Key == b.Key && a.DeclHash == b.DeclHash }

func sameArc(a, b link.Edge) bool {
	return a.From == b.From && a.To == b.To && a.Kind == b.Kind && a.Guessed == b.Guessed
}

func typeEdges(l *links) []link.Edge {
	return slices.DeleteFunc(slices.Clone(l.Edges), func(e link.Edge) bool { return e.Kind != link.Extends && e.Kind != link.MemberOf })
}

// lazy is a value that is computed at most once.
type lazy[T any] struct {
	once  sync.Once
	value atomic.Pointer[T]
}

func (l *lazy[T]) get(compute func() T) T {
	if value := l.value.Load(); value != nil {
		return *value
	}
	l.once.Do(func() { l.value.Store(new(compute())) })
	return *l.value.Load()
}

func (l *lazy[T]) set(value T) { l.value.Store(&value) }

func (l *lazy[T]) peek() (value T, computed bool) {
	if known := l.value.Load(); known != nil {
		return *known, true
	}
	return value, false
}
