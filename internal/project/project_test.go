package project

import (
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ctx-lsp/ctx-lsp/internal/clitest"
)

func find(t *testing.T, dir string) Project {
	t.Helper()
	p, err := Find(dir)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestFindRoot(t *testing.T) {
	p := clitest.New(t, `
-- ~/.git/HEAD --
-- ~/package.json --
-- ~/loose/notes/a.txt --
-- ~/mono/package.json --
-- ~/mono/web/package.json --
-- ~/mono/api/.ctx-lsp.yaml --
-- ~/mono/api/src/a.py --
-- .git/HEAD --
-- svc/go.mod --
-- vendor/sub/.git --
gitdir: ../../.git/modules/sub
-- vendor/sub/x/a.go --
`)
	p.Isolate()
	for from, want := range map[string]string{
		"svc": ".", "svc/go.mod": ".", "vendor/sub/x": "vendor/sub",
		"~/loose/notes": "~/loose/notes", "~/mono/web": "~/mono", "~/mono/api/src": "~/mono/api",
	} {
		if got := find(t, p.Path(from)).Root; got != p.Path(want) {
			t.Errorf("from %s: got %s, want %s", from, got, want)
		}
	}
}

func TestRelSeesThroughLinks(t *testing.T) {
	p := clitest.New(t, "")
	if err := os.Symlink(p.Root, p.Path("~/link")); err != nil {
		t.Fatal(err)
	}
	project := find(t, p.Path("~/link"))
	if got, err := project.Rel(p.Path("~/link/new/a.go")); got != "new/a.go" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	if got, err := project.Rel(p.Home); err == nil {
		t.Errorf("got %q for a path outside", got)
	}
}

func TestIdentityFollowsTheProject(t *testing.T) {
	p := clitest.New(t, "")
	plain := find(t, p.Root).Identity()
	p.Commit()

	var racers [8]Identity
	var wg sync.WaitGroup
	for i := range racers {
		wg.Go(func() { racers[i] = Project{p.Root, p.Path(".git"), p.Path(".git")}.Identity() })
	}
	wg.Wait()
	local := find(t, p.Root).Identity()
	if !strings.HasPrefix(local.ID, "local:") || !slices.Contains(local.Former, plain.ID) {
		t.Fatalf("after git init: %+v", local)
	}
	if slices.ContainsFunc(racers[:], func(r Identity) bool { return r.ID != local.ID }) {
		t.Errorf("racing processes disagree: %+v", racers)
	}

	p.Git("worktree", "add", "--quiet", "nested")
	if nested := find(t, p.Path("nested")); nested.Root != p.Path("nested") || nested.Identity().ID != local.ID {
		t.Errorf("work tree: %+v %+v", nested, nested.Identity())
	}

	p.Git("remote", "add", "origin", "git@example.com:team/old.git")
	find(t, p.Root).Identity()
	p.Git("remote", "set-url", "origin", "https://me:secret@Example.com/team/new.git/")
	if err := os.Rename(p.Root, p.Path("~/moved")); err != nil {
		t.Fatal(err)
	}
	got := find(t, p.Path("~/moved")).Identity()
	if got.ID != "origin:example.com/team/new" || got.Name != "new" ||
		!slices.Contains(got.Former, local.ID) || !slices.Contains(got.Former, "origin:example.com/team/old") {
		t.Errorf("after a new origin and a move: %+v", got)
	}
}

func TestFoldersOfOneNameDiffer(t *testing.T) {
	a, b := clitest.New(t, ""), clitest.New(t, "")
	for range 2 {
		if id := find(t, a.Root).Identity().ID; id == find(t, b.Root).Identity().ID {
			t.Errorf("both are %s", id)
		}
		for _, p := range []*clitest.Project{a, b} {
			p.Commit()
			p.Git("config", "remote.origin.url", "../upstream")
		}
	}
}
