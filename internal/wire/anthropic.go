package wire

import (
	"encoding/json"
	"strconv"

	"github.com/ctx-lsp/ctx-lsp/meter"
)

// anthropicUsage is cumulative: each event overwrites the counts that it has.
type anthropicUsage struct {
	Input      tokens `json:"input_tokens"`
	Output     tokens `json:"output_tokens"`
	CacheRead  tokens `json:"cache_read_input_tokens"`
	CacheWrite tokens `json:"cache_creation_input_tokens"`
	Written    struct {
		Minutes tokens `json:"ephemeral_5m_input_tokens"`
		Hour    tokens `json:"ephemeral_1h_input_tokens"`
	} `json:"cache_creation"`
	Details struct {
		Thinking *tokens `json:"thinking_tokens"`
	} `json:"output_tokens_details"`
	Speed      string           `json:"speed"`
	Iterations []anthropicUsage `json:"iterations"`
	// Type and Model describe an iteration.
	Type  string `json:"type"`
	Model string `json:"model"`
}

func (u *anthropicUsage) usage() meter.Usage {
	written := min(max(u.CacheWrite, u.Written.Minutes+u.Written.Hour), meter.MaxTokens)
	return meter.Usage{
		Input: int64(u.Input), Output: int64(u.Output), CacheRead: int64(u.CacheRead),
		CacheWrite: int64(written - u.Written.Hour), CacheWriteHour: int64(u.Written.Hour),
	}
}

type anthropicContent struct {
	Text        string `json:"text"`
	Thinking    string `json:"thinking"`
	PartialJSON string `json:"partial_json"`
	StopReason  string `json:"stop_reason"`
}

// anthropicEvent is an event or a whole message.
type anthropicEvent struct {
	Type       string             `json:"type"`
	ID         string             `json:"id"`
	Model      string             `json:"model"`
	Content    []anthropicContent `json:"content"`
	StopReason string             `json:"stop_reason"`
	Usage      json.RawMessage    `json:"usage"`
	Message    *anthropicEvent    `json:"message"`
	Delta      anthropicContent   `json:"delta"`
	Error      *problem           `json:"error"`
}

func (r *Reply) readAnthropic(data []byte) {
	var event anthropicEvent
	decode(data, &event)
	message := &event
	if event.Message != nil {
		message = event.Message
	}
	r.identify(message.ID, message.Model)
	r.fail(event.Error)
	r.Done = r.Done || event.Type == "message_stop"
	r.Truncated = r.Truncated || event.StopReason == "max_tokens" || event.Delta.StopReason == "max_tokens"
	if hasValue(message.Usage) {
		decode(message.Usage, &r.anthropic)
		r.takeAnthropicUsage()
		r.Counted = event.Type != "message_start"
	}
	for _, content := range append(message.Content, event.Delta) {
		r.say(content.Text)
		r.think(content.Thinking, content.PartialJSON)
	}
}

func hasValue(raw json.RawMessage) bool { return len(raw) > 0 && raw[0] == '{' }

func (r *Reply) takeAnthropicUsage() {
	u := &r.anthropic
	r.Usage, r.Reasoning, r.Tier, r.Extras = u.usage(), measured(u.Details.Thinking), tierOf(u.Speed), nil
	for n, step := range u.Iterations {
		if step.Type == "compaction" || step.Type == "advisor_message" {
			// The identity is the one that the step has when it is read from Claude Code's log.
			extra := meter.Record{ID: meter.IDOf(r.ID + " iteration " + strconv.Itoa(n)), Usage: step.usage()}
			extra.Model, extra.Tier = step.Model, tierOf(step.Speed)
			r.Extras = append(r.Extras, extra)
		}
	}
}
