package search

import (
	"encoding/binary"
	"hash/crc32"
	"maps"
	"slices"

	"github.com/ctx-lsp/ctx-lsp/internal/lexicon"
)

// A snapshot is a checksum, a version, a revision and the sections below. Each
// section is its size, the size of some room to grow into, its bytes and that room.
//
// format must grow with any change to this layout, or to what analyze or a Doc's maker yields.
const format = 5

const (
	entriesSection = iota
	idsSection
	endsSection
	termsSection
	listsSection
	sectionCount
)

const headerSize = 16

// Encode returns the index, without any trace of removed memories, marked with a revision of the caller's.
func (x *Index) Encode(revision int64) []byte {
	entries, ids := make([]byte, 0, len(x.entries)), make([]byte, 0, len(x.ids))
	renumbered := slices.Repeat([]int32{-1}, x.size())
	for number := range x.each(AnyClass) {
		renumbered[number] = int32(len(entries) / entrySize)
		kept := *x.entry(number)
		ids = append(ids, x.id(number)...)
		kept.setIDEnd(len(ids))
		entries = append(entries, kept[:]...)
	}
	ends, terms, lists := x.encodePostings(renumbered)

	sections := [sectionCount][]byte{entries, ids, ends, terms, lists}
	// Without the room, a process would copy all entries to add the first.
	room := [sectionCount]int{entriesSection: len(entries) / 64, idsSection: len(ids) / 64}
	size := headerSize
	for i, section := range sections {
		size += 8 + len(section) + room[i]
	}
	out := order.AppendUint32(make([]byte, 4, size), lexicon.Version()+format)
	out = order.AppendUint64(out, uint64(revision))
	for i, section := range sections {
		out = order.AppendUint32(order.AppendUint32(out, uint32(len(section))), uint32(room[i]))
		out = append(append(out, section...), make([]byte, room[i])...)
	}
	order.PutUint32(out, crc32.ChecksumIEEE(out[4:]))
	return out
}

// encodePostings merges the stored and the added ones, and leaves out the entries numbered -1.
func (x *Index) encodePostings(renumbered []int32) (ends, terms, lists []byte) {
	p := &x.postings
	ends, terms, lists = make([]byte, 0, 2*len(p.ends)), make([]byte, 0, 2*len(p.terms)), make([]byte, 0, 2*len(p.lists))
	write := func(term string, stored []byte, added *[]uint32) {
		start, previous := len(lists), int32(0)
		for number, count := range x.decodeList(stored, added) {
			if now := renumbered[number]; now >= 0 {
				lists, previous = binary.AppendUvarint(lists, uint64(now-previous)<<countBits|uint64(count)), now
			}
		}
		if len(lists) > start {
			terms = append(terms, term...)
			ends = order.AppendUint32(order.AppendUint32(ends, uint32(len(terms))), uint32(len(lists)))
		}
	}
	fresh := slices.Sorted(maps.Keys(p.added))
	for i := range p.stored() {
		term, list := p.at(i)
		var added *[]uint32
		for ; len(fresh) > 0 && fresh[0] <= term; fresh = fresh[1:] {
			if fresh[0] == term {
				added = p.added[term]
			} else {
				write(fresh[0], nil, p.added[fresh[0]])
			}
		}
		write(term, list, added)
	}
	for _, term := range fresh {
		write(term, nil, p.added[term])
	}
	return ends, terms, lists
}

// Decode returns the index in data, which it takes over, and its revision.
// Damaged data, or that of another release, gives an empty index and revision 0.
func Decode(data []byte) (*Index, int64) {
	if len(data) < headerSize || order.Uint32(data) != crc32.ChecksumIEEE(data[4:]) || order.Uint32(data[4:]) != lexicon.Version()+format {
		return New(), 0
	}
	var sections [sectionCount][]byte
	rest := data[headerSize:]
	for i := range sections {
		if len(rest) < 8 {
			return New(), 0
		}
		end := 8 + int64(order.Uint32(rest))
		roomEnd := end + int64(order.Uint32(rest[4:]))
		if roomEnd > int64(len(rest)) {
			return New(), 0
		}
		sections[i], rest = rest[8:end:roomEnd], rest[roomEnd:]
	}
	x := New()
	x.entries, x.ids = sections[entriesSection], sections[idsSection]
	x.postings.ends, x.postings.terms, x.postings.lists = sections[endsSection], string(sections[termsSection]), sections[listsSection]
	if !x.countEntries() || !x.postings.isSound() {
		return New(), 0
	}
	return x, int64(order.Uint64(data[8:]))
}

// countEntries sets the totals, and reports whether each entry has an ID.
func (x *Index) countEntries() bool {
	idEnd := 0
	for number := range x.size() {
		e := x.entry(number)
		if e.idEnd() < idEnd || e.class() == 0 {
			return false
		}
		idEnd, x.totalLength = e.idEnd(), x.totalLength+e.length()
	}
	x.live = x.size()
	return idEnd == len(x.ids) && len(x.entries)%entrySize == 0
}

// isSound reports whether each term and list lies within its section.
func (p *postings) isSound() bool {
	var termEnd, listEnd uint32
	for i := range p.stored() {
		term, list := p.endsOf(i)
		if term <= termEnd || list <= listEnd {
			return false
		}
		termEnd, listEnd = term, list
	}
	return int(termEnd) == len(p.terms) && int(listEnd) == len(p.lists)
}
