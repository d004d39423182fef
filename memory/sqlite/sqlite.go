// Package sqlite keeps memories in a SQLite file, which several processes may share.
package sqlite

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/ctx-lsp/ctx-lsp/internal/db"
	"github.com/ctx-lsp/ctx-lsp/memory"
)

// An erased memory keeps its row, with a NULL body, so that other processes learn of it.
const firstVersion = `
CREATE TABLE memories (
	scope TEXT NOT NULL, id TEXT NOT NULL, revision INTEGER NOT NULL, body TEXT,
	UNIQUE (scope, id));
CREATE INDEX memories_by_revision ON memories (scope, revision);
CREATE TABLE memory_values (
	scope TEXT NOT NULL, key TEXT NOT NULL, value BLOB NOT NULL,
	UNIQUE (scope, key));`

// Store is a [memory.Store].
type Store struct {
	path     string
	database *sql.DB
}

// Open opens the file at path, and creates it if need be.
func Open(ctx context.Context, path string) (*Store, error) {
	database, err := db.Open(ctx, path, db.Schema{Component: "memory", Migrations: []string{firstVersion}, Durable: true})
	if err != nil {
		return nil, err
	}
	return &Store{path: path, database: database}, nil
}

// Close closes the file.
func (s *Store) Close() error { return s.database.Close() }

// View implements [memory.Store].
func (s *Store) View(ctx context.Context, read func(memory.Reader) error) error {
	tx, err := s.database.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return db.Explain(s.path, err)
	}
	defer tx.Rollback() //nolint:errcheck // It wrote nothing.
	return db.Explain(s.path, read(&transaction{ctx: ctx, tx: tx, path: s.path}))
}

// Update implements [memory.Store].
func (s *Store) Update(ctx context.Context, write func(memory.Writer) error) error {
	writer := &transaction{ctx: ctx, path: s.path}
	err := db.Update(ctx, s.database, func(tx *sql.Tx) error {
		writer.tx = tx
		return write(writer)
	})
	if err == nil && writer.erased {
		// The log still holds the pages as they were.
		_, err = s.database.ExecContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)")
	}
	return db.Explain(s.path, err)
}

// TryUpdate implements [memory.Store].
func (s *Store) TryUpdate(ctx context.Context, write func(memory.Writer) error) error {
	err := db.TryUpdate(ctx, s.database, func(tx *sql.Tx) error {
		return write(&transaction{ctx: ctx, tx: tx, path: s.path})
	})
	if errors.Is(err, db.ErrBusy) {
		return memory.ErrBusy
	}
	return db.Explain(s.path, err)
}

type transaction struct {
	ctx    context.Context
	tx     *sql.Tx
	path   string
	erased bool
}

func (t *transaction) Get(scope string, ids ...string) ([]memory.Memory, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	list, err := json.Marshal(ids)
	if err != nil {
		return nil, err
	}
	found, _, err := t.read(`SELECT id, body FROM memories WHERE scope = ? AND id IN (SELECT value FROM json_each(?))`, scope, string(list))
	return found, err
}

func (t *transaction) Changes(scope string, since int64) (changes memory.Changes, err error) {
	if changes.Revision, err = t.revision(scope); err != nil || changes.Revision <= since {
		return changes, err
	}
	changes.Put, changes.Erased, err = t.read(`SELECT id, body FROM memories WHERE rowid IN
		(SELECT rowid FROM memories WHERE scope = ? AND revision > ?) ORDER BY rowid`, scope, since)
	return changes, err
}

func (t *transaction) revision(scope string) (revision int64, err error) {
	err = t.tx.QueryRowContext(t.ctx, `SELECT coalesce(max(revision), 0) FROM memories WHERE scope = ?`, scope).Scan(&revision)
	return revision, err
}

func (t *transaction) read(query string, args ...any) (found []memory.Memory, erased []string, err error) {
	rows, err := t.tx.QueryContext(t.ctx, query, args...)
	if err != nil {
		return nil, nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var id string
		var body sql.RawBytes
		if err := rows.Scan(&id, &body); err != nil {
			return nil, nil, err
		}
		if body == nil {
			erased = append(erased, id)
			continue
		}
		found = append(found, memory.Memory{})
		if err := json.Unmarshal(body, &found[len(found)-1]); err != nil {
			return nil, nil, &db.DamagedError{Path: t.path, Cause: fmt.Errorf("memory %s: %w", id, err)}
		}
	}
	return found, erased, rows.Err()
}

func (t *transaction) Put(scope string, memories ...memory.Memory) error {
	revision, err := t.revision(scope)
	if err != nil {
		return err
	}
	upsert, err := t.tx.PrepareContext(t.ctx, `INSERT INTO memories (scope, id, revision, body) VALUES (?, ?, ?, ?)
		ON CONFLICT (scope, id) DO UPDATE SET revision = excluded.revision, body = excluded.body`)
	if err != nil {
		return err
	}
	defer upsert.Close()
	for _, m := range memories {
		body, err := json.Marshal(m)
		if err != nil {
			return err
		}
		// A context that can end costs the driver a goroutine for each row; the transaction still watches it.
		if _, err := upsert.ExecContext(context.WithoutCancel(t.ctx), scope, m.ID, revision+1, string(body)); err != nil {
			return err
		}
	}
	return nil
}

func (t *transaction) Erase(scope, id string) error {
	revision, err := t.revision(scope)
	if err != nil {
		return err
	}
	t.erased = true
	_, err = t.tx.ExecContext(t.ctx, `UPDATE memories SET body = NULL, revision = ? WHERE scope = ? AND id = ?`, revision+1, scope, id)
	return err
}

func (t *transaction) Values(scope, prefix string) (map[string][]byte, error) {
	rows, err := t.tx.QueryContext(t.ctx, `SELECT key, value FROM memory_values WHERE scope = ? AND key >= ? AND key < ?`,
		scope, prefix, prefix+"\U0010FFFF")
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	values := map[string][]byte{}
	for rows.Next() {
		var key string
		var value []byte
		if err := rows.Scan(&key, &value); err != nil {
			return nil, err
		}
		values[key] = value
	}
	return values, rows.Err()
}

func (t *transaction) SetValue(scope, key string, value []byte) (err error) {
	if value == nil {
		_, err = t.tx.ExecContext(t.ctx, `DELETE FROM memory_values WHERE scope = ? AND key = ?`, scope, key)
	} else {
		_, err = t.tx.ExecContext(t.ctx, `INSERT OR REPLACE INTO memory_values (scope, key, value) VALUES (?, ?, ?)`, scope, key, value)
	}
	return err
}
