package lsp

import (
	"strings"
	"testing"
)

func TestDecisionAt(t *testing.T) {
	// ‸ is the cursor; two of them make a selection.
	for marked, want := range map[string]string{
		"// remember: cents,‸ not floats\nfunc f() {}":                "cents, not floats",
		"# Remember: retry twice,\r\n# then give‸ up\r\n#\r\n# other": "retry twice, then give up",
		"/*\n * remember: one‸\n * two\n */\nint x;":                  "one two",
		"// remember: one‸\n// remember: two":                         "one",
		"x‸ := a / b // 记住：金额用整数":                                     "金额用整数",
		"<!-- remember: no CDN‸ -->":                                  "no CDN",
		"‸// We chose gRPC\n// over REST.‸\nfunc f() {}":              "We chose gRPC over REST.",
		"// remember: above\nfunc f‸() {}":                            "",
		"x := 1 // remember: above\n// plain‸":                        "",
		"‸remember: true":                                             "",
		"‸":                                                           "",
	} {
		parts := strings.Split(marked, "‸")
		text := mapper(strings.Join(parts, ""))
		r := text.rangeOf(len(parts[0]), len(text)-len(parts[len(parts)-1]))
		if got := decisionAt(text, r); got != want {
			t.Errorf("%q: got %q, want %q", marked, got, want)
		}
	}
}
