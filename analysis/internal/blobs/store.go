package blobs

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"
	"unsafe"

	"github.com/ctx-lsp/ctx-lsp/analysis/internal/flat"
	"github.com/ctx-lsp/ctx-lsp/internal/atomicfile"
)

const (
	// maxSegments bounds the files that a reader opens.
	maxSegments = 8
	// A store may hold spareFactor times what is in use, and at least minSpare
	// bytes, for other branches and work trees.
	spareFactor = 4
	minSpare    = 32 << 20
)

// Store makes sure that a folder holds the records that are in use: those that were
// read from it, and those that were made afresh. Record sizes must be multiples of 8.
// When the folder outgrows its bound, only these stay.
func Store(dir string, read, made []Blob) error {
	view := Open(dir)
	defer view.Close()
	inUse := slices.Concat(read, made)
	var keep []Blob
	var replaced []segment
	if view.size() > max(minSpare, spareFactor*sizeOf(inUse)) {
		keep, replaced = inUse, view.segments
	} else {
		keep = slices.Concat(
			slices.DeleteFunc(slices.Clone(read), func(b Blob) bool { return view.lists(b.Key) }),
			slices.DeleteFunc(slices.Clone(made), func(b Blob) bool { return view.Get(b.Key) != nil }))
		if len(keep) == 0 {
			return nil
		}
		replaced = view.worthMerging()
		for _, s := range replaced {
			keep = s.appendAll(keep)
		}
	}
	if err := writeSegment(dir, keep); err != nil {
		return err
	}
	for _, s := range replaced {
		_ = os.Remove(s.path) // another process may have merged it too
	}
	return nil
}

func sizeOf(blobs []Blob) (size int) {
	for _, b := range blobs {
		size += len(b.Data)
	}
	return size
}

func (v *View) size() (size int) {
	for _, s := range v.segments {
		size += len(s.data)
	}
	return size
}

// worthMerging returns the small segments once there are too many. A segment
// that outweighs all smaller ones is left alone, so an edit does not copy a project.
func (v *View) worthMerging() []segment {
	if len(v.segments) < maxSegments {
		return nil
	}
	small, rest := v.segments, v.size()
	for len(small) > maxSegments/2 && 2*len(small[0].data) > rest {
		small, rest = small[1:], rest-len(small[0].data)
	}
	return small
}

func (s *segment) appendAll(blobs []Blob) []Blob {
	for i := range s.table {
		if data := s.read(&s.table[i]); data != nil {
			blobs = append(blobs, Blob{s.table[i].key, data})
		}
	}
	return blobs
}

func writeSegment(dir string, blobs []Blob) error {
	slices.SortFunc(blobs, func(a, b Blob) int { return compareKeys(a.Key, b.Key) })
	blobs = slices.CompactFunc(blobs, func(a, b Blob) bool { return a.Key == b.Key })
	table := make([]entry, len(blobs))
	offset := uint64(flat.Overhead + len(table)*int(unsafe.Sizeof(entry{})))
	for i, b := range blobs {
		table[i] = entry{b.Key, offset, uint64(len(b.Data)), checksum(b)}
		offset += uint64(len(b.Data))
	}
	parts := [][]byte{flat.Encode(func(c *flat.Codec) { flat.Slice(c, &table) })}
	for _, b := range blobs {
		parts = append(parts, b.Data)
	}
	// Nothing is synced: what a crash tears fails its checksum.
	return atomicfile.Write(filepath.Join(dir, rand.Text()+segmentSuffix), parts...)
}
