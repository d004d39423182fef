package lsp

import (
	"math/rand/v2"
	"testing"

	"go.lsp.dev/protocol"
)

func TestOffsets(t *testing.T) {
	const text mapper = "a数🙂b\r\n\r\nc\rd\n"
	for p, want := range map[[2]uint32]int{
		{0, 0}: 0, {0, 2}: 4, {0, 3}: 4, {0, 4}: 8, {0, 5}: 9, {0, 99}: 9,
		{1, 0}: 11, {1, 1}: 11, {2, 1}: 14, {3, 0}: 15, {4, 0}: 17, {1 << 31, 5}: 17,
	} {
		if got := text.offset(protocol.Position{Line: p[0], Character: p[1]}); got != want {
			t.Errorf("%v: got %d, want %d", p, got, want)
		}
	}
}

func TestPositionsMatchAnEditorsCount(t *testing.T) {
	pieces := []struct {
		text  mapper
		units uint32 // none for a line end
	}{{"a", 1}, {"é", 1}, {"数", 1}, {"🙂", 2}, {"\ufeff", 1}, {"\n", 0}, {"\r\n", 0}}
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var text mapper
		var at protocol.Position
		want := map[int]protocol.Position{0: at}
		for range random.IntN(40) {
			piece := pieces[random.IntN(len(pieces))]
			text += piece.text
			if at.Character += piece.units; piece.units == 0 {
				at = protocol.Position{Line: at.Line + 1}
			}
			want[len(text)] = at
		}
		for offset, p := range want {
			if text.position(offset) != p || text.offset(p) != offset || text.line(p) != int(p.Line)+1 {
				t.Fatalf("%q: offset %d and %v convert to %v and %d", text, offset, p, text.position(offset), text.offset(p))
			}
		}
	}
}
