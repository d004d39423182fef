package python

import (
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

// A function is what is known of the one being read.
type function struct {
	class           lang.DefID // whose method it is, or lies in; zero for none
	self            string
	globals         []string
	returns, yields []lang.ExprID
	fixtures        map[string]lang.ExprID // what pytest passes as its parameters
}

func (x *extractor) inFunction() bool { return x.function != nil }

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
