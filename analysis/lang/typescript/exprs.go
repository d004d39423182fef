package typescript

import (
	"strconv"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

// The prelude's members for what the language does without naming one.
const (
	indexed         = "_index"
	element         = "_element"
	awaited         = "_awaited"
	constructMember = "new()"
)

func (x *extractor) expr(n node) lang.ExprID { return x.operand(n, lang.Unknown, lang.Uses) }

// value reads an expression. What is expected of it gives a callback its parameters.
func (x *extractor) value(n node, expected lang.ExprID) lang.ExprID {
	return x.operand(n, expected, lang.Uses)
}

// operand returns the value of an expression, and gives the name that it ends in a role.
func (x *extractor) operand(n node, expected lang.ExprID, role lang.Role) lang.ExprID {
	switch n.Kind() {
	case "", "jsx_text", "jsx_closing_element", "string_fragment":
	case "identifier", "shorthand_property_identifier", "member_expression":
		value, name := x.named(n, lang.WantValue)
		if name.Exists() {
			x.Refer(value, name.Span(), role)
		}
		return value
	case "call_expression", "new_expression":
		return x.call(n)
	case "this":
		return x.this
	case "super":
		if x.class != lang.FileDef {
			return x.Super(x.class)
		}
	case "null", "undefined":
		return x.External(lang.Null)
	case "string", "number", "true", "false", "regex":
		return x.External("")
	case "template_string", "unary_expression":
		x.children(n)
		return x.External("")
	case "arrow_function":
		return x.closure(n, expected)
	case "function_expression", "function", "generator_function":
		return x.namedExpression(n, lang.Span{}, expected)
	case "class":
		d := n.Decl(n.Field("name"), lang.Class, lang.Span{})
		d.Flags |= lang.Hidden
		return x.DefExpr(x.defineClass(n, d))
	case "parenthesized_expression", "non_null_expression":
		return x.operand(n.Child(0), expected, role)
	case "as_expression", "type_assertion", "satisfies_expression":
		return x.assertion(n, expected)
	case "await_expression":
		return x.awaited(x.expr(n.Child(0)))
	case "object":
		return x.object(n, expected)
	case "array":
		return x.array(n, expected)
	case "spread_element":
		return x.iterated(n.Child(0), false)
	case "template_substitution":
		x.Imply(x.expr(n.Child(0)), "toString", n.Start())
	case "subscript_expression":
		return x.subscript(n, role)
	case "binary_expression":
		return x.binary(n, expected)
	case "ternary_expression":
		var chosen lang.ExprID
		x.Narrowed(x.condition(n.Field("condition")), func() { chosen = x.value(n.Field("consequence"), expected) })
		return x.Union(chosen, x.value(n.Field("alternative"), expected))
	case "assignment_expression", "augmented_assignment_expression":
		return x.assignment(n)
	case "update_expression":
		x.operand(n.Child(0), lang.Unknown, lang.Writes)
	case "yield_expression":
		if value := x.expr(n.Child(0)); x.function != nil && !n.Has("*") {
			x.function.yields = append(x.function.yields, value)
		}
	case "jsx_opening_element", "jsx_self_closing_element":
		x.jsxElement(n)
	case "function_declaration", "class_declaration", "lexical_declaration", "statement_block", "export_statement":
		x.statement(n, lang.Span{}) // within an error
	default:
		return x.children(n)
	}
	return lang.Unknown
}

// children reads what a node holds, and returns the value of the last.
func (x *extractor) children(n node) (last lang.ExprID) {
	for child := range n.Children() {
		last = x.expr(child)
	}
	if kind := n.Kind(); kind != "sequence_expression" && kind != "jsx_expression" {
		return lang.Unknown
	}
	return last
}

// unwrapped returns an expression without its parentheses and assertions.
func unwrapped(n node) node {
	for {
		switch n.Kind() {
		case "parenthesized_expression", "non_null_expression", "as_expression", "satisfies_expression":
			n = n.Child(0)
		default:
			return n
		}
	}
}

// named returns the value of any expression, and the name that it ends in if that refers to a definition.
func (x *extractor) named(n node, want lang.ExprFlags) (lang.ExprID, node) {
	switch n.Kind() {
	case "parenthesized_expression", "non_null_expression":
		return x.named(n.Child(0), want)
	case "member_expression", "nested_identifier":
		of, name := x.expr(n.Field("object")), n.Field("property")
		if name.Text() == "prototype" {
			return x.Instance(of), node{}
		}
		return x.Member(of, name.Text(), want), name
	case "identifier", "shorthand_property_identifier", "type_identifier":
		if n.Text() == "exports" && x.untyped {
			return x.required(x.Import("./" + x.moduleName)), node{}
		}
		value, refers := x.Resolve(n.Text(), want)
		if !refers {
			return value, node{}
		}
		return value, n
	}
	return x.expr(n), node{}
}

func (x *extractor) memberOf(of lang.ExprID, name string) lang.ExprID {
	if of == lang.Unknown {
		return lang.Unknown
	}
	return x.Member(of, name, lang.WantAny)
}

func (x *extractor) element(of lang.ExprID) lang.ExprID { return x.memberOf(of, element) }

// iterated returns what a loop over an expression, or spreading it, yields.
func (x *extractor) iterated(over node, async bool) lang.ExprID {
	of := x.expr(over)
	if x.Imply(of, "[Symbol.iterator]", over.Start()); async {
		x.Imply(of, "[Symbol.asyncIterator]", over.Start())
	}
	return x.element(of)
}

// dispose records what a using declaration runs at the end of its block.
func (x *extractor) dispose(value lang.ExprID, name node) {
	x.Imply(value, "[Symbol.dispose]", name.Start())
	x.Imply(value, "[Symbol.asyncDispose]", name.Start())
}

func (x *extractor) awaited(of lang.ExprID) lang.ExprID { return x.First(x.memberOf(of, awaited), of) }

func (x *extractor) call(n node) lang.ExprID {
	function, arguments, flags := n.Field("function"), n.Field("arguments"), lang.ExprFlags(0)
	if n.Kind() == "new_expression" {
		function, flags = n.Field("constructor"), lang.New
	}
	if source := arguments.Child(0); source.Kind() == "string" && function.Text() == "require" {
		return x.required(x.module(source))
	} else if source.Kind() == "string" && function.Kind() == "import" {
		return x.Instance(x.Builtin("Promise"), x.module(source))
	}
	named, name := x.named(function, lang.WantCallable)
	if function.Kind() == "super" {
		name = function
	}
	callee := named
	if explicit := x.typeExprs(n.Field("type_arguments"), lang.Uses); explicit != nil {
		callee = x.Specialize(named, explicit...)
	}
	call := x.Call(callee, flags)
	var args []lang.ExprID
	for arg := range arguments.Children() {
		expected := lang.Unknown
		if takesContext(arg) {
			expected = x.Expected(call, len(args))
		}
		args = append(args, x.value(arg, expected))
	}
	if x.SetArgs(call, args); name.Exists() {
		x.Refer(call, name.Span(), lang.Calls)
	}
	if flags == lang.New {
		return x.First(x.Invoke(named, constructMember), call)
	}
	return call
}

// takesContext reports whether an expression can hold a callback, whose parameters depend on where it stands.
func takesContext(n node) bool {
	switch n.Kind() {
	case "object", "array", "ternary_expression", "parenthesized_expression":
		return true
	}
	return isFunction(n)
}

// assertedType returns the type in x as T, if that is what a node is.
func (x *extractor) assertedType(n node) lang.ExprID {
	if n.Kind() == "as_expression" {
		return x.typeExpr(n.Child(1), lang.Uses)
	}
	return lang.Unknown
}

func (x *extractor) assertion(n node, expected lang.ExprID) lang.ExprID {
	inner, spelled := n.Child(0), n.Child(1)
	if n.Kind() == "type_assertion" {
		inner, spelled = spelled, inner.Child(0)
	}
	asserted := x.typeExpr(spelled, lang.Uses)
	value := x.value(inner, x.First(asserted, expected))
	if !spelled.Exists() || n.Kind() == "satisfies_expression" {
		return value
	}
	return asserted
}

func (x *extractor) array(n node, expected lang.ExprID) lang.ExprID {
	const longestTuple = 8
	var elements []lang.ExprID
	for child := range n.Children() {
		if value := x.value(child, x.element(expected)); len(elements) < longestTuple {
			elements = append(elements, value)
		}
	}
	if len(elements) < 2 || n.Has("spread_element") {
		return x.Instance(x.Builtin("Array"), x.Union(elements...))
	}
	return x.Tuple(elements...)
}

func (x *extractor) subscript(n node, role lang.Role) lang.ExprID {
	of, index := x.operand(n.Field("object"), lang.Unknown, role), n.Field("index")
	x.expr(index)
	return x.index(of, index)
}

func (x *extractor) index(of lang.ExprID, index node) lang.ExprID {
	item := x.memberOf(of, indexed)
	if index.Kind() == "string" {
		return x.First(x.memberOf(of, unquoted(index)), item)
	}
	if position, err := strconv.Atoi(index.Text()); err == nil && position >= 0 {
		return x.First(x.Nth(of, position), item)
	}
	return item
}

func (x *extractor) binary(n node, expected lang.ExprID) (value lang.ExprID) {
	switch left, right := n.Field("left"), n.Field("right"); n.Field("operator").Kind() {
	case "&&":
		x.Narrowed(x.condition(left), func() { value = x.value(right, expected) })
		return value
	case "||", "??":
		return x.Union(x.value(left, expected), x.value(right, expected))
	}
	x.children(n)
	return x.External("")
}

func (x *extractor) assignment(n node) lang.ExprID {
	left := n.Field("left")
	if kind := left.Kind(); kind == "object_pattern" || kind == "array_pattern" {
		value := x.expr(n.Field("right"))
		x.bindPattern(left, value, func(name node, value lang.ExprID) { x.Assign(name.Text(), value) })
		return value
	}
	if n.Has("using") { // the grammar reads that declaration as an assignment
		value := x.expr(n.Field("right"))
		x.Local(left.Text(), value)
		x.dispose(value, left)
		return value
	}
	target := x.operand(left, lang.Unknown, lang.Writes)
	value := x.value(n.Field("right"), target)
	switch {
	case n.Kind() != "assignment_expression":
		return x.First(target, value)
	case left.Kind() == "identifier":
		if !x.Assign(left.Text(), value) {
			x.assignMember(lang.FileDef, left, value, node{})
		}
	case left.Field("object").Kind() == "this" && x.class != lang.FileDef:
		x.assignMember(x.class, left.Field("property"), value, n)
	}
	return value
}

// assignMember lets a variable or a field with no annotation hold one more value.
// In JavaScript, assigning a field declares it.
func (x *extractor) assignMember(parent lang.DefID, name node, value lang.ExprID, statement node) {
	id, defined := x.Defined(parent, name.Text())
	if !defined && x.untyped && statement.Exists() && name.Exists() && x.Def(parent).Kind.IsType() {
		id, defined = x.DefineAssigned(parent, memberDecl(statement, name, lang.Field, lang.Span{})), true
	}
	if def := x.Def(id); defined && def.Kind.IsData() && (x.untyped || def.Type == lang.Unknown) {
		x.SetType(id, x.Union(def.Type, value))
	}
}
