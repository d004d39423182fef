package meter

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/ctx-lsp/ctx-lsp/internal/db"
	"github.com/ctx-lsp/ctx-lsp/meter/internal/sqlrows"
)

// Records are packed into blocks, because SQLite spends microseconds on a row
// and a report may cover millions. A block is also kept folded, for reports, where
// that makes it much shorter. meter_requests finds a record's block, and meter_sums
// keeps running totals so that checking a budget reads no records: per quarter of
// an hour (which suits every time zone) and per session.
const createLedger = `
CREATE TABLE meter_blocks (
	id INTEGER PRIMARY KEY, first_ms INTEGER NOT NULL, last_ms INTEGER NOT NULL, folded BLOB, records BLOB NOT NULL);
CREATE INDEX meter_blocks_by_time ON meter_blocks (last_ms, first_ms);
CREATE TABLE meter_requests (id INTEGER PRIMARY KEY, block INTEGER NOT NULL);
CREATE TABLE meter_sums (
	session TEXT NOT NULL, quarter INTEGER NOT NULL, sums BLOB NOT NULL, PRIMARY KEY (session, quarter)) WITHOUT ROWID;
CREATE TABLE meter_entries (
	kind TEXT NOT NULL, key TEXT NOT NULL, value BLOB NOT NULL, PRIMARY KEY (kind, key)) WITHOUT ROWID;`

type sqliteLedger struct {
	path     string
	database *sql.DB
	// turn queues this process's writers, which SQLite would make sleep and retry.
	turn chan struct{}
}

// OpenSQLite opens the ledger in a SQLite file, creating it if need be.
// Any number of processes may share the file.
func OpenSQLite(ctx context.Context, path string) (Ledger, error) {
	database, err := db.Open(ctx, path, db.Schema{Component: "meter", Migrations: []string{createLedger}})
	if err != nil {
		return nil, err
	}
	return &sqliteLedger{path: path, database: database, turn: make(chan struct{}, 1)}, nil
}

func (l *sqliteLedger) View(ctx context.Context, read func(Tx) error) error {
	return l.transact(ctx, &sql.TxOptions{ReadOnly: true}, read)
}

func (l *sqliteLedger) Update(ctx context.Context, change func(Tx) error) error {
	select {
	case l.turn <- struct{}{}:
		defer func() { <-l.turn }()
		return l.transact(ctx, nil, change)
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (l *sqliteLedger) Close() error { return l.database.Close() }

func (l *sqliteLedger) transact(ctx context.Context, options *sql.TxOptions, run func(Tx) error) error {
	tx, err := l.database.BeginTx(ctx, options)
	if err != nil {
		return db.Explain(l.path, err)
	}
	defer tx.Rollback() //nolint:errcheck // It has nothing to do after a commit.
	if err = run(&sqliteTx{tx: sqlrows.On(tx)}); err == nil {
		err = tx.Commit()
	}
	switch {
	case errors.Is(err, errBadBlock):
		return &db.DamagedError{Path: l.path, Cause: err}
	case err != nil && ctx.Err() != nil:
		return ctx.Err()
	}
	return db.Explain(l.path, err)
}

type sqliteTx struct {
	tx      sqlrows.Tx
	decoder blockDecoder
	folded  []Record // a buffer for writeBlock
}

func (t *sqliteTx) Scan(from, to time.Time, visit func(*Record)) error {
	return t.scan(`records, FALSE`, from, to, func(r *Record, _ int64) { visit(r) })
}

func (t *sqliteTx) ScanFolded(from, to time.Time, visit func(r *Record, count int64)) error {
	return t.scan(`coalesce(folded, records), folded IS NOT NULL`, from, to, visit)
}

// scan fetches blocks on another goroutine, since that takes as long as decoding them.
func (t *sqliteTx) scan(columns string, from, to time.Time, visit func(r *Record, count int64)) error {
	type block struct {
		data     []byte
		isFolded bool
	}
	const ahead = 16
	blocks := make(chan block, ahead)
	var fetchErr error
	go func() {
		defer close(blocks)
		query := `SELECT ` + columns + ` FROM meter_blocks WHERE last_ms >= ? AND first_ms <= ?`
		var data sql.RawBytes
		var isFolded bool
		var ring [ahead + 2][]byte // those queued, the one being decoded and the one being filled
		next := 0
		fetchErr = t.tx.Each(query, []any{from.UnixMilli(), to.UnixMilli()}, []any{&data, &isFolded}, func() error {
			ring[next] = append(ring[next][:0], data...)
			blocks <- block{ring[next], isFolded}
			next = (next + 1) % len(ring)
			return nil
		})
	}()
	defer func() {
		for range blocks { // The transaction must not end under the fetch.
		}
	}()
	for b := range blocks {
		err := t.decoder.decode(b.data, func(r *Record) {
			count := int64(1)
			if b.isFolded {
				count = int64(r.ID)
			}
			if !r.Time.Before(from) && r.Time.Before(to) {
				visit(r, count)
			}
		})
		if err != nil {
			return err
		}
	}
	return fetchErr
}

func (t *sqliteTx) PeriodSums(from, to time.Time, visit func(*Record)) error {
	const query = `SELECT sums FROM meter_sums WHERE session = '' AND quarter >= ? AND quarter < ?`
	return t.visitBlocks(visit, query, quarterOf(from), quarterOf(to))
}

func (t *sqliteTx) SessionSums(session string, visit func(*Record)) error {
	return t.visitBlocks(visit, `SELECT sums FROM meter_sums WHERE session = ? AND session <> ''`, session)
}

func (t *sqliteTx) Entries(kind string, keys ...string) (map[string][]byte, error) {
	entries := map[string][]byte{}
	var key string
	var value []byte
	keep := func() error {
		entries[key] = value
		return nil
	}
	const query = `SELECT key, value FROM meter_entries WHERE kind = ?`
	if len(keys) == 0 {
		return entries, t.tx.Each(query, []any{kind}, []any{&key, &value}, keep)
	}
	for _, wanted := range keys {
		if err := t.tx.Each(query+` AND key = ?`, []any{kind, wanted}, []any{&key, &value}, keep); err != nil {
			return nil, err
		}
	}
	return entries, nil
}

func (t *sqliteTx) SetEntries(kind string, entries map[string][]byte) error {
	for key, value := range entries {
		var err error
		if value == nil {
			err = t.tx.Exec(`DELETE FROM meter_entries WHERE kind = ? AND key = ?`, kind, key)
		} else {
			err = t.tx.Exec(`INSERT OR REPLACE INTO meter_entries VALUES (?, ?, ?)`, kind, key, value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *sqliteTx) visitBlocks(visit func(*Record), query string, args ...any) error {
	var block sql.RawBytes
	return t.tx.Each(query, args, []any{&block}, func() error { return t.decoder.decode(block, visit) })
}

func quarterOf(t time.Time) int64 { return t.Unix() / (15 * 60) }
