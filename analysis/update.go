package analysis

import (
	"bytes"
	"context"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/ctx-lsp/ctx-lsp/analysis/internal/blobs"
	"github.com/ctx-lsp/ctx-lsp/analysis/internal/link"
	"github.com/ctx-lsp/ctx-lsp/analysis/internal/walk"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
	"github.com/ctx-lsp/ctx-lsp/internal/parallel"
)

// A file is one version of one path. It never changes once it is in a snapshot.
type file struct {
	*link.File
	*content // nil if it is skipped
	skipped  walk.Reason
	stamp    walk.Stamp
	// recheck means that the stamp proves nothing, because the file could have
	// changed again within the same tick of the clock.
	recheck bool
	overlay *string // unsaved text that differs from the file
	test    bool
}

// An update takes the map from one snapshot to the next.
type update struct {
	*Map
	started  time.Time
	overlays map[string]string
	touched  map[string]bool
	rebuild  bool

	earlier     *Snapshot
	root        *os.Root
	stored      func() *blobs.View
	diskChanged bool

	progressMu sync.Mutex
	read       int
	parsed     int
}

func (u *update) run(ctx context.Context, sweep bool) (*Snapshot, error) {
	tree, err := u.list(ctx, sweep)
	if err != nil {
		return nil, err
	}
	entries, stale := u.compare(tree.Files)
	if len(stale) == 0 && len(entries) == len(u.earlier.entries) {
		return u.earlier.withSkipped(tree.Skipped), nil
	}
	if u.root, err = os.OpenRoot(u.walker.Root); err != nil {
		return nil, err
	}
	defer u.root.Close()
	if err := u.readAll(ctx, entries, stale); err != nil {
		return nil, err
	}
	u.diskChanged = u.diskChanged || len(entries) != len(u.earlier.entries)
	next := newSnapshot(u.Map, entries, tree.Skipped)
	next.work.Parsed = u.parsed
	return next, u.relink(ctx, next)
}

// list returns the files that there are now, and meanwhile loads the cache if this is the first update.
func (u *update) list(ctx context.Context, sweep bool) (*walk.Tree, error) {
	var loading sync.WaitGroup
	defer loading.Wait()
	switch u.earlier = u.current.Load(); {
	case u.rebuild:
		u.earlier, u.walked = newSnapshot(u.Map, nil, nil), nil
	case u.earlier == nil:
		loading.Go(func() { u.earlier = u.cache.load(u.Map) })
	case !sweep:
		if tree := u.patchedTree(); tree != nil {
			return tree, nil
		}
	}
	walked, err := u.walker.Walk(ctx, u.walked)
	if err != nil {
		return nil, err
	}
	u.walked = walked
	tree := &walk.Tree{Files: walked.Files, Skipped: walked.Skipped}
	for path := range u.overlays {
		at, listed := slices.BinarySearchFunc(tree.Files, path, func(f walk.File, path string) int { return strings.Compare(f.Path, path) })
		if !listed && u.walker.Admits(path) {
			tree.Files = slices.Insert(slices.Clip(tree.Files), at, walk.File{Path: path})
		}
	}
	u.swept = u.started
	return tree, nil
}

// patchedTree lists the files without a walk, or returns nil if what was touched calls for one.
func (u *update) patchedTree() *walk.Tree {
	tree := &walk.Tree{Files: make([]walk.File, len(u.earlier.entries)), Skipped: u.earlier.skipped}
	known := 0
	for i, f := range u.earlier.entries {
		tree.Files[i] = walk.File{Path: f.Path, Stamp: f.stamp}
		if u.touched[f.Path] && !strings.HasSuffix(f.Path, "ignore") {
			_, overlaid := u.overlays[f.Path]
			if stamp, exists := u.walker.Stat(f.Path); exists || overlaid {
				tree.Files[i].Stamp = stamp
				known++
			}
		}
	}
	if known < len(u.touched) {
		return nil
	}
	return tree
}

// compare returns an entry for each listed file, and the positions of those that must be read.
func (u *update) compare(listed []walk.File) (entries []*file, stale []int) {
	entries = make([]*file, len(listed))
	rest := u.earlier.entries
	for i, now := range listed {
		for len(rest) > 0 && rest[0].Path < now.Path {
			rest = rest[1:]
		}
		var next file
		if len(rest) > 0 && rest[0].Path == now.Path {
			entries[i] = rest[0]
			if !u.isStale(rest[0], now.Stamp) {
				continue
			}
			next = *rest[0]
		} else {
			next = file{File: &link.File{Path: now.Path, Language: u.options.languageOf(now.Path)}, test: IsTestPath(now.Path)}
		}
		next.stamp = now.Stamp
		entries[i], stale = new(next), append(stale, i)
	}
	return entries, stale
}

func (u *update) isStale(f *file, stamp walk.Stamp) bool {
	doubtful := f.recheck && f.overlay == nil && u.swept.Equal(u.started)
	return f.stamp != stamp || doubtful || u.touched[f.Path]
}

func (o *Options) languageOf(file string) lang.Language {
	name := strings.ToLower(path.Base(file))
	for _, language := range o.Languages {
		if language.Handles(name) {
			return language
		}
	}
	return nil
}

func (u *update) readAll(ctx context.Context, entries []*file, stale []int) error {
	var view *blobs.View
	u.stored = sync.OnceValue(func() *blobs.View {
		view = u.cache.openBlobs()
		return view
	})
	defer func() {
		if view != nil {
			view.Close()
		}
	}()
	// The largest go first, so that no worker is left with one at the end.
	slices.SortFunc(stale, func(a, b int) int { return int(entries[b].stamp.Size - entries[a].stamp.Size) })
	parallel.For(len(stale), func(i int) {
		if ctx.Err() == nil {
			f := entries[stale[i]]
			parsed := u.load(f)
			u.count(f, parsed, len(stale))
		}
	})
	return ctx.Err()
}

func (u *update) count(f *file, parsed bool, total int) {
	u.progressMu.Lock()
	defer u.progressMu.Unlock()
	if u.read++; parsed {
		u.parsed++
	}
	u.diskChanged = u.diskChanged || f.overlay == nil
	if u.options.Progress != nil {
		u.options.Progress(u.read, total)
	}
}

// load brings a new entry up to date with its text, and reports whether that took parsing.
func (u *update) load(f *file) (parsed bool) {
	limit := sizeLimit(f.Language)
	text, reason := readText(u.root, f.Path, limit)
	f.recheck = reason == walk.Unreadable || !f.stamp.IsSettled(u.started)
	f.overlay = nil
	if unsaved, ok := u.overlays[f.Path]; ok && (unsaved != text || reason != walk.Kept) {
		text, reason, f.overlay, f.recheck = unsaved, walk.Kept, &unsaved, true
		if int64(len(text)) > limit {
			reason = walk.TooLarge
		}
	}
	if reason == walk.Kept {
		reason = walk.ReasonByContent(text, isProse(f.Path))
	}
	if f.skipped = reason; reason != walk.Kept {
		f.File, f.content = &link.File{Path: f.Path, Language: f.Language}, nil
		return false
	}
	key := contentKey(f.Language, f.Path, text)
	if f.content != nil && f.blob.Key == key {
		return false
	}
	if f.content = nil; !u.rebuild && f.overlay == nil {
		f.content = decodeContent(blobs.Blob{Key: key, Data: bytes.Clone(u.stored().Get(key))})
	}
	if parsed = f.content == nil; parsed {
		f.content = newContent(key, f.Language, f.Path, text)
	}
	f.File = &link.File{Path: f.Path, Language: f.Language, Facts: &f.facts}
	return parsed
}
