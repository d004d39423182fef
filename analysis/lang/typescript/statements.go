package typescript

import (
	"slices"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

func (x *extractor) statements(parent node) {
	for n, doc := range parent.Documented() {
		x.statement(n, doc)
	}
}

// block reads statements in a scope of their own, in which each declaration is visible from the start.
func (x *extractor) block(n node) {
	outer := x.function
	if outer == nil {
		x.function = &function{}
	}
	x.Scope(func() {
		declaredNames(n, func(name node, nests bool) {
			x.Bind(name.Text(), lang.Binding{Value: x.Forward(), Refers: nests && x.CanNest()})
		})
		x.statements(n)
	})
	x.function = outer
}

// initialise gives a local name its first value, also for the code that used it earlier.
func (x *extractor) initialise(name string, binding lang.Binding) {
	if early, _ := x.Lookup(name); x.InScope(name) && x.IsOpenForward(early.Value) {
		x.SetOperand(early.Value, binding.Value)
	}
	x.Bind(name, binding)
}

// declaredNames visits the names that the statements of a block declare, and says
// which are those of functions and classes.
func declaredNames(block node, visit func(name node, nests bool)) {
	for n := range block.Children() {
		switch n.Kind() {
		case "export_statement", "ambient_declaration":
			declaredNames(n, visit)
		case "lexical_declaration", "variable_declaration":
			for declarator := range n.Children() {
				patternNames(declarator.Field("name"), func(name node) { visit(name, nestedValue(declarator).Exists()) })
			}
		case "function_declaration", "generator_function_declaration", "function_signature", "class_declaration", "abstract_class_declaration":
			visit(n.Field("name"), true)
		case "interface_declaration", "type_alias_declaration", "enum_declaration":
			visit(n.Field("name"), false)
		}
	}
}

func (x *extractor) statement(n node, doc lang.Span) {
	switch n.Kind() {
	case "", "import_statement", "break_statement", "continue_statement":
	case "export_statement":
		x.exportStatement(n, doc)
	case "expression_statement":
		x.expressionStatement(n, doc)
	case "statement_block", "switch_body", "for_statement":
		x.Branch(func() { x.block(n) })
	case "return_statement":
		if f := x.function; f != nil {
			f.returns = append(f.returns, x.value(n.Child(0), f.expected))
		}
	case "if_statement", "while_statement":
		narrowings := x.condition(n.Field("condition"))
		x.Narrowed(narrowings, func() { x.statement(n.Child(1), lang.Span{}) })
		x.Branch(func() { x.statement(n.Field("alternative"), lang.Span{}) })
	case "for_in_statement":
		x.Scope(func() {
			item := x.External("")
			if n.Has("of") {
				item = x.iterated(n.Field("right"), n.Has("await"))
			} else {
				x.expr(n.Field("right"))
			}
			x.bindPattern(n.Field("left"), item, func(name node, value lang.ExprID) { x.Local(name.Text(), value) })
			x.Branch(func() { x.statement(n.Field("body"), lang.Span{}) })
		})
	case "catch_clause":
		x.Scope(func() {
			patternNames(n.Field("parameter"), func(name node) { x.Local(name.Text(), lang.Unknown) })
			x.statement(n.Field("body"), lang.Span{})
		})
	case "else_clause", "try_statement", "finally_clause", "switch_statement", "do_statement", "labeled_statement":
		x.statements(n)
	case "switch_case", "switch_default":
		x.Branch(func() { x.statements(n) })
	default:
		if !x.declaration(n, place{whole: n, doc: doc}) {
			x.expr(n)
		}
	}
}

func (x *extractor) expressionStatement(n node, doc lang.Span) {
	inner, at := n.Child(0), place{whole: n, doc: doc}
	if x.declaration(inner, at) || x.test(inner, at) {
		return
	}
	if x.Current() == lang.FileDef && x.definesSymbols() {
		if _, ok := x.topLevelAssignment(inner, at); ok {
			return
		}
		// A file that is wrapped in a function, which is called at once, is a module all the same.
		call := unwrapped(inner)
		if wrapper := unwrapped(call.Field("function")); isFunction(wrapper) && wrapper.Field("body").Kind() == "statement_block" {
			x.expr(call.Field("arguments"))
			x.Scope(func() {
				x.parameters(wrapper, lang.Unknown)
				x.statements(wrapper.Field("body"))
			})
			return
		}
	}
	x.expr(inner)
}

// test defines a call such as it("adds", () => {}) as a test, and reports whether it is one.
func (x *extractor) test(call node, at place) bool {
	if kind := x.Def(x.Current()).Kind; call.Kind() != "call_expression" || kind != lang.File && kind != lang.Test {
		return false
	}
	callee, args := call.Field("function"), call.Field("arguments")
	for callee.Kind() == "member_expression" || callee.Kind() == "call_expression" {
		callee = callee.Child(0)
	}
	title := args.Child(0)
	if !slices.Contains([]string{"describe", "it", "test", "suite", "context"}, callee.Text()) ||
		title.Kind() != "string" && title.Kind() != "template_string" || !args.Child(1).Exists() {
		return false
	}
	d := at.decl(title, lang.Test)
	d.Name, d.NameAt, d.BodyAt = unquoted(title), d.NameAt+1, title.Span().End
	x.Within(x.Define(d), func() { x.expr(call) })
	return true
}

// condition reads a test, and returns what instanceof shows if it holds.
func (x *extractor) condition(n node) []lang.Narrowing {
	switch left := n.Field("left"); {
	case n.Kind() == "parenthesized_expression":
		return x.condition(n.Child(0))
	case n.Kind() != "binary_expression":
	case n.Has("&&"):
		narrowings := x.condition(left)
		x.Narrowed(narrowings, func() { narrowings = append(narrowings, x.condition(n.Field("right"))...) })
		return narrowings
	case n.Has("instanceof") && left.Kind() == "identifier":
		x.expr(left)
		return []lang.Narrowing{{Name: left.Text(), Value: x.Instance(x.expr(n.Field("right")))}}
	}
	x.expr(n)
	return nil
}
