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
	methods  []namedMethod
	embedded []SymbolID
	state    uint8 // 0 before embedded methods are added, 1 while, 2 after
}

type namedMethod struct {
	id, name SymbolID
	shape    uint32
}

func (f *file) method(id lang.DefID) namedMethod {
	return namedMethod{f.IDs[id], link.NameHash(f.Facts, f.facts.Defs[id].Name), f.facts.Defs[id].Shape}
}

func (set *methodSet) namesake(method namedMethod) int {
	return slices.IndexFunc(set.methods, func(own namedMethod) bool { return own.name == method.name })
}

func (s *Snapshot) structuralEdges() []structuralEdge {
	return s.derived.structural.get(func() (edges []structuralEdge) {
		sets, order := s.methodSets()
		var interfaces, others []*methodSet
		having := map[SymbolID][]*methodSet{} // by the name of a method that some interface has
		for _, set := range order {
			if set.promote(sets); s.kind(set.id) != lang.Interface {
				others = append(others, set)
			} else if len(set.methods) > 0 {
				interfaces = append(interfaces, set)
				for _, method := range set.methods {
					having[method.name] = nil
				}
			}
		}
		for _, set := range others {
			for _, method := range set.methods {
				if holders, wanted := having[method.name]; wanted {
					having[method.name] = append(holders, set)
				}
			}
		}
		overrides := map[[2]SymbolID]bool{} // a method can serve several types, and be wanted by several interfaces
		for _, wanted := range interfaces {
			rarest := slices.MinFunc(wanted.methods, func(a, b namedMethod) int { return len(having[a.name]) - len(having[b.name]) })
			for _, candidate := range slices.Compact(slices.Clone(having[rarest.name])) {
				if !s.implements(candidate, wanted) {
					continue
				}
				edges = append(edges, structuralEdge{candidate.id, wanted.id, link.Implements})
				for _, method := range wanted.methods {
					own := candidate.methods[candidate.namesake(method)].id
					// An embedded interface only passes the call on.
					if _, def := s.definition(own); def.Owner != 0 && !overrides[[2]SymbolID{own, method.id}] {
						overrides[[2]SymbolID{own, method.id}], edges = true, append(edges, structuralEdge{own, method.id, link.Overrides})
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
		for _, e := range s.linksOf(i).typeEdges {
			if e.Kind == link.MemberOf {
				set := of(e.To)
				set.methods = append(set.methods, f.method(e.From))
			} else if f.facts.Defs[e.From].Kind.IsType() {
				set := of(f.IDs[e.From])
				set.embedded = append(set.embedded, e.To)
			}
		}
		for id, def := range f.visible() {
			if def.Kind == lang.Method && def.Owner == 0 {
				set := of(f.IDs[def.Parent])
				set.methods = append(set.methods, f.method(id))
			}
		}
	}
	return sets, order
}

// promote adds the methods of what a type embeds.
func (set *methodSet) promote(sets map[SymbolID]*methodSet) {
	if set.state != 0 {
		return
	}
	set.state = 1
	for _, id := range set.embedded {
		if embedded := sets[id]; embedded != nil {
			embedded.promote(sets)
			for _, method := range embedded.methods {
				if set.namesake(method) < 0 {
					set.methods = append(set.methods, method)
				}
			}
		}
	}
	set.state = 2
}

func (s *Snapshot) implements(candidate, wanted *methodSet) bool {
	if len(candidate.methods) < len(wanted.methods) {
		return false
	}
	isGeneric := func(set *methodSet) bool { _, def := s.definition(set.id); return def.Is(lang.Generic) }
	for _, method := range wanted.methods {
		at := candidate.namesake(method)
		if at < 0 {
			return false
		}
		own := candidate.methods[at]
		if differs := own.shape ^ method.shape; differs&lang.ShapeCounts != 0 || differs != 0 && !isGeneric(candidate) && !isGeneric(wanted) {
			return false
		}
		if file, def := s.definition(method.id); !def.Is(lang.Public) {
			if ownFile, _ := s.definition(own.id); path.Dir(ownFile.Path) != path.Dir(file.Path) {
				return false
			}
		}
	}
	return true
}
