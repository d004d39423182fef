package unsaved

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestABuffersLife(t *testing.T) {
	cache, root := t.TempDir(), t.TempDir()
	save := func(text string) {
		if err := os.WriteFile(filepath.Join(root, "a.go"), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	p := NewPublisher(cache, root)
	defer p.Close()
	p.Admit(func(string) bool { return true })
	want := func(when string, buffers ...Buffer) {
		t.Helper()
		if p.flush(); !slices.Equal(Read(cache, root), buffers) {
			t.Errorf("%s: got %+v, want %+v", when, Read(cache, root), buffers)
		}
	}

	save("\ufeffone\r\ntwo")
	p.Share("a.go", "one\ntwo\n")
	p.Share("new.go", "")
	p.Share("../outside.go", "x")
	want("only line ends differ")
	p.Share("a.go", "three\n")
	want("edited", Buffer{Path: "a.go", Text: "three\n"})
	if other := Read(cache, t.TempDir()); other != nil {
		t.Errorf("another project sees %v", other)
	}
	save("four\n")
	p.Share("a.go", "five\n")
	want("the file changed too", Buffer{Path: "a.go", Text: "five\n", Conflicts: true})
	save("five\n")
	want("saved, before the editor says so")

	p.Withdraw("a.go")
	p.Share("new.go", "six")
	want("not yet a file", Buffer{Path: "new.go", Text: "six"})
	_ = p.lock.Close() // as when the process is killed
	want("the editor died")
	if left, _ := os.ReadDir(folder(cache)); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}
