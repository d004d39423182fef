package search

import (
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ctx-lsp/ctx-lsp/internal/lexicon"
	"github.com/ctx-lsp/ctx-lsp/internal/terms"
	"github.com/ctx-lsp/ctx-lsp/internal/tokenest"
)

// A unit is one thing that a query asks for. A memory satisfies it as far as
// the best of its terms goes, so ten synonyms count no more than one.
type unit struct {
	terms map[string]float64
	// salience is how much a match would prove, before seeing any memories.
	salience float64
	// weight scales its part in the ranking.
	weight float64
}

// How well each sort of term stands in for the word that was asked.
const (
	synonymMatch      = 0.85
	narrowerMatch     = 0.8 // database, for PostgreSQL
	broaderMatch      = 0.45
	relatedMatch      = 0.4
	rivalMatch        = 0.35 // MySQL, for PostgreSQL
	typoMatch         = 0.85
	prefixMatch       = 0.5
	partMatch         = 0.6 // 队列, for 消息队列
	spelledApartMatch = 0.6 // getUser, for "get user"
)

const (
	lightWeight    = 0.4
	lightSalience  = 0.25
	entitySalience = 3
	// A long task is judged by its start.
	maxUnits = 256
	maxTypos = 8
)

func (u *unit) add(term string, match float64) { u.terms[term] = max(u.terms[term], match) }

// parse turns the words of a query into units, and returns the authors that it names.
func (x *Index) parse(text string) (units []unit, authors []string) {
	seen := map[string]bool{}
	typos := 0
	for _, word := range lexicon.Split(text) {
		key := word.Term + strings.Join(word.Concepts, ",")
		if word.Class == lexicon.Stop || seen[key] || len(units) >= maxUnits {
			continue
		}
		seen[key] = true
		if word.Chinese {
			units = append(units, chineseUnits(word)...)
		} else if len(word.Text) > 1 || word.InPhrase || word.Text[0] <= '9' {
			units = append(units, x.englishUnit(word, &typos))
		} else {
			continue
		}
		if x.postings.has(authorPrefix+word.Text) && word.Class == lexicon.Unknown {
			authors = append(authors, authorPrefix+word.Text)
			units[len(units)-1].weight = 0.1
			units[len(units)-1].salience = lightSalience
		}
	}
	return units, authors
}

func newUnit(word lexicon.Word) unit {
	u := unit{terms: map[string]float64{}, salience: 1, weight: 1}
	u.addWord(word, 1)
	if word.Class == lexicon.Light && !word.InPhrase {
		u.salience, u.weight = lightSalience, lightWeight
		return u
	}
	for i, name := range word.Concepts {
		if salience := conceptSalience(lexicon.Lookup(name)); i == 0 || salience > u.salience {
			u.salience = salience
		}
	}
	return u
}

// conceptSalience is highest for the things that teams make choices about.
func conceptSalience(concept lexicon.Concept) float64 {
	switch {
	case concept.Named && concept.Broader[0] == "duration":
		return 0.5
	case concept.Everyday && len(concept.Narrower) == 0:
		return 0.6
	case concept.Named || len(concept.Narrower) > 0:
		return 1.4
	}
	return 1
}

func (u *unit) addWord(word lexicon.Word, match float64) {
	u.add(word.Term, match)
	for _, name := range word.Concepts {
		concept := lexicon.Lookup(name)
		u.add(conceptPrefix+name, match*synonymMatch)
		if word.Class == lexicon.Light && !word.InPhrase {
			continue
		}
		u.addNarrower(concept, match*narrowerMatch)
		for _, name := range concept.Broader {
			u.add(conceptPrefix+name, match*broaderMatch)
			if parent := lexicon.Lookup(name); concept.Named {
				for _, rival := range parent.Narrower {
					u.add(conceptPrefix+rival, match*rivalMatch)
				}
			} else {
				u.addChoices(parent, match*rivalMatch)
			}
		}
		for _, name := range concept.Related {
			u.add(conceptPrefix+name, match*relatedMatch)
			u.addChoices(lexicon.Lookup(name), match*relatedMatch*narrowerMatch)
		}
	}
}

func (u *unit) addNarrower(concept lexicon.Concept, match float64) {
	for _, name := range concept.Narrower {
		u.add(conceptPrefix+name, match)
		u.addChoices(lexicon.Lookup(name), match)
	}
}

func (u *unit) addChoices(concept lexicon.Concept, match float64) {
	for _, name := range concept.Narrower {
		u.add(conceptPrefix+name, match)
	}
}

func (x *Index) englishUnit(word lexicon.Word, typos *int) unit {
	u := newUnit(word)
	if word.InPhrase {
		// The word alone is a part of the phrase, and its own meaning a lesser part.
		u.terms[word.Term] = partMatch
		for _, name := range word.Concepts {
			u.add(conceptPrefix+name, 1)
		}
		u.addWord(lexicon.Define(word.Text), partMatch)
		u.salience = max(u.salience*0.8, 0.8)
	}
	if word.Class != lexicon.Unknown {
		return u
	}
	if word.Text[0] <= '9' {
		u.salience = 0.4
		return u
	}
	// The tokenizer's vocabulary doubles as a list of common words.
	common := tokenest.Exact(" "+word.Text) == 1
	if !common {
		u.salience = 1.5
	}
	if *typos < maxTypos && len(word.Text) >= 4 {
		*typos++
		x.addRelatives(&u, word, !common && !x.postings.has(word.Term))
	}
	return u
}

func chineseUnits(word lexicon.Word) []unit {
	characters := strings.Split(word.Text, "")
	if word.Class != lexicon.Unknown {
		u := newUnit(word)
		if len(characters) == 1 {
			u.salience, u.weight = u.salience*0.6, u.weight*0.7
			return []unit{u}
		}
		for _, part := range lexicon.Inside(word.Text) {
			u.addWord(part, partMatch)
		}
		u.addPieces(word.Text)
		if len(characters) >= 4 {
			u.salience, u.weight = u.salience*1.5, u.weight*1.5
		}
		return []unit{u}
	}
	if len(characters) == 1 {
		return []unit{{terms: map[string]float64{word.Text: 1}, salience: 0.4, weight: 0.5}}
	}
	var units []unit
	// Overlapping pairs would count each character twice.
	share := float64(len(characters)) / float64(2*(len(characters)-1))
	for _, pair := range pairs(word.Text) {
		u := unit{terms: map[string]float64{pair: 1}, salience: 1.2 * share, weight: share}
		u.addPieces(pair)
		units = append(units, u)
	}
	return units
}

// addPieces lets a Chinese word match a part of itself, as it does when one character is mistyped.
func (u *unit) addPieces(text string) {
	for _, pair := range pairs(text) {
		u.add(pair, partMatch)
	}
	for character := range strings.SplitSeq(text, "") {
		u.add(character, 0.5/float64(utf8.RuneCountInString(text)))
	}
}

// entityUnits returns a unit for each piece of code that text or names mention.
func (x *Index) entityUnits(text string, names []string) []unit {
	var units []unit
	seen := map[string]bool{}
	add := func(keys []string, match float64) {
		if seen[keys[0]] || len(units) >= maxUnits {
			return
		}
		seen[keys[0]] = true
		u := unit{terms: map[string]float64{}, salience: entitySalience, weight: 1}
		for _, key := range keys {
			u.add(key, match)
			match *= 0.8
		}
		units = append(units, u)
	}
	for _, name := range slices.Concat(CodeNames(text), names) {
		keys := entityKeys(name)
		// A memory about a folder holds for what is in it, unless the folder is all of src.
		for folder := path.Dir(keys[0]); strings.Contains(folder, "/"); folder = path.Dir(folder) {
			keys = append(keys, folder)
		}
		add(keys, 1)
	}
	// "get user by id" and "getuserbyid" may spell a name that some memory holds.
	words := slices.Collect(terms.Words(strings.ToLower(text)))
	for i := range words[:min(len(words), 4*maxUnits)] {
		for j := i; j < min(i+5, len(words)); j++ {
			key := entityPrefix + terms.Key(strings.Join(words[i:j+1], ""))
			if x.postings.has(key) && (j > i || lexicon.Define(words[j]).Class == lexicon.Unknown) {
				add([]string{key}, spelledApartMatch)
			}
		}
	}
	return units
}
