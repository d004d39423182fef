package wire

import (
	"cmp"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/meter"
)

// openAIUsage has each count under Chat's name or under Responses'.
type openAIUsage struct {
	Prompt            tokens        `json:"prompt_tokens"`
	Input             tokens        `json:"input_tokens"`
	Completion        tokens        `json:"completion_tokens"`
	Output            tokens        `json:"output_tokens"`
	Total             tokens        `json:"total_tokens"`
	PromptDetails     openAIDetails `json:"prompt_tokens_details"`
	InputDetails      openAIDetails `json:"input_tokens_details"`
	CompletionDetails openAIDetails `json:"completion_tokens_details"`
	OutputDetails     openAIDetails `json:"output_tokens_details"`
}

type openAIDetails struct {
	Cached    tokens  `json:"cached_tokens"`
	Written   tokens  `json:"cache_write_tokens"`
	Reasoning *tokens `json:"reasoning_tokens"`
}

// takeOpenAIUsage separates the cached tokens, which OpenAI counts within the input.
func (r *Reply) takeOpenAIUsage(u *openAIUsage) {
	if u == nil {
		return
	}
	input := max(u.Prompt, u.Input)
	output := max(u.Completion, u.Output, u.Total-input) // A compatible server may count reasoning in the total alone.
	cached := max(u.PromptDetails.Cached, u.InputDetails.Cached)
	written := max(u.PromptDetails.Written, u.InputDetails.Written)
	r.Usage = meter.Usage{Input: int64(max(input-cached-written, 0)), CacheRead: int64(cached), CacheWrite: int64(written), Output: int64(output)}
	r.Reasoning = measured(cmp.Or(u.CompletionDetails.Reasoning, u.OutputDetails.Reasoning))
	r.Counted = input+output > 0 // Some servers send zeros until the end, or always.
}

type chatMessage struct {
	Content          string `json:"content"`
	Refusal          string `json:"refusal"`
	Reasoning        string `json:"reasoning"`
	ReasoningContent string `json:"reasoning_content"`
	ToolCalls        []struct {
		Function struct {
			Arguments string `json:"arguments"`
		} `json:"function"`
	} `json:"tool_calls"`
}

// chatChunk is a chunk of a stream or a whole completion.
type chatChunk struct {
	ID      string `json:"id"`
	Model   string `json:"model"`
	Tier    string `json:"service_tier"`
	Choices []struct {
		Delta        chatMessage `json:"delta"`
		Message      chatMessage `json:"message"`
		Text         string      `json:"text"`
		FinishReason string      `json:"finish_reason"`
	} `json:"choices"`
	Usage *openAIUsage `json:"usage"`
	Error *problem     `json:"error"`
}

func (r *Reply) readChat(data []byte) (onlyUsage bool) {
	var chunk chatChunk
	decode(data, &chunk)
	r.identify(chunk.ID, chunk.Model)
	r.fail(chunk.Error)
	r.takeOpenAIUsage(chunk.Usage)
	r.Tier = cmp.Or(tierOf(chunk.Tier), r.Tier)
	for _, choice := range chunk.Choices {
		r.say(choice.Text)
		r.finished = r.finished || choice.FinishReason != ""
		r.Truncated = r.Truncated || choice.FinishReason == "length"
		for _, m := range []chatMessage{choice.Delta, choice.Message} {
			r.say(m.Content + m.Refusal)
			r.think(cmp.Or(m.Reasoning, m.ReasoningContent))
			for _, call := range m.ToolCalls {
				r.think(call.Function.Arguments)
			}
		}
	}
	return chunk.Usage != nil && len(chunk.Choices) == 0 && chunk.Error == nil
}

// responsesEvent is an event or a whole response.
type responsesEvent struct {
	Type     string          `json:"type"`
	Delta    string          `json:"delta"`
	Message  string          `json:"message"` // of an error event
	Response *responsesEvent `json:"response"`

	ID     string `json:"id"`
	Model  string `json:"model"`
	Tier   string `json:"service_tier"`
	Status string `json:"status"`
	Output []struct {
		Content []struct {
			Text string `json:"text"`
		} `json:"content"`
	} `json:"output"`
	Usage *openAIUsage `json:"usage"`
	Error *problem     `json:"error"`
}

func (r *Reply) readResponses(data []byte) {
	var event responsesEvent
	decode(data, &event)
	response := cmp.Or(event.Response, &event)
	r.identify(response.ID, response.Model)
	r.fail(response.Error)
	r.takeOpenAIUsage(response.Usage)
	r.Tier = cmp.Or(tierOf(response.Tier), r.Tier)
	r.Failed = r.Failed || response.Status == "failed"
	r.Truncated = r.Truncated || response.Status == "incomplete"
	switch event.Type {
	case "response.output_text.delta":
		r.say(event.Delta)
	case "response.completed", "response.incomplete", "response.failed":
		r.Done = true
	case "error":
		r.fail(cmp.Or(event.Error, &problem{event.Message}))
	default:
		if !strings.Contains(event.Type, "audio") {
			r.think(event.Delta)
		}
	}
	for _, item := range event.Output {
		for _, content := range item.Content {
			r.say(content.Text)
		}
	}
}
