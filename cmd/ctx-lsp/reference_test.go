package main

import (
	"cmp"
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ctx-lsp/ctx-lsp/internal/clitest"
	"github.com/ctx-lsp/ctx-lsp/internal/lsptest"
)

func page(t *testing.T, name string) string {
	t.Helper()
	return readText(t, filepath.Join(clitest.ModuleRoot(), name))
}

func TestEveryRouteIsInTheManual(t *testing.T) {
	t.Parallel()
	var description struct {
		Paths map[string]struct {
			Post struct {
				Role string `json:"x-least-role"`
			}
		}
	}
	check(t, json.Unmarshal([]byte(clitest.New(t, "").OK("serve", "openapi")), &description))
	manual := page(t, "docs/service.md")
	served := map[string]string{}
	for path, methods := range description.Paths {
		if methods.Post.Role == "" {
			clitest.Contains(t, manual, "`GET "+path+"`")
		} else {
			served[strings.TrimPrefix(path, "/v1/")] = methods.Post.Role
		}
	}
	listed := map[string]string{}
	for _, row := range regexp.MustCompile(`(?m)^\| (Agent|Person|Owner) \|[^|]*\|(.*)$`).FindAllStringSubmatch(manual, -1) {
		for _, name := range codeSpans(row[2]) {
			listed[name] = strings.ToLower(row[1])
		}
	}
	if len(served) == 0 || !maps.Equal(listed, served) {
		t.Errorf("the roles in docs/service.md are\n%v, but the service's are\n%v", listed, served)
	}
}

func codeSpans(text string) (spans []string) {
	for _, match := range regexp.MustCompile("`([^`\n]+)`").FindAllStringSubmatch(text, -1) {
		spans = append(spans, match[1])
	}
	return spans
}

func TestEveryToolIsInTheManualWithItsArguments(t *testing.T) {
	t.Parallel()
	transport := &sdk.CommandTransport{Command: clitest.New(t, "").Command("mcp")}
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	check(t, err)
	defer session.Close()
	list, err := session.ListTools(t.Context(), nil)
	check(t, err)
	manual := page(t, "docs/agents.md")
	for _, tool := range list.Tools {
		_, row, found := strings.Cut(manual, "\n| `"+tool.Name+"` |")
		row, _, _ = strings.Cut(row, "|")
		arguments, _ := tool.InputSchema.(map[string]any)["properties"].(map[string]any)
		if want := slices.Sorted(maps.Keys(arguments)); !found || !slices.Equal(slices.Sorted(slices.Values(codeSpans(row))), want) {
			t.Errorf("docs/agents.md gives %s the arguments %q, want %q", tool.Name, row, want)
		}
	}
}

func TestEveryLSPCommandIsInTheManual(t *testing.T) {
	t.Parallel()
	editor := lsptest.Launch(t, clitest.New(t, ""))
	var answer struct {
		Capabilities struct{ ExecuteCommandProvider struct{ Commands []string } }
	}
	editor.Decode(editor.Initialize(lsptest.Object{"rootUri": editor.URI("")}), &answer)
	offered := slices.Sorted(slices.Values(answer.Capabilities.ExecuteCommandProvider.Commands))
	listed := slices.DeleteFunc(codeSpans(page(t, "docs/editors.md")), func(span string) bool { return !strings.HasPrefix(span, "ctx.") })
	if slices.Sort(listed); len(offered) == 0 || !slices.Equal(slices.Compact(listed), offered) {
		t.Errorf("docs/editors.md lists\n%q, but the server offers\n%q", listed, offered)
	}
}

func TestLinksResolve(t *testing.T) {
	t.Parallel()
	links, headings := regexp.MustCompile(`\]\(([^):]*)\)`), regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor := regexp.MustCompile(`[^\pL\pN _-]`)
	for name, text := range clitest.Manual(t) {
		for _, link := range links.FindAllStringSubmatch(text, -1) {
			file, anchor, _ := strings.Cut(link[1], "#")
			target := path.Join(path.Dir(name), cmp.Or(file, path.Base(name)))
			if _, err := os.Stat(filepath.Join(clitest.ModuleRoot(), target)); err != nil {
				t.Errorf("%s links to %s, which is missing", name, link[1])
				continue
			}
			isAnchor := func(heading []string) bool {
				return strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-") == anchor
			}
			if anchor != "" && !slices.ContainsFunc(headings.FindAllStringSubmatch(page(t, target), -1), isAnchor) {
				t.Errorf("%s links to %s, which is no heading", name, link[1])
			}
		}
	}
}

func TestGoNamesInTheManualExist(t *testing.T) {
	t.Parallel()
	for _, dir := range []string{
		"engine", "analysis", "analysis/lang", "memory", "memory/window", "memory/sqlite", "memory/postgres", "memory/storetest", "meter", "meter/agentlog",
	} {
		declared := declaredIn(t, dir)
		mentions := regexp.MustCompile(`\b` + path.Base(dir) + `((?:\.[A-Z]\w*)+)`)
		for name, text := range clitest.Manual(t) {
			for _, mention := range mentions.FindAllStringSubmatch(text, -1) {
				if slices.ContainsFunc(strings.Split(mention[1][1:], "."), func(part string) bool { return !declared[part] }) {
					t.Errorf("%s names %s, which does not exist", name, mention[0])
				}
			}
		}
	}
}

// declaredIn returns the names of a package's types, fields, functions, methods and values.
func declaredIn(t *testing.T, dir string) map[string]bool {
	declared := map[string]bool{}
	files, _ := filepath.Glob(filepath.Join(clitest.ModuleRoot(), dir, "*.go"))
	for _, name := range files {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		check(t, err)
		for node := range ast.Preorder(file) {
			var names []*ast.Ident
			switch node := node.(type) {
			case *ast.FuncDecl:
				names = append(names, node.Name)
			case *ast.TypeSpec:
				names = append(names, node.Name)
			case *ast.ValueSpec:
				names = node.Names
			case *ast.Field:
				names = node.Names
			}
			for _, name := range names {
				declared[name.Name] = true
			}
		}
	}
	return declared
}
