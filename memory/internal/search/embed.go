package search

import (
	"hash/crc32"
	"math"

	"github.com/ctx-lsp/ctx-lsp/internal/lexicon"
)

const dimensions = 512

// Embed hashes the words of text, their letter triples and their concepts into
// a unit vector. It returns nil for a text with none of them.
func Embed(text string) []float32 {
	vector := make([]float32, dimensions)
	add := func(feature string, weight float32) {
		hash := crc32.ChecksumIEEE([]byte(feature))
		if hash&dimensions != 0 {
			weight = -weight
		}
		vector[hash%dimensions] += weight
	}
	previous := ""
	for _, word := range lexicon.Split(text) {
		if word.Class == lexicon.Stop {
			continue
		}
		weight := float32(min(roughSalience(word), 1))
		add(word.Term, weight)
		add(previous+" "+word.Term, weight)
		previous = word.Term
		letters, size := []rune("<"+word.Text+">"), 3
		if word.Chinese {
			letters, size = letters[1:len(letters)-1], 1
		}
		for i := 0; i+size <= len(letters); i++ {
			add(string(letters[i:i+size]), weight/float32(math.Sqrt(float64(len(letters)))))
		}
		for _, name := range word.Concepts {
			add(conceptPrefix+name, weight)
			for _, broader := range lexicon.Lookup(name).Broader {
				add(conceptPrefix+broader, weight*0.7)
			}
		}
	}
	return Normalize(vector)
}

// Normalize scales vector to length 1 in place. It returns nil if that cannot be done.
func Normalize(vector []float32) []float32 {
	squares := 0.0
	for _, value := range vector {
		squares += float64(value) * float64(value)
	}
	if squares == 0 || math.IsNaN(squares) || math.IsInf(squares, 0) {
		return nil
	}
	scale := float32(1 / math.Sqrt(squares))
	for i := range vector {
		vector[i] *= scale
	}
	return vector
}
