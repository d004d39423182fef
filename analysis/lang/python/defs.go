package python

import (
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

type extractor struct {
	*lang.Builder
	hasTests    bool
	conditional lang.Flags // set under an if or a try
	function    *function  // nil in the body of a module or a class

	exported  []string // from __all__
	topLevel  []lang.DefID
	typeVars  map[string]lang.ExprID // to their bounds
	variables []*variable
	assigned  map[lang.DefID]*variable
}

func (x *extractor) module(root node) {
	x.assigned = map[lang.DefID]*variable{}
	x.Def(lang.FileDef).Doc = docstring(root).Span()
	x.block(root)
	for _, v := range x.variables {
		x.SetType(v.id, x.First(v.declared, x.Union(v.values...), v.inherited))
	}
	if x.exported != nil {
		for _, id := range x.topLevel {
			if !slices.Contains(x.exported, x.NameOf(id)) {
				x.Def(id).Flags &^= lang.Public
			}
		}
	}
}

func docstring(block node) node {
	if first := block.Child(0); first.Kind() == "expression_statement" && first.Child(0).Kind() == "string" {
		return first.Child(0)
	}
	return node{}
}

func (x *extractor) define(parent lang.DefID, d lang.Decl) lang.DefID {
	if !strings.HasPrefix(d.Name, "_") || strings.HasSuffix(d.Name, "__") {
		d.Flags |= lang.Public
	} else if strings.HasPrefix(d.Name, "__") && x.Def(parent).Kind.IsType() {
		d.Flags |= lang.Private // Python puts the class's name before it.
	}
	if d.Kind == lang.Field && x.inFunction() {
		return x.DefineAssigned(parent, d)
	}
	id := x.DefineIn(parent, d)
	if parent == lang.FileDef {
		x.topLevel = append(x.topLevel, id)
	}
	return id
}

// definition reads a def or a class, which whole holds together with its decorators.
func (x *extractor) definition(whole node, comment lang.Span) {
	n := whole
	if whole.Kind() == "decorated_definition" {
		n = whole.Field("definition")
	}
	body := n.Field("body")
	d := whole.Decl(n.Field("name"), lang.Function, comment)
	d.Flags |= x.conditional | decoratorFlags(whole)
	if doc := docstring(body); doc.Exists() {
		d.Doc = doc.Span()
	}
	for part := range n.Children() {
		if part.FieldName() != "body" {
			d.BodyAt = part.Span().End
		}
	}
	switch {
	case n.Kind() == "class_definition":
		x.Def(x.class(whole, n, d)).Signature.Start = n.Start()
	case x.inFunction() && x.CanNest():
		x.Def(x.nestedDef(whole, n, d)).Signature.Start = n.Start()
	case x.inFunction():
		x.decorators(whole)
		x.assignName(n.Field("name"), x.closure(n), lang.Unknown, n, lang.Span{})
	default:
		x.Def(x.functionDef(whole, n, d)).Signature.Start = n.Start()
	}
}

// decoratorFlags tells the standard library's decorators, which hand a definition
// to no one, from all others.
func decoratorFlags(whole node) (flags lang.Flags) {
	for decorator := range whole.Children() {
		if decorator.Kind() != "decorator" {
			continue
		}
		switch lastName(decorator.Child(0)) {
		case "override":
			flags |= lang.Overriding
		case "property", "cached_property", "setter", "getter", "deleter", "staticmethod", "classmethod", "abstractmethod",
			"overload", "final", "deprecated", "wraps", "cache", "lru_cache", "contextmanager", "asynccontextmanager",
			"dataclass", "total_ordering", "unique", "runtime_checkable":
		default:
			flags |= lang.Annotated
		}
	}
	return flags
}

func (x *extractor) decorators(whole node) {
	for decorator := range whole.Children() {
		if decorator.Kind() == "decorator" {
			x.expr(decorator.Child(0))
		}
	}
}

func (x *extractor) class(whole, n node, d lang.Decl) lang.DefID {
	if d.Kind = lang.Class; x.inFunction() {
		d.Flags |= lang.Nested
	}
	id := x.define(x.Current(), d)
	if x.inFunction() {
		x.bindNested(whole, n.Field("name"), id)
	}
	outer, conditional := x.function, x.conditional
	x.Within(id, func() {
		x.decorators(whole)
		x.typeParams(id, n, n.Field("superclasses"))
		var bases []lang.ExprID
		for base := range n.Field("superclasses").Children() {
			if base.Kind() == "keyword_argument" {
				x.expr(base)
			} else if name := lastName(base); name != "object" && name != "Generic" && name != "Protocol" && name != "ABC" {
				bases = append(bases, x.annotation(base, lang.Extends))
			}
		}
		x.SetBases(id, bases)
		x.function, x.conditional = nil, 0
		x.requestMarkedFixtures(whole, lang.FileDef)
		earlier := len(x.variables)
		x.block(n.Field("body"))
		x.construction(x.variables[earlier:], len(bases) > 0 || whole != n)
	})
	x.function, x.conditional = outer, conditional
	return id
}
