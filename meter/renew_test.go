package meter

import (
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"
)

func TestALiveProcessKeepsItsHoldButNotForever(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		options := Options{Zone: time.UTC, Budget: Budget{Daily: Limit{Tokens: 1000}}}
		m, err := Open(t.Context(), filepath.Join(t.TempDir(), "ledger.db"), options)
		if err != nil {
			t.Fatal(err)
		}
		defer m.Close()
		if _, err := m.Reserve(t.Context(), Request{Labels: Labels{Feature: "f"}, Input: 600}); err != nil {
			t.Fatal(err)
		}
		for _, step := range []struct {
			wait time.Duration
			held int64
		}{{10 * holdLease, 600}, {maxHold, 0}} {
			time.Sleep(step.wait)
			synctest.Wait()
			if status, err := m.Status(t.Context(), ""); err != nil || status.Budgets[0].Held.Tokens != step.held {
				t.Errorf("after %v more: %+v, %v; want %d held", step.wait, status.Budgets, err, step.held)
			}
		}
	})
}
