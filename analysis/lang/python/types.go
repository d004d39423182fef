package python

import (
	"slices"
	"strings"
	"unicode"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

// annotation returns a value of the type that an annotation spells.
func (x *extractor) annotation(n node, role lang.Role) lang.ExprID {
	switch n.Kind() {
	case "type", "parenthesized_expression":
		return x.annotation(n.Child(0), role)
	case "none":
		return x.External(lang.Null)
	case "string":
		content := n.Find("string_content")
		return x.quoted(content.Text(), content.Start(), role)
	case "union_type", "binary_operator":
		return x.Union(x.annotations(slices.Collect(n.Children()), role)...)
	case "generic_type":
		return x.generic(n.Child(0), slices.Collect(n.Child(1).Children()), role)
	case "subscript":
		return x.generic(n.Child(0), slices.Collect(n.Children())[1:], role)
	case "member_type":
		return x.Instance(x.dotted(n.Text(), n.Start(), role))
	case "identifier", "attribute":
		if name := lastName(n); name == "Any" || name == "object" {
			return lang.Unknown
		} else if text := n.Text(); text == "str" || text == "bytes" {
			return x.External("str")
		} else if name == "Self" && x.inFunction() && x.function.class != lang.FileDef {
			return x.Self(x.function.class)
		}
	}
	return x.Instance(x.operand(n, role))
}

func (x *extractor) annotations(list []node, role lang.Role) []lang.ExprID {
	values := make([]lang.ExprID, len(list))
	for i, n := range list {
		values[i] = x.annotation(n, role)
	}
	return values
}

func (x *extractor) generic(head node, params []node, role lang.Role) lang.ExprID {
	name, argRole := lastName(head), role
	if role == lang.Extends {
		argRole = lang.Uses
	}
	switch {
	case name == "Literal" || len(params) == 0:
		return x.External("")
	case name == "Annotated":
		for _, metadata := range params[1:] {
			x.expr(metadata)
		}
		params = params[:1]
	case name == "Callable" && len(params) == 2:
		list := params[0]
		if list.Kind() == "type" {
			list = list.Child(0)
		}
		return x.Func(x.annotations(slices.Collect(list.Children()), argRole), 0, x.annotation(params[1], argRole), 0)
	}
	args := x.annotations(params, argRole)
	if name == "tuple" || name == "Tuple" {
		if params[len(params)-1].Text() != "..." {
			return x.Tuple(args...)
		}
		name = "List"
	}
	return x.applied(name, x.operand(head, role), args)
}

// applied returns a value of a generic type, which may be one of the standard library's.
func (x *extractor) applied(name string, head lang.ExprID, args []lang.ExprID) lang.ExprID {
	model := ""
	switch name {
	case "Optional", "Union":
		return x.Union(args...)
	case "Annotated", "ClassVar", "Final", "Required", "NotRequired", "Awaitable", "Coroutine", "InitVar":
		return args[len(args)-1]
	case "type", "Type":
		return x.TypeOf(args[0])
	case "List", "Set", "FrozenSet", "AbstractSet", "MutableSet", "Sequence", "MutableSequence", "Collection", "Deque", "deque", "Queue":
		model = "list"
	case "Dict", "Mapping", "MutableMapping", "DefaultDict", "defaultdict", "OrderedDict":
		model = "dict"
	case "Iterable", "Iterator", "Generator", "AsyncIterable", "AsyncIterator", "AsyncGenerator":
		model = "Iterator"
	case "ContextManager", "AbstractContextManager", "AsyncContextManager":
		model = "ContextManager"
	default:
		return x.Instance(head, args...)
	}
	return x.Instance(x.First(head, x.Builtin(model)), args...)
}

// quoted reads an annotation in a string: names, unions and subscripts.
func (x *extractor) quoted(text string, at uint32, role lang.Role) lang.ExprID {
	const longest = 400 // which also bounds the recursion
	if len(text) > longest {
		return lang.Unknown
	}
	if alternatives := x.quotedParts(text, '|', at, role); alternatives != nil {
		return x.Union(alternatives...)
	}
	trimmed := strings.TrimLeft(text, " ")
	at += uint32(len(text) - len(trimmed))
	name, inner, subscripted := strings.Cut(strings.TrimRight(trimmed, " "), "[")
	switch {
	case name == "" || name == "None" || strings.ContainsFunc(name, isNotInName):
		return lang.Unknown
	case !subscripted:
		return x.Instance(x.dotted(name, at, role))
	}
	inner, innerAt := strings.TrimSuffix(inner, "]"), at+uint32(len(name))+1
	args := x.quotedParts(inner, ',', innerAt, role)
	if args == nil {
		args = []lang.ExprID{x.quoted(inner, innerAt, role)}
	}
	return x.applied(name[strings.LastIndexByte(name, '.')+1:], x.dotted(name, at, role), args)
}

// quotedParts reads the parts between separators outside brackets, or returns nil if there is only one.
func (x *extractor) quotedParts(text string, separator byte, at uint32, role lang.Role) (parts []lang.ExprID) {
	depth, start := 0, 0
	for i := range len(text) {
		switch c := text[i]; {
		case c == '[':
			depth++
		case c == ']':
			depth--
		case c == separator && depth == 0:
			parts, start = append(parts, x.quoted(text[start:i], at+uint32(start), role)), i+1
		}
	}
	if parts == nil {
		return nil
	}
	return append(parts, x.quoted(text[start:], at+uint32(start), role))
}

func isNotInName(r rune) bool {
	return r != '.' && r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
}

// dotted returns the value of a name such as a.b.C that the grammar did not split.
func (x *extractor) dotted(text string, at uint32, role lang.Role) lang.ExprID {
	first, _, _ := strings.Cut(text, ".")
	value, refers := x.resolve(first)
	for part := range strings.SplitSeq(text[len(first):], ".") {
		if part != "" {
			value, refers = x.Member(value, part, lang.WantAny), true
		}
	}
	if refers {
		x.Refer(value, lang.Span{Start: at + uint32(strings.LastIndexByte(text, '.')+1), End: at + uint32(len(text))}, role)
	}
	return value
}

// nameIn returns the name that an expression such as a.b, b[T] or b(1) is about.
func nameIn(n node) node {
	switch n.Kind() {
	case "attribute":
		return n.Field("attribute")
	case "type", "generic_type", "subscript", "call", "constrained_type":
		return nameIn(n.Child(0))
	}
	return n
}

func lastName(n node) string { return nameIn(n).Text() }

// spellsType reports whether a value such as list[Order] can only be meant as an alias.
func spellsType(n node) bool {
	return n.Kind() == "subscript" &&
		slices.Contains([]string{"Annotated", "Optional", "Union", "Callable", "list", "List", "dict", "Dict", "tuple", "Tuple", "Iterable", "Sequence", "Mapping"}, lastName(n))
}

func (x *extractor) typeVar(name string, arguments node) {
	if x.typeVars == nil {
		x.typeVars = map[string]lang.ExprID{}
	}
	x.typeVars[name] = lang.Unknown
	for argument := range arguments.Children() {
		if argument.Field("name").Text() == "bound" {
			x.typeVars[name] = x.annotation(argument.Field("value"), lang.Uses)
		}
	}
}

// typeParams declares those in a definition's brackets, or else the module's type
// variables that its header mentions.
func (x *extractor) typeParams(owner lang.DefID, definition, header node) {
	var names []string
	var bounds []lang.ExprID
	for param := range definition.Field("type_parameters").Children() {
		names, bounds = append(names, lastName(param)), append(bounds, x.annotation(param.Find("constrained_type").Child(1), lang.Uses))
	}
	if len(names) == 0 && len(x.typeVars) > 0 {
		for n := range header.Descendants() {
			_, taken := x.Lookup(n.Text())
			if bound, ok := x.typeVars[n.Text()]; ok && !taken && !slices.Contains(names, n.Text()) {
				names, bounds = append(names, n.Text()), append(bounds, bound)
				x.Use(n.Text(), n.Span(), lang.WantAny, lang.Uses)
			}
		}
	}
	for i, param := range x.DeclareTypeParams(owner, names) {
		x.SetOperand(param, bounds[i])
	}
}
