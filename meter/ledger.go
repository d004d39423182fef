package meter

import (
	"context"
	"time"
)

// Ledger stores records, and the small entries that budgets and imports keep.
// All rules live in [Meter]; a ledger only has to give it transactions.
type Ledger interface {
	// View runs read on a consistent state, without waiting for writers.
	View(ctx context.Context, read func(Tx) error) error
	// Update runs change alone among all the processes that share the ledger,
	// and keeps its writes only if it returns nil.
	Update(ctx context.Context, change func(Tx) error) error
	Close() error
}

// Tx is a transaction on a [Ledger]. Times have millisecond precision, and
// periods include their start but not their end. A record passed to a visit
// function is valid only during the call.
type Tx interface {
	// Save adds records, whose IDs are distinct. Where an ID is already
	// stored, the result of merge replaces that record.
	Save(records []Record, merge func(stored, incoming Record) Record) error
	// Scan visits the records of a period, in any order.
	Scan(from, to time.Time, visit func(*Record)) error
	// ScanFolded is Scan for a period that starts and ends on a quarter of an hour.
	// It may add up priced records that differ only in their numbers and in their
	// time within a quarter, and give them as one with their count.
	ScanFolded(from, to time.Time, visit func(r *Record, count int64)) error
	// PeriodSums visits records whose usage and cost add up to those of a period
	// that starts and ends on a quarter of an hour. Records that agree in Feature,
	// Model, Tier and Priced may be given as one, with no other labels.
	PeriodSums(from, to time.Time, visit func(*Record)) error
	// SessionSums is like PeriodSums for the whole of one session.
	SessionSums(session string, visit func(*Record)) error

	// Entries returns those of a kind's entries that have the given keys, or all if none is given.
	Entries(kind string, keys ...string) (map[string][]byte, error)
	// SetEntries adds or replaces entries, and deletes those whose value is nil.
	SetEntries(kind string, entries map[string][]byte) error
}
