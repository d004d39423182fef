package meter

import (
	"errors"
	"path/filepath"
	"testing"
	"time"
)

func TestAFastClockDoesNotExpireOtherMachinesHolds(t *testing.T) {
	ledger, err := OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "ledger.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer ledger.Close()
	noon := time.Date(2026, 6, 15, 12, 0, 0, 0, time.UTC)
	reserveWithClockAhead := func(ahead time.Duration) error {
		remote := &postgresLedger{sqlLedger: *ledger.(*sqlLedger), skew: func() time.Duration { return -ahead }}
		m := New(remote, Options{Zone: time.UTC, Now: func() time.Time { return noon.Add(ahead) }, Budget: Budget{Daily: Limit{Tokens: 1000}}})
		hold, err := m.Reserve(t.Context(), Request{Labels: Labels{Feature: "f"}, Input: 600})
		if err == nil {
			hold.renewal.Stop()
		}
		return err
	}
	if err := reserveWithClockAhead(0); err != nil {
		t.Fatal(err)
	}
	if _, refused := errors.AsType[*OverBudget](reserveWithClockAhead(5 * holdLease)); !refused {
		t.Error("the first hold was taken for expired")
	}
}
