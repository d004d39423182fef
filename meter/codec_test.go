package meter

import (
	"encoding/binary"
	"encoding/hex"
	"hash/crc32"
	"testing"
	"time"
)

func sampleRecord() Record {
	return Record{
		ID: 7, Time: time.UnixMilli(1780000000123), Source: Logged, Latency: time.Second, Failed: true, Priced: true, Cost: 42,
		Labels: Labels{"s", "项目", "p", "a", "f", "t", "m", "fast", "d"},
		Usage:  Usage{1, 200, 30000, 4, 5}, Basis: Measured, Reasoning: Figure{3, Measured}, Split: Split{Code: {9, Estimated}},
	}
}

// Users' ledgers hold blocks like this one, so it must always decode.
func TestVersion1BlockStaysReadable(t *testing.T) {
	block, _ := hex.DecodeString("011173e9a1b9e79bae706166746d66617374640101060101010101040101070000000000000000f6a1a484ce67cd4201c801b0ea010405032ac0843d00000900000097327142")
	records, err := new(blockDecoder).appendAll(nil, block)
	if err != nil || len(records) != 1 || records[0] != sampleRecord() {
		t.Errorf("got %+v, %v; today it encodes as %x", records, err, encodeBlock([]Record{sampleRecord()}))
	}
}

func FuzzDecodeBlock(f *testing.F) {
	block := encodeBlock([]Record{sampleRecord(), {Time: beginning()}})
	f.Add(block[:len(block)-crc32.Size])
	f.Fuzz(func(t *testing.T, body []byte) {
		records, _ := new(blockDecoder).appendAll(nil, binary.LittleEndian.AppendUint32(body, crc32.ChecksumIEEE(body)))
		if len(records) > len(body) {
			t.Errorf("%d records from %d bytes", len(records), len(body))
		}
	})
}
