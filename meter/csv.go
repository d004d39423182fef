package meter

import (
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"strings"
)

// WriteCSV writes a header and a line for each row. An unknown cost is an empty cell.
func (r *Report) WriteCSV(w io.Writer) error {
	out := csv.NewWriter(w)
	header := []string{"requests", "input", "cache_read", "cache_write", "output", "cost_usd", "failed", "unpriced"}
	if err := out.Write(slices.Concat(r.By, header)); err != nil {
		return err
	}
	var cells []string
	for i := range r.Rows {
		row := &r.Rows[i]
		cells = cells[:0]
		for _, name := range row.Group {
			cells = append(cells, inert(name))
		}
		u := row.Usage
		for _, n := range []int64{row.Requests, u.Input, u.CacheRead, u.CacheWrite + u.CacheWriteHour, u.Output} {
			cells = append(cells, strconv.FormatInt(n, 10))
		}
		cost := ""
		if row.IsPriced() {
			cost = row.Cost.Decimal()
		}
		if err := out.Write(append(cells, cost, strconv.FormatInt(row.Failed, 10), strconv.FormatInt(row.Unpriced, 10))); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

// inert keeps a spreadsheet from taking a cell for a formula.
func inert(cell string) string {
	if text := strings.TrimLeft(cell, " "); text != "" && strings.ContainsRune("=+-@\t\r\n", rune(text[0])) {
		return "'" + cell
	}
	return cell
}
