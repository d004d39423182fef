package analysis

import (
	"path"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
	"github.com/ctx-lsp/ctx-lsp/internal/lexicon"
	"github.com/ctx-lsp/ctx-lsp/internal/rank"
	"github.com/ctx-lsp/ctx-lsp/internal/terms"
)

// A match says how closely a name resembles a query. Closer is greater.
type match int

const (
	noMatch match = iota
	inOwner       // the words are spread over its name and its type's
	inName
	atStart
	sameKey
	sameText
)

// A nameQuery is a name as a person types it.
type nameQuery struct {
	file       string
	qualifiers []string
	name       string
}

func parseName(text string) nameQuery {
	var q nameQuery
	if file, rest, ok := strings.Cut(text, ":"); ok && path.Ext(file) != "" && rest != "" {
		q.file, text = strings.TrimPrefix(file, "./"), rest
	}
	text = strings.TrimSuffix(strings.TrimSpace(text), "()")
	if strings.Contains(text, " ") {
		q.name = text
		return q
	}
	parts := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("./:#(*)", r) })
	if len(parts) > 0 {
		q.qualifiers, q.name = parts[:len(parts)-1], parts[len(parts)-1]
	}
	return q
}

func (q nameQuery) allows(f *file) bool {
	return q.name != "" && (q.file == "" || f.Path == q.file || strings.HasSuffix(f.Path, "/"+q.file))
}

// matchName compares as [terms.Key] does, without making a key for each symbol.
func (q nameQuery) matchName(name string) match {
	name = strings.TrimPrefix(name, "#")
	if name == q.name {
		return sameText
	}
	for want := q.name; ; want, name = want[1:], name[1:] {
		want, name = trimUnderscores(want), trimUnderscores(name)
		switch {
		case want == "" && name == "":
			return sameKey
		case want == "":
			return atStart
		case name == "" || lower(want[0]) != lower(name[0]):
			return noMatch
		}
	}
}

func trimUnderscores(text string) string {
	for text != "" && text[0] == '_' {
		text = text[1:]
	}
	return text
}

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}

// wordsToFind returns the lower-case spellings of each word of a query.
func wordsToFind(query string) (words [][]string) {
	for word := range terms.Words(query) {
		if !terms.IsCJK(word) {
			for _, part := range terms.Parts(word) {
				words = append(words, []string{part})
			}
			continue
		}
		for _, chinese := range lexicon.Split(word) {
			if chinese.Class != lexicon.Stop || chinese.Text == word {
				words = append(words, append(rank.EnglishFor(chinese), chinese.Text))
			}
		}
	}
	return words
}

func matchWords(name string, f *file, def *lang.Def, words [][]string) match {
	m, inOwnName := inName, false
	for _, spellings := range words {
		switch {
		case holdsAny(name, spellings):
			inOwnName = true
		case len(words) > 1 && holdsAny(f.ownerName(def), spellings):
			m = inOwner
		default:
			return noMatch
		}
	}
	if !inOwnName {
		return noMatch
	}
	return m
}

// holdsAny reports whether a name holds a word. A translation has to start one of its parts, or "arg" would find Target.
func holdsAny(name string, spellings []string) bool {
	return slices.ContainsFunc(spellings, func(word string) bool {
		if found := containsFold(name, word); !found || len(spellings) == 1 || terms.IsCJK(word) {
			return found
		}
		parts := terms.Parts(name)
		for i := range parts {
			if strings.HasPrefix(strings.Join(parts[i:], ""), word) {
				return true
			}
		}
		return false
	})
}

// containsFold reports whether text holds a lower-case word in any case.
func containsFold(text, word string) bool {
	for i := 0; i+len(word) <= len(text); i++ {
		if lower(text[i]) == word[0] && strings.EqualFold(text[i:i+len(word)], word) {
			return true
		}
	}
	return false
}

// namesOwner reports whether a qualified name skips no type before its last part.
func (q nameQuery) namesOwner(f *file, def *lang.Def) bool {
	owner := f.ownerName(def)
	if len(q.qualifiers) == 0 {
		return q.file != "" && owner == ""
	}
	return owner == "" || owner == q.qualifiers[len(q.qualifiers)-1]
}

// namesPackage reports whether a qualifier is the name of a file's package.
func (q nameQuery) namesPackage(f *file) bool {
	return slices.Contains(q.qualifiers, f.facts.Text(f.facts.Package))
}

// matchesQualifiers reports whether the qualifiers stand, in order, among a
// symbol's folders, package, file name and types.
func (q nameQuery) matchesQualifiers(f *file, id lang.DefID) bool {
	if len(q.qualifiers) == 0 {
		return true
	}
	dir, name := path.Split(f.Path)
	stem := strings.TrimSuffix(name, path.Ext(name))
	owners := strings.Split(strings.TrimSuffix(f.qualified(id), f.name(id)), ".")
	wanted := q.qualifiers
	for _, segment := range slices.Concat(strings.Split(dir, "/"), strings.Split(f.facts.Text(f.facts.Package), "."), []string{stem}, owners) {
		if len(wanted) > 0 && segment == wanted[0] {
			wanted = wanted[1:]
		}
	}
	return len(wanted) == 0
}
