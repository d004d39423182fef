package link

import (
	"path"
	"slices"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

type name struct {
	text string
	hash uint64
}

func newName(text string) name { return name{text, lang.HashName(text)} }

func nameOf(file *File, id lang.NameID) name {
	return name{file.Facts.Text(id), file.Facts.Names[id].Hash}
}

// found is what a name means: definitions, or else a value that has none.
type found struct {
	hits    []hit
	value   *value
	guessed bool // the hits are alternatives
	// inherited holds the fields of bases that an [lang.Assigned] hit is one with.
	inherited []symbol
	// unresolved means that the name could be any definition of the project.
	unresolved bool
	// absent means that there is no such name, so that the search may go on elsewhere.
	absent bool
}

// A hit is a definition, and for a member, the value it was found on.
type hit struct {
	symbol
	holder   *value // the receiver as the type that declares the member
	receiver *value
}

var (
	foundUnknown   = &found{value: unknown, unresolved: true}
	foundExternal  = &found{value: external}
	absentUnknown  = &found{value: unknown, unresolved: true, absent: true}
	absentExternal = &found{value: external, absent: true}
)

// resolve returns what a name, member or definition expression means.
func (l *linker) resolve(s site) *found { return l.resolveAs(s, s.expr().Flags) }

// A question is a name together with what it has to be.
type question struct {
	file *File
	id   lang.ExprID
	want uint32
}

func isNaming(op lang.Op) bool {
	return op == lang.OpName || op == lang.OpMember || op == lang.OpDef || op == lang.OpFirst || op == lang.OpForward
}

func (l *linker) resolveAs(s site, want lang.ExprFlags) *found {
	e := s.expr()
	if !isNaming(e.Op) {
		return &found{value: l.eval(s)}
	}
	q := question{s.file, s.id, uint32(want)}
	if f := l.founds[q]; f != nil {
		return f
	}
	if !l.enter() {
		return foundUnknown
	}
	defer l.leave()
	l.founds[q] = absentUnknown
	var f *found
	switch e.Op {
	case lang.OpName:
		f = l.resolveName(s, want)
	case lang.OpMember:
		f = l.member(l.eval(s.operand()), s.name(), want)
	case lang.OpDef:
		l.dependOn(l.home(s.file), s.symbol().def().Key)
		f = l.follow([]symbol{s.symbol()}, want, nil, nil)
	case lang.OpForward:
		f = l.resolveAs(s.operand(), want)
	case lang.OpFirst:
		for _, id := range s.args() {
			if f = l.resolveAs(s.at(id), want); !f.absent {
				break
			}
		}
	}
	l.founds[q] = f
	return f
}

// resolveName searches outwards from where a bare name stands.
func (l *linker) resolveName(s site, want lang.ExprFlags) *found {
	n, facts := s.name(), s.file.Facts
	if l.traits.ImplicitSelf && s.expr().Of != lang.Unknown {
		for id := s.operand().symbol().id; id != lang.FileDef; id = facts.Defs[id].Parent {
			if facts.Defs[id].Kind.IsType() {
				l.dependOn(l.home(s.file), facts.Defs[id].Key)
				if f := l.member(&value{kind: instanceValue, symbol: symbol{s.file, id}}, n, want); !f.absent {
					return f
				}
			}
		}
	}
	if f := l.opened(s, want, func(o lang.Opening) bool { return o.Only == s.expr().Name() }); f != nil {
		return f
	}
	if f := l.declared(l.home(s.file), lang.TopLevel.Child(n.hash), want); f != nil {
		return f
	}
	if f := l.opened(s, want, func(o lang.Opening) bool { return o.Only == 0 }); f != nil {
		return f
	}
	if f := l.declared(l.prelude, lang.TopLevel.Child(n.hash), want); f != nil {
		return f
	}
	return l.outside(n)
}

// outside is a name that the project lacks. Only overloads care which it is.
func (l *linker) outside(n name) *found {
	if l.traits.Overloads == nil {
		return absentExternal
	}
	return &found{value: externalNamed(n.text), absent: true}
}

// opened looks a bare name up in some of its file's openings, and returns nil if none has it.
func (l *linker) opened(s site, want lang.ExprFlags, chosen func(lang.Opening) bool) *found {
	for _, opening := range s.file.Facts.Openings {
		if !chosen(opening) {
			continue
		}
		container := l.eval(s.at(opening.Container))
		switch {
		case opening.ByPackage:
			if container.kind == moduleValue && l.declaresPackage(container.space, s.name()) {
				return &found{value: container}
			}
		case opening.Only != 0 || container.kind != externalValue && container.space != l.prelude:
			if f := l.member(container, s.name(), want); !f.absent && f != foundUnknown {
				return f
			}
		}
	}
	return nil
}

func (l *linker) declaresPackage(space *namespace, n name) bool {
	return slices.ContainsFunc(l.lookup(space, lang.TopLevel), func(s symbol) bool {
		return nameOf(s.file, s.file.Facts.Package) == n
	})
}

// declared returns what a key means in a namespace, or nil.
func (l *linker) declared(space *namespace, key lang.Key, want lang.ExprFlags) *found {
	if symbols := l.among(l.lookup(space, key), want); len(symbols) > 0 {
		if f := l.follow(symbols, want, nil, nil); !f.absent {
			return f
		}
	}
	return nil
}

var wildcard = lang.HashName(lang.Wildcard)

// exported returns what a name means to the importers of a module.
func (l *linker) exported(space *namespace, n name, want lang.ExprFlags) *found {
	table := lang.TopLevel
	if l.traits.ExplicitExports && space != l.prelude {
		table = lang.Exports
	}
	if f := l.declared(space, table.Child(n.hash), want); f != nil {
		return f
	}
	if space == l.prelude {
		return l.outside(n)
	}
	if l.traits.Submodules {
		if child := l.namespace(path.Join(space.name, n.text)); child != nil {
			return &found{value: &value{kind: moduleValue, space: child}}
		}
	}
	missing := l.outside(n)
	if slices.Contains(l.searching, space) {
		return missing
	}
	l.searching = append(l.searching, space)
	defer func() { l.searching = l.searching[:len(l.searching)-1] }()
	for _, passed := range l.lookup(space, table.Child(wildcard)) {
		if from := l.eval(passed.site(passed.def().Type)); !from.vague() {
			if f := l.member(from, n, want); !f.absent && from.kind != externalValue {
				return f
			}
		}
	}
	return missing
}

// among picks from definitions of one name those that can be meant.
func (l *linker) among(namesakes []symbol, want lang.ExprFlags) []symbol {
	distinct := l.traits.Overloads != nil
	if len(namesakes) == 0 || len(namesakes) == 1 && (!distinct || suits(namesakes[0], want)) {
		return namesakes
	}
	suitable := keep(namesakes, func(s symbol) bool { return suits(s, want) })
	if len(suitable) == 0 {
		if distinct {
			return nil
		}
		suitable = namesakes
	}
	file := nearest(suitable, l.file)
	suitable = keep(suitable, func(s symbol) bool { return s.file == file })
	if distinct || suitable[len(suitable)-1].def().Is(lang.Conditional) {
		return suitable
	}
	return suitable[len(suitable)-1:]
}

func keep[T any](all []T, wanted func(T) bool) []T {
	unwanted := func(item T) bool { return !wanted(item) }
	if !slices.ContainsFunc(all, unwanted) {
		return all
	}
	return slices.DeleteFunc(slices.Clone(all), unwanted)
}

// prefer is [keep], unless that would leave nothing.
func prefer[T any](all []T, wanted func(T) bool) []T {
	if kept := keep(all, wanted); len(kept) > 0 {
		return kept
	}
	return all
}

func suits(s symbol, want lang.ExprFlags) bool {
	def := s.def()
	if def.Kind == lang.Alias {
		if target := s.site(def.Type); target.expr().Op == lang.OpDef {
			return suits(target.symbol(), want)
		}
		return true
	}
	switch want {
	case lang.WantType:
		return def.Kind.IsType() && def.Kind != lang.Namespace
	case lang.WantValue:
		return def.Kind.IsData() || def.Kind.IsType() && !isTypeOnly(def) || !separateMethods(s) && def.Kind.IsCallable()
	case lang.WantCallable:
		return def.Kind.IsCallable() || !separateMethods(s) && !isTypeOnly(def)
	}
	return true
}

// separateMethods reports whether a method and a field can share a name.
func separateMethods(s symbol) bool { return s.file.Language.Traits().Overloads != nil }

func isTypeOnly(def *lang.Def) bool { return def.Kind == lang.Type || def.Is(lang.TypeOnly) }

// follow turns definitions into hits, seeing through aliases.
func (l *linker) follow(symbols []symbol, want lang.ExprFlags, holder, receiver *value) *found {
	f := &found{hits: make([]hit, 0, len(symbols))}
	var other *found
	for _, s := range symbols {
		if s.def().Kind != lang.Alias {
			f.hits = append(f.hits, hit{s, holder, receiver})
			continue
		}
		target := l.resolveAs(s.site(s.def().Type), want)
		if len(symbols) == 1 {
			return target
		}
		f.add(target)
		if len(target.hits) == 0 && (other == nil || other.value.vague()) {
			other = target
		}
	}
	if len(f.hits) == 0 {
		return other
	}
	f.guessed = f.guessed || l.traits.Overloads == nil && (len(f.hits) > 1 || other != nil && !other.value.isNull())
	return f
}

func (f *found) add(other *found) {
	f.guessed, f.inherited = f.guessed || other.guessed, append(f.inherited, other.inherited...)
	for _, h := range other.hits {
		if !slices.ContainsFunc(f.hits, func(known hit) bool { return known.symbol == h.symbol }) {
			f.hits = append(f.hits, h)
		}
	}
}
