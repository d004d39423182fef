// Package link resolves the references of one file to definitions anywhere in
// the project, by evaluating the expressions that a language extracted. It knows
// no language.
//
// Each file is linked from facts alone, with memos of its own. So files link in
// parallel without locks, the order cannot change a result, and the lookups that
// a file made say exactly when it must be linked again.
package link

import (
	"slices"
	"sync"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

// A SymbolID names a definition across files. It survives edits to its file.
type SymbolID uint32

// Links are the edges that leave one file.
type Links struct {
	Edges        []Edge
	Dependencies []Dependency // sorted
}

// DependsOn reports whether any of the changes, which are sorted, can alter the links.
func (l *Links) DependsOn(changes []Dependency) bool {
	few, many := changes, l.Dependencies
	if len(few) > len(many) {
		few, many = many, few
	}
	return slices.ContainsFunc(few, func(d Dependency) bool {
		_, found := slices.BinarySearch(many, d)
		return found
	})
}

// An Edge is one place where a definition uses another.
type Edge struct {
	From   lang.DefID
	To     SymbolID // for [Unresolved], the [NameHash] of the member
	At     uint32
	Length uint16
	Kind   Kind
	// Guessed marks one of several possible targets. On an unresolved call it
	// means that the standard library has no such method, so a guess is worthwhile.
	Guessed bool
}

// NameHash returns what an [Unresolved] edge holds for a member of that name.
func NameHash(f *lang.Facts, name lang.NameID) SymbolID { return SymbolID(f.Names[name].Hash) }

// Kind is the relation that an edge stands for.
type Kind uint8

// The kinds of edge.
const (
	Call Kind = iota
	Reference
	Read
	Write
	Produces
	Consumes
	Extends
	Implements
	Overrides
	Import
	Invoke
	Initialise // a write to a value that is being built
	MemberOf   // from a method to the type it was declared apart from
	Unresolved // a use of a member of a value of unknown type
)

// maxDepth bounds evaluation, which hostile or generated code can nest at will.
const maxDepth = 120

type linker struct {
	world   *World
	file    *File
	traits  *lang.Traits
	prelude *namespace

	edges        []Edge
	dependencies []Dependency
	depth, steps int
	records      int // searched for the member in hand
	ownValues    []*value
	values       map[site]*value
	founds       map[question]*found
	callees      map[site]*callee
	parts        map[piece]*value
	lineages     map[symbol][]*value
	searching    []*namespace // the modules whose wildcards are being followed
}

// A site is an expression in a file.
type site struct {
	file *File
	id   lang.ExprID
}

func (s site) expr() *lang.Expr          { return &s.file.Facts.Exprs[s.id] }
func (s site) at(id lang.ExprID) site    { return site{s.file, id} }
func (s site) operand() site             { return s.at(s.expr().Of) }
func (s site) args() []lang.ExprID       { return s.file.Facts.Args(s.expr()) }
func (s site) symbol() symbol            { return symbol{s.file, lang.DefID(s.expr().N)} }
func (s site) name() name                { return nameOf(s.file, s.expr().Name()) }
func (s symbol) site(e lang.ExprID) site { return site{s.file, e} }

var linkers = sync.Pool{New: func() any {
	return &linker{
		values: map[site]*value{}, founds: map[question]*found{}, callees: map[site]*callee{},
		parts: map[piece]*value{}, lineages: map[symbol][]*value{},
	}
}}

// Link resolves the references of one of the world's files.
func (w *World) Link(file *File) *Links {
	l := linkers.Get().(*linker)
	l.world, l.file, l.traits, l.prelude = w, file, file.Language.Traits(), preludeOf(file.Language)
	l.ownValues = slices.Grow(l.ownValues, len(file.Facts.Exprs))[:len(file.Facts.Exprs)]

	for i := range file.Facts.Refs {
		l.linkRef(&file.Facts.Refs[i])
	}
	for id := range file.Facts.Defs {
		l.linkMember(symbol{file, lang.DefID(id)})
	}
	slices.Sort(l.dependencies)
	links := &Links{slices.Clone(l.edges), slices.Clone(slices.Compact(l.dependencies))}
	l.release()
	return links
}

func (l *linker) release() {
	const worthKeeping = 1 << 13 // clearing a table costs its capacity, for every later file
	if len(l.values)+len(l.founds)+len(l.parts) > worthKeeping {
		return
	}
	clear(l.ownValues)
	clear(l.values)
	clear(l.founds)
	clear(l.callees)
	clear(l.parts)
	clear(l.lineages)
	l.world, l.file, l.steps = nil, nil, 0
	l.edges, l.dependencies, l.ownValues = l.edges[:0], l.dependencies[:0], l.ownValues[:0]
	linkers.Put(l)
}

func (l *linker) home(file *File) *namespace {
	if file.isPrelude() {
		return l.prelude
	}
	return l.world.home(file)
}

// lookup is the only way to another file's definitions.
func (l *linker) lookup(space *namespace, key lang.Key) []symbol {
	l.dependOn(space, key)
	return space.lookup(key)
}

func (l *linker) dependOn(space *namespace, key lang.Key) {
	if space != l.prelude {
		l.dependencies = append(l.dependencies, dependency(space.id, key))
	}
}

// namespace returns the namespace of that name, or nil.
func (l *linker) namespace(name string) *namespace {
	if name == lang.PreludeNamespace {
		return l.prelude
	}
	id := idOf(l.file.Language, name)
	l.dependencies = append(l.dependencies, dependency(id, existence))
	return l.world.namespaces[id]
}

// inPrelude reports whether the standard library is known to use a name.
func (l *linker) inPrelude(n name) bool {
	return len(l.prelude.files) > 0 && slices.ContainsFunc(l.prelude.files[0].Facts.Names, func(known lang.Name) bool {
		return known.Hash == n.hash
	})
}
