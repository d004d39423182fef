package db

import (
	"errors"
	"fmt"

	driver "modernc.org/sqlite"
	sqlite "modernc.org/sqlite/lib"
)

// ErrBusy is how [TryWrite] gives way to another writer.
var ErrBusy = errors.New("the database is being written")

// NewerError refuses a database that a later release has upgraded.
type NewerError struct {
	Path, Component string
	Found, Known    int
}

func (e *NewerError) Error() string {
	return fmt.Sprintf("%s was written by a newer ctx-lsp (%s version %d; this one knows %d); upgrade ctx-lsp to use it",
		e.Path, e.Component, e.Found, e.Known)
}

// DamagedError reports a file that SQLite cannot read. The file is left as it is.
type DamagedError struct {
	Path  string
	Cause error
}

func (e *DamagedError) Error() string {
	return fmt.Sprintf("%s is damaged (%v) and was left untouched; restore a backup, "+
		"salvage it with sqlite3's .recover, or move it away to start afresh", e.Path, e.Cause)
}

func (e *DamagedError) Unwrap() error { return e.Cause }

// explain adds the cause and the remedy to an error from the database at
// path. Other errors, and nil, pass through.
func explain(path string, err error) error {
	switch resultCode(err) {
	case sqlite.SQLITE_CORRUPT, sqlite.SQLITE_NOTADB:
		if _, explained := errors.AsType[*DamagedError](err); !explained {
			return &DamagedError{Path: path, Cause: err}
		}
	case sqlite.SQLITE_FULL:
		return fmt.Errorf("the disk that holds %s is full; free some space and try again: %w", path, err)
	case sqlite.SQLITE_READONLY, sqlite.SQLITE_CANTOPEN, sqlite.SQLITE_PERM:
		return fmt.Errorf("cannot write to %s; check that it and its folder are writable: %w", path, err)
	case sqlite.SQLITE_BUSY:
		return fmt.Errorf("another process keeps %s locked; try again when it has finished: %w", path, err)
	case sqlite.SQLITE_IOERR:
		return fmt.Errorf("cannot read or write %s; check that its disk is local and has space: %w", path, err)
	}
	return err
}

// cannotWrite reports whether err comes of a disk that is full, or closed to this process.
func cannotWrite(err error) bool {
	switch resultCode(err) {
	case sqlite.SQLITE_FULL, sqlite.SQLITE_READONLY, sqlite.SQLITE_CANTOPEN, sqlite.SQLITE_PERM:
		return true
	}
	_, notCreated := errors.AsType[*creationError](err)
	return notCreated
}

// creationError reports that there is no database, and that none can be made.
type creationError struct{ cause error }

func (e *creationError) Error() string {
	return fmt.Sprintf("cannot create the database (XDG_DATA_HOME moves it): %v", e.cause)
}

func (e *creationError) Unwrap() error { return e.cause }

// resultCode returns SQLite's primary result code, or 0 for any other error.
func resultCode(err error) int {
	failure, ok := errors.AsType[*driver.Error](err)
	switch {
	case !ok:
		return 0
	case failure.Code() == sqlite.SQLITE_IOERR_SHMSIZE, failure.Code() == sqlite.SQLITE_IOERR_SHMOPEN: // The side file could not grow.
		return sqlite.SQLITE_FULL
	}
	return failure.Code() & 0xff
}
