package examples_test

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/meter"
)

// pager is an alert channel that wakes someone only when a budget is used up.
type pager struct{ onCall string }

// Name is how the ledger remembers what has been sent, so each alert comes once among all processes.
func (p pager) Name() string { return "pager " + p.onCall }

// Send is tried again a minute later if it fails.
func (p pager) Send(_ context.Context, alert meter.Alert) error {
	if alert.Level != meter.LevelOver {
		return nil
	}
	_, err := fmt.Printf("Paging %s: %s\n", p.onCall, alert.Text)
	return err
}

func Example_alertChannel() {
	ctx := context.Background()
	options := meter.Options{Budget: meter.Budget{Daily: meter.Limit{Tokens: 1000}}, Channels: []meter.Channel{pager{"ops"}}}
	m := must(meter.Open(ctx, filepath.Join(newFolder(nil), "usage.db"), options))
	defer m.Close()
	for _, tokens := range []int64{900, 100, 50} {
		check(m.Add(ctx, request("review", tokens)))
	}
	// Output: Paging ops: The daily budget is used up (1k of 1k tokens).
}

func Example_alertChannelInEngine() {
	ctx := context.Background()
	settings := map[string]string{".ctx-lsp.yaml": "metering: {budget: {daily: 1000}}"}
	e := openEngine(settings, engine.WithAlerts(pager{"ops"}))
	defer e.Close()
	check(must(e.Meter(ctx)).Add(ctx, request("review", 1000)))
	// Output: Paging ops: The daily budget is used up (1k of 1k tokens).
}
