package analysis

import (
	"iter"
	"slices"

	"github.com/ctx-lsp/ctx-lsp/analysis/internal/link"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

// An EdgeKind is a relation between two symbols.
type EdgeKind string

// The kinds of edge.
const (
	Call       EdgeKind = "call"   // to what the source names: an interface's method, not its implementations
	Invoke     EdgeKind = "invoke" // runs it without naming it, as a loop, an operator or a test's parameter does
	Reference  EdgeKind = "reference"
	Read       EdgeKind = "read"
	Write      EdgeKind = "write"
	Produces   EdgeKind = "produces" // returns or builds a value of a type
	Consumes   EdgeKind = "consumes" // takes a parameter of a type
	Extends    EdgeKind = "extends"  // inherits from or embeds
	Implements EdgeKind = "implements"
	Overrides  EdgeKind = "overrides" // from a method to one whose calls can be dispatched to it
	Import     EdgeKind = "import"
)

var edgeKinds = [...]EdgeKind{
	link.Call: Call, link.Reference: Reference, link.Read: Read, link.Write: Write, link.Produces: Produces,
	link.Consumes: Consumes, link.Extends: Extends, link.Implements: Implements, link.Overrides: Overrides, link.Import: Import,
	link.Invoke: Invoke, link.Initialise: Write,
}

// An Edge is one place where a symbol uses another.
type Edge struct {
	From, To SymbolID
	Kind     EdgeKind
	Path     string
	Line     int
	// Guessed means that the target is one of several possible, or only has the right name.
	Guessed bool
}

func (f *file) edge(e link.Edge) Edge {
	return Edge{f.IDs[e.From], e.To, edgeKinds[e.Kind], f.Path, f.facts.Line(e.At), e.Guessed}
}

// maxGuesses is the number of namesakes beyond which a name alone says nothing.
const maxGuesses = 3

// methodsByName returns the methods that a call on an unknown value could mean, by [link.NameHash].
func (s *Snapshot) methodsByName() map[SymbolID][]SymbolID {
	return s.derived.methods.get(func() map[SymbolID][]SymbolID {
		methods := map[SymbolID][]SymbolID{}
		for _, f := range s.files {
			for id, def := range f.visible() {
				if def.Kind == lang.Method && !def.Is(lang.Property) {
					name := link.NameHash(f.Facts, def.Name)
					methods[name] = append(methods[name], f.IDs[id])
				}
			}
		}
		return methods
	})
}

// namesakes returns the methods that an unresolved call in a file could reach.
func (s *Snapshot) namesakes(from *file, e link.Edge) []SymbolID {
	return slices.DeleteFunc(slices.Clone(s.methodsByName()[e.To]), func(id SymbolID) bool {
		f, _ := s.definition(id)
		return f.Language != from.Language || f.test && !from.test
	})
}

// guesses returns the targets of an unresolved call, if there are few enough to name.
func (s *Snapshot) guesses(from *file, e link.Edge) []SymbolID {
	if !e.Guessed || len(s.methodsByName()[e.To]) > 4*maxGuesses {
		return nil
	}
	if namesakes := s.namesakes(from, e); len(namesakes) <= maxGuesses {
		return namesakes
	}
	return nil
}

// expand passes on what a stored edge stands for.
func (s *Snapshot) expand(f *file, e link.Edge, visit func(link.Edge)) {
	switch e.Kind {
	case link.MemberOf:
	case link.Unresolved:
		for _, guess := range s.guesses(f, e) {
			visit(link.Edge{From: e.From, To: guess, At: e.At, Length: e.Length, Kind: link.Call, Guessed: true})
		}
	default:
		visit(e)
	}
}

// Edges yields every edge, file by file.
func (s *Snapshot) Edges() iter.Seq[Edge] {
	return func(yield func(Edge) bool) {
		more := true
		for i, l := range s.allLinks() {
			for _, stored := range l.Edges {
				s.expand(s.files[i], stored, func(e link.Edge) { more = more && yield(s.files[i].edge(e)) })
			}
		}
		for _, e := range s.structuralEdges() {
			more = more && yield(s.describeStructural(e))
		}
	}
}

// Uses returns the edges that leave any of the symbols, file by file.
func (s *Snapshot) Uses(ids ...SymbolID) (edges []Edge) {
	wanted, files, structural := make(map[SymbolID]bool, len(ids)), make([]int, len(ids)), false
	for i, id := range ids {
		f, def := s.definition(id)
		wanted[id], files[i] = true, int(s.places()[id].file)
		structural = structural || isStructural(f) && (def.Kind == lang.Method || def.Kind.IsType())
	}
	slices.Sort(files)
	for _, i := range slices.Compact(files) {
		f, from, isWanted := s.files[i], lang.FileDef, wanted[s.files[i].IDs[lang.FileDef]]
		for _, stored := range s.linksOf(i).Edges {
			if stored.From != from { // a symbol's edges mostly come together
				from, isWanted = stored.From, wanted[f.IDs[stored.From]]
			}
			if isWanted {
				s.expand(f, stored, func(e link.Edge) { edges = append(edges, f.edge(e)) })
			}
		}
	}
	if structural {
		for _, e := range s.structuralEdges() {
			if wanted[e.from] {
				edges = append(edges, s.describeStructural(e))
			}
		}
	}
	return edges
}

// UsedBy returns the edges that lead to any of the symbols. It scans the whole
// map, which takes well under a millisecond for most, so ask for many at once.
func (s *Snapshot) UsedBy(ids ...SymbolID) (edges []Edge) {
	s.scanInto(ids, func(f *file, e link.Edge) { edges = append(edges, f.edge(e)) })
	return edges
}

// scanInto visits the edges into some symbols, guessed and structural ones included.
func (s *Snapshot) scanInto(ids []SymbolID, visit func(*file, link.Edge)) {
	wanted, methods := make([]bool, s.idCount), map[SymbolID]bool{}
	targets, structural := slices.Clone(ids), false
	for _, id := range ids {
		wanted[id] = true
		f, def := s.definition(id)
		if def.Kind == lang.Method {
			methods[link.NameHash(f.Facts, def.Name)] = true
			targets = append(targets, link.NameHash(f.Facts, def.Name))
		}
		structural = structural || isStructural(f) && (def.Kind == lang.Interface || f.facts.Defs[def.Parent].Kind == lang.Interface)
	}
	s.eachPossibleUser(targets, func(f *file, edges []link.Edge) {
		for _, stored := range edges {
			if stored.Kind == link.Unresolved && methods[stored.To] || stored.Kind != link.Unresolved && wanted[stored.To] {
				s.expand(f, stored, func(e link.Edge) {
					if wanted[e.To] {
						visit(f, e)
					}
				})
			}
		}
	})
	if structural {
		for _, e := range s.structuralEdges() {
			if wanted[e.to] {
				visit(s.storedForm(e))
			}
		}
	}
}

// Callers returns the symbols that certainly call a symbol by its name, each once.
func (s *Snapshot) Callers(id SymbolID) (callers []SymbolID) {
	seen := map[SymbolID]bool{}
	s.scanInto([]SymbolID{id}, func(f *file, e link.Edge) {
		if from := f.IDs[e.From]; e.Kind == link.Call && !e.Guessed && !seen[from] {
			seen[from], callers = true, append(callers, from)
		}
	})
	return callers
}

// unresolved counts the uses that could mean one of the members, because they
// spell its name on a value of unknown type, and for which the map has no guess.
func (s *Snapshot) unresolved(ids ...SymbolID) (count int) {
	type member struct {
		name     SymbolID
		language lang.Language
	}
	isField := map[member]bool{}
	var names []SymbolID
	for _, id := range ids {
		f, def := s.definition(id)
		for _, name := range f.memberNames(s.places()[id].def) {
			m := member{name, f.Language}
			isField[m], names = isField[m] || def.Kind == lang.Field, append(names, name)
		}
	}
	s.eachPossibleUser(names, func(f *file, edges []link.Edge) {
		for _, e := range edges {
			if e.Kind != link.Unresolved {
				continue
			}
			// A guess is always of a method, so it does not account for a field.
			if field, wanted := isField[member{e.To, f.Language}]; field || wanted && len(s.guesses(f, e)) == 0 {
				count++
			}
		}
	})
	return count
}

// memberNames returns the hashes of the names that a method or a field is used by, its accessors' too.
func (f *file) memberNames(id lang.DefID) (names []SymbolID) {
	defs := f.facts.Defs
	if defs[id].Kind == lang.Field {
		for i := range defs {
			if defs[i].Is(lang.Accessor) && defs[i].Parent == id {
				names = append(names, link.NameHash(f.Facts, defs[i].Name))
			}
		}
	} else if defs[id].Kind != lang.Method {
		return nil
	}
	return append(names, link.NameHash(f.Facts, defs[id].Name))
}
