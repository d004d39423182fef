// Package health holds the findings of `ctx-lsp doctor`.
package health

// Verdict is how a part stands.
type Verdict string

// The verdicts.
const (
	OK       Verdict = "ok"
	Doubtful Verdict = "warning"
	Broken   Verdict = "error"
)

// A Check is one finding about one part.
type Check struct {
	Part    string  `json:"part"`
	Health  Verdict `json:"health"`
	Finding string  `json:"finding"`
	Remedy  string  `json:"remedy,omitempty"`
}
