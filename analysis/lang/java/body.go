package java

import (
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

func (x *extractor) expr(n node) lang.ExprID { return x.value(n, lang.Unknown) }

// value reads an expression or a statement. What is expected of it gives a lambda its parameters.
func (x *extractor) value(n node, expected lang.ExprID) lang.ExprID {
	switch n.Kind() {
	case "", "break_statement", "continue_statement":
	case "identifier", "field_access", "array_access":
		return x.variable(n, lang.Uses)
	case "method_invocation":
		return x.invocation(n)
	case "object_creation_expression":
		return x.creation(n)
	case "this":
		return x.Instance(x.DefExpr(x.class))
	case "super":
		return x.Super(x.class)
	case "parenthesized_expression":
		return x.value(n.Child(0), expected)
	case "binary_expression":
		return x.binary(n)
	case "unary_expression":
		if operand := x.expr(n.Field("operand")); !n.Has("!") {
			return x.Arithmetic(operand, operand)
		}
		return x.External("boolean")
	case "update_expression":
		return x.variable(n.Child(0), lang.Writes)
	case "assignment_expression":
		target := x.variable(n.Field("left"), lang.Writes)
		x.value(n.Field("right"), target)
		return target
	case "ternary_expression":
		return x.ternary(n, expected)
	case "cast_expression":
		target := x.typeExpr(n.Field("type"), lang.Uses)
		x.value(n.Field("value"), target)
		return target
	case "instanceof_expression":
		x.expr(n.Field("left"))
		x.declare(n.Field("name"), x.typeExpr(n.Field("right"), lang.Uses))
		x.expr(n.Field("pattern"))
		return x.External("boolean")
	case "array_creation_expression":
		x.expr(n.Field("value"))
		return x.withDimensions(x.typeExpr(n.Field("type"), lang.Uses), n)
	case "class_literal":
		return x.Instance(x.Builtin("Class"), x.typeExpr(n.Child(0), lang.Uses))
	case "lambda_expression":
		return x.lambda(n, expected)
	case "method_reference":
		return x.methodReference(n)
	case "string_literal":
		return x.stringType()
	default:
		if literal := literalType(n); literal != "" {
			return x.External(literal)
		}
		x.other(n)
	}
	return lang.Unknown
}

func literalType(n node) string {
	suffix := func() byte { return n.Text()[len(n.Text())-1] | 0x20 }
	switch kind := n.Kind(); {
	case n.Text() == "":
	case kind == "null_literal":
		return lang.Null
	case kind == "true" || kind == "false":
		return "boolean"
	case kind == "character_literal":
		return "char"
	case strings.HasSuffix(kind, "integer_literal"):
		if suffix() == 'l' {
			return "long"
		}
		return "int"
	case strings.HasSuffix(kind, "floating_point_literal"):
		if suffix() == 'f' {
			return "float"
		}
		return "double"
	}
	return ""
}

// other reads what has no value.
func (x *extractor) other(n node) {
	switch n.Kind() {
	case "block", "constructor_body", "for_statement", "try_with_resources_statement", "catch_clause", "switch_block", "switch_rule":
		x.Scope(func() { x.children(n) })
	case "local_variable_declaration":
		declared := x.declaredType(n)
		for declarator := range n.Children() {
			if declarator.Kind() == "variable_declarator" {
				x.local(declarator, x.withDimensions(declared, declarator))
			}
		}
	case "resource":
		resource := n.Child(0)
		if name := n.Field("name"); name.Exists() {
			x.local(n, x.declaredType(n))
			resource = name
		}
		x.Imply(x.expr(resource), "close", resource.Start())
	case "enhanced_for_statement":
		x.Scope(func() {
			over := x.expr(n.Field("value"))
			x.Imply(over, "iterator", n.Field("value").Start())
			declared := x.withDimensions(x.declaredType(n), n)
			if declared == lang.Unknown {
				declared = x.First(x.elementOf(over), x.Invoke(x.Invoke(over, "iterator"), "next"))
			}
			x.declare(n.Field("name"), declared)
			x.expr(n.Field("body"))
		})
	case "catch_formal_parameter":
		x.declare(n.Field("name"), x.Union(x.typeExprs(n.Find("catch_type"), lang.Uses)...))
	case "type_pattern", "record_pattern_component":
		x.declare(n.Find("identifier"), x.typeExpr(n.Child(0), lang.Uses))
	case "return_statement":
		x.method.returned = x.First(x.method.returned, x.value(n.Child(0), x.method.declared))
	case "explicit_constructor_invocation":
		x.delegation(n)
	case "annotation", "marker_annotation":
		x.typeExpr(n.Field("name"), lang.Uses)
		x.expr(n.Field("arguments"))
	case "element_value_pair":
		x.expr(n.Field("value"))
	case "labeled_statement":
		x.expr(n.Child(1))
	case "class_declaration", "record_declaration", "interface_declaration", "enum_declaration", "method_declaration":
		x.member(n, lang.Span{})
	default:
		x.children(n)
	}
}

func (x *extractor) children(n node) {
	for child := range n.Children() {
		x.expr(child)
	}
}

func (x *extractor) declaredType(n node) lang.ExprID {
	if declared := n.Field("type"); declared.Text() != "var" {
		return x.typeExpr(declared, lang.Uses)
	}
	return lang.Unknown
}

func (x *extractor) local(declarator node, declared lang.ExprID) {
	x.declare(declarator.Field("name"), declared)
	if value := x.value(declarator.Field("value"), declared); declared == lang.Unknown {
		x.declare(declarator.Field("name"), value)
	}
}

func (x *extractor) declare(name node, value lang.ExprID) {
	if name.Exists() {
		x.Local(name.Text(), value)
	}
}

// variable reads a name, a field or an array's element, and gives the name a role.
func (x *extractor) variable(n node, role lang.Role) lang.ExprID {
	switch n.Kind() {
	case "identifier":
		return x.Use(n.Text(), n.Span(), lang.WantValue, role)
	case "array_access":
		x.expr(n.Field("index"))
		return x.elementOf(x.variable(n.Field("array"), role))
	case "field_access":
		object, name := n.Field("object"), n.Field("field")
		if name.Kind() == "this" {
			return x.Instance(x.expr(object))
		}
		of, isPackage := x.packageIn(object, name)
		if !isPackage {
			of = x.receiver(n)
		}
		member := x.Member(of, name.Text(), lang.WantValue)
		x.Refer(member, name.Span(), role)
		return member
	}
	return x.expr(n)
}

// receiver returns what stands before the dot, which in Type.super.f is an interface or an outer class.
func (x *extractor) receiver(n node) lang.ExprID {
	object := n.Field("object")
	value := x.expr(object)
	if object.Kind() == "super" || !n.Has("super") {
		return value
	}
	for id := x.class; id != lang.FileDef; id = x.Def(id).Parent {
		if x.Def(id).Kind.IsType() && x.NameOf(id) == object.Text() {
			return x.Super(id)
		}
	}
	return x.Instance(value)
}

func (x *extractor) invocation(n node) lang.ExprID {
	name := n.Field("name")
	var callee lang.ExprID
	if n.Field("object").Exists() {
		callee = x.Member(x.receiver(n), name.Text(), lang.WantCallable)
	} else {
		callee = x.Name(name.Text(), lang.WantCallable)
	}
	if explicit := x.typeExprs(n.Field("type_arguments"), lang.Uses); explicit != nil {
		callee = x.Specialize(callee, explicit...)
	}
	call := x.arguments(x.Call(callee, 0), n.Field("arguments"))
	x.Refer(call, name.Span(), lang.Calls)
	return call
}

func (x *extractor) arguments(call lang.ExprID, list node) lang.ExprID {
	var args []lang.ExprID
	for arg := range list.Children() {
		expected := lang.Unknown
		if arg.Kind() == "lambda_expression" {
			expected = x.Expected(call, len(args))
		}
		args = append(args, x.value(arg, expected))
	}
	x.SetArgs(call, args)
	return call
}

func (x *extractor) creation(n node) lang.ExprID {
	spelled := n.Field("type")
	class, name := x.typeName(spelled)
	if outer := n.Child(0); outer.Start() < n.Find("new").Start() {
		class = x.Member(x.expr(outer), name.Text(), lang.WantType)
	}
	if explicit := x.typeExprs(spelled.Find("type_arguments"), lang.Uses); explicit != nil {
		class = x.Specialize(class, explicit...)
	}
	call := x.arguments(x.Call(class, lang.New), n.Field("arguments"))
	if name.Exists() {
		x.Refer(call, name.Span(), lang.Calls)
	}
	if n.Has("class_body") {
		x.anonymousClass(n, x.Instance(class))
	}
	return call
}

// delegation reads this(...) or super(...).
func (x *extractor) delegation(n node) {
	keyword, class := n.Field("constructor"), x.Super(x.class)
	if keyword.Kind() == "this" {
		class = x.DefExpr(x.class)
	}
	x.Refer(x.arguments(x.Call(class, lang.New), n.Field("arguments")), keyword.Span(), lang.Calls)
}

func (x *extractor) binary(n node) lang.ExprID {
	left, right := x.expr(n.Field("left")), x.expr(n.Field("right"))
	switch n.Field("operator").Kind() {
	case "==", "!=", "<", ">", "<=", ">=", "&&", "||":
		return x.External("boolean")
	case "<<", ">>", ">>>":
		return x.Arithmetic(left, left)
	case "+":
		if operand := n.Field("right"); operand.Kind() == "string_literal" {
			x.implyText(left, n.Field("left"))
		} else if kind := n.Field("left").Kind(); kind == "string_literal" || kind == "binary_expression" {
			x.implyText(right, operand)
		}
	}
	return x.Arithmetic(left, right)
}

// implyText records that an operand is joined to a string.
func (x *extractor) implyText(value lang.ExprID, operand node) {
	if operand.Kind() != "string_literal" {
		x.Imply(value, "toString", operand.Start())
	}
}

func (x *extractor) ternary(n node, expected lang.ExprID) lang.ExprID {
	x.expr(n.Field("condition"))
	first, second := x.value(n.Field("consequence"), expected), x.value(n.Field("alternative"), expected)
	if first == x.External(lang.Null) {
		return second
	}
	return x.First(first, second)
}

func (x *extractor) lambda(n node, expected lang.ExprID) lang.ExprID {
	var params []lang.ExprID
	outer := x.method
	x.method = method{declared: x.Call(expected, 0)}
	bind := func(name node, declared lang.ExprID) {
		params = append(params, x.First(declared, x.Param(expected, len(params))))
		x.declare(name, params[len(params)-1])
	}
	x.Scope(func() {
		list := n.Field("parameters")
		if list.Kind() == "identifier" {
			bind(list, lang.Unknown)
		}
		for param := range list.Children() {
			if param.Kind() == "identifier" {
				bind(param, lang.Unknown)
			} else {
				bind(x.parameter(param, lang.Uses))
			}
		}
		x.method.returned = x.First(x.value(n.Field("body"), x.method.declared), x.method.returned)
	})
	value := x.Func(params, len(params), x.method.returned, lang.Lambda)
	x.method = outer
	return value
}

func (x *extractor) methodReference(n node) lang.ExprID {
	var of lang.ExprID
	if before := n.Child(0); strings.Contains(before.Kind(), "type") {
		of = x.typeExpr(before, lang.Uses)
	} else {
		of = x.expr(before)
	}
	result := x.Instance(of)
	if name := n.Child(1); name.Kind() == "identifier" {
		method := x.Member(of, name.Text(), lang.WantCallable)
		x.Refer(method, name.Span(), lang.Uses)
		result = x.Call(method, 0)
	}
	return x.Func(nil, 0, result, lang.Lambda|lang.Variadic)
}
