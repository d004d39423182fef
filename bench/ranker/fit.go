//go:build training

package main

import (
	"math"
	"slices"

	"github.com/ctx-lsp/ctx-lsp/internal/rank"
)

// A choice is a set of options, each a list of signals, and how a task's edits fell among them.
type choice struct {
	repo    int
	options [][]float32
	truth   []float64
}

func (c choice) chances(weights []float32) []float64 {
	scores := make([]float64, len(c.options))
	for i, signals := range c.options {
		scores[i] = rank.Score(weights, signals)
	}
	return rank.Softmax(scores)
}

const (
	// shrinkage pulls weights towards the expected ones, and spreads weight over signals that agree.
	shrinkage = 3
	maxSteps  = 30
	maxMove   = 1    // of any weight in one step, since a full step from afar overshoots
	tolerance = 0.02 // a step this small is the last
)

// fit returns the weights under which the truth is likeliest, by Newton's method.
func fit(choices []choice, expected, start []float32) []float32 {
	weights := slices.Clone(start)
	for range maxSteps {
		step, largest := solve(derivatives(choices, expected, weights)), 0.0
		for _, move := range step {
			largest = max(largest, math.Abs(move))
		}
		for i, move := range step {
			weights[i] -= float32(move / max(largest/maxMove, 1))
		}
		if largest < tolerance {
			break
		}
	}
	return weights
}

// derivatives returns the upper triangle of the loss's second derivatives, and its first.
func derivatives(choices []choice, expected, weights []float32) (curvature [][]float64, slope []float64) {
	n := len(weights)
	curvature, slope = make([][]float64, n), make([]float64, n)
	for i := range n {
		curvature[i] = make([]float64, n)
		curvature[i][i], slope[i] = shrinkage, shrinkage*float64(weights[i]-expected[i])
	}
	mean, offset := make([]float64, n), make([]float64, n)
	for _, c := range choices {
		clear(mean)
		chances, total := c.chances(weights), 0.0
		for k, signals := range c.options {
			total += c.truth[k]
			for i, signal := range signals {
				mean[i] += chances[k] * float64(signal)
			}
		}
		for k, signals := range c.options {
			for i, signal := range signals {
				offset[i] = float64(signal) - mean[i]
				slope[i] -= c.truth[k] * offset[i]
			}
			for i, row := range curvature {
				scale := total * chances[k] * offset[i]
				for j := i; j < n; j++ {
					row[j] += scale * offset[j]
				}
			}
		}
	}
	return curvature, slope
}

// solve returns x for which a·x = b, where a is positive definite and given by its upper triangle.
func solve(a [][]float64, b []float64) []float64 {
	for i := range a {
		for j := i + 1; j < len(a); j++ {
			factor := a[i][j] / a[i][i]
			for k := j; k < len(a); k++ {
				a[j][k] -= factor * a[i][k]
			}
			b[j] -= factor * b[i]
		}
	}
	for i, row := range slices.Backward(a) {
		for j := i + 1; j < len(a); j++ {
			b[i] -= row[j] * b[j]
		}
		b[i] /= row[i]
	}
	return b
}
