package lang

// A Binding is what a local name stands for.
type Binding struct {
	Value ExprID
	// Refers means that using the name refers to a definition, imported or
	// nested, which using a local variable does not.
	Refers bool
	// Declared means that the value comes from an annotation, which outranks assignments.
	Declared bool
}

type local struct {
	Binding
	name     string
	shadowed int // the local that it hides, or -1
}

// An assignment remembers what a local held before a branch changed it.
type assignment struct {
	local  int
	before ExprID
}

type scopes struct {
	locals      []local
	floor       int // where the current scope's locals start
	innermost   map[string]int
	assignments []assignment
	branches    int
}

func (s *scopes) leave(height int) {
	for i := len(s.locals) - 1; i >= height; i-- {
		if l := s.locals[i]; l.shadowed < 0 {
			delete(s.innermost, l.name)
		} else {
			s.innermost[l.name] = l.shadowed
		}
	}
	clear(s.locals[height:])
	s.locals = s.locals[:height]
}

// Scope reads code whose local names end with it.
func (b *Builder) Scope(read func()) {
	outer := b.scopes.floor
	b.scopes.floor = len(b.scopes.locals)
	read()
	b.scopes.leave(b.scopes.floor)
	b.scopes.floor = outer
}

// InScope reports whether the current scope itself binds a name.
func (b *Builder) InScope(name string) bool {
	i, ok := b.scopes.innermost[name]
	return ok && i >= b.scopes.floor
}

// DeclareTypeParams binds the type parameters of a definition in the current
// scope. Their bounds follow by [Builder.SetOperand].
func (b *Builder) DeclareTypeParams(owner DefID, names []string) []ExprID {
	params := make([]ExprID, len(names))
	for i, name := range names {
		params[i] = b.TypeParam(b.Def(owner).Key, i)
		b.Def(owner).Flags |= Generic
		b.Local(name, params[i])
	}
	return params
}

// Bind declares a local name in the current scope.
func (b *Builder) Bind(name string, binding Binding) {
	s := &b.scopes
	shadowed, hides := s.innermost[name]
	if !hides {
		shadowed = -1
	}
	s.innermost[name] = len(s.locals)
	s.locals = append(s.locals, local{binding, name, shadowed})
}

// Local declares a local variable in the current scope.
func (b *Builder) Local(name string, value ExprID) { b.Bind(name, Binding{Value: value}) }

// Lookup returns the innermost binding of a name.
func (b *Builder) Lookup(name string) (Binding, bool) {
	if i, ok := b.scopes.innermost[name]; ok {
		return b.scopes.locals[i].Binding, true
	}
	return Binding{}, false
}

// Resolve returns the value of a bare name, and whether it is a reference to
// something beyond the local scopes.
func (b *Builder) Resolve(name string, want ExprFlags) (value ExprID, refers bool) {
	binding, ok := b.Lookup(name)
	if !ok {
		return b.Name(name, want), true
	}
	if e := b.facts.Exprs[binding.Value]; binding.Refers && e.Op == OpMember {
		e.Flags = want // one import can bring a type and a value
		return b.shared(e), true
	}
	return binding.Value, binding.Refers
}

// Use returns the value of a bare name and records the reference, if it is one.
func (b *Builder) Use(name string, at Span, want ExprFlags, role Role) ExprID {
	value, refers := b.Resolve(name, want)
	if refers {
		b.Refer(value, at, role)
	}
	return value
}

// Assign gives a local variable a new value, and reports whether there is one by that name.
func (b *Builder) Assign(name string, value ExprID) bool {
	i, ok := b.scopes.innermost[name]
	if ok && !b.scopes.locals[i].Declared {
		b.scopes.locals[i].Refers = false
		b.scopes.set(i, value)
	}
	return ok
}

func (s *scopes) set(i int, value ExprID) {
	if s.branches > 0 {
		s.assignments = append(s.assignments, assignment{i, s.locals[i].Value})
	}
	s.locals[i].Value = value
}

// A Narrowing says that a condition has shown a local variable to be of some type.
type Narrowing struct {
	Name  string
	Value ExprID
}

// Narrowed is [Builder.Branch] for code that runs under a condition.
func (b *Builder) Narrowed(narrowings []Narrowing, read func()) {
	if len(narrowings) == 0 {
		b.Branch(read)
		return
	}
	i, ok := b.scopes.innermost[narrowings[0].Name]
	if !ok {
		b.Narrowed(narrowings[1:], read)
		return
	}
	before := b.scopes.locals[i].Value
	b.scopes.locals[i].Value = narrowings[0].Value
	b.Narrowed(narrowings[1:], read)
	if after := &b.scopes.locals[i].Value; *after == narrowings[0].Value {
		*after = before
	} else {
		*after = b.Union(*after, before)
	}
}

// Branch reads code that may not run. Afterwards each variable that it assigned
// holds either value.
func (b *Builder) Branch(read func()) {
	s := &b.scopes
	mark, height := len(s.assignments), len(s.locals)
	s.branches++
	read()
	s.branches--

	kept := s.assignments[:mark]
next:
	for _, a := range s.assignments[mark:] {
		if a.local >= height {
			continue
		}
		for _, earlier := range kept[mark:] {
			if earlier.local == a.local {
				continue next
			}
		}
		s.locals[a.local].Value = b.Union(s.locals[a.local].Value, a.before)
		kept = append(kept, a)
	}
	if s.assignments = kept; s.branches == 0 {
		s.assignments = kept[:0]
	}
}
