package examples_test

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/memory/window"
)

// questionsOnly is a compressor that keeps the user's latest questions and drops
// the answers. One that asks a model for a summary has the same shape.
type questionsOnly struct{}

func (questionsOnly) Summarize(_ context.Context, older []window.Message, budget int, count func(string) int) (string, error) {
	summary := ""
	for _, message := range slices.Backward(older) {
		if message.Role != "user" || message.IsToolResult() {
			continue
		}
		longer := "Asked: " + message.Content + "\n" + summary
		if count(longer) > budget {
			break
		}
		summary = longer
	}
	return summary, nil
}

var conversation = []window.Message{
	{Role: "user", Content: "Why is checkout slow?"},
	{Role: "assistant", Content: strings.Repeat("It loads every order. ", 100)},
	{Role: "user", Content: "Would an index help?"},
	{Role: "assistant", Content: strings.Repeat("Yes, on the customer. ", 100)},
	{Role: "user", Content: "Add it."},
}

func Example_compressor() {
	result := must(window.Compress(context.Background(), conversation, window.Options{MaxTokens: 200, Compressor: questionsOnly{}}))
	for _, message := range result.Messages {
		fmt.Println(strings.TrimSpace(message.Content))
	}
	// Output:
	// [Summary of earlier turns. It quotes them, oldest first.]
	// Asked: Why is checkout slow?
	// Asked: Would an index help?
	// Add it.
}

func Example_compressorInEngine() {
	e := openEngine(nil, engine.WithCompressor(questionsOnly{}))
	defer e.Close()
	result := must(e.Compress(context.Background(), engine.CompressRequest{Messages: conversation, MaxTokens: 200}))
	fmt.Println(result.Messages[0].Content)
	// Output:
	// [Summary of earlier turns. It quotes them, oldest first.]
	// Asked: Why is checkout slow?
	// Asked: Would an index help?
}
