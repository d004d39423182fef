// Train fits the classifier of package speech to the model-labelled sentences
// beside this file, and writes weights.bin. Run it with go generate in that
// package. The same sentences and cues always give the same weights.
package main

import (
	_ "embed"
	"encoding/binary"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/memory/internal/speech"
)

var (
	//go:embed rules.txt
	rules string
	//go:embed decisions.txt
	decisions string
	//go:embed others.txt
	others string
)

const (
	epochs       = 60
	learningRate = 0.1
	decay        = 0.01
	// dropout hides features at random, so that no sentence is learnt by one word.
	dropout = 0.15
	folds   = 5
)

type example struct {
	features []speech.Feature
	kind     speech.Kind
}

type model [speech.Buckets][2]float64

func main() {
	var examples []example
	for kind, text := range []string{speech.Nothing: others, speech.Rule: rules, speech.Decision: decisions} {
		for line := range strings.Lines(text) {
			examples = append(examples, example{speech.Features(strings.TrimSpace(line)), speech.Kind(kind)})
		}
	}
	crossValidate(examples)
	var out []byte
	for _, bucket := range fit(examples) {
		for _, weight := range bucket {
			out = binary.LittleEndian.AppendUint16(out, uint16(int16(math.Round(weight*speech.WeightScale))))
		}
	}
	if err := os.WriteFile("weights.bin", out, 0o644); err != nil {
		log.Fatal(err)
	}
}

// fit runs stochastic gradient descent.
func fit(examples []example) *model {
	examples = slices.Clone(examples)
	random := rand.New(rand.NewPCG(1, 2))
	weights := new(model)
	for epoch := range epochs {
		rate := learningRate * (1 - float64(epoch)/epochs)
		random.Shuffle(len(examples), func(i, j int) { examples[i], examples[j] = examples[j], examples[i] })
		for _, example := range examples {
			seen := slices.DeleteFunc(slices.Clone(example.features), func(speech.Feature) bool { return random.Float64() < dropout })
			rule, decision := weights.predict(seen)
			errors := [2]float64{rule, decision}
			if example.kind != speech.Nothing {
				errors[example.kind-speech.Rule]--
			}
			for _, feature := range seen {
				for class, miss := range errors {
					weight := &weights[feature.Bucket][class]
					*weight -= rate * (miss*feature.Value + decay**weight)
				}
			}
		}
	}
	return weights
}

func (m *model) predict(features []speech.Feature) (rule, decision float64) {
	for _, feature := range features {
		rule += feature.Value * m[feature.Bucket][0]
		decision += feature.Value * m[feature.Bucket][1]
	}
	return speech.Probabilities(rule, decision)
}

// crossValidate flatters the classifier, since the cues were written with these sentences in view.
func crossValidate(examples []example) {
	var stored, wanted, both float64
	for fold := range folds {
		var train, test []example
		for i, example := range examples {
			if i%folds == fold {
				test = append(test, example)
			} else {
				train = append(train, example)
			}
		}
		weights := fit(train)
		for _, example := range test {
			rule, decision := weights.predict(example.features)
			if rule+decision > 0.5 {
				stored++
			}
			if example.kind != speech.Nothing {
				wanted++
				if rule+decision > 0.5 {
					both++
				}
			}
		}
	}
	fmt.Printf("%d sentences; cross-validated precision %.2f, recall %.2f\n", len(examples), both/stored, both/wanted)
}
