// Package golang reads Go with go/parser.
//
// It does not type-check: go/packages runs the toolchain and needs every
// dependency on disk, and the linker's own inference comes close enough without.
package golang

import (
	_ "embed"
	"go/build"
	"io"
	"path"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

// Language is Go.
type Language struct{}

// Name implements [lang.Language].
func (Language) Name() string { return "go" }

// Handles implements [lang.Language].
func (Language) Handles(name string) bool { return strings.HasSuffix(name, ".go") }

// Namespace is the package's folder. Commands and external tests, which share
// a folder with a package but cannot be imported, are set apart.
func (Language) Namespace(file, declaredPackage string) string {
	if declaredPackage == "main" || strings.HasSuffix(declaredPackage, "_test") {
		return path.Dir(file) + "#" + declaredPackage
	}
	return path.Dir(file)
}

//go:embed prelude.go.txt
var prelude string

var traits = lang.Traits{
	Prelude:    func() *lang.Facts { return Language{}.Parse("prelude.go", prelude) },
	Structural: true,
}

// Traits implements [lang.Language].
func (Language) Traits() *lang.Traits { return &traits }

// Parse implements [lang.Language].
func (Language) Parse(name, text string) *lang.Facts {
	x := &extractor{Builder: lang.NewBuilder(text), isTest: strings.HasSuffix(name, "_test.go")}
	x.Header().OtherBuild = !inThisBuild(name, text)
	chunks, broken := parse(text)
	x.Header().Broken = broken
	x.file(chunks)
	return x.Finish()
}

func inThisBuild(name, text string) bool {
	header, _, _ := strings.Cut(text, "\npackage ")
	if !strings.Contains(name, "_") && !strings.Contains(header, "build ") {
		return true
	}
	context := build.Default
	context.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(text)), nil }
	matches, err := context.MatchFile(".", name)
	return matches || err != nil
}
