package search

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ctx-lsp/ctx-lsp/internal/lexicon"
)

// Subject is one thing that a text talks about.
type Subject struct {
	// Key is the same for synonyms, in either language.
	Key   uint32
	Label string
	// Weight is 2 for a piece of code, 1 for a telling word, and less for an everyday one.
	Weight float64
}

const maxSubjects = 24

// Subjects returns what text talks about, in its order.
func Subjects(text string) []Subject {
	var subjects []Subject
	add := func(key, label string, weight float64) {
		subject := Subject{Key: uint32(Hash(key)), Label: label, Weight: weight}
		at := slices.IndexFunc(subjects, func(other Subject) bool { return other.Key == subject.Key })
		if at < 0 && len(subjects) < maxSubjects {
			subjects = append(subjects, subject)
		} else if at >= 0 && at == len(subjects)-1 && !strings.Contains(subjects[at].Label, label) {
			subjects[at].Label += " " + label // The next word of a phrase.
		}
	}
	for _, name := range CodeNames(text) {
		add(entityKeys(name)[0], name, 2)
		text = strings.ReplaceAll(text, name, " ")
	}
	for _, word := range lexicon.Split(text) {
		switch {
		case word.Class == lexicon.Stop || word.Class == lexicon.Light && !word.InPhrase || utf8.RuneCountInString(word.Text) < 2:
		case len(word.Concepts) > 0:
			weight := 1.0
			if name := word.Concepts[0]; lexicon.Lookup(name).Everyday && name != "lock" || isRoutine(name) {
				weight = 0.5
			}
			add(conceptPrefix+word.Concepts[0], word.Text, weight)
		case word.Chinese:
			for _, pair := range pairs(word.Text) {
				add(pair, pair, 0.5)
			}
		case word.Text[0] > '9':
			add(word.Term, word.Text, 0.7)
		}
	}
	return subjects
}

// isRoutine lists what comes up all day whatever the work is about.
func isRoutine(concept string) bool {
	switch concept {
	case "test", "build", "commit", "branch", "push", "pull request", "review", "ci", "log", "page", "user", "api", "request", "documentation":
		return true
	}
	return false
}
