package memory

import (
	"encoding/base32"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/memory/internal/search"
)

const (
	idLength   = 10
	idAlphabet = "0123456789abcdefghjkmnpqrstvwxyz"
)

func idOf(bits uint64) string {
	// FNV's high bits barely depend on the last bytes that it hashed.
	bits = rand.NewPCG(bits, 0).Uint64()
	return base32.NewEncoding(idAlphabet).EncodeToString(binary.BigEndian.AppendUint64(nil, bits))[:idLength]
}

func isID(text string) bool { return len(text) == idLength && strings.Trim(text, idAlphabet) == "" }

func holds(memories []Memory, id string) bool {
	return slices.ContainsFunc(memories, func(m Memory) bool { return m.ID == id })
}

func hitIDs(hits []search.Hit) []string {
	ids := make([]string, len(hits))
	for i, hit := range hits {
		ids[i] = hit.ID
	}
	return ids
}
