package search

import (
	"encoding/binary"
	"hash/crc32"
	"math"

	"github.com/ctx-lsp/ctx-lsp/internal/lexicon"
)

// format must grow with any change to the layout below, or to what analyze or a Doc's maker yields.
const format = 3

const (
	headerSize = 24
	entrySize  = 50
)

var order = binary.LittleEndian

// Encode returns the index, without any trace of removed memories, marked with a revision of the caller's.
func (x *Index) Encode(revision int64) []byte {
	out := order.AppendUint32(make([]byte, 4, headerSize+len(x.entries)*200), lexicon.Version()+format)
	out = order.AppendUint64(out, uint64(revision))
	out = order.AppendUint32(out, uint32(x.live))
	out = order.AppendUint32(out, uint32(len(x.postings)))
	renumbered := make([]int, len(x.entries))
	var ids []byte
	count := 0
	for number := range x.each(AnyClass) {
		ids = append(ids, x.id(number)...)
		out = x.entries[number].append(out, len(ids))
		renumbered[number] = count
		count++
	}
	out = append(out, ids...)
	var list []byte
	for term := range x.postings {
		list = list[:0]
		for number, count := range x.matches(term) {
			if x.entries[number].Class != 0 {
				list = order.AppendUint32(list, uint32(renumbered[number]<<countBits|count))
			}
		}
		if len(list) > 0 {
			out = order.AppendUint32(order.AppendUint32(out, uint32(len(term))), uint32(len(list)))
			out = append(append(out, term...), list...)
		}
	}
	order.PutUint32(out, crc32.ChecksumIEEE(out[4:]))
	return out
}

// Decode returns the index in data, which it keeps using, and its revision.
// Damaged data, or that of another release, gives an empty index and revision 0.
func Decode(data []byte) (*Index, int64) {
	if len(data) < headerSize || order.Uint32(data) != crc32.ChecksumIEEE(data[4:]) || order.Uint32(data[4:]) != lexicon.Version()+format {
		return New(), 0
	}
	revision, count := int64(order.Uint64(data[8:])), int(order.Uint32(data[16:]))
	x := &Index{
		entries:  make([]entry, count, count+count/16+16),
		postings: make(map[string][]byte, order.Uint32(data[20:])),
		live:     count,
	}
	data = data[headerSize:]
	idsEnd := 0
	for i := range x.entries {
		x.entries[i], data = readEntry(data), data[entrySize:]
		x.totalLength += int(x.entries[i].length)
		idsEnd = int(x.entries[i].idEnd)
	}
	// The capacities are cut so that an append copies, and spares what follows.
	x.ids, data = data[:idsEnd:idsEnd], data[idsEnd:]
	for len(data) > 0 {
		termEnd := 8 + order.Uint32(data)
		end := termEnd + order.Uint32(data[4:])
		x.postings[string(data[8:termEnd])], data = data[termEnd:end:end], data[end:]
	}
	return x, revision
}

func (e entry) append(out []byte, idEnd int) []byte {
	for _, field := range [...]uint64{uint64(e.Time), uint64(e.LastUsed), e.Gist, e.content} {
		out = order.AppendUint64(out, field)
	}
	for _, field := range [...]uint32{math.Float32bits(e.Standing), e.session, uint32(idEnd)} {
		out = order.AppendUint32(out, field)
	}
	out = order.AppendUint16(order.AppendUint16(out, e.length), e.mass)
	if e.asks {
		return append(out, e.Class, 1)
	}
	return append(out, e.Class, 0)
}

func readEntry(data []byte) entry {
	return entry{
		Facts: Facts{
			Time: int64(order.Uint64(data)), LastUsed: int64(order.Uint64(data[8:])), Gist: order.Uint64(data[16:]),
			Standing: math.Float32frombits(order.Uint32(data[32:])), Class: data[48],
		},
		content: order.Uint64(data[24:]), session: order.Uint32(data[36:]), idEnd: order.Uint32(data[40:]),
		length: order.Uint16(data[44:]), mass: order.Uint16(data[46:]), asks: data[49] == 1,
	}
}
