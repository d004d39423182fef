package jsonlimit

import (
	"strings"
	"testing"
)

func TestOnlyStructureCounts(t *testing.T) {
	deep := strings.Repeat("[", MaxDepth+1)
	for text, want := range map[string]string{
		deep[1:]:                    "",
		deep:                        "nested",
		`"\"` + deep + `"`:          "",
		`"\\"` + deep:               "nested",
		"/* " + deep + " */":        "",
		"/*/ \" */" + deep:          "nested",
		"// \"\n" + deep:            "nested",
		"// " + deep:                "",
		`"\`:                        "",
		strings.Repeat("{},", 1000): "",
		strings.Repeat("{},", 1001): "2000 values",
	} {
		err := Check([]byte(text), 2000)
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: got %v, want %q", text, err, want)
		}
	}
}
