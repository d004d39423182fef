package meter

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"math"
	"slices"
	"strconv"
)

// blockLen weighs rewriting the last block for each new record against rows read in a report.
const blockLen = 128

func (t *sqliteTx) Save(records []Record, merge func(stored, incoming Record) Record) error {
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

func (t *sqliteTx) blocksHolding(records []Record) ([]int64, error) {
	query, arg := `SELECT block FROM meter_requests WHERE id = ?`, any(int64(records[0].ID))
	if len(records) > 1 {
		query, arg = `SELECT DISTINCT block FROM json_each(?) AS wanted CROSS JOIN meter_requests AS r ON r.id = wanted.value`, idList(records)
	}
	var blocks []int64
	var block int64
	err := t.tx.Each(query, []any{arg}, []any{&block}, func() error {
		blocks = append(blocks, block)
		return nil
	})
	return blocks, err
}

// mergeIntoBlock merges the pending records that a block holds, and takes them out of pending.
func (t *sqliteTx) mergeIntoBlock(id int64, pending map[RequestID]*Record, merge func(Record, Record) Record, changes sumChanges) error {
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
func (t *sqliteTx) appendRecords(fresh []Record) error {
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
func (t *sqliteTx) index(places []place) error {
	if len(places) == 1 {
		return t.tx.Exec(`INSERT INTO meter_requests VALUES (?, ?)`, places[0].request, places[0].block)
	}
	slices.SortFunc(places, func(a, b place) int { return cmp.Compare(a.request, b.request) })
	object := append(make([]byte, 0, 32*len(places)), '{')
	for _, p := range places {
		object = append(strconv.AppendInt(append(object, '"'), p.request, 10), `":`...)
		object = append(strconv.AppendInt(object, p.block, 10), ',')
	}
	object[len(object)-1] = '}'
	return t.tx.Exec(`INSERT INTO meter_requests SELECT CAST(key AS INTEGER), value FROM json_each(?)`, string(object))
}

func (t *sqliteTx) writeBlock(id int64, records []Record) error {
	first, last := int64(math.MaxInt64), int64(math.MinInt64)
	for i := range records {
		millis := records[i].Time.UnixMilli()
		first, last = min(first, millis), max(last, millis)
	}
	var folded any
	if t.folded = appendFolded(t.folded[:0], records); len(t.folded) <= len(records)/2 {
		folded = encodeBlock(t.folded)
	}
	return t.tx.Exec(`INSERT OR REPLACE INTO meter_blocks VALUES (?, ?, ?, ?, ?)`, id, first, last, folded, encodeBlock(records))
}

func (t *sqliteTx) readRecords(query string, args ...any) ([]Record, error) {
	var records []Record
	err := t.visitBlocks(func(r *Record) { records = append(records, *r) }, query, args...)
	return records, err
}

// idList passes many IDs to one statement, by way of json_each.
func idList(records []Record) string {
	ids := make([]int64, len(records))
	for i := range records {
		ids[i] = int64(records[i].ID)
	}
	slices.Sort(ids)
	list, _ := json.Marshal(ids) // Numbers always encode.
	return string(list)
}

// sumRow is a row of meter_sums: a quarter of an hour, or a session.
type sumRow struct {
	session string
	quarter int64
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
		c.addTo(sumRow{session: r.Session}, r, times)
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

func (t *sqliteTx) applySums(changes sumChanges) error {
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
		if err := t.tx.Exec(`INSERT OR REPLACE INTO meter_sums VALUES (?, ?, ?)`, row.session, row.quarter, encodeBlock(records)); err != nil {
			return err
		}
	}
	return nil
}
