// Package analysis keeps a map of a project's code: its modules and symbols,
// what links them, and how much each matters.
//
// A [Map] follows the files as they change, and hands out immutable snapshots.
// [Snapshot.Locate] finds the code for a task and [Snapshot.Fetch] quotes a symbol.
package analysis

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ctx-lsp/ctx-lsp/analysis/internal/walk"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang/golang"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang/java"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang/python"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang/typescript"
)

// Languages returns the built-in languages.
func Languages() []lang.Language {
	return []lang.Language{golang.Language{}, python.Language{}, typescript.Language{}, java.Language{}}
}

// DefaultPropagationDepth is the [Options.PropagationDepth] that zero stands for.
const DefaultPropagationDepth = 3

// Options adjust a map. The zero value reads all built-in languages and keeps nothing on disk.
type Options struct {
	// Languages replaces [Languages]. Files in no language are searched as plain text.
	Languages []lang.Language
	// CacheDir is where maps are kept between processes. Deleting it only costs time.
	CacheDir string
	// Repository is a name that all work trees of one repository share, such as git's
	// common directory. They then share parsed files.
	Repository string
	// IgnoreFiles lists the files with ignore rules beside those in the tree, weakest first.
	// It is asked at each look at the tree, from any goroutine.
	IgnoreFiles func() []string
	// PropagationDepth is how many links away from a changed declaration files are
	// linked again at once. Those beyond wait for a query that needs them. A
	// negative depth leaves them all to wait.
	PropagationDepth int
	// Importance replaces [PageRank].
	Importance Importance
	// Progress hears how many files have been read, from one goroutine at a time.
	Progress func(done, total int)
}

// A Map follows one project. It is safe for concurrent use.
type Map struct {
	options Options
	walker  walk.Walker
	cache   *cache
	recent  recentLeague
	users   recentUsers

	queueMu  sync.Mutex
	overlays map[string]string
	touched  map[string]bool // paths to look at again

	// turn is held while the map is updated or saved. Unlike a mutex, waiting for it can be cancelled.
	turn    chan struct{}
	current atomic.Pointer[Snapshot]
	walked  *walk.Tree
	swept   time.Time
	saver   *time.Timer
}

// Open returns the map of the project in a folder. It reads nothing until a snapshot is asked for.
func Open(root string, options Options) (*Map, error) {
	root, err := filepath.Abs(root)
	if err != nil {
		return nil, err
	}
	if root, err = filepath.EvalSymlinks(root); err != nil {
		return nil, err
	}
	if isTooBroad(root) {
		return nil, fmt.Errorf("%s holds far more than one project; run this inside a project's folder", root)
	}
	if options.Languages == nil {
		options.Languages = Languages()
	}
	if options.PropagationDepth == 0 {
		options.PropagationDepth = DefaultPropagationDepth
	}
	return &Map{
		options: options, walker: walk.Walker{Root: root, IgnoreFiles: options.IgnoreFiles}, cache: newCache(root, options),
		overlays: map[string]string{}, touched: map[string]bool{}, turn: make(chan struct{}, 1),
	}, nil
}

// isTooBroad reports whether a folder is the home folder or the top of a disk.
func isTooBroad(root string) bool {
	home, _ := os.UserHomeDir()
	home, _ = filepath.EvalSymlinks(home)
	return root == home || root == filepath.Dir(root)
}

// IsCached reports whether a map of this work tree has been saved, so that a snapshot need not read every file.
func (m *Map) IsCached() bool {
	_, err := os.Stat(m.cache.manifest)
	return err == nil
}

// Admits is [Snapshot.Admits] for a caller that cannot wait for a snapshot.
func (m *Map) Admits(path string) bool { return m.walker.Admits(path) }

// SetOverlay makes the map see unsaved text in place of a file, which need not
// exist. Paths are relative to the root, with slashes. Ignored files stay ignored.
func (m *Map) SetOverlay(path, text string) {
	m.queueMu.Lock()
	defer m.queueMu.Unlock()
	m.overlays[path], m.touched[path] = text, true
}

// RemoveOverlay makes the map see a file as it is saved.
func (m *Map) RemoveOverlay(path string) {
	m.queueMu.Lock()
	defer m.queueMu.Unlock()
	delete(m.overlays, path)
	m.touched[path] = true
}

// Invalidate tells [Map.Recent] that files or folders have changed on disk.
func (m *Map) Invalidate(paths ...string) {
	m.queueMu.Lock()
	defer m.queueMu.Unlock()
	for _, path := range paths {
		m.touched[path] = true
	}
}

// Snapshot returns the project as it is now. It looks at every file's stamp, and
// reads only those that changed.
func (m *Map) Snapshot(ctx context.Context) (*Snapshot, error) { return m.Recent(ctx, 0) }

// Recent is [Map.Snapshot] for a caller that reports changes as they happen, as an
// editor does. It looks at other files only if it has not done so within maxAge.
func (m *Map) Recent(ctx context.Context, maxAge time.Duration) (*Snapshot, error) {
	return m.refresh(ctx, maxAge, false)
}

// Guess returns the latest snapshot at once, or nil if there is none, and looks at the files while
// the caller works. Confirm waits for that, and returns [ErrChanged] if the guess was out of date.
func (m *Map) Guess(ctx context.Context) (guess *Snapshot, confirm func() error) {
	if guess = m.current.Load(); guess == nil {
		return nil, nil
	}
	confirmed := make(chan bool, 1)
	go func() {
		defer close(confirmed)
		defer func() { _ = recover() }() // The caller meets the same fault when it takes a snapshot.
		now, err := m.Snapshot(ctx)
		confirmed <- err == nil && now.state == guess.state && slices.Equal(now.skipped, guess.skipped)
	}()
	return guess, sync.OnceValue(func() error {
		if !<-confirmed {
			return fmt.Errorf("the project %w", ErrChanged)
		}
		return nil
	})
}

// Rebuild reads every file afresh, whatever the cache holds.
func (m *Map) Rebuild(ctx context.Context) (*Snapshot, error) { return m.refresh(ctx, 0, true) }

func (m *Map) refresh(ctx context.Context, maxAge time.Duration, rebuild bool) (*Snapshot, error) {
	select {
	case m.turn <- struct{}{}:
		defer func() { <-m.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	m.queueMu.Lock()
	u := &update{Map: m, started: time.Now(), overlays: maps.Clone(m.overlays), touched: m.touched, rebuild: rebuild}
	m.touched = map[string]bool{}
	m.queueMu.Unlock()

	next, err := u.run(ctx, u.started.Sub(m.swept) >= maxAge)
	if err != nil {
		m.Invalidate(slices.Collect(maps.Keys(u.touched))...)
		return nil, err
	}
	if u.diskChanged {
		m.saveSoon()
	}
	m.current.Store(next)
	return next, nil
}

// saveDelay lets a burst of changes end before the cache is written.
const saveDelay = 2 * time.Second

func (m *Map) saveSoon() {
	if m.saver == nil {
		m.saver = time.AfterFunc(saveDelay, func() { _ = m.Save() })
	}
	m.saver.Reset(saveDelay)
}

// Save writes the map to the cache, for other processes. That happens anyway a
// moment after a change, and on [Map.Close]. A failure only costs time later.
func (m *Map) Save() error {
	m.turn <- struct{}{}
	defer func() { <-m.turn }()
	if m.saver != nil {
		m.saver.Stop()
	}
	return m.cache.save(m.current.Load())
}

// Close saves the map if it can. Snapshots stay usable.
func (m *Map) Close() error {
	_ = m.Save()
	return nil
}
