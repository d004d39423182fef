package memory

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/ctx-lsp/ctx-lsp/memory/internal/search"
)

// Options set up a [Bank]. All may be left out.
type Options struct {
	// Project keeps one project's memories apart from another's in the same store.
	Project string
	// Owner names whose global rules apply, where several people share a store.
	Owner string
	// Author returns the name of the person who writes, where an entry gives none.
	Author func() string
	// Root is the project's folder, which holds its shared decisions.
	Root string
	// Code returns the code as it is now, or nil if that is not to be had. It
	// is called only when a memory names code or is anchored to some.
	Code func(context.Context) (Code, error)
	// Embedder replaces the built-in one.
	Embedder Embedder
	// Ranker orders what recall finds. The default is [DefaultFusion].
	Ranker Ranker
	// Warn hears of trouble that degrades a result without failing it.
	Warn func(error)
	Now  func() time.Time
}

// Bank is one project's long-term memory. It is safe for concurrent use, and
// sees at once what other processes write to its store.
type Bank struct {
	store             Store
	options           Options
	project, personal string // scopes
	vectors           vectorIndex

	mu      sync.Mutex // guards what follows
	index   *search.Index
	seen    map[string]int64 // the revision of each scope that index reflects
	unsaved int              // changes since the stored snapshot of the index
	globals map[string]bool
	shared  sharedFolder
	// unsavedMoves are in index, and in what load returns, although a busy or read-only store did not take them.
	unsavedMoves moves
}

// New returns the bank of a project in store.
func New(store Store, options Options) *Bank {
	if options.Ranker == nil {
		options.Ranker = DefaultFusion()
	}
	if options.Warn == nil {
		options.Warn = func(error) {}
	}
	if options.Now == nil {
		options.Now = time.Now
	}
	return &Bank{store: store, options: options, project: projectScope(options.Project), personal: "person:" + options.Owner}
}

func projectScope(project string) string { return "project:" + project }

func (b *Bank) now() time.Time { return b.options.Now().UTC().Truncate(time.Second) }

// view runs read with the index up to date.
func (b *Bank) view(ctx context.Context, read func(Reader) error) error {
	behind, err := b.viewLocked(ctx, read)
	if err == nil && behind {
		b.saveSnapshot(ctx)
	}
	return err
}

// viewLocked takes the lock before the transaction starts, so that no reader
// brings an older state of the store to a newer index.
func (b *Bank) viewLocked(ctx context.Context, read func(Reader) error) (behind bool, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	err = b.store.View(ctx, func(reader Reader) error {
		if err := b.refresh(reader); err != nil {
			return err
		}
		behind = b.snapshotIsBehind()
		return read(reader)
	})
	return behind, err
}

// update runs write with the index up to date. The index learns of what write
// does at the next refresh, so a failed transaction leaves no trace in it.
func (b *Bank) update(ctx context.Context, write func(Writer) error) error {
	return b.store.Update(ctx, b.refreshed(write))
}

// bookkeep is update for what a reader notes on the side, and can do without.
func (b *Bank) bookkeep(ctx context.Context, write func(Writer) error) (saved bool) {
	return b.store.TryUpdate(ctx, b.refreshed(write)) == nil
}

// refreshed takes the lock once the transaction has begun, so that readers do
// not wait with it for another process.
func (b *Bank) refreshed(write func(Writer) error) func(Writer) error {
	return func(writer Writer) error {
		b.mu.Lock()
		defer b.mu.Unlock()
		if err := b.refresh(writer); err != nil {
			return err
		}
		return write(writer)
	}
}

// load returns the memories that have the IDs, in that order, as their shared files now have them.
func (b *Bank) load(reader Reader, ids ...string) ([]Memory, error) {
	found := make(map[string]*Memory, len(ids))
	for _, global := range []bool{false, true} {
		inScope := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return b.globals[id] != global })
		stored, err := reader.Get(b.scope(global), inScope...)
		if err != nil {
			return nil, err
		}
		for i := range stored {
			found[stored[i].ID] = &stored[i]
		}
	}
	var unstored Memory
	memories := make([]Memory, 0, len(ids))
	for _, id := range ids {
		if m, ok := b.shared.overlay(id, *cmp.Or(found[id], &unstored)); ok {
			b.unsavedMoves.apply(m)
			memories = append(memories, m)
		}
	}
	return memories, nil
}

func (b *Bank) save(writer Writer, memories ...Memory) error {
	for _, global := range []bool{false, true} {
		inScope := slices.DeleteFunc(slices.Clone(memories), func(m Memory) bool { return m.Global != global })
		if len(inScope) == 0 {
			continue
		}
		if err := writer.Put(b.scope(global), inScope...); err != nil {
			return err
		}
	}
	return nil
}

func (b *Bank) scope(global bool) string {
	if global {
		return b.personal
	}
	return b.project
}

// newestFirst keeps the order of writing, reversed, among memories of the same second.
func newestFirst(memories []Memory) {
	slices.Reverse(memories)
	slices.SortStableFunc(memories, func(a, b Memory) int { return cmp.Compare(b.Time.Unix(), a.Time.Unix()) })
}
