package lsp

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"time"

	"go.lsp.dev/protocol"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/internal/usageview"
	"github.com/ctx-lsp/ctx-lsp/meter"
)

// methodMeter carries an [engine.MeterReading] whenever it changes, or {"off": true}.
// An editor asks for it with the experimental capability ctxMeter.
const methodMeter = "ctx/meter"

const meterInterval = 15 * time.Second

// followMeter pushes the meter, and by reading it sends the budget alerts that are due.
func (s *server) followMeter(ctx context.Context) {
	var shown []byte
	for {
		s.guard("reading the meter", func(ctx context.Context) {
			reading := s.readMeter(ctx)
			if s.client.showsMeter && reading != nil && !bytes.Equal(reading, shown) {
				s.notify(methodMeter, reading)
				shown = reading
			}
		})
		select {
		case <-s.meterDue:
		case <-time.After(meterInterval):
		case <-ctx.Done():
			return
		}
	}
}

// readMeter returns nil if there is nothing to say. With no meter to show and no
// budget to watch, it reads no log.
func (s *server) readMeter(ctx context.Context) protocol.LSPAny {
	e, err := s.defaultWorkspace().acquire()
	if err != nil {
		return nil
	}
	defer e.release()
	if !s.enabled(e.Engine).Meter || !s.client.showsMeter && !e.HasBudget() {
		return rawJSON(map[string]bool{"off": true})
	}
	reading, err := e.ReadMeter(ctx, engine.BudgetRequest{})
	if err != nil {
		return rawJSON(map[string]string{"error": err.Error()})
	}
	return rawJSON(reading)
}

func (s *server) alertChannel() meter.Channel {
	return meter.ChannelFunc("editor", func(ctx context.Context, alert meter.Alert) error {
		kind := protocol.MessageTypeWarning
		if alert.Level == meter.LevelOver {
			kind = protocol.MessageTypeError
		}
		s.showMessage(kind, alert.Text)
		return s.ctx.Err() // an alert that nobody saw is sent again later
	})
}

func budgetStatus(ctx context.Context, c *call) (any, error) {
	var request engine.BudgetRequest
	if err := engine.DecodeRequest(rawJSON(c.fields), &request); err != nil {
		return nil, err
	}
	reading, err := c.engine.ReadMeter(ctx, request)
	if err == nil && c.show {
		c.server.showMessage(protocol.MessageTypeInfo, describeMeter(reading))
	}
	return reading, err
}

func describeMeter(r *engine.MeterReading) string {
	parts := []string{r.Text}
	for _, budget := range r.Budgets {
		parts = append(parts, fmt.Sprintf("%s: %v", budget.Scope, budget))
	}
	if len(r.Breakdown) == 0 {
		parts = append(parts, "no usage today in the logs of "+strings.Join(r.Agents, ", "))
	}
	return strings.Join(parts, "; ")
}

// usageReport makes the page that `ctx-lsp usage --html` prints.
func usageReport(ctx context.Context, c *call) (any, error) {
	c.fields["overview"] = true
	result, err := operate[engine.UsageResult](ctx, c, "usage")
	if err != nil {
		return nil, err
	}
	page := usageview.Page(result)
	return map[string]string{"html": page}, c.present(ctx, "usage.html", page)
}
