package db

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"

	sqlite "modernc.org/sqlite/lib"
)

// ErrBusy is how [TryUpdate] gives way to another writer.
var ErrBusy = errors.New("the database is being written")

// TryUpdate is [Update] for bookkeeping that a reader does on the side: it
// waits a few milliseconds for the lock, and not at all for the disk.
func TryUpdate(ctx context.Context, database *sql.DB, change func(*sql.Tx) error) error {
	conn, err := database.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	var synchronous int
	if err := conn.QueryRowContext(ctx, "PRAGMA synchronous").Scan(&synchronous); err != nil {
		return err
	}
	defer func() {
		restore := fmt.Sprintf("PRAGMA busy_timeout = %d; PRAGMA synchronous = %d", busyTimeout.Milliseconds(), synchronous)
		if _, err := conn.ExecContext(context.WithoutCancel(ctx), restore); err != nil {
			_ = conn.Raw(func(any) error { return driver.ErrBadConn }) // Keeps it out of the pool.
		}
	}()
	if _, err := conn.ExecContext(ctx, "PRAGMA busy_timeout = 10; PRAGMA synchronous = NORMAL"); err != nil {
		return err
	}
	tx, err := conn.BeginTx(ctx, nil)
	if resultCode(err) == sqlite.SQLITE_BUSY {
		return ErrBusy
	}
	if err != nil {
		return err
	}
	return finish(tx, change)
}
