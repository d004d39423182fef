package agentlog

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ctx-lsp/ctx-lsp/meter"
)

// home is a user's home folder and ledger.
type home struct {
	*testing.T
	dir    string
	meter  *meter.Meter
	writes int64
}

func newHome(t *testing.T) *home {
	h := &home{T: t, dir: t.TempDir()}
	var err error
	h.meter, err = meter.Open(t.Context(), filepath.Join(h.dir, "ledger.db"), meter.Options{Zone: time.UTC})
	h.must(err)
	t.Cleanup(func() { h.meter.Close() })
	return h
}

func (h *home) must(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

func (h *home) path(name string) string { return filepath.Join(h.dir, filepath.FromSlash(name)) }

// write replaces a file, and dates it after all those written before.
func (h *home) write(name, text string) {
	h.must(os.MkdirAll(filepath.Dir(h.path(name)), 0o700))
	h.must(os.WriteFile(h.path(name), []byte(text), 0o600))
	h.writes++
	h.must(os.Chtimes(h.path(name), time.Time{}, time.Unix(1780000000+h.writes, 0)))
}

func (h *home) options() Options {
	return Options{Locations: Locations(h.dir, func(string) string { return "" })}
}

func (h *home) read() Summary {
	h.Helper()
	summary, err := Import(h.Context(), h.meter, h.options())
	h.must(err)
	return summary
}

func (h *home) records() []meter.Record {
	var records []meter.Record
	h.must(h.meter.Records(h.Context(), meter.Filter{}, func(r *meter.Record) { records = append(records, *r) }))
	slices.SortStableFunc(records, func(a, b meter.Record) int { return a.Time.Compare(b.Time) })
	return records
}

// want reads the logs and compares the ledger, a line for each record:
// time, session, model, task, and input/cache read/five-minute write/hour write/output.
func (h *home) want(lines ...string) {
	h.Helper()
	h.read()
	var got []string
	for _, r := range h.records() {
		u := r.Usage
		line := fmt.Sprintf("%s %s %s %s %d/%d/%d/%d/%d", r.Time.Format("04:05"), r.Session[max(len(r.Session)-6, 0):], r.Model, r.Task,
			u.Input, u.CacheRead, u.CacheWrite, u.CacheWriteHour, u.Output)
		if r.Tier != "" {
			line += " " + r.Tier
		}
		if r.Failed {
			line += " failed"
		}
		if r.Retry {
			line += " retry"
		}
		got = append(got, line)
	}
	if !slices.Equal(got, lines) {
		h.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(lines, "\n"))
	}
}

func stamp(second int) string {
	return time.Date(2026, 6, 1, 10, 0, second, 0, time.UTC).Format("2006-01-02T15:04:05.000Z")
}

func lines(all ...string) string { return strings.Join(all, "\n") + "\n" }
