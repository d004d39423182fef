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
	names      *lazy[*nameIndex]
	methods    *lazy[map[SymbolID][]SymbolID]
	structural *lazy[[]structuralEdge]
	importance *lazy[[]float32]
	league     *lazy[*league]
}

func newDerived() *derived {
	return &derived{
		new(lazy[[]place]), new(lazy[*nameIndex]), new(lazy[map[SymbolID][]SymbolID]),
		new(lazy[[]structuralEdge]), new(lazy[[]float32]), new(lazy[*league]),
	}
}

// carriedOver returns the parts that still hold in the next snapshot, and blanks for the rest.
func (d *derived) carriedOver(next *Snapshot, changes []change, keptLinks []*links, earlier *Snapshot) *derived {
	carried := newDerived()
	alike := func(counts func(*lang.Def) bool) bool {
		return !slices.ContainsFunc(changes, func(c change) bool {
			return c.before == nil || c.after == nil || c.before.generated != c.after.generated ||
				!slices.Equal(c.before.declarations(counts), c.after.declarations(counts))
		})
	}
	if !alike(func(def *lang.Def) bool { return def.Kind == lang.Method || def.Kind.IsType() }) {
		return carried
	}
	carried.methods = d.methods
	sameEdges, sameBases := alike(func(*lang.Def) bool { return true }), true
	if sameEdges {
		carried.places, carried.names = d.places, d.names
	}
	earlierLinks := earlier.linksSoFar()
	for i, l := range next.links {
		switch {
		case l == nil || earlierLinks[i] == nil:
			return carried
		case l != keptLinks[i]:
			sameEdges = sameEdges && slices.EqualFunc(l.Edges, earlierLinks[i].Edges, sameArc)
			sameBases = sameBases && slices.Equal(typeEdges(next.files[i], l), typeEdges(earlier.files[i], earlierLinks[i]))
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

type declaration struct {
	id   SymbolID
	key  lang.Key
	hash uint32
}

func (f *file) declarations(counts func(*lang.Def) bool) (all []declaration) {
	for i := range f.facts.Defs {
		if def := &f.facts.Defs[i]; counts(def) {
			all = append(all, declaration{f.IDs[i], def.Key, def.DeclHash})
		}
	}
	return all
}

func sameArc(a, b link.Edge) bool {
	return a.From == b.From && a.To == b.To && a.Kind == b.Kind && a.Guessed == b.Guessed
}

func typeEdges(f *file, l *links) (edges []structuralEdge) {
	for _, e := range l.typeEdges {
		edges = append(edges, structuralEdge{f.IDs[e.From], e.To, e.Kind})
	}
	return edges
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
