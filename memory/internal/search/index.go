// Package search finds memories by their words, their meaning and the code
// they name. It holds an inverted index in memory and knows nothing of storage.
package search

import (
	"hash/fnv"
	"iter"
	"math/bits"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/ctx-lsp/ctx-lsp/internal/parallel"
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
	Time int64 // Unix seconds
	// Gist is equal for memories that say the same.
	Gist uint64
	// Standing scales every score; 1 is neutral.
	Standing float32
	// Class is a bit that a query must have in its mask to see the memory.
	Class uint8
}

// AnyClass is the mask that sees every memory.
const AnyClass = 0xff

// Index is not safe for concurrent use.
type Index struct {
	entries  []byte // an [entry] for each number
	ids      []byte
	postings postings
	// slots is a hash table from IDs to one more than their numbers, built on
	// demand. For 100,000 memories it takes a tenth of the time that a map does.
	slots       []int32
	live        int
	totalLength int
}

// New returns an empty index.
func New() *Index { return &Index{postings: postings{added: map[string]*[]uint32{}}} }

// Len returns the number of memories.
func (x *Index) Len() int { return x.live }

// size counts the removed entries too.
func (x *Index) size() int { return len(x.entries) / entrySize }

func (x *Index) entry(number int) *entry { return (*entry)(x.entries[number*entrySize:]) }

func (x *Index) id(number int) []byte {
	start := 0
	if number > 0 {
		start = x.entry(number - 1).idEnd()
	}
	return x.ids[start:x.entry(number).idEnd()]
}

// Put adds memories, or brings them up to date. No two may have the same ID.
func (x *Index) Put(docs ...Doc) {
	const batch = 1024 // bounds the terms that wait to be added
	for docs := range slices.Chunk(docs, batch) {
		var fresh []*Doc
		for i, doc := range docs {
			if number, ok := x.number(doc.ID); ok && x.entry(number).content() == doc.content() {
				x.entry(number).setFacts(doc.Facts)
				continue
			}
			x.Remove(doc.ID)
			fresh = append(fresh, &docs[i])
		}
		counts, entries := make([]map[string]int, len(fresh)), make([]entry, len(fresh))
		parallel.For(len(fresh), func(i int) { counts[i], entries[i] = analyze(*fresh[i]) })
		for i, doc := range fresh {
			x.add(doc.ID, entries[i], counts[i])
		}
	}
}

func (d Doc) content() uint32 {
	return uint32(Hash(d.Text, d.Author, d.Session, strings.Join(d.Keys, "\n"), strings.Join(d.Names, "\n")))
}

func (d Doc) asks() bool { return strings.ContainsAny(d.Text, "?？") }

func (x *Index) add(id string, e entry, counts map[string]int) {
	number := x.size()
	for term, count := range counts {
		x.postings.add(term, number, count)
	}
	x.ids = append(x.ids, id...)
	e.setIDEnd(len(x.ids))
	x.entries = append(x.entries, e[:]...)
	x.live++
	x.totalLength += e.length()
	if x.isCrowded() {
		x.slots = nil
	} else {
		x.place(number)
	}
}

// Remove hides a memory from searches. Its terms go at the next [Index.Encode].
func (x *Index) Remove(id string) {
	if number, ok := x.number(id); ok {
		x.entry(number)[classAt] = 0
		x.live--
		x.totalLength -= x.entry(number).length()
	}
}

// Has reports whether the index holds a memory.
func (x *Index) Has(id string) bool {
	_, ok := x.number(id)
	return ok
}

func (x *Index) number(id string) (int, bool) {
	if x.slots == nil {
		x.slots = make([]int32, 1<<bits.Len(uint(2*x.size())))
		for number := range x.each(AnyClass) {
			x.place(number)
		}
	}
	for slot := x.slot(xxh3.HashString(id)); x.slots[slot] != 0; slot = x.slot(slot + 1) {
		if number := int(x.slots[slot] - 1); x.entry(number).class() != 0 && string(x.id(number)) == id {
			return number, true
		}
	}
	return 0, false
}

func (x *Index) place(number int) {
	slot := x.slot(xxh3.Hash(x.id(number)))
	for x.slots[slot] != 0 {
		slot = x.slot(slot + 1)
	}
	x.slots[slot] = int32(number + 1)
}

func (x *Index) slot(hash uint64) uint64 { return hash & uint64(len(x.slots)-1) }

func (x *Index) isCrowded() bool { return 4*x.size() > 3*len(x.slots) }

// IDs yields the memories of the classes in mask, oldest entry first.
func (x *Index) IDs(mask uint8) iter.Seq2[string, Facts] {
	return func(yield func(string, Facts) bool) {
		for number := range x.each(mask) {
			if !yield(string(x.id(number)), x.entry(number).facts()) {
				return
			}
		}
	}
}

// WithGist returns the memories that have a gist.
func (x *Index) WithGist(gist uint64) []string {
	var ids []string
	for number := range x.each(AnyClass) {
		if x.entry(number).gist() == gist {
			ids = append(ids, string(x.id(number)))
		}
	}
	return ids
}

// WithKey returns the memories of the classes in mask that carry a key.
func (x *Index) WithKey(key string, mask uint8) []string {
	var ids []string
	for number := range x.matches(key) {
		if x.entry(number).class()&mask != 0 {
			ids = append(ids, string(x.id(number)))
		}
	}
	return ids
}

// Keys returns, in order, the keys that start with prefix and that a memory of the classes in mask carries.
func (x *Index) Keys(prefix string, mask uint8) []string {
	var keys []string
	for key := range x.postings.withPrefix(prefix) {
		for number := range x.matches(key) {
			if x.entry(number).class()&mask != 0 {
				keys = append(keys, key)
				break
			}
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

func (x *Index) each(mask uint8) iter.Seq[int] {
	return func(yield func(int) bool) {
		for number := range x.size() {
			if x.entry(number).class()&mask != 0 && !yield(number) {
				return
			}
		}
	}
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
