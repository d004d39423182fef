package meter_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/ctx-lsp/ctx-lsp/meter"
)

func TestTrackRecordsEveryOutcome(t *testing.T) {
	reply := meter.Usage{Input: 1000, Output: 200}
	for name, c := range map[string]struct {
		call                          func(cancel func(), r *meter.Record) error
		usage                         meter.Usage
		failed, estimated, unmeasured int64
	}{
		"success":    {call: func(_ func(), r *meter.Record) error { r.Usage = reply; return nil }, usage: reply},
		"no usage":   {call: func(func(), *meter.Record) error { return nil }, usage: meter.Usage{Input: 900}, estimated: 1},
		"error":      {call: func(func(), *meter.Record) error { return errors.New("refused") }, failed: 1, unmeasured: 1},
		"late error": {call: func(_ func(), r *meter.Record) error { r.Usage = reply; return errors.New("cut") }, usage: reply, failed: 1},
		"panic":      {call: func(func(), *meter.Record) error { panic("bug") }, failed: 1, unmeasured: 1},
		"cancelled": {
			call:  func(cancel func(), _ *meter.Record) error { cancel(); return context.Canceled },
			usage: meter.Usage{Input: 900}, failed: 1, estimated: 1,
		},
	} {
		t.Run(name, func(t *testing.T) {
			m := openMeter(t, meter.Options{Budget: meter.Budget{Daily: meter.Limit{Tokens: 1e6}}})
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			func() {
				defer func() { equal(t, "panic passed on", recover() != nil, name == "panic") }()
				request := meter.Request{Labels: meter.Labels{Model: "gpt-5"}, Input: 900, MaxOutput: 500}
				err := m.Track(ctx, "review", "s1", request, func(_ context.Context, r *meter.Record) error { return c.call(cancel, r) })
				equal(t, "error passed on", err != nil, c.failed == 1)
			}()
			total := query(t, m, meter.Filter{Where: meter.Labels{Feature: "review", Session: "s1"}}).Total
			equal(t, "counts", [4]int64{total.Requests, total.Failed, total.Estimated, total.Unmeasured}, [4]int64{1, c.failed, c.estimated, c.unmeasured})
			equal(t, "usage", total.Usage, c.usage)
			equal(t, "cost is known", total.IsPriced(), c.unmeasured == 0)
			equal(t, "latency is known", total.MeanLatency() > 0, true)
			equal(t, "still held", standing(t, m, "").Held, meter.Spend{})
		})
	}
}

func TestBadRecordsAreRefused(t *testing.T) {
	m := openMeter(t, meter.Options{})
	err := m.Track(t.Context(), " ", "s", meter.Request{}, func(context.Context, *meter.Record) error {
		t.Error("an untagged request was sent")
		return nil
	})
	equal(t, "no tag", errors.Is(err, meter.ErrNoFeature), true)
	good := meter.Record{Labels: meter.Labels{Feature: "f"}, Usage: meter.Usage{Input: 1}}
	negative, huge := good, good
	negative.Usage.Output, huge.Usage.Input = -1, 1<<60
	for _, bad := range []meter.Record{negative, huge} {
		equal(t, "refused", m.Add(t.Context(), good, bad) != nil, true)
	}
	equal(t, "requests", query(t, m, meter.Filter{}).Total.Requests, 0)
}

// Whatever the order and batching of repeated reports, the records and the running sums agree with a plain map.
func TestLedgerMatchesModel(t *testing.T) {
	rng, now := rand.New(rand.NewPCG(5, 6)), newClock()
	m := openMeter(t, meter.Options{Now: now.now})
	want := map[meter.RequestID]meter.Record{}
	for range 60 {
		batch := make([]meter.Record, rng.IntN(40))
		for i := range batch {
			n := rng.Int64N(500)
			r := meter.Record{
				ID: meter.IDOf(string(rune(n))), Time: now.now().Add(time.Duration(n-250) * 7 * time.Minute),
				Labels: meter.Labels{Feature: "功能" + string(rune('a'+n%3)), Session: string(rune('p' + n%7)), Model: "gpt-5", Person: "li"},
				Usage:  meter.Usage{Input: n + 1, CacheRead: n * n, CacheWriteHour: 3, Output: rng.Int64N(5000)}, Basis: meter.Measured,
				Latency: time.Duration(n) * time.Millisecond, Failed: n%5 == 0, Retry: n%4 == 0, Source: meter.Source(n % 3),
				Reasoning: meter.Figure{Tokens: n, Basis: meter.Basis(n % 3)},
			}
			r.Split[n%6] = meter.Figure{Tokens: n, Basis: meter.Estimated}
			if batch[i] = r; r.Usage.Output >= want[r.ID].Usage.Output {
				want[r.ID] = r
			}
		}
		must(t, m.Add(t.Context(), batch...))
	}
	var today, session meter.Spend
	must(t, m.Records(t.Context(), meter.Filter{}, func(r *meter.Record) {
		for spend, counts := range map[*meter.Spend]bool{&today: r.Time.Day() == 15, &session: r.Session == "q"} {
			if counts {
				spend.Tokens, spend.Money = spend.Tokens+r.Usage.Budgeted(), spend.Money+r.Cost
			}
		}
		got := *r
		got.Cost, got.Priced = 0, false
		equal(t, "record", got, want[r.ID])
		delete(want, r.ID)
	}))
	equal(t, "missing records", len(want), 0)
	status, err := m.Status(t.Context(), "q")
	must(t, err)
	equal(t, "today's sum", status.Today, today)
	equal(t, "session's sum", status.Session, session)
}

// Built-in dimensions read folded records, and a caller's own read single ones.
func TestFoldingChangesNoReport(t *testing.T) {
	rng, start := rand.New(rand.NewPCG(9, 10)), newClock().now()
	m := openMeter(t, meter.Options{Prices: map[string]meter.Price{"gpt-5": {Input: meter.Dollar}}})
	records := make([]meter.Record, 3000)
	for i := range records {
		r := &records[i]
		*r = meter.Record{
			Time: start.Add(time.Duration(i) * 20 * time.Second), Labels: meter.Labels{Feature: "f", Model: "gpt-5"},
			Usage: meter.Usage{Input: 1 + rng.Int64N(900), Output: rng.Int64N(90)}, Latency: time.Duration(i) * time.Millisecond,
			Reasoning: meter.Figure{Tokens: 3, Basis: meter.Measured}, Split: meter.Split{meter.Code: {Tokens: int64(i), Basis: meter.Measured}},
		}
		changes := []func(){
			func() { r.Failed = true }, func() { r.Model = "mystery" }, func() { r.Model = "gpt-5.2" }, func() { r.Latency = 0 },
			func() { r.Basis = meter.Estimated }, func() { r.Split = meter.Split{} }, func() { r.Usage = meter.Usage{} },
		}
		if n := rng.IntN(30); n < len(changes) {
			changes[n]()
		}
	}
	must(t, m.Add(t.Context(), records...))
	for _, since := range []time.Time{{}, start.Add(time.Hour), start.Add(61 * time.Minute)} {
		folded := query(t, m, meter.Filter{Since: since}, "day", "model", "outcome")
		builtIn, err := meter.By(folded.By...)
		must(t, err)
		var own []meter.Dimension
		for _, d := range builtIn {
			own = append(own, meter.Dimension{Name: d.Name, Of: d.Of, IsPeriod: d.IsPeriod})
		}
		single, err := m.Query(t.Context(), meter.Filter{Since: since, By: own})
		must(t, err)
		if !reflect.DeepEqual(folded, single) {
			t.Errorf("since %v:\ngot  %+v\nwant %+v", since, folded, single)
		}
	}
}

func TestRequestSeenDirectlyAndInALogCountsOnce(t *testing.T) {
	m, at := openMeter(t, meter.Options{}), time.Now()
	usage, other := meter.Usage{Input: 1234, CacheRead: 8000, Output: 77}, meter.Usage{Input: 5, Output: 900}
	direct := meter.Labels{Feature: "billing", Model: "gpt-5"}
	must(t, m.Add(t.Context(),
		meter.Record{ID: meter.IDOf("resp_1"), Time: at, Labels: direct, Usage: usage},
		meter.Record{ID: meter.IDOf("msg_2"), Time: at, Labels: direct, Usage: meter.Usage{Input: 5, Output: 2000}, Basis: meter.Estimated}))
	logged := meter.Labels{Session: "s", Task: "edit", Agent: "codex", Model: "gpt-5"}
	for range 2 {
		must(t, m.Import(t.Context(), meter.Batch{Records: []meter.Record{
			{ID: meter.IDOf("a step in a total"), Time: at.Add(9 * time.Second), Labels: logged, Source: meter.Logged, Usage: usage},
			{ID: meter.IDOf("msg_2"), Time: at.Add(time.Second), Labels: logged, Source: meter.Logged, Usage: other},
		}}))
	}
	report := query(t, m, meter.Filter{}, "feature", "task", "session")
	equal(t, "groups", strings.Join(report.Rows[0].Group, " "), "billing edit s")
	equal(t, "requests", [2]int64{report.Total.Requests, report.Rows[0].Requests}, [2]int64{2, 2})
	equal(t, "output", report.Total.Usage.Output, 977)
}

func TestSessionTagReachesPastAndFutureRequests(t *testing.T) {
	m := openMeter(t, meter.Options{Budget: meter.Budget{PerFeature: map[string]meter.Limit{"checkout": {Tokens: 20}}}})
	log := func(id, session string) {
		r := meter.Record{ID: meter.IDOf(id), Labels: meter.Labels{Session: session, Task: "edit"}, Source: meter.Logged, Usage: meter.Usage{Input: 10}}
		must(t, m.Import(t.Context(), meter.Batch{Records: []meter.Record{r}}))
	}
	log("1", "tagged")
	log("2", "other")
	must(t, m.TagSession(t.Context(), "tagged", "checkout"))
	log("3", "tagged")
	equal(t, "tagged", query(t, m, meter.Filter{Where: meter.Labels{Feature: "checkout"}}).Total.Requests, 2)
	equal(t, "untagged", query(t, m, meter.Filter{Where: meter.Labels{Feature: "edit"}}).Total.Requests, 1)
	wantOver(t, m.Admit(t.Context(), meter.Labels{Session: "tagged"}), meter.FeatureScope("checkout"))
	must(t, m.Admit(t.Context(), meter.Labels{Session: "other"}))
}

func TestDaysFollowTheZoneAcrossClockChanges(t *testing.T) {
	for _, c := range []struct {
		zone, day string
		hours     float64
	}{
		{"America/New_York", "2026-03-08", 23}, {"America/New_York", "2026-11-01", 25}, {"Asia/Kathmandu", "2026-06-01", 24},
		{"America/Santiago", "2026-09-06", 23}, {"America/Havana", "2026-11-01", 25}, {"Australia/Lord_Howe", "2026-10-04", 23.5},
	} {
		zone, err := time.LoadLocation(c.zone)
		must(t, err)
		noon, err := time.ParseInLocation(time.DateTime, c.day+" 12:00:00", zone)
		must(t, err)
		m := openMeter(t, meter.Options{Zone: zone, Now: func() time.Time { return noon }})
		var records []meter.Record
		for at := noon.Add(-30 * time.Hour); at.Before(noon.Add(30 * time.Hour)); at = at.Add(15 * time.Minute) {
			records = append(records, meter.Record{Time: at, Labels: meter.Labels{Feature: "f"}, Usage: meter.Usage{Input: 1}})
		}
		must(t, m.Add(t.Context(), records...))
		day := query(t, m, meter.Filter{}, "day").Rows[1]
		equal(t, c.zone+" day", day.Group[0], c.day)
		equal(t, c.zone+" report", day.Requests, int64(4*c.hours))
		status, err := m.Status(t.Context(), "")
		must(t, err)
		equal(t, c.zone+" budget", status.Today.Tokens, int64(4*c.hours))
	}
}

func TestUnknownIsNotZero(t *testing.T) {
	m := openMeter(t, meter.Options{})
	must(t, m.Add(t.Context(), meter.Record{Labels: meter.Labels{Feature: "=cmd()", Model: "mystery"}, Usage: meter.Usage{Input: 5, CacheWriteHour: 2}}))
	report := query(t, m, meter.Filter{}, "feature")
	text, err := json.Marshal(report)
	must(t, err)
	for _, want := range []string{`"feature":"=cmd()"`, `"cache_write":2`, `"cost_usd":null`, `"reasoning":null`, `"code":null`, `"mean_latency_ms":null`, `["mystery"]`} {
		if !bytes.Contains(text, []byte(want)) {
			t.Errorf("%s lacks %s", text, want)
		}
	}
	var table strings.Builder
	must(t, report.WriteCSV(&table))
	equal(t, "CSV", table.String(), "feature,requests,input,cache_read,cache_write,output,cost_usd,failed,unpriced\n'=cmd(),1,5,0,2,0,,0,1\n")
}

func TestDamagedBlockIsReported(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ledger.db")
	m := openMeterAt(t, path, meter.Options{})
	must(t, m.Add(t.Context(), meter.Record{Labels: meter.Labels{Feature: "f", Project: "needle"}, Usage: meter.Usage{Input: 5}}))
	must(t, m.Close())
	data, err := os.ReadFile(path)
	must(t, err)
	must(t, os.WriteFile(path, bytes.ReplaceAll(data, []byte("needle"), []byte("noodle")), 0o600))
	_, err = openMeterAt(t, path, meter.Options{}).Query(t.Context(), meter.Filter{})
	if err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("got %v, want a report of damage", err)
	}
}

func TestALogReadAgainKeepsWhomItWasChargedTo(t *testing.T) {
	m := openMeter(t, meter.Options{})
	for _, labels := range []meter.Labels{{Project: "shop", Person: "ada"}, {Project: "/gone/worktree", Person: "li"}} {
		labels.Session, labels.Task = "s", "edit"
		r := meter.Record{ID: meter.IDOf("1"), Labels: labels, Source: meter.Logged, Usage: meter.Usage{Input: 10}}
		must(t, m.Import(t.Context(), meter.Batch{Records: []meter.Record{r}}))
	}
	report := query(t, m, meter.Filter{}, "project", "person")
	equal(t, "labels", strings.Join(report.Rows[0].Group, " "), "shop ada")
	equal(t, "requests", report.Total.Requests, 1)
}
