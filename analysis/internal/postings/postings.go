// Package postings indexes the words of one file by the passage they stand in.
//
// There is no index across files. Looking a task's terms up in each file's own
// table takes about a millisecond for a thousand files, and an edit costs nothing
// beyond its file.
package postings

import (
	"math"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
	"github.com/ctx-lsp/ctx-lsp/internal/terms"
)

// A Term is the hash of a search term.
type Term uint32

// TermOf returns the hash of a term from package terms.
func TermOf(term string) Term { return Term(xxh3.HashString(term)) }

// An Index says which terms stand in which of a file's passages.
type Index struct {
	Terms    []Term   // sorted
	Ends     []uint32 // where each term's postings end
	Postings []Posting
	Passages []Passage
	Length   uint32 // of all passages
}

// A Posting says how one term occurs in one passage.
type Posting uint32

const (
	countBits    = 7
	maxCount     = 1<<countBits - 1
	inName       = 1 << countBits
	passageShift = countBits + 1
)

// Passage returns an index into [Index.Passages].
func (p Posting) Passage() int { return int(p >> passageShift) }

// Count returns how often the term stands in the passage.
func (p Posting) Count() int { return int(p & maxCount) }

// InName reports whether the term is part of a name that the passage defines.
func (p Posting) InName() bool { return p&inName != 0 }

// Of returns the postings of a term.
func (x *Index) Of(term Term) []Posting {
	// Hashes are spread evenly, so a term lies close to where its value suggests.
	i := int(uint64(term) * uint64(len(x.Terms)) >> 32)
	for i > 0 && x.Terms[i-1] >= term {
		i--
	}
	for i < len(x.Terms) && x.Terms[i] < term {
		i++
	}
	switch {
	case i == len(x.Terms) || x.Terms[i] != term:
		return nil
	case i == 0:
		return x.Postings[:x.Ends[0]]
	}
	return x.Postings[x.Ends[i-1]:x.Ends[i]]
}

// OfAny returns the postings of several terms as if they were one.
func (x *Index) OfAny(terms []Term) (all []Posting) {
	for _, term := range terms {
		if found := x.Of(term); all == nil {
			all = found
		} else if found != nil {
			all = union(all, found)
		}
	}
	return all
}

func union(a, b []Posting) []Posting {
	both := make([]Posting, 0, len(a)+len(b))
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0].Passage() < b[0].Passage():
			both, a = append(both, a[0]), a[1:]
		case a[0].Passage() > b[0].Passage():
			both, b = append(both, b[0]), b[1:]
		default:
			both, a, b = append(both, merge(a[0], b[0])), a[1:], b[1:]
		}
	}
	return append(append(both, a...), b...)
}

// At returns the index of the passage that holds a line.
func (x *Index) At(line int) int {
	i, _ := slices.BinarySearchFunc(x.Passages, line, func(p Passage, line int) int { return int(p.Last) - line })
	return min(i, len(x.Passages)-1)
}

// An indexer remembers how words split, which costs far more than looking them up.
type indexer struct {
	words   map[uint64][2]uint32 // from a word's hash to its stretch of splits
	splits  []uint32             // indices into terms
	termIDs map[Term]uint32
	terms   []termState
	entries []uint64 // a term, then a posting
}

type termState struct {
	term  Term
	entry int // its latest entry, if that is still of this term and passage
}

// maxWords bounds an indexer's memory.
const maxWords = 200_000

var indexers = sync.Pool{New: func() any {
	return &indexer{words: map[uint64][2]uint32{}, termIDs: map[Term]uint32{}}
}}

// Build indexes a file.
func Build(text string, facts *lang.Facts) Index {
	index := Index{Passages: cut(text, facts)}
	if len(index.Passages) == 0 {
		return index
	}
	x := indexers.Get().(*indexer)
	x.entries = x.entries[:0]
	for i := range index.Passages {
		p, end := &index.Passages[i], uint32(len(text))
		if int(p.Last) < len(facts.Lines) {
			end = facts.Lines[p.Last]
		}
		keyword := ""
		if p.Role == Imports {
			keyword = "import" // or a task about importing data would match the top of every file
		}
		p.Length = uint16(min(x.add(text[facts.Lines[p.First-1]:end], keyword, i, 1), math.MaxUint16))
		index.Length += uint32(p.Length)
	}
	for id := 1; id < len(facts.Defs); id++ {
		if def := &facts.Defs[id]; !def.Is(lang.Hidden) && def.Kind != lang.Alias {
			at := index.At(facts.Line(def.NameAt))
			x.add(facts.Text(def.Name), "", at, inName)
			if p := &index.Passages[at]; p.Def == lang.DefID(id) {
				p.Role = Head
			}
		}
	}
	x.finish(&index)
	if len(x.words) < maxWords {
		indexers.Put(x)
	}
	return index
}

// add records the terms of a text but for one word, with either a count of one or the mark
// inName, and returns how many there were.
func (x *indexer) add(text, except string, passage int, occurrence Posting) (length int) {
	for word := range terms.Words(text) {
		if len(word) < 2 || word == except {
			continue
		}
		hash := xxh3.HashString(word)
		stretch, known := x.words[hash]
		if !known {
			stretch = x.learn(word)
			x.words[hash] = stretch
		}
		ids := x.splits[stretch[0]:stretch[1]]
		length += len(ids)
		for _, id := range ids {
			state := &x.terms[id]
			entry := uint64(state.term)<<32 | uint64(passage)<<passageShift
			if state.entry < len(x.entries) && x.entries[state.entry]>>passageShift == entry>>passageShift {
				x.entries[state.entry] = entry | uint64(merge(Posting(x.entries[state.entry]), occurrence))
			} else {
				state.entry = len(x.entries)
				x.entries = append(x.entries, entry|uint64(occurrence))
			}
		}
	}
	return length
}

func (x *indexer) learn(word string) [2]uint32 {
	start := len(x.splits)
	for _, text := range terms.Append(make([]string, 0, 8), word) {
		term := TermOf(text)
		id, known := x.termIDs[term]
		if !known {
			id = uint32(len(x.terms))
			x.termIDs[term] = id
			x.terms = append(x.terms, termState{term: term})
		}
		x.splits = append(x.splits, id)
	}
	return [2]uint32{uint32(start), uint32(len(x.splits))}
}

func merge(a, b Posting) Posting {
	return (a|b)&^maxCount | Posting(min(a.Count()+b.Count(), maxCount))
}

func (x *indexer) finish(index *Index) {
	slices.Sort(x.entries)
	index.Postings = make([]Posting, 0, len(x.entries))
	for i, entry := range x.entries {
		if i > 0 && x.entries[i-1]>>passageShift == entry>>passageShift {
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
}
