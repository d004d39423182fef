package termtext

import "testing"

func TestHarmless(t *testing.T) {
	for text, want := range map[string]string{
		"plain\t数据库 🙂\n":  "plain\t数据库 🙂\n",
		"a\r\nb\rc":       "a\nb\\x0dc",
		"\x1b]0;title\a":  `\x1b]0;title\x07`,
		"\u009b31m":       `\x9b31m`,
		"raw \x9b byte":   "raw \ufffd byte",
		"admin\u202eresu": `admin\u202eresu`,
	} {
		if got := Harmless(text); got != want {
			t.Errorf("Harmless(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestLine(t *testing.T) {
	if got, want := Line(" two\r\n\tlines\x1b "), `two lines\x1b`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
