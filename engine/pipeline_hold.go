package engine

import (
	"cmp"
	"context"
	"errors"

	"github.com/ctx-lsp/ctx-lsp/internal/wire"
	"github.com/ctx-lsp/ctx-lsp/meter"
)

const (
	// openOutput is held for a request that sets no limit on its output.
	openOutput = 4096
	// leastOutput is the least room in which such a request may start.
	leastOutput = 16
	// framingTokens is about the most that a provider adds around a short conversation.
	framingTokens = 64
)

// ModelCall describes a call to a model before it is made.
type ModelCall struct {
	// Labels need Feature, and Model if money is limited. The engine adds Project and Person.
	meter.Labels
	// Input is the size of the prompt's parts, in o200k tokens.
	Input meter.Split
	// MaxOutput is zero if the call sets no limit, and negative if it has no output.
	MaxOutput int64
}

// Hold is a call that the budgets have admitted. End it with [Hold.Settle],
// or it counts against the budgets until the day ends.
type Hold struct {
	meter *meter.Meter
	hold  *meter.Hold
	input meter.Split
}

// Reserve sets aside what a call may use, or fails as [meter.Meter.Reserve] does.
// [Engine.Run] does this by itself; Reserve is for calls that are made elsewhere.
func (e *Engine) Reserve(ctx context.Context, call ModelCall) (*Hold, error) {
	m, err := e.Meter(ctx)
	if err != nil {
		return nil, err
	}
	call.Project, call.Person = e.label(), personOf(ctx)
	input := sumOf(call.Input)
	request := meter.Request{
		Labels: call.Labels,
		// Other vendors' tokenizers cut finer than o200k.
		Input:     min(input+input/4, meter.MaxTokens),
		MaxOutput: max(cmp.Or(call.MaxOutput, openOutput), 0),
		Binding:   true,
		KeepModel: call.MaxOutput < 0 || !wire.CanStandIn(call.Model, m.Budget().DowngradeTo),
	}
	for {
		hold, err := m.Reserve(ctx, request)
		if err == nil {
			return &Hold{meter: m, hold: hold, input: call.Input}, nil
		}
		// The last of a budget goes to one open-ended call at a time.
		over, isOver := errors.AsType[*meter.OverBudget](err)
		if !isOver || call.MaxOutput != 0 || over.Level == meter.LevelOver || over.Held != (meter.Spend{}) || request.MaxOutput <= leastOutput {
			return nil, explainRefusal(err)
		}
		request.MaxOutput /= 2
	}
}

// Labels returns the call's labels. Their Model is the one to call, which a budget may have downgraded.
func (h *Hold) Labels() meter.Labels { return h.hold.Record.Labels }

// Settle records what the provider reported: Usage, Basis, Reasoning, Failed,
// and where known ID, Model and Tier. An estimate with no input is charged the
// prompt's size. Steps are further records that the reply itemised. Cancelling
// ctx does not stop it, and after a failure it may be called again.
func (h *Hold) Settle(ctx context.Context, reported meter.Record, steps ...meter.Record) error {
	record := &h.hold.Record
	if reported.Basis == meter.Estimated && reported.Usage.Prompt() == 0 {
		reported.Usage.Input = min(sumOf(h.input), meter.MaxTokens)
	}
	// A name with no price must not take the call out from under a limit in money.
	for _, model := range []string{reported.Model, record.Model} {
		if model != "" && (h.hasPrice(model, reported.Tier) || !h.hasPrice(record.Model, record.Tier)) {
			record.Model, record.Tier = model, reported.Tier
			break
		}
	}
	record.ID = cmp.Or(reported.ID, record.ID)
	record.Usage, record.Basis, record.Reasoning, record.Failed = reported.Usage, reported.Basis, reported.Reasoning, reported.Failed
	record.Split = apportion(h.input, reported.Usage.Prompt())
	for i := range steps {
		step := &steps[i]
		model, tier := cmp.Or(step.Model, record.Model), step.Tier
		step.Labels, step.Time = record.Labels, record.Time
		step.Model, step.Tier = model, tier
	}
	if len(steps) > 0 {
		if err := h.meter.Add(ctx, steps...); err != nil {
			return err
		}
	}
	return h.hold.Settle(ctx, reported.Usage)
}

func (h *Hold) hasPrice(model, tier string) bool {
	_, priced := h.meter.Cost(model, tier, meter.Usage{})
	return priced
}

// spent is valid after [Hold.Settle].
func (h *Hold) spent() Spent {
	record := &h.hold.Record
	u := record.Usage
	spent := Spent{
		Input: u.Input, CacheRead: u.CacheRead, CacheWrite: u.CacheWrite + u.CacheWriteHour, Output: u.Output,
		Estimated: record.Basis != meter.Measured,
	}
	if cost, priced := h.meter.Cost(record.Model, record.Tier, u); priced {
		spent.Cost = &cost
	}
	return spent
}

func sumOf(split meter.Split) (sum int64) {
	for _, part := range split {
		sum += part.Tokens
	}
	return sum
}

// apportion makes the parts add up to the prompt that the provider counted. They
// stay measured if all it added is framing, and are otherwise scaled to its tokenizer.
func apportion(parts meter.Split, prompt int64) meter.Split {
	sum := sumOf(parts)
	if sum == 0 || prompt == 0 || prompt > meter.MaxTokens {
		return meter.Split{}
	}
	if framing := prompt - sum; parts[meter.SystemPrompt].Basis == meter.Measured && framing >= 0 && framing <= framingTokens {
		parts[meter.SystemPrompt].Tokens += framing
		return parts
	}
	var before, given int64
	for i := range parts {
		before += parts[i].Tokens
		parts[i] = meter.Figure{Tokens: before*prompt/sum - given, Basis: meter.Estimated}
		given += parts[i].Tokens
	}
	return parts
}
