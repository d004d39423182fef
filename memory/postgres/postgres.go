// Package postgres keeps memories on a PostgreSQL server, for a team to share.
package postgres

import (
	"context"

	"github.com/ctx-lsp/ctx-lsp/internal/db"
	"github.com/ctx-lsp/ctx-lsp/internal/db/pg"
	"github.com/ctx-lsp/ctx-lsp/memory/internal/sqlstore"
)

const firstVersion = `
CREATE TABLE memories (
	scope bytea NOT NULL, id bytea NOT NULL, revision bigint NOT NULL, body bytea,
	position bigint GENERATED ALWAYS AS IDENTITY,
	PRIMARY KEY (scope, id));
CREATE INDEX memories_by_revision ON memories (scope, revision);
CREATE TABLE memory_values (
	scope bytea NOT NULL, key bytea NOT NULL, value bytea NOT NULL,
	PRIMARY KEY (scope, key));`

// Store is a memory.Store, with Close and Scopes as in package sqlite. The text of
// an erased memory leaves the server's files only with its vacuuming and its backups.
type Store struct{ *sqlstore.Store }

// Open connects to a URL such as postgres://user@host/database, and creates or
// upgrades its tables in the schema ctx_lsp.
func Open(ctx context.Context, url string) (*Store, error) {
	tables, err := pg.Open(ctx, url, db.Schema{Component: "memory", Migrations: []string{firstVersion}})
	if err != nil {
		return nil, err
	}
	return &Store{sqlstore.New(tables, sqlstore.Dialect{
		Get:     `SELECT id, body FROM memories WHERE scope = ? AND id = ANY(?)`,
		List:    func(ids []string) any { return ids },
		Changed: `SELECT id, body FROM memories WHERE scope = ? AND revision >= ? ORDER BY position`,
	})}, nil
}
