package python

import (
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

type extractor struct {
	*lang.Builder
	hasTests    bool
	conditional lang.Flags // set under an if or a try
	function    *function  // nil in the body of a module or a class

	exported  []string // from __all__
	topLevel  []lang.DefID
	typeVars  map[string]lang.ExprID // to their bounds
	variables []*variable
	assigned  map[lang.DefID]*variable
}

// A function is what is known of the one being read.
type function struct {
	class           lang.DefID // whose method it is, or lies in; zero for none
	self            string
	globals         []string
	returns, yields []lang.ExprID
	fixtures        map[string]lang.ExprID // what pytest passes as its parameters
}

// A variable of a module or a class holds any of the values it is ever given.
type variable struct {
	id                  lang.DefID
	declared, inherited lang.ExprID
	values              []lang.ExprID
	annotated           bool
}

func (x *extractor) inFunction() bool { return x.function != nil }

func (x *extractor) module(root node) {
	x.assigned = map[lang.DefID]*variable{}
	x.Def(lang.FileDef).Doc = docstring(root).Span()
	x.block(root)
	for _, v := range x.variables {
		x.SetType(v.id, x.First(v.declared, x.Union(v.values...), v.inherited))
	}
	if x.exported != nil {
		for _, id := range x.topLevel {
			if !slices.Contains(x.exported, x.NameOf(id)) {
				x.Def(id).Flags &^= lang.Public
			}
		}
	}
}

func docstring(block node) node {
	if first := block.Child(0); first.Kind() == "expression_statement" && first.Child(0).Kind() == "string" {
		return first.Child(0)
	}
	return node{}
}

func (x *extractor) define(parent lang.DefID, d lang.Decl) lang.DefID {
	if !strings.HasPrefix(d.Name, "_") || strings.HasSuffix(d.Name, "__") {
		d.Flags |= lang.Public
	}
	if d.Kind == lang.Field && x.inFunction() {
		return x.DefineAssigned(parent, d)
	}
	id := x.DefineIn(parent, d)
	if parent == lang.FileDef {
		x.topLevel = append(x.topLevel, id)
	}
	return id
}

// definition reads a def or a class, which whole holds together with its decorators.
func (x *extractor) definition(whole node, comment lang.Span) {
	n := whole
	if whole.Kind() == "decorated_definition" {
		n = whole.Field("definition")
	}
	body := n.Field("body")
	d := whole.Decl(n.Field("name"), lang.Function, comment)
	d.Flags |= x.conditional | decoratorFlags(whole)
	if doc := docstring(body); doc.Exists() {
		d.Doc = doc.Span()
	}
	for part := range n.Children() {
		if part.FieldName() != "body" {
			d.BodyAt = part.Span().End
		}
	}
	switch {
	case n.Kind() == "class_definition":
		x.Def(x.class(whole, n, d)).Signature.Start = n.Start()
	case x.inFunction() && x.CanNest():
		x.Def(x.nestedDef(whole, n, d)).Signature.Start = n.Start()
	case x.inFunction():
		x.decorators(whole)
		x.assignName(n.Field("name"), x.closure(n), lang.Unknown, n, lang.Span{})
	default:
		x.Def(x.functionDef(whole, n, d)).Signature.Start = n.Start()
	}
}

func (x *extractor) nestedDef(whole, n node, d lang.Decl) lang.DefID {
	d.Flags |= lang.Nested
	id := x.Define(d)
	x.bindNested(whole, n.Field("name"), id)
	x.Within(id, func() {
		x.decorators(whole)
		x.SetType(id, x.signatureAndBody(n, function{class: x.function.class, self: x.function.self}, notBound, id, ""))
	})
	return id
}

// bindNested gives a def or a class inside a function its name. The function counts
// as using it where a decorator takes it, or where the name has other values too.
func (x *extractor) bindNested(whole, name node, id lang.DefID) {
	early, _ := x.Lookup(name.Text())
	sole := x.InScope(name.Text()) && x.IsOpenForward(early.Value)
	if sole {
		x.SetOperand(early.Value, x.DefExpr(id))
	} else {
		x.assignName(name, x.DefExpr(id), lang.Unknown, node{}, lang.Span{})
	}
	if !sole || whole.Kind() == "decorated_definition" {
		x.Refer(x.DefExpr(id), name.Span(), lang.Uses)
	}
}

// closure reads a lambda, or a def that is no symbol.
func (x *extractor) closure(n node) (value lang.ExprID) {
	var around function
	if x.inFunction() {
		around.class, around.self = x.function.class, x.function.self
	}
	x.Scope(func() { value = x.signatureAndBody(n, around, notBound, lang.FileDef, "") })
	return value
}

// decoratorFlags tells the standard library's decorators, which hand a definition
// to no one, from all others.
func decoratorFlags(whole node) (flags lang.Flags) {
	for decorator := range whole.Children() {
		if decorator.Kind() != "decorator" {
			continue
		}
		switch lastName(decorator.Child(0)) {
		case "override":
			flags |= lang.Overriding
		case "property", "cached_property", "setter", "getter", "deleter", "staticmethod", "classmethod", "abstractmethod",
			"overload", "final", "deprecated", "wraps", "cache", "lru_cache", "contextmanager", "asynccontextmanager",
			"dataclass", "total_ordering", "unique", "runtime_checkable":
		default:
			flags |= lang.Annotated
		}
	}
	return flags
}

func (x *extractor) decorators(whole node) {
	for decorator := range whole.Children() {
		if decorator.Kind() == "decorator" {
			x.expr(decorator.Child(0))
		}
	}
}

func (x *extractor) class(whole, n node, d lang.Decl) lang.DefID {
	if d.Kind = lang.Class; x.inFunction() {
		d.Flags |= lang.Nested
	}
	id := x.define(x.Current(), d)
	if x.inFunction() {
		x.bindNested(whole, n.Field("name"), id)
	}
	outer, conditional := x.function, x.conditional
	x.Within(id, func() {
		x.decorators(whole)
		x.typeParams(id, n, n.Field("superclasses"))
		var bases []lang.ExprID
		for base := range n.Field("superclasses").Children() {
			if base.Kind() == "keyword_argument" {
				x.expr(base)
			} else if name := lastName(base); name != "object" && name != "Generic" && name != "Protocol" && name != "ABC" {
				bases = append(bases, x.annotation(base, lang.Extends))
			}
		}
		x.SetBases(id, bases)
		x.function, x.conditional = nil, 0
		x.requestMarkedFixtures(whole, lang.FileDef)
		earlier := len(x.variables)
		x.block(n.Field("body"))
		x.construction(x.variables[earlier:], len(bases) > 0 || whole != n)
	})
	x.function, x.conditional = outer, conditional
	return id
}

// A binding says what a function's first parameter is.
type binding uint8

const (
	notBound binding = iota
	toInstance
	toClass
)

func (x *extractor) functionDef(whole, n node, d lang.Decl) lang.DefID {
	class, first, wrapper := lang.FileDef, notBound, ""
	if x.Def(x.Current()).Kind == lang.Class {
		class, first, d.Kind = x.Current(), toInstance, lang.Method
	}
	for decorator := range whole.Children() {
		switch name := lastName(decorator.Child(0)); {
		case decorator.Kind() != "decorator":
		case name == "staticmethod":
			first = notBound
		case name == "classmethod":
			first = toClass
		case name == "overload":
			d.Flags |= lang.Hidden
		case name == "setter" || name == "deleter":
			d.KeyName, d.Flags = d.Name+"."+name, d.Flags|lang.Property
		case strings.HasSuffix(name, "property"):
			d.Flags |= lang.Property
		case strings.HasSuffix(name, "contextmanager"):
			wrapper = "ContextManager"
		}
	}
	switch {
	case d.Name == "__init__" && first == toInstance:
		d.Kind = lang.Constructor
	case d.Name == "__new__" || d.Name == "__init_subclass__":
		first = toClass
	case x.hasTests && strings.HasPrefix(d.Name, "test"):
		d.Kind = lang.Test
	}
	if d.Kind != lang.Constructor && isSpecial(d.Name) {
		d.Flags |= lang.Implicit
	}
	fixture := decoratorsNamed(whole, "fixture")
	if fixture != nil && d.Kind == lang.Test {
		d.Kind = lang.Function
	}
	id := x.define(x.Current(), d)
	x.Within(id, func() {
		x.decorators(whole)
		f := function{class: class}
		if d.Kind == lang.Test || fixture != nil {
			f.fixtures = x.requestFixtures(whole, n.Field("parameters"), class)
		}
		value := x.signatureAndBody(n, f, first, id, wrapper)
		if d.Flags&lang.Property != 0 {
			value = x.Call(value, 0)
		}
		x.SetType(id, value)
	})
	if fixture != nil {
		x.declareFixture(id, fixture[0], n.Field("body"))
	}
	if d.Name == "__call__" {
		x.Alias(lang.CallMember, x.DefExpr(id))
	}
	return id
}

// signatureAndBody reads a def or a lambda in the current scope. The owner, if
// any, gets its type parameters; the wrapper is the prelude type that holds what it yields.
func (x *extractor) signatureAndBody(n node, around function, first binding, owner lang.DefID, wrapper string) lang.ExprID {
	f := &around
	if owner != lang.FileDef {
		x.typeParams(owner, n, n.Field("parameters"))
	}
	outer := x.function
	x.function = f
	defer func() { x.function = outer }()

	result := x.annotation(n.Field("return_type"), lang.Produces)
	params := x.parameters(n.Field("parameters"), first)
	if body := n.Field("body"); n.Kind() == "lambda" {
		result = x.expr(body)
	} else {
		x.bindAssigned(body)
		x.block(body)
	}
	switch {
	case n.Field("return_type").Exists() || n.Kind() == "lambda":
	case len(f.yields) > 0:
		result = x.Instance(x.Builtin("Iterator"), x.Union(f.yields...))
	default:
		result = x.Union(f.returns...)
	}
	if wrapper != "" {
		result = x.Instance(x.Builtin(wrapper), x.element(result))
	}
	return x.Func(params, 0, result, 0)
}

// parameters binds a function's parameters and returns those that a caller passes.
func (x *extractor) parameters(list node, first binding) (values []lang.ExprID) {
	var names []string
	for param := range list.Children() {
		name := param
		if param.Kind() != "identifier" && param.Kind() != "list_splat_pattern" {
			name = param.Child(0)
		}
		x.expr(param.Field("value"))
		value := x.annotation(param.Field("type"), lang.Consumes)
		switch name.Kind() {
		case "identifier":
			value = x.First(value, x.function.fixtures[name.Text()])
		case "list_splat_pattern":
			name, value = name.Child(0), x.Instance(x.Builtin("list"), value)
		case "dictionary_splat_pattern":
			name, value = name.Child(0), x.Instance(x.Builtin("dict"), lang.Unknown, value)
		}
		names, values = append(names, name.Text()), append(values, value)
	}
	if first != notBound && len(names) > 0 {
		if values[0], x.function.self = x.Self(x.function.class), names[0]; first == toClass {
			values[0] = x.TypeOf(values[0])
		}
	}
	for i, name := range names {
		x.Local(name, values[i])
	}
	if first != notBound && len(names) > 0 {
		return values[1:]
	}
	return values
}

// bindAssigned binds the names that a function assigns anywhere, which are local throughout.
func (x *extractor) bindAssigned(block node) {
	for n := range block.Children() {
		name := node{}
		switch n.Kind() {
		case "global_statement", "nonlocal_statement":
			for global := range n.Children() {
				x.function.globals = append(x.function.globals, global.Text())
			}
		case "expression_statement":
			if n.Child(0).Kind() == "assignment" {
				name = n.Child(0).Field("left")
			}
		case "function_definition", "class_definition":
			name = n.Field("name")
		case "decorated_definition":
			name = n.Field("definition").Field("name")
		case "block", "if_statement", "elif_clause", "else_clause", "for_statement", "while_statement",
			"try_statement", "except_clause", "finally_clause", "with_statement":
			x.bindAssigned(n)
		}
		switch {
		case name.Kind() != "identifier" || x.InScope(name.Text()) || slices.Contains(x.function.globals, name.Text()):
		case n.Kind() != "expression_statement" && x.CanNest():
			x.Bind(name.Text(), lang.Binding{Value: x.Forward(), Refers: true})
		default:
			x.Local(name.Text(), lang.Unknown)
		}
	}
}

// assignName stores a value under a bare name. The statement is absent where the name is a loop's or the like.
func (x *extractor) assignName(name node, value, declared lang.ExprID, statement node, doc lang.Span) {
	text := name.Text()
	switch {
	case x.inFunction() && slices.Contains(x.function.globals, text):
		if !x.Assign(text, value) {
			x.Use(text, name.Span(), lang.WantAny, lang.Writes)
			if id, ok := x.Defined(lang.FileDef, text); ok && x.assigned[id] != nil {
				x.assigned[id].values = append(x.assigned[id].values, value)
			}
		}
	case !x.inFunction() && statement.Exists():
		x.assignMember(x.Current(), name, value, declared, statement, doc)
	case declared != lang.Unknown:
		x.Bind(text, lang.Binding{Value: declared, Declared: true})
	case x.InScope(text):
		if earlier, _ := x.Lookup(text); earlier.Refers { // later uses of the name no longer say so
			x.Refer(earlier.Value, name.Span(), lang.Uses)
		}
		x.Assign(text, value)
	default:
		x.Local(text, value)
	}
}

// assignMember stores a value in a module or a class. The first assignment defines it.
func (x *extractor) assignMember(parent lang.DefID, name node, value, declared lang.ExprID, statement node, doc lang.Span) {
	id, defined := x.Defined(parent, name.Text())
	if defined && x.Def(id).Kind != lang.Alias && x.assigned[id] == nil {
		return // as in f = decorate(f), which is still f to its callers
	}
	if x.assigned[id] == nil {
		d := statement.Decl(name, lang.Field, doc)
		if parent == lang.FileDef {
			if d.Kind = lang.Variable; strings.ToUpper(d.Name) == d.Name {
				d.Kind = lang.Constant
			}
		}
		d.Flags |= x.conditional
		id = x.define(parent, d)
		x.assigned[id] = &variable{id: id}
		x.variables = append(x.variables, x.assigned[id])
		if parent != lang.FileDef {
			x.assigned[id].inherited = x.Member(x.Super(parent), d.Name, lang.WantAny)
		}
	}
	v := x.assigned[id]
	v.annotated = v.annotated || statement.Field("type").Exists()
	v.values, v.declared = append(v.values, value), x.First(v.declared, declared)
}
