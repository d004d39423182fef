// Package termtext keeps text from code, memories and logs from acting on a terminal.
package termtext

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Harmless spells out the characters that move the cursor, start an escape
// sequence or reorder a line. Tabs and line ends stay; CRLF becomes LF.
func Harmless(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, acts) {
		return text
	}
	var b strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		switch {
		case !acts(r):
			b.WriteRune(r)
		case r <= unicode.MaxLatin1:
			fmt.Fprintf(&b, `\x%02x`, r)
		default:
			fmt.Fprintf(&b, `\u%04x`, r)
		}
	}
	return b.String()
}

// Line is [Harmless] for text that must stay on one line, such as a table cell.
func Line(text string) string {
	return Harmless(strings.Join(strings.Fields(text), " "))
}

func acts(r rune) bool {
	if r == '\n' || r == '\t' {
		return false
	}
	overridesDirection := '\u202a' <= r && r <= '\u202e' || '\u2066' <= r && r <= '\u2069'
	return overridesDirection || unicode.IsControl(r)
}

// Clip cuts a text that is longer than some bytes, between characters, and marks the cut.
func Clip(text string, maxBytes int) string {
	if len(text) <= maxBytes {
		return text
	}
	return strings.ToValidUTF8(text[:maxBytes], "") + "…"
}
