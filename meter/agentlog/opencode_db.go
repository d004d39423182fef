package agentlog

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"time"

	"github.com/ctx-lsp/ctx-lsp/internal/db"
	"github.com/ctx-lsp/ctx-lsp/internal/sqlrows"
)

// openCodeOverlap catches rows that were committed out of order.
const openCodeOverlap = 10 * time.Second

// openCodeDB reads the sessions of one database that have changed. Rows change
// while a reply streams, so a session is read whole.
type openCodeDB struct {
	tx sqlrows.Tx
	// columns holds each table, and each "table.column".
	columns map[string]bool
	out     *reading
}

type changedSession struct {
	table, id string
	latest    int64
}

// readOpenCodeDB keeps the latest time of change that it has read up to as the bookmark's offset.
func readOpenCodeDB(ctx context.Context, path string, out *reading) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	database, err := sql.Open("sqlite", db.URI(path, url.Values{"mode": {"ro"}, "_pragma": {"busy_timeout(2000)"}}))
	if err != nil {
		return err
	}
	defer database.Close()
	// Ending between sessions, and not within one, means that every import gets somewhere.
	tx, err := database.BeginTx(context.WithoutCancel(ctx), &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // Nothing was written.
	d := openCodeDB{tx: sqlrows.On(tx), columns: map[string]bool{}, out: out}
	since := out.mark.offset
	sessions, err := d.changedSessions(since - openCodeOverlap.Milliseconds())
	if err != nil {
		return err
	}
	for _, session := range sessions {
		if out.mark.offset > since && ctx.Err() != nil {
			return ctx.Err()
		}
		if err := d.readSession(session.table, session.id); err != nil {
			return err
		}
		out.mark.offset = max(out.mark.offset, min(session.latest, time.Now().UnixMilli()))
	}
	return nil
}

// changedSessions lists them in the order of their last change.
func (d *openCodeDB) changedSessions(since int64) ([]changedSession, error) {
	var table, column string
	const schema = `SELECT t.name, c.name FROM sqlite_master AS t, pragma_table_info(t.name) AS c
		WHERE t.name IN ('message', 'part', 'session', 'session_message', 'session_v2')`
	err := d.tx.Each(schema, nil, []any{&table, &column}, func() error {
		d.columns[table], d.columns[table+"."+column] = true, true
		return nil
	})
	if err == nil && !d.columns["message"] && !d.columns["session_message"] {
		err = errors.New("it has no table of messages")
	}
	var sessions []changedSession
	for _, table := range []string{"message", "session_message"} {
		if err != nil || !d.columns[table] {
			continue
		}
		// Without a time of change, every session has to be read again.
		query := fmt.Sprintf(`SELECT session_id, max(changed) FROM (SELECT session_id, coalesce(%s, 0) AS changed FROM %s)
			WHERE changed >= ? OR changed = 0 GROUP BY +session_id`, d.columnOr(table, "time_updated", "0"), table)
		session := changedSession{table: table}
		err = d.tx.Each(query, []any{since}, []any{&session.id, &session.latest}, func() error {
			sessions = append(sessions, session)
			return nil
		})
	}
	slices.SortStableFunc(sessions, func(a, b changedSession) int { return cmp.Compare(a.latest, b.latest) })
	return sessions, err
}

func (d *openCodeDB) readSession(table, session string) error {
	log := &openCodeLog{thread: thread{agent: "opencode", Session: session}}
	for _, sessions := range []string{"session", "session_v2"} {
		if !d.columns[sessions] {
			continue
		}
		// A subagent's requests belong to the session that started it.
		query := fmt.Sprintf(`SELECT coalesce(%s, id), coalesce(%s, ''), coalesce(%s, 0) FROM %s WHERE id = ?`,
			d.columnOr(sessions, "parent_id", "NULL"), d.columnOr(sessions, "directory", "NULL"), d.columnOr(sessions, "time_created", "0"), sessions)
		if err := d.tx.Each(query, []any{session}, []any{&log.Session, &log.Dir, &log.created}, func() error { return nil }); err != nil {
			return err
		}
	}
	query := fmt.Sprintf(`SELECT id, %s, data FROM %s WHERE session_id = ? ORDER BY %s, id`,
		d.columnOr(table, "type", "''"), table, d.columnOr(table, "seq", d.columnOr(table, "time_created", "id")))
	var id, role string
	var data []byte
	err := d.tx.Each(query, []any{session}, []any{&id, &role, &data}, func() error {
		m := openCodeMessage{Role: role}
		result := unreadable
		if json.Unmarshal(data, &m) == nil {
			if err := d.addParts(table, id, &m); err != nil {
				return err
			}
			result = log.message(&m)
		}
		d.out.mark.count(result)
		return nil
	})
	d.out.records = append(d.out.records, log.records...)
	return err
}

func (d *openCodeDB) addParts(table, messageID string, m *openCodeMessage) error {
	if table != "message" || !d.columns["part.message_id"] {
		return nil
	}
	var data sql.RawBytes
	return d.tx.Each(`SELECT CAST(data AS BLOB) FROM part WHERE message_id = ?`, []any{messageID}, []any{&data}, func() error {
		m.Content = append(m.Content, openCodePart{})
		return m.Content[len(m.Content)-1].UnmarshalJSON(data)
	})
}

func (d *openCodeDB) columnOr(table, column, fallback string) string {
	if d.columns[table+"."+column] {
		return column
	}
	return fallback
}
