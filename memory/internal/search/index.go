// Package search finds memories by their words, their meaning and the code
// they name. It holds an inverted index in memory and knows nothing of storage.
package search

import (
	"encoding/binary"
	"hash/fnv"
	"iter"
	"strings"
)

// Doc is what the index needs to know of a memory.
type Doc struct {
	ID, Text, Author, Session string
	// Keys are looked up verbatim by [Index.WithKey]; they must not start with a letter.
	Keys []string
	// Names are symbols and paths that the memory is about, named in Text or not.
	Names []string
	Facts
}

// Facts are the parts of a Doc that can change without indexing it again.
type Facts struct {
	Time, LastUsed int64 // Unix seconds
	// Gist is equal for memories that say the same.
	Gist uint64
	// Standing scales every score; 1 is neutral.
	Standing float32
	// Class is a bit that a query must have in its mask to see the memory.
	Class uint8
}

// entry has no pointers, so that a large index costs the collector nothing.
type entry struct {
	Facts
	content uint64 // a hash of all that was indexed
	session uint32 // a hash; 0 for none
	idEnd   uint32 // the ID ends here in Index.ids, and starts where the one before ends
	length  uint16
	mass    uint16 // the salience of its distinct words, in tenths
	asks    bool
}

// Index is not safe for concurrent use.
type Index struct {
	entries []entry // Class is 0 in removed ones.
	ids     []byte
	// postings maps a term to little-endian uint32s: an entry's number, times
	// eight, plus how often the term occurs in it.
	postings    map[string][]byte
	numbers     map[string]int // built on demand from ids
	lookups     int
	initials    *[256][]string // the terms by first byte, built on demand
	live        int
	totalLength int
}

const (
	countBits = 3
	maxCount  = 1<<countBits - 1
)

// New returns an empty index.
func New() *Index { return &Index{postings: map[string][]byte{}} }

// Len returns the number of memories.
func (x *Index) Len() int { return x.live }

// Put adds memories, or brings them up to date. No two may have the same ID.
func (x *Index) Put(docs ...Doc) {
	var fresh []Doc
	for _, doc := range docs {
		if number, ok := x.number(doc.ID); ok && x.entries[number].content == doc.content() {
			x.entries[number].Facts = doc.Facts
			continue
		}
		x.Remove(doc.ID)
		fresh = append(fresh, doc)
	}
	for _, doc := range fresh {
		x.add(doc)
	}
}

func (d Doc) content() uint64 {
	return Hash(d.Text, d.Author, d.Session, strings.Join(d.Keys, "\n"), strings.Join(d.Names, "\n"))
}

func (x *Index) add(doc Doc) {
	counts, length, mass := analyze(doc)
	number := len(x.entries)
	for term, count := range counts {
		if x.initials != nil && x.postings[term] == nil {
			x.initials[term[0]] = append(x.initials[term[0]], term)
		}
		x.postings[term] = binary.LittleEndian.AppendUint32(x.postings[term], uint32(number<<countBits|min(count, maxCount)))
	}
	x.ids = append(x.ids, doc.ID...)
	added := entry{
		Facts: doc.Facts, content: doc.content(), idEnd: uint32(len(x.ids)),
		length: uint16(min(length, 1<<15)), mass: uint16(min(mass*10, 1<<15)),
		asks: strings.ContainsAny(doc.Text, "?？"),
	}
	if doc.Session != "" {
		added.session = uint32(Hash(doc.Session)) | 1
	}
	x.entries = append(x.entries, added)
	if x.numbers != nil {
		x.numbers[doc.ID] = number
	}
	x.live++
	x.totalLength += int(added.length)
}

// Remove hides a memory from searches. Its terms go at the next [Index.Encode].
func (x *Index) Remove(id string) {
	if number, ok := x.number(id); ok {
		x.entries[number].Class = 0
		x.live--
		x.totalLength -= int(x.entries[number].length)
		delete(x.numbers, id)
	}
}

// Has reports whether the index holds a memory.
func (x *Index) Has(id string) bool {
	_, ok := x.number(id)
	return ok
}

// number scans for the first few lookups, which is all that most processes make.
func (x *Index) number(id string) (int, bool) {
	const scansPerMap = 20
	if x.lookups++; x.numbers == nil && x.lookups > scansPerMap {
		x.numbers = make(map[string]int, len(x.entries))
		for number := range x.each(AnyClass) {
			x.numbers[string(x.id(number))] = number
		}
	}
	if x.numbers != nil {
		number, ok := x.numbers[id]
		return number, ok
	}
	for number := range x.each(AnyClass) {
		if string(x.id(number)) == id {
			return number, true
		}
	}
	return 0, false
}

// AnyClass is the mask that sees every memory.
const AnyClass = 0xff

// IDs yields the memories of the classes in mask, oldest entry first.
func (x *Index) IDs(mask uint8) iter.Seq2[string, Facts] {
	return func(yield func(string, Facts) bool) {
		for number := range x.each(mask) {
			if !yield(string(x.id(number)), x.entries[number].Facts) {
				return
			}
		}
	}
}

// WithGist returns the memories that have a gist.
func (x *Index) WithGist(gist uint64) []string {
	var ids []string
	for number := range x.each(AnyClass) {
		if x.entries[number].Gist == gist {
			ids = append(ids, string(x.id(number)))
		}
	}
	return ids
}

// WithKey returns the memories of the classes in mask that carry a key.
func (x *Index) WithKey(key string, mask uint8) []string {
	var ids []string
	for number := range x.matches(key) {
		if x.entries[number].Class&mask != 0 {
			ids = append(ids, string(x.id(number)))
		}
	}
	return ids
}

// Keys returns the keys that start with prefix and that a memory of the classes in mask carries, in no order.
func (x *Index) Keys(prefix string, mask uint8) []string {
	var keys []string
	for _, term := range x.startingWith(prefix[0]) {
		for number := range x.matches(term) {
			if x.entries[number].Class&mask != 0 && strings.HasPrefix(term, prefix) {
				keys = append(keys, term)
				break
			}
		}
	}
	return keys
}

func (x *Index) each(mask uint8) iter.Seq[int] {
	return func(yield func(int) bool) {
		for number := range x.entries {
			if x.entries[number].Class&mask != 0 && !yield(number) {
				return
			}
		}
	}
}

// matches yields the entries that hold term, and how often.
func (x *Index) matches(term string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for list := x.postings[term]; len(list) >= 4; list = list[4:] {
			posting := int(binary.LittleEndian.Uint32(list))
			if !yield(posting>>countBits, posting&maxCount) {
				return
			}
		}
	}
}

func (x *Index) id(number int) []byte {
	start := uint32(0)
	if number > 0 {
		start = x.entries[number-1].idEnd
	}
	return x.ids[start:x.entries[number].idEnd]
}

// Hash is a stable hash of some strings.
func Hash(parts ...string) uint64 {
	hash := fnv.New64a()
	for _, part := range parts {
		hash.Write([]byte(part))
		hash.Write([]byte{0})
	}
	return hash.Sum64()
}
