package db

import (
	"context"
	"database/sql"

	"github.com/ctx-lsp/ctx-lsp/internal/sqlrows"
)

// Tables are one component's share of a database, in SQLite or in PostgreSQL.
// Stores are written against this, so that they have their logic once.
type Tables interface {
	// Transact calls run once, and keeps its writes only if it returns nil.
	Transact(ctx context.Context, mode Mode, run func(Tx) error) error
	// Damaged reports a stored value that cannot be decoded.
	Damaged(cause error) error
	Close() error
}

// Mode is the kind of a transaction.
type Mode int

const (
	// Read sees one consistent state, and waits for no writer.
	Read Mode = iota
	// Write runs alone among the component's writers, in every process.
	Write
	// TryWrite is Write that gives up with [ErrBusy], and that a power cut may undo.
	TryWrite
)

// Tx runs statements in which each ? stands for an argument.
type Tx interface {
	// Each scans each row of a query into columns, and then calls visit,
	// which must not use the transaction.
	Each(query string, args, columns []any, visit func() error) error
	// Exec runs a statement that returns no rows. Its failure may show only
	// in a later call, or at the commit.
	Exec(query string, args ...any) error
}

// File is [Tables] in SQLite.
type File struct {
	path     string
	database *sql.DB
	turn     Turn
	prepared sqlrows.Cache
}

// OpenFile is [Open] for a store that also runs on PostgreSQL.
func OpenFile(ctx context.Context, path string, schema Schema) (*File, error) {
	database, err := Open(ctx, path, schema)
	if err != nil {
		return nil, err
	}
	return &File{path: path, database: database, turn: NewTurn()}, nil
}

// Transact implements [Tables].
func (f *File) Transact(ctx context.Context, mode Mode, run func(Tx) error) error {
	release, err := f.turn.Take(ctx, mode)
	if err != nil {
		return err
	}
	defer release()
	var rows sqlrows.Tx
	defer func() { f.prepared.Learn(ctx, f.database, rows) }()
	onRows := func(tx *sql.Tx) error {
		rows = f.prepared.On(tx)
		return run(rows)
	}
	if mode == TryWrite {
		err = TryUpdate(ctx, f.database, onRows)
	} else {
		var tx *sql.Tx
		if tx, err = f.database.BeginTx(ctx, &sql.TxOptions{ReadOnly: mode == Read}); err == nil {
			err = finish(tx, onRows)
		}
	}
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return Explain(f.path, err)
}

// Scrub empties the write-ahead log, which holds pages as they were before a deletion.
func (f *File) Scrub(ctx context.Context) error {
	_, err := f.database.ExecContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)")
	return Explain(f.path, err)
}

// Damaged implements [Tables].
func (f *File) Damaged(cause error) error { return &DamagedError{Path: f.path, Cause: cause} }

// Close implements [Tables].
func (f *File) Close() error { return f.database.Close() }
