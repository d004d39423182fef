package wire

import (
	"bytes"
	"encoding/json"

	"github.com/ctx-lsp/ctx-lsp/internal/jsonlimit"
)

const (
	// maxSmall is the size up to which a value is kept whole. A usage takes a few hundred bytes.
	maxSmall = 4 << 10
	// bulkDepth reaches the reason why the last candidate of the last chunk ended.
	bulkDepth = 4
)

// withoutBulk keeps the small parts of a reply that is mostly embeddings, probabilities
// or chunks, since the usage is among them. Of a long array it keeps the last item.
func withoutBulk(data []byte) []byte {
	room := jsonlimit.MaxValues
	var trim func(value []byte, depth int) any
	trim = func(value []byte, depth int) any {
		if len(value) <= min(maxSmall, room) {
			room -= len(value)
			return json.RawMessage(value)
		}
		switch w := newWalker(value); {
		case depth == bulkDepth:
		case w.peek() == '[':
			var last []byte
			w.items(func() { last = w.raw() })
			return []any{trim(last, depth+1)}
		case w.peek() == '{':
			small := map[string]any{}
			w.members(func(key string) {
				if member := w.raw(); len(key) < room {
					room -= len(key) + 1
					small[key] = trim(member, depth+1)
				}
			})
			return small
		}
		return nil
	}
	text, _ := json.Marshal(trim(bytes.TrimSpace(data), 0)) // What is broken reads as nothing.
	return text
}
