package storetest_test

import (
	"io"
	"path/filepath"
	"testing"

	"github.com/ctx-lsp/ctx-lsp/internal/pgtest"
	"github.com/ctx-lsp/ctx-lsp/memory"
	"github.com/ctx-lsp/ctx-lsp/memory/postgres"
	"github.com/ctx-lsp/ctx-lsp/memory/sqlite"
	"github.com/ctx-lsp/ctx-lsp/memory/storetest"
)

type closingStore interface {
	memory.Store
	io.Closer
}

func twice(t *testing.T, open func() (closingStore, error)) (one, other memory.Store) {
	var stores [2]memory.Store
	for i := range stores {
		store, err := open()
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { store.Close() })
		stores[i] = store
	}
	return stores[0], stores[1]
}

func TestSQLite(t *testing.T) {
	storetest.Run(t, func(t *testing.T) (one, other memory.Store) {
		path := filepath.Join(t.TempDir(), "memory.db")
		return twice(t, func() (closingStore, error) { return sqlite.Open(t.Context(), path) })
	})
}

func TestPostgres(t *testing.T) {
	// The store must not depend on a server's defaults.
	server := pgtest.Start(t, "default_transaction_isolation=serializable")
	storetest.Run(t, func(t *testing.T) (one, other memory.Store) {
		url := server.NewDatabase(t)
		return twice(t, func() (closingStore, error) { return postgres.Open(t.Context(), pgtest.Alias(url)) })
	})
}
