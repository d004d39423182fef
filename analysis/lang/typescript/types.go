package typescript

import "github.com/ctx-lsp/ctx-lsp/analysis/lang"

// typeExpr returns a value of the type that a node spells.
func (x *extractor) typeExpr(n node, role lang.Role) lang.ExprID {
	switch n.Kind() {
	case "":
	case "type_annotation", "parenthesized_type", "readonly_type", "optional_type", "constraint", "default_type",
		"opting_type_annotation", "omitting_type_annotation", "adding_type_annotation":
		return x.typeExpr(n.Child(0), role)
	case "required_parameter", "optional_parameter":
		return x.typeExpr(n.Field("type"), role)
	case "predefined_type":
		if text := n.Text(); text != "any" && text != "unknown" && text != "object" {
			return x.External("")
		}
	case "literal_type", "template_literal_type":
		return x.External("")
	case "this_type":
		return x.this
	case "type_identifier", "nested_type_identifier":
		return x.Instance(x.typeName(n, role))
	case "generic_type":
		return x.generic(n, role)
	case "array_type":
		return x.Instance(x.Builtin("Array"), x.typeExpr(n.Child(0), role))
	case "tuple_type":
		return x.Tuple(x.typeExprs(n, role)...)
	case "union_type":
		return x.Union(x.alternative(n.Child(0), role), x.alternative(n.Child(1), role))
	case "intersection_type":
		// A record prefers its later fields.
		left, right := x.typeExpr(n.Child(0), role), x.typeExpr(n.Child(1), role)
		return x.Record(x.Field("", right), x.Field("", left))
	case "conditional_type":
		x.typeExpr(n.Field("left"), lang.Uses)
		x.typeExpr(n.Field("right"), lang.Uses)
		return x.Union(x.typeExpr(n.Field("consequence"), role), x.typeExpr(n.Field("alternative"), role))
	case "object_type":
		return x.objectType(n, role)
	case "function_type":
		return x.closure(n, lang.Unknown)
	case "constructor_type":
		return x.Record(x.Field(constructMember, x.closure(n, lang.Unknown)))
	case "type_query":
		return x.expr(n.Child(0))
	case "lookup_type":
		index := n.Child(1)
		if x.typeExpr(index, lang.Uses); index.Kind() == "literal_type" {
			index = index.Child(0)
		}
		return x.index(x.typeExpr(n.Child(0), lang.Uses), index)
	default:
		x.typeExprs(n, lang.Uses)
	}
	return lang.Unknown
}

// alternative keeps the primitives of a union, whose members may rival the others'.
func (x *extractor) alternative(n node, role lang.Role) lang.ExprID {
	if text := n.Text(); text == "string" || text == "number" {
		return x.External(text)
	}
	return x.typeExpr(n, role)
}

func (x *extractor) typeExprs(parent node, role lang.Role) (values []lang.ExprID) {
	for child := range parent.Children() {
		values = append(values, x.typeExpr(child, role))
	}
	return values
}

func (x *extractor) typeName(n node, role lang.Role) lang.ExprID {
	if n.Kind() != "nested_type_identifier" {
		return x.Use(n.Text(), n.Span(), lang.WantType, role)
	}
	module, _ := x.named(n.Field("module"), lang.WantAny)
	member := x.Member(module, n.Field("name").Text(), lang.WantType)
	x.Refer(member, n.Field("name").Span(), role)
	return member
}

func (x *extractor) generic(n node, role lang.Role) lang.ExprID {
	argRole := role
	if role == lang.Extends || role == lang.Implements {
		argRole = lang.Uses
	}
	name, args := n.Field("name"), x.typeExprs(n.Field("type_arguments"), argRole)
	if len(args) == 1 {
		switch name.Text() {
		case "ReturnType":
			return x.Call(args[0], 0)
		case "InstanceType":
			return x.First(x.Invoke(args[0], constructMember), x.Instance(args[0]))
		case "Awaited":
			return x.awaited(args[0])
		}
	}
	return x.Instance(x.typeName(name, role), args...)
}

func (x *extractor) objectType(n node, role lang.Role) lang.ExprID {
	var fields []lang.ExprID
	for member := range n.Children() {
		x.computedName(member)
		name, value := unquoted(member.Field("name")), lang.Unknown
		switch member.Kind() {
		case "property_signature":
			value = x.typeExpr(member.Field("type"), role)
		case "index_signature":
			name, value = indexed, x.typeExpr(member.Field("type"), role)
		case "call_signature":
			name, value = lang.CallMember, x.closure(member, lang.Unknown)
		case "construct_signature":
			name, value = constructMember, x.closure(member, lang.Unknown)
		case "method_signature":
			value = x.closure(member, lang.Unknown)
		}
		fields = append(fields, x.Field(name, value))
	}
	return x.Record(fields...)
}
