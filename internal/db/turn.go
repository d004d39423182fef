package db

import (
	"context"
	"time"
)

// tryTimeout is how long [TryWrite] waits.
const tryTimeout = 10 * time.Millisecond

// Turn queues one process's writers. Without it they would sleep and retry in
// SQLite, and each take up a connection in PostgreSQL.
type Turn chan struct{}

// NewTurn returns a turn that nobody has.
func NewTurn() Turn { return make(Turn, 1) }

// Take waits for the turn for as long as mode allows. A reader needs none.
func (t Turn) Take(ctx context.Context, mode Mode) (release func(), err error) {
	var patience <-chan time.Time
	switch mode {
	case Read:
		return func() {}, nil
	case TryWrite:
		patience = time.After(tryTimeout)
	}
	release = func() { <-t }
	select {
	case t <- struct{}{}: // A free turn wins over patience that a busy machine has used up.
		return release, nil
	default:
	}
	select {
	case t <- struct{}{}:
		return release, nil
	case <-patience:
		return nil, ErrBusy
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
