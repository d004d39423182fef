package meter_test

import (
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/ctx-lsp/ctx-lsp/internal/pgtest"
	"github.com/ctx-lsp/ctx-lsp/meter"
)

// openLedger opens the ledger that a path stands for. The tests below point it at each backend in turn.
var openLedger = meter.OpenSQLite

func ledgerContract() []func(*testing.T) {
	return []func(*testing.T){entriesAreBytesUnderAnyKey, aFailedUpdateKeepsNothing, aViewIsOneState, anySessionIsCharged, aBudgetHoldsAcrossHandles}
}

func TestOnSQLite(t *testing.T) { runEach(t, ledgerContract()...) }

// Beside the contract, it repeats the tests that otherwise run on SQLite and depend on the ledger.
func TestOnPostgres(t *testing.T) {
	usePostgres(t, "default_transaction_isolation=serializable")
	runEach(t, ledgerContract()...)
	runEach(t,
		TestLedgerMatchesModel, TestFoldingChangesNoReport, TestTrackRecordsEveryOutcome, TestRequestSeenDirectlyAndInALogCountsOnce,
		TestSessionTagReachesPastAndFutureRequests, TestEachScopeHolds, TestHoldsCountUntilSettledReleasedOrExpired,
		TestMoneyLimit, TestDowngrade, TestRaise, TestAlertsComeOncePerChannelAcrossMeters, TestOverviewNamesCauses,
		TestCopyCountsEachRequestOnce)
}

func BenchmarkOnPostgres(b *testing.B) {
	usePostgres(b, "fsync=on")
	BenchmarkMillionRecords(b)
}

func usePostgres(t testing.TB, settings ...string) {
	server := pgtest.Start(t, settings...)
	urls := map[string]string{}
	openLedger = func(ctx context.Context, path string) (meter.Ledger, error) {
		if urls[path] == "" {
			urls[path] = server.NewDatabase(t)
		}
		return meter.OpenPostgres(ctx, pgtest.Alias(urls[path]))
	}
	t.Cleanup(func() { openLedger = meter.OpenSQLite })
}

func runEach(t *testing.T, tests ...func(*testing.T)) {
	for _, test := range tests {
		name := runtime.FuncForPC(reflect.ValueOf(test).Pointer()).Name()
		t.Run(name[strings.LastIndexByte(name, '.')+1:], test)
	}
}

// twoHandles opens one new ledger twice, as two processes would.
func twoHandles(t *testing.T) (one, other meter.Ledger) {
	path := filepath.Join(t.TempDir(), "ledger.db")
	return openLedgerAt(t, path), openLedgerAt(t, path)
}

func entries(t *testing.T, ledger meter.Ledger, keys ...string) (found map[string][]byte) {
	t.Helper()
	must(t, ledger.View(t.Context(), func(tx meter.Tx) (err error) {
		found, err = tx.Entries("kind", keys...)
		return err
	}))
	return found
}

func setEntries(t *testing.T, ledger meter.Ledger, changes map[string][]byte) {
	t.Helper()
	must(t, ledger.Update(t.Context(), func(tx meter.Tx) error { return tx.SetEntries("kind", changes) }))
}

// awkwardNames include one that is too long for an index even when compressed.
func awkwardNames() []string {
	var long strings.Builder
	for range 400 {
		long.WriteString(rand.Text())
	}
	return []string{"a", "A", "会话", "zero\x00byte", "\xff\xfe", `\x41`, "'; ? $1 --", long.String()}
}

func entriesAreBytesUnderAnyKey(t *testing.T) {
	one, other := twoHandles(t)
	names, want := awkwardNames(), map[string][]byte{}
	for _, name := range names {
		want[name] = []byte("old")
	}
	setEntries(t, one, want)
	for _, name := range names {
		want[name] = []byte(name)
	}
	setEntries(t, one, want)
	equal(t, "all entries", maps.EqualFunc(entries(t, other), want, slices.Equal), true)
	equal(t, "entries by key", maps.EqualFunc(entries(t, other, append(names, "absent")...), want, slices.Equal), true)
	for _, name := range names {
		equal(t, "found alone", len(entries(t, other, name)), 1)
		setEntries(t, one, map[string][]byte{name: nil})
		equal(t, "found once deleted", len(entries(t, other, name)), 0)
	}
}

func aFailedUpdateKeepsNothing(t *testing.T) {
	one, other := twoHandles(t)
	failure := errors.New("changed my mind")
	err := one.Update(t.Context(), func(tx meter.Tx) error {
		must(t, tx.SetEntries("kind", map[string][]byte{"draft": {1}}))
		own, err := tx.Entries("kind")
		must(t, err)
		equal(t, "entries that the writer sees", len(own), 1)
		equal(t, "entries that a reader sees meanwhile", len(entries(t, other)), 0)
		return failure
	})
	equal(t, "error", errors.Is(err, failure), true)
	setEntries(t, other, map[string][]byte{"next": {2}})
	equal(t, "entries kept", len(entries(t, one)), 1)
}

func aViewIsOneState(t *testing.T) {
	one, other := twoHandles(t)
	must(t, one.View(t.Context(), func(tx meter.Tx) error {
		_, err := tx.Entries("kind")
		must(t, err)
		setEntries(t, other, map[string][]byte{"later": {1}})
		again, err := tx.Entries("kind")
		equal(t, "entries at a second look", len(again), 0)
		return err
	}))
}

func anySessionIsCharged(t *testing.T) {
	m := openMeter(t, meter.Options{})
	for i, session := range awkwardNames() {
		tokens := int64(i + 1)
		must(t, m.Add(t.Context(), meter.Record{Labels: meter.Labels{Feature: "f", Session: session}, Usage: meter.Usage{Input: tokens}}))
		status, err := m.Status(t.Context(), session)
		must(t, err)
		equal(t, "the session's tokens", status.Session.Tokens, tokens)
	}
}

func aBudgetHoldsAcrossHandles(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ledger.db")
	options := meter.Options{Now: newClock().now, Budget: meter.Budget{Daily: meter.Limit{Tokens: 20_500}}}
	meters := []*meter.Meter{openMeterAt(t, path, options), openMeterAt(t, path, options), openMeterAt(t, path, options)}
	var granted atomic.Int64
	var all sync.WaitGroup
	for i := range 64 {
		all.Go(func() {
			err := meters[i%len(meters)].Track(t.Context(), "race", "", meter.Request{Input: 1000}, func(_ context.Context, r *meter.Record) error {
				granted.Add(1)
				r.Usage.Input = 1000
				return nil
			})
			if _, refused := errors.AsType[*meter.OverBudget](err); err != nil && !refused {
				t.Error(err)
			}
		})
	}
	all.Wait()
	equal(t, "granted", granted.Load(), 20)
	equal(t, "recorded", query(t, meters[0], meter.Filter{}).Total.Usage.Input, 20_000)
}
