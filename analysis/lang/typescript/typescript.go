// Package typescript reads TypeScript and JavaScript, with or without JSX, using tree-sitter.
package typescript

import (
	_ "embed"
	"path"
	"strings"

	"github.com/smacker/go-tree-sitter/typescript/tsx"
	grammar "github.com/smacker/go-tree-sitter/typescript/typescript"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang/treesitter"
)

// Language is TypeScript together with JavaScript, since each imports the other.
type Language struct{}

// Name implements [lang.Language].
func (Language) Name() string { return "typescript" }

// Handles implements [lang.Language].
func (Language) Handles(name string) bool { return withoutExtension(name) != name }

// Namespace is the file's path as an import spells it: without its extension.
func (Language) Namespace(file, _ string) string { return withoutExtension(file) }

func withoutExtension(file string) string {
	switch ext := path.Ext(file); ext {
	case ".ts", ".mts", ".cts":
		return strings.TrimSuffix(strings.TrimSuffix(file, ext), ".d")
	case ".tsx", ".js", ".jsx", ".mjs", ".cjs":
		return strings.TrimSuffix(file, ext)
	}
	return file
}

//go:embed prelude.ts.txt
var prelude string

const constructor = "constructor"

var traits = lang.Traits{
	Prelude:         func() *lang.Facts { return Language{}.Parse("prelude.ts", prelude) },
	ArrayType:       "Array",
	Constructor:     constructor,
	ExplicitExports: true,
	DuckTyped:       true,
}

// Traits implements [lang.Language].
func (Language) Traits() *lang.Traits { return &traits }

func lexis(separate func(string, byte) bool) treesitter.Lexis {
	return treesitter.Lexis{LineComment: "//", BlockComments: true, LongStrings: []string{"`"}, Regexps: true, Separate: separate}
}

// startsGenericSignature finds a call signature such as <T>(x: T) after one that
// has no semicolon. The grammar takes it for type arguments, and loses the interface.
func startsGenericSignature(before string, next byte) bool {
	return next == '<' && before != "" && !strings.HasSuffix(before, "=>") && !strings.ContainsAny(before[len(before)-1:], "({[<,;:=|&?")
}

var disguises = []string{
	"export type *", "export      *",
	"await using ", "      const ",
	" using ", " const ",
	"accessor(", "accessoR(",
}

// JavaScript is read as TSX: that takes Flow's annotations too, and gives one
// shape of tree. Only plain TypeScript needs its own grammar, for <T>value.
var (
	plainParser = treesitter.Grammar{Language: grammar.GetLanguage, Lexis: lexis(startsGenericSignature), Disguises: disguises}
	jsxParser   = treesitter.Grammar{Language: tsx.GetLanguage, Lexis: lexis(nil), Disguises: disguises}
)

type node = treesitter.Node

// Parse implements [lang.Language].
func (Language) Parse(name, text string) *lang.Facts {
	parser := &jsxParser
	if strings.HasSuffix(name, "ts") {
		parser = &plainParser
	}
	return parser.Extract(text, func(b *lang.Builder, root node) {
		b.Header().OtherBuild = strings.Contains(name, ".d.") // a declaration file loses to its source
		x := &extractor{Builder: b, moduleName: withoutExtension(name), untyped: strings.Contains(path.Ext(name), "js")}
		x.file(root)
	})
}
