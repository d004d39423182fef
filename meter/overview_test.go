package meter_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/ctx-lsp/ctx-lsp/meter"
)

func TestOverviewNamesCauses(t *testing.T) {
	now := newClock()
	m := openMeter(t, meter.Options{Now: now.now})
	session := func(name string, daysAgo int, change func(*meter.Record)) {
		records := make([]meter.Record, 20)
		for i := range records {
			records[i] = meter.Record{
				Time:   now.now().Add(time.Duration(-24*daysAgo)*time.Hour - time.Duration(i)*time.Minute),
				Labels: meter.Labels{Session: name, Feature: "f", Task: "edit", Model: "claude-sonnet-4-6"},
				Usage:  meter.Usage{Input: 1000, CacheRead: 39_000, Output: 500},
				Split:  meter.Split{meter.Code: {Tokens: 39_000, Basis: meter.Estimated}, meter.Memory: {Tokens: 1000, Basis: meter.Estimated}},
			}
			change(&records[i])
		}
		must(t, m.Add(t.Context(), records...))
	}
	causes := func() []string {
		o, err := m.Overview(t.Context(), meter.Filter{})
		must(t, err)
		equal(t, "usual day", *o.UsualDay, meter.Spend{Tokens: 30_000, Money: meter.Dollars(0.444)})
		equal(t, "week before", o.WeekBefore.Requests, 7*20)
		var found []string
		for _, a := range o.Anomalies {
			found = append(found, a.Cause+" "+a.Session)
		}
		slices.Sort(found)
		return found
	}
	for day := range 15 {
		session(fmt.Sprint("usual", day), day, func(*meter.Record) {})
	}
	equal(t, "an ordinary day", fmt.Sprint(causes()), "[]")

	session("a", 0, func(r *meter.Record) { r.Retry = true })
	session("b", 0, func(r *meter.Record) { r.Usage.CacheRead = 170_000 })
	session("c", 0, func(r *meter.Record) { r.Usage.CacheRead, r.Usage.CacheWrite = 0, 39_000 })
	session("d", 0, func(r *meter.Record) { r.Split[meter.Memory].Tokens, r.Split[meter.Code].Tokens = 15_000, 25_000 })
	session("e", 0, func(r *meter.Record) { r.Failed = true })
	equal(t, "a bad day", fmt.Sprint(causes()), "[cold_cache c failures e loop a memory_bloat d spike  swollen_context b]")
}
