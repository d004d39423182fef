package textfile

import (
	"strings"
	"testing"
)

func TestDecode(t *testing.T) {
	long := strings.Repeat("订单\r\n", 100)
	for data, want := range map[string]string{
		"":                      "",
		"a":                     "a",
		long:                    long,
		"\ufeff" + long:         long,
		"caf\xe9":               "caf\xe9",
		"\xff\xfea\x00\xa2\x8b": "a订",
		"\xfe\xff\x00a\x8b\xa2": "a订",
	} {
		if got := Decode([]byte(data)); got != want {
			t.Errorf("Decode(%q) = %q, want %q", data, got, want)
		}
	}
}
