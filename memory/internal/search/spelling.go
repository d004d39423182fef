package search

import (
	"strings"

	"github.com/ctx-lsp/ctx-lsp/internal/lexicon"
)

// addRelatives adds the indexed words that word is a short or long form of,
// and, if it may be mistyped, those that it is a slip away from.
func (x *Index) addRelatives(u *unit, word lexicon.Word, mistyped bool) {
	if mistyped {
		for _, spelling := range slips(word.Text) {
			if meant := lexicon.Define(spelling); meant.Class == lexicon.Known || meant.Class == lexicon.Unknown && x.postings.has(meant.Term) {
				u.addWord(meant, typoMatch)
			}
		}
		mistyped = len(u.terms) == 1 && len(word.Term) >= 6
	}
	// A relative that is no slip shares the first four letters.
	shared := word.Term[:min(len(word.Term), 4)]
	if mistyped {
		shared = word.Term[:1]
	}
	for term := range x.postings.withPrefix(shared) {
		short, long := term, word.Term
		if len(short) > len(long) {
			short, long = long, short
		}
		switch {
		case len(short) >= 4 && strings.HasPrefix(long, short):
			u.add(term, prefixMatch)
		case mistyped && len(short) >= 5 && len(long)-len(short) <= 2 && distance(short, long) <= 2:
			u.add(term, prefixMatch)
		}
	}
}

// slips returns the spellings one swap, loss, addition or change of a letter away.
func slips(text string) []string {
	const letters = "abcdefghijklmnopqrstuvwxyz"
	if len(text) > 24 || strings.Trim(text, letters) != "" {
		return nil
	}
	var spellings []string
	for i := range len(text) + 1 {
		if i+1 < len(text) {
			spellings = append(spellings, text[:i]+text[i+1:i+2]+text[i:i+1]+text[i+2:])
		}
		if i < len(text) && len(text) > 4 {
			spellings = append(spellings, text[:i]+text[i+1:])
		}
		// The first letter is rarely the wrong one.
		for j := 0; i > 0 && j < len(letters); j++ {
			spellings = append(spellings, text[:i]+letters[j:j+1]+text[i:])
			if i < len(text) && len(text) > 4 {
				spellings = append(spellings, text[:i]+letters[j:j+1]+text[i+1:])
			}
		}
	}
	return spellings
}

// distance counts the insertions, deletions and changes of bytes that turn a into b.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			change := diagonal
			if a[i] != b[j] {
				change++
			}
			diagonal, row[j+1] = row[j+1], min(change, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
