package tokenest

import (
	"unicode"
	"unicode/utf8"
)

// class is a set of the character classes that o200k's splitting pattern tells
// apart. Marks and letters without case are both upper and lower.
type class uint8

const (
	upper class = 1 << iota
	lower
	digit
	blank // white space other than CR and LF
	newline
	symbol // not white space, a letter or a digit
)

var asciiClasses = [utf8.RuneSelf]class{
	32, 32, 32, 32, 32, 32, 32, 32, 32, 8, 16, 8, 8, 16, 32, 32,
	32, 32, 32, 32, 32, 32, 32, 32, 32, 32, 32, 32, 32, 32, 32, 32,
	8, 32, 32, 32, 32, 32, 32, 32, 32, 32, 32, 32, 32, 32, 32, 32,
	4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 32, 32, 32, 32, 32, 32,
	32, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
	1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 32, 32, 32, 32, 32,
	32, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2,
	2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 32, 32, 32, 32, 32,
}

// pieceEnd returns the end of the piece that starts at i. Tokens never span
// pieces. A piece is a word with one optional leading character, up to three
// digits, a run of symbols, or a run of white space.
func pieceEnd(text string, i int) int {
	first, width := classAt(text, i)
	switch {
	case first&(upper|lower) != 0:
		return wordEnd(text, i)
	case first == digit:
		return digitsEnd(text, i)
	case first == newline:
		return spaceEnd(text, i)
	}
	second, _ := classAt(text, i+width)
	switch {
	case second&(upper|lower) != 0:
		return wordEnd(text, i+width)
	case first == symbol || (text[i] == ' ' && second == symbol):
		end := skip(text, i+width, symbol)
		for end < len(text) && (text[end] == '\n' || text[end] == '\r' || text[end] == '/') {
			end++
		}
		return end
	}
	return spaceEnd(text, i)
}

func wordEnd(text string, i int) int {
	lastCaseless := 0
	c, width := classAt(text, i)
	for c&upper != 0 {
		i += width
		if c&lower != 0 {
			lastCaseless = i
		}
		c, width = classAt(text, i)
	}
	if c == lower {
		i = skip(text, i+width, lower)
	} else if lastCaseless > 0 {
		i = lastCaseless // trailing capitals start the next word
	}
	if i+1 < len(text) && text[i] == '\'' {
		i += contractionLen(text[i:])
	}
	return i
}

// contractionLen measures a leading 's, 't, 'm, 'd, 're, 've or 'll in any case.
func contractionLen(s string) int {
	const toLower = 0x20
	switch s[1] | toLower {
	case 's', 't', 'm', 'd':
		return 2
	case 'r', 'v':
		if len(s) > 2 && s[2]|toLower == 'e' {
			return 3
		}
	case 'l':
		if len(s) > 2 && s[2]|toLower == 'l' {
			return 3
		}
	}
	return 0
}

func digitsEnd(text string, i int) int {
	for range 3 {
		c, width := classAt(text, i)
		if c != digit {
			break
		}
		i += width
	}
	return i
}

// spaceEnd ends white space at its last line break. Without one, it leaves the
// last blank to lead whatever follows.
func spaceEnd(text string, start int) int {
	afterNewline, last, i := 0, start, start
	for {
		c, width := classAt(text, i)
		if c&(blank|newline) == 0 {
			break
		}
		last = i
		i += width
		if c == newline {
			afterNewline = i
		}
	}
	switch {
	case afterNewline > 0:
		return afterNewline
	case i < len(text) && last > start:
		return last
	}
	return i
}

func skip(text string, i int, want class) int {
	for i < len(text) {
		if b := text[i]; b < utf8.RuneSelf {
			if asciiClasses[b]&want == 0 {
				break
			}
			i++
			continue
		}
		c, width := decodeClass(text, i)
		if c&want == 0 {
			break
		}
		i += width
	}
	return i
}

// classAt returns the class and width of the character at i; at the end of the
// text, the empty class.
func classAt(text string, i int) (c class, width int) {
	if i < len(text) && text[i] < utf8.RuneSelf {
		return asciiClasses[text[i]], 1
	}
	return decodeClass(text, i)
}

func decodeClass(text string, i int) (c class, width int) {
	if i >= len(text) {
		return 0, 0
	}
	r, width := utf8.DecodeRuneInString(text[i:])
	switch {
	case 0x4E00 <= r && r <= 0x9FFF: // the common Han characters, spared the table searches
		return upper | lower, width
	case r == '\r' || r == '\n':
		return newline, width
	case unicode.IsLower(r):
		return lower, width
	case unicode.IsUpper(r) || unicode.IsTitle(r):
		return upper, width
	case unicode.IsLetter(r):
		return upper | lower, width
	case unicode.IsMark(r):
		return upper | lower | symbol, width
	case unicode.IsNumber(r):
		return digit, width
	case unicode.IsSpace(r):
		return blank, width
	}
	return symbol, width
}
