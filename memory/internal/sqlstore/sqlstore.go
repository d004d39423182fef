// Package sqlstore is the [memory.Store] that SQLite and PostgreSQL share.
package sqlstore

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"

	fastjson "github.com/go-json-experiment/json"

	"github.com/ctx-lsp/ctx-lsp/internal/db"
	"github.com/ctx-lsp/ctx-lsp/memory"
)

// Store keeps memories in two tables. An erased memory keeps its row, with a
// NULL body, so that other processes learn of it.
type Store struct {
	tables  db.Tables
	dialect Dialect
}

// Dialect is what differs between the databases.
type Dialect struct {
	// Get selects id and body by scope and by the IDs that List has made into an argument.
	Get  string
	List func(ids []string) any
	// Changed selects id and body by scope and least revision, in the order of first storing.
	Changed string
	// Scrub, if set, runs after a transaction that erased a memory.
	Scrub func(context.Context) error
}

// New returns a store that closes tables.
func New(tables db.Tables, dialect Dialect) *Store { return &Store{tables: tables, dialect: dialect} }

// Close releases the database.
func (s *Store) Close() error { return s.tables.Close() }

// View implements [memory.Store].
func (s *Store) View(ctx context.Context, read func(memory.Reader) error) error {
	return s.tables.Transact(ctx, db.Read, func(tx db.Tx) error { return read(&transaction{store: s, tx: tx}) })
}

// Update implements [memory.Store].
func (s *Store) Update(ctx context.Context, write func(memory.Writer) error) error {
	writer := &transaction{store: s}
	err := s.tables.Transact(ctx, db.Write, func(tx db.Tx) error {
		writer.tx = tx
		return write(writer)
	})
	if err == nil && writer.erased && s.dialect.Scrub != nil {
		return s.dialect.Scrub(ctx)
	}
	return err
}

// TryUpdate implements [memory.Store].
func (s *Store) TryUpdate(ctx context.Context, write func(memory.Writer) error) error {
	err := s.tables.Transact(ctx, db.TryWrite, func(tx db.Tx) error { return write(&transaction{store: s, tx: tx}) })
	if errors.Is(err, db.ErrBusy) {
		return memory.ErrBusy
	}
	return err
}

// Scopes lists the scopes that hold memories, in order.
func (s *Store) Scopes(ctx context.Context) (scopes []string, err error) {
	err = s.tables.Transact(ctx, db.Read, func(tx db.Tx) error {
		var scope string
		return tx.Each(`SELECT DISTINCT scope FROM memories WHERE body IS NOT NULL ORDER BY scope`, nil, []any{&scope}, func() error {
			scopes = append(scopes, scope)
			return nil
		})
	})
	return scopes, err
}

type transaction struct {
	store  *Store
	tx     db.Tx
	erased bool
}

func (t *transaction) Get(scope string, ids ...string) ([]memory.Memory, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	dialect := &t.store.dialect
	found, _, err := t.read(make([]memory.Memory, 0, len(ids)), dialect.Get, scope, dialect.List(ids))
	return found, err
}

func (t *transaction) Changes(scope string, since int64) (changes memory.Changes, err error) {
	if changes.Revision, err = t.revision(scope); err != nil || changes.Revision <= since {
		return changes, err
	}
	changes.Put, changes.Erased, err = t.read(nil, t.store.dialect.Changed, scope, since+1)
	return changes, err
}

func (t *transaction) revision(scope string) (revision int64, err error) {
	const query = `SELECT coalesce(max(revision), 0) FROM memories WHERE scope = ?`
	err = t.tx.Each(query, []any{scope}, []any{&revision}, func() error { return nil })
	return revision, err
}

// read appends to found.
func (t *transaction) read(found []memory.Memory, query string, args ...any) (_ []memory.Memory, erased []string, err error) {
	var id string
	var body sql.RawBytes
	err = t.tx.Each(query, args, []any{&id, &body}, func() error {
		if body == nil {
			erased = append(erased, id)
			return nil
		}
		found = append(found, memory.Memory{})
		if err := fastjson.Unmarshal(body, &found[len(found)-1]); err != nil {
			return t.store.tables.Damaged(fmt.Errorf("memory %s: %w", id, err))
		}
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	return found, erased, nil
}

func (t *transaction) Put(scope string, memories ...memory.Memory) error {
	revision, err := t.revision(scope)
	if err != nil {
		return err
	}
	const upsert = `INSERT INTO memories (scope, id, revision, body) VALUES (?, ?, ?, ?)
		ON CONFLICT (scope, id) DO UPDATE SET revision = excluded.revision, body = excluded.body`
	for _, m := range memories {
		body, err := json.Marshal(m)
		if err != nil {
			return err
		}
		if err := t.tx.Exec(upsert, scope, m.ID, revision+1, string(body)); err != nil {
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
	return t.tx.Exec(`UPDATE memories SET body = NULL, revision = ? WHERE scope = ? AND id = ?`, revision+1, scope, id)
}

func (t *transaction) Values(scope, prefix string) (map[string][]byte, error) {
	values := map[string][]byte{}
	var key string
	var value []byte
	const query = `SELECT key, value FROM memory_values WHERE scope = ? AND key >= ? AND key < ?`
	err := t.tx.Each(query, []any{scope, prefix, prefix + "\U0010FFFF"}, []any{&key, &value}, func() error {
		values[key] = value
		return nil
	})
	return values, err
}

func (t *transaction) SetValue(scope, key string, value []byte) error {
	if value == nil {
		return t.tx.Exec(`DELETE FROM memory_values WHERE scope = ? AND key = ?`, scope, key)
	}
	return t.tx.Exec(`INSERT INTO memory_values (scope, key, value) VALUES (?, ?, ?)
		ON CONFLICT (scope, key) DO UPDATE SET value = excluded.value`, scope, key, value)
}
