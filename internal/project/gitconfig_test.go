package project

import (
	"slices"
	"testing"

	"github.com/ctx-lsp/ctx-lsp/internal/clitest"
)

func TestExcludeFiles(t *testing.T) {
	const files = `
-- .git/HEAD --
-- .git/info/exclude --
-- ~/.config/git/ignore --
-- ~/mine --
-- ~/work.conf --
[core]
	excludesFile = ~/work
-- ~/work --
`
	for config, want := range map[string]string{
		"": "~/.config/git/ignore",
		"\ufeff[Core]\r\n\tEXCLUDESFILE = \"~/mine\" ; why\r\n":                        "~/mine",
		"[core]\nexcludesfile = ~/mine\n[include]\npath = work.conf\n":                 "~/work",
		"[includeIf \"gitdir:project/\"]\npath = ~/work.conf\n":                        "~/work",
		"[includeIf \"gitdir:other/\"]\npath = ~/work.conf\n":                          "~/.config/git/ignore",
		"[include]\npath = .gitconfig\n[other]\nexcludesfile = ~/mine\n# [core] x=y\n": "~/.config/git/ignore",
	} {
		p := clitest.New(t, files)
		p.Write("~/.gitconfig", config)
		p.Isolate()
		found, err := Find(p.Root)
		if got := found.ExcludeFiles(); err != nil || !slices.Equal(got, []string{p.Path(want), p.Path(".git/info/exclude")}) {
			t.Errorf("%q: got %v, %v; want %s first", config, got, err, want)
		}
	}
}
