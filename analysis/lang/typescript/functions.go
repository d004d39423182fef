package typescript

import (
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
	"github.com/ctx-lsp/ctx-lsp/internal/terms"
)

// A function is what is known of the one being read.
type function struct {
	expected        lang.ExprID // of what it returns
	returns, yields []lang.ExprID
}

func isFunction(n node) bool {
	switch n.Kind() {
	case "arrow_function", "function_expression", "function", "generator_function", "method_definition":
		return true
	}
	return false
}

// defineFunction defines a function or a method. Its overloads, and a getter
// with its setter, make one symbol.
func (x *extractor) defineFunction(n node, d lang.Decl, expected lang.ExprID) lang.DefID {
	body := n.Field("body")
	id, continues := x.Defined(x.Current(), d.Name)
	if d.Flags&lang.Nested != 0 {
		id = x.lastFunction
		continues = x.Def(id).Parent == x.Current() && len(x.signatures[id]) > 0 && x.NameOf(id) == d.Name
	}
	if continues = continues && x.continuesIn(id, d); continues {
		x.Def(id).Span.End = d.Span.End
	} else {
		id = x.define(d, body)
	}
	if d.Kind == lang.Function && n.Kind() != "method_definition" && n.Kind() != "arrow_function" {
		defer x.enterInstance(id)()
		if !x.untyped || !terms.IsCapitalised(d.Name) { // or else a constructor from before classes
			x.this, x.class = lang.Unknown, lang.FileDef
		}
	}
	var signature lang.ExprID
	x.Within(id, func() { signature = x.signatureAndBody(n, id, expected) })
	switch {
	case n.Has("set"):
		x.SetType(id, x.First(x.Def(id).Type, x.Param(signature, 0)))
	case n.Has("get"):
		x.SetType(id, x.Call(signature, 0))
	case !body.Exists() || len(x.signatures[id]) == 0: // callers do not see the implementation's signature
		x.SetType(id, x.Overloads(append(x.signatures[id], signature)...))
	}
	if x.lastFunction = id; !body.Exists() {
		x.signatures[id] = append(x.signatures[id], signature)
	} else {
		delete(x.signatures, id)
	}
	return id
}

func (x *extractor) continuesIn(earlier lang.DefID, d lang.Decl) bool {
	def := x.Def(earlier)
	if def.Kind != d.Kind || def.Is(lang.Static) != (d.Flags&lang.Static != 0) || d.Owner != "" {
		return false
	}
	// A setter far from its getter stays apart, or the symbol would swallow what lies between.
	return len(x.signatures[earlier]) > 0 || def.Is(lang.Property) && earlier == x.lastFunction
}

// closure reads a function that is no symbol.
func (x *extractor) closure(n node, expected lang.ExprID) (value lang.ExprID) {
	this, class := x.this, x.class
	if n.Field("body").Exists() && n.Kind() != "arrow_function" && n.Kind() != "class_static_block" {
		x.this, x.class = lang.Unknown, lang.FileDef
	}
	x.Scope(func() {
		if name := n.Field("name"); name.Exists() && n.Kind() == "function_expression" {
			x.Local(name.Text(), lang.Unknown)
		}
		x.Branch(func() { value = x.signatureAndBody(n, lang.FileDef, expected) })
	})
	x.this, x.class = this, class
	return value
}

// signatureAndBody reads any function or function type in the current scope.
// The owner, if any, gets its type parameters.
func (x *extractor) signatureAndBody(n node, owner lang.DefID, expected lang.ExprID) lang.ExprID {
	outer, this := x.function, x.this
	f := &function{}
	x.function = f
	defer func() { x.function, x.this = outer, this }()

	x.typeParams(owner, n)
	params, required, flags := x.parameters(n, expected)
	annotation := n.Field("return_type")
	if !annotation.Exists() {
		annotation = n.Field("type")
	}
	result := x.typeExpr(annotation, lang.Produces)
	if f.expected = result; result == lang.Unknown && expected != lang.Unknown {
		f.expected = x.Call(expected, 0)
	}
	switch body := n.Field("body"); body.Kind() {
	case "":
		return x.Func(params, required, result, flags)
	case "statement_block":
		x.block(body)
	default:
		f.returns = append(f.returns, x.value(body, f.expected))
	}
	switch {
	case annotation.Exists():
	case n.Has("*"):
		result = x.Instance(x.Builtin("Iterable"), x.Union(f.yields...))
	case n.Has("async"):
		result = x.Instance(x.Builtin("Promise"), x.awaited(x.Union(f.returns...)))
	default:
		result = x.Union(f.returns...)
	}
	if expected != lang.Unknown {
		flags |= lang.Lambda
	}
	return x.Func(params, required, result, flags)
}

func (x *extractor) parameters(n node, expected lang.ExprID) (params []lang.ExprID, required int, flags lang.ExprFlags) {
	if only := n.Field("parameter"); only.Exists() {
		value := x.Param(expected, 0)
		x.Local(only.Text(), value)
		return []lang.ExprID{value}, 1, 0
	}
	for param := range n.Field("parameters").Children() {
		x.decorators(param)
		pattern, annotation := param.Field("pattern"), param.Field("type")
		value := x.typeExpr(annotation, lang.Consumes)
		initial := x.value(param.Field("value"), value)
		switch {
		case pattern.Kind() == "this":
			x.this = value
			continue
		case !annotation.Exists():
			value = x.First(x.Param(expected, len(params)), initial)
		}
		if pattern.Kind() == "rest_pattern" {
			params, flags, pattern = append(params, x.element(value)), lang.Variadic, pattern.Child(0)
		} else if params = append(params, value); param.Kind() == "required_parameter" && !param.Field("value").Exists() {
			required = len(params)
		}
		x.bindPattern(pattern, value, func(name node, value lang.ExprID) {
			x.Bind(name.Text(), lang.Binding{Value: value, Declared: annotation.Exists()})
		})
		if (param.Has("accessibility_modifier") || param.Has("readonly")) && x.class != lang.FileDef {
			x.SetType(x.DefineIn(x.class, memberDecl(param, pattern, lang.Field, lang.Span{})), value)
		}
	}
	return params, required, flags
}

func (x *extractor) typeParams(owner lang.DefID, n node) {
	list := slices.Collect(n.Field("type_parameters").Children())
	names := make([]string, len(list))
	for i, param := range list {
		names[i] = param.Field("name").Text()
	}
	if owner == lang.FileDef && len(list) > 0 {
		// An unnamed function's parameters belong to a definition made for them.
		owner = x.Define(lang.Decl{Name: "<>", Kind: lang.Function, Flags: lang.Hidden})
	}
	for i, param := range x.DeclareTypeParams(owner, names) {
		x.SetOperand(param, x.First(x.typeExpr(list[i].Field("constraint"), lang.Uses), x.typeExpr(list[i].Field("value"), lang.Uses)))
	}
}

// bindPattern passes each name in a pattern, with its part of the value, to bind.
func (x *extractor) bindPattern(pattern node, value lang.ExprID, bind func(name node, value lang.ExprID)) {
	switch pattern.Kind() {
	case "identifier", "shorthand_property_identifier_pattern":
		bind(pattern, value)
	case "assignment_pattern", "object_assignment_pattern":
		x.bindPattern(pattern.Field("left"), x.First(value, x.expr(pattern.Field("right"))), bind)
	case "rest_pattern":
		x.bindPattern(pattern.Child(0), value, bind)
	case "array_pattern":
		position, end := 0, pattern.Start()
		for part := range pattern.Children() {
			// Counting commas also counts the elements that are skipped.
			position += strings.Count(pattern.Text()[end-pattern.Start():part.Start()-pattern.Start()], ",")
			if end = part.Span().End; part.Kind() == "rest_pattern" {
				x.bindPattern(part, value, bind)
			} else {
				x.bindPattern(part, x.First(x.Nth(value, position), x.element(value)), bind)
			}
		}
	case "object_pattern":
		for part := range pattern.Children() {
			x.bindProperty(part, value, bind)
		}
	}
}

func (x *extractor) bindProperty(part node, of lang.ExprID, bind func(name node, value lang.ExprID)) {
	key, target := part, part
	switch part.Kind() {
	case "rest_pattern":
		x.bindPattern(part, of, bind)
		return
	case "pair_pattern":
		key, target = part.Field("key"), part.Field("value")
	case "object_assignment_pattern":
		key = part.Field("left")
	}
	member := x.memberOf(of, unquoted(key))
	x.Refer(member, key.Span(), lang.Uses)
	x.bindPattern(target, member, bind)
}

// patternNames visits the names that a pattern binds.
func patternNames(pattern node, visit func(name node)) {
	switch pattern.Kind() {
	case "identifier", "shorthand_property_identifier_pattern":
		visit(pattern)
	case "assignment_pattern", "object_assignment_pattern":
		patternNames(pattern.Field("left"), visit)
	case "pair_pattern":
		patternNames(pattern.Field("value"), visit)
	default:
		for part := range pattern.Children() {
			patternNames(part, visit)
		}
	}
}
