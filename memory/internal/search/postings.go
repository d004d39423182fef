package search

import (
	"encoding/binary"
	"iter"
	"sort"
	"strings"
)

// A posting is an entry's number, times eight, plus how often a term occurs in it.
const (
	countBits = 3
	maxCount  = 1<<countBits - 1
)

// postings say which entries hold each term. Those of a snapshot are searched
// where they lie, and only the ones added since are in a map.
type postings struct {
	// ends has two uint32s for each term: where it ends in terms, and where its list ends in lists.
	ends  []byte
	terms string // in order
	lists []byte // a uvarint for each posting, with its number counted from the one before

	added    map[string]*[]uint32
	initials [256][]string // the keys of added, by first byte
}

const endsSize = 8

func (p *postings) stored() int { return len(p.ends) / endsSize }

// at returns the i-th stored term and its list.
func (p *postings) at(i int) (term string, list []byte) {
	var termStart, listStart uint32
	if i > 0 {
		termStart, listStart = p.endsOf(i - 1)
	}
	termEnd, listEnd := p.endsOf(i)
	return p.terms[termStart:termEnd], p.lists[listStart:listEnd]
}

func (p *postings) endsOf(i int) (term, list uint32) {
	return order.Uint32(p.ends[i*endsSize:]), order.Uint32(p.ends[i*endsSize+4:])
}

// seek returns the place of the first stored term that does not sort before term.
func (p *postings) seek(term string) int {
	return sort.Search(p.stored(), func(i int) bool {
		stored, _ := p.at(i)
		return stored >= term
	})
}

func (p *postings) storedList(term string) []byte {
	if i := p.seek(term); i < p.stored() {
		if stored, list := p.at(i); stored == term {
			return list
		}
	}
	return nil
}

func (p *postings) has(term string) bool { return p.added[term] != nil || p.storedList(term) != nil }

// add takes numbers in rising order.
func (p *postings) add(term string, number, count int) {
	list := p.added[term]
	if list == nil {
		term, list = strings.Clone(term), new([]uint32) // The term may be a piece of a long text.
		p.added[term], p.initials[term[0]] = list, append(p.initials[term[0]], term)
	}
	*list = append(*list, uint32(number<<countBits|min(count, maxCount)))
}

// withPrefix yields the terms that start with prefix, which is not empty. One may come twice.
func (p *postings) withPrefix(prefix string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := p.seek(prefix); i < p.stored(); i++ {
			term, _ := p.at(i)
			if !strings.HasPrefix(term, prefix) {
				break
			}
			if !yield(term) {
				return
			}
		}
		for _, term := range p.initials[prefix[0]] {
			if strings.HasPrefix(term, prefix) && !yield(term) {
				return
			}
		}
	}
}

// matches yields the entries that hold term, in order, and how often.
func (x *Index) matches(term string) iter.Seq2[int, int] {
	return x.decodeList(x.postings.storedList(term), x.postings.added[term])
}

func (x *Index) decodeList(stored []byte, added *[]uint32) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for number, size := uint64(0), uint64(x.size()); len(stored) > 0; {
			posting, width := binary.Uvarint(stored)
			if number += posting >> countBits; width <= 0 || number >= size {
				break
			}
			if stored = stored[width:]; !yield(int(number), int(posting&maxCount)) {
				return
			}
		}
		if added == nil {
			return
		}
		for _, posting := range *added {
			if !yield(int(posting>>countBits), int(posting&maxCount)) {
				return
			}
		}
	}
}
