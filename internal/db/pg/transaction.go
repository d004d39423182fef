package pg

import (
	"bytes"
	"context"
	"database/sql"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"
)

// maxQueued bounds the memory that a large import keeps in unsent statements.
const maxQueued = 500

// transaction implements [db.Tx]. Statements that return nothing travel with
// the next query or with the commit, since a writer holds the lock for every round trip.
type transaction struct {
	server *server
	conn   *pgxpool.Conn
	queued pgx.Batch
	failed error

	caller context.Context
	ctx    context.Context // ends with caller, or when silence fires
	cancel context.CancelFunc
	// silence runs while an answer is awaited, so that a long result may take any time.
	silence *time.Timer
}

func newTransaction(caller context.Context, s *server, conn *pgxpool.Conn) *transaction {
	tx := &transaction{server: s, conn: conn, caller: caller}
	tx.ctx, tx.cancel = context.WithCancel(caller)
	tx.silence = time.AfterFunc(silenceTimeout, tx.cancel)
	tx.silence.Stop()
	return tx
}

func (tx *transaction) Exec(query string, args ...any) error {
	if tx.queued.Queue(numbered(query), asBytes(args)...); tx.queued.Len() >= maxQueued {
		return tx.send()
	}
	return tx.failed
}

func (tx *transaction) Each(query string, args, columns []any, visit func() error) error {
	targets := fromBytes(columns)
	var visitErr error
	tx.queued.Queue(numbered(query), asBytes(args)...).Query(func(rows pgx.Rows) error {
		for visitErr == nil && rows.Next() {
			if err := rows.Scan(targets...); err != nil {
				return err
			}
			tx.silence.Stop()
			visitErr = visit()
			tx.silence.Reset(silenceTimeout)
		}
		rows.Close()
		return rows.Err()
	})
	if err := tx.send(); err != nil {
		return err
	}
	return visitErr
}

func (tx *transaction) row(query string, args []any, columns ...any) error {
	return tx.Each(query, args, columns, func() error { return nil })
}

// script runs several statements, which may take long.
func (tx *transaction) script(statements string) error {
	if err := tx.send(); err != nil {
		return err
	}
	_, err := tx.conn.Exec(tx.ctx, statements)
	return tx.note(err)
}

func (tx *transaction) commit() error {
	tx.queued.Queue("COMMIT")
	return tx.send()
}

func (tx *transaction) send() error {
	batch := tx.queued
	tx.queued = pgx.Batch{}
	if tx.failed != nil || batch.Len() == 0 {
		return tx.failed
	}
	tx.silence.Reset(silenceTimeout)
	defer tx.silence.Stop()
	return tx.note(tx.conn.SendBatch(tx.ctx, &batch).Close())
}

// note keeps a failure, because the server answers the COMMIT of a failed transaction without an error.
func (tx *transaction) note(err error) error {
	switch {
	case err == nil:
	case tx.caller.Err() != nil:
		tx.failed = tx.caller.Err()
	default:
		tx.failed = tx.server.explain(err, tx.conn.Conn().IsClosed())
	}
	return tx.failed
}

// end rolls back what was not committed. If that fails, the pool closes the connection.
func (tx *transaction) end() {
	if conn := tx.conn.Conn().PgConn(); !conn.IsClosed() && conn.TxStatus() != 'I' {
		ctx, cancel := context.WithTimeout(context.Background(), answerTimeout)
		defer cancel()
		_, _ = tx.conn.Exec(ctx, "ROLLBACK")
	}
	tx.conn.Release()
	tx.cancel()
}

// numberedQueries maps a query with ? to the same with $1, $2 and so on.
var numberedQueries sync.Map

func numbered(query string) string {
	if known, ok := numberedQueries.Load(query); ok {
		return known.(string)
	}
	var text strings.Builder
	for i, part := range strings.Split(query, "?") {
		if i > 0 {
			text.WriteString("$" + strconv.Itoa(i))
		}
		text.WriteString(part)
	}
	numberedQueries.Store(query, text.String())
	return text.String()
}

// asBytes copies arguments, which are sent later. pgx would take a string for the text form of a bytea.
func asBytes(args []any) []any {
	converted := make([]any, len(args))
	for i, arg := range args {
		switch arg := arg.(type) {
		case string:
			converted[i] = []byte(arg)
		case []byte:
			converted[i] = bytes.Clone(arg)
		case []string:
			list := make([][]byte, len(arg))
			for j, text := range arg {
				list[j] = []byte(text)
			}
			converted[i] = list
		default:
			converted[i] = arg
		}
	}
	return converted
}

func fromBytes(columns []any) []any {
	targets := make([]any, len(columns))
	for i, column := range columns {
		switch column := column.(type) {
		case *string:
			targets[i] = (*textColumn)(column)
		case *sql.RawBytes:
			targets[i] = (*pgtype.DriverBytes)(column)
		default:
			targets[i] = column
		}
	}
	return targets
}

type textColumn string

func (c *textColumn) ScanBytes(value []byte) error {
	*c = textColumn(value)
	return nil
}
