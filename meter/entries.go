package meter

import (
	"crypto/rand"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"time"
)

// Kinds of entries that expire. A value is the time of expiry in Unix milliseconds, then JSON.
const (
	holdEntries  = "hold"
	raiseEntries = "raise"
	alertEntries = "alert"
)

type timedEntries[T any] struct {
	live map[string]T
	// changes starts with the deletion of what has expired, so writers clean up as they go.
	changes map[string][]byte
}

func readTimed[T any](tx Tx, kind string, now time.Time) (timedEntries[T], error) {
	stored, err := tx.Entries(kind)
	entries := timedEntries[T]{live: make(map[string]T, len(stored)), changes: map[string][]byte{}}
	for key, data := range stored {
		expires, size := binary.Varint(data)
		if size <= 0 || expires <= now.UnixMilli() {
			entries.changes[key] = nil
			continue
		}
		var value T
		if err := json.Unmarshal(data[size:], &value); err != nil {
			return entries, fmt.Errorf("reading a %s in the ledger: %w", kind, err)
		}
		entries.live[key] = value
	}
	return entries, err
}

func timedValue(expires time.Time, value any) []byte {
	data, _ := json.Marshal(value) // The callers' types always encode.
	return append(binary.AppendVarint(nil, expires.UnixMilli()), data...)
}

func newKey() string { return rand.Text()[:16] }
