// Package db has what the stores of memories and usage share: the [Tables] that
// they are written against, and the SQLite file that holds them by default.
// Each component owns its tables and versions them apart from the others.
package db

import "context"

// Schema is one component's share of the database.
type Schema struct {
	Component string
	// Migrations[i] is the SQL that takes the component from version i to
	// i+1. Once released, an entry never changes; new ones are appended.
	Migrations []string
	// Durable waits for the disk at each commit. Without it a commit
	// survives a killed process, but a power cut may undo the last few.
	Durable bool
}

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
