// Package spelling finds the word that someone probably meant.
package spelling

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the choice closest to word, unless none is close enough to
// be a likely slip. Earlier choices win ties.
func Nearest(word string, choices []string) (string, bool) {
	const maxWord = 1000 // bytes; comparing takes time for each
	if len(word) > maxWord {
		return "", false
	}
	word = strings.ToLower(word)
	best, bestDistance := "", max(2, utf8.RuneCountInString(word)/3)+1
	for _, choice := range choices {
		if d := levenshtein.ComputeDistance(word, strings.ToLower(choice)); d < bestDistance {
			best, bestDistance = choice, d
		}
	}
	return best, best != ""
}

// Hint ends an error message about word: it names the nearest choice, or else all of them.
func Hint(word string, choices []string) string {
	if nearest, ok := Nearest(word, choices); ok {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return "choose from " + strings.Join(choices, ", ")
}
