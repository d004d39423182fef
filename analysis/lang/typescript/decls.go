package typescript

import (
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

// A place is the statement that a declaration stands in.
type place struct {
	whole               node
	doc                 lang.Span
	exported, isDefault bool
}

func (p place) decl(name node, kind lang.Kind) lang.Decl {
	d := p.whole.Decl(name, kind, p.doc)
	if p.exported {
		d.Flags |= lang.Public
	}
	return d
}

// definesSymbols reports whether declarations here are members of a module or a type, and not local names.
func (x *extractor) definesSymbols() bool { return x.function == nil }

// declaration reads a statement if it declares something, and reports whether it does.
func (x *extractor) declaration(n node, at place) bool {
	name := n.Field("name")
	var id lang.DefID
	switch n.Kind() {
	case "ambient_declaration":
		if global := n.Find("global"); global.Exists() {
			x.Open(x.DefExpr(x.defineNamespace(global, n.Child(0), at)), "")
			return true
		}
		at.exported = at.exported || x.Current() != lang.FileDef
		return x.declaration(n.Child(0), at)
	case "lexical_declaration", "variable_declaration":
		for declarator := range n.Children() {
			x.declarator(declarator, n.Has("const"), at)
		}
		return true
	case "function_declaration", "generator_function_declaration", "function_signature":
		switch {
		case x.definesSymbols():
			id = x.defineValue(n, at.decl(name, lang.Function))
		case x.CanNest():
			id = x.defineNested(n, at.decl(name, lang.Function), lang.Unknown)
		default:
			x.initialise(name.Text(), lang.Binding{Value: x.closure(n, lang.Unknown)})
			return true
		}
	case "class_declaration", "abstract_class_declaration":
		d := at.decl(name, lang.Class)
		if n.Has("decorator") || at.whole.Has("decorator") {
			d.Flags |= lang.Annotated
		}
		if !x.definesSymbols() && x.CanNest() {
			d.Flags |= lang.Nested
		}
		id = x.defineClass(n, d)
	case "interface_declaration", "type_alias_declaration":
		id = x.defineType(n, at.decl(name, lang.Interface))
	case "enum_declaration":
		id = x.defineEnum(n, at.decl(name, lang.Enum))
	case "internal_module", "module":
		id = x.defineNamespace(name, n.Field("body"), at)
	default:
		return false
	}
	if x.publish(id, at); !x.definesSymbols() {
		x.initialise(name.Text(), lang.Binding{Value: x.DefExpr(id), Refers: x.Def(id).Is(lang.Nested)})
	}
	return true
}

func (x *extractor) define(d lang.Decl, body node) lang.DefID {
	if d.BodyAt = body.Start(); !x.definesSymbols() && d.Kind.IsType() && d.Flags&lang.Nested == 0 {
		d.Flags |= lang.Hidden
	}
	return x.Define(d)
}

// defineValue defines a function or a class that stands at the top level.
func (x *extractor) defineValue(n node, d lang.Decl) lang.DefID {
	if n.Kind() == "class" {
		return x.defineClass(n, d)
	}
	return x.defineFunction(n, d, lang.Unknown)
}

func (x *extractor) declarator(n node, constant bool, at place) {
	name, value := n.Field("name"), n.Field("value")
	if isRequire(value) {
		x.bindPattern(name, x.expr(value), func(name node, value lang.ExprID) { x.bindImport(name, value) })
		return
	}
	if !x.definesSymbols() {
		if function := nestedValue(n); function.Exists() && x.CanNest() {
			x.nestedVariable(n, function, at)
			return
		}
		declared := x.typeExpr(n.Field("type"), lang.Uses)
		initial := x.value(value, declared)
		if n.Field("type").Exists() {
			initial = declared
		}
		if statement := at.whole.Text(); strings.HasPrefix(statement, "using ") || strings.HasPrefix(statement, "await using ") {
			x.dispose(initial, name)
		}
		x.bindPattern(name, initial, func(name node, value lang.ExprID) {
			x.initialise(name.Text(), lang.Binding{Value: value, Declared: n.Field("type").Exists()})
		})
		return
	}
	kind := lang.Variable
	if constant {
		kind = lang.Constant
	}
	if name.Kind() == "identifier" {
		x.publish(x.defineVariable(n, at.decl(name, kind)), at)
		return
	}
	x.bindPattern(name, x.expr(value), func(name node, value lang.ExprID) {
		id := x.Define(at.decl(name, kind))
		x.SetType(id, value)
		x.publish(id, at)
	})
}

// defineVariable defines a variable or a field, which counts as a function or a class if it holds one.
func (x *extractor) defineVariable(n node, d lang.Decl) lang.DefID {
	annotation, value := n.Field("type"), unwrapped(n.Field("value"))
	if value.Kind() == "class" {
		return x.defineClass(value, d)
	}
	mark := x.Mark()
	declared := x.typeExpr(annotation, lang.Uses)
	var id lang.DefID
	if isFunction(value) {
		if d.Kind == lang.Field {
			d.Kind = lang.Method
		} else {
			d.Kind = lang.Function
		}
		id = x.defineFunction(value, d, declared)
	} else {
		id = x.Define(d)
		x.SetType(id, x.initialValue(id, n.Field("value"), declared))
	}
	if x.Attribute(mark, id); annotation.Exists() {
		x.SetType(id, declared)
	}
	return id
}

func (x *extractor) initialValue(id lang.DefID, n node, declared lang.ExprID) (value lang.ExprID) {
	// In var app = module.exports = {}, importers get the variable, with all that is attached to it later.
	for x.Current() == lang.FileDef && n.Kind() == "assignment_expression" && strings.HasSuffix(n.Field("left").Text(), "exports") {
		if n.Field("left").Text() == "module.exports" {
			x.Export(wholeModule, x.DefExpr(id))
			x.Export(lang.Wildcard, x.DefExpr(id))
			x.Def(id).Flags |= lang.Public
		}
		n = n.Field("right")
	}
	x.Within(id, func() {
		if object := unwrapped(n); object.Kind() == "object" && x.definesSymbols() {
			value = x.First(x.assertedType(n), x.objectOfSymbols(object, declared, ""))
		} else {
			value = x.value(n, declared)
		}
	})
	return value
}

func (x *extractor) defineNamespace(title, body node, at place) lang.DefID {
	d := at.decl(title, lang.Namespace)
	if title.Kind() == "string" {
		d.Name, d.NameAt = unquoted(title), d.NameAt+1
	} else if title.Kind() == "global" {
		d.KeyName = "declare global" // Node's global is another thing.
	}
	// These add to what the compiler or a package declares, so no import leads here.
	if title.Kind() == "string" || title.Kind() == "global" || d.Name == "JSX" {
		d.Flags |= lang.Annotated
	}
	id := x.define(d, body)
	x.Within(id, func() {
		declaredNames(body, func(name node, _ bool) { x.bindImport(name, x.Member(x.DefExpr(id), name.Text(), lang.WantAny)) })
		x.statements(body)
	})
	return id
}
