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
	To     SymbolID // for [Unresolved], the [NameHash] of the method
	At     uint32
	Length uint16
	Kind   Kind
	// Guessed marks one of several possible targets. On an unresolved call it
	// means that the standard library has no such method, so a guess is worthwhile.
	Guessed bool
}

// NameHash returns what an [Unresolved] edge holds for a method of that name.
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
	MemberOf   // from a method to the type it was declared apart from
	Unresolved // a method call on a value of unknown type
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
	ownValues    []*value
	values       map[site]*value
	founds       map[question]*found
	callees      map[site]*callee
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
		values: map[site]*value{}, founds: map[question]*found{}, callees: map[site]*callee{}, lineages: map[symbol][]*value{},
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
		l.linkMethod(symbol{file, lang.DefID(id)})
	}
	slices.Sort(l.dependencies)
	links := &Links{slices.Clone(l.edges), slices.Clone(slices.Compact(l.dependencies))}
	l.release()
	return links
}

func (l *linker) release() {
	const worthKeeping = 1 << 13 // clearing a table costs its capacity, for every later file
	if len(l.values)+len(l.founds) > worthKeeping {
		return
	}
	clear(l.ownValues)
	clear(l.values)
	clear(l.founds)
	clear(l.callees)
	clear(l.lineages)
	l.world, l.file, l.steps = nil, nil, 0
	l.edges, l.dependencies, l.ownValues = l.edges[:0], l.dependencies[:0], l.ownValues[:0]
	linkers.Put(l)
}

var roleKinds = [...]Kind{
	lang.Uses: Reference, lang.Calls: Call, lang.Writes: Write, lang.Extends: Extends,
	lang.Implements: Implements, lang.ImportsIt: Import, lang.Produces: Produces, lang.Consumes: Consumes,
}

func (l *linker) linkRef(ref *lang.Ref) {
	at := site{l.file, ref.Expr}
	if ref.Role == lang.Calls {
		l.linkCall(ref, at)
		return
	}
	found := l.resolve(at)
	if ref.Role == lang.ImportsIt && len(found.hits) == 0 {
		if module := l.eval(at); module.kind == moduleValue {
			if files := l.lookup(module.space, lang.TopLevel); len(files) > 0 {
				l.addEdge(ref, files[0], Import, false)
			}
		}
	}
	overloaded := l.traits.Overloads != nil && len(found.hits) > 1
	for _, hit := range found.hits {
		l.addEdge(ref, hit.symbol, roleKinds[ref.Role], found.guessed || overloaded)
	}
}

func (l *linker) linkCall(ref *lang.Ref, call site) {
	callee := l.callee(call)
	for _, target := range callee.targets {
		kind := Call
		switch def := target.def(); {
		case def.Kind.IsType() && (l.traits.Constructor == "" || len(callee.constructors) > 0):
			kind = Produces
		case def.Is(lang.Property) || def.Kind.IsData() && call.operand().expr().Op == lang.OpSpecialize:
			kind = Read
		}
		l.addEdge(ref, target, kind, callee.guessed)
	}
	for _, constructor := range callee.constructors {
		l.addEdge(ref, constructor, Call, callee.guessed || len(callee.constructors) > 1)
	}
	if method := call.operand(); callee.unresolved && method.expr().Op == lang.OpMember {
		l.edges = append(l.edges, Edge{
			From: l.file.Facts.Visible(ref.From), To: NameHash(l.file.Facts, method.expr().Name()),
			At: ref.At, Length: ref.Length, Kind: Unresolved, Guessed: !l.inPrelude(method.name()),
		})
	}
}

func (l *linker) addEdge(ref *lang.Ref, to symbol, kind Kind, guessed bool) {
	def := to.def()
	if to.file.isPrelude() || def.Is(lang.Hidden) {
		return
	}
	if kind == Reference && (def.Kind.IsData() || def.Is(lang.Property)) {
		kind = Read
	}
	l.edges = append(l.edges, Edge{l.file.Facts.Visible(ref.From), to.file.IDs[to.id], ref.At, ref.Length, kind, guessed})
}

// linkMethod ties a member to its type, if they are declared apart, and to the
// methods that it overrides.
func (l *linker) linkMethod(method symbol) {
	def, facts := method.def(), l.file.Facts
	if def.Is(lang.Hidden) || def.Owner == 0 && !facts.Defs[def.Parent].Kind.IsType() {
		return
	}
	ref := &lang.Ref{From: method.id, At: def.NameAt}
	owner := symbol{l.file, def.Parent}
	if def.Owner != 0 {
		owners := l.among(l.lookup(l.home(l.file), lang.TopLevel.Child(facts.Names[def.Owner].Hash)), lang.WantAny)
		if len(owners) == 0 {
			return
		}
		owner = owners[0]
		l.addEdge(ref, owner, MemberOf, false)
	}
	if def.Kind != lang.Method || def.Is(lang.Static|lang.Private) || l.traits.Structural {
		return
	}
	for _, base := range l.lineage(owner)[1:] {
		for _, inherited := range l.ownMembers(base, nameOf(l.file, def.Name), lang.WantCallable, false) {
			if !inherited.def().Is(lang.Private) && l.overrides(method, hit{inherited, base, nil}) {
				l.addEdge(ref, inherited, Overrides, false)
			}
		}
	}
}

func (l *linker) home(file *File) *namespace {
	if file.isPrelude() {
		return l.prelude
	}
	return l.world.namespaces[file.home]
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
