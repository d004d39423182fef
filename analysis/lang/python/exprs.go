package python

import (
	"slices"
	"strconv"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

func (x *extractor) expr(n node) lang.ExprID { return x.operand(n, lang.Uses) }

// operand returns the value of an expression, and gives the name that it ends in a role.
func (x *extractor) operand(n node, role lang.Role) lang.ExprID {
	switch n.Kind() {
	case "":
	case "identifier", "attribute":
		value, name := x.named(n)
		if name.Exists() {
			x.Refer(value, name.Span(), role)
		}
		return value
	case "call":
		return x.call(n)
	case "subscript":
		return x.subscript(n, role, "__getitem__")
	case "string", "concatenated_string", "integer", "float", "true", "false":
		x.exprs(n)
		return x.External("")
	case "interpolation":
		x.interpolation(n)
	case "comparison_operator":
		x.operation(n)
		return x.External("")
	case "not_operator", "unary_operator", "list_splat":
		if x.Imply(x.expr(n.Child(0)), unaryMethod(n), n.Start()); n.Kind() == "not_operator" {
			return x.External("")
		}
	case "none":
		return x.External(lang.Null)
	case "parenthesized_expression", "await":
		return x.expr(n.Child(0))
	case "keyword_argument":
		x.expr(n.Field("value"))
	case "boolean_operator":
		if n.Has("and") {
			x.condition(n, true)
			return lang.Unknown
		}
		return x.Union(x.exprs(n)...)
	case "conditional_expression":
		var chosen lang.ExprID
		x.Narrowed(x.condition(n.Child(1), true), func() { chosen = x.expr(n.Child(0)) })
		return x.Union(chosen, x.expr(n.Child(2)))
	case "binary_operator":
		if first := x.operation(n); n.Has("+") || n.Has("|") || n.Has("%") {
			return first
		}
	case "tuple", "expression_list":
		return x.Tuple(x.exprs(n)...)
	case "list", "set":
		return x.Instance(x.Builtin("list"), x.sample(x.exprs(n)))
	case "dictionary":
		return x.Instance(x.Builtin("dict"), lang.Unknown, x.sample(x.exprs(n)))
	case "pair":
		x.expr(n.Field("key"))
		return x.expr(n.Field("value"))
	case "list_comprehension", "set_comprehension", "generator_expression":
		return x.Instance(x.Builtin("list"), x.comprehension(n))
	case "dictionary_comprehension":
		return x.Instance(x.Builtin("dict"), lang.Unknown, x.comprehension(n))
	case "lambda":
		return x.closure(n)
	case "named_expression":
		value := x.expr(n.Field("value"))
		x.assignName(n.Field("name"), value, lang.Unknown, node{}, lang.Span{})
		return value
	case "augmented_assignment":
		x.augmentedAssignment(n)
	case "yield":
		x.yield(n)
	case "function_definition", "class_definition", "decorated_definition", "block":
		x.statement(n, lang.Span{}) // within an error
	default:
		for child := range n.Children() {
			x.expr(child)
		}
	}
	return lang.Unknown
}

func (x *extractor) exprs(parent node) (values []lang.ExprID) {
	for child := range parent.Children() {
		values = append(values, x.expr(child))
	}
	return values
}

// sample stands for the elements of a literal, which may be a long table.
func (x *extractor) sample(elements []lang.ExprID) lang.ExprID {
	const enough = 12
	return x.Union(elements[:min(len(elements), enough)]...)
}

// named returns the value of a name or an attribute, and its node if it refers to a definition.
func (x *extractor) named(n node) (lang.ExprID, node) {
	if n.Kind() == "attribute" {
		of, name := x.expr(n.Field("object")), n.Field("attribute")
		if name.Text() == "__class__" {
			return x.TypeOf(of), node{}
		}
		return x.Member(of, name.Text(), lang.WantAny), name
	}
	value, refers := x.resolve(n.Text())
	if !refers {
		return value, node{}
	}
	return value, n
}

// resolve knows that a class's body sees its members, which its methods do not.
func (x *extractor) resolve(name string) (value lang.ExprID, refers bool) {
	if class := x.Current(); !x.inFunction() && !x.InScope(name) {
		if x.Def(class).Kind.IsCallable() {
			class = x.Def(class).Parent // in a decorator
		}
		if id, ok := x.Defined(class, name); ok && class != lang.FileDef && id != x.Current() {
			return x.DefExpr(id), true
		}
	}
	return x.Resolve(name, lang.WantAny)
}

func (x *extractor) call(n node) lang.ExprID {
	function, arguments := n.Field("function"), n.Field("arguments")
	if f := x.function; function.Text() == "super" && f != nil && f.class != lang.FileDef {
		x.exprs(arguments)
		return x.Super(f.class)
	}
	if lastName(function) == "cast" && arguments.Child(1).Exists() && function.Field("object").Text() != "self" {
		x.expr(function)
		x.expr(arguments.Child(1))
		return x.annotation(arguments.Child(0), lang.Uses)
	}
	var callee lang.ExprID
	var name node
	if kind := function.Kind(); kind == "identifier" || kind == "attribute" {
		callee, name = x.named(function)
	} else {
		callee = x.expr(function)
	}
	var args []lang.ExprID
	if arguments.Kind() == "argument_list" {
		args = x.exprs(arguments)
	} else {
		args = append(args, x.expr(arguments))
	}
	call := x.Call(callee, 0, args...)
	if name.Exists() {
		x.Refer(call, name.Span(), lang.Calls)
	} else {
		x.Imply(callee, "__call__", function.Start())
	}
	if method := builtinMethod(function.Text()); method != "" && len(args) > 0 {
		x.Imply(args[0], method, function.Start())
	}
	if text := function.Text(); len(args) == 1 && text == "type" {
		return x.TypeOf(args[0])
	} else if len(args) == 1 && slices.Contains([]string{"copy.copy", "copy.deepcopy", "deepcopy"}, text) {
		return args[0]
	}
	return call
}

func (x *extractor) subscript(n node, role lang.Role, methods ...string) lang.ExprID {
	of, index := x.operand(n.Field("value"), role), n.Field("subscript")
	for _, method := range methods {
		x.Imply(of, method, index.Start())
	}
	for child := range n.Children() {
		if child.FieldName() == "subscript" {
			x.expr(child)
		}
	}
	if index.Kind() == "slice" {
		return of
	}
	item := x.Invoke(of, "__getitem__")
	if position, err := strconv.Atoi(index.Text()); err == nil && position >= 0 {
		return x.First(x.Nth(of, position), item)
	}
	return item
}

// element returns what iterating over a value yields.
func (x *extractor) element(of lang.ExprID) lang.ExprID {
	return x.Invoke(x.Invoke(of, "__iter__"), "__next__")
}

func (x *extractor) comprehension(n node) (element lang.ExprID) {
	x.Scope(func() {
		for clause := range n.Children() {
			switch clause.Kind() {
			case "for_in_clause":
				x.assign(clause.Field("left"), x.iterated(clause.Field("right"), clause.Has("async")), lang.Unknown, node{}, lang.Span{})
			case "if_clause":
				for _, narrowing := range x.condition(clause.Child(0), true) {
					x.Local(narrowing.Name, narrowing.Value)
				}
			}
		}
		element = x.expr(n.Field("body"))
	})
	return element
}

func (x *extractor) yield(n node) {
	var value lang.ExprID
	if n.Has("from") {
		value = x.iterated(n.Child(0), false)
	} else {
		value = x.expr(n.Child(0))
	}
	if x.inFunction() {
		x.function.yields = append(x.function.yields, value)
	}
}
