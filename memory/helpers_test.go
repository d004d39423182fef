package memory_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/ctx-lsp/ctx-lsp/memory"
	"github.com/ctx-lsp/ctx-lsp/memory/sqlite"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newStore(t testing.TB) *sqlite.Store {
	return openStore(t, filepath.Join(t.TempDir(), "memory.db"))
}

func openStore(t testing.TB, path string) *sqlite.Store {
	t.Helper()
	store, err := sqlite.Open(t.Context(), path)
	check(t, err)
	t.Cleanup(func() { store.Close() })
	return store
}

func write(t testing.TB, bank *memory.Bank, text string) memory.Written {
	t.Helper()
	return writeAs(t, bank, memory.Person, memory.Entry{Text: text})
}

func writeAs(t testing.TB, bank *memory.Bank, source memory.Source, entry memory.Entry) memory.Written {
	t.Helper()
	written, err := bank.Write(t.Context(), source, entry)
	check(t, err)
	return written
}

func get(t testing.TB, bank *memory.Bank, id string) memory.Memory {
	t.Helper()
	m, err := bank.Get(t.Context(), id)
	check(t, err)
	return m
}

func recall(t testing.TB, bank *memory.Bank, query string) []string {
	t.Helper()
	found, err := bank.Retrieve(t.Context(), memory.Query{Text: query})
	check(t, err)
	return texts(found)
}

func texts(memories []memory.Memory) []string {
	var texts []string
	for _, m := range memories {
		texts = append(texts, m.Text)
	}
	return texts
}

func expect(t testing.TB, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
