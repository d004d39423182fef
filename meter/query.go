package meter

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"
	"time"
)

// Filter chooses the records of a report, and how to group them.
type Filter struct {
	// Since is included and Until is not. A zero time sets no bound.
	Since, Until time.Time
	// Where keeps the records that have each of the labels that it sets.
	Where Labels
	// By groups the records. With none, a report has one row, unless there are no records.
	By []Dimension
	// Zone defaults to the meter's.
	Zone *time.Location
}

// Report is the answer to a query.
type Report struct {
	// By names the dimensions, in the order of each row's Group.
	By []string `json:"by"`
	// Rows are in order of period, and then of falling cost.
	Rows  []Row  `json:"rows"`
	Total Totals `json:"total"`
	// UnpricedModels are those whose requests have tokens but no cost.
	UnpricedModels []string `json:"unpriced_models,omitempty"`
}

// Row is one group of a report.
type Row struct {
	Group []string
	Totals
	by []string
}

// Query reports on the records that filter chooses.
func (m *Meter) Query(ctx context.Context, filter Filter) (*Report, error) {
	table := newTable(filter.By...)
	mayFold := !slices.ContainsFunc(filter.By, func(d Dimension) bool { return !d.takesFolded })
	if err := m.scan(ctx, filter, mayFold, table.add); err != nil {
		return nil, err
	}
	return table.report(), nil
}

// Records visits the records that filter chooses, in no particular order and at
// current prices. A record is valid only during the call.
func (m *Meter) Records(ctx context.Context, filter Filter, visit func(*Record)) error {
	return m.scan(ctx, filter, false, func(r *Record, _ int64) { visit(r) })
}

func (m *Meter) scan(ctx context.Context, filter Filter, mayFold bool, visit func(r *Record, count int64)) error {
	fill(&filter.Since, beginning())
	fill(&filter.Until, end())
	fill(&filter.Zone, m.zone)
	reprice, keepAll := m.prices.repricer(false), filter.Where == Labels{}
	choose := func(r *Record, count int64) {
		if keepAll || r.has(&filter.Where) {
			r.Time = r.Time.In(filter.Zone)
			reprice(r)
			visit(r, count)
		}
	}
	onQuarter := func(t time.Time) bool { return t.Equal(t.Truncate(15 * time.Minute)) }
	return m.ledger.View(ctx, func(tx Tx) error {
		if mayFold && onQuarter(filter.Since) && onQuarter(filter.Until) {
			return tx.ScanFolded(filter.Since, filter.Until, choose)
		}
		return tx.Scan(filter.Since, filter.Until, func(r *Record) { choose(r, 1) })
	})
}

func (l *Labels) has(wanted *Labels) bool {
	own := l.fields()
	for i, field := range wanted.fields() {
		if *field != "" && *field != *own[i] {
			return false
		}
	}
	return true
}

// table groups records as they are scanned.
type table struct {
	by       []Dimension
	groupers []func(*Record) string
	rows     map[string]*Row
	unpriced map[string]bool
	// group and last are those of the previous record, which the next often shares.
	group []string
	last  *Row
	key   []byte
}

func newTable(by ...Dimension) *table {
	t := &table{by: by, rows: map[string]*Row{}, unpriced: map[string]bool{}, group: make([]string, len(by))}
	for _, d := range by {
		t.groupers = append(t.groupers, d.grouper())
	}
	return t
}

func (t *table) add(r *Record, count int64) {
	for i, groupOf := range t.groupers {
		if name := groupOf(r); name != t.group[i] {
			t.group[i], t.last = name, nil
		}
	}
	if t.last == nil {
		t.key = t.key[:0]
		for _, name := range t.group {
			t.key = append(binary.AppendUvarint(t.key, uint64(len(name))), name...)
		}
		if t.last = t.rows[string(t.key)]; t.last == nil {
			t.last = &Row{Group: slices.Clone(t.group)}
			t.rows[string(t.key)] = t.last
		}
	}
	t.last.add(r, count)
	if !r.Priced && r.Basis != Unknown {
		t.unpriced[r.Model] = true
	}
}

func (t *table) report() *Report {
	report := &Report{By: []string{}, Rows: make([]Row, 0, len(t.rows))}
	for _, d := range t.by {
		report.By = append(report.By, d.Name)
	}
	rows := make([]*Row, 0, len(t.rows))
	for _, row := range t.rows {
		rows = append(rows, row)
	}
	slices.SortFunc(rows, t.compare)
	for _, row := range rows {
		row.by = report.By
		report.Rows = append(report.Rows, *row)
		report.Total.addTotals(&row.Totals)
	}
	for model := range t.unpriced {
		report.UnpricedModels = append(report.UnpricedModels, model)
	}
	slices.Sort(report.UnpricedModels)
	return report
}

func (t *table) compare(a, b *Row) int {
	for i, d := range t.by {
		if d.IsPeriod && a.Group[i] != b.Group[i] {
			return cmp.Compare(a.Group[i], b.Group[i])
		}
	}
	if order := cmp.Or(cmp.Compare(b.Cost, a.Cost), cmp.Compare(b.Usage.Budgeted(), a.Usage.Budgeted())); order != 0 {
		return order
	}
	return slices.Compare(a.Group, b.Group)
}
