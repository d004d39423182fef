package tokenest

import (
	"strings"
	"sync/atomic"

	"github.com/zeebo/xxh3"
)

// recentLines holds the counts of lines by their hash: the count in the low bits, under the rest of the hash.
var recentLines [1 << slotBits]atomic.Uint64

const (
	slotBits = 14
	lowBits  = 1<<slotBits - 1
)

// Remembered is [Exact] for text whose lines tend to be counted again, as those
// of a pack are: singly, then together, and once more for the next task.
func Remembered(text string) (count int) {
	for text != "" {
		end := firstSeam(text)
		hash := xxh3.HashString(text[:end])
		slot := &recentLines[hash&lowBits]
		if known := slot.Load(); known&^lowBits == hash&^lowBits {
			count += int(known & lowBits)
		} else {
			tokens := Exact(text[:end])
			if count += tokens; tokens <= lowBits {
				slot.Store(hash&^lowBits | uint64(tokens))
			}
		}
		text = text[end:]
	}
	return count
}

// firstSeam returns the first start of a line that no token can span, or else the end of the text.
func firstSeam(text string) int {
	for at := 0; ; {
		line := strings.IndexByte(text[at:], '\n')
		if line < 0 {
			return len(text)
		}
		at += line + 1
		first := at
		for first < len(text) && (text[first] == ' ' || text[first] == '\t') {
			first++
		}
		if first < len(text) && ' ' < text[first] && text[first] <= '~' && text[at] != '/' {
			return at
		}
	}
}
