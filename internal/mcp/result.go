package mcp

import (
	"context"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// typedResultsSince is the version of the protocol from which a result says whether it is complete.
const typedResultsSince = "2026-07-28"

// A plainResult is a tool's result as it is sent. The SDK's own nests two custom
// marshalers, after each of which encoding/json scans all of a pack again.
type plainResult struct {
	sdk.ResultBase
	Content    []textBlock `json:"content"`
	IsError    bool        `json:"isError,omitempty"`
	ResultType string      `json:"resultType,omitempty"`
}

type textBlock struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// withPlainResults puts a [plainResult] in place of each tool's, which is always one text.
func withPlainResults(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		result, err := next(ctx, method, request)
		call, isCall := request.(*sdk.CallToolRequest)
		if err != nil || !isCall {
			return result, err
		}
		answer := result.(*sdk.CallToolResult)
		plain := &plainResult{Content: []textBlock{{"text", answer.Content[0].(*sdk.TextContent).Text}}, IsError: answer.IsError}
		if call.ProtocolVersion() >= typedResultsSince {
			plain.ResultType = "complete"
		}
		return plain, nil
	}
}
