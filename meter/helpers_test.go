package meter_test

import (
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/ctx-lsp/ctx-lsp/meter"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func openMeter(t testing.TB, options meter.Options) *meter.Meter {
	return openMeterAt(t, filepath.Join(t.TempDir(), "ledger.db"), options)
}

func openMeterAt(t testing.TB, path string, options meter.Options) *meter.Meter {
	t.Helper()
	if options.Zone == nil {
		options.Zone = time.UTC
	}
	return meter.New(openLedgerAt(t, path), options)
}

func openLedgerAt(t testing.TB, path string) meter.Ledger {
	t.Helper()
	ledger, err := openLedger(t.Context(), path)
	must(t, err)
	t.Cleanup(func() { ledger.Close() })
	return ledger
}

func query(t testing.TB, m *meter.Meter, filter meter.Filter, by ...string) *meter.Report {
	t.Helper()
	var err error
	filter.By, err = meter.By(by...)
	must(t, err)
	report, err := m.Query(t.Context(), filter)
	must(t, err)
	return report
}

// clock is a time that moves only when told to.
type clock struct {
	sync.Mutex
	at time.Time
}

func newClock() *clock { return &clock{at: time.Date(2026, 6, 15, 12, 0, 0, 0, time.UTC)} }

func (c *clock) now() time.Time {
	c.Lock()
	defer c.Unlock()
	return c.at
}

func (c *clock) pass(d time.Duration) {
	c.Lock()
	defer c.Unlock()
	c.at = c.at.Add(d)
}
