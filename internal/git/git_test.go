package git

import (
	"os"
	"strings"
	"testing"

	"github.com/ctx-lsp/ctx-lsp/internal/clitest"
)

func TestRepositorySettingsStartNothing(t *testing.T) {
	p := clitest.New(t, `
-- .gitattributes --
*.txt filter=a=b diff=d
*.md filter=p
-- a.txt --
old
-- 文档.md --
old
-- same.go --
`)
	p.Commit()
	p.Isolate()
	trap := p.Path("~/hooks/post-index-change")
	p.Write("~/hooks/post-index-change", "#!/bin/sh\necho \"$@\" >>\"$HOME/ran\"\n")
	if err := os.Chmod(trap, 0o755); err != nil {
		t.Fatal(err)
	}
	for _, key := range []string{"core.fsmonitor", "core.pager", "diff.external", "diff.d.textconv", "diff.d.command", "filter.a=b.clean", "filter.p.process"} {
		p.Git("config", key, trap)
	}
	p.Git("config", "filter.a=b.required", "true")
	p.Git("config", "core.hooksPath", p.Path("~/hooks"))
	p.Write("a.txt", "new\n")
	p.Write("文档.md", "new\n")
	p.Write("same.go", "")
	t.Setenv("GIT_DIR", p.Home)

	for command, want := range map[string]string{
		"diff HEAD": "+++ b/文档.md\n@@ -1 +1 @@\n-old\n+new", "status --porcelain": " M a.txt",
		"show HEAD": "+old", "log -p": "+old", "ls-files --modified": "a.txt", "cat-file blob HEAD:a.txt": "old",
	} {
		args := strings.Fields(command)
		out, err := Run(t.Context(), p.Root, args[0], args[1:]...)
		if err != nil {
			t.Fatal(err)
		}
		clitest.Contains(t, string(out), want)
		if _, err := os.Stat(p.Path("~/ran")); err == nil {
			t.Fatalf("git %s started a program", command)
		}
	}

	_ = p.Program("git", "diff").Run()
	p.Read("~/ran") // the trap does catch plain git
}

func TestResolve(t *testing.T) {
	p := clitest.New(t, "")
	p.Commit()
	p.Isolate()
	if got, err := Resolve(t.Context(), p.Root, "main"); err != nil || got+"\n" != p.Git("rev-parse", "HEAD") {
		t.Errorf("got %q, %v", got, err)
	}
	for _, revision := range []string{"nope", "--output=x", "--all"} {
		if _, err := Resolve(t.Context(), p.Root, revision); err == nil || !strings.Contains(err.Error(), "names no commit") {
			t.Errorf("%s: got %v", revision, err)
		}
	}
	if _, err := Run(t.Context(), p.Root, "checkout"); err == nil {
		t.Error("a command that writes was run")
	}
}
