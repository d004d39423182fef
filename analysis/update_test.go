package analysis_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ctx-lsp/ctx-lsp/analysis"
)

func TestAnyEditsGiveTheRebuiltMap(t *testing.T) {
	for name, files := range edgeFixtures(t) {
		for seed := range uint64(3) {
			t.Run(fmt.Sprint(name, " seed ", seed), func(t *testing.T) {
				t.Parallel()
				e := &editor{tree: newTree(t, files), original: files, files: maps.Clone(files), overlays: map[string]string{}}
				e.random = rand.New(rand.NewPCG(seed, uint64(len(name))))
				e.options.PropagationDepth = int(seed) - 1
				e.reopen()
				for range 30 {
					done := e.step()
					// An update that nobody queries leaves links for later.
					if snapshot := e.snapshot(); e.random.IntN(4) > 0 {
						e.checkEqualsRebuilt(snapshot, e.overlays, done)
					}
				}
			})
		}
	}
}

// An editor changes a tree at random.
type editor struct {
	*tree
	random                    *rand.Rand
	original, files, overlays map[string]string
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

func (e *editor) step() string {
	file := pick(e.random, slices.Sorted(maps.Keys(e.original)))
	text, exists := e.files[file]
	switch n := e.random.IntN(12); {
	case n < 2 || !exists:
		e.save(file, e.original[file])
		return "restoring " + file
	case n == 2:
		e.must(os.Remove(e.abs(file)))
		delete(e.files, file)
		return "deleting " + file
	case n == 3:
		other := path.Join(path.Dir(pick(e.random, slices.Sorted(maps.Keys(e.original)))), "copy"+path.Ext(file))
		e.save(other, text)
		return "copying " + file + " to " + other
	case n == 4:
		clear(e.overlays)
		e.reopen()
		e.save(file, e.mutate(text))
		return "a restart and editing " + file
	case n == 5:
		e.overlays[file] = e.mutate(text)
		e.SetOverlay(file, e.overlays[file])
		return "typing in " + file
	}
	e.save(file, e.mutate(text))
	return "editing " + file
}

func (e *editor) save(file, text string) {
	e.files[file] = text
	e.write(file, text)
	delete(e.overlays, file)
	e.RemoveOverlay(file)
}

var identifier = regexp.MustCompile(`\w+`)

func (e *editor) mutate(text string) string {
	lines, words := strings.SplitAfter(text, "\n"), identifier.FindAllStringIndex(text, -1)
	at := e.random.IntN(len(lines))
	switch n := e.random.IntN(6); {
	case n == 0 || len(words) == 0:
		return strings.Join(slices.Delete(lines, at, at+1), "")
	case n == 1:
		return strings.Join(slices.Insert(lines, at, pick(e.random, lines)), "")
	case n == 2:
		return text[:e.random.IntN(len(text))]
	}
	word, other := pick(e.random, words), pick(e.random, words)
	return text[:word[0]] + text[other[0]:other[1]] + text[word[1]:]
}

var chain = map[string]string{
	"a.py":     "class A:\n    def one(self): ...\nclass B:\n    def one(self): ...\ndef make():\n    return A()\n",
	"b.py":     "from a import make\ndef second(): return make()\n",
	"c.py":     "from b import second\ndef third(): return second()\n",
	"far/d.py": "from c import third\ndef last():\n    x = third()\n    x.two()\n",
	"other.py": "def unrelated(): ...\n",
}

func TestUpdatesDoOnlyWhatTheyMust(t *testing.T) {
	p := newTree(t, chain)
	p.options.PropagationDepth = 1
	p.reopen()
	expect := func(what string, parsed, linked int) *analysis.Snapshot {
		t.Helper()
		snapshot := p.snapshot()
		if want := (analysis.Work{Parsed: parsed, Linked: linked}); snapshot.Work() != want {
			t.Errorf("%s took %+v, want %+v", what, snapshot.Work(), want)
		}
		return snapshot
	}
	expect("the first index", 5, 5)
	p.reopen()
	expect("a restart", 0, 0)
	p.write("a.py", strings.Replace(chain["a.py"], "    return", "    print(1)\n    return", 1))
	expect("a changed body", 1, 1)
	p.write("a.py", chain["a.py"]+"def added(): ...\n")
	expect("a new function", 1, 1)
	p.reopen()
	p.write("a.py", chain["a.py"])
	expect("a switch back to an earlier version", 0, 1)

	p.write("a.py", strings.Replace(chain["a.py"], "return A", "return B", 1))
	snapshot := expect("a changed result, at depth 1", 1, 2)
	p.checkEqualsRebuilt(snapshot, nil, "linking the rest on demand")

	second := newTree(t, chain)
	second.options = p.options
	second.options.Repository, p.options.Repository = "shared", "shared"
	p.reopen()
	p.snapshot()
	p.reopen()
	second.reopen()
	if got := second.snapshot().Work().Parsed; got != 1 {
		t.Errorf("a second work tree parsed %d files, want the one that differs", got)
	}
}

func TestAnEditThatKeepsSizeAndTimeIsSeen(t *testing.T) {
	p := newTree(t, map[string]string{"a.go": "package a\nfunc One() {}\n"})
	old := time.Now().Add(-time.Hour)
	for _, name := range []string{"Two", "Six", "Ten"} {
		p.snapshot()
		p.write("a.go", "package a\nfunc "+name+"() {}\n")
		p.must(os.Chtimes(p.abs("a.go"), old, old))
		p.reopen()
		if got := p.names("a.go"); !slices.Equal(got, []string{name}) {
			t.Fatalf("got %v, want %s", got, name)
		}
	}
}

func TestTextIsNeverQuotedFromAnotherVersion(t *testing.T) {
	p := newTree(t, map[string]string{"a.go": "package a\nfunc One() {}\n"})
	snapshot := p.snapshot()
	p.write("a.go", "package a\nfunc Two() {}\n")
	if _, err := snapshot.Fetch("One"); !errors.Is(err, analysis.ErrChanged) {
		t.Errorf("got %v, want ErrChanged", err)
	}
}

func TestOverlays(t *testing.T) {
	p := newTree(t, map[string]string{"a.go": "package a\nfunc Saved() {}\n", ".gitignore": "private/\n"})
	p.snapshot()
	p.SetOverlay("a.go", "package a\nfunc Typed() {}\n")
	for _, path := range []string{"new/b.go", "private/c.go", ".env", "../outside.go"} {
		p.SetOverlay(path, "package b\nfunc New() {}\n")
	}
	snapshot, err := p.Recent(t.Context(), time.Hour)
	p.must(err)
	var unsaved []string
	for file := range snapshot.Files() {
		if file.Unsaved {
			unsaved = append(unsaved, file.Path)
		}
	}
	if !slices.Equal(unsaved, []string{"a.go", "new/b.go"}) {
		t.Errorf("unsaved files are %v", unsaved)
	}
	if fetched, err := snapshot.Fetch("Typed"); err != nil || fetched.Source != "func Typed() {}\n" {
		t.Errorf("got %+v, %v", fetched, err)
	}
	p.reopen()
	if got := p.names("a.go"); !slices.Equal(got, []string{"Saved"}) {
		t.Errorf("another process sees %v", got)
	}
}

func TestACancelledUpdateLosesNoEdit(t *testing.T) {
	p := newTree(t, chain)
	p.snapshot()
	p.SetOverlay("other.py", "def typed(): ...\n")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := p.Snapshot(ctx); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	if got := p.names("other.py"); !slices.Equal(got, []string{"typed"}) {
		t.Errorf("got %v", got)
	}
}

func TestManyGoroutinesLinkFromOneCachedMap(t *testing.T) {
	p := newTree(t, chain)
	p.snapshot()
	p.reopen()
	p.snapshot()
	p.write("other.py", "def edited(): ...\n")
	guess, confirm := p.Guess(t.Context())
	_, err := guess.Compare(t.Context(), map[string]*string{"a.py": new("def former(): ...\n")})
	if p.must(err); !errors.Is(confirm(), analysis.ErrChanged) {
		t.Error("a guess from before an edit was confirmed")
	}
}
