package meter

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math/bits"
	"time"
)

// A block packs records for the SQL ledgers. Numbers are varints.
//
//	version byte
//	size of the label text, then the text
//	number of label sets, then nine lengths for each
//	number of records, then for each: ID (8 bytes), label set, time since
//	  the record before, flags, and the numbers that appendRecord lists
//	CRC-32 of all the above (4 bytes)
//
// Blocks are users' data: a change needs a new version, and old ones must stay readable.
const blockVersion = 1

var errBadBlock = errors.New("a block of usage records cannot be decoded")

const (
	flagFailed = 1 << iota
	flagRetry
	flagPriced
	flagBits = iota // two bits each follow: Source, Basis, Reasoning, and the parts of Split
)

func (l *Labels) fields() [9]*string {
	return [...]*string{&l.Session, &l.Project, &l.Person, &l.Agent, &l.Feature, &l.Task, &l.Model, &l.Tier, &l.DowngradedFrom}
}

func encodeBlock(records []Record) []byte {
	var text, lengths []byte
	body := make([]byte, 0, 64*len(records))
	sets := map[Labels]int{}
	set, previous := 0, int64(0)
	for i := range records {
		r := &records[i]
		if i == 0 || r.Labels != records[i-1].Labels {
			var known bool
			if set, known = sets[r.Labels]; !known {
				set = len(sets)
				sets[r.Labels] = set
				for _, field := range r.fields() {
					text = append(text, *field...)
					lengths = binary.AppendUvarint(lengths, uint64(len(*field)))
				}
			}
		}
		body = appendRecord(body, r, set, previous)
		previous = r.Time.UnixMilli()
	}
	out := append(make([]byte, 0, 32+len(text)+len(lengths)+len(body)), blockVersion)
	out = append(binary.AppendUvarint(out, uint64(len(text))), text...)
	out = append(binary.AppendUvarint(out, uint64(len(sets))), lengths...)
	out = append(binary.AppendUvarint(out, uint64(len(records))), body...)
	return binary.LittleEndian.AppendUint32(out, crc32.ChecksumIEEE(out))
}

func appendRecord(out []byte, r *Record, set int, previous int64) []byte {
	flags := int64(r.Source&3) | int64(r.Basis&3)<<2 | int64(r.Reasoning.Basis&3)<<4
	for part, figure := range r.Split {
		flags |= int64(figure.Basis&3) << (6 + 2*part)
	}
	flags <<= flagBits
	for bit, isSet := range [flagBits]bool{r.Failed, r.Retry, r.Priced} {
		if isSet {
			flags |= 1 << bit
		}
	}
	out = binary.LittleEndian.AppendUint64(out, uint64(r.ID))
	out = binary.AppendUvarint(out, uint64(set))
	out = binary.AppendVarint(out, r.Time.UnixMilli()-previous)
	u := r.Usage
	for _, n := range [...]int64{
		flags, u.Input, u.CacheRead, u.CacheWrite, u.CacheWriteHour, u.Output,
		r.Reasoning.Tokens, int64(r.Cost), r.Latency.Microseconds(),
	} {
		out = binary.AppendUvarint(out, uint64(n))
	}
	for _, figure := range r.Split {
		out = binary.AppendUvarint(out, uint64(figure.Tokens))
	}
	return out
}

// blockDecoder keeps its buffers from one block to the next.
type blockDecoder struct {
	data   []byte
	at     int
	sets   []Labels
	record Record
}

func (d *blockDecoder) decode(block []byte, visit func(*Record)) error {
	end := len(block) - crc32.Size
	if end < 1 || block[0] != blockVersion || crc32.ChecksumIEEE(block[:end]) != binary.LittleEndian.Uint32(block[end:]) {
		return errBadBlock
	}
	d.data, d.at = block[:end], 1
	if !d.readLabels() {
		return errBadBlock
	}
	r, millis := &d.record, int64(0)
	for range d.number() {
		if d.at+8 > end {
			return errBadBlock
		}
		r.ID = RequestID(binary.LittleEndian.Uint64(d.data[d.at:]))
		d.at += 8
		var n [11 + partCount]int64
		d.numbers(n[:])
		if uint64(n[0]) >= uint64(len(d.sets)) || d.at > end {
			return errBadBlock
		}
		r.Labels = d.sets[n[0]]
		millis += int64(uint64(n[1])>>1) ^ -(n[1] & 1)
		r.Time = time.UnixMilli(millis)
		flags, bases := n[2], n[2]>>flagBits
		r.Failed, r.Retry, r.Priced = flags&flagFailed != 0, flags&flagRetry != 0, flags&flagPriced != 0
		r.Source, r.Basis = Source(bases&3), Basis(bases>>2&3)
		r.Usage = Usage{Input: n[3], CacheRead: n[4], CacheWrite: n[5], CacheWriteHour: n[6], Output: n[7]}
		r.Reasoning = Figure{Tokens: n[8], Basis: Basis(bases >> 4 & 3)}
		r.Cost, r.Latency = Money(n[9]), time.Duration(n[10])*time.Microsecond
		for part := range r.Split {
			r.Split[part] = Figure{Tokens: n[11+part], Basis: Basis(bases >> (6 + 2*part) & 3)}
		}
		visit(r)
	}
	return nil
}

// appendAll decodes a block onto the end of records.
func (d *blockDecoder) appendAll(records []Record, block []byte) ([]Record, error) {
	err := d.decode(block, func(r *Record) { records = append(records, *r) })
	return records, err
}

func (d *blockDecoder) readLabels() bool {
	size := d.number()
	if size < 0 || size > int64(len(d.data)-d.at) {
		return false
	}
	text := string(d.data[d.at : d.at+int(size)])
	d.at += int(size)
	d.sets = d.sets[:0]
	for i := range d.number() {
		var lengths [9]int64
		d.numbers(lengths[:])
		d.sets = append(d.sets, Labels{})
		for j, field := range d.sets[i].fields() {
			if uint64(lengths[j]) > uint64(len(text)) || d.at > len(d.data) {
				return false
			}
			*field, text = text[:lengths[j]], text[lengths[j]:]
		}
	}
	return true
}

func (d *blockDecoder) number() int64 {
	var n [1]int64
	d.numbers(n[:])
	return n[0]
}

// numbers fills out with varints. Running off the end leaves d.at beyond it.
func (d *blockDecoder) numbers(out []int64) {
	data, at := d.data, d.at
	for i := range out {
		if at+8 <= len(data) {
			// Lengths vary too much to predict, so up to eight bytes are unpacked without a branch.
			word := binary.LittleEndian.Uint64(data[at:])
			if stops := ^word & 0x8080808080808080; stops != 0 {
				word &= (stops ^ (stops - 1)) & 0x7f7f7f7f7f7f7f7f
				word = word&0x007f007f007f007f | word&0x7f007f007f007f00>>1
				word = word&0x00003fff00003fff | word&0x3fff00003fff0000>>2
				out[i] = int64(word&0x0fffffff | word>>32<<28)
				at += bits.TrailingZeros64(stops)/8 + 1
				continue
			}
		}
		var n uint64
		for shift := uint(0); ; shift += 7 {
			if uint(at) >= uint(len(data)) {
				d.at = len(data) + 1
				return
			}
			b := data[at]
			at++
			n |= uint64(b&0x7f) << (shift & 63)
			if b < 0x80 {
				break
			}
		}
		out[i] = int64(n)
	}
	d.at = at
}
