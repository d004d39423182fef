package wire

import (
	"bytes"
	"encoding/json"

	"github.com/ctx-lsp/ctx-lsp/meter"
)

type geminiChunk struct {
	ID         string `json:"responseId"`
	Model      string `json:"modelVersion"`
	Candidates []struct {
		Content struct {
			Parts []struct {
				Text    string          `json:"text"`
				Thought bool            `json:"thought"`
				Call    json.RawMessage `json:"functionCall"`
			} `json:"parts"`
		} `json:"content"`
		FinishReason string `json:"finishReason"`
	} `json:"candidates"`
	Feedback struct {
		BlockReason string `json:"blockReason"`
	} `json:"promptFeedback"`
	Usage *struct {
		Prompt     tokens `json:"promptTokenCount"`
		Cached     tokens `json:"cachedContentTokenCount"`
		ToolPrompt tokens `json:"toolUsePromptTokenCount"`
		Candidates tokens `json:"candidatesTokenCount"`
		Thoughts   tokens `json:"thoughtsTokenCount"`
	} `json:"usageMetadata"`
	Error *problem `json:"error"`
}

// readGemini also takes the array of chunks that a stream is without alt=sse.
func (r *Reply) readGemini(data []byte) {
	chunks := make([]geminiChunk, 1)
	if bytes.HasPrefix(bytes.TrimSpace(data), []byte("[")) {
		decode(data, &chunks)
	} else {
		decode(data, &chunks[0])
	}
	for i := range chunks {
		r.takeGeminiChunk(&chunks[i])
	}
}

func (r *Reply) takeGeminiChunk(chunk *geminiChunk) {
	r.identify(chunk.ID, chunk.Model)
	r.fail(chunk.Error)
	r.finished = r.finished || chunk.Feedback.BlockReason != ""
	for _, candidate := range chunk.Candidates {
		r.finished = r.finished || candidate.FinishReason != ""
		r.Truncated = r.Truncated || candidate.FinishReason == "MAX_TOKENS"
		for _, part := range candidate.Content.Parts {
			if r.think(string(part.Call)); part.Thought {
				r.think(part.Text)
			} else {
				r.say(part.Text)
			}
		}
	}
	if u := chunk.Usage; u != nil {
		// Cached tokens are within the prompt, but thoughts and tool results are beside the other counts.
		r.Usage = meter.Usage{
			Input:     int64(min(max(u.Prompt-u.Cached, 0)+u.ToolPrompt, meter.MaxTokens)),
			CacheRead: int64(u.Cached),
			Output:    int64(min(u.Candidates+u.Thoughts, meter.MaxTokens)),
		}
		r.Reasoning, r.Counted = measured(&u.Thoughts), r.finished
	}
}
