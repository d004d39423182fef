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
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ctx-lsp/ctx-lsp/internal/sqlrows"
)

// FileName is the database's name in the user's data directory.
const FileName = "ctx-lsp.db"

const (
	// busyTimeout outlasts a large import by another process.
	busyTimeout = 30 * time.Second
	// smallestPage is the least that a SQLite file with any content can measure.
	smallestPage = 512
	// idleConnections is the default of database/sql.
	idleConnections = 2
)

// File is [Tables] in SQLite.
type File struct {
	path     string
	schema   Schema
	database *sql.DB
	migrated atomic.Bool
	turn     Turn
	prepared sqlrows.Cache
}

// Open opens the database at path, creating it if need be, and brings schema up
// to date. On a full or read-only disk it can be read, and written once that is mended.
func Open(ctx context.Context, path string, schema Schema) (*File, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	f := &File{path: path, schema: schema, turn: NewTurn()}
	if f.database, err = sql.Open("sqlite", URI(path, settings(schema))); err != nil {
		return nil, err
	}
	if err = f.ensureTables(ctx); cannotWrite(err) {
		err = f.readAside(ctx, err, func(Tx) error { return nil })
	}
	if err != nil {
		f.Close()
		return nil, explain(path, err)
	}
	return f, nil
}

// URI returns the name under which SQLite opens an absolute path with some options.
func URI(path string, options url.Values) string {
	// The leading slash is for Windows, whose paths start with a drive letter.
	slashed := "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")
	return (&url.URL{Scheme: "file", Path: slashed, RawQuery: options.Encode()}).String()
}

func settings(schema Schema) url.Values {
	return url.Values{
		// A deferred transaction that turns into a writer fails without waiting.
		"_txlock": {"immediate"},
		"_pragma": {
			waitFor(busyTimeout),
			schema.synchronous(),
			// Deleted rows are zeroed, whichever component moves their pages.
			"secure_delete(1)",
			"journal_size_limit(8388608)",
			// A large write may hold 32 MiB of pages, where it would write and read them again.
			"cache_spill(8192)",
		},
	}
}

func waitFor(lock time.Duration) string { return fmt.Sprintf("busy_timeout(%d)", lock.Milliseconds()) }

func (s Schema) synchronous() string {
	if s.Durable {
		return "synchronous(FULL)"
	}
	return "synchronous(NORMAL)"
}

func (f *File) ensureTables(ctx context.Context) error {
	if f.migrated.Load() {
		return nil
	}
	err := createPrivate(f.path)
	if err == nil {
		err = f.migrate(ctx)
	}
	if err == nil {
		f.migrated.Store(true)
	}
	return err
}

// Transact implements [Tables].
func (f *File) Transact(ctx context.Context, mode Mode, run func(Tx) error) error {
	release, err := f.turn.Take(ctx, mode)
	if err != nil {
		return err
	}
	defer release()
	var rows sqlrows.Tx
	defer func() { f.prepared.Learn(ctx, f.database, rows) }()
	began := false
	err = f.transact(ctx, mode, func(tx *sql.Tx) error {
		began, rows = true, f.prepared.On(tx)
		return run(rows)
	})
	switch {
	case !cannotWrite(err):
	case mode == Read && !began:
		err = f.readAside(ctx, err, run)
	default: // A connection that was opened for reading only would stay so.
		f.database.SetMaxIdleConns(0)
		f.database.SetMaxIdleConns(idleConnections)
	}
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return explain(f.path, err)
}

func (f *File) transact(ctx context.Context, mode Mode, run func(*sql.Tx) error) error {
	if err := f.ensureTables(ctx); err != nil {
		return err
	}
	if mode == TryWrite {
		return f.tryWrite(ctx, run)
	}
	return inTransaction(ctx, f.database, mode, run)
}

// beginner is a pool or one of its connections.
type beginner interface {
	BeginTx(context.Context, *sql.TxOptions) (*sql.Tx, error)
}

// inTransaction commits if run returns nil.
func inTransaction(ctx context.Context, on beginner, mode Mode, run func(*sql.Tx) error) error {
	tx, err := on.BeginTx(ctx, &sql.TxOptions{ReadOnly: mode == Read})
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // It has nothing to do after a commit.
	if err := run(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// Scrub empties the write-ahead log, which holds pages as they were before a deletion.
func (f *File) Scrub(ctx context.Context) error {
	_, err := f.database.ExecContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)")
	return explain(f.path, err)
}

// Damaged implements [Tables].
func (f *File) Damaged(cause error) error { return &DamagedError{Path: f.path, Cause: cause} }

// Close implements [Tables].
func (f *File) Close() error { return f.database.Close() }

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
		return &creationError{err}
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return &creationError{err}
	}
	return file.Close()
}
