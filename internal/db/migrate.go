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
func migrate(ctx context.Context, database *sql.DB, path string, schema Schema) error {
	known := len(schema.Migrations)
	var version int
	err := database.QueryRowContext(ctx, selectVersion, schema.Component).Scan(&version)
	if code := resultCode(err); err != nil && code != sqlite.SQLITE_ERROR && code != sqlite.SQLITE_BUSY {
		return err // Anything but a new database, which has no such table.
	}
	if err == nil && version == known {
		return nil
	}
	if version > known {
		return &NewerError{Path: path, Component: schema.Component, Found: version, Known: known}
	}
	if err := enableWAL(ctx, database); err != nil {
		return err
	}
	return Update(ctx, database, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, createVersions); err != nil {
			return err
		}
		// Another process may have migrated while this one waited for the lock.
		if err := tx.QueryRowContext(ctx, selectVersion, schema.Component).Scan(&version); err != nil {
			return err
		}
		if version > known {
			return &NewerError{Path: path, Component: schema.Component, Found: version, Known: known}
		}
		for ; version < known; version++ {
			if _, err := tx.ExecContext(ctx, schema.Migrations[version]); err != nil {
				return fmt.Errorf("upgrading %s to version %d: %w", schema.Component, version+1, err)
			}
		}
		_, err := tx.ExecContext(ctx, storeVersion, schema.Component, known)
		return err
	})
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
