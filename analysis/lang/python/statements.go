package python

import (
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

func (x *extractor) block(block node) {
	for statement, comment := range block.Documented() {
		x.statement(statement, comment)
	}
}

func (x *extractor) statement(n node, comment lang.Span) {
	switch n.Kind() {
	case "expression_statement":
		for child := range n.Children() {
			if child.Kind() == "assignment" {
				x.assignmentStatement(child, comment)
			} else {
				x.expr(child)
			}
		}
	case "function_definition", "class_definition", "decorated_definition":
		x.definition(n, comment)
	case "import_statement", "import_from_statement":
		x.importStatement(n)
	case "return_statement":
		if value := x.expr(n.Child(0)); x.inFunction() {
			x.function.returns = append(x.function.returns, value)
		}
	case "if_statement", "elif_clause", "while_statement":
		x.ifStatement(n)
	case "for_statement":
		x.assign(n.Field("left"), x.iterated(n.Field("right"), n.Has("async")), lang.Unknown, node{}, lang.Span{})
		x.branch(nil, n.Field("body"))
		x.statement(n.Field("alternative"), lang.Span{})
	case "with_statement":
		x.withStatement(n)
	case "try_statement", "except_clause", "except_group_clause", "finally_clause", "else_clause", "match_statement", "case_clause":
		for child := range n.Children() {
			x.statement(child, lang.Span{})
		}
	case "block":
		x.branch(nil, n)
	case "as_pattern":
		x.assign(n.Field("alias").Child(0), x.caught(n.Child(0)), lang.Unknown, node{}, lang.Span{})
	case "case_pattern":
		x.casePattern(n)
	case "type_alias_statement":
		x.assignName(nameIn(n.Child(0)), x.annotation(n.Child(1), lang.Uses), lang.Unknown, n, comment)
	case "assert_statement":
		for _, narrowing := range x.condition(n.Child(0), true) {
			x.Assign(narrowing.Name, narrowing.Value)
		}
		x.expr(n.Child(1))
	case "delete_statement":
		x.deletion(n.Child(0))
	case "global_statement", "nonlocal_statement", "future_import_statement":
	default:
		x.expr(n)
	}
}

func (x *extractor) branch(narrowings []lang.Narrowing, block node) {
	outer := x.conditional
	x.conditional = lang.Conditional
	x.Narrowed(narrowings, func() { x.block(block) })
	x.conditional = outer
}

func (x *extractor) ifStatement(n node) {
	narrowings := x.condition(n.Field("condition"), true)
	for child := range n.Children() {
		if child.Kind() == "block" {
			x.branch(narrowings, child)
		} else if child.FieldName() == "alternative" {
			x.statement(child, lang.Span{})
		}
	}
}

// condition reads a test, and returns what isinstance shows if it comes out as given.
func (x *extractor) condition(n node, outcome bool) []lang.Narrowing {
	switch {
	case n.Kind() == "boolean_operator" && n.Has("and") && outcome:
		narrowings := x.condition(n.Field("left"), true)
		x.Narrowed(narrowings, func() { narrowings = append(narrowings, x.condition(n.Field("right"), true)...) })
		return narrowings
	case n.Kind() == "call" && n.Field("function").Text() == "isinstance" && outcome:
		args := n.Field("arguments")
		if subject := args.Child(0); subject.Kind() == "identifier" {
			x.expr(subject)
			return []lang.Narrowing{{Name: subject.Text(), Value: x.caught(args.Child(1))}}
		}
	}
	if value := x.expr(n); n.Kind() == "identifier" || n.Kind() == "attribute" {
		x.Imply(value, "__bool__", n.Start())
	}
	return nil
}

// caught returns a value of a class, or of any in a tuple of them.
func (x *extractor) caught(classes node) lang.ExprID {
	if classes.Kind() != "tuple" {
		return x.Instance(x.expr(classes))
	}
	var values []lang.ExprID
	for class := range classes.Children() {
		values = append(values, x.caught(class))
	}
	return x.Union(values...)
}

func (x *extractor) withStatement(n node) {
	for item := range n.Find("with_clause").Children() {
		value := item.Field("value")
		if value.Kind() != "as_pattern" {
			x.entered(value, n.Has("async"))
			continue
		}
		x.assign(value.Field("alias").Child(0), x.entered(value.Child(0), n.Has("async")), lang.Unknown, node{}, lang.Span{})
	}
	x.block(n.Field("body"))
}

// casePattern binds what a pattern captures, and returns the value that it matches.
func (x *extractor) casePattern(n node) lang.ExprID {
	matched := lang.Unknown
	for child := range n.Children() {
		switch {
		case child.Kind() == "dotted_name" && (n.Kind() == "class_pattern" || child.Child(1).Exists()):
			matched = x.Instance(x.dotted(child.Text(), child.Start(), lang.Uses))
		case child.Kind() == "dotted_name" || child.Kind() == "identifier" && n.Kind() != "keyword_pattern":
			x.Local(child.Text(), matched)
		case n.Kind() == "class_pattern":
			x.casePattern(child)
		default:
			matched = x.casePattern(child)
		}
	}
	return matched
}

func (x *extractor) assignmentStatement(n node, comment lang.Span) {
	mark, left := x.Mark(), n.Field("left")
	x.assignment(n, n, comment)
	if x.inFunction() || left.Kind() != "identifier" {
		return
	}
	if id, ok := x.Defined(x.Current(), left.Text()); ok && x.Def(id).NameAt == left.Start() {
		x.Attribute(mark, id)
	}
	switch right := n.Field("right"); {
	case left.Text() == "__all__" && (right.Kind() == "list" || right.Kind() == "tuple"):
		for item := range right.Children() {
			x.exported = append(x.exported, strings.Trim(item.Text(), `"'`))
		}
	case right.Kind() == "call" && lastName(right.Field("function")) == "TypeVar":
		x.typeVar(left.Text(), right.Field("arguments"))
	}
}

func (x *extractor) assignment(n, statement node, comment lang.Span) (value lang.ExprID) {
	declared := x.annotation(n.Field("type"), lang.Uses)
	switch right := n.Field("right"); {
	case right.Kind() == "assignment":
		value = x.assignment(right, statement, comment)
	case lastName(n.Field("type")) == "TypeAlias" || !x.inFunction() && spellsType(right):
		value, declared = x.annotation(right, lang.Uses), lang.Unknown
	default:
		value = x.expr(right)
	}
	x.assign(n.Field("left"), value, declared, statement, comment)
	return value
}

func (x *extractor) assign(target node, value, declared lang.ExprID, statement node, doc lang.Span) {
	switch target.Kind() {
	case "identifier":
		x.assignName(target, value, declared, statement, doc)
	case "pattern_list", "tuple_pattern", "list_pattern", "tuple", "list":
		x.Imply(value, "__iter__", target.Start())
		i := 0
		for part := range target.Children() {
			x.assign(part, x.First(x.Nth(value, i), x.element(value)), lang.Unknown, statement, doc)
			i++
		}
	case "list_splat_pattern":
		x.assign(target.Child(0), x.Instance(x.Builtin("list"), value), lang.Unknown, statement, doc)
	case "attribute":
		if f, name := x.function, target.Field("attribute"); f != nil && f.self != "" && target.Field("object").Text() == f.self && statement.Exists() {
			x.assignMember(f.class, name, value, declared, statement, lang.Span{})
		}
		x.operand(target, lang.Writes)
	case "subscript":
		x.subscript(target, lang.Writes, "__setitem__")
	default:
		x.operand(target, lang.Writes)
	}
}
