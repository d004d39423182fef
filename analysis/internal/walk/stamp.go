package walk

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/ctx-lsp/ctx-lsp/internal/parallel"
)

// A Stamp changes when a file does, unless both happen within one tick of the clock.
type Stamp struct {
	Size     int64
	Modified int64 // in nanoseconds
	Changed  int64 // likewise; unlike Modified, no program can set it back
	Inode    uint64
}

// settleTime is longer than the coarsest clock of a file system.
const settleTime = 2 * time.Second

// IsSettled reports whether a change after some moment would have to alter the stamp.
func (s Stamp) IsSettled(at time.Time) bool {
	return at.Sub(time.Unix(0, max(s.Modified, s.Changed))).Abs() >= settleTime
}

type source struct {
	path  string // absolute
	stamp Stamp  // zero if there is no such file
}

// restamp returns an earlier tree with the stamps that its files have now, or nil
// if a walk might list others. A folder's stamp changes with its list of names.
func (w Walker) restamp(earlier *Tree) *Tree {
	if !foldersHaveStamps {
		return nil
	}
	tree := *earlier
	tree.Files = slices.Clone(earlier.Files)
	var outdated atomic.Bool
	check := func(i int) (holds bool) {
		if i < len(tree.sources) {
			return tree.sources[i].stamp.IsSettled(tree.started) && sourceAt(tree.sources[i].path) == tree.sources[i]
		}
		file := &tree.Files[i-len(tree.sources)]
		file.Stamp, holds = w.Stat(file.Path)
		return holds
	}
	parallel.For(len(tree.sources)+len(tree.Files), func(i int) {
		if !outdated.Load() && !check(i) {
			outdated.Store(true)
		}
	})
	if outdated.Load() {
		return nil
	}
	return &tree
}
