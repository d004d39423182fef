// Package postings indexes the words of one file by the definition they stand in.
//
// There is no index across files. Looking a task's terms up in each file's own
// table takes about a millisecond for a thousand files, and an edit costs nothing
// beyond its file.
package postings

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
	"github.com/ctx-lsp/ctx-lsp/internal/terms"
)

// A Term is the hash of a search term.
type Term uint32

// TermOf returns the hash of a term from package terms.
func TermOf(term string) Term { return Term(xxh3.HashString(term)) }

// An Index says which terms stand in which of a file's units. A unit is a
// definition without the units inside it; the file's own unit holds what is left.
type Index struct {
	Terms    []Term   // sorted
	Ends     []uint32 // where each term's postings end
	Postings []Posting
	Lengths  []uint32 // how many terms each definition's unit holds
}

// A Posting says how one term occurs in one unit.
type Posting uint32

const (
	countBits = 7
	maxCount  = 1<<countBits - 1
	inName    = 1 << countBits
	unitShift = countBits + 1
)

// Unit returns the definition that holds the term.
func (p Posting) Unit() lang.DefID { return lang.DefID(p >> unitShift) }

// Count returns how often the term stands in the unit's text.
func (p Posting) Count() int { return int(p & maxCount) }

// InName reports whether the term is part of the unit's name.
func (p Posting) InName() bool { return p&inName != 0 }

// Of returns the postings of a term.
func (x *Index) Of(term Term) []Posting {
	i, ok := slices.BinarySearch(x.Terms, term)
	if !ok {
		return nil
	}
	if i == 0 {
		return x.Postings[:x.Ends[0]]
	}
	return x.Postings[x.Ends[i-1]:x.Ends[i]]
}

// IsUnit reports whether a definition is searched on its own. Fields count
// towards their type, with which they are quoted.
func IsUnit(def *lang.Def) bool { return !def.Is(lang.Hidden) && def.Kind != lang.Field }

// An indexer remembers how words split, which costs far more than looking them up.
type indexer struct {
	words   map[string][]uint32 // to indices into terms
	termIDs map[Term]uint32
	terms   []termState
	entries []uint64 // a term, then a posting
	lengths []uint32
}

type termState struct {
	term  Term
	entry int // its latest entry, if that is still of this term and unit
}

// maxWords bounds an indexer's memory.
const maxWords = 200_000

var indexers = sync.Pool{New: func() any {
	return &indexer{words: map[string][]uint32{}, termIDs: map[Term]uint32{}}
}}

// Build indexes a file. Its base name counts as the name of its own unit.
func Build(name, text string, facts *lang.Facts) Index {
	x := indexers.Get().(*indexer)
	x.entries, x.lengths = x.entries[:0], make([]uint32, len(facts.Defs))
	stem, _, _ := strings.Cut(strings.TrimLeft(name, "."), ".")
	x.add(stem, lang.FileDef, inName)

	var units []lang.DefID
	for id := 1; id < len(facts.Defs); id++ {
		if def := &facts.Defs[id]; IsUnit(def) {
			units = append(units, lang.DefID(id))
			x.add(facts.Text(def.Name), lang.DefID(id), inName)
		}
	}
	slices.SortStableFunc(units, func(a, b lang.DefID) int {
		return cmp.Compare(facts.Defs[a].Span.Start, facts.Defs[b].Span.Start)
	})
	offset := uint32(0)
	addUpTo := func(end uint32, unit lang.DefID) {
		if end > offset {
			x.add(text[offset:end], unit, 1)
			offset = end
		}
	}
	open := []lang.DefID{lang.FileDef}
	for _, id := range units {
		start := facts.Defs[id].Span.Start
		for len(open) > 1 && facts.Defs[open[len(open)-1]].Span.End <= start {
			addUpTo(facts.Defs[open[len(open)-1]].Span.End, open[len(open)-1])
			open = open[:len(open)-1]
		}
		addUpTo(start, open[len(open)-1])
		open = append(open, id)
	}
	for _, id := range slices.Backward(open) {
		addUpTo(facts.Defs[id].Span.End, id)
	}

	index := x.finish()
	if len(x.words) < maxWords {
		indexers.Put(x)
	}
	return index
}

// add records the terms of a text, with either a count of one or the mark inName.
func (x *indexer) add(text string, unit lang.DefID, occurrence Posting) {
	for word := range terms.Words(text) {
		if len(word) < 2 {
			continue
		}
		ids, known := x.words[word]
		if !known {
			ids = x.learn(word)
		}
		x.lengths[unit] += uint32(len(ids) * occurrence.Count())
		for _, id := range ids {
			state := &x.terms[id]
			entry := uint64(state.term)<<32 | uint64(unit)<<unitShift
			if state.entry < len(x.entries) && x.entries[state.entry]>>unitShift == entry>>unitShift {
				x.entries[state.entry] = entry | uint64(merge(Posting(x.entries[state.entry]), occurrence))
			} else {
				state.entry = len(x.entries)
				x.entries = append(x.entries, entry|uint64(occurrence))
			}
		}
	}
}

func (x *indexer) learn(word string) []uint32 {
	var ids []uint32
	for _, text := range terms.Append(make([]string, 0, 8), word) {
		term := TermOf(text)
		id, known := x.termIDs[term]
		if !known {
			id = uint32(len(x.terms))
			x.termIDs[term] = id
			x.terms = append(x.terms, termState{term: term})
		}
		ids = append(ids, id)
	}
	x.words[strings.Clone(word)] = ids
	return ids
}

func merge(a, b Posting) Posting {
	return (a|b)&^maxCount | Posting(min(a.Count()+b.Count(), maxCount))
}

func (x *indexer) finish() Index {
	slices.Sort(x.entries)
	index := Index{Lengths: x.lengths, Postings: make([]Posting, 0, len(x.entries))}
	for i, entry := range x.entries {
		if i > 0 && x.entries[i-1]>>unitShift == entry>>unitShift {
			last := &index.Postings[len(index.Postings)-1]
			*last = merge(*last, Posting(entry))
		} else {
			index.Postings = append(index.Postings, Posting(entry))
		}
		if i+1 == len(x.entries) || x.entries[i+1]>>32 != entry>>32 {
			index.Terms = append(index.Terms, Term(entry>>32))
			index.Ends = append(index.Ends, uint32(len(index.Postings)))
		}
	}
	return index
}
