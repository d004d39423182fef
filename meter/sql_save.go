package meter

import (
	"cmp"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"math"
	"slices"
)

// blockLen weighs rewriting the last block for each new record against rows read in a report.
const blockLen = 128

func (t *sqlTx) Save(records []Record, merge func(stored, incoming Record) Record) error {
	if len(records) == 0 {
		return nil
	}
	pending := make(map[RequestID]*Record, len(records))
	for i := range records {
		pending[records[i].ID] = &records[i]
	}
	blocks, err := t.blocksHolding(records)
	if err != nil {
		return err
	}
	changes := sumChanges{}
	for _, id := range blocks {
		if err := t.mergeIntoBlock(id, pending, merge, changes); err != nil {
			return err
		}
	}
	fresh := records
	if len(pending) < len(records) {
		fresh = slices.DeleteFunc(slices.Clone(records), func(r Record) bool { return pending[r.ID] == nil })
	}
	for i := range fresh {
		changes.add(&fresh[i], 1)
	}
	if err := t.appendRecords(fresh); err != nil {
		return err
	}
	return t.applySums(changes)
}

func (t *sqlTx) blocksHolding(records []Record) ([]int64, error) {
	query, args := `SELECT block FROM meter_requests WHERE id = ?`, []any{int64(records[0].ID)}
	if len(records) > 1 {
		query, args = t.dialect.blocksOf(sortedIDs(records))
	}
	var blocks []int64
	var block int64
	err := t.tx.Each(query, args, []any{&block}, func() error {
		blocks = append(blocks, block)
		return nil
	})
	return blocks, err
}

// mergeIntoBlock merges the pending records that a block holds, and takes them out of pending.
func (t *sqlTx) mergeIntoBlock(id int64, pending map[RequestID]*Record, merge func(Record, Record) Record, changes sumChanges) error {
	stored, err := t.readRecords(`SELECT records FROM meter_blocks WHERE id = ?`, id)
	if err != nil {
		return err
	}
	changed := false
	for i, old := range stored {
		incoming := pending[old.ID]
		if incoming == nil {
			continue
		}
		delete(pending, old.ID)
		if stored[i] = merge(old, *incoming); stored[i] != old {
			changes.add(&old, -1)
			changes.add(&stored[i], 1)
			changed = true
		}
	}
	if !changed {
		return nil
	}
	return t.writeBlock(id, stored)
}

// appendRecords tops up the last block and then starts new ones.
func (t *sqlTx) appendRecords(fresh []Record) error {
	if len(fresh) == 0 {
		return nil
	}
	var id int64
	var last []Record
	var data sql.RawBytes
	err := t.tx.Each(`SELECT id, records FROM meter_blocks ORDER BY id DESC LIMIT 1`, nil, []any{&id, &data}, func() (err error) {
		last, err = t.decoder.appendAll(make([]Record, 0, blockLen), data)
		return err
	})
	if err != nil {
		return err
	}
	places := make([]place, 0, len(fresh))
	for len(fresh) > 0 {
		if len(last) >= blockLen {
			id, last = id+1, last[:0]
		}
		added := fresh[:min(len(fresh), blockLen-len(last))]
		fresh, last = fresh[len(added):], append(last, added...)
		if err := t.writeBlock(id, last); err != nil {
			return err
		}
		for i := range added {
			places = append(places, place{int64(added[i].ID), id})
		}
	}
	return t.index(places)
}

// place is a row of meter_requests.
type place struct{ request, block int64 }

// index inserts with one statement and in order, so that each page is journalled and visited once.
func (t *sqlTx) index(places []place) error {
	if len(places) == 1 {
		return t.tx.Exec(`INSERT INTO meter_requests VALUES (?, ?)`, places[0].request, places[0].block)
	}
	slices.SortFunc(places, func(a, b place) int { return cmp.Compare(a.request, b.request) })
	statement, args := t.dialect.addPlaces(places)
	return t.tx.Exec(statement, args...)
}

func (t *sqlTx) writeBlock(id int64, records []Record) error {
	first, last := int64(math.MaxInt64), int64(math.MinInt64)
	for i := range records {
		millis := records[i].Time.UnixMilli()
		first, last = min(first, millis), max(last, millis)
	}
	var folded any
	if t.folded = appendFolded(t.folded[:0], records); len(t.folded) <= len(records)/2 {
		folded = encodeBlock(t.folded)
	}
	const upsert = `INSERT INTO meter_blocks VALUES (?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET
		first_ms = excluded.first_ms, last_ms = excluded.last_ms, folded = excluded.folded, records = excluded.records`
	return t.tx.Exec(upsert, id, first, last, folded, encodeBlock(records))
}

func (t *sqlTx) readRecords(query string, args ...any) ([]Record, error) {
	var records []Record
	err := t.visitBlocks(func(r *Record) { records = append(records, *r) }, query, args...)
	return records, err
}

func sortedIDs(records []Record) []int64 {
	ids := make([]int64, len(records))
	for i := range records {
		ids[i] = int64(records[i].ID)
	}
	slices.Sort(ids)
	return ids
}

// sumRow is a row of meter_sums: a quarter of an hour, or a session.
type sumRow struct {
	session string
	quarter int64
}

// sumKey shortens a session's name to what PostgreSQL can index.
func sumKey(session string) string {
	if len(session) <= 1000 {
		return session
	}
	digest := sha256.Sum256([]byte(session))
	return hex.EncodeToString(digest[:])
}

// sum adds up the records of a row that budgets need not tell apart.
type sum struct {
	feature, model, tier string
	priced               bool
	usage                Usage
	cost                 Money
}

type sumChanges map[sumRow][]sum

func (c sumChanges) add(r *Record, times int64) {
	c.addTo(sumRow{quarter: quarterOf(r.Time)}, r, times)
	if r.Session != "" {
		c.addTo(sumRow{session: sumKey(r.Session)}, r, times)
	}
}

func (c sumChanges) addTo(row sumRow, r *Record, times int64) {
	sums := c[row]
	i := slices.IndexFunc(sums, func(s sum) bool {
		return s.feature == r.Feature && s.model == r.Model && s.tier == r.Tier && s.priced == r.Priced
	})
	if i < 0 {
		i, sums = len(sums), append(sums, sum{feature: r.Feature, model: r.Model, tier: r.Tier, priced: r.Priced})
		c[row] = sums
	}
	sums[i].usage.add(r.Usage, times)
	sums[i].cost += Money(times) * r.Cost
}

func (t *sqlTx) applySums(changes sumChanges) error {
	var records []Record
	for row := range changes {
		const query = `SELECT sums FROM meter_sums WHERE session = ? AND quarter = ?`
		if err := t.visitBlocks(func(r *Record) { changes.addTo(row, r, 1) }, query, row.session, row.quarter); err != nil {
			return err
		}
		records = records[:0]
		for _, s := range changes[row] {
			if s.usage != (Usage{}) || s.cost != 0 {
				labels := Labels{Feature: s.feature, Model: s.model, Tier: s.tier}
				records = append(records, Record{Time: beginning(), Labels: labels, Priced: s.priced, Usage: s.usage, Cost: s.cost})
			}
		}
		const upsert = `INSERT INTO meter_sums VALUES (?, ?, ?) ON CONFLICT (session, quarter) DO UPDATE SET sums = excluded.sums`
		if err := t.tx.Exec(upsert, row.session, row.quarter, encodeBlock(records)); err != nil {
			return err
		}
	}
	return nil
}
