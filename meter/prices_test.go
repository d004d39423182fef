package meter_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/ctx-lsp/ctx-lsp/meter"
)

func costOf(t *testing.T, m *meter.Meter, labels meter.Labels, usage meter.Usage) string {
	t.Helper()
	labels.Feature, labels.Session = "f", labels.Model+labels.Tier+strconv.FormatInt(usage.Prompt(), 10)
	must(t, m.Add(t.Context(), meter.Record{Labels: labels, Usage: usage}))
	if total := query(t, m, meter.Filter{Where: labels}).Total; total.IsPriced() {
		return total.Cost.Decimal()
	}
	return "unpriced"
}

// The sums are worked out from the providers' prices per million tokens, given beside each.
func TestCostsMatchPublishedPrices(t *testing.T) {
	m := openMeter(t, meter.Options{})
	mixed := meter.Usage{Input: 1000, CacheRead: 100_000, CacheWrite: 2000, CacheWriteHour: 4000, Output: 500}
	plain := meter.Usage{Input: 10_000, CacheRead: 50_000, Output: 1000}
	for _, c := range []struct {
		model, tier string
		usage       meter.Usage
		want        string
	}{
		{"claude-sonnet-4-5-20250929", "", mixed, "0.072"}, // 3, read 0.30, write 3.75 and 6, out 15
		{"claude-opus-4-5-20251101", "", mixed, "0.12"},    // 5, 0.50, 6.25, 10, 25
		{"claude-haiku-4-5", "", mixed, "0.024"},           // 1, 0.10, 1.25, 2, 5
		{"claude-opus-4-6", "fast", mixed, "0.72"},         // six times 5, 0.50, 6.25, 10, 25
		{"gpt-5-codex", "", plain, "0.02875"},              // 1.25, 0.125, 10
		{"gpt-5.2", "", plain, "0.04025"},                  // 1.75, 0.175, 14
		{"gemini-2.5-pro", "", plain, "0.02875"},           // 1.25, 0.125, 10

		// Above 200,000 tokens of prompt, cached or not, the whole request costs more.
		{"claude-sonnet-4-5", "", meter.Usage{CacheRead: 200_000, Output: 1000}, "0.075"},
		{"claude-sonnet-4-5", "", meter.Usage{CacheRead: 200_000, CacheWriteHour: 1000, Output: 1000}, "0.1545"}, // 0.60, 12, 22.50
		{"gemini-2.5-pro", "", meter.Usage{Input: 300_000, Output: 1000}, "0.765"},                               // 2.50, 15

		{"anthropic/claude-sonnet-4.5", "", mixed, "0.072"},
		{"claude-sonnet-4-6[1m]", "", mixed, "0.072"},
		{"claude-sonnet-4-5@20250929", "", mixed, "0.072"},
		{"models/Gemini-2.5-Pro", "", plain, "0.02875"},
		{"ollama/qwen3", "", plain, "0"},
		{"gpt-5", meter.TierLocal, plain, "0"},
		{"gpt-5.99", "", plain, "unpriced"},
		{"claude-haiku-4-5", "fast", plain, "unpriced"},
	} {
		equal(t, c.model+" "+c.tier, costOf(t, m, meter.Labels{Model: c.model, Tier: c.tier}, c.usage), c.want)
	}
}

func TestUsersPricesApplyToThePastAndCanBeWithdrawn(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ledger.db")
	price := meter.Price{Input: 2 * meter.Dollar}
	listed := openMeterAt(t, path, meter.Options{})
	own := openMeterAt(t, path, meter.Options{Prices: map[string]meter.Price{"Mystery": price, "gpt-5": price}})
	usage := meter.Usage{Input: 100_000}
	equal(t, "before", costOf(t, listed, meter.Labels{Model: "mystery"}, usage), "unpriced")
	equal(t, "overridden", costOf(t, own, meter.Labels{Model: "gpt-5"}, usage), "0.2")
	for m, want := range map[*meter.Meter]meter.Money{own: meter.Dollars(0.4), listed: meter.Dollars(0.125)} {
		status, err := m.Status(t.Context(), "")
		must(t, err)
		equal(t, "report", query(t, m, meter.Filter{}).Total.Cost, want)
		equal(t, "budget", status.Today.Money, want)
	}
}

func TestPriceTableIsWellFormed(t *testing.T) {
	_, err := time.Parse(time.DateOnly, meter.PricesDate())
	must(t, err)
	table, err := os.ReadFile("prices.tsv")
	must(t, err)
	for line := range strings.Lines(string(table)) {
		fields := strings.Fields(line)
		if fields[0] == "#" {
			continue
		}
		equal(t, "fields of "+line, len(fields), 8)
		for _, field := range fields[3:] {
			if rate, err := strconv.ParseFloat(field, 64); err != nil || rate < 0 || meter.Dollars(rate) > meter.MaxRate {
				t.Errorf("bad rate in %q", line)
			}
		}
	}
}
