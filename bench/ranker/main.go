//go:build training

// Ranker fits the weights with which the code map locates a task, and reports
// how they do on repositories that they were not fitted to.
//
//	go run -tags training ./bench/ranker -tasks laid.jsonl -cache /tmp/ranker-cache -write
//
// Run it from the top of the repository. The tasks come from lay_trees.py.
package main

import (
	"flag"
	"fmt"
	"log"
	"slices"

	"github.com/ctx-lsp/ctx-lsp/internal/rank"
)

const folds = 4

// Weights are drawn towards these. Commit messages rarely hold a stack trace, so
// its signals would otherwise stay near zero for want of evidence.
var (
	expectedFileWeights    = [rank.FileSignals]float32{rank.InTrace: 2.5}
	expectedPassageWeights = [rank.PassageSignals]float32{rank.HoldsLine: 2, rank.DefHoldsLine: 1.5}
)

func main() {
	tasksFile := flag.String("tasks", "", "the output of lay_trees.py")
	cache := flag.String("cache", "", "a folder for the trees' maps, which speeds up the next run")
	write := flag.Bool("write", false, "replace "+weightsFile)
	flag.Parse()
	log.SetFlags(0)
	tasks, err := readTasks(*tasksFile)
	if err != nil {
		log.Fatal(err)
	}
	files, passages, err := gather(tasks, *cache)
	if err != nil {
		log.Fatal(err)
	}
	fileWeights := fitAndReport("file", files, expectedFileWeights[:])
	passageWeights := fitAndReport("passage, given the file", passages, expectedPassageWeights[:])
	if *write {
		if err := writeWeights(fileWeights, passageWeights, len(tasks)); err != nil {
			log.Fatal(err)
		}
	}
}

// fitAndReport returns the weights fitted to all choices, and prints how weights fitted to other repositories do.
func fitAndReport(name string, choices []choice, expected []float32) []float32 {
	weights := fit(choices, expected, expected)
	var heldOut tally
	for fold := range folds {
		others := fit(slices.DeleteFunc(slices.Clone(choices), func(c choice) bool { return c.repo%folds == fold }), expected, weights)
		for _, c := range choices {
			if c.repo%folds == fold {
				heldOut.add(c, others)
			}
		}
	}
	fmt.Printf("%s, on held-out repositories: %v\n", name, heldOut)
	return weights
}

// A tally counts how often the best options are right.
type tally struct{ choices, offered, first, firstFive int }

func (t *tally) add(c choice, weights []float32) {
	t.choices++
	chances, best := c.chances(weights), -1.0
	for i, share := range c.truth {
		if share > 0 {
			best = max(best, chances[i])
		}
	}
	if best < 0 {
		return
	}
	t.offered++
	ahead := len(slices.DeleteFunc(chances, func(chance float64) bool { return chance <= best }))
	if ahead == 0 {
		t.first++
	}
	if ahead < 5 {
		t.firstFive++
	}
}

func (t tally) String() string {
	percent := func(n int) float64 { return 100 * float64(n) / float64(t.choices) }
	return fmt.Sprintf("of %d, an edited one is first in %.1f%%, among the first five in %.1f%% and a candidate in %.1f%%",
		t.choices, percent(t.first), percent(t.firstFive), percent(t.offered))
}
