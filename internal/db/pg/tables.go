package pg

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/ctx-lsp/ctx-lsp/internal/db"
)

// schemaName keeps our tables apart from those of other programs.
const schemaName = "ctx_lsp"

// lockClass is the first half of the key of our advisory locks: "ctxl".
const lockClass = 0x6374786c

// Tables implements [db.Tables].
type Tables struct {
	server *server
	pool   *pgxpool.Pool
	turn   db.Turn
	schema db.Schema
	leave  func()
	skew   atomic.Int64
}

// Open connects to the database at url and brings schema up to date.
func Open(ctx context.Context, url string, schema db.Schema) (*Tables, error) {
	s, err := serverAt(url)
	if err != nil {
		return nil, err
	}
	t := &Tables{server: s, schema: schema, leave: sync.OnceFunc(s.leave)}
	if t.pool, t.turn, err = s.join(schema.Component); err != nil {
		return nil, err
	}
	if err := t.migrate(ctx); err != nil {
		t.leave()
		return nil, err
	}
	return t, nil
}

// Transact implements [db.Tables].
func (t *Tables) Transact(ctx context.Context, mode db.Mode, run func(db.Tx) error) error {
	release, err := t.turn.Take(ctx, mode)
	if err != nil {
		return err
	}
	defer release()
	return t.transact(ctx, mode, func(tx *transaction) error {
		if mode != db.Read {
			if err := t.excludeWriters(tx, mode); err != nil {
				return err
			}
		}
		return run(tx)
	})
}

// excludeWriters also checks the version, as a later release may have upgraded the tables since Open.
func (t *Tables) excludeWriters(tx *transaction, mode db.Mode) error {
	if mode == db.TryWrite {
		var got bool
		if err := tx.row(`SELECT pg_try_advisory_xact_lock(?, ?)`, lockKey(t.schema.Component), &got); err != nil {
			return err
		}
		if !got {
			return db.ErrBusy
		}
	} else if err := tx.lock(t.schema.Component); err != nil {
		return err
	}
	_, err := t.version(tx)
	return err
}

func (tx *transaction) lock(name string) error {
	return tx.Exec(`SELECT pg_advisory_xact_lock(?, ?)`, lockKey(name)...)
}

func lockKey(name string) []any {
	return []any{lockClass, int32(crc32.ChecksumIEEE([]byte(name)))}
}

func (t *Tables) transact(ctx context.Context, mode db.Mode, run func(*transaction) error) error {
	conn, err := t.server.begin(ctx, t.pool, beginStatements()[mode])
	if err != nil {
		return err
	}
	tx := newTransaction(ctx, t.server, conn)
	defer tx.end()
	if err := run(tx); err != nil {
		return err
	}
	err = tx.commit()
	if _, down := errors.AsType[*DownError](err); down && mode != db.Read {
		return fmt.Errorf("%w as a write was ending, so it may or may not have been kept", err)
	}
	return err
}

// beginStatements hold every setting, none of which outlasts its transaction.
// So the server's defaults do not matter, and a pooler may stand in between.
var beginStatements = sync.OnceValue(func() [3]string {
	// Every query has an index. Small tables that churn would be planned for scans of their dead rows.
	settings := fmt.Sprintf(`; SET LOCAL search_path = %s; SET LOCAL lock_timeout = %d;
		SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off; SET LOCAL jit = off`, schemaName, lockTimeout.Milliseconds())
	// A writer must see what was committed while it waited for the lock, which a single snapshot would hide.
	write := fmt.Sprintf("BEGIN ISOLATION LEVEL READ COMMITTED%s; SET LOCAL idle_in_transaction_session_timeout = %d; ",
		settings, idleTimeout.Milliseconds())
	return [...]string{
		db.Read:     "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY" + settings,
		db.Write:    write + "SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'",
		db.TryWrite: write + "SET LOCAL synchronous_commit = off",
	}
})

// ClockSkew is how far the server's clock was ahead of this machine's at the
// last write. Less than a second is put down to the network, and given as zero.
func (t *Tables) ClockSkew() time.Duration { return time.Duration(t.skew.Load()).Truncate(time.Second) }

// Damaged implements [db.Tables].
func (t *Tables) Damaged(cause error) error {
	return fmt.Errorf("%s holds damaged data (%w), which was left untouched; restore a backup", t.server.name, cause)
}

// Close implements [db.Tables].
func (t *Tables) Close() error {
	t.leave()
	return nil
}
