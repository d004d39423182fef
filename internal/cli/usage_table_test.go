package cli

import (
	"strings"
	"testing"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/internal/usageview"
	"github.com/ctx-lsp/ctx-lsp/meter"
)

func TestUsageTableFitsTheTerminal(t *testing.T) {
	totals := meter.Totals{Requests: 12345, Usage: meter.Usage{Input: 1e6, CacheRead: 2e9}, Cost: 1234 * meter.Dollar, Priced: 1}
	result := &engine.UsageResult{Report: meter.Report{By: []string{"project", "model"}, Total: totals, Rows: []meter.Row{
		{Group: []string{"/home/李/项目/" + strings.Repeat("很长的名字", 9), "claude-sonnet-4-5-20250929"}, Totals: totals},
	}}}
	for width := 45; width < 200; width++ {
		var out strings.Builder
		p := newPrinter(&out)
		p.Width = width
		renderReport(p, result)
		if err := p.Flush(); err != nil || !strings.Contains(out.String(), "$1234.00  █") {
			t.Fatalf("at %d columns the cost or its bar is missing (%v):\n%s", width, err, &out)
		}
		for line := range strings.SplitSeq(out.String(), "\n") {
			if usageview.Width(line) >= width {
				t.Fatalf("%q does not fit %d columns", line, width)
			}
		}
	}
}
