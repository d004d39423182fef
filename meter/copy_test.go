package meter_test

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/ctx-lsp/ctx-lsp/meter"
)

// The destination has already read the log that names one of the proxy's requests by another ID.
func TestCopyCountsEachRequestOnce(t *testing.T) {
	now := newClock()
	from, to := openLedgerAt(t, filepath.Join(t.TempDir(), "from.db")), openLedgerAt(t, filepath.Join(t.TempDir(), "to.db"))
	local, team := meter.New(from, meter.Options{Now: now.now}), meter.New(to, meter.Options{Now: now.now})
	const count = 10_003 // more than one batch
	records := make([]meter.Record, count)
	for i := range records {
		records[i] = meter.Record{Labels: meter.Labels{Feature: "proxied", Session: "s"}, Usage: meter.Usage{Input: int64(i + 1)}}
	}
	must(t, local.Add(t.Context(), records...))
	must(t, local.TagSession(t.Context(), "tagged", "review"))
	readLog := func(m *meter.Meter, session string, input int64) {
		logged := meter.Record{
			ID: meter.IDOf(session), Time: now.now().Add(5 * time.Second), Source: meter.Logged,
			Labels: meter.Labels{Task: "edit", Session: session}, Usage: meter.Usage{Input: input},
		}
		must(t, m.Import(t.Context(), meter.Batch{Records: []meter.Record{logged}}))
	}
	readLog(local, "s", 77)
	readLog(team, "s", 77)
	want := query(t, local, meter.Filter{}).Total
	equal(t, "local requests", want.Requests, count)

	for _, wantCopied := range []meter.Copied{{Added: count - 1, Present: 1}, {Present: count}} {
		copied, err := meter.Copy(t.Context(), to, from)
		must(t, err)
		equal(t, "copied", copied, wantCopied)
		readLog(team, "s", 77)
		equal(t, "totals", query(t, team, meter.Filter{}).Total, want)
		status, err := team.Status(t.Context(), "s")
		must(t, err)
		equal(t, "the session's sum", status.Session.Tokens, want.Usage.Input)
	}
	readLog(team, "tagged", 1e6)
	equal(t, "tokens under the copied tag", query(t, team, meter.Filter{Where: meter.Labels{Feature: "review"}}).Total.Usage.Input, 1e6)
}
