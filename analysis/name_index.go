package analysis

import (
	"iter"
	"slices"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

// A nameIndex chains the definitions whose names hash alike, in the order of the files.
type nameIndex struct {
	first []int32 // by hash: a position in at, plus one
	next  []int32 // by position, likewise
	at    []place
}

// scansPerNameIndex is what building the index costs.
const scansPerNameIndex = 2

// possiblyNamed yields the visible definitions in source files that may have a name, in any spelling.
func (s *Snapshot) possiblyNamed(name string) iter.Seq2[*file, lang.DefID] {
	return func(yield func(*file, lang.DefID) bool) {
		if _, built := s.derived.names.peek(); !built && s.nameScans.Add(1) <= scansPerNameIndex {
			s.eachSourceDef(func(at place) bool { return yield(s.files[at.file], at.def) })
			return
		}
		x := s.derived.names.get(s.indexNames)
		for i := x.first[x.bucket(name)]; i != 0 && yield(s.files[x.at[i-1].file], x.at[i-1].def); i = x.next[i-1] {
		}
	}
}

func (s *Snapshot) eachSourceDef(visit func(place) bool) {
	for i, f := range s.files {
		for id := range f.visible() {
			if f.Language != nil && !visit(place{uint32(i), id}) {
				return
			}
		}
	}
}

func (s *Snapshot) indexNames() *nameIndex {
	x := &nameIndex{first: make([]int32, s.idCount+1), at: make([]place, 0, s.idCount)}
	s.eachSourceDef(func(at place) bool {
		x.at = append(x.at, at)
		return true
	})
	x.next = make([]int32, len(x.at))
	for i, at := range slices.Backward(x.at) {
		facts := &s.files[at.file].facts
		first := &x.first[x.bucket(facts.Text(facts.Defs[at.def].Name))]
		x.next[i], *first = *first, int32(i+1)
	}
	return x
}

// bucket is the same for all spellings that [nameQuery.matchName] takes for one name.
func (x *nameIndex) bucket(name string) int {
	var hash uint32
	for _, c := range []byte(name) {
		if c != '_' && c != '#' {
			hash = hash*31 + uint32(lower(c))
		}
	}
	return int(hash % uint32(len(x.first)))
}
