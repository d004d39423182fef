package typescript

import (
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

// wholeModule is the export that module.exports = x and export = x make.
const wholeModule = "="

type extractor struct {
	*lang.Builder
	moduleName string // which names an anonymous default export
	untyped    bool   // JavaScript, where assigning to this.x declares it

	function     *function // nil outside any
	this         lang.ExprID
	class        lang.DefID                   // what this is an instance of, or zero
	exported     []string                     // local names
	signatures   map[lang.DefID][]lang.ExprID // of functions whose body is still to come
	lastFunction lang.DefID
}

func (x *extractor) file(root node) {
	x.signatures = map[lang.DefID][]lang.ExprID{}
	for n := range root.Children() {
		if n.Kind() == "import_statement" {
			x.importStatement(n)
		}
	}
	x.statements(root)
	for _, name := range x.exported {
		if id, ok := x.Defined(lang.FileDef, name); ok {
			x.Def(id).Flags |= lang.Public
		}
	}
}

func unquoted(n node) string {
	if n.Kind() == "string" || n.Kind() == "template_string" {
		return strings.Trim(n.Text(), "'\"`")
	}
	return n.Text()
}

func (x *extractor) module(source node) lang.ExprID {
	module := x.Import(unquoted(source))
	x.Refer(module, source.Span(), lang.ImportsIt)
	return module
}

// required returns what require gives for a module.
func (x *extractor) required(module lang.ExprID) lang.ExprID {
	return x.First(x.Member(module, wholeModule, lang.WantAny), module)
}

func (x *extractor) imported(module lang.ExprID, name string) lang.ExprID {
	member := x.Member(module, name, lang.WantAny)
	if name == "default" {
		return x.First(member, x.required(module))
	}
	return member
}

func (x *extractor) bindImport(name node, value lang.ExprID) {
	x.Bind(name.Text(), lang.Binding{Value: value, Refers: true})
}

func (x *extractor) importStatement(n node) {
	if clause := n.Find("import_require_clause"); clause.Exists() {
		x.bindImport(clause.Child(0), x.required(x.module(clause.Field("source"))))
		return
	}
	module := x.module(n.Field("source"))
	for part := range n.Find("import_clause").Children() {
		switch part.Kind() {
		case "identifier":
			x.bindImport(part, x.imported(module, "default"))
		case "namespace_import":
			x.bindImport(part.Child(0), module)
		case "named_imports":
			for specifier := range part.Children() {
				name, local := specifierNames(specifier)
				value := x.imported(module, unquoted(name))
				x.Refer(value, name.Span(), lang.ImportsIt)
				x.bindImport(local, value)
			}
		}
	}
}

func specifierNames(specifier node) (name, alias node) {
	if name, alias = specifier.Field("name"), specifier.Field("alias"); !alias.Exists() {
		return name, name
	}
	return name, alias
}

// isRequire reports whether a value is require("x"), or a member of it.
func isRequire(n node) bool {
	for n.Kind() == "member_expression" {
		n = n.Field("object")
	}
	return n.Kind() == "call_expression" && n.Field("function").Text() == "require"
}

func (x *extractor) exportStatement(n node, doc lang.Span) {
	at := place{whole: n, doc: doc, exported: true, isDefault: n.Has("default")}
	if declaration := n.Field("declaration"); declaration.Exists() {
		x.declaration(declaration, at)
		x.decorators(n)
		return
	}
	if x.Current() != lang.FileDef {
		return
	}
	source, clause := n.Field("source"), n.Find("export_clause")
	module := lang.Unknown
	if source.Exists() {
		module = x.module(source)
	}
	switch {
	case at.isDefault:
		x.exportValue("default", n.Field("value"), at)
	case n.Has("="):
		x.exportValue(wholeModule, n.Child(0), at)
	case n.Has("namespace_export"):
		x.Export(unquoted(n.Find("namespace_export").Child(0)), module)
	case !clause.Exists():
		x.Export(lang.Wildcard, module)
	}
	for specifier := range clause.Children() {
		name, alias := specifierNames(specifier)
		value := x.imported(module, unquoted(name))
		if !source.Exists() {
			value, _ = x.Resolve(name.Text(), lang.WantAny)
			x.exported = append(x.exported, name.Text())
		}
		x.Refer(value, name.Span(), lang.ImportsIt)
		x.Export(unquoted(alias), value)
	}
}

// exportValue exports an expression under a name. A function or a class becomes a symbol.
func (x *extractor) exportValue(name string, n node, at place) lang.ExprID {
	n = unwrapped(n)
	var value lang.ExprID
	switch {
	case isFunction(n) || n.Kind() == "class":
		d := at.decl(n.Field("name"), lang.Function)
		if d.Name == "" {
			d.Name, d.KeyName, d.Flags = x.moduleName, "."+name, lang.Public
		}
		value = x.DefExpr(x.defineValue(n, d))
	case n.Kind() == "object":
		value = x.objectOfSymbols(n, lang.Unknown, "")
		for property := range n.Children() {
			x.exported = append(x.exported, property.Text(), property.Field("value").Text())
		}
	case n.Kind() == "identifier":
		value = x.operand(n, lang.Unknown, lang.ImportsIt)
		x.exported = append(x.exported, n.Text())
	case name == "default" || name == wholeModule && !isRequire(n):
		d := at.decl(node{}, lang.Constant)
		d.Name, d.KeyName, d.Flags = x.moduleName, "."+name, lang.Public
		id := x.Define(d)
		x.SetType(id, x.initialValue(id, n, lang.Unknown))
		value = x.DefExpr(id)
	default:
		value = x.expr(n)
	}
	if x.Export(name, value); name == wholeModule {
		x.Export(lang.Wildcard, value)
	}
	return value
}

// publish makes a definition visible to importers, if its place says so.
func (x *extractor) publish(id lang.DefID, at place) {
	switch {
	case !at.exported || x.Current() != lang.FileDef:
	case at.isDefault:
		x.Export("default", x.DefExpr(id))
	default:
		x.Export(x.NameOf(id), x.DefExpr(id))
	}
}

// topLevelAssignment reads what CommonJS and prototypes define by assigning: exports.f,
// module.exports, Type.prototype.f and object.f. It reports whether n is one of those.
func (x *extractor) topLevelAssignment(n node, at place) (lang.ExprID, bool) {
	left, right := n.Field("left"), unwrapped(n.Field("right"))
	object, name := left.Field("object").Text(), left.Field("property")
	at.exported = true
	switch {
	case n.Kind() != "assignment_expression":
	case left.Text() == "exports" && right.Kind() == "assignment_expression":
		return x.topLevelAssignment(right, at)
	case left.Text() == "module.exports":
		for right.Field("left").Text() == "exports" {
			right = right.Field("right")
		}
		return x.exportValue(wholeModule, right, at), true
	case (object == "exports" || object == "module.exports") && (isFunction(right) || right.Kind() == "class"):
		d := at.decl(name, lang.Function)
		d.KeyName = "." + d.Name
		id := x.defineValue(right, d)
		x.publish(id, at)
		return x.DefExpr(id), true
	case object == "exports" || object == "module.exports":
		return x.exportValue(name.Text(), right, at), true
	default:
		return x.attach(strings.TrimSuffix(object, ".prototype"), name, right, at)
	}
	return lang.Unknown, false
}

// attach defines a function, or an object of them, as a member of a top-level definition.
func (x *extractor) attach(owner string, name, value node, at place) (lang.ExprID, bool) {
	id, defined := x.Defined(lang.FileDef, owner)
	wholePrototype := name.Text() == "prototype" && value.Kind() == "object"
	if !defined || !name.Exists() || !wholePrototype && !isFunction(value) {
		return lang.Unknown, false
	}
	if def := x.Def(id); def.Kind.IsData() && def.Bases == lang.Unknown {
		x.SetBases(id, []lang.ExprID{x.Union(def.Type, x.Record())})
	}
	defer x.enterInstance(id)()
	if wholePrototype {
		return x.objectOfSymbols(value, lang.Unknown, owner), true
	}
	d := at.decl(name, lang.Method)
	d.Owner = owner
	return x.DefExpr(x.defineFunction(value, d, lang.Unknown)), true
}

// enterInstance makes this an instance of a definition, until the returned function is called.
func (x *extractor) enterInstance(id lang.DefID) (leave func()) {
	this, class := x.this, x.class
	x.this, x.class = x.Self(id), id
	return func() { x.this, x.class = this, class }
}
