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
	"strings"
	"time"

	_ "modernc.org/sqlite" // OpenCode keeps its messages in SQLite.

	"github.com/ctx-lsp/ctx-lsp/meter"
)

// openCodeMessage is a message's data in either of OpenCode's two tables.
type openCodeMessage struct {
	SessionID           string
	Role                string
	ModelID, ProviderID string
	Model               struct{ ID, ProviderID string }
	Path                struct{ Root, Cwd string }
	Time                struct{ Created, Completed int64 }
	Cost                float64
	Error               any
	Summary             any // true on the reply that compacts a session
	Tokens              struct {
		Input, Output, Reasoning int64
		Cache                    struct{ Read, Write int64 }
	}
	// Text and Content are the newer table's; the older keeps parts in a table of their own.
	Text    string
	Content []openCodePart
}

type openCodePart struct {
	Type, Text, Tool, Name string
	State                  struct {
		Status                 string
		Input, Output, Content json.RawMessage
	}
}

// openCodeLog reads messages in the order of their session.
type openCodeLog struct{ thread }

// readLine takes a file of the JSON storage that OpenCode used before SQLite.
func (o *openCodeLog) readLine(data []byte) verdict {
	var m openCodeMessage
	if json.Unmarshal(data, &m) != nil {
		return unreadable
	}
	o.Session = m.SessionID
	return o.message(&m)
}

func (o *openCodeLog) message(m *openCodeMessage) verdict {
	if m.Role == "user" {
		size := len(m.Text)
		for _, part := range m.Content {
			size += len(part.Text)
		}
		o.prompt([]byte(m.Text), size)
	}
	if m.Role != "assistant" && m.Role != "compaction" {
		return understood
	}
	at, n := time.UnixMilli(m.Time.Created), m.Tokens
	counts := []int64{n.Input, n.Output, n.Reasoning, n.Cache.Read, n.Cache.Write}
	for _, count := range counts {
		if count < 0 || count > meter.MaxTokens/2 || !isPlausible(at) {
			return unreadable
		}
	}
	o.Dir = cmp.Or(o.Dir, m.Path.Cwd, m.Path.Root)
	o.Model, o.Tier = cmp.Or(m.ModelID, m.Model.ID, o.Model), ""
	if meter.IsLocalProvider(cmp.Or(m.ProviderID, m.Model.ProviderID)) {
		o.Tier = meter.TierLocal
	}
	o.beginReply()
	for _, part := range m.Content {
		o.say(len(part.Text))
		if part.Type == "tool" {
			o.call(nil, []byte(cmp.Or(part.Tool, part.Name)), part.State.Input)
			o.result(nil, len(part.State.Output)+len(part.State.Content), part.State.Status == "error")
		}
	}
	// A fork copies messages under new ids but keeps their times, and
	// the input is settled before the output is.
	key := fmt.Sprint("opencode ", m.Time.Created, " ", o.Model, " ", n.Input, " ", n.Cache.Read)
	usage := meter.Usage{Input: n.Input, CacheRead: n.Cache.Read, CacheWrite: n.Cache.Write, Output: n.Output + n.Reasoning}
	if usage == (meter.Usage{}) {
		if m.Error != nil {
			o.logError(key, at)
		}
		return understood
	}
	r := o.request(meter.IDOf(key), at, usage, meter.Figure{Tokens: n.Reasoning, Basis: meter.Measured})
	r.Failed = m.Error != nil
	if took := m.Time.Completed - m.Time.Created; took > 0 && took < 24*time.Hour.Milliseconds() {
		r.Latency = time.Duration(took) * time.Millisecond
	}
	if m.Cost > 0 && m.Cost < 1e6 {
		r.Cost, r.Priced = meter.Dollars(m.Cost), true
	}
	if m.Role == "compaction" || m.Summary == true {
		r.Task = taskCompact.String()
		o.compact()
	}
	return understood
}

// openCodeDB reads the sessions of one database that have changed. Rows change
// while a reply streams, so a session is read whole.
type openCodeDB struct {
	tx *sql.Tx
	// columns holds each table, and each "table.column".
	columns map[string]bool
	out     *reading
}

// readOpenCodeDB keeps the latest time of change that it has seen as the bookmark's offset.
func readOpenCodeDB(ctx context.Context, path string, out *reading) error {
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: "mode=ro&_pragma=busy_timeout(2000)"}
	database, err := sql.Open("sqlite", uri.String())
	if err != nil {
		return err
	}
	defer database.Close()
	tx, err := database.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // Nothing was written.
	d := openCodeDB{tx: tx, columns: map[string]bool{}, out: out}
	var table, column string
	const schema = `SELECT t.name, c.name FROM sqlite_master AS t, pragma_table_info(t.name) AS c
		WHERE t.name IN ('message', 'part', 'session', 'session_message', 'session_v2')`
	err = d.each(schema, nil, []any{&table, &column}, func() error {
		d.columns[table], d.columns[table+"."+column] = true, true
		return nil
	})
	if err == nil && !d.columns["message"] && !d.columns["session_message"] {
		err = errors.New("it has no table of messages")
	}
	since := out.mark.offset
	for _, table := range []string{"message", "session_message"} {
		if err == nil && d.columns[table] {
			err = d.readTable(table, since)
		}
	}
	return err
}

func (d *openCodeDB) readTable(table string, since int64) error {
	// Without a time of change, every session has to be read again.
	changed := d.columnOr(table, "time_updated", "0")
	// A minute's overlap catches rows that were committed out of order.
	query := fmt.Sprintf(`SELECT session_id, coalesce(max(%[1]s), 0) FROM %[2]s GROUP BY session_id
		HAVING max(%[1]s) >= ? - 60000 OR max(%[1]s) = 0 ORDER BY min(rowid)`, changed, table)
	var sessions []string
	var session string
	var latest int64
	err := d.each(query, []any{since}, []any{&session, &latest}, func() error {
		sessions = append(sessions, session)
		d.out.mark.offset = max(d.out.mark.offset, min(latest, time.Now().UnixMilli()))
		return nil
	})
	for _, session := range sessions {
		err = cmp.Or(err, d.readSession(table, session))
	}
	return err
}

func (d *openCodeDB) readSession(table, session string) error {
	log := &openCodeLog{thread{agent: "opencode", Session: session}}
	for _, sessions := range []string{"session", "session_v2"} {
		if !d.columns[sessions] {
			continue
		}
		// A subagent's requests belong to the session that started it.
		query := fmt.Sprintf(`SELECT coalesce(%s, id), coalesce(%s, '') FROM %s WHERE id = ?`,
			d.columnOr(sessions, "parent_id", "NULL"), d.columnOr(sessions, "directory", "NULL"), sessions)
		if err := d.each(query, []any{session}, []any{&log.Session, &log.Dir}, func() error { return nil }); err != nil {
			return err
		}
	}
	query := fmt.Sprintf(`SELECT id, %s, data FROM %s WHERE session_id = ? ORDER BY %s, id`,
		d.columnOr(table, "type", "''"), table, d.columnOr(table, "seq", d.columnOr(table, "time_created", "id")))
	var id, role string
	var data []byte
	err := d.each(query, []any{session}, []any{&id, &role, &data}, func() error {
		m := openCodeMessage{Role: role}
		result := unreadable
		if json.Unmarshal(data, &m) == nil {
			if err := d.addParts(table, id, &m); err != nil {
				return err
			}
			result = log.message(&m)
		}
		if result == unreadable {
			d.out.mark.unreadable++
		}
		return nil
	})
	d.out.records = append(d.out.records, log.records...)
	return err
}

func (d *openCodeDB) addParts(table, messageID string, m *openCodeMessage) error {
	if table != "message" || !d.columns["part.message_id"] {
		return nil
	}
	var data []byte
	return d.each(`SELECT data FROM part WHERE message_id = ? ORDER BY id`, []any{messageID}, []any{&data}, func() error {
		var part openCodePart
		if json.Unmarshal(data, &part) == nil && (part.Type == "text" || part.Type == "tool") {
			m.Content = append(m.Content, part)
		}
		return nil
	})
}

func (d *openCodeDB) columnOr(table, column, fallback string) string {
	if d.columns[table+"."+column] {
		return column
	}
	return fallback
}

func (d *openCodeDB) each(query string, args, columns []any, visit func() error) error {
	rows, err := d.tx.Query(query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(columns...); err != nil {
			return err
		}
		if err := visit(); err != nil {
			return err
		}
	}
	return rows.Err()
}
