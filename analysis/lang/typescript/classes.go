package typescript

import (
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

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
