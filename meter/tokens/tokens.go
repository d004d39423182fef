// Package tokens counts the tokens in text, offline.
//
// Counts use OpenAI's o200k_base encoding. Anthropic and Google publish no
// tokeniser for their current models, so for those a count is a close guide.
package tokens

import "github.com/ctx-lsp/ctx-lsp/internal/tokenest"

// Count returns the exact number of o200k_base tokens in text. It needs no
// start-up time and no more than O(n log n) on any input.
func Count(text string) int { return tokenest.Exact(text) }
