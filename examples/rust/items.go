package rust

import (
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang/treesitter"
)

type node = treesitter.Node

type extractor struct {
	*lang.Builder
	bases  map[lang.DefID][]lang.ExprID // the traits that each of the file's types implements
	self   lang.ExprID                  // the type Self, in an impl block or a trait
	owner  string                       // its name, in an impl block
	inline bool                         // within mod name { ... }
}

func (x *extractor) items(list node) {
	var attributes string
	var attributesDoc lang.Span
	for item, doc := range list.Documented() {
		if attributes != "" {
			doc = attributesDoc
		}
		if item.Kind() == "attribute_item" {
			attributes, attributesDoc = attributes+item.Text(), doc
			continue
		}
		x.item(item, doc, strings.Contains(attributes, "test]"))
		attributes = ""
	}
}

func (x *extractor) item(n node, doc lang.Span, isTest bool) {
	switch n.Kind() {
	case "function_item", "function_signature_item":
		x.function(n, doc, isTest)
	case "struct_item":
		x.typeItem(n, lang.Struct, doc)
	case "enum_item":
		x.typeItem(n, lang.Enum, doc)
	case "trait_item":
		x.typeItem(n, lang.Interface, doc)
	case "field_declaration", "enum_variant":
		x.data(n, lang.Field, doc)
	case "const_item", "static_item":
		x.data(n, lang.Constant, doc)
	case "impl_item":
		x.impl(n)
	case "use_declaration":
		x.use(n.Field("argument"), lang.Unknown)
	case "mod_item":
		if body := n.Field("body"); body.Exists() {
			module := *x
			module.inline = true
			module.items(body)
		} else {
			x.Open(x.Import("self"), n.Field("name").Text())
		}
	}
}

func (x *extractor) define(n node, kind lang.Kind, doc lang.Span) lang.DefID {
	d := n.Decl(n.Field("name"), kind, doc)
	d.Owner, d.BodyAt = x.owner, n.Field("body").Start()
	if n.Has("visibility_modifier") || n.Kind() == "enum_variant" || x.Def(x.Current()).Kind == lang.Interface {
		d.Flags |= lang.Public
	}
	return x.Define(d)
}

func (x *extractor) typeItem(n node, kind lang.Kind, doc lang.Span) {
	id := x.define(n, kind, doc)
	body := *x
	body.self = x.DefExpr(id)
	x.Within(id, func() { body.items(n.Field("body")) })
}

func (x *extractor) data(n node, kind lang.Kind, doc lang.Span) {
	id := x.define(n, kind, doc)
	x.Within(id, func() {
		x.SetType(id, x.valueOfType(n.Field("type"), lang.Uses))
		x.expression(n.Field("value"))
	})
}

// impl makes its items members of a type that is declared apart from them.
func (x *extractor) impl(n node) {
	name := bareType(n.Field("type"))
	block := *x
	block.self, block.owner = x.path(name, lang.Uses), name.Text()
	if last := name.Field("name"); last.Exists() {
		block.owner = last.Text()
	}
	mark := x.Mark()
	trait := x.path(bareType(n.Field("trait")), lang.Implements)
	if id, ok := x.Defined(lang.FileDef, block.owner); ok && trait != lang.Unknown {
		x.Attribute(mark, id)
		x.bases[id] = append(x.bases[id], x.Instance(trait))
		x.SetBases(id, x.bases[id])
	}
	block.items(n.Field("body"))
}

func (x *extractor) function(n node, doc lang.Span, isTest bool) {
	kind := lang.Function
	if isTest {
		kind = lang.Test
	} else if x.self != lang.Unknown {
		kind = lang.Method
	}
	id := x.define(n, kind, doc)
	x.Within(id, func() {
		var params []lang.ExprID
		for param := range n.Field("parameters").Children() {
			if param.Kind() == "parameter" {
				value := x.valueOfType(param.Field("type"), lang.Consumes)
				x.bind(param.Field("pattern"), value)
				params = append(params, value)
			}
		}
		x.SetType(id, x.Func(params, len(params), x.valueOfType(n.Field("return_type"), lang.Produces), 0))
		x.expression(n.Field("body"))
	})
}

// use reads one branch of a use declaration. prefix is the path before its braces, if any.
func (x *extractor) use(n node, prefix lang.ExprID) {
	switch n.Kind() {
	case "use_list":
		for branch := range n.Children() {
			x.use(branch, prefix)
		}
	case "scoped_use_list":
		x.use(n.Field("list"), x.pathFrom(prefix, n.Field("path"), lang.ImportsIt))
	case "use_wildcard":
		module := x.pathFrom(prefix, n.Child(0), lang.ImportsIt)
		x.Open(module, "")
		x.Alias(lang.Wildcard, module)
	case "use_as_clause":
		x.Alias(n.Field("alias").Text(), x.pathFrom(prefix, n.Field("path"), lang.ImportsIt))
	case "scoped_identifier":
		x.Alias(n.Field("name").Text(), x.pathFrom(prefix, n, lang.ImportsIt))
	case "identifier":
		x.Alias(n.Text(), x.pathFrom(prefix, n, lang.ImportsIt))
	}
}
