// Package java reads Java with tree-sitter.
package java

import (
	_ "embed"
	"path"
	"slices"
	"strings"

	grammar "github.com/smacker/go-tree-sitter/java"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang/treesitter"
)

// Language is Java.
type Language struct{}

// Name implements [lang.Language].
func (Language) Name() string { return "java" }

// Handles implements [lang.Language].
func (Language) Handles(name string) bool { return strings.HasSuffix(name, ".java") }

// Namespace is the declared package, wherever its files lie. Files without one see their folder.
func (Language) Namespace(file, declaredPackage string) string {
	if declaredPackage == "" {
		return "#" + path.Dir(file)
	}
	return declaredPackage
}

// Imports needs no manifest: a package is found by its name.
func (Language) Imports(lang.Project) lang.Imports { return packages{} }

type packages struct{}

func (packages) Fingerprint() string { return "" }

func (packages) Candidates(_, spec string) []string {
	if strings.HasPrefix(spec, "java.") {
		return []string{spec, lang.PreludeNamespace}
	}
	return []string{spec}
}

//go:embed prelude.java.txt
var prelude string

const (
	arrayType   = "_Array"
	constructor = "<init>"
)

var traits = lang.Traits{
	Prelude:      func() *lang.Facts { return Language{}.Parse("prelude.java", prelude) },
	RootType:     "Object",
	ArrayType:    arrayType,
	Constructor:  constructor,
	ImplicitSelf: true,
	Overloads:    primitives{},
}

// Traits implements [lang.Language].
func (Language) Traits() *lang.Traits { return &traits }

var parser = treesitter.Grammar{
	Language:  grammar.GetLanguage,
	Lexis:     treesitter.Lexis{LineComment: "//", BlockComments: true, LongStrings: []string{`"""`}, Separate: endsUnfinished},
	Disguises: []string{"import module ", "import        "},
}

// endsUnfinished finds a statement that stops short at the end of its block. The
// grammar would take the closing brace for part of it.
func endsUnfinished(before string, next byte) bool {
	return next == '}' && before != "" && !strings.ContainsAny(before[len(before)-1:], ";{},")
}

type node = treesitter.Node

// Parse implements [lang.Language].
func (Language) Parse(_, text string) *lang.Facts {
	return parser.Extract(text, func(b *lang.Builder, root node) { (&extractor{Builder: b}).file(root) })
}

type primitives struct{}

// The numeric types widen from left to right, except that nothing widens to char.
var (
	primitiveNames = []string{"byte", "short", "char", "int", "long", "float", "double", "boolean"}
	wrapperNames   = []string{"Byte", "Short", "Character", "Integer", "Long", "Float", "Double", "Boolean"}
)

const (
	charRank    = 2
	intRank     = 3
	booleanRank = 7
)

func widens(from, to int) bool { return from == to || from < to && to != charRank && to != booleanRank }

func (primitives) Convert(from, to string) lang.Fit {
	source, target := slices.Index(primitiveNames, from), slices.Index(primitiveNames, to)
	fit := func(ok bool, how lang.Fit) lang.Fit {
		if ok {
			return how
		}
		return lang.NoFit
	}
	switch {
	case from == lang.Null:
		return fit(target < 0, lang.Direct)
	case source >= 0 && target >= 0:
		return fit(widens(source, target), lang.Direct)
	case source >= 0:
		number := to == "Number" && source != charRank && source != booleanRank
		return fit(to == wrapperNames[source] || number || to == "Object" || to == "Comparable" || to == "Serializable", lang.Boxed)
	case target >= 0:
		unboxed := slices.Index(wrapperNames, from)
		return fit(unboxed >= 0 && widens(unboxed, target), lang.Boxed)
	}
	return lang.Undecided
}

func (primitives) Promote(left, right string) string {
	if left == "String" || right == "String" {
		return "String"
	}
	rank := func(name string) int {
		return max(slices.Index(primitiveNames, name), slices.Index(wrapperNames, name))
	}
	if rank(left) < 0 || rank(right) < 0 {
		return ""
	}
	return primitiveNames[max(rank(left), rank(right), intRank)]
}
