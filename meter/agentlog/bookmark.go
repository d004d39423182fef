package agentlog

import (
	"encoding/binary"
	"encoding/json"

	"github.com/klauspost/compress/snappy"
)

// bookmarkVersion changes with the saved state of any reader. A bookmark of
// another version is ignored, and its log read again, which is harmless.
const bookmarkVersion = 2

// bookmark says how far a log has been read.
type bookmark struct {
	// size and modified are the file's when it was last read to its end.
	size, modified int64
	offset         int64
	// tailSum is a checksum of the bytes before offset, which shows whether the file was rewritten.
	tailSum int64
	// torn is 1 if the file ends in part of a line.
	unreadable, unknown, torn int64
	state                     []byte
}

func (b *bookmark) numbers() [7]*int64 {
	return [...]*int64{&b.size, &b.modified, &b.offset, &b.tailSum, &b.unreadable, &b.unknown, &b.torn}
}

func (b *bookmark) encode() []byte {
	data := append(make([]byte, 0, 48+len(b.state)), bookmarkVersion)
	for _, n := range b.numbers() {
		data = binary.AppendVarint(data, *n)
	}
	return append(data, b.state...)
}

// saveState compresses, because SQLite spends a page of its own on a row of over 1,000 bytes.
func saveState(p parser) []byte {
	state, _ := json.Marshal(p) // Should it fail, the log is read afresh next time.
	return snappy.Encode(nil, state)
}

func loadState(data []byte, p parser) error {
	const maxState = 1 << 20
	if size, err := snappy.DecodedLen(data); err != nil || size > maxState {
		return snappy.ErrCorrupt
	}
	state, err := snappy.Decode(nil, data)
	if err != nil {
		return err
	}
	return json.Unmarshal(state, p)
}

// decodeBookmark returns the zero bookmark for anything that it cannot use.
func decodeBookmark(data []byte) (b bookmark) {
	if len(data) == 0 || data[0] != bookmarkVersion {
		return bookmark{}
	}
	b.state = data[1:]
	for _, n := range b.numbers() {
		value, size := binary.Varint(b.state)
		if size <= 0 {
			return bookmark{}
		}
		*n, b.state = value, b.state[size:]
	}
	return b
}
