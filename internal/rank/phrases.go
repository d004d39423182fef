package rank

import "slices"

// Phrases holds each run of three words in a task. Code that shares many of
// them is what the task quotes: an error message, or a pasted line.
type Phrases struct {
	hashes map[uint64]bool
	sieve  uint64 // a bit for each hash, which spares most lookups
}

func (p *Phrases) add(line string) {
	eachPhrase(line, func(phrase uint64) { p.hashes[phrase], p.sieve = true, p.sieve|1<<(phrase>>20%64) })
}

// IsEmpty reports whether the task has no three words in a row.
func (p *Phrases) IsEmpty() bool { return p.sieve == 0 }

// In returns the task's phrases that stand in a text, each once.
func (p *Phrases) In(text string) (found []uint64) {
	eachPhrase(text, func(phrase uint64) {
		if p.sieve>>(phrase>>20%64)&1 != 0 && p.hashes[phrase] && !slices.Contains(found, phrase) {
			found = append(found, phrase)
		}
	})
	return found
}

// eachPhrase passes on the hash of every three words in a row, whatever their case and what parts them.
func eachPhrase(text string, visit func(uint64)) {
	const prime = 1099511628211 // FNV's
	var first, second, word uint64
	for i := 0; i <= len(text); i++ {
		if i < len(text) {
			if c := text[i]; (c|0x20)-'a' < 26 || c-'0' < 10 || c == '_' || c >= 0x80 {
				word = (word ^ uint64(c|0x20)) * prime
				continue
			}
		}
		if word != 0 {
			if first != 0 {
				visit((first*31+second)*31 + word)
			}
			first, second, word = second, word, 0
		}
	}
}
