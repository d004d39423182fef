package analysis

import (
	"errors"
	"fmt"
	"iter"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode/utf8"

	"github.com/ctx-lsp/ctx-lsp/analysis/internal/link"
	"github.com/ctx-lsp/ctx-lsp/analysis/internal/walk"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

// A Snapshot is the project at one moment. It never changes, and is safe for concurrent use.
type Snapshot struct {
	*state
	skipped []walk.Skip // by the walk
	work    Work
	texts   *texts
}

// texts holds the files that have been read for quoting.
type texts struct {
	byFile sync.Map // *file to string
	size   atomic.Int64
}

// maxKeptText is how much text a server keeps from one request to the next.
const maxKeptText = 16 << 20

// state is what snapshots share while no file changes.
type state struct {
	root    string
	options *Options
	entries []*file // sorted by path
	files   []*file // the entries that are not skipped
	idCount int

	imports map[lang.Language]lang.Imports
	rules   map[string]uint64 // the fingerprints of imports
	world   *link.World       // nil until something has to be linked

	links      []*links // for each file; nil where they are left for later
	completing sync.Once
	completed  atomic.Pointer[[]*links]

	nameScans atomic.Int64

	derived *derived
	recent  *recentLeague
	users   *recentUsers
}

// Work says what it took to make a snapshot from the one before.
type Work struct {
	Parsed int // files
	Linked int // files, without those left for later
}

func newSnapshot(m *Map, entries []*file, skipped []walk.Skip) *Snapshot {
	files := slices.DeleteFunc(slices.Clone(entries), func(f *file) bool { return f.content == nil })
	return &Snapshot{
		state:   &state{root: m.walker.Root, options: &m.options, entries: entries, files: files, derived: newDerived(), recent: &m.recent, users: &m.users},
		skipped: skipped,
		texts:   &texts{},
	}
}

func (s *Snapshot) withSkipped(skipped []walk.Skip) *Snapshot {
	next := &Snapshot{state: s.state, skipped: skipped, texts: s.texts}
	if s.texts.size.Load() > maxKeptText {
		next.texts = &texts{}
	}
	return next
}

// Work says what it took to make the snapshot.
func (s *Snapshot) Work() Work { return s.work }

// A File is a file in the map.
type File struct {
	Path      string
	Language  string // empty for plain text
	Lines     int
	Size      int // in bytes of text
	Test      bool
	Generated bool
	Unsaved   bool // the map holds an editor's text, which differs from the disk
	Broken    bool // it has syntax errors
	Garbled   bool // it is neither UTF-8 nor UTF-16 with a mark, so only its ASCII is read rightly
}

func (f *file) describe() File {
	return File{
		Path: f.Path, Language: languageName(f.Language), Lines: len(f.facts.Lines), Size: int(f.facts.Defs[lang.FileDef].Span.End),
		Test: f.test, Generated: f.generated, Unsaved: f.overlay != nil, Broken: f.facts.Broken, Garbled: f.garbled,
	}
}

// Files yields the files in the order of their paths.
func (s *Snapshot) Files() iter.Seq[File] {
	return func(yield func(File) bool) {
		for _, f := range s.files {
			if !yield(f.describe()) {
				return
			}
		}
	}
}

// File returns the file at a path, which is relative to the root and has slashes.
func (s *Snapshot) File(path string) (File, bool) {
	if f := s.file(path); f != nil {
		return f.describe(), true
	}
	return File{}, false
}

func (s *Snapshot) fileIndex(path string) (int, bool) {
	return slices.BinarySearchFunc(s.files, path, func(f *file, path string) int { return strings.Compare(f.Path, path) })
}

func (s *Snapshot) file(path string) *file {
	if i, ok := s.fileIndex(path); ok {
		return s.files[i]
	}
	return nil
}

// A Skip is a file, or a folder with a final slash, that the map leaves out.
type Skip struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Skipped lists what the map leaves out, in the order of its paths.
func (s *Snapshot) Skipped() []Skip {
	var all []Skip
	for _, skip := range s.skipped {
		all = append(all, Skip{skip.Path, skip.Reason.String()})
	}
	for _, f := range s.entries {
		if f.content == nil {
			all = append(all, Skip{f.Path, f.skipped.String()})
		}
	}
	slices.SortFunc(all, func(a, b Skip) int { return strings.Compare(a.Path, b.Path) })
	return all
}

// ErrChanged means that a file changed after the snapshot was taken. Take another.
var ErrChanged = errors.New("changed while it was being read")

// Text returns the text of a file as the snapshot saw it, or [ErrChanged]. Offsets
// count bytes of this text, which has no byte order mark and keeps its line ends.
func (s *Snapshot) Text(path string) (string, error) {
	f := s.file(path)
	if f == nil {
		return "", s.notInMap(path)
	}
	return s.text(f)
}

// notInMap explains a missing path. Unless it was skipped, the error is an [os.ErrNotExist].
func (s *Snapshot) notInMap(path string) error {
	for _, skip := range s.Skipped() {
		if skip.Path == path || strings.HasSuffix(skip.Path, "/") && strings.HasPrefix(path+"/", skip.Path) {
			return fmt.Errorf("%s is not in the map (%s: %s)", path, skip.Path, skip.Reason)
		}
	}
	return fmt.Errorf("%s is not in the map: %w", path, os.ErrNotExist)
}

func (s *Snapshot) isSkipped(path string) bool { return !errors.Is(s.notInMap(path), os.ErrNotExist) }

func (s *Snapshot) text(f *file) (string, error) {
	if text, ok := s.texts.byFile.Load(f); ok {
		return text.(string), nil
	}
	text, err := s.readCurrent(f)
	if err != nil || contentKey(f.Language, f.Path, text) != f.blob.Key {
		return "", fmt.Errorf("%s %w", f.Path, ErrChanged)
	}
	s.texts.byFile.Store(f, text)
	s.texts.size.Add(int64(len(text)))
	return text, nil
}

func (s *Snapshot) readCurrent(f *file) (string, error) {
	if f.overlay != nil {
		return *f.overlay, nil
	}
	root, err := os.OpenRoot(s.root)
	if err != nil {
		return "", err
	}
	defer root.Close()
	text, reason := readText(root, f.Path, sizeLimit(f.Language))
	if reason != walk.Kept {
		return "", fmt.Errorf("%s: %s", f.Path, reason)
	}
	return text, nil
}

// Lines returns lines first to last of a file, counted from 1, fit to be quoted:
// valid UTF-8, each ended by a line feed alone.
func (s *Snapshot) Lines(path string, first, last int) (string, error) {
	text, err := s.Text(path)
	if err != nil {
		return "", err
	}
	starts := s.file(path).facts.Lines
	first, last = max(first, 1), min(last, len(starts))
	if first > last {
		return "", nil
	}
	if last < len(starts) {
		text = text[:starts[last]]
	}
	if text = quotable(text[starts[first-1]:]); !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return text, nil
}

func quotable(text string) string {
	if text = strings.ReplaceAll(text, "\r\n", "\n"); utf8.ValidString(text) { // much the quicker
		return text
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}
