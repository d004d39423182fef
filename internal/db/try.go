package db

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"

	sqlite "modernc.org/sqlite/lib"
)

// tryWrite waits a few milliseconds for the lock, and not at all for the disk.
func (f *File) tryWrite(ctx context.Context, change func(*sql.Tx) error) error {
	conn, err := f.database.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	const pragmas = "PRAGMA %s; PRAGMA %s"
	defer func() {
		if _, err := conn.ExecContext(context.WithoutCancel(ctx), fmt.Sprintf(pragmas, waitFor(busyTimeout), f.schema.synchronous())); err != nil {
			_ = conn.Raw(func(any) error { return driver.ErrBadConn }) // Keeps it out of the pool.
		}
	}()
	if _, err := conn.ExecContext(ctx, fmt.Sprintf(pragmas, waitFor(tryTimeout), Schema{}.synchronous())); err != nil {
		return err
	}
	if err = inTransaction(ctx, conn, TryWrite, change); resultCode(err) == sqlite.SQLITE_BUSY {
		return ErrBusy
	}
	return err
}
