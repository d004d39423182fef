package config

import "testing"

func TestEditKeepsTheRestOfTheFile(t *testing.T) {
	const added = "metering:\n  budget:\n    daily: $5\n"
	for before, want := range map[string]string{
		"":                 added,
		"# only a comment": "# only a comment\n" + added,
		"metering:\n":      added,
		"metering: {}\n":   added,
		"a: 1 # note\r\n":  "a: 1 # note\r\nmetering:\r\n  budget:\r\n    daily: $5\r\n",
		"metering:\n  budget:\n    daily: 1M # was enough\n": "metering:\n  budget:\n    daily: $5 # was enough\n",
	} {
		if got, err := withValue(before, []string{"metering", "budget", "daily"}, "$5"); string(got) != want || err != nil {
			t.Errorf("%q became %q (%v), want %q", before, got, err, want)
		}
	}
	for _, before := range []string{"a: 1\n---\nb: 2\n", "metering: &m {}\n", "a: [\n", "-", "metering: [a]\n"} {
		if got, err := withValue(before, []string{"metering", "person"}, "li"); err == nil {
			t.Errorf("%q became %q", before, got)
		}
	}
}
