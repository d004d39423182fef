package link

import "github.com/ctx-lsp/ctx-lsp/analysis/lang"

var roleKinds = [...]Kind{
	lang.Uses: Reference, lang.Calls: Call, lang.Writes: Write, lang.Extends: Extends,
	lang.Implements: Implements, lang.ImportsIt: Import, lang.Produces: Produces, lang.Consumes: Consumes,
	lang.Invokes: Invoke, lang.Initialises: Initialise, lang.Fulfils: Overrides, lang.Lends: Write,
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
	if ref.Role == lang.Invokes {
		l.linkImplied(ref, found)
		return
	}
	if ref.Role == lang.Initialises || ref.Role == lang.Fulfils {
		// What an untyped record passes on under a name is no member of a type.
		found = found.onlyMembers()
	}
	overloaded := l.traits.Overloads != nil && len(found.hits) > 1
	for _, hit := range found.hits {
		l.addEdge(ref, hit.symbol, roleKinds[ref.Role], found.guessed || overloaded)
		if ref.Role == lang.Lends {
			l.addEdge(ref, hit.symbol, Read, found.guessed)
		}
	}
	for _, field := range found.inherited {
		l.addEdge(ref, field, roleKinds[ref.Role], found.guessed)
	}
	if found.unresolved && (ref.Role == lang.Uses || ref.Role == lang.Writes || ref.Role == lang.Lends) {
		l.addUnresolved(ref, at, false)
	}
}

// linkImplied leaves out the methods that the syntax cannot mean: those of a type
// where it stands for itself, and overloads that need arguments.
func (l *linker) linkImplied(ref *lang.Ref, found *found) {
	for _, h := range found.hits {
		if (h.receiver == nil || h.receiver.kind != typeValue) && (l.traits.Overloads == nil || !h.hasParams()) {
			l.addEdge(ref, h.symbol, Invoke, found.guessed)
		}
	}
}

func (f *found) onlyMembers() *found {
	if members := keep(f.hits, func(h hit) bool { return h.file.Facts.Defs[h.def().Parent].Kind.IsType() }); len(members) < len(f.hits) {
		return &found{hits: members, guessed: f.guessed}
	}
	return f
}

func (s symbol) hasParams() bool { return len(s.site(s.def().Type).args()) > 0 }

func (l *linker) addUnresolved(ref *lang.Ref, member site, worthGuessing bool) {
	if e := member.expr(); e.Op == lang.OpMember {
		l.edges = append(l.edges, Edge{l.file.Facts.Visible(ref.From), NameHash(l.file.Facts, e.Name()), ref.At, ref.Length, Unresolved, worthGuessing})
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
	if len(callee.targets) == 1 && callee.targets[0].def().Kind.IsData() {
		l.linkCalledValue(ref, call.operand())
	}
	for _, constructor := range callee.constructors {
		l.addEdge(ref, constructor, Call, callee.guessed || len(callee.constructors) > 1)
	}
	if method := call.operand(); callee.unresolved && method.expr().Op == lang.OpMember {
		l.addUnresolved(ref, method, !l.inPrelude(method.name()))
	}
}

// linkCalledValue adds what else calling a field or a variable uses: the same
// field in a base, and the method that makes its value callable.
func (l *linker) linkCalledValue(ref *lang.Ref, named site) {
	for _, field := range l.resolve(named).inherited {
		l.addEdge(ref, field, Read, false)
	}
	if called := l.eval(named); called.kind == instanceValue {
		l.linkImplied(ref, l.member(called, newName(lang.CallMember), lang.WantCallable))
	}
}

func (l *linker) addEdge(ref *lang.Ref, to symbol, kind Kind, guessed bool) {
	if to.def().Is(lang.Accessor) {
		if kind = Read; to.hasParams() {
			kind = Write
		}
		to.id = to.def().Parent
		l.dependOn(l.home(to.file), to.def().Key)
	}
	def := to.def()
	if to.file.isPrelude() || def.Is(lang.Hidden) {
		return
	}
	if kind == Reference && (def.Kind.IsData() || def.Is(lang.Property)) {
		kind = Read
	}
	l.edges = append(l.edges, Edge{l.file.Facts.Visible(ref.From), to.file.IDs[to.id], ref.At, ref.Length, kind, guessed})
}

// linkMember ties a member to its type, if they are declared apart, and to the
// members that it overrides.
func (l *linker) linkMember(member symbol) {
	def, facts := member.def(), l.file.Facts
	if def.Is(lang.Hidden) || def.Owner == 0 && !facts.Defs[def.Parent].Kind.IsType() {
		return
	}
	ref := &lang.Ref{From: member.id, At: def.NameAt}
	owner := symbol{l.file, def.Parent}
	if def.Owner != 0 {
		owners := l.among(l.lookup(l.home(l.file), lang.TopLevel.Child(facts.Names[def.Owner].Hash)), lang.WantAny)
		if len(owners) == 0 {
			return
		}
		owner = owners[0]
		l.addEdge(ref, owner, MemberOf, false)
	}
	// Where methods are overloaded, a field only hides an inherited one.
	replaces := def.Kind == lang.Method || def.Kind == lang.Field && l.traits.Overloads == nil
	if !replaces || def.Is(lang.Static|lang.Private) || l.traits.Structural || owner.def().Bases == lang.Unknown {
		return
	}
	for _, base := range l.lineage(owner)[1:] {
		for _, inherited := range l.ownMembers(base, nameOf(l.file, def.Name), lang.WantCallable, false) {
			if !inherited.def().Is(lang.Private) && l.overrides(member, hit{inherited, base, nil}) {
				l.addEdge(ref, inherited, Overrides, false)
			}
		}
	}
}
