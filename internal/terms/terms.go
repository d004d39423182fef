// Package terms turns prose and code into search terms. Code search and
// memory share it, so that a word means the same to both.
package terms

import (
	"iter"
	"strings"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"github.com/zeebo/xxh3"
)

// maxWordBytes leaves out hashes and encoded data, which nobody searches by word.
const maxWordBytes = 80

// Of returns the terms of text in order, repeats included.
func Of(text string) []string {
	var terms []string
	for word := range Words(text) {
		terms = Append(terms, word)
	}
	return terms
}

// Words yields the identifiers, words and runs of CJK characters in text.
// A change of script ends a word, so 调用getUser方法 gives three.
func Words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start, previous := 0, separator
		for i := 0; i < len(text); {
			class, size := separator, 1
			if c := text[i]; c >= utf8.RuneSelf {
				class, size = classify(text[i:])
			} else if isWordByte(c) {
				class = alphabetic
			}
			if class != previous {
				if previous != separator && !yield(text[start:i]) {
					return
				}
				start, previous = i, class
			}
			i += size
		}
		if previous != separator {
			yield(text[start:])
		}
	}
}

// Append appends the terms of one word from [Words]: its stemmed parts without
// stop words, then, for a compound such as getUserById, its [Key]. A run of CJK
// characters gives overlapping pairs, which needs no dictionary.
func Append(terms []string, word string) []string {
	if IsCJK(word) {
		return appendPairs(terms, word)
	}
	if len(word) > maxWordBytes {
		return terms
	}
	parts := Parts(word)
	for _, part := range parts {
		if len(part) > 1 && !IsStopWord(part) {
			terms = append(terms, Stem(part))
		}
	}
	if len(parts) > 1 {
		terms = append(terms, strings.Join(parts, ""))
	}
	return terms
}

// Parts splits an identifier at underscores, changes of case and digits, and
// lower-cases it: parseHTTP2Header gives parse, http, 2 and header.
func Parts(word string) []string {
	var parts []string
	start, previous := 0, '_'
	for i, r := range word {
		if r == '_' || startsPart(previous, r, word[i:]) {
			if start < i {
				parts = append(parts, strings.ToLower(word[start:i]))
			}
			if start = i; r == '_' {
				start++
			}
		}
		previous = r
	}
	if start < len(word) {
		parts = append(parts, strings.ToLower(word[start:]))
	}
	return parts
}

// startsPart reports whether r, the first character of rest, begins a new part.
func startsPart(previous, r rune, rest string) bool {
	switch {
	case unicode.IsDigit(previous) != unicode.IsDigit(r):
		return true
	case !unicode.IsUpper(r):
		return false
	case !unicode.IsUpper(previous):
		return true
	}
	// The H of HTTPHeader, but not the L of URLs.
	rest = rest[utf8.RuneLen(r):]
	next, size := utf8.DecodeRuneInString(rest)
	after, _ := utf8.DecodeRuneInString(rest[size:])
	return unicode.IsLower(next) && (next != 's' || unicode.IsLower(after))
}

// Key is the same for every spelling of an identifier: getUserById,
// get_user_by_id and GET_USER_BY_ID.
func Key(identifier string) string {
	return strings.ToLower(strings.ReplaceAll(identifier, "_", ""))
}

// Stem returns the stem of a lower-case English word.
func Stem(word string) string {
	if len(word) <= 3 {
		return word
	}
	slot := &recentStems[xxh3.HashString(word)%uint64(len(recentStems))]
	if known := slot.Load(); known != nil && known.word == word {
		return known.stem
	}
	word = strings.Clone(word) // or the whole text that it lies in would be kept
	env := snowballstem.NewEnv(word)
	english.Stem(env)
	slot.Store(&stemmed{word, env.Current()})
	return env.Current()
}

// recentStems spares stemming the few thousand words that a project's names are made of again and again.
var recentStems [4096]atomic.Pointer[stemmed]

type stemmed struct{ word, stem string }

// IsCapitalised reports whether word starts with a capital letter.
func IsCapitalised(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return unicode.IsUpper(first)
}

// IsCJK reports whether word starts with a Chinese, Japanese or Korean character.
func IsCJK(word string) bool {
	if word == "" || word[0] < utf8.RuneSelf {
		return false
	}
	class, _ := classify(word)
	return class == ideographic
}

// IsHan reports whether r is a Chinese character. The first test spares other text the table.
func IsHan(r rune) bool { return r >= 0x2e80 && unicode.Is(unicode.Han, r) }

// IsStopWord reports whether a lower-case English word is too common to search
// by. The list is short because "not", "all" and "after" carry meaning in names.
func IsStopWord(word string) bool {
	switch word {
	case "a", "am", "an", "and", "are", "as", "at", "be", "been", "being", "but", "by", "could", "did", "do", "does",
		"for", "from", "had", "have", "he", "her", "him", "his", "i", "if", "in", "into", "is", "it", "its", "me", "my",
		"of", "on", "or", "our", "she", "so", "such", "than", "that", "the", "their", "them", "then", "there", "these",
		"they", "this", "those", "to", "us", "was", "we", "were", "what", "which", "who", "why", "will", "with",
		"would", "you", "your":
		return true
	}
	return false
}

func appendPairs(terms []string, run string) []string {
	_, first := utf8.DecodeRuneInString(run)
	if first == len(run) {
		return append(terms, run)
	}
	for first < len(run) {
		_, second := utf8.DecodeRuneInString(run[first:])
		terms = append(terms, run[:first+second])
		run, first = run[first:], second
	}
	return terms
}

type class uint8

const (
	separator class = iota
	alphabetic
	ideographic
)

func isWordByte(c byte) bool {
	return (c|0x20)-'a' < 26 || c-'0' < 10 || c == '_'
}

// classify returns the class and size of the first character of text.
func classify(text string) (class, int) {
	r, size := utf8.DecodeRuneInString(text)
	switch {
	case unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul) || r == 'ー':
		return ideographic, size
	case unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit):
		return alphabetic, size
	}
	return separator, size
}
