package tokenest

import (
	_ "embed"
	"math/bits"
)

//go:generate go test -run TestTableMatchesVocabulary -update

// table holds OpenAI's o200k_base vocabulary (see o200k.NOTICE) in three parts:
//
//	pairs   a rank for each two-byte string
//	slots   an open-addressed hash table of tag<<rankBits | rank; 0 is empty
//	tokens  a length byte and the bytes of each token, in merge order
//
// A token's offset in the last part serves as its rank, since only the order
// of ranks matters. Numbers are little-endian uint32s.
//
//go:embed o200k.bin
var table string

const (
	slotCount   = 3 << 17 // half full, so that a miss ends quickly
	slotsStart  = 4 << 16
	tokensStart = slotsStart + 4*slotCount
	rankBits    = 21
	noRank      = 1<<rankBits - 1
	maxTokenLen = 128
)

// rankOf returns the rank of the token text[start:end], or noRank.
func rankOf(text string, start, end int) uint32 {
	size := end - start
	if size == 2 {
		return load32(table, 4*(int(text[start])<<8|int(text[start+1])))
	}
	if size > maxTokenLen {
		return noRank
	}
	slot, tag := hash(text, start, end)
	for {
		entry := load32(table, slotsStart+4*slot)
		if entry == 0 {
			return noRank
		}
		if entry>>rankBits == tag {
			at := tokensStart + int(entry&noRank)
			if int(table[at]) == size && table[at+1:at+1+size] == text[start:end] {
				return entry & noRank
			}
		}
		if slot++; slot == slotCount {
			slot = 0
		}
	}
}

// hash takes the whole text so that it can read a short token as one word.
func hash(text string, start, end int) (slot int, tag uint32) {
	const multiplier = 0x9E3779B97F4A7C15
	h := uint64(end - start)
	for ; end-start > 8; start += 8 {
		h = bits.RotateLeft64((h^load64(text, start))*multiplier, 29)
	}
	var tail uint64
	if start+8 <= len(text) {
		tail = load64(text, start) & (^uint64(0) >> uint(64-8*(end-start)))
	} else {
		for i := end - 1; i >= start; i-- {
			tail = tail<<8 | uint64(text[i])
		}
	}
	high, low := bits.Mul64(h<<56^h>>8^tail, multiplier)
	h = high ^ low
	return int((h >> 32) * slotCount >> 32), uint32(h) >> rankBits
}

func load32(s string, i int) uint32 {
	s = s[i : i+4]
	return uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16 | uint32(s[3])<<24
}

func load64(s string, i int) uint64 {
	s = s[i : i+8]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}
