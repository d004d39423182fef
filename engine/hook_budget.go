package engine

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/ctx-lsp/ctx-lsp/internal/agentio"
	"github.com/ctx-lsp/ctx-lsp/meter"
)

// Reading a log and sending alerts must leave time for the verdict.
const (
	importPatience = 400 * time.Millisecond
	alertPatience  = 1200 * time.Millisecond
	budgetPatience = 2 * time.Second
)

// checkBudget halts an agent that is about to spend when a budget is used up, and warns once of one that nearly is.
func (e *Engine) checkBudget(ctx context.Context, event agentio.Event) (reply agentio.Reply, err error) {
	if event.Moment == agentio.SessionStarted || event.Moment == agentio.SessionResumed {
		return reply, e.TagSession(ctx, event.Session)
	}
	if event.Moment == agentio.AfterTool || event.Moment != agentio.TurnEnded && !e.HasBudget() {
		return reply, nil
	}
	m, err := e.Meter(ctx)
	if err != nil {
		return reply, err
	}
	// What is already in the ledger decides, if the newest usage cannot be added in time.
	_, importErr := inTime(ctx, importPatience, func(ctx context.Context) (bool, error) {
		err := e.importTranscript(ctx, event.Agent, event.Transcript)
		return event.Moment == agentio.Prompted && e.sweepToday(ctx, m) == nil, err
	})
	if event.Moment != agentio.TurnEnded {
		err = m.Admit(ctx, meter.Labels{Session: event.Session, Agent: event.Agent, Model: event.Model})
	}
	if _, over := errors.AsType[*meter.OverBudget](err); over {
		reply.Halt, err = "ctx-lsp: "+explainRefusal(err).Error()+".", nil
	}
	heard := make(chan string, 64)
	channel := meter.ChannelFunc("agent", func(_ context.Context, alert meter.Alert) error {
		select {
		case heard <- "ctx-lsp: " + alert.Text:
		default:
		}
		return nil
	})
	_, alertErr := inTime(ctx, alertPatience, func(ctx context.Context) (bool, error) { return true, m.Alert(ctx, event.Session, channel) })
	for len(heard) > 0 {
		reply.Notices = append(reply.Notices, <-heard)
	}
	if reply.Halt != "" {
		reply.Notices = nil
	}
	return reply, errors.Join(importErr, err, alertErr)
}

// requestsSince returns the session's requests, oldest first.
func (c *hookCall) requestsSince(ctx context.Context, since time.Time) (requests []meter.Record) {
	m, err := c.Meter(ctx)
	if err == nil {
		filter := meter.Filter{Since: since, Where: meter.Labels{Session: c.Session}}
		err = m.Records(ctx, filter, func(r *meter.Record) { requests = append(requests, *r) })
	}
	c.check(err)
	slices.SortFunc(requests, func(a, b meter.Record) int { return a.Time.Compare(b.Time) })
	return requests
}

// spentSince returns the session's cost in words, or nothing if its log shows none.
func (c *hookCall) spentSince(ctx context.Context, since time.Time) string {
	_, err := inTime(ctx, importPatience, func(ctx context.Context) (bool, error) { return true, c.importTranscript(ctx, c.Agent, c.Transcript) })
	if err != nil {
		c.check(err)
		return ""
	}
	var spend meter.Spend
	for _, r := range c.requestsSince(ctx, since) {
		spend.Tokens, spend.Money = spend.Tokens+r.Usage.Budgeted(), spend.Money+r.Cost
	}
	switch {
	case spend.Money > 0:
		return spend.Money.String()
	case spend.Tokens > 0:
		return meter.FormatTokens(spend.Tokens) + " tokens"
	}
	return ""
}

// hasCompacted looks for a request that was much shorter than the one before, since the last turn ended.
func (c *hookCall) hasCompacted(ctx context.Context) (compacted bool) {
	const keptAtMost = 0.7
	for _, r := range c.requestsSince(ctx, c.state.Story.Ended) {
		if size := r.Usage.Prompt(); size > 0 {
			compacted = compacted || float64(size) < keptAtMost*float64(c.state.Size)
			c.state.Size = size
		}
	}
	return compacted
}
