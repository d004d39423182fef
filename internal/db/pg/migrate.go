package pg

import (
	"context"
	"fmt"
	"time"

	"github.com/ctx-lsp/ctx-lsp/internal/db"
)

const (
	// IF NOT EXISTS would ask for the right to create schemas even where an administrator has made this one.
	createVersions = `DO $$ BEGIN IF to_regnamespace('` + schemaName + `') IS NULL THEN CREATE SCHEMA ` + schemaName + `; END IF; END $$;
		CREATE TABLE IF NOT EXISTS ` + schemaName + `.schema_versions (component bytea PRIMARY KEY, version integer NOT NULL)`
	selectVersion = `SELECT coalesce(max(version), 0), clock_timestamp() FROM schema_versions WHERE component = ?`
	storeVersion  = `INSERT INTO schema_versions VALUES (?, ?) ON CONFLICT (component) DO UPDATE SET version = excluded.version`
)

// migrate costs one read, and no lock, when the component is up to date.
func (t *Tables) migrate(ctx context.Context) error {
	migrations := t.schema.Migrations
	var version int
	err := t.transact(ctx, db.Read, func(tx *transaction) (err error) {
		version, err = t.version(tx)
		return err
	})
	if (err != nil && stateOf(err) != noSuchTable) || version == len(migrations) {
		return err
	}
	// Apart from the upgrade, which holds only its own component's lock.
	err = t.transact(ctx, db.Write, func(tx *transaction) error {
		if err := tx.lock(schemaName); err != nil {
			return err
		}
		return tx.script(createVersions)
	})
	if err != nil {
		return err
	}
	return t.transact(ctx, db.Write, func(tx *transaction) error {
		if err := tx.lock(t.schema.Component); err != nil {
			return err
		}
		// Another process may have migrated while this one waited for the lock.
		version, err := t.version(tx)
		if err != nil {
			return err
		}
		for ; version < len(migrations); version++ {
			if err := tx.script(migrations[version]); err != nil {
				return fmt.Errorf("upgrading %s to version %d: %w", t.schema.Component, version+1, err)
			}
		}
		return tx.Exec(storeVersion, t.schema.Component, version)
	})
}

// version refuses tables that a later release has upgraded, and notes the server's time.
func (t *Tables) version(tx *transaction) (version int, err error) {
	var serverTime time.Time
	if err := tx.row(selectVersion, []any{t.schema.Component}, &version, &serverTime); err != nil {
		return 0, err
	}
	t.skew.Store(int64(time.Until(serverTime)))
	if known := len(t.schema.Migrations); version > known {
		return 0, &db.NewerError{Path: t.server.name, Component: t.schema.Component, Found: version, Known: known}
	}
	return version, nil
}
