package rank

import (
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/internal/lexicon"
	"github.com/ctx-lsp/ctx-lsp/internal/terms"
)

// Few terms stand in for one word, since each is looked up in every file.
const (
	maxForms   = 3
	maxEnglish = 6
)

// otherForms returns the terms by which code may know a lower-case word: watch for
// watcher, which stemming keeps apart, and the lexicon's synonyms, such as cfg for settings.
func otherForms(word string) (forms []string) {
	const shortest = 4 // ord is no form of order
	stem := terms.Stem(word)
	add := func(form string) {
		if form != stem && len(forms) < maxForms && !slices.Contains(forms, form) {
			forms = append(forms, form)
		}
	}
	if verb, isAgent := strings.CutSuffix(stem, "er"); isAgent && len(verb) >= shortest {
		add(terms.Stem(verb + "ing"))
	} else if !isAgent && len(stem) >= shortest {
		add(terms.Stem(strings.TrimSuffix(stem, "e") + "er"))
	}
	for _, concept := range lexicon.Define(word).Concepts {
		for _, synonym := range lexicon.Lookup(concept).English {
			if !strings.Contains(synonym, " ") {
				add(terms.Stem(synonym))
			}
		}
	}
	return forms
}

// EnglishFor returns a term for each English way to say a Chinese word, the commonest first.
// Several words are joined, as an identifier would join them.
func EnglishFor(word lexicon.Word) (found []string) {
	var meanings [][]string
	for _, concept := range word.Concepts {
		meanings = append(meanings, lexicon.Lookup(concept).English)
	}
	for place := range maxEnglish {
		for _, english := range meanings {
			if place >= len(english) {
				continue
			}
			term := terms.Stem(english[place])
			if strings.ContainsAny(english[place], " -") {
				term = strings.NewReplacer(" ", "", "-", "").Replace(english[place])
			}
			if len(found) < maxEnglish && !slices.Contains(found, term) {
				found = append(found, term)
			}
		}
	}
	return found
}
