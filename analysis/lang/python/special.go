package python

import (
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

// This file records where syntax and built-in functions run special methods.

func isSpecial(name string) bool {
	return strings.HasPrefix(name, "__") && strings.HasSuffix(name, "__")
}

// iterated returns what a loop over an expression yields.
func (x *extractor) iterated(over node, async bool) lang.ExprID {
	of, method := x.expr(over), "__iter__"
	if async {
		method = "__aiter__"
	}
	x.Imply(of, method, over.Start())
	return x.element(of)
}

// entered returns what a with statement makes of a context manager.
func (x *extractor) entered(n node, async bool) lang.ExprID {
	manager, enter, exit := x.expr(n), "__enter__", "__exit__"
	if async {
		enter, exit = "__aenter__", "__aexit__"
	}
	x.Imply(manager, enter, n.Start())
	x.Imply(manager, exit, n.Start())
	return x.First(x.Invoke(manager, "__enter__"), x.Invoke(manager, "__aenter__"))
}

// operation reads a chain of operands with operators between them, and returns the first.
func (x *extractor) operation(n node) (first lang.ExprID) {
	var left lang.ExprID
	var operator node
	for child := range n.Tokens() {
		switch {
		case strings.HasPrefix(child.FieldName(), "operator"):
			operator = child
		case child.IsComment() || child.Kind() == "line_continuation":
		case !operator.Exists():
			first = x.expr(child)
			left = first
		default:
			right := x.expr(child)
			x.implyOperator(left, right, operator)
			left = right
		}
	}
	return first
}

func (x *extractor) implyOperator(left, right lang.ExprID, operator node) {
	onLeft, onRight := operatorMethods(operator.Kind())
	if onLeft != "" {
		x.Imply(left, onLeft, operator.Start())
	}
	if onRight != "" {
		x.Imply(right, onRight, operator.Start())
	}
	if operator.Kind() == "!=" {
		x.Imply(left, "__ne__", operator.Start())
	}
}

// operatorMethods returns the methods that an operator may run on its two operands.
func operatorMethods(operator string) (onLeft, onRight string) {
	switch operator {
	case "==", "!=":
		return "__eq__", "__eq__"
	case "<":
		return "__lt__", "__gt__"
	case ">":
		return "__gt__", "__lt__"
	case "<=":
		return "__le__", "__ge__"
	case ">=":
		return "__ge__", "__le__"
	case "in", "not in":
		return "", "__contains__"
	}
	if stem := arithmeticStem(operator); stem != "" {
		return "__" + stem + "__", "__r" + stem + "__"
	}
	return "", ""
}

func arithmeticStem(operator string) string {
	for _, row := range [...][2]string{
		{"+", "add"}, {"-", "sub"}, {"*", "mul"}, {"/", "truediv"}, {"//", "floordiv"}, {"%", "mod"}, {"**", "pow"},
		{"@", "matmul"}, {"&", "and"}, {"|", "or"}, {"^", "xor"}, {"<<", "lshift"}, {">>", "rshift"},
	} {
		if row[0] == operator {
			return row[1]
		}
	}
	return ""
}

func (x *extractor) augmentedAssignment(n node) {
	x.expr(n.Field("right"))
	var target lang.ExprID
	if left := n.Field("left"); left.Kind() == "subscript" {
		target = x.subscript(left, lang.Writes, "__getitem__", "__setitem__")
	} else {
		target = x.operand(left, lang.Writes)
	}
	operator := n.Field("operator")
	if stem := arithmeticStem(strings.TrimSuffix(operator.Kind(), "=")); stem != "" {
		x.Imply(target, "__i"+stem+"__", operator.Start())
		x.Imply(target, "__"+stem+"__", operator.Start())
	}
}

// unaryMethod returns the method that a node with one operand runs on it.
func unaryMethod(n node) string {
	switch {
	case n.Kind() == "not_operator":
		return "__bool__"
	case n.Kind() == "list_splat":
		return "__iter__"
	case n.Has("-"):
		return "__neg__"
	case n.Has("+"):
		return "__pos__"
	}
	return "__invert__"
}

// builtinMethod returns the method that a built-in function runs on its first argument, or "".
func builtinMethod(function string) string {
	switch function {
	case "len", "str", "repr", "iter", "next", "hash", "bool", "int", "float", "abs", "bytes", "format", "reversed", "round":
		return "__" + function + "__"
	case "list", "tuple", "set", "frozenset", "sorted", "enumerate", "zip", "sum", "any", "all":
		return "__iter__"
	case "print":
		return "__str__"
	}
	return ""
}

func (x *extractor) interpolation(n node) {
	method := "__str__"
	if n.Find("type_conversion").Text() == "!r" {
		method = "__repr__"
	}
	x.Imply(x.expr(n.Child(0)), method, n.Start())
	x.exprs(n.Find("format_specifier"))
}

func (x *extractor) deletion(target node) {
	switch target.Kind() {
	case "expression_list":
		for part := range target.Children() {
			x.deletion(part)
		}
	case "subscript":
		x.subscript(target, lang.Writes, "__delitem__")
	default:
		x.expr(target)
	}
}

// construction ties the current class to what building one runs and sets. A class
// with no __init__ may have one made from its annotated fields, as a dataclass has.
func (x *extractor) construction(variables []*variable, mayGenerate bool) {
	class := x.Current()
	for _, name := range [...]string{"__new__", "__post_init__"} {
		if id, ok := x.Defined(class, name); ok {
			x.Def(id).Flags &^= lang.Implicit
			x.Imply(x.Self(class), name, x.Def(id).NameAt)
		}
	}
	if _, written := x.Defined(class, "__init__"); written || !mayGenerate {
		return
	}
	for _, v := range variables {
		if def := x.Def(v.id); def.Parent == class && !def.Is(lang.Assigned) && v.annotated {
			x.InitialisedByType(v.id)
		}
	}
}
