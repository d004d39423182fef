package meter

import "testing"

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
