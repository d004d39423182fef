package meter_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/ctx-lsp/ctx-lsp/meter"
)

// fillLedger records a year of interleaved sessions that ends now.
func fillLedger(b *testing.B, m *meter.Meter, count int) {
	rng := rand.New(rand.NewPCG(1, 1))
	tasks := []string{"explore", "edit", "test", "review", "chat"}
	models := []string{"claude-sonnet-4-6", "claude-opus-4-6", "gpt-5.2"}
	step := 365 * 24 * time.Hour / time.Duration(count)
	var batch []meter.Record
	for i := range count {
		session, task := i/100+rng.IntN(4), tasks[rng.IntN(len(tasks))]
		r := meter.Record{
			Time: time.Now().Add(-time.Duration(count-i) * step),
			Labels: meter.Labels{
				Session: fmt.Sprintf("%036d", session), Project: fmt.Sprint("example.com/team/project", session%40),
				Agent: "claude", Feature: task, Task: task, Model: models[session%len(models)],
			},
			Usage: meter.Usage{Input: rng.Int64N(2000), CacheRead: rng.Int64N(150_000), CacheWrite: rng.Int64N(4000), Output: rng.Int64N(2000)},
		}
		for part := range r.Split {
			r.Split[part] = meter.Figure{Tokens: r.Usage.Prompt() / 6, Basis: meter.Estimated}
		}
		if batch = append(batch, r); len(batch) == 50_000 || i == count-1 {
			must(b, m.Add(b.Context(), batch...))
			batch = batch[:0]
		}
	}
}

func BenchmarkMillionRecords(b *testing.B) {
	m := openMeter(b, meter.Options{Budget: meter.Budget{Daily: meter.Limit{Tokens: 1e14}, PerSession: meter.Limit{Money: 1e6 * meter.Dollar}}})
	fillLedger(b, m, 1_000_000)
	ctx, labels := b.Context(), meter.Labels{Feature: "bench", Session: "bench", Model: "gpt-5.2"}
	usage := meter.Usage{Input: 1000, Output: 100}
	for _, names := range [][]string{{"day", "agent", "model"}, {"feature"}, {"session"}} {
		b.Run(fmt.Sprint("query", names), func(b *testing.B) {
			by, err := meter.By(names...)
			must(b, err)
			for b.Loop() {
				_, err := m.Query(ctx, meter.Filter{By: by})
				must(b, err)
			}
		})
	}
	b.Run("overview", func(b *testing.B) {
		for b.Loop() {
			_, err := m.Overview(ctx, meter.Filter{})
			must(b, err)
		}
	})
	b.Run("record", func(b *testing.B) {
		for b.Loop() {
			must(b, m.Add(ctx, meter.Record{Labels: labels, Usage: usage}))
		}
	})
	b.Run("reserve and settle", func(b *testing.B) {
		for b.Loop() {
			hold, err := m.Reserve(ctx, meter.Request{Labels: labels, Input: 1000, MaxOutput: 1000})
			must(b, err)
			must(b, hold.Settle(ctx, usage))
		}
	})
}
