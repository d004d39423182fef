package rust

import "github.com/ctx-lsp/ctx-lsp/analysis/lang"

// expression records the references in n, and says how its value is arrived at.
// The linker works out, across files, what that value is.
func (x *extractor) expression(n node) lang.ExprID {
	switch n.Kind() {
	case "self":
		return x.Instance(x.self)
	case "identifier", "scoped_identifier":
		return x.path(n, lang.Uses)
	case "field_expression":
		field := x.Member(x.expression(n.Field("value")), n.Field("field").Text(), lang.WantValue)
		x.Refer(field, n.Field("field").Span(), lang.Uses)
		return field
	case "call_expression":
		callee, name := x.callee(n.Field("function"))
		x.expression(n.Field("arguments"))
		call := x.Call(callee, 0)
		if name.Exists() {
			x.Refer(call, name.Span(), lang.Calls)
		}
		return call
	case "struct_expression":
		x.expression(n.Field("body"))
		return x.valueOfType(n.Field("name"), lang.Produces)
	case "reference_expression":
		return x.expression(n.Field("value"))
	case "let_declaration", "let_condition":
		value := x.expression(n.Field("value"))
		x.expression(n.Field("alternative"))
		x.bind(n.Field("pattern"), x.First(x.valueOfType(n.Field("type"), lang.Uses), value))
	case "closure_parameters", "match_pattern":
		x.bind(n, lang.Unknown)
	case "for_expression":
		x.expression(n.Field("value"))
		x.Scope(func() {
			x.bind(n.Field("pattern"), lang.Unknown)
			x.expression(n.Field("body"))
		})
	case "macro_invocation":
		// Its arguments are mere tokens until it is expanded.
	case "block", "closure_expression", "match_arm", "if_expression", "while_expression":
		x.Scope(func() { x.children(n) })
	default:
		x.children(n)
	}
	return lang.Unknown
}

func (x *extractor) children(n node) {
	for child := range n.Children() {
		x.expression(child)
	}
}

// callee returns what is called, and the name that stands for it unless that is a local's.
func (x *extractor) callee(n node) (value lang.ExprID, name node) {
	switch n.Kind() {
	case "identifier":
		if value, refers := x.Resolve(n.Text(), lang.WantAny); refers {
			return value, n
		}
	case "scoped_identifier":
		return x.Member(x.path(bareType(n.Field("path")), lang.Uses), n.Field("name").Text(), lang.WantAny), n.Field("name")
	case "field_expression":
		return x.Member(x.expression(n.Field("value")), n.Field("field").Text(), lang.WantCallable), n.Field("field")
	case "generic_function":
		return x.callee(n.Field("function"))
	}
	return x.expression(n), node{}
}

func (x *extractor) path(n node, role lang.Role) lang.ExprID {
	return x.pathFrom(lang.Unknown, n, role)
}

// pathFrom reads a::b::c, which starts at prefix if that is known. Only its last name has the role.
func (x *extractor) pathFrom(prefix lang.ExprID, n node, role lang.Role) lang.ExprID {
	switch n.Kind() {
	case "scoped_identifier", "scoped_type_identifier":
		return x.member(x.pathFrom(prefix, bareType(n.Field("path")), lang.Uses), n.Field("name"), role)
	case "crate", "self", "super":
		if x.inline && n.Kind() == "super" {
			return x.Import("self")
		}
		return x.Import(n.Kind())
	case "identifier", "type_identifier":
		if prefix != lang.Unknown {
			return x.member(prefix, n, role)
		}
		if n.Text() == "Self" {
			return x.self
		}
		return x.Use(n.Text(), n.Span(), lang.WantAny, role)
	}
	return lang.Unknown
}

func (x *extractor) member(of lang.ExprID, name node, role lang.Role) lang.ExprID {
	member := x.Member(of, name.Text(), lang.WantAny)
	x.Refer(member, name.Span(), role)
	return member
}

// valueOfType returns a value of the type that n spells.
func (x *extractor) valueOfType(n node, role lang.Role) lang.ExprID {
	if n.Kind() == "reference_type" {
		return x.valueOfType(n.Field("type"), role)
	}
	for argument := range n.Field("type_arguments").Children() {
		x.valueOfType(argument, role)
	}
	return x.Instance(x.path(bareType(n), role))
}

// bareType takes away &, dyn, impl and type arguments.
func bareType(n node) node {
	switch n.Kind() {
	case "reference_type", "generic_type":
		return bareType(n.Field("type"))
	case "dynamic_type", "abstract_type":
		return bareType(n.Field("trait"))
	}
	return n
}

// bind declares a pattern's variables. Only a lone name has a known value.
func (x *extractor) bind(pattern node, value lang.ExprID) {
	switch {
	case pattern.FieldName() == "condition": // the guard of a match arm
		x.expression(pattern)
	case pattern.FieldName() == "type" || pattern.Kind() == "scoped_identifier":
		x.path(bareType(pattern), lang.Uses)
	case pattern.Kind() == "identifier" || pattern.Kind() == "shorthand_field_identifier":
		x.Local(pattern.Text(), value)
	default:
		for part := range pattern.Children() {
			x.bind(part, lang.Unknown)
		}
	}
}
