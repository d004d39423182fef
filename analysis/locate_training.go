//go:build training

package analysis

import "github.com/ctx-lsp/ctx-lsp/internal/rank"

// Evidence returns what [Snapshot.Locate] weighs, for the program that fits the weights.
func (s *Snapshot) Evidence(task string) ([]*rank.File, error) {
	candidates, err := s.gather(task, nil)
	return evidenceOf(candidates), err
}
