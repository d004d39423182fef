package proxy_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/anthropics/anthropic-sdk-go"
	anthropicoption "github.com/anthropics/anthropic-sdk-go/option"
	"github.com/openai/openai-go/v3"
	openaioption "github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/responses"

	"github.com/ctx-lsp/ctx-lsp/internal/servetest"
)

// countingTransport counts attempts, so that a retry shows.
type countingTransport struct{ attempts atomic.Int64 }

func (c *countingTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	c.attempts.Add(1)
	return http.DefaultTransport.RoundTrip(r)
}

// sdkCalls returns each way that the official SDKs call a model. Anthropic's has
// the token and the tag in headers, and OpenAI's has them in its base URL.
func sdkCalls(ctx context.Context, service string, client *http.Client) map[string]func() (string, error) {
	claude := anthropic.NewClient(anthropicoption.WithoutEnvironmentDefaults(),
		anthropicoption.WithBaseURL(service+"/proxy/up"), anthropicoption.WithAPIKey("sk-secret"), anthropicoption.WithHTTPClient(client),
		anthropicoption.WithHeader("X-Ctx-Token", servetest.OwnerToken), anthropicoption.WithHeader("X-Ctx-Feature", "review"))
	message := anthropic.MessageNewParams{
		Model: "claude-sonnet-4-6", MaxTokens: 50, Messages: []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewTextBlock("Hi"))},
	}
	gpt := openai.NewClient(openaioption.WithBaseURL(service+"/proxy/up/token="+servetest.OwnerToken+"/feature=review/v1"),
		openaioption.WithAPIKey("sk-secret"), openaioption.WithHTTPClient(client))
	chat := openai.ChatCompletionNewParams{Model: "gpt-4o", Messages: []openai.ChatCompletionMessageParamUnion{openai.UserMessage("Hi")}}
	response := responses.ResponseNewParams{Model: "gpt-4o", Input: responses.ResponseNewParamsInputUnion{OfString: openai.String("Hi")}}

	return map[string]func() (string, error){
		"messages": func() (string, error) {
			reply, err := claude.Messages.New(ctx, message)
			if err != nil {
				return "", err
			}
			return reply.Content[0].Text, nil
		},
		"messages, streamed": func() (text string, err error) {
			stream := claude.Messages.NewStreaming(ctx, message)
			defer stream.Close()
			for stream.Next() {
				text += stream.Current().Delta.Text
			}
			return text, stream.Err()
		},
		"chat": func() (string, error) {
			reply, err := gpt.Chat.Completions.New(ctx, chat)
			if err != nil {
				return "", err
			}
			return reply.Choices[0].Message.Content, nil
		},
		"chat, streamed": func() (text string, err error) {
			stream := gpt.Chat.Completions.NewStreaming(ctx, chat)
			defer stream.Close()
			for stream.Next() {
				text += stream.Current().Choices[0].Delta.Content // A chunk of usage has no choices, and would panic.
			}
			return text, stream.Err()
		},
		"responses": func() (string, error) {
			reply, err := gpt.Responses.New(ctx, response)
			if err != nil {
				return "", err
			}
			return reply.OutputText(), nil
		},
		"responses, streamed": func() (text string, err error) {
			stream := gpt.Responses.NewStreaming(ctx, response)
			defer stream.Close()
			for stream.Next() {
				text += stream.Current().Delta
			}
			return text, stream.Err()
		},
	}
}

func TestOfficialSDKsAreMeteredExactlyAndDoNotRetryARefusal(t *testing.T) {
	r := start(t, &servetest.Provider{}, "metering: {budget: {per_feature: {review: 1M}}}")
	r.project.Isolate() // The SDKs read the environment.
	transport := &countingTransport{}
	calls := sdkCalls(t.Context(), r.URL, &http.Client{Transport: transport})
	for name, call := range calls {
		if text, err := call(); text != servetest.Answer || err != nil {
			t.Errorf("%s: %q, %v", name, text, err)
		}
	}
	n := int64(len(calls))
	if rows, _ := r.usage("feature"); len(rows) != 1 || rows[0].Feature != "review" || rows[0].counts != exactly(n) {
		t.Errorf("usage: %+v, want %+v", rows, exactly(n))
	}

	r.project.OK("budget", "set", "feature:review", "500")
	for name, call := range calls {
		before := transport.attempts.Load()
		_, err := call()
		message := fmt.Sprint(err)
		if refusal, ok := errors.AsType[*openai.Error](err); ok {
			message = refusal.Message
		}
		if !strings.Contains(message, "ctx-lsp budget raise feature:review") {
			t.Errorf("%s over the limit: %s", name, message)
		}
		if attempts := transport.attempts.Load() - before; attempts != 1 {
			t.Errorf("%s tried %d times", name, attempts)
		}
	}
	if r.wantTotal(exactly(n)); r.provider.Calls.Load() != n {
		t.Errorf("the provider had %d calls, want %d", r.provider.Calls.Load(), n)
	}
}
