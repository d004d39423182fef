package meter

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/ctx-lsp/ctx-lsp/internal/db"
)

// sqlLedger is the ledger in SQLite or in PostgreSQL.
//
// Records are packed into blocks, because a database spends microseconds on a row
// and a report may cover millions. A block is also kept folded, for reports, where
// that makes it much shorter. meter_requests finds a record's block, and meter_sums
// keeps running totals so that checking a budget reads no records: per quarter of
// an hour (which suits every time zone) and per session.
type sqlLedger struct {
	tables  db.Tables
	dialect dialect
}

// dialect holds the statements that differ between the databases.
type dialect struct {
	// blocksOf selects, once each, the blocks that hold some requests.
	blocksOf func(requests []int64) (query string, args []any)
	// addPlaces inserts into meter_requests.
	addPlaces func([]place) (statement string, args []any)
	// entryIs is a condition on an entry's key, and entryIsIn, if not empty, one on a list of keys.
	entryIs, entryIsIn string
	// setEntry takes a kind, a key and a value.
	setEntry string
}

func (l *sqlLedger) View(ctx context.Context, read func(Tx) error) error {
	return l.transact(ctx, db.Read, read)
}

func (l *sqlLedger) Update(ctx context.Context, change func(Tx) error) error {
	return l.transact(ctx, db.Write, change)
}

func (l *sqlLedger) Close() error { return l.tables.Close() }

func (l *sqlLedger) transact(ctx context.Context, mode db.Mode, run func(Tx) error) error {
	err := l.tables.Transact(ctx, mode, func(tx db.Tx) error { return run(&sqlTx{tx: tx, dialect: &l.dialect}) })
	if errors.Is(err, errBadBlock) {
		return l.tables.Damaged(err)
	}
	return err
}

type sqlTx struct {
	tx      db.Tx
	dialect *dialect
	decoder blockDecoder
	folded  []Record // a buffer for writeBlock
}

func (t *sqlTx) Scan(from, to time.Time, visit func(*Record)) error {
	return t.scan(`records, FALSE`, from, to, func(r *Record, _ int64) { visit(r) })
}

func (t *sqlTx) ScanFolded(from, to time.Time, visit func(r *Record, count int64)) error {
	return t.scan(`coalesce(folded, records), folded IS NOT NULL`, from, to, visit)
}

// scan fetches blocks on another goroutine, since that takes as long as decoding them.
func (t *sqlTx) scan(columns string, from, to time.Time, visit func(r *Record, count int64)) error {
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

func (t *sqlTx) PeriodSums(from, to time.Time, visit func(*Record)) error {
	const query = `SELECT sums FROM meter_sums WHERE session = '' AND quarter >= ? AND quarter < ?`
	return t.visitBlocks(visit, query, quarterOf(from), quarterOf(to))
}

func (t *sqlTx) SessionSums(session string, visit func(*Record)) error {
	return t.visitBlocks(visit, `SELECT sums FROM meter_sums WHERE session = ? AND session <> ''`, sumKey(session))
}

func (t *sqlTx) Entries(kind string, keys ...string) (map[string][]byte, error) {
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
	if t.dialect.entryIsIn != "" {
		return entries, t.tx.Each(query+` AND `+t.dialect.entryIsIn, []any{kind, keys}, []any{&key, &value}, keep)
	}
	for _, wanted := range keys {
		if err := t.tx.Each(query+` AND `+t.dialect.entryIs, []any{kind, wanted}, []any{&key, &value}, keep); err != nil {
			return nil, err
		}
	}
	return entries, nil
}

func (t *sqlTx) SetEntries(kind string, entries map[string][]byte) error {
	for key, value := range entries {
		var err error
		if value == nil {
			err = t.tx.Exec(`DELETE FROM meter_entries WHERE kind = ? AND `+t.dialect.entryIs, kind, key)
		} else {
			err = t.tx.Exec(t.dialect.setEntry, kind, key, value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *sqlTx) visitBlocks(visit func(*Record), query string, args ...any) error {
	var block sql.RawBytes
	return t.tx.Each(query, args, []any{&block}, func() error { return t.decoder.decode(block, visit) })
}

func quarterOf(t time.Time) int64 { return t.Unix() / (15 * 60) }
