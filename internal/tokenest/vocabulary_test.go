package tokenest

import (
	"encoding/binary"
	"flag"
	"os"
	"testing"

	loader "github.com/pkoukk/tiktoken-go-loader"
)

var update = flag.Bool("update", false, "rewrite o200k.bin")

func TestTableMatchesVocabulary(t *testing.T) {
	ranks, err := loader.NewOfflineLoader().LoadTiktokenBpe("o200k_base.tiktoken")
	if err != nil {
		t.Fatal(err)
	}
	tokens := make([]string, len(ranks))
	for token, rank := range ranks {
		tokens[rank] = token
	}
	want := buildTable(tokens)
	if *update {
		if err := os.WriteFile("o200k.bin", want, 0o644); err != nil {
			t.Fatal(err)
		}
		return
	}
	if table != string(want) {
		t.Fatal("o200k.bin is stale; run go generate")
	}
	previous := uint32(0)
	for _, token := range tokens {
		rank := rankOf(token+"padding.", 0, len(token))
		if rank == noRank || rank <= previous {
			t.Fatalf("token %q has rank %d after %d", token, rank, previous)
		}
		previous = rank
	}
}

func buildTable(tokens []string) []byte {
	out := make([]byte, tokensStart+1) // offset 0 stays unused: it marks an empty slot
	for i := 0; i < slotsStart; i += 4 {
		binary.LittleEndian.PutUint32(out[i:], noRank)
	}
	for _, token := range tokens {
		rank := uint32(len(out) - tokensStart)
		out = append(out, byte(len(token)))
		out = append(out, token...)
		if len(token) == 2 {
			binary.LittleEndian.PutUint32(out[4*(int(token[0])<<8|int(token[1])):], rank)
			continue
		}
		slot, tag := hash(token, 0, len(token))
		for binary.LittleEndian.Uint32(out[slotsStart+4*slot:]) != 0 {
			slot = (slot + 1) % slotCount
		}
		binary.LittleEndian.PutUint32(out[slotsStart+4*slot:], tag<<rankBits|rank)
	}
	return out
}
