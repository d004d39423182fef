package meter

import (
	"context"
	"time"

	"github.com/ctx-lsp/ctx-lsp/internal/db"
	"github.com/ctx-lsp/ctx-lsp/internal/db/pg"
)

// An entry is indexed by the digest of its key, as an index holds no more than 2,700 bytes a row.
// The last block is rewritten for each request, so blocks are not compressed.
const postgresVersion1 = `
CREATE TABLE meter_blocks (
	id bigint PRIMARY KEY, first_ms bigint NOT NULL, last_ms bigint NOT NULL, folded bytea, records bytea NOT NULL);
ALTER TABLE meter_blocks ALTER records SET STORAGE EXTERNAL, ALTER folded SET STORAGE EXTERNAL;
CREATE INDEX meter_blocks_by_time ON meter_blocks (last_ms, first_ms);
CREATE TABLE meter_requests (id bigint PRIMARY KEY, block bigint NOT NULL);
CREATE TABLE meter_sums (
	session bytea NOT NULL, quarter bigint NOT NULL, sums bytea NOT NULL, PRIMARY KEY (session, quarter));
CREATE TABLE meter_entries (
	kind bytea NOT NULL, key bytea NOT NULL, value bytea NOT NULL,
	digest bytea GENERATED ALWAYS AS (sha256(key)) STORED, PRIMARY KEY (kind, digest));`

type postgresLedger struct {
	sqlLedger
	skew func() time.Duration
}

// OpenPostgres opens the ledger at a URL such as postgres://user@host/database,
// and creates or upgrades its tables in the schema ctx_lsp. A budget holds
// across all the processes and machines that share the database.
func OpenPostgres(ctx context.Context, url string) (Ledger, error) {
	tables, err := pg.Open(ctx, url, db.Schema{Component: "meter", Migrations: []string{postgresVersion1}})
	if err != nil {
		return nil, err
	}
	return &postgresLedger{skew: tables.ClockSkew, sqlLedger: sqlLedger{tables: tables, dialect: dialect{
		blocksOf: postgresBlocksOf, addPlaces: postgresAddPlaces,
		entryIs:   `digest = sha256(?)`,
		entryIsIn: `digest = ANY(ARRAY(SELECT sha256(wanted) FROM unnest(?::bytea[]) AS wanted))`,
		setEntry:  `INSERT INTO meter_entries VALUES (?, ?, ?) ON CONFLICT (kind, digest) DO UPDATE SET value = excluded.value`,
	}}}, nil
}

// correct sets a clock by the server's. A machine that ran a minute fast would
// otherwise take every other machine's holds for expired, and overshoot a budget.
func (l *postgresLedger) correct(now func() time.Time) func() time.Time {
	return func() time.Time { return now().Add(l.skew()) }
}

func postgresBlocksOf(requests []int64) (string, []any) {
	return `SELECT DISTINCT block FROM meter_requests WHERE id = ANY(?)`, []any{requests}
}

func postgresAddPlaces(places []place) (string, []any) {
	requests, blocks := make([]int64, len(places)), make([]int64, len(places))
	for i, p := range places {
		requests[i], blocks[i] = p.request, p.block
	}
	return `INSERT INTO meter_requests SELECT * FROM unnest(?::bigint[], ?::bigint[])`, []any{requests, blocks}
}
