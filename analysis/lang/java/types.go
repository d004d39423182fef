package java

import (
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
	"github.com/ctx-lsp/ctx-lsp/internal/terms"
)

// typeExpr returns a value of the type that a node spells.
func (x *extractor) typeExpr(n node, role lang.Role) lang.ExprID {
	switch n.Kind() {
	case "integral_type", "floating_point_type", "boolean_type", "void_type":
		return x.External(n.Text())
	case "type_identifier", "scoped_type_identifier", "identifier":
		return x.Instance(x.referToType(n, role))
	case "generic_type":
		argRole := role
		if role == lang.Extends || role == lang.Implements {
			argRole = lang.Uses
		}
		return x.Instance(x.referToType(n.Child(0), role), x.typeExprs(n.Find("type_arguments"), argRole)...)
	case "array_type":
		return x.withDimensions(x.typeExpr(n.Field("element"), role), n)
	case "annotated_type", "wildcard":
		bound := x.Instance(x.Builtin("Object"))
		for child := range n.Children() {
			if value := x.typeExpr(child, role); value != lang.Unknown {
				bound = value
			}
		}
		return bound
	}
	return lang.Unknown
}

func (x *extractor) typeExprs(parent node, role lang.Role) (values []lang.ExprID) {
	for child := range parent.Children() {
		values = append(values, x.typeExpr(child, role))
	}
	return values
}

func (x *extractor) referToType(n node, role lang.Role) lang.ExprID {
	value, name := x.typeName(n)
	if name.Exists() {
		x.Refer(value, name.Span(), role)
	}
	return value
}

// typeName returns the type that a name means, and its last part if that refers to a definition.
func (x *extractor) typeName(n node) (lang.ExprID, node) {
	switch n.Kind() {
	case "generic_type":
		return x.typeName(n.Child(0))
	case "scoped_type_identifier":
		var name node
		for name = range n.Children() {
		}
		if module, ok := x.packageIn(n.Child(0), name); ok {
			return x.Member(module, name.Text(), lang.WantType), name
		}
		return x.Member(x.referToType(n.Child(0), lang.Uses), name.Text(), lang.WantType), name
	}
	value, refers := x.Resolve(n.Text(), lang.WantType)
	if !refers {
		return value, node{}
	}
	return value, n
}

// packageIn recognises the a.b of a.b.Type by convention, since only the class path could say.
func (x *extractor) packageIn(qualifier, name node) (lang.ExprID, bool) {
	text := qualifier.Text()
	isPackage := terms.IsCapitalised(name.Text()) && !strings.ContainsFunc(text, func(r rune) bool {
		return r != '.' && r != '_' && (r < 'a' || r > 'z') && (r < '0' || r > '9')
	})
	first, _, dotted := strings.Cut(text, ".")
	if _, local := x.Lookup(first); !isPackage || local || first == "this" || !dotted && qualifier.Kind() != "type_identifier" {
		return lang.Unknown, false
	}
	return x.Import(text), true
}

// withDimensions applies the brackets that a node has, as in int a[][].
func (x *extractor) withDimensions(element lang.ExprID, n node) lang.ExprID {
	for child := range n.Children() {
		switch child.Kind() {
		case "dimensions":
			element = x.arrayOf(element, strings.Count(child.Text(), "["))
		case "dimensions_expr":
			x.expr(child)
			element = x.arrayOf(element, 1)
		}
	}
	return element
}

func (x *extractor) arrayOf(element lang.ExprID, dimensions int) lang.ExprID {
	for range dimensions {
		element = x.Instance(x.Builtin(arrayType), element)
	}
	return element
}

func (x *extractor) elementOf(array lang.ExprID) lang.ExprID {
	return x.Member(array, "_element", lang.WantValue)
}

func (x *extractor) stringType() lang.ExprID {
	return x.Instance(x.Member(x.Import("java.lang"), "String", lang.WantType))
}
