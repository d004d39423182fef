//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/ctx-lsp/ctx-lsp/internal/clitest"
)

func link(t *testing.T, p *clitest.Project, name, target string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(p.Path(name)), 0o755))
	check(t, os.Symlink(target, p.Path(name)))
}

// everything returns all that the reading commands print, whether or not they succeed.
func everything(p *clitest.Project, flags ...string) string {
	var all strings.Builder
	for _, args := range [][]string{
		{"index"}, {"map"}, {"graph", "rate", "--format", "mermaid"}, {"find", "rate"}, {"show", "rate"}, {"impact", "rate"},
		{"context", "rate"}, {"context", "--diff"}, {"impact", "--diff"}, {"recall", "rate"}, {"memory", "list", "--all"},
	} {
		r := p.Run(append(args, flags...)...)
		all.WriteString(r.Stdout + r.Stderr)
	}
	return all.String()
}

func TestLinksLeadNowhere(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, shop+`
-- ~/private/keys.py --
def rate_classified(): ...
-- ~/private/decisions/a.md --
The rate is classified.
-- packages/a/index.ts --
export function a() {}
`)
	p.Commit()
	link(t, p, "keys.py", p.Path("~/private/keys.py"))
	link(t, p, "lib", "../home/private")
	link(t, p, ".ctx-lsp", "../home/private")
	// pnpm links the packages of a workspace into each other.
	link(t, p, "packages/a/node_modules/b", "../../b")
	link(t, p, "packages/b/node_modules/a", "../../a")
	link(t, p, "packages/a/all", "..")

	for _, file := range []string{"keys.py", "lib/keys.py"} {
		wantAbsent(t, p.Run("show", file).Stdout+p.Run("context", "--file", file).Stdout, "classified")
	}
	all := everything(p)
	clitest.Contains(t, all, "def rate():", "1 typescript")
	wantAbsent(t, all, "classified")

	wantFailure(t, p.Run("remember", "--share", "Prices include tax."), "cannot share")
	if entries, _ := os.ReadDir(p.Path("~/private/decisions")); len(entries) != 1 {
		t.Errorf("a folder outside the project now holds %v", entries)
	}
}

func TestNamedPipesStallNothing(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, shop+"-- .ctx-lsp/keep --\n-- ~/.gemini/tmp/shop/chats/session-a.jsonl --\n{}\n-- ~/.claude/projects/-shop/keep --\n")
	for _, name := range []string{
		".ctx-lsp/decisions", ".gitignore", ".ctx-lspignore", "pipe.py", "go.mod", "tsconfig.json",
		transcript, "~/.gemini/tmp/shop/.project_root",
	} {
		check(t, syscall.Mkfifo(p.Path(name), 0o600))
	}
	clitest.Contains(t, everything(p), "def rate():", ".ctx-lsp/decisions is not a folder")
	p.OK("usage")
	check(t, syscall.Mkfifo(p.Path(".ctx-lsp.yaml"), 0o600))
	wantFailure(t, p.Run("map"), "not a regular file")
}

func TestAFolderCannotBorrowAnotherRepository(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, "-- keys.py --\ndef rate_classified(): ...\n")
	p.Commit()
	p.Git("worktree", "add", "--quiet", p.Path("~/tree"))
	p.OK("remember", "The rate is classified.")
	p.Write("~/pointer/.git", "gitdir: ../../project/.git\n")
	p.Write("~/posing/.git", "gitdir: ../../project/.git/worktrees/tree\n")
	link(t, p, "~/linked/.git", "../../project/.git")
	p.Write("~/common/.git/commondir", "../../../project/.git\n")
	p.Write("~/common/.git/HEAD", "ref: refs/heads/main\n")
	for _, folder := range []string{"~/pointer", "~/posing", "~/linked", "~/common"} {
		p.Write(folder+"/tax.py", "def rate(): ...\n")
		all := everything(p, "-C", p.Path(folder))
		clitest.Contains(t, all, "def rate():")
		wantAbsent(t, all, "classified")
	}

	check(t, os.Rename(p.Path("~/tree"), p.Path("~/moved")))
	wantMemories(t, memories(p, "-C", p.Path("~/moved")), "The rate is classified.")
}

func TestARepositorysTextCannotDriveATerminal(t *testing.T) {
	t.Parallel()
	const retitle = "\x1b]0;owned\x07"
	p := clitest.New(t, "")
	p.Write("tax.py", `"""Taxes `+retitle+`"""`+"\ndef rate(x='"+retitle+"'):\n    '''"+retitle+"'''\n")
	p.Write("name"+retitle+".py", "def rate_two(): ...\n")
	p.Write(".ctx-lsp/decisions/"+retitle+".md", "---\nauthor: \"\\e]0;owned\\a\"\nabout: [tax.py#rate]\n---\nThe rate is fixed. "+retitle+"\n")
	for _, args := range [][]string{{"index"}, {"map"}, {"find", "rate"}, {"impact", "rate"}, {"recall", "rate"}, {"memory", "list"}} {
		r := p.Run(args...)
		clitest.Contains(t, r.Stdout, "owned")
		wantAbsent(t, r.Stdout+r.Stderr, "\x1b", "\x07")
	}
	p.Write(".ctx-lsp.yaml", `"\e]0;owned\a": 1`)
	r := p.Run("map")
	wantFailure(t, r, "unknown key")
	wantAbsent(t, r.Stderr, "\x1b", "\x07")
}

func TestARepositorysSettingsNameNoAddress(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, shop)
	for _, settings := range []string{
		"metering: {webhook: 'http://127.0.0.1:1'}",
		"memory: {long_term: {embedder: {url: 'http://127.0.0.1:1', model: m}}}",
		"postgres: {url: 'postgres://127.0.0.1:1/x'}",
		"proxy: {upstreams: {a: 'http://127.0.0.1:1'}}",
	} {
		p.Write(".ctx-lsp.yaml", settings)
		wantFailure(t, p.Run("recall", "rate"), ".ctx-lsp.yaml:1", "only the user's")
	}
}

func TestOversizedInputIsRefusedByName(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, shop)
	deep := strings.Repeat("[", 100_000)
	wantFailure(t, p.RunInput(`{"messages": `+deep, "compress"), "not JSON")
	wantFailure(t, p.RunInput(`{"text": "a", "x": `+deep, "memory", "import", "-"), "line 1", "nothing was imported")
	p.Write(".ctx-lsp.yaml", "codemap: "+deep)
	wantFailure(t, p.Run("map"), ".ctx-lsp.yaml", "depth")
	p.Write(".ctx-lsp.yaml", "")
	p.Write("sub/.gitignore", strings.Repeat("generated/\n", 100_000))
	wantFailure(t, p.Run("map"), ".gitignore is larger than 1 MiB")
}
