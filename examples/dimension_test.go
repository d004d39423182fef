package examples_test

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/meter"
)

// team is a report dimension: the first part of a feature tag such as web/review.
var team = meter.Dimension{Name: "team", Of: func(r *meter.Record) string {
	name, _, _ := strings.Cut(r.Feature, "/")
	return name
}}

func request(feature string, tokens int64) meter.Record {
	return meter.Record{Labels: meter.Labels{Feature: feature}, Usage: meter.Usage{Input: tokens}}
}

var requests = []meter.Record{request("web/review", 500), request("web/docs", 200), request("api/review", 100)}

func Example_dimension() {
	ctx := context.Background()
	m := must(meter.Open(ctx, filepath.Join(newFolder(nil), "usage.db"), meter.Options{}))
	defer m.Close()
	check(m.Add(ctx, requests...))
	for _, row := range must(m.Query(ctx, meter.Filter{By: []meter.Dimension{team}})).Rows {
		fmt.Println(row.Group, row.Usage.Input)
	}
	// Output:
	// [web] 700
	// [api] 100
}

func Example_dimensionInEngine() {
	ctx := context.Background()
	e := openEngine(nil, engine.WithDimensions(team))
	defer e.Close()
	check(must(e.Meter(ctx)).Add(ctx, requests...))
	for _, row := range must(e.Usage(ctx, engine.UsageRequest{By: []string{"team", "outcome"}})).Rows {
		fmt.Println(row.Group, row.Usage.Input)
	}
	// Output:
	// [web ok] 700
	// [api ok] 100
}
