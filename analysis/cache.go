package analysis

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/ctx-lsp/ctx-lsp/analysis/internal/blobs"
	"github.com/ctx-lsp/ctx-lsp/analysis/internal/flat"
	"github.com/ctx-lsp/ctx-lsp/analysis/internal/link"
	"github.com/ctx-lsp/ctx-lsp/analysis/internal/walk"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
	"github.com/ctx-lsp/ctx-lsp/internal/atomicfile"
	"github.com/ctx-lsp/ctx-lsp/internal/parallel"
)

// cacheVersion must rise with any change to what is stored or how it is derived:
// layouts, extractors, the linker, terms or importance.
const cacheVersion = 30

// A cache keeps snapshots between processes. A repository has a folder of
// records, keyed by content, and in it a small manifest for each work tree.
type cache struct {
	dir, manifest string // empty if there is none

	// What the manifest on disk holds.
	saved           *state
	savedImportance bool
}

func newCache(root string, options Options) *cache {
	if options.CacheDir == "" {
		return &cache{}
	}
	repository := options.Repository
	if repository == "" {
		repository = root
	}
	tree := lang.Key(lang.HashName(root))
	for _, language := range options.Languages {
		tree = tree.Child(lang.HashName(language.Name()))
	}
	name := fmt.Sprintf("v%d-%s-%s-%016x", cacheVersion, runtime.GOOS, runtime.GOARCH, xxh3.HashString(repository))
	dir := filepath.Join(options.CacheDir, "maps", name)
	return &cache{dir: dir, manifest: filepath.Join(dir, fmt.Sprintf("%016x.tree", tree))}
}

func (c *cache) openBlobs() *blobs.View {
	if c.dir == "" {
		return &blobs.View{}
	}
	return blobs.Open(c.dir)
}

// A manifest lists a work tree's files and the records that belong to them.
type manifest struct {
	idCount    int64
	entries    []manifestEntry
	paths      string
	ids        []SymbolID
	rules      []uint64 // one for each language
	importance []float32
}

type manifestEntry struct {
	stamp          walk.Stamp
	content, links blobs.Key
	pathEnd, idEnd uint32
	skipped        walk.Reason
	recheck, test  bool
	_              [5]byte
}

func (m *manifest) layout(codec *flat.Codec) {
	flat.Value(codec, &m.idCount)
	flat.Slice(codec, &m.entries)
	flat.String(codec, &m.paths)
	flat.Slice(codec, &m.ids)
	flat.Slice(codec, &m.rules)
	flat.Slice(codec, &m.importance)
}

const checksumSize = 8

func (c *cache) readManifest() (m manifest, ok bool) {
	data, err := os.ReadFile(c.manifest)
	if err != nil || len(data) < checksumSize || binary.NativeEndian.Uint64(data) != xxh3.Hash(data[checksumSize:]) {
		return m, false
	}
	return m, flat.Decode(data[checksumSize:], m.layout)
}

// load returns the saved snapshot, or an empty one if any of it is missing.
// Its records stay mapped for the life of the process.
func (c *cache) load(m *Map) *Snapshot {
	saved, ok := c.readManifest()
	if !ok {
		return newSnapshot(m, nil, nil)
	}
	view := c.openBlobs()
	entries, entryLinks := make([]*file, len(saved.entries)), make([]*links, len(saved.entries))
	parallel.For(len(entries), func(i int) { entries[i], entryLinks[i] = saved.restore(i, m, view) })
	if slices.Contains(entries, nil) {
		view.Close()
		return newSnapshot(m, nil, nil)
	}
	s := newSnapshot(m, entries, nil)
	s.idCount, s.rules = int(saved.idCount), map[string]uint64{}
	s.links = slices.DeleteFunc(entryLinks, func(l *links) bool { return l == nil })
	for i, language := range m.options.Languages {
		s.rules[language.Name()] = saved.rules[i]
	}
	if c.savedImportance = saved.importance != nil; c.savedImportance && m.options.Importance == nil {
		s.derived.importance.set(saved.importance)
	}
	c.saved = s.state
	return s
}

func (saved *manifest) restore(i int, m *Map, view *blobs.View) (*file, *links) {
	var previous manifestEntry
	if i > 0 {
		previous = saved.entries[i-1]
	}
	entry := &saved.entries[i]
	path := saved.paths[previous.pathEnd:entry.pathEnd]
	f := &file{
		File:    &link.File{Path: path, Language: m.options.languageOf(path)},
		skipped: entry.skipped, stamp: entry.stamp, recheck: entry.recheck, test: entry.test,
	}
	if f.skipped != walk.Kept {
		return f, nil
	}
	l := noLinks
	if f.Language != nil {
		l = decodeLinks(blobs.Blob{Key: entry.links, Data: view.Get(entry.links)})
	}
	if f.content = decodeContent(blobs.Blob{Key: entry.content, Data: view.Get(entry.content)}); f.content == nil || l == nil {
		return nil, nil
	}
	f.Facts, f.IDs = &f.facts, saved.ids[previous.idEnd:entry.idEnd]
	return f, l
}

func (c *cache) save(s *Snapshot) error {
	if c.dir == "" || s == nil {
		return nil
	}
	var m manifest
	if s.options.Importance == nil {
		m.importance, _ = s.derived.importance.peek()
	}
	if c.saved == s.state && (c.savedImportance || m.importance == nil) {
		return nil
	}
	read, made := m.describe(s)
	if err := blobs.Store(c.dir, read, made); err != nil {
		return err
	}
	data := flat.Encode(m.layout)
	if err := atomicfile.Write(c.manifest, binary.NativeEndian.AppendUint64(nil, xxh3.Hash(data)), data); err != nil {
		return err
	}
	if c.saved == nil {
		c.prune()
	}
	c.saved, c.savedImportance = s.state, m.importance != nil
	return nil
}

// describe fills in the manifest of a snapshot, and returns the records that it names.
func (m *manifest) describe(s *Snapshot) (read, made []blobs.Blob) {
	name := func(r *record) blobs.Key {
		if r.made {
			made = append(made, r.blob)
		} else {
			read = append(read, r.blob)
		}
		return r.blob.Key
	}
	var paths strings.Builder
	fileLinks := s.allLinks()
	m.entries, m.ids = make([]manifestEntry, len(s.entries)), make([]SymbolID, 0, s.idCount)
	for i, f := range s.entries {
		entry := manifestEntry{stamp: f.stamp, skipped: f.skipped, recheck: f.recheck, test: f.test}
		if f.content != nil {
			if entry.content = name(&f.record); f.Language != nil {
				entry.links = name(&fileLinks[0].record)
			}
			fileLinks = fileLinks[1:]
		}
		paths.WriteString(f.Path)
		m.ids = append(m.ids, f.IDs...)
		entry.pathEnd, entry.idEnd = uint32(paths.Len()), uint32(len(m.ids))
		m.entries[i] = entry
	}
	for _, language := range s.options.Languages {
		m.rules = append(m.rules, s.rules[language.Name()])
	}
	m.idCount, m.paths = int64(s.idCount), paths.String()
	return read, made
}

// Bounds on the cache as a whole.
const (
	maxIdle      = 30 * 24 * time.Hour
	maxCacheSize = 2 << 30
	maxWriteTime = time.Hour
)

// prune deletes the maps that have not changed for long, and then the oldest
// until the rest fit. It runs when a map is built from nothing.
func (c *cache) prune() {
	type folder struct {
		path     string
		modified time.Time
	}
	var folders []folder
	entries, _ := os.ReadDir(filepath.Dir(c.dir))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			folders = append(folders, folder{filepath.Join(filepath.Dir(c.dir), entry.Name()), info.ModTime()})
		}
	}
	slices.SortFunc(folders, func(a, b folder) int { return b.modified.Compare(a.modified) })
	var total int64
	for _, f := range folders {
		total += tidy(f.path)
		if f.path != c.dir && (total > maxCacheSize || time.Since(f.modified) > maxIdle) {
			_ = os.RemoveAll(f.path)
		}
	}
}

// tidy deletes what killed writers and vanished work trees left in a folder, and returns its size.
func tidy(dir string) (size int64) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil {
			continue
		}
		age := time.Since(info.ModTime())
		if abandoned, _ := filepath.Match(atomicfile.DraftPattern, entry.Name()); abandoned && age > maxWriteTime ||
			strings.HasSuffix(entry.Name(), ".tree") && age > maxIdle {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		} else {
			size += info.Size()
		}
	}
	return size
}
