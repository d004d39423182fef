// Package db opens the SQLite file that memories and the ledger share. Each
// component owns its tables and versions them apart from the others.
package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	sqlite "modernc.org/sqlite/lib"
)

// FileName is the database's name in the user's data directory.
const FileName = "ctx-lsp.db"

// busyTimeout outlasts a large import by another process.
const busyTimeout = 30 * time.Second

// smallestPage is the least that a SQLite file with any content can measure.
const smallestPage = 512

// Schema is one component's share of the database.
type Schema struct {
	Component string
	// Migrations[i] is the SQL that takes the component from version i to
	// i+1. Once released, an entry never changes; new ones are appended.
	Migrations []string
	// Durable waits for the disk at each commit. Without it a commit
	// survives a killed process, but a power cut may undo the last few.
	Durable bool
}

// Open opens the database at path, creating it if need be, and brings schema
// up to date. Transactions take the write lock at once unless they are
// [sql.TxOptions.ReadOnly]. On a read-only disk an existing database can be read.
func Open(ctx context.Context, path string, schema Schema) (*sql.DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if err := createPrivate(path); err != nil {
		return nil, err
	}
	database, err := open(ctx, path, schema, settings(schema))
	if code := resultCode(err); code == sqlite.SQLITE_READONLY || code == sqlite.SQLITE_CANTOPEN {
		// WAL needs side files even to read. Where they cannot be made and
		// none exists, nobody is writing and the file holds everything.
		if _, statErr := os.Stat(path + "-wal"); errors.Is(statErr, fs.ErrNotExist) {
			if frozen, err := open(ctx, path, schema, url.Values{"immutable": {"1"}}); err == nil {
				return frozen, nil
			}
		}
	}
	return database, Explain(path, err)
}

// Update runs change in a write transaction, and commits if it returns nil.
func Update(ctx context.Context, database *sql.DB, change func(*sql.Tx) error) error {
	tx, err := database.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	return finish(tx, change)
}

func finish(tx *sql.Tx, change func(*sql.Tx) error) error {
	defer tx.Rollback() //nolint:errcheck // It has nothing to do after a commit.
	if err := change(tx); err != nil {
		return err
	}
	return tx.Commit()
}

func open(ctx context.Context, path string, schema Schema, query url.Values) (*sql.DB, error) {
	// The leading slash is for Windows, whose paths start with a drive letter.
	slashed := "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")
	uri := url.URL{Scheme: "file", Path: slashed, RawQuery: query.Encode()}
	database, err := sql.Open("sqlite", uri.String())
	if err != nil {
		return nil, err
	}
	if err := migrate(ctx, database, path, schema); err != nil {
		database.Close()
		return nil, err
	}
	return database, nil
}

func settings(schema Schema) url.Values {
	synchronous := "NORMAL"
	if schema.Durable {
		synchronous = "FULL"
	}
	return url.Values{
		// A deferred transaction that turns into a writer fails without waiting.
		"_txlock": {"immediate"},
		"_pragma": {
			"busy_timeout(" + strconv.FormatInt(busyTimeout.Milliseconds(), 10) + ")",
			"synchronous(" + synchronous + ")",
			"foreign_keys(1)",
			// Deleted rows are zeroed, whichever component moves their pages.
			"secure_delete(1)",
			"journal_size_limit(8388608)",
		},
	}
}

// creating keeps this process from locking a new file before its creator has
// closed it: on POSIX, closing any descriptor drops all of a process's locks.
var creating sync.Mutex

// createPrivate makes the file readable by its owner alone; SQLite gives its
// side files the same mode.
func createPrivate(path string) error {
	creating.Lock()
	defer creating.Unlock()
	if info, err := os.Stat(path); err == nil {
		if size := info.Size(); size > 0 && size < smallestPage {
			// SQLite would take the shortest of these for an empty database.
			return &DamagedError{Path: path, Cause: errors.New("the file is cut short")}
		}
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return fmt.Errorf("cannot create the data directory (XDG_DATA_HOME moves it): %w", err)
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("cannot create the database (XDG_DATA_HOME moves it): %w", err)
	}
	return file.Close()
}
