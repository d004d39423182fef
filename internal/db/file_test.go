package db

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
)

var (
	first  = Schema{Component: "notes", Migrations: []string{`CREATE TABLE notes (text TEXT); INSERT INTO notes VALUES ('kept')`}}
	second = Schema{Component: "notes", Migrations: append(first.Migrations, `ALTER TABLE notes ADD COLUMN rank INTEGER DEFAULT 7`)}
)

func mustOpen(t *testing.T, path string, schema Schema) *File {
	t.Helper()
	database, err := Open(t.Context(), path, schema)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { database.Close() })
	return database
}

func TestUpgradeKeepsRowsAndOlderProgramsRefuse(t *testing.T) {
	path := filepath.Join(t.TempDir(), "odd #1 %20 数据", FileName)
	mustOpen(t, path, first).Close()
	mustOpen(t, path, Schema{Component: "other", Migrations: []string{`CREATE TABLE other (x)`}}).Close()

	var got string
	query := `SELECT text || rank || journal_mode FROM notes, pragma_journal_mode`
	if err := mustOpen(t, path, second).database.QueryRow(query).Scan(&got); err != nil || got != "kept7wal" {
		t.Fatalf("got %q, %v", got, err)
	}
	if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the file is not private: %v, %v", info, err)
	}
	_, err := Open(t.Context(), path, first)
	if newer, ok := errors.AsType[*NewerError](err); !ok || newer.Found != 2 {
		t.Errorf("an older program got %v", err)
	}
}

func TestFailedMigrationChangesNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), FileName)
	mustOpen(t, path, first).Close()
	broken := Schema{Component: "notes", Migrations: append(first.Migrations, `DROP TABLE notes`, `not SQL`)}
	if _, err := Open(t.Context(), path, broken); err == nil {
		t.Fatal("a broken migration succeeded")
	}
	if _, err := mustOpen(t, path, first).database.Exec(`SELECT text FROM notes`); err != nil {
		t.Fatal(err)
	}
}

func TestDamagedFileIsLeftAlone(t *testing.T) {
	for _, content := range [][]byte{{'x'}, bytes.Repeat([]byte("garbage "), 2000)} {
		path := filepath.Join(t.TempDir(), FileName)
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := Open(t.Context(), path, first)
		if _, ok := errors.AsType[*DamagedError](err); !ok {
			t.Errorf("%d bytes: got %v", len(content), err)
		}
		if after, _ := os.ReadFile(path); !bytes.Equal(after, content) {
			t.Errorf("%d bytes: the file was changed", len(content))
		}
	}
}

func TestConcurrentFirstOpensMigrateOnce(t *testing.T) {
	path := filepath.Join(t.TempDir(), FileName)
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			database, err := Open(t.Context(), path, second)
			if err != nil {
				t.Error(err)
				return
			}
			database.Close()
		})
	}
	group.Wait()
	var rows int
	if err := mustOpen(t, path, second).database.QueryRow(`SELECT count(*) FROM notes`).Scan(&rows); err != nil || rows != 1 {
		t.Fatalf("got %d rows, %v", rows, err)
	}
}
