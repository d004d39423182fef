package jsonlines

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestEach(t *testing.T) {
	const text = "{\"a\":\"甲\"}\r\n\r\n\ufeff [2] \n3"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	for input, want := range map[string]string{
		text:                                 `1 {"a":"甲"}; 3 [2]; 4 3; <nil>`,
		"\ufeff" + text:                      `1 {"a":"甲"}; 3 [2]; 4 3; <nil>`,
		utf16:                                `1 {"a":"甲"}; 3 [2]; 4 3; <nil>`,
		"1\n" + strings.Repeat("2", 1<<20+1): "1 1; line 2 is longer than the limit of 1 MiB; give one JSON object a line",
	} {
		var got strings.Builder
		err := Each(strings.NewReader(input), 1<<20, func(number int, line []byte) error {
			fmt.Fprintf(&got, "%d %s; ", number, line)
			return nil
		})
		if fmt.Fprint(&got, err); got.String() != want {
			t.Errorf("%.20q: got %q, want %q", input, got.String(), want)
		}
	}
}
