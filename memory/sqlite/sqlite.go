// Package sqlite keeps memories in a SQLite file, which several processes may share.
package sqlite

import (
	"context"
	"encoding/json"

	"github.com/ctx-lsp/ctx-lsp/internal/db"
	"github.com/ctx-lsp/ctx-lsp/memory/internal/sqlstore"
)

const firstVersion = `
CREATE TABLE memories (
	scope TEXT NOT NULL, id TEXT NOT NULL, revision INTEGER NOT NULL, body TEXT,
	UNIQUE (scope, id));
CREATE INDEX memories_by_revision ON memories (scope, revision);
CREATE TABLE memory_values (
	scope TEXT NOT NULL, key TEXT NOT NULL, value BLOB NOT NULL,
	UNIQUE (scope, key));`

// Store is a memory.Store. It also has the methods Close, for when it is no
// longer needed, and Scopes, which lists the scopes that hold memories.
type Store struct{ *sqlstore.Store }

// Open opens the file at path, and creates it if need be.
func Open(ctx context.Context, path string) (*Store, error) {
	file, err := db.Open(ctx, path, db.Schema{Component: "memory", Migrations: []string{firstVersion}, Durable: true})
	if err != nil {
		return nil, err
	}
	return &Store{sqlstore.New(file, sqlstore.Dialect{
		// By way of the rowids, the table is read in its own order and each page once.
		Get: `SELECT id, body FROM memories WHERE rowid IN
			(SELECT rowid FROM memories WHERE scope = ? AND id IN (SELECT value FROM json_each(?)))`,
		List: jsonList,
		Changed: `SELECT id, body FROM memories WHERE rowid IN
			(SELECT rowid FROM memories WHERE scope = ? AND revision >= ?) ORDER BY rowid`,
		Scrub: file.Scrub,
	})}, nil
}

func jsonList(ids []string) any {
	list, _ := json.Marshal(ids) // Strings always encode.
	return string(list)
}
