package wire

import (
	"bytes"
	"encoding/json"

	"github.com/ctx-lsp/ctx-lsp/internal/jsonlimit"
	"github.com/ctx-lsp/ctx-lsp/internal/tokenest"
	"github.com/ctx-lsp/ctx-lsp/meter"
)

// Reply is what a provider has said so far about one request.
type Reply struct {
	// OnText, if set, is given each piece of the answer.
	OnText func(text string)

	ID, Model, Tier string
	Usage           meter.Usage
	Reasoning       meter.Figure
	// Counted says that Usage is the provider's final count.
	Counted bool
	// Done says that the reply came to its end, and Truncated that the limit on output ended it.
	Done, Truncated bool
	// Failed says that the reply held an error, and Problem is its message.
	Failed  bool
	Problem string
	// Extras are steps that Usage leaves out, each with its ID, Model and Usage.
	Extras []meter.Record

	format    Format
	generated int64 // tokens seen so far
	finished  bool  // the answer is whole, though a closing event may follow
	anthropic anthropicUsage
}

// NewReply starts to follow a reply.
func NewReply(format Format) *Reply { return &Reply{format: format} }

// read takes in an event's data or a whole reply, and says whether that held nothing but usage.
func (r *Reply) read(data []byte) (onlyUsage bool) {
	if string(bytes.TrimSpace(data)) == "[DONE]" {
		r.Done = true
		return false
	}
	if len(data) > jsonlimit.MaxValues && jsonlimit.Check(data, jsonlimit.MaxValues) != nil {
		data = withoutBulk(data)
	}
	switch r.format {
	case Anthropic:
		r.readAnthropic(data)
	case Responses:
		r.readResponses(data)
	case Gemini:
		r.readGemini(data)
	default:
		return r.readChat(data)
	}
	return false
}

// decode fills what it can. A member of an unexpected type must not hide the usage beside it.
func decode(data []byte, into any) { _ = json.Unmarshal(data, into) }

// say notes a piece of the answer, and think other output: reasoning and the arguments of tools.
func (r *Reply) say(text string) {
	r.think(text)
	if r.OnText != nil && text != "" {
		r.OnText(text)
	}
}

func (r *Reply) think(texts ...string) {
	const maxSample = 64 << 10 // The rest is taken to be as dense.
	for _, text := range texts {
		if sample := text[:min(len(text), maxSample)]; !r.Counted && sample != "" {
			r.generated += int64(tokenest.Exact(sample)) * int64(len(text)) / int64(len(sample))
		}
	}
}

func (r *Reply) identify(id, model string) {
	if id != "" {
		r.ID = id
	}
	if model != "" && len(model) <= maxModelLen {
		r.Model = model
	}
}

func (r *Reply) fail(p *problem) {
	if p != nil {
		r.Failed, r.Problem = true, p.message
	}
}

// tokens is a count from a provider. One that no request can have reads as the nearest that can.
type tokens int64

func (t *tokens) UnmarshalJSON(data []byte) error {
	if string(data) != "null" {
		*t = tokens(count(data))
	}
	return nil
}

func measured(n *tokens) meter.Figure {
	if n == nil {
		return meter.Figure{}
	}
	return meter.Figure{Tokens: int64(*n), Basis: meter.Measured}
}

// Record returns what the reply says of its request. Where the provider gave no
// final count, as in a cut stream, the usage is what was seen of it, as an estimate.
func (r *Reply) Record() meter.Record {
	record := meter.Record{
		Labels: meter.Labels{Model: r.Model, Tier: r.Tier},
		Usage:  r.Usage, Basis: meter.Measured, Reasoning: r.Reasoning, Failed: r.Failed || !r.Done,
	}
	if !r.Counted {
		record.Usage.Output, record.Basis = min(max(r.Usage.Output, r.generated), meter.MaxTokens), meter.Estimated
	}
	// Logs hold the ids of these two. Those of other formats need not even be unique.
	if r.ID != "" && (r.format == Anthropic || r.format == Responses) {
		record.ID = meter.IDOf(r.ID)
	}
	return record
}
