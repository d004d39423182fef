package examples_test

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/meter"
)

// A program that meters calls of its own lends its ledger to the engine, so that both draw on one budget.
func Example_ledgerInEngine() {
	ctx := context.Background()
	ledger := must(meter.OpenSQLite(ctx, filepath.Join(newFolder(nil), "usage.db")))
	defer ledger.Close()
	check(meter.New(ledger, meter.Options{}).Add(ctx, request("support", 600)))

	settings := map[string]string{".ctx-lsp.yaml": "metering: {budget: {daily: 1000}}"}
	e := openEngine(settings, engine.WithLedger(ledger))
	defer e.Close()
	fmt.Println(must(e.BudgetStatus(ctx, engine.BudgetRequest{})).Budgets[0])
	// Output: 600 of 1k tokens
}
