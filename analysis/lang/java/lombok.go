package java

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

// annotations holds the simple names of a declaration's annotations.
type annotations []string

func annotationsOf(declaration node) (names annotations) {
	for annotation := range declaration.Find("modifiers").Children() {
		name := annotation.Field("name").Text()
		names = append(names, name[strings.LastIndexByte(name, '.')+1:])
	}
	return names
}

func (a annotations) has(names ...string) bool {
	return slices.ContainsFunc(a, func(name string) bool { return slices.Contains(names, name) })
}

// flags tells the annotations that only a compiler or a checker reads from all others.
func (a annotations) flags() (flags lang.Flags) {
	for _, name := range a {
		switch name {
		case "Override":
			flags |= lang.Overriding
		case "Deprecated", "SuppressWarnings", "SafeVarargs", "FunctionalInterface", "Nullable", "NonNull", "Nonnull", "VisibleForTesting":
		default:
			flags |= lang.Annotated
		}
	}
	return flags
}

// lombokNotes is what reading a file that imports Lombok leaves for [extractor.lombokMembers].
type lombokNotes struct {
	fields     map[uint32]lang.DefID // by the start of their declarators
	withParams map[lang.DefID]bool   // the methods that take any
}

// lombokMembers adds the methods that Lombok would to the class that has just been read.
func (x *extractor) lombokMembers(class node) {
	onClass, builder := annotationsOf(class), lang.FileDef
	if onClass.has("Builder", "SuperBuilder") {
		builder = x.lombokBuilder()
	}
	members := class.Field("body")
	if rest := members.Find("enum_body_declarations"); rest.Exists() {
		members = rest
	}
	for n := range members.Children() {
		if n.Kind() != "field_declaration" || n.Find("modifiers").Has("static") {
			continue
		}
		for declarator := range n.Children() {
			if field, ok := x.lombok.fields[declarator.Start()]; ok {
				x.lombokField(n, field, onClass, builder)
			}
		}
	}
}

func (x *extractor) lombokField(n node, field lang.DefID, onClass annotations, builder lang.DefID) {
	name, value, own := x.NameOf(field), x.Def(field).Type, annotationsOf(n)
	property, getter := capitalised(name), "get"
	if n.Field("type").Text() == "boolean" {
		if rest, ok := strings.CutPrefix(name, "is"); ok && rest != "" && rest == capitalised(rest) {
			property = rest
		}
		getter = "is"
	}
	// A setter hands its object back, as it does under @Accessors(chain = true). Otherwise no code can tell.
	reads, writes := x.Func(nil, 0, value, 0), x.Func([]lang.ExprID{value}, 1, x.Self(x.class), 0)
	fluent := onClass.has("Accessors") || own.has("Accessors")
	generate := func(wanted bool, method string, signature lang.ExprID) {
		if !wanted {
			return
		}
		if !x.hasMethod(method, signature == writes) {
			x.DefineAccessor(x.class, field, method, signature)
		}
		if fluent && !strings.HasPrefix(method, "with") && !x.hasMethod(name, signature == writes) {
			x.DefineAccessor(x.class, field, name, signature)
		}
	}
	final := n.Find("modifiers").Has("final")
	generate(onClass.has("Data", "Value", "Getter") || own.has("Getter"), getter+property, reads)
	generate(!final && (onClass.has("Data", "Setter") || own.has("Setter")), "set"+property, writes)
	generate(onClass.has("With") || own.has("With"), "with"+property, writes)
	if builder != lang.FileDef {
		x.DefineAccessor(builder, field, name, x.Func([]lang.ExprID{value}, 1, x.Self(builder), 0))
	}
	if onClass.has("AllArgsConstructor", "Value") || final && onClass.has("RequiredArgsConstructor", "Data") {
		x.InitialisedByType(field)
	}
}

// hasMethod reports whether the class has a written method of a name, with parameters or without.
func (x *extractor) hasMethod(name string, withParams bool) bool {
	id, ok := x.Defined(x.class, name)
	return ok && x.Def(id).Kind == lang.Method && !x.Def(id).Is(lang.Accessor) && x.lombok.withParams[id] == withParams
}

func (x *extractor) lombokBuilder() lang.DefID {
	built := x.Instance(x.DefExpr(x.class))
	builder := x.Define(lang.Decl{Name: x.NameOf(x.class) + "Builder", Kind: lang.Class, Flags: lang.Hidden})
	x.Within(builder, func() { x.generated("build", x.Func(nil, 0, built, 0)) })
	for _, name := range [...]string{"builder", "toBuilder"} {
		x.generated(name, x.Func(nil, 0, x.Instance(x.DefExpr(builder)), 0))
	}
	return builder
}

func capitalised(name string) string {
	first, size := utf8.DecodeRuneInString(name)
	return string(unicode.ToUpper(first)) + name[size:]
}
