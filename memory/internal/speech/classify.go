package speech

import (
	_ "embed"
	"encoding/binary"
	"hash/crc32"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/internal/lexicon"
	"github.com/ctx-lsp/ctx-lsp/internal/terms"
)

//go:generate go run ./train

// weights holds a multinomial logistic regression: for each of Buckets hashed
// features, one little-endian int16 for Rule and one for Decision, in units of
// 1/WeightScale. Nothing is the reference class.
//
//go:embed weights.bin
var weights []byte

// The shape of weights.bin, which the trainer shares.
const (
	Buckets     = 1 << 14
	WeightScale = 2048
)

// Feature is one hashed observation about a text.
type Feature struct {
	Bucket uint32
	Value  float64
}

// Cues count for more than words: they were chosen to carry over to new text.
const (
	cueValue  = 1
	pairValue = 0.3
	wordValue = 0.5
)

// Features returns what the classifier sees of text.
func Features(text string) []Feature {
	var features []Feature
	add := func(name string, value float64) {
		features = append(features, Feature{crc32.ChecksumIEEE([]byte(name)) % Buckets, value})
	}
	flat := flatten(hideQuotes(text))
	signs := append(shape(text), flat.signs()...)
	add("bias", 1)
	for i, sign := range signs {
		add("cue "+sign, cueValue)
		for _, other := range signs[:i] {
			add("pair "+sign+" "+other, pairValue)
		}
	}
	previous := ""
	for word := range strings.FieldsSeq(string(flat)) {
		pieces := []string{word}
		if terms.IsCJK(word) {
			pieces = strings.Split(word, "")
		}
		for _, piece := range pieces {
			add("word "+piece, wordValue)
			add("words "+previous+" "+piece, wordValue)
			previous = piece
		}
	}
	slices.SortFunc(features, func(a, b Feature) int { return int(a.Bucket) - int(b.Bucket) })
	return slices.Compact(features)
}

// shape tells how much text says, and whether it names technologies.
func shape(text string) []string {
	content, named, technical := 0, 0, 0
	for _, word := range lexicon.Split(text) {
		if word.Class != lexicon.Stop {
			content++
		}
		if isNamed(word) {
			named++
		}
		if word.Class == lexicon.Known && len(word.Concepts) > 0 {
			technical++
		}
	}
	return []string{"length" + strconv.Itoa(min(content/3, 3)), "named" + strconv.Itoa(min(named, 2)), "technical" + strconv.Itoa(min(technical, 3))}
}

func isNamed(word lexicon.Word) bool {
	return slices.ContainsFunc(word.Concepts, func(name string) bool {
		concept := lexicon.Lookup(name)
		return concept.Named && !slices.Contains([]string{"duration", "frequency", "weekday", "holiday"}, concept.Broader[0])
	})
}

// Probabilities turns the two scores into the chances of a rule and of a decision.
func Probabilities(ruleScore, decisionScore float64) (rule, decision float64) {
	rule, decision = math.Exp(min(ruleScore, 50)), math.Exp(min(decisionScore, 50))
	total := 1 + rule + decision
	return rule / total, decision / total
}

// classify returns the likelier kind of text, and the chance that it is either.
func classify(text string) (Kind, float64) {
	var scores [2]float64
	for _, feature := range Features(text) {
		for class := range scores {
			weight := int16(binary.LittleEndian.Uint16(weights[feature.Bucket*4+uint32(class)*2:]))
			scores[class] += feature.Value * float64(weight) / WeightScale
		}
	}
	rule, decision := Probabilities(scores[0], scores[1])
	if rule > decision {
		return Rule, rule + decision
	}
	return Decision, rule + decision
}
