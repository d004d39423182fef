package meter

import (
	"context"
	"encoding/json"
	"strconv"

	"github.com/ctx-lsp/ctx-lsp/internal/db"
)

const sqliteVersion1 = `
CREATE TABLE meter_blocks (
	id INTEGER PRIMARY KEY, first_ms INTEGER NOT NULL, last_ms INTEGER NOT NULL, folded BLOB, records BLOB NOT NULL);
CREATE INDEX meter_blocks_by_time ON meter_blocks (last_ms, first_ms);
CREATE TABLE meter_requests (id INTEGER PRIMARY KEY, block INTEGER NOT NULL);
CREATE TABLE meter_sums (
	session TEXT NOT NULL, quarter INTEGER NOT NULL, sums BLOB NOT NULL, PRIMARY KEY (session, quarter)) WITHOUT ROWID;
CREATE TABLE meter_entries (
	kind TEXT NOT NULL, key TEXT NOT NULL, value BLOB NOT NULL, PRIMARY KEY (kind, key)) WITHOUT ROWID;`

// OpenSQLite opens the ledger in a SQLite file, creating it if need be.
// Any number of processes may share the file.
func OpenSQLite(ctx context.Context, path string) (Ledger, error) {
	file, err := db.Open(ctx, path, db.Schema{Component: "meter", Migrations: []string{sqliteVersion1}})
	if err != nil {
		return nil, err
	}
	return &sqlLedger{tables: file, dialect: dialect{
		blocksOf: sqliteBlocksOf, addPlaces: sqliteAddPlaces,
		entryIs:  `key = ?`,
		setEntry: `INSERT OR REPLACE INTO meter_entries VALUES (?, ?, ?)`,
	}}, nil
}

// sqliteBlocksOf passes many IDs to one statement, by way of json_each.
func sqliteBlocksOf(requests []int64) (string, []any) {
	list, _ := json.Marshal(requests) // Numbers always encode.
	return `SELECT DISTINCT block FROM json_each(?) AS wanted CROSS JOIN meter_requests AS r ON r.id = wanted.value`, []any{string(list)}
}

func sqliteAddPlaces(places []place) (string, []any) {
	object := append(make([]byte, 0, 32*len(places)), '{')
	for _, p := range places {
		object = append(strconv.AppendInt(append(object, '"'), p.request, 10), `":`...)
		object = append(strconv.AppendInt(object, p.block, 10), ',')
	}
	object[len(object)-1] = '}'
	// OR FAIL spares SQLite a journal for undoing the statement; a failure ends the transaction anyway.
	return `INSERT OR FAIL INTO meter_requests SELECT CAST(key AS INTEGER), value FROM json_each(?)`, []any{string(object)}
}
