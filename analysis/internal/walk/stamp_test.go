package walk

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

func TestAWalkFromAnEarlierOneEqualsAFreshOne(t *testing.T) {
	if !foldersHaveStamps {
		t.Skip("every walk is fresh here")
	}
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	root, outerRules := t.TempDir(), filepath.Join(t.TempDir(), "ignore")
	w := Walker{Root: root, IgnoreFiles: func() []string { return []string{outerRules} }}
	write := func(path, text string) {
		must(os.MkdirAll(filepath.Dir(w.abs(path)), 0o755))
		must(os.WriteFile(w.abs(path), []byte(text), 0o644))
	}
	for _, path := range []string{"a.go", "x/b.go", "x/y/c.go", "x/.gitignore", "z/d.go", "v/e.go"} {
		write(path, "\n")
	}
	for _, step := range []struct {
		name      string
		change    func()
		sameNames bool
	}{
		{"nothing", func() {}, true},
		{"an edit", func() { write("x/b.go", "longer\n") }, true},
		{"a new file", func() { write("x/y/new.go", "") }, false},
		{"a new folder", func() { write("x/y/new/f.go", "") }, false},
		{"a rename", func() { must(os.Rename(w.abs("x/y/new.go"), w.abs("z/new.go"))) }, false},
		{"a removal", func() { must(os.Remove(w.abs("z/new.go"))) }, false},
		{"an ignore file edited in place", func() { write("x/.gitignore", "c.go\n") }, false},
		{"new outer rules", func() { must(os.WriteFile(outerRules, []byte("a.go\n"), 0o644)) }, false},
		{"a nested repository", func() { write("v/.git", "") }, false},
		{"its end", func() { must(os.Remove(w.abs("v/.git"))) }, false},
		{"a folder turned link", func() { must(os.RemoveAll(w.abs("z"))); must(os.Symlink("x", w.abs("z"))) }, false},
	} {
		earlier, err := w.Walk(t.Context(), nil)
		must(err)
		if w.restamp(earlier) != nil {
			t.Fatalf("before %s: the stamps of folders written a moment ago were trusted", step.name)
		}
		earlier.started = earlier.started.Add(settleTime)
		time.Sleep(25 * time.Millisecond) // a tick of the file system's clock
		step.change()
		if reused := w.restamp(earlier) != nil; reused != step.sameNames {
			t.Errorf("after %s: reused is %v", step.name, reused)
		}
		got, err := w.Walk(t.Context(), earlier)
		must(err)
		want, err := w.Walk(t.Context(), nil)
		must(err)
		if !slices.Equal(got.Files, want.Files) || !slices.Equal(got.Skipped, want.Skipped) {
			t.Errorf("after %s: got %v, want %v", step.name, got.Files, want.Files)
		}
	}
}
