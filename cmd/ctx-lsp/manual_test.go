package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ctx-lsp/ctx-lsp/internal/clitest"
	"github.com/ctx-lsp/ctx-lsp/internal/servetest"
)

// TestReadmeExamples runs each ```sh block, in a copy of the code that the examples are about.
func TestReadmeExamples(t *testing.T) {
	t.Parallel()
	blocks := regexp.MustCompile("(?s)```sh\n(.*?)```")
	for _, readme := range []string{"README.md", "README.zh-CN.md"} {
		p := clitest.New(t, "")
		p.Write("go.mod", "module "+strings.TrimSuffix(module, "/"))
		check(t, os.CopyFS(p.Path("analysis"), os.DirFS(filepath.Join(clitest.ModuleRoot(), "analysis"))))
		p.Env = append(p.Env, "PATH="+filepath.Dir(clitest.Binary(t))+string(os.PathListSeparator)+os.Getenv("PATH"))
		ran := 0
		for _, block := range blocks.FindAllStringSubmatch(readText(t, filepath.Join(clitest.ModuleRoot(), readme)), -1) {
			for line := range strings.Lines(block[1]) {
				line = strings.Replace(line, "go run ./cmd/ctx-lsp", "ctx-lsp", 1)
				if !strings.HasPrefix(line, "ctx-lsp ") {
					continue // such as "go test", which must not run itself
				}
				out, err := p.Program(clitest.Need(t, "sh"), "-c", line).CombinedOutput()
				if ran++; err != nil || len(out) == 0 || strings.Contains(string(out), "No memory matches") {
					t.Errorf("%s: %s%v\n%s", readme, line, err, out)
				}
			}
		}
		if ran == 0 {
			t.Errorf("%s has no example", readme)
		}
	}
}

// runExample runs a page's first ```sh block whole, and returns its output.
func runExample(t *testing.T, p *clitest.Project, name string, replacements ...string) string {
	t.Helper()
	_, script, _ := strings.Cut(page(t, name), "```sh\n")
	script, _, _ = strings.Cut(script, "```")
	p.Env = append(p.Env, "PATH="+filepath.Dir(clitest.Binary(t))+string(os.PathListSeparator)+os.Getenv("PATH"))
	out, err := p.Program(clitest.Need(t, "sh"), "-ec", strings.NewReplacer(replacements...).Replace(script)).CombinedOutput()
	if err != nil {
		t.Errorf("%s: %v\n%s", name, err, out)
	}
	return string(out)
}

func TestTheHookExample(t *testing.T) {
	t.Parallel()
	clitest.Contains(t, runExample(t, clitest.New(t, ""), "docs/agents.md"), `"permissionDecision":"ask"`)
}

func TestTheServiceExample(t *testing.T) {
	t.Parallel()
	clitest.Need(t, "curl")
	p := clitest.New(t, "-- orders.py --\ndef time_out(orders): ...\n")
	service := servetest.Start(t, p)
	out := runExample(t, p, "docs/service.md", "ctx-lsp serve &", "", "http://127.0.0.1:7420", service.URL)
	clitest.Contains(t, out, `"path":"orders.py"`)
}
