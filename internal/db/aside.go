package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"

	"github.com/ctx-lsp/ctx-lsp/internal/sqlrows"
)

// readAside reads without making or growing any file; SQLite usually needs two side
// files even to read. Its connection serves one transaction, so none outlasts the
// trouble. If nothing can be read it returns cause, the reason that it was needed.
func (f *File) readAside(ctx context.Context, cause error, run func(Tx) error) error {
	before, err := os.Stat(f.path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && before.Size() == 0 {
		return f.readEmpty(ctx, run)
	}
	if err != nil {
		return cause
	}
	// Where the side files exist, this takes the usual locks and indexes the log in memory.
	began, err := f.readWith(ctx, url.Values{"mode": {"ro"}, "readonly_shm": {"1"}, "_pragma": {waitFor(busyTimeout)}}, cause, run)
	if began || !cannotWrite(err) {
		return err
	}
	if log, err := os.Stat(f.path + "-wal"); err == nil && log.Size() > 0 {
		return cause
	}
	// With no log the file holds everything. But nothing locks it, and
	// what is read-only in a sandbox may be written from outside.
	_, err = f.readWith(ctx, url.Values{"immutable": {"1"}}, cause, run)
	if after, statErr := os.Stat(f.path); statErr != nil || after.Size() != before.Size() || !after.ModTime().Equal(before.ModTime()) {
		return fmt.Errorf("another process changed %s while it was read; try again", f.path)
	}
	return err
}

func (f *File) readWith(ctx context.Context, options url.Values, cause error, run func(Tx) error) (began bool, err error) {
	err = connectOnce(ctx, URI(f.path, options), func(tx *sql.Tx) error {
		version, err := f.version(ctx, tx)
		switch began = err == nil; {
		case err != nil:
			return err
		case version == 0:
			return f.readEmpty(ctx, run)
		case version < len(f.schema.Migrations):
			return cause
		}
		return run(sqlrows.On(tx))
	})
	return began, err
}

// readEmpty stands in for tables that could not be made.
func (f *File) readEmpty(ctx context.Context, run func(Tx) error) error {
	return connectOnce(ctx, ":memory:", func(tx *sql.Tx) error {
		if err := f.upgrade(ctx, tx); err != nil {
			return err
		}
		return run(sqlrows.On(tx))
	})
}

func connectOnce(ctx context.Context, uri string, run func(*sql.Tx) error) error {
	database, err := sql.Open("sqlite", uri)
	if err != nil {
		return err
	}
	defer database.Close()
	return inTransaction(ctx, database, Read, run)
}
