// Package blobs is a cache of immutable records, shared by processes without locks.
//
// Records lie in segment files, which are written under a temporary name and
// never change, so a reader sees a whole segment or none. Damage reads as a miss.
package blobs

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/edsrzf/mmap-go"
	"github.com/zeebo/xxh3"

	"github.com/ctx-lsp/ctx-lsp/analysis/internal/flat"
)

// A Key names a record by a hash of what it was made from.
type Key = xxh3.Uint128

// A Blob is a record and its key.
type Blob struct {
	Key  Key
	Data []byte
}

const segmentSuffix = ".seg"

// An entry is a row of the table at the start of a segment, which is sorted by key.
type entry struct {
	key          Key
	offset, size uint64
	checksum     uint64 // of the record and its key
}

func compareKeys(a, b Key) int {
	if a.Hi != b.Hi {
		return cmp.Compare(a.Hi, b.Hi)
	}
	return cmp.Compare(a.Lo, b.Lo)
}

func checksum(b Blob) uint64 { return xxh3.Hash(b.Data) ^ b.Key.Lo ^ b.Key.Hi }

type segment struct {
	path  string
	data  mmap.MMap
	table []entry
}

// A View reads the records that were stored when it was opened.
type View struct {
	segments []segment // largest first
}

// Open returns a view of the records in a folder, which need not exist.
func Open(dir string) *View {
	v := &View{}
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		if strings.HasSuffix(file.Name(), segmentSuffix) {
			s := segment{path: filepath.Join(dir, file.Name())}
			if s.data, _ = Map(s.path); s.data != nil {
				flat.Decode(s.data, func(c *flat.Codec) { flat.Slice(c, &s.table) })
			}
			v.segments = append(v.segments, s)
		}
	}
	slices.SortFunc(v.segments, func(a, b segment) int { return len(b.data) - len(a.data) })
	return v
}

// Map maps a file into memory for reading.
func Map(path string) (mmap.MMap, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return mmap.Map(file, mmap.RDONLY, 0)
}

// Close ends the view, and with it every record that it returned.
func (v *View) Close() {
	for _, s := range v.segments {
		if s.data != nil {
			_ = s.data.Unmap()
		}
	}
	v.segments = nil
}

// Get returns a record, which must not be changed, or nil.
func (v *View) Get(key Key) []byte {
	for _, s := range v.segments {
		if e := s.find(key); e != nil {
			if data := s.read(e); data != nil {
				return data
			}
		}
	}
	return nil
}

func (v *View) lists(key Key) bool {
	return slices.ContainsFunc(v.segments, func(s segment) bool { return s.find(key) != nil })
}

func (s *segment) find(key Key) *entry {
	if i, ok := slices.BinarySearchFunc(s.table, key, func(e entry, key Key) int { return compareKeys(e.key, key) }); ok {
		return &s.table[i]
	}
	return nil
}

func (s *segment) read(e *entry) []byte {
	if e.offset > uint64(len(s.data)) || e.size > uint64(len(s.data))-e.offset {
		return nil
	}
	if data := s.data[e.offset : e.offset+e.size : e.offset+e.size]; checksum(Blob{e.key, data}) == e.checksum {
		return data
	}
	return nil
}
