package analysis

import (
	"sync/atomic"

	"github.com/ctx-lsp/ctx-lsp/analysis/internal/link"
)

// A targetSet holds the targets of some edges, and others besides. It lets a scan
// pass over most files. Neighbouring symbols share a bit, since they are used together.
type targetSet [32]uint64

func (t *targetSet) add(id SymbolID) {
	const neighbours = 8
	bit := int(id/neighbours) % (64 * len(t))
	t[bit/64] |= 1 << (bit % 64)
}

func (t *targetSet) meets(other *targetSet) bool {
	var shared uint64
	for i := range t {
		shared |= t[i] & other[i]
	}
	return shared != 0
}

// A userIndex lists, for each target, the files with an edge into it. A large
// project fills the target sets, so a process that scans often builds one. It
// outlives its snapshot: it holds for each file whose links are still the same.
type userIndex struct {
	links []*links
	// The files of a bucket are files[starts[bucket]:starts[bucket+1]].
	starts, files []int32
}

// recentUsers is shared by all snapshots of a map.
type recentUsers struct {
	index atomic.Pointer[userIndex]
	// unaided counts the files that were judged without the index since it was built.
	unaided  atomic.Int64
	building atomic.Bool
}

// scansPerUserIndex is what building the index costs, and more than a single command makes.
const scansPerUserIndex = 20

// bucket is a symbol's own, or one that an unresolved name shares with a symbol.
func (x *userIndex) bucket(target SymbolID) int { return int(target % SymbolID(len(x.starts)-1)) }

func newUserIndex(fileLinks []*links, idCount int) *userIndex {
	x := &userIndex{links: fileLinks, starts: make([]int32, idCount+1)}
	lastUser := make([]int32, idCount)
	eachUse := func(visit func(bucket int, file int32)) {
		clear(lastUser)
		for i, l := range fileLinks {
			for _, e := range l.Edges {
				if bucket := x.bucket(e.To); lastUser[bucket] != int32(i)+1 {
					lastUser[bucket] = int32(i) + 1
					visit(bucket, int32(i))
				}
			}
		}
	}
	eachUse(func(bucket int, _ int32) { x.starts[bucket]++ })
	for i := range idCount {
		x.starts[i+1] += x.starts[i]
	}
	x.files = make([]int32, x.starts[idCount])
	eachUse(func(bucket int, file int32) {
		x.starts[bucket]--
		x.files[x.starts[bucket]] = file
	})
	return x
}

// eachPossibleUser visits, in order, the files that may have an edge into one
// of the targets, which are symbols or the names of unresolved calls.
func (s *Snapshot) eachPossibleUser(targets []SymbolID, visit func(*file, []link.Edge)) {
	fileLinks, index := s.allLinks(), s.users.index.Load()
	var set targetSet
	listed := make([]bool, len(fileLinks))
	for _, target := range targets {
		set.add(target)
		if index == nil {
			continue
		}
		bucket := index.bucket(target)
		for _, file := range index.files[index.starts[bucket]:index.starts[bucket+1]] {
			if int(file) < len(listed) {
				listed[file] = true
			}
		}
	}
	unaided := 0
	for i, l := range fileLinks {
		if index == nil || i >= len(index.links) || index.links[i] != l {
			listed[i] = l.targets.meets(&set)
			unaided++
		}
		if listed[i] {
			visit(s.files[i], l.Edges)
		}
	}
	s.indexUsersIfDue(unaided)
}

func (s *Snapshot) indexUsersIfDue(unaided int) {
	due := s.users.unaided.Add(int64(unaided)) > int64(scansPerUserIndex*len(s.files))
	if due && s.users.building.CompareAndSwap(false, true) {
		go func() {
			defer s.users.building.Store(false)
			s.users.index.Store(newUserIndex(s.allLinks(), s.idCount))
			s.users.unaided.Store(0)
		}()
	}
}
