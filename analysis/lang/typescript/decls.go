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
		id = x.defineNamespace(n, at.decl(name, lang.Namespace))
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

// objectOfSymbols reads an object literal whose functions are symbols.
func (x *extractor) objectOfSymbols(n node, expected lang.ExprID, owner string) lang.ExprID {
	self := x.Forward()
	if owner == "" {
		this, class := x.this, x.class
		x.this, x.class = self, lang.FileDef
		defer func() { x.this, x.class = this, class }()
	}
	var fields []lang.ExprID
	for property, doc := range n.Documented() {
		name, value := property.Field("key"), unwrapped(property.Field("value"))
		if property.Kind() == "method_definition" {
			name, value = property.Field("name"), property
		}
		if !isFunction(value) && !holdsFunctions(value) {
			fields = append(fields, x.property(property, doc, expected))
			continue
		}
		d := memberDecl(property, name, lang.Method, doc)
		if d.Owner = owner; owner == "" && x.Current() == lang.FileDef {
			d.Kind, d.KeyName = lang.Function, "."+d.Name // a property is no top-level name
		}
		var id lang.DefID
		if wanted := x.memberOf(expected, d.Name); isFunction(value) {
			id = x.defineFunction(value, d, wanted)
			x.fulfil(id, wanted)
		} else {
			d.Kind = lang.Field
			id = x.Define(d)
			x.SetType(id, x.initialValue(id, value, wanted))
		}
		fields = append(fields, x.Field(d.Name, x.DefExpr(id)))
	}
	x.SetOperand(self, x.Record(fields...))
	return self
}

// fulfil ties a function of an object literal to the member that the object's type has for it.
func (x *extractor) fulfil(id lang.DefID, member lang.ExprID) {
	at := x.Def(id).NameAt
	x.Within(id, func() { x.Refer(member, lang.Span{Start: at, End: at}, lang.Fulfils) })
}

func holdsFunctions(object node) bool {
	if object.Kind() == "object" {
		for property := range object.Children() {
			if value := property.Field("value"); isFunction(property) || isFunction(value) || holdsFunctions(value) {
				return true
			}
		}
	}
	return false
}

func memberDecl(n, name node, kind lang.Kind, doc lang.Span) lang.Decl {
	d := n.Decl(name, kind, doc)
	if d.Name = unquoted(name); name.Kind() == "string" {
		d.NameAt++
	}
	if modifier := n.Find("accessibility_modifier").Text(); modifier == "private" || strings.HasPrefix(d.Name, "#") {
		d.Flags |= lang.Private
	} else {
		d.Flags |= lang.Public
	}
	if n.Has("static") {
		d.Flags |= lang.Static
	}
	if n.Has("get") || n.Has("set") {
		d.Flags |= lang.Property
	}
	if n.Has("override_modifier") {
		d.Flags |= lang.Overriding
	}
	if n.Has("decorator") {
		d.Flags |= lang.Annotated
	}
	if d.Name == "toString" || d.Name == "toJSON" || d.Name == "valueOf" || d.Name == "then" || strings.HasPrefix(d.Name, "[Symbol.") {
		d.Flags |= lang.Implicit
	}
	return d
}

// computedName reads the key of a member such as [key]: T.
func (x *extractor) computedName(member node) {
	if name := member.Field("name"); name.Kind() == "computed_property_name" {
		x.expr(name)
	}
}

func (x *extractor) decorators(n node) {
	for child := range n.Children() {
		if child.Kind() == "decorator" {
			x.expr(child)
		}
	}
}

func (x *extractor) defineClass(n node, d lang.Decl) lang.DefID {
	d.Kind = lang.Class
	id := x.define(d, n.Field("body"))
	x.Within(id, func() {
		x.decorators(n)
		x.typeParams(id, n)
		var bases []lang.ExprID
		for clause := range n.Find("class_heritage").Children() {
			if clause.Kind() == "extends_clause" {
				base := x.operand(clause.Field("value"), lang.Unknown, lang.Extends)
				bases = append(bases, x.Instance(base, x.typeExprs(clause.Field("type_arguments"), lang.Uses)...))
			} else {
				bases = append(bases, x.typeExprs(clause, lang.Implements)...)
			}
		}
		x.SetBases(id, bases)
		x.members(id, n.Field("body"))
	})
	return id
}

// defineType defines an interface or an alias. An alias of an object type has members like an interface.
func (x *extractor) defineType(n node, d lang.Decl) lang.DefID {
	body := n.Field("body")
	d.Flags |= lang.TypeOnly
	if value := n.Field("value"); value.Kind() == "object_type" {
		d.Kind, body = lang.Type, value
	} else if value.Exists() {
		d.Kind, d.Flags = lang.Type, d.Flags|lang.Transparent
	}
	id := x.define(d, body)
	x.Within(id, func() {
		x.typeParams(id, n)
		x.SetBases(id, x.typeExprs(n.Find("extends_type_clause"), lang.Extends))
		if body.Exists() {
			x.members(id, body)
		} else {
			x.SetType(id, x.typeExpr(n.Field("value"), lang.Uses))
		}
	})
	return id
}

func (x *extractor) members(owner lang.DefID, body node) {
	defer x.enterInstance(owner)()
	outer := x.function
	x.function = nil
	defer func() { x.function = outer }()

	var decorated place // decorators stand before a method, and not in it
	mark := x.Mark()
	for n, doc := range body.Documented() {
		if n.Kind() == "decorator" {
			if x.expr(n); !decorated.whole.Exists() {
				decorated = place{whole: n, doc: doc}
			}
			continue
		}
		if x.this = x.Self(owner); n.Has("static") {
			x.this = x.TypeOf(x.this)
		}
		x.computedName(n)
		d := memberDecl(n, n.Field("name"), lang.Method, doc)
		if decorated.whole.Exists() {
			d.Span.Start, d.Doc, d.Flags = decorated.whole.Start(), decorated.doc, d.Flags|lang.Annotated
		}
		if id, ok := x.member(n, d); ok {
			x.Attribute(mark, id)
		}
		decorated, mark = place{}, x.Mark()
	}
}

func (x *extractor) member(n node, d lang.Decl) (lang.DefID, bool) {
	switch n.Kind() {
	case "method_definition", "method_signature", "abstract_method_signature":
		if d.Name == constructor {
			d.Kind = lang.Constructor
		}
		return x.defineFunction(n, d, lang.Unknown), true
	case "call_signature":
		d.Name = lang.CallMember
		return x.defineFunction(n, d, lang.Unknown), true
	case "construct_signature":
		d.Name = constructMember
		return x.defineFunction(n, d, lang.Unknown), true
	case "index_signature":
		d.Name, d.Kind = indexed, lang.Field
		return x.defineVariable(n, d), true
	case "public_field_definition", "property_signature":
		x.decorators(n)
		d.Kind = lang.Field
		id := x.defineVariable(n, d)
		if n.Kind() == "property_signature" && n.Field("type").Child(0).Kind() == "function_type" {
			x.Def(id).Kind = lang.Method
		}
		return id, true
	}
	x.closure(n, lang.Unknown) // a static block
	return 0, false
}

func (x *extractor) defineEnum(n node, d lang.Decl) lang.DefID {
	id := x.define(d, n.Field("body"))
	x.Within(id, func() {
		for member, doc := range n.Field("body").Documented() {
			name := member
			if member.Kind() == "enum_assignment" {
				name = member.Field("name")
				x.expr(member.Field("value"))
			}
			x.SetType(x.Define(memberDecl(member, name, lang.Field, doc)), x.External(""))
		}
	})
	return id
}

func (x *extractor) defineNamespace(n node, d lang.Decl) lang.DefID {
	if n.Field("name").Kind() == "string" {
		d.Name, d.NameAt = unquoted(n.Field("name")), d.NameAt+1
	}
	id := x.define(d, n.Field("body"))
	x.Within(id, func() {
		declaredNames(n.Field("body"), func(name node, _ bool) { x.bindImport(name, x.Member(x.DefExpr(id), name.Text(), lang.WantAny)) })
		x.statements(n.Field("body"))
	})
	return id
}
