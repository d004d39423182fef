package meter

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestParseLimit(t *testing.T) {
	for text, want := range map[string]Limit{
		"500000": {Tokens: 500000}, "500,000": {Tokens: 500000}, "500k": {Tokens: 500000}, "1.5 M": {Tokens: 1500000},
		"$20": {Money: 20e9}, "20 USD": {Money: 20e9}, "$0.07": {Money: 7e7}, "$1k": {Money: 1e12},
	} {
		if got, err := ParseLimit(text); got != want || err != nil {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "0", "-5", "$", "$1,50", "20.00", "500.000", "NaN", "inf", "0x10", "99999999999999999999"} {
		if got, err := ParseLimit(text); err == nil {
			t.Errorf("%q: got %+v", text, got)
		}
	}
}

func FuzzParseLimit(f *testing.F) {
	for _, text := range []string{"500,000", "1.5 M", "$0.07", "20usd", "1_000k"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		limit, err := ParseLimit(text)
		if err == nil && (min(limit.Tokens, int64(limit.Money)) != 0 || limit == Limit{} || limit.Tokens > maxLimitTokens) {
			t.Errorf("%q gave %+v", text, limit)
		}
	})
}

func FuzzMoney(f *testing.F) {
	for _, text := range []string{"0.07", "-1e300", "1e300", "null"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var amount Money
		if json.Unmarshal([]byte(text), &amount) != nil {
			return
		}
		if shown := amount.String(); !json.Valid([]byte(amount.Decimal())) || strings.Contains(shown, "-") != (amount < 0) {
			t.Errorf("%s is shown as %s and %s", text, shown, amount.Decimal())
		}
	})
}

// Models and tiers are named by logs and clients. None may make a listed model free.
func FuzzPriceLookup(f *testing.F) {
	f.Add("anthropic/claude-sonnet-4.6@20260101[1m]", "fast")
	f.Add("# model", "tier")
	f.Add("gpt-5\tstandard", "0")
	f.Fuzz(func(t *testing.T, model, tier string) {
		cost, priced := newPriceList(nil).cost(model, tier, Usage{Input: 1e6, Output: 1e6})
		if priced && cost <= 0 && tier != TierLocal && !isLocalModel(model) {
			t.Errorf("%q at %q costs %v", model, tier, cost)
		}
	})
}
