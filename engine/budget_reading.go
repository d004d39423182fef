package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/meter"
)

// A MeterReading is what an editor's status bar and its tooltip show.
type MeterReading struct {
	BudgetResult
	// Breakdown is today's usage by agent and model.
	Breakdown []meter.Row `json:"breakdown"`
	// Agents are those whose logs were looked for.
	Agents []string `json:"agents"`
}

// HasBudget reports whether the settings limit anything.
func (e *Engine) HasBudget() bool { return e.config.Metering.Options().Budget.IsSet() }

// ReadMeter is [Engine.BudgetStatus] with a breakdown of the day.
func (e *Engine) ReadMeter(ctx context.Context, request BudgetRequest) (*MeterReading, error) {
	status, err := e.BudgetStatus(ctx, request)
	if err != nil {
		return nil, err
	}
	m, err := e.Meter(ctx)
	if err != nil {
		return nil, err
	}
	filter, err := e.usageFilter(UsageRequest{By: []string{"agent", "model"}, Since: "today"})
	if err != nil {
		return nil, err
	}
	report, err := m.Query(ctx, filter)
	if err != nil {
		return nil, err
	}
	reading := &MeterReading{BudgetResult: *status, Breakdown: append([]meter.Row{}, report.Rows...), Agents: []string{}}
	if today := status.Today; today.Money > 0 { // otherwise the text gives tokens already
		reading.Text = strings.Replace(status.Text, "today ", "today "+meter.FormatTokens(today.Tokens)+" tokens, ", 1)
	}
	for _, location := range agentLogs() {
		if !slices.Contains(reading.Agents, location.Agent) {
			reading.Agents = append(reading.Agents, location.Agent)
		}
	}
	return reading, nil
}
