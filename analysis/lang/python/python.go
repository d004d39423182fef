// Package python reads Python with tree-sitter.
package python

import (
	_ "embed"
	"path"
	"strings"

	grammar "github.com/smacker/go-tree-sitter/python"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang/treesitter"
)

// Language is Python.
type Language struct{}

// Name implements [lang.Language].
func (Language) Name() string { return "python" }

// Handles implements [lang.Language].
func (Language) Handles(name string) bool {
	return strings.HasSuffix(name, ".py") || strings.HasSuffix(name, ".pyi")
}

// Namespace is the file's path without its extension, or for __init__.py its folder.
func (Language) Namespace(file, _ string) string {
	module := strings.TrimSuffix(file, path.Ext(file))
	if path.Base(module) == "__init__" {
		return folderOf(module)
	}
	return module
}

// folderOf is [path.Dir] with the empty name for the root.
func folderOf(file string) string { return file[:max(strings.LastIndexByte(file, '/'), 0)] }

//go:embed prelude.pyi
var prelude string

var traits = lang.Traits{
	Prelude:     func() *lang.Facts { return Language{}.Parse("prelude.pyi", prelude) },
	ArrayType:   "list",
	Constructor: "__init__",
	Submodules:  true,
	DuckTyped:   true,
}

// Traits implements [lang.Language].
func (Language) Traits() *lang.Traits { return &traits }

var parser = treesitter.Grammar{
	Language: grammar.GetLanguage,
	Lexis:    treesitter.Lexis{LineComment: "#", Offside: true, LongStrings: []string{`"""`, `'''`}},
}

type node = treesitter.Node

// Parse implements [lang.Language].
func (Language) Parse(name, text string) *lang.Facts {
	return parser.Extract(text, func(b *lang.Builder, root node) {
		b.Header().OtherBuild = strings.HasSuffix(name, ".pyi") // a stub loses to its source
		x := &extractor{Builder: b, hasTests: strings.HasPrefix(name, "test") || strings.HasSuffix(name, "_test.py")}
		if name == "conftest.py" {
			b.Alias(lang.Wildcard, b.Import(conftest))
		}
		x.module(root)
	})
}
