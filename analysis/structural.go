package analysis

import (
	"path"
	"slices"

	"github.com/ctx-lsp/ctx-lsp/analysis/internal/link"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

// A structuralEdge says that a type implements an interface, or a method one of
// its methods, where no source says so. Such an edge depends on every file, so
// it is derived from the whole map and not stored with one.
type structuralEdge struct {
	from, to SymbolID
	kind     link.Kind
}

func isStructural(f *file) bool { return f.Language != nil && f.Language.Traits().Structural }

func (s *Snapshot) storedForm(e structuralEdge) (*file, link.Edge) {
	f, def := s.definition(e.from)
	return f, link.Edge{From: s.places()[e.from].def, To: e.to, At: def.NameAt, Kind: e.kind}
}

func (s *Snapshot) describeStructural(e structuralEdge) Edge {
	f, stored := s.storedForm(e)
	return f.edge(stored)
}

// A methodSet holds a type's methods, its own first.
type methodSet struct {
	id       SymbolID
	methods  []SymbolID
	embedded []SymbolID
	state    uint8 // 0 before embedded methods are added, 1 while, 2 after
}

func (s *Snapshot) structuralEdges() []structuralEdge {
	return s.derived.structural.get(func() (edges []structuralEdge) {
		sets, order := s.methodSets()
		having := map[SymbolID][]*methodSet{} // by name
		for _, set := range order {
			s.promote(set, sets)
			for _, method := range set.methods {
				having[s.nameHash(method)] = append(having[s.nameHash(method)], set)
			}
		}
		seen := map[structuralEdge]bool{}
		for _, wanted := range order {
			if _, def := s.definition(wanted.id); def.Kind != lang.Interface || len(wanted.methods) == 0 {
				continue
			}
			rarest := slices.MinFunc(wanted.methods, func(a, b SymbolID) int { return len(having[s.nameHash(a)]) - len(having[s.nameHash(b)]) })
			for _, candidate := range having[s.nameHash(rarest)] {
				for _, e := range s.implementation(candidate, wanted) {
					if !seen[e] && e.from != e.to {
						seen[e], edges = true, append(edges, e)
					}
				}
			}
		}
		return edges
	})
}

func (s *Snapshot) nameHash(id SymbolID) SymbolID {
	f, def := s.definition(id)
	return link.NameHash(f.Facts, def.Name)
}

func (s *Snapshot) methodSets() (sets map[SymbolID]*methodSet, order []*methodSet) {
	sets = map[SymbolID]*methodSet{}
	of := func(id SymbolID) *methodSet {
		if sets[id] == nil {
			sets[id] = &methodSet{id: id}
			order = append(order, sets[id])
		}
		return sets[id]
	}
	for i, f := range s.files {
		if !isStructural(f) {
			continue
		}
		for id, def := range f.visible() {
			if def.Kind == lang.Method && def.Owner == 0 {
				set := of(f.IDs[def.Parent])
				set.methods = append(set.methods, f.IDs[id])
			}
		}
		for _, e := range s.linksOf(i).Edges {
			if e.Kind == link.MemberOf {
				of(e.To).methods = append(of(e.To).methods, f.IDs[e.From])
			} else if from := f.IDs[e.From]; e.Kind == link.Extends && f.facts.Defs[e.From].Kind.IsType() {
				of(from).embedded = append(of(from).embedded, e.To)
			}
		}
	}
	return sets, order
}

// promote adds the methods of what a type embeds.
func (s *Snapshot) promote(set *methodSet, sets map[SymbolID]*methodSet) {
	if set.state != 0 {
		return
	}
	set.state = 1
	for _, id := range set.embedded {
		if embedded := sets[id]; embedded != nil {
			s.promote(embedded, sets)
			for _, method := range embedded.methods {
				if s.namesake(set, method) < 0 {
					set.methods = append(set.methods, method)
				}
			}
		}
	}
	set.state = 2
}

func (s *Snapshot) namesake(set *methodSet, method SymbolID) int {
	name := s.nameHash(method)
	return slices.IndexFunc(set.methods, func(own SymbolID) bool { return s.nameHash(own) == name })
}

// implementation returns the edges from a type to an interface, or none if it lacks a method.
func (s *Snapshot) implementation(candidate, wanted *methodSet) []structuralEdge {
	_, candidateDef := s.definition(candidate.id)
	_, wantedDef := s.definition(wanted.id)
	if candidateDef.Kind == lang.Interface || len(candidate.methods) < len(wanted.methods) {
		return nil
	}
	mask := ^uint32(0)
	if candidateDef.Is(lang.Generic) || wantedDef.Is(lang.Generic) {
		mask = lang.ShapeCounts
	}
	edges := []structuralEdge{{candidate.id, wanted.id, link.Implements}}
	for _, method := range wanted.methods {
		at := s.namesake(candidate, method)
		if at < 0 {
			return nil
		}
		ownFile, own := s.definition(candidate.methods[at])
		otherFile, other := s.definition(method)
		if (own.Shape^other.Shape)&mask != 0 || !other.Is(lang.Public) && path.Dir(ownFile.Path) != path.Dir(otherFile.Path) {
			return nil
		}
		if own.Owner != 0 { // an embedded interface only passes the call on
			edges = append(edges, structuralEdge{candidate.methods[at], method, link.Overrides})
		}
	}
	return edges
}
