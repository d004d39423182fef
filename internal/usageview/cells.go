package usageview

import (
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/ctx-lsp/ctx-lsp/meter"
)

// Columns names the figures that [Cells] returns.
func Columns() []string {
	return []string{"requests", "failed", "input", "cache read", "cache write", "output", "cost"}
}

// Cells returns the figures of a table's row.
func Cells(t *meter.Totals) []string {
	u := t.Usage
	return []string{
		Grouped(t.Requests), Grouped(t.Failed), meter.FormatTokens(u.Input), meter.FormatTokens(u.CacheRead),
		meter.FormatTokens(u.CacheWrite + u.CacheWriteHour), meter.FormatTokens(u.Output), Cost(t),
	}
}

// Width returns the number of columns that text takes in a terminal.
func Width(text string) int {
	columns := 0
	for _, r := range text {
		columns += runeWidth(r)
	}
	return columns
}

func runeWidth(r rune) int {
	if r < unicode.MaxASCII {
		return 1
	}
	if unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf) {
		return 0
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

// Shorten fits text into a number of columns. A path keeps its end, and anything else its start.
func Shorten(text string, columns int) string {
	excess := Width(text) - columns
	if excess <= 0 {
		return text
	}
	runes, isPath := []rune(text), strings.ContainsAny(text, `/\`)
	for excess++; excess > 0 && len(runes) > 0; {
		if isPath {
			excess, runes = excess-runeWidth(runes[0]), runes[1:]
		} else {
			excess, runes = excess-runeWidth(runes[len(runes)-1]), runes[:len(runes)-1]
		}
	}
	if isPath {
		return "…" + string(runes)
	}
	return string(runes) + "…"
}

func lastElement(path string) string { return path[strings.LastIndexAny(path, `/\`)+1:] }
