package python

import (
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

// A variable of a module or a class holds any of the values it is ever given.
type variable struct {
	id                  lang.DefID
	declared, inherited lang.ExprID
	values              []lang.ExprID
	annotated           bool
}

// bindAssigned binds the names that a function assigns anywhere, which are local throughout.
func (x *extractor) bindAssigned(block node) {
	for n := range block.Children() {
		name := node{}
		switch n.Kind() {
		case "global_statement", "nonlocal_statement":
			for global := range n.Children() {
				x.function.globals = append(x.function.globals, global.Text())
			}
		case "expression_statement":
			if n.Child(0).Kind() == "assignment" {
				name = n.Child(0).Field("left")
			}
		case "function_definition", "class_definition":
			name = n.Field("name")
		case "decorated_definition":
			name = n.Field("definition").Field("name")
		case "block", "if_statement", "elif_clause", "else_clause", "for_statement", "while_statement",
			"try_statement", "except_clause", "finally_clause", "with_statement":
			x.bindAssigned(n)
		}
		switch {
		case name.Kind() != "identifier" || x.InScope(name.Text()) || slices.Contains(x.function.globals, name.Text()):
		case n.Kind() != "expression_statement" && x.CanNest():
			x.Bind(name.Text(), lang.Binding{Value: x.Forward(), Refers: true})
		default:
			x.Local(name.Text(), lang.Unknown)
		}
	}
}

// assignName stores a value under a bare name. The statement is absent where the name is a loop's or the like.
func (x *extractor) assignName(name node, value, declared lang.ExprID, statement node, doc lang.Span) {
	text := name.Text()
	switch {
	case x.inFunction() && slices.Contains(x.function.globals, text):
		if !x.Assign(text, value) {
			x.Use(text, name.Span(), lang.WantAny, lang.Writes)
			if id, ok := x.Defined(lang.FileDef, text); ok && x.assigned[id] != nil {
				x.assigned[id].values = append(x.assigned[id].values, value)
			}
		}
	case !x.inFunction() && statement.Exists():
		x.assignMember(x.Current(), name, value, declared, statement, doc)
	case declared != lang.Unknown:
		x.Bind(text, lang.Binding{Value: declared, Declared: true})
	case x.InScope(text):
		if earlier, _ := x.Lookup(text); earlier.Refers { // later uses of the name no longer say so
			x.Refer(earlier.Value, name.Span(), lang.Uses)
		}
		x.Assign(text, value)
	default:
		x.Local(text, value)
	}
}

// assignMember stores a value in a module or a class. The first assignment defines it.
func (x *extractor) assignMember(parent lang.DefID, name node, value, declared lang.ExprID, statement node, doc lang.Span) {
	id, defined := x.Defined(parent, name.Text())
	if defined && x.Def(id).Kind != lang.Alias && x.assigned[id] == nil {
		return // as in f = decorate(f), which is still f to its callers
	}
	if x.assigned[id] == nil {
		d := statement.Decl(name, lang.Field, doc)
		if parent == lang.FileDef {
			if d.Kind = lang.Variable; strings.ToUpper(d.Name) == d.Name {
				d.Kind = lang.Constant
			}
		}
		d.Flags |= x.conditional
		id = x.define(parent, d)
		x.assigned[id] = &variable{id: id}
		x.variables = append(x.variables, x.assigned[id])
		if parent != lang.FileDef {
			x.assigned[id].inherited = x.Member(x.Super(parent), d.Name, lang.WantAny)
		}
	}
	v := x.assigned[id]
	v.annotated = v.annotated || statement.Field("type").Exists()
	v.values, v.declared = append(v.values, value), x.First(v.declared, declared)
}
