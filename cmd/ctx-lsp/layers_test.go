package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/ctx-lsp/ctx-lsp/internal/clitest"
)

const module = "github.com/ctx-lsp/ctx-lsp/"

func TestLayers(t *testing.T) {
	clitest.Binary(t) // ties this test's cached result to the source
	frontEnds := []string{
		"lsp", "internal/cli", "internal/mcp", "internal/hook", "internal/httpapi", "internal/proxy",
		"go.lsp.dev", "github.com/spf13/cobra", "github.com/modelcontextprotocol",
	}
	above := slices.Concat(frontEnds, []string{"engine", "internal/config"})
	const cgo = "github.com/smacker/go-tree-sitter"
	mustNotReach := map[string][]string{
		"analysis":             slices.Concat(above, []string{"memory", "meter"}),
		"memory":               slices.Concat(above, []string{"analysis", "meter", cgo}),
		"meter":                slices.Concat(above, []string{"analysis", "memory", cgo}),
		"engine":               frontEnds,
		"lsp":                  {"internal/cli"},
		"lsp/internal/insight": {"go.lsp.dev"},
		"cmd":                  {"testing", "examples", cgo + "/rust"},
	}

	list := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, module+"...")
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	clitest.Contains(t, string(out), module+"engine ")
	for line := range strings.Lines(strings.ReplaceAll(string(out), module, "")) {
		packages := strings.Fields(line)
		layer, _, _ := strings.Cut(packages[0], "/")
		for _, banned := range slices.Concat(mustNotReach[layer], mustNotReach[packages[0]]) {
			if slices.ContainsFunc(packages[1:], func(dep string) bool { return strings.HasPrefix(dep+"/", banned+"/") }) {
				t.Errorf("%s must not depend on %s", packages[0], banned)
			}
		}
	}
}

// An example that used an internal package could not be copied into another module.
func TestExamplesUseOnlyPublicPackages(t *testing.T) {
	clitest.Binary(t)
	out, err := exec.Command("go", "list", "-f", `{{.Imports}} {{.TestImports}} {{.XTestImports}}`, module+"examples/...").Output()
	if clitest.Contains(t, string(out), module+"engine"); err != nil || strings.Contains(string(out), "/internal/") {
		t.Errorf("%v: they import %s", err, out)
	}
}
