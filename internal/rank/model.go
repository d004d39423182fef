package rank

import "math"

// certainty tempers the weights. They are fitted to commit messages, whose authors
// knew where the change was; whoever reports a fault does not.
const certainty = 0.85

// FileChances returns, for each file, the chance that a given edit of the task falls in it.
func FileChances(files []*File) []float64 {
	scores := make([]float64, len(files))
	for i, f := range files {
		scores[i] = certainty * (Score(fileWeights[:], f.Signals[:]) + float64(f.Prior))
	}
	return Softmax(scores)
}

// PassageChances returns, for each passage, the chance that an edit to the file falls in it.
func (f *File) PassageChances() []float64 {
	scores := make([]float64, len(f.Passages))
	for i := range f.Passages {
		scores[i] = certainty * Score(passageWeights[:], f.Passages[i].Signals[:])
	}
	return Softmax(scores)
}

// Score is the weighted sum of signals.
func Score(weights, signals []float32) float64 {
	var sum float32
	for i, signal := range signals {
		sum += float32(weights[i] * signal) // the conversion keeps processors from rounding differently
	}
	return float64(sum)
}

// Softmax turns scores, in place, into shares that sum to one.
func Softmax(scores []float64) []float64 {
	highest, sum := math.Inf(-1), 0.0
	for _, score := range scores {
		highest = max(highest, score)
	}
	for i, score := range scores {
		scores[i] = math.Exp(score - highest)
		sum += scores[i]
	}
	for i := range scores {
		scores[i] /= sum
	}
	return scores
}
