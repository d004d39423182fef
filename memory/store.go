package memory

import (
	"context"
	"errors"
)

// Store keeps memories for a [Bank]. It need not search: the bank indexes what
// [Reader.Changes] tells it. Everything belongs to a scope, which is a project
// or a person. A Store is safe for concurrent use, by other processes too.
type Store interface {
	// View runs read on one consistent state, without waiting for writers.
	View(ctx context.Context, read func(Reader) error) error
	// Update runs write, once, while no other update runs. If write returns
	// nil, all it did is durable when Update returns; otherwise none of it is kept.
	Update(ctx context.Context, write func(Writer) error) error
	// TryUpdate is Update for bookkeeping that is not worth a wait. It may
	// give up with [ErrBusy], and a power cut may undo it.
	TryUpdate(ctx context.Context, write func(Writer) error) error
}

// ErrBusy is how [Store.TryUpdate] gives way to another writer.
var ErrBusy = errors.New("another process is writing memories")

// Reader reads within one transaction.
type Reader interface {
	// Get returns those of the memories that exist, in any order.
	Get(scope string, ids ...string) ([]Memory, error)
	// Changes returns what happened in a scope after a revision; 0 asks for everything.
	Changes(scope string, since int64) (Changes, error)
	// Values returns the side data whose keys start with prefix.
	Values(scope, prefix string) (map[string][]byte, error)
}

// Changes brings a copy of a scope up to date.
type Changes struct {
	// Put holds new and altered memories, in the order they were first stored.
	Put    []Memory
	Erased []string
	// Revision grows with every Put and Erase in the scope, and is 0 before the first.
	Revision int64
}

// Writer reads and writes within one transaction.
type Writer interface {
	Reader
	// Put adds memories, or replaces those with the same IDs.
	Put(scope string, memories ...Memory) error
	// Erase removes a memory and keeps nothing but its ID.
	Erase(scope, id string) error
	// SetValue keeps side data, all of which can be rebuilt or spared. Nil deletes it.
	SetValue(scope, key string, value []byte) error
}
