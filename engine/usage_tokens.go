package engine

import (
	"context"

	"github.com/ctx-lsp/ctx-lsp/meter/tokens"
)

// TokensRequest asks for the size of a text.
type TokensRequest struct {
	Text string `json:"text"`
	// Encoding is o200k_base, the default, or one of OpenAI's older ones.
	Encoding string `json:"encoding,omitempty"`
}

// TokensResult is an exact count.
type TokensResult struct {
	Tokens int `json:"tokens"`
}

// Tokens counts the tokens in a text.
func (e *Engine) Tokens(_ context.Context, request TokensRequest) (*TokensResult, error) {
	count, err := tokens.CountIn(request.Encoding, request.Text)
	if err != nil {
		return nil, Invalidf("%v", err)
	}
	return &TokensResult{Tokens: count}, nil
}
