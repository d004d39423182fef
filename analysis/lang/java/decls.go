package java

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
	"github.com/ctx-lsp/ctx-lsp/internal/terms"
)

type extractor struct {
	*lang.Builder
	class     lang.DefID // the innermost type
	method    method
	anonymous map[lang.DefID]int // how many unnamed classes a definition has
	lombok    *lombokNotes       // nil unless the file imports it
}

// A method is what is known of the method or lambda being read.
type method struct {
	declared lang.ExprID // its result
	returned lang.ExprID
}

func (x *extractor) file(root node) {
	x.anonymous = map[lang.DefID]int{}
	for n, doc := range root.Documented() {
		switch n.Kind() {
		case "package_declaration":
			x.SetPackage(strings.Join(segments(n), "."))
			x.Def(lang.FileDef).Doc = doc
		case "import_declaration":
			x.importDecl(n)
		case "module_declaration":
		default:
			x.member(n, doc)
		}
	}
	x.Open(x.Import("java.lang"), "")
}

// segments returns the identifiers of the dotted name in a declaration.
func segments(n node) (names []string) {
	for child := range n.Children() {
		switch child.Kind() {
		case "identifier", "type_identifier":
			names = append(names, child.Text())
		case "scoped_identifier":
			names = append(names, segments(child)...)
		}
	}
	return names
}

// qualified returns the value of a full name, whose package ends before its first capital.
func (x *extractor) qualified(names []string) lang.ExprID {
	firstType := slices.IndexFunc(names, terms.IsCapitalised)
	if firstType < 0 {
		firstType = len(names)
	}
	value := x.Import(strings.Join(names[:firstType], "."))
	for _, name := range names[firstType:] {
		value = x.Member(value, name, lang.WantType)
	}
	return value
}

func (x *extractor) importDecl(n node) {
	names, at := segments(n), n.Child(0).Field("name").Span()
	if len(names) == 0 {
		return
	}
	if names[0] == "lombok" && x.lombok == nil {
		x.lombok = &lombokNotes{map[uint32]lang.DefID{}, map[lang.DefID]bool{}}
	}
	if n.Has("asterisk") {
		x.Open(x.qualified(names), "")
		x.Refer(x.qualified(names), at, lang.ImportsIt)
		return
	}
	container, name := x.qualified(names[:len(names)-1]), names[len(names)-1]
	x.Open(container, name)
	x.Refer(x.Member(container, name, lang.WantAny), at, lang.ImportsIt)
}

func (x *extractor) member(n node, doc lang.Span) {
	switch n.Kind() {
	case "class_declaration", "record_declaration":
		x.typeDecl(n, lang.Class, doc)
	case "interface_declaration", "annotation_type_declaration":
		x.typeDecl(n, lang.Interface, doc)
	case "enum_declaration":
		x.typeDecl(n, lang.Enum, doc)
	case "method_declaration", "annotation_type_element_declaration":
		x.methodDecl(n, lang.Method, doc, n.Field("parameters"))
	case "constructor_declaration":
		x.methodDecl(n, lang.Constructor, doc, n.Field("parameters"))
	case "field_declaration", "constant_declaration":
		x.fieldDecl(n, doc)
	case "enum_constant":
		x.enumConstant(n, doc)
	case "enum_body_declarations":
		for member, doc := range n.Documented() {
			x.member(member, doc)
		}
	default:
		x.expr(n)
	}
}

// define adds a declaration, whose signature starts after its annotations.
func (x *extractor) define(n, name node, kind lang.Kind, doc lang.Span) lang.DefID {
	d := n.Decl(name, kind, doc)
	modifiers, inInterface := n.Find("modifiers"), x.Def(x.Current()).Kind == lang.Interface
	switch {
	case modifiers.Has("private"):
		d.Flags |= lang.Private
	case modifiers.Has("public") || modifiers.Has("protected") || inInterface || n.Kind() == "enum_constant":
		d.Flags |= lang.Public
	}
	if modifiers.Has("static") {
		d.Flags |= lang.Static
	}
	if d.Flags |= annotationsOf(n).flags(); kind == lang.Method && isImplicit(d.Name) {
		d.Flags |= lang.Implicit
	}
	if kind == lang.Constructor {
		d.KeyName = constructor
	}
	if kind.IsType() && x.Current() != x.class {
		d.Flags |= lang.Nested
	}
	d.BodyAt = n.Field("body").Start()
	id := x.Define(d)
	for modifier := range modifiers.Tokens() {
		if !strings.HasSuffix(modifier.Kind(), "annotation") {
			x.Def(id).Signature.Start = modifier.Start()
			break
		}
		x.Def(id).Signature.Start = modifier.Span().End
	}
	return id
}

// isImplicit reports whether collections, formatting or serialisation call a method of that name on any object.
func isImplicit(method string) bool {
	switch method {
	case "toString", "equals", "hashCode", "compareTo", "finalize", "readObject", "writeObject", "readResolve", "writeReplace":
		return true
	}
	return false
}

func (x *extractor) typeDecl(n node, kind lang.Kind, doc lang.Span) {
	id := x.define(n, n.Field("name"), kind, doc)
	if x.Current() != x.class {
		x.Bind(n.Field("name").Text(), lang.Binding{Value: x.DefExpr(id), Refers: true})
	}
	x.Within(id, func() {
		x.InHeader(func() {
			x.expr(n.Find("modifiers"))
			x.typeParams(id, n)
			x.SetBases(id, x.bases(n, id))
		})
		x.classBody(id, n)
	})
}

func (x *extractor) bases(n node, id lang.DefID) (bases []lang.ExprID) {
	if n.Kind() == "enum_declaration" {
		bases = append(bases, x.Instance(x.Builtin("Enum"), x.Instance(x.DefExpr(id))))
	}
	for clause := range n.Children() {
		role, list := lang.Extends, clause.Child(0)
		switch clause.Kind() {
		case "superclass":
			list = clause
		case "super_interfaces":
			role = lang.Implements
		case "extends_interfaces":
		default:
			continue
		}
		for base := range list.Children() {
			bases = append(bases, x.typeExpr(base, role))
		}
	}
	return bases
}

// classBody reads the members in a declaration or an anonymous class, and adds those that the compiler would.
func (x *extractor) classBody(id lang.DefID, n node) {
	outer := x.class
	x.class = id
	defer func() { x.class = outer }()
	components := n.Field("parameters")
	var abstract []lang.DefID
	for member, doc := range n.Find(bodyKind(n)).Documented() {
		if member.Kind() == "compact_constructor_declaration" {
			x.methodDecl(member, lang.Constructor, doc, components)
			continue
		}
		x.member(member, doc)
		if name := member.Field("name").Text(); member.Kind() == "method_declaration" && !member.Field("body").Exists() && name != "equals" {
			method, _ := x.Defined(id, name)
			abstract = append(abstract, method)
		}
	}
	if x.lombok != nil {
		x.lombokMembers(n)
	}
	self := x.Instance(x.DefExpr(id))
	switch n.Kind() {
	case "interface_declaration":
		if len(abstract) == 1 {
			x.generated(lang.CallMember, x.Def(abstract[0]).Type)
		}
	case "enum_declaration":
		x.generated("values", x.Func(nil, 0, x.arrayOf(self, 1), 0))
		x.generated("valueOf", x.Func([]lang.ExprID{x.stringType()}, 1, self, 0))
	case "record_declaration":
		for component := range components.Children() {
			x.recordComponent(component)
		}
	}
}

func bodyKind(n node) string {
	if body := n.Field("body"); body.Exists() {
		return body.Kind()
	}
	return "class_body"
}

func (x *extractor) generated(name string, signature lang.ExprID) {
	x.SetType(x.Define(lang.Decl{Name: name, Kind: lang.Method, Flags: lang.Hidden}), signature)
}

// recordComponent defines a component as its accessor, which is what other code uses.
func (x *extractor) recordComponent(n node) {
	name, value := x.parameter(n, lang.Uses)
	if _, written := x.Defined(x.class, name.Text()); !written {
		d := n.Decl(name, lang.Method, lang.Span{})
		d.Flags |= lang.Public
		id := x.Define(d)
		x.SetType(id, x.Func(nil, 0, value, 0))
		x.InitialisedByType(id)
	}
	x.SetType(x.Define(lang.Decl{Name: name.Text(), Kind: lang.Field, Flags: lang.Hidden}), value)
}

func (x *extractor) anonymousClass(n node, base lang.ExprID) {
	x.anonymous[x.Current()]++
	id := x.Define(lang.Decl{Name: "$" + strconv.Itoa(x.anonymous[x.Current()]), Kind: lang.Class, Flags: lang.Hidden})
	x.SetBases(id, []lang.ExprID{base})
	x.Within(id, func() { x.classBody(id, n) })
}

func (x *extractor) enumConstant(n node, doc lang.Span) {
	id, enum := x.define(n, n.Field("name"), lang.Constant, doc), x.DefExpr(x.class)
	x.SetType(id, x.Instance(enum))
	x.Within(id, func() {
		x.arguments(x.Call(enum, lang.New), n.Field("arguments"))
		if n.Field("body").Exists() {
			x.anonymousClass(n, x.Instance(enum))
		}
	})
}

func (x *extractor) fieldDecl(n node, doc lang.Span) {
	for declarator := range n.Children() {
		if declarator.Kind() != "variable_declarator" {
			continue
		}
		id := x.define(n, declarator.Field("name"), lang.Field, doc)
		if x.lombok != nil {
			x.lombok.fields[declarator.Start()] = id
		}
		x.Within(id, func() {
			x.expr(n.Find("modifiers"))
			declared := x.withDimensions(x.typeExpr(n.Field("type"), lang.Uses), declarator)
			x.SetType(id, declared)
			x.value(declarator.Field("value"), declared)
		})
	}
}

func (x *extractor) methodDecl(n node, kind lang.Kind, doc lang.Span, parameters node) {
	for annotation := range n.Find("modifiers").Children() {
		if strings.HasSuffix(annotation.Field("name").Text(), "Test") && x.Def(x.Current()).Kind == lang.Class {
			kind = lang.Test
		}
	}
	id, outer := x.define(n, n.Field("name"), kind, doc), x.method
	x.Within(id, func() {
		x.expr(n.Find("modifiers"))
		x.typeParams(id, n)
		x.method = method{declared: x.withDimensions(x.typeExpr(n.Field("type"), lang.Produces), n)}
		var params []lang.ExprID
		var flags lang.ExprFlags
		for param := range parameters.Children() {
			name, value := x.parameter(param, lang.Consumes)
			if !name.Exists() {
				continue
			}
			if params = append(params, value); param.Kind() == "spread_parameter" {
				flags, value = lang.Variadic, x.arrayOf(value, 1)
			}
			x.Local(name.Text(), value)
		}
		if x.lombok != nil {
			x.lombok.withParams[id] = len(params) > 0
		}
		required := len(params)
		if flags == lang.Variadic {
			required--
		}
		x.SetType(id, x.Func(params, required, x.method.declared, flags))
		x.typeExprs(n.Find("throws"), lang.Uses)
		x.expr(n.Field("body"))
	})
	x.method = outer
}

// parameter returns a parameter's name and value; for a variable one, the value of an element.
func (x *extractor) parameter(n node, role lang.Role) (node, lang.ExprID) {
	x.expr(n.Find("modifiers"))
	if n.Kind() != "spread_parameter" {
		return n.Field("name"), x.withDimensions(x.typeExpr(n.Field("type"), role), n)
	}
	element := n.Child(0)
	if element.Kind() == "modifiers" {
		element = n.Child(1)
	}
	return n.Find("variable_declarator").Field("name"), x.typeExpr(element, role)
}

func (x *extractor) typeParams(owner lang.DefID, n node) {
	var names []string
	var bounds []node
	for param := range n.Field("type_parameters").Children() {
		names, bounds = append(names, param.Find("type_identifier").Text()), append(bounds, param.Find("type_bound"))
	}
	for i, param := range x.DeclareTypeParams(owner, names) {
		x.SetOperand(param, x.First(x.typeExprs(bounds[i], lang.Uses)...))
	}
}
