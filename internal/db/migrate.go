package db

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	sqlite "modernc.org/sqlite/lib"
)

const (
	createVersions = `CREATE TABLE IF NOT EXISTS schema_versions (
		component TEXT PRIMARY KEY, version INTEGER NOT NULL) WITHOUT ROWID`
	selectVersion = `SELECT coalesce(max(version), 0) FROM schema_versions WHERE component = ?`
	storeVersion  = `INSERT OR REPLACE INTO schema_versions (component, version) VALUES (?, ?)`
)

// migrate costs one read, and no lock, when the component is up to date.
func (f *File) migrate(ctx context.Context) error {
	version, err := f.version(ctx, f.database)
	if err == nil && version == len(f.schema.Migrations) || err != nil && resultCode(err) != sqlite.SQLITE_BUSY {
		return err
	}
	if err := enableWAL(ctx, f.database); err != nil {
		return err
	}
	return inTransaction(ctx, f.database, Write, func(tx *sql.Tx) error { return f.upgrade(ctx, tx) })
}

// upgrade reads the version afresh: another process may have migrated while this one waited for the lock.
func (f *File) upgrade(ctx context.Context, tx *sql.Tx) error {
	if _, err := tx.ExecContext(ctx, createVersions); err != nil {
		return err
	}
	version, err := f.version(ctx, tx)
	if err != nil {
		return err
	}
	for ; version < len(f.schema.Migrations); version++ {
		if _, err := tx.ExecContext(ctx, f.schema.Migrations[version]); err != nil {
			return fmt.Errorf("upgrading %s to version %d: %w", f.schema.Component, version+1, err)
		}
	}
	_, err = tx.ExecContext(ctx, storeVersion, f.schema.Component, version)
	return err
}

// querier is a pool or a transaction.
type querier interface {
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// version refuses tables that a later release has upgraded.
func (f *File) version(ctx context.Context, from querier) (version int, err error) {
	err = from.QueryRowContext(ctx, selectVersion, f.schema.Component).Scan(&version)
	if resultCode(err) == sqlite.SQLITE_ERROR {
		return 0, nil // A new database has no such table.
	}
	if known := len(f.schema.Migrations); version > known {
		return 0, &NewerError{Path: f.path, Component: f.schema.Component, Found: version, Known: known}
	}
	return version, err
}

// enableWAL retries by hand: a change of journal mode ignores the busy timeout.
func enableWAL(ctx context.Context, database *sql.DB) error {
	deadline := time.Now().Add(busyTimeout)
	for {
		_, err := database.ExecContext(ctx, "PRAGMA journal_mode = WAL")
		if resultCode(err) != sqlite.SQLITE_BUSY || time.Now().After(deadline) {
			return err
		}
		time.Sleep(2 * time.Millisecond)
	}
}
