package typescript

import (
	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
	"github.com/ctx-lsp/ctx-lsp/internal/terms"
)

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

func (x *extractor) object(n node, expected lang.ExprID) lang.ExprID {
	var fields []lang.ExprID
	for property, doc := range n.Documented() {
		fields = append(fields, x.property(property, doc, expected))
	}
	return x.Record(fields...)
}

func (x *extractor) property(n node, doc lang.Span, of lang.ExprID) lang.ExprID {
	key, value := n.Field("key"), n.Field("value")
	switch n.Kind() {
	case "spread_element":
		return x.Field("", x.expr(n.Child(0)))
	case "method_definition":
		name := unquoted(n.Field("name"))
		method := x.namedExpression(n, doc, x.memberOf(of, name))
		if n.Has("get") {
			method = x.Call(method, 0)
		}
		return x.Field(name, method)
	case "shorthand_property_identifier":
		key, value = n, n
	}
	name, expected := unquoted(key), lang.Unknown
	if key.Kind() == "computed_property_name" || name == "" {
		x.expr(key)
		name = indexed
	}
	if name != indexed {
		x.Refer(x.memberOf(of, name), lang.Span{Start: key.Start(), End: key.Start()}, lang.Initialises)
	}
	if takesContext(value) {
		expected = x.memberOf(of, name)
	}
	return x.Field(name, x.value(value, expected))
}

// jsxElement reads a component as a call of it.
func (x *extractor) jsxElement(n node) {
	props := lang.Unknown
	if tag := n.Field("name"); terms.IsCapitalised(tag.Text()) || tag.Kind() == "member_expression" {
		component, name := x.named(tag, lang.WantCallable)
		if props = x.Param(component, 0); name.Exists() {
			x.Refer(x.Call(component, 0), name.Span(), lang.Calls)
		}
	}
	for attribute := range n.Children() {
		prop := lang.Unknown
		if name := attribute.Child(0); attribute.Kind() == "jsx_attribute" {
			prop = x.memberOf(props, name.Text())
			x.Refer(prop, name.Span(), lang.Initialises)
		}
		if value := attribute.Child(1).Child(0); attribute.Kind() == "jsx_attribute" && isFunction(value) {
			x.value(value, prop)
		} else if attribute.FieldName() != "name" {
			x.expr(attribute)
		}
	}
}
