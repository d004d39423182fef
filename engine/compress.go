package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/ctx-lsp/ctx-lsp/memory/window"
)

// CompressRequest is a conversation to shorten. What is left at zero comes from the settings.
type CompressRequest struct {
	Messages  []window.Message `json:"messages"`
	MaxTokens int              `json:"max_tokens,omitempty"`
	Ratio     float64          `json:"ratio,omitempty"`
}

// CompressResult is the conversation within its limit.
type CompressResult = window.Result

// Compress folds a conversation's older turns into a summary, if it is over the limit.
func (e *Engine) Compress(ctx context.Context, r CompressRequest) (*CompressResult, error) {
	if r.MaxTokens < 0 {
		return nil, Invalidf("the most tokens must be positive, not %d", r.MaxTokens)
	}
	if !(r.Ratio >= 0 && r.Ratio <= 1) {
		return nil, Invalidf("the ratio must be above 0 and at most 1, not %v", r.Ratio)
	}
	settings := e.config.Memory.ShortTerm
	options := window.Options{MaxTokens: cmp.Or(r.MaxTokens, settings.MaxTokens), Ratio: cmp.Or(r.Ratio, settings.CompressionRatio)}
	options.Compressor = e.extensions.compressor
	result, err := window.Compress(ctx, r.Messages, options)
	if _, ok := errors.AsType[*window.TooLargeError](err); ok {
		return nil, fmt.Errorf("%w; raise it with --max-tokens or memory.short_term.max_tokens", err)
	}
	return result, err
}
