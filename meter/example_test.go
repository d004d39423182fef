package meter_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/meter"
)

func Example() {
	ctx := context.Background()
	dir, _ := os.MkdirTemp("", "meter")
	defer os.RemoveAll(dir)
	m, err := meter.Open(ctx, filepath.Join(dir, "usage.db"), meter.Options{
		Budget:   meter.Budget{PerFeature: map[string]meter.Limit{"web/review": {Tokens: 12_000}}},
		Channels: []meter.Channel{meter.Terminal(os.Stdout)},
	})
	if err != nil {
		log.Fatal(err)
	}
	defer m.Close()

	request := meter.Request{Labels: meter.Labels{Model: "gpt-5"}, Input: 9000, MaxOutput: 2000}
	for range 2 {
		err := m.Track(ctx, "web/review", "session-1", request, func(ctx context.Context, r *meter.Record) error {
			r.Usage = meter.Usage{Input: 9000, Output: 1000} // Call r.Model here, and copy the reply's usage.
			return nil
		})
		if err != nil {
			fmt.Println(err)
		}
	}

	team := meter.Dimension{Name: "team", Of: func(r *meter.Record) string { return strings.Split(r.Feature, "/")[0] }}
	report, err := m.Query(ctx, meter.Filter{By: []meter.Dimension{team}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Rows[0].Group, report.Rows[0].Cost.Decimal())
	// Output:
	// The feature:web/review budget is at 83% (10k of 12k tokens).
	// the feature:web/review budget has no room for a request of up to 11k tokens (10k of 12k tokens spent)
	// [web] 0.02125
}
