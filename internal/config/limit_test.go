package config

import "testing"

func TestParseLimit(t *testing.T) {
	for text, want := range map[string]Limit{
		"500000": {Tokens: 500000}, "500,000": {Tokens: 500000}, "500k": {Tokens: 500000}, "1.5 M": {Tokens: 1500000},
		"$20": {Microdollars: 20e6}, "$0.07": {Microdollars: 70000}, "$1k": {Microdollars: 1e9},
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
