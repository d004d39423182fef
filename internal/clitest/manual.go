package clitest

import (
	"io/fs"
	"os"
	"testing"
)

// Manual returns the READMEs and the pages under docs, by their paths in the module.
func Manual(t testing.TB) map[string]string {
	t.Helper()
	module, pages := os.DirFS(ModuleRoot()), map[string]string{}
	for _, pattern := range []string{"README*.md", "docs/*.md"} {
		names, _ := fs.Glob(module, pattern)
		if len(names) == 0 {
			t.Fatalf("no page matches %s", pattern)
		}
		for _, name := range names {
			text, err := fs.ReadFile(module, name)
			if err != nil {
				t.Fatal(err)
			}
			pages[name] = string(text)
		}
	}
	return pages
}
