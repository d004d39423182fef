// Package tokenest counts o200k_base tokens with no start-up cost.
//
// The vocabulary is an embedded hash table that is probed where it lies, so
// a count is cheap enough for hooks and for filling a pack line by line.
// Tests hold every count to tiktoken-go's.
package tokenest

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Of returns what text costs as one part of a larger text that is cut at line
// ends. It is never below [Exact], and equals it unless the first line is blank
// or starts with a slash: only those share tokens with the line before, so
// only they are charged extra. The charge is an allowance that tests hold to
// real and random text; where a limit is hard, check the whole with [Exact].
func Of(text string) int {
	return Remembered(text) + seamAllowance(text)
}

// Exact returns the number of o200k_base tokens in text. Special tokens count
// as ordinary text, and each invalid byte as U+FFFD. It allocates only for
// invalid text and for unbroken runs of more than 32 bytes.
func Exact(text string) int {
	if !utf8.ValidString(text) {
		text = string([]rune(text))
	}
	count := 0
	for start := 0; start < len(text); {
		end := pieceEnd(text, start)
		if end-start == 1 || rankOf(text, start, end) != noRank {
			count++
		} else {
			count += countMerged(text, start, end)
		}
		start = end
	}
	return count
}

func seamAllowance(text string) int {
	if strings.HasPrefix(text, "// ") {
		return 1
	}
	if strings.HasPrefix(text, "/") {
		return 3 // the word after the slash is split differently too
	}
	for _, r := range text {
		if r == '\n' || r == '\r' {
			return 1
		}
		if !unicode.IsSpace(r) {
			break
		}
	}
	return 0
}
