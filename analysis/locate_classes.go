package analysis

import (
	"path"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/internal/rank"
)

// A fileClass says how likely a kind of file is to be what a task is about.
type fileClass uint8

const (
	sourceFile fileClass = iota
	testFile
	generatedFile
	proseFile
	dataFile
)

func classOf(f *file) fileClass {
	switch {
	case f.generated || isBundle(f.Path):
		return generatedFile
	case f.test:
		return testFile
	case f.Language != nil || isOtherSource(f.Path):
		return sourceFile
	case isProse(f.Path):
		return proseFile
	}
	return dataFile
}

// isBundle reports whether a file is JavaScript that a build has put together. Bundlers leave no notice.
func isBundle(file string) bool {
	return (strings.HasSuffix(file, "js") || strings.HasSuffix(file, ".d.ts")) && (strings.HasPrefix(file, "dist/") || strings.Contains(file, "/dist/"))
}

func isDeclarations(file string) bool {
	return strings.Contains(path.Base(file), ".d.") && strings.HasSuffix(file, "ts") || strings.HasSuffix(file, ".pyi")
}

// isOtherSource reports whether a file is code in a language that the map reads as plain text.
func isOtherSource(file string) bool {
	switch path.Ext(file) {
	case ".c", ".h", ".cc", ".cpp", ".cxx", ".hpp", ".cs", ".rs", ".rb", ".php", ".kt", ".scala", ".swift", ".m", ".mm",
		".dart", ".lua", ".ex", ".exs", ".erl", ".hs", ".ml", ".clj", ".zig", ".jl", ".r", ".R", ".pl", ".vue", ".svelte",
		".pyx", ".go", ".py", ".java", ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx":
		return true
	}
	return false
}

// These are added to a file's score, so each point is a factor of e.
const (
	openBonus = 3
	// Tests and documents repeat the words of a task more than the code that it is about.
	otherClassPenalty = 4
	// Unless the title asks for them.
	askedForPenalty = 0.5
)

// prior is what a file's class, the cursor and a bare stack trace add to its score.
func (q *search) prior(c *candidate, bestSource reading) float32 {
	if c.open {
		return openBonus
	}
	if c.class == sourceFile {
		// With nothing else to go on, the words of a message must not outweigh where it was raised.
		return openBonus * flag(q.query.OnlyTrace && c.evidence.Signals[rank.InTrace] == 1)
	}
	// Signals stop at the best source file's, so a far better match has to count here.
	lead := min(max(ratio(c.match.title, bestSource.title)-1.5, 0), 2)
	if bestSource.title == 0 && c.match.title > 0 {
		lead = 2
	}
	if q.asksFor(c) {
		return lead - askedForPenalty
	}
	return lead - otherClassPenalty
}

// asksFor reports whether the title speaks of a file that is not source code, or of its kind.
func (q *search) asksFor(c *candidate) bool {
	switch c.class {
	case testFile:
		return c.evidence.Signals[rank.DefinesTitled] > 0 && q.titleHasAny("test") || q.titleHasAny("flaki") || q.titleHasAny("test") && len(c.places) > 0
	case proseFile:
		return q.titleHasAny("doc", "docs", "readm", "changelog", "guid", "tutori") || q.titleNames(c)
	case dataFile:
		return q.titleNames(c) || q.titleHasAny(strings.TrimPrefix(path.Ext(c.Path), ".")) || c.evidence.Signals[rank.DefinesTitled] > 0
	}
	return false
}

// titleHasAny reports whether the title holds one of some terms, or Chinese for it.
func (q *search) titleHasAny(stems ...string) bool {
	return slices.ContainsFunc(stems, func(stem string) bool { t := q.byText[stem]; return t != nil && t.Title > 0 && !t.Loose })
}

func (q *search) titleNames(c *candidate) bool {
	return c.evidence.Signals[rank.BaseTitleCover] >= 0.99 && (len(c.places) > 0 || path.Ext(c.Path) == "")
}

// subjectOf returns the name that a file goes by: its own without the marks of a
// test, or its folder's if its own says nothing.
func subjectOf(file string) string {
	dir, name := path.Split(file)
	name, _, _ = strings.Cut(strings.TrimLeft(name, "."), ".")
	if name == "index" || name == "__init__" || name == "mod" || name == "main" || name == "tests" {
		return path.Base(dir)
	}
	for _, suffix := range []string{"_test", "Test", "Tests", "-spec", "_spec"} {
		name = strings.TrimSuffix(name, suffix)
	}
	return strings.TrimPrefix(name, "test_")
}

// isPeripheral reports whether a file lies where a project keeps what is not its product.
func isPeripheral(file string) bool {
	if strings.Contains(file, "src/main/") {
		file, _, _ = strings.Cut(file, "src/main/") // Java packages are often named "example"
	}
	for folder := range strings.SplitSeq(path.Dir(file), "/") {
		switch strings.TrimLeft(folder, "_") {
		case "example", "examples", "sample", "samples", "demo", "demos", "doc", "docs", "bench", "benchmark", "benchmarks",
			"vendor", "third_party", "extern", "scripts", "sandbox", "playground", "fixtures":
			return true
		}
	}
	return false
}
