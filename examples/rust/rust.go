// Package rust teaches the code map Rust, as an example of a [lang.Language].
//
// It reads items, impl blocks, use declarations and calls within one crate, and
// follows types through let, fields and results. It does not expand macros or
// follow generics, and takes the items of an inline module for the file's own.
package rust

import (
	"fmt"
	"path"
	"strings"

	grammar "github.com/smacker/go-tree-sitter/rust"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang/treesitter"
)

// Language is Rust.
type Language struct{}

// Name implements [lang.Language].
func (Language) Name() string { return "rust" }

// Handles implements [lang.Language].
func (Language) Handles(name string) bool { return strings.HasSuffix(name, ".rs") }

var traits = lang.Traits{Submodules: true}

// Traits implements [lang.Language].
func (Language) Traits() *lang.Traits { return &traits }

var parser = treesitter.Grammar{
	Language: grammar.GetLanguage,
	Lexis:    treesitter.Lexis{LineComment: "//", BlockComments: true, LongStrings: []string{`"`}},
}

// Parse implements [lang.Language].
func (Language) Parse(_, text string) *lang.Facts {
	return parser.Extract(text, func(b *lang.Builder, root node) {
		x := &extractor{Builder: b, bases: map[lang.DefID][]lang.ExprID{}}
		x.items(root)
	})
}

// Namespace is the module's path: src/cart.rs and src/cart/mod.rs are both src/cart.
func (Language) Namespace(file, _ string) string {
	switch path.Base(file) {
	case "lib.rs", "main.rs", "mod.rs":
		return parent(file)
	}
	return strings.TrimSuffix(file, ".rs")
}

func parent(name string) string { return name[:max(strings.LastIndexByte(name, '/'), 0)] }

// crateRoots is the set of folders that hold a lib.rs or a main.rs.
type crateRoots map[string]bool

// Imports implements [lang.Language].
func (Language) Imports(project lang.Project) lang.Imports {
	roots := crateRoots{}
	for _, file := range project.Paths {
		if name := path.Base(file); name == "lib.rs" || name == "main.rs" {
			roots[parent(file)] = true
		}
	}
	return roots
}

func (r crateRoots) Fingerprint() string { return fmt.Sprint(map[string]bool(r)) }

// Candidates resolves the keyword that a path starts with. The linker follows the rest.
func (r crateRoots) Candidates(from, keyword string) []string {
	module := Language{}.Namespace(from, "")
	switch keyword {
	case "super":
		module = parent(module)
	case "crate":
		for module != "" && !r[module] {
			module = parent(module)
		}
	}
	return []string{module}
}
