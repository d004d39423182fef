package pg_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/ctx-lsp/ctx-lsp/internal/db"
	"github.com/ctx-lsp/ctx-lsp/internal/db/pg"
	"github.com/ctx-lsp/ctx-lsp/internal/pgtest"
)

const createNotes = `CREATE TABLE notes (text bytea PRIMARY KEY)`

func schemaOf(migrations ...string) db.Schema {
	return db.Schema{Component: "notes", Migrations: migrations}
}

func open(t *testing.T, url string, migrations ...string) *pg.Tables {
	t.Helper()
	tables, err := pg.Open(t.Context(), pgtest.Alias(url), schemaOf(migrations...))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { tables.Close() })
	return tables
}

func add(ctx context.Context, tables *pg.Tables, text string) error {
	return tables.Transact(ctx, db.Write, func(tx db.Tx) error { return tx.Exec(`INSERT INTO notes (text) VALUES (?)`, text) })
}

func wantNotes(t *testing.T, tables *pg.Tables, want string) {
	t.Helper()
	var all []string
	var text string
	err := tables.Transact(t.Context(), db.Read, func(tx db.Tx) error {
		return tx.Each(`SELECT text FROM notes ORDER BY text`, nil, []any{&text}, func() error {
			all = append(all, text)
			return nil
		})
	})
	if got := strings.Join(all, " "); err != nil || got != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestTables(t *testing.T) {
	server := pgtest.Start(t, "synchronous_commit=off", "wal_writer_delay=10s")

	t.Run("racing processes migrate once", func(t *testing.T) {
		url := server.NewDatabase(t)
		var all sync.WaitGroup
		for i := range 8 {
			all.Go(func() {
				component := []string{"a", "b"}[i%2]
				schema := db.Schema{Component: component, Migrations: []string{"CREATE TABLE " + component + " ()"}}
				tables, err := pg.Open(t.Context(), pgtest.Alias(url), schema)
				if err != nil {
					t.Error(err)
					return
				}
				tables.Close()
			})
		}
		all.Wait()
	})

	t.Run("an upgrade keeps data and stops older programs", func(t *testing.T) {
		url := server.NewDatabase(t)
		old := open(t, url, createNotes)
		if err := add(t.Context(), old, "kept"); err != nil {
			t.Fatal(err)
		}
		const addColumn = `ALTER TABLE notes ADD author bytea`
		if _, err := pg.Open(t.Context(), url, schemaOf(createNotes, addColumn, `not SQL`)); err == nil || !strings.Contains(err.Error(), "version 3") {
			t.Errorf("a broken upgrade gave %v", err)
		}
		wantNotes(t, open(t, url, createNotes, addColumn), "kept")
		_, openErr := pg.Open(t.Context(), url, schemaOf(createNotes))
		for _, err := range []error{openErr, add(t.Context(), old, "late")} {
			if _, newer := errors.AsType[*db.NewerError](err); !newer {
				t.Errorf("the older program got %v", err)
			}
		}
	})

	t.Run("an ignored failure is not committed", func(t *testing.T) {
		tables := open(t, server.NewDatabase(t), createNotes)
		err := tables.Transact(t.Context(), db.Write, func(tx db.Tx) error {
			_ = tx.Exec(`INSERT INTO notes VALUES (?), (?)`, "twice", "twice")
			_ = tx.Each(`SELECT`, nil, nil, func() error { return nil })
			return nil
		})
		if err == nil {
			t.Error("the transaction was acknowledged")
		}
		wantNotes(t, tables, "")
	})

	t.Run("a user needs only its own schema", func(t *testing.T) {
		url := server.NewDatabase(t)
		server.Exec(t, url, "CREATE USER member PASSWORD '"+pgtest.Password+"'")
		asMember := strings.Replace(url, "//ctx:", "//member:", 1)
		if _, err := pg.Open(t.Context(), asMember, schemaOf(createNotes)); err == nil || !strings.Contains(err.Error(), "must own") {
			t.Errorf("without rights: %v", err)
		}
		server.Exec(t, url, "CREATE SCHEMA ctx_lsp AUTHORIZATION member")
		wantNotes(t, open(t, asMember, createNotes), "")
	})

	t.Run("a crash loses no acknowledged write, and handles recover", func(t *testing.T) {
		url := server.NewDatabase(t)
		busy, idle := open(t, url, createNotes), open(t, url, createNotes)
		if err := add(t.Context(), busy, "acknowledged"); err != nil {
			t.Fatal(err)
		}
		cutShort := busy.Transact(t.Context(), db.Write, func(tx db.Tx) error {
			server.Stop()
			return tx.Exec(`INSERT INTO notes VALUES (?)`, "cut")
		})
		for _, err := range []error{cutShort, add(t.Context(), busy, "refused")} {
			if _, down := errors.AsType[*pg.DownError](err); !down || strings.Contains(err.Error(), pgtest.Password) {
				t.Errorf("while it is down: %v", err)
			}
		}
		server.Resume()
		if err := add(t.Context(), idle, "later"); err != nil {
			t.Errorf("on a connection from before the crash: %v", err)
		}
		wantNotes(t, idle, "acknowledged later")
	})
}
