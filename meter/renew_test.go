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

func TestABindingHoldOutlivesItsProcessUntilTheDayEnds(t *testing.T) {
	now := time.Date(2026, 6, 1, 9, 0, 0, 0, time.UTC)
	options := Options{Zone: time.UTC, Now: func() time.Time { return now }, Budget: Budget{Daily: Limit{Tokens: 1000}}}
	m, err := Open(t.Context(), filepath.Join(t.TempDir(), "ledger.db"), options)
	if err != nil {
		t.Fatal(err)
	}
	defer m.Close()
	var holds [2]*Hold
	for i := range holds {
		if holds[i], err = m.Reserve(t.Context(), Request{Labels: Labels{Feature: "f"}, Input: 400, Binding: true}); err != nil {
			t.Fatal(err)
		}
		holds[i].renewal.Stop() // as when its process dies, or sleeps
	}
	wantAfter := func(wait time.Duration, held, spent int64) {
		t.Helper()
		now = now.Add(wait)
		if status, err := m.Status(t.Context(), ""); err != nil || status.Budgets[0].Held.Tokens != held || status.Today.Tokens != spent {
			t.Errorf("at %v: %+v, %v; want %d held and %d spent", now, status.Budgets, err, held, spent)
		}
	}
	wantAfter(14*time.Hour, 800, 0)
	if err := holds[0].Settle(t.Context(), Usage{Input: 50}); err != nil {
		t.Fatal(err)
	}
	wantAfter(0, 400, 50)
	wantAfter(time.Hour, 0, 0)
}
