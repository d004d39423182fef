package typescript

import (
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

// nestedValue returns the function that a local variable is a name for, if it is one.
func nestedValue(declarator node) node {
	value := unwrapped(declarator.Field("value"))
	if value.Kind() == "call_expression" && strings.TrimPrefix(value.Field("function").Text(), "React.") == "useCallback" {
		value = value.Field("arguments").Child(0)
	}
	if isFunction(value) && declarator.Field("name").Kind() == "identifier" {
		return value
	}
	return node{}
}

// defineNested defines a function inside another, whose variables it may assign.
func (x *extractor) defineNested(n node, d lang.Decl, expected lang.ExprID) (id lang.DefID) {
	d.Flags = lang.Nested
	x.Branch(func() { id = x.defineFunction(n, d, expected) })
	return id
}

// nestedVariable reads const f = () => {} inside a function.
func (x *extractor) nestedVariable(declarator, function node, at place) {
	name, annotation, mark := declarator.Field("name"), declarator.Field("type"), x.Mark()
	declared := x.typeExpr(annotation, lang.Uses)
	value := declarator.Field("value")
	expected := x.First(declared, x.assertedType(value))
	if wrapper := unwrapped(value); wrapper != function {
		callee, calleeName := x.named(wrapper.Field("function"), lang.WantCallable)
		if calleeName.Exists() {
			x.Refer(x.Call(callee, 0), calleeName.Span(), lang.Calls)
		}
		expected = x.First(expected, x.typeExpr(wrapper.Field("type_arguments").Child(0), lang.Uses))
		x.expr(wrapper.Field("arguments").Child(1))
	}
	id := x.defineNested(function, at.decl(name, lang.Function), expected)
	if x.Attribute(mark, id); expected != lang.Unknown {
		x.SetType(id, expected)
	}
	x.initialise(name.Text(), lang.Binding{Value: x.DefExpr(id), Refers: true, Declared: annotation.Exists()})
}

// namedExpression reads a function that has a name, but stands in an expression:
// a method of an object literal, or function f() {}. The code around hands it on.
func (x *extractor) namedExpression(n node, doc lang.Span, expected lang.ExprID) (value lang.ExprID) {
	name := n.Field("name")
	if kind := name.Kind(); !x.CanNest() || kind != "identifier" && kind != "property_identifier" || n.Has("get") || n.Has("set") {
		return x.closure(n, expected)
	}
	this, class := x.this, x.class
	x.this, x.class = lang.Unknown, lang.FileDef
	x.Scope(func() {
		itself := x.Forward()
		if n.Kind() != "method_definition" {
			x.Bind(name.Text(), lang.Binding{Value: itself, Refers: true})
		}
		id := x.defineNested(n, n.Decl(name, lang.Function, doc), expected)
		if value = x.DefExpr(id); n.Kind() == "method_definition" {
			x.fulfil(id, expected)
		}
		x.SetOperand(itself, value)
	})
	x.this, x.class = this, class
	x.Refer(value, name.Span(), lang.Uses)
	return value
}
