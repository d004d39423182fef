package engine

import (
	"context"
	"time"

	"github.com/ctx-lsp/ctx-lsp/meter"
	"github.com/ctx-lsp/ctx-lsp/meter/agentlog"
)

// UsageRequest asks what has been used, over all projects.
type UsageRequest struct {
	By    []string `json:"by,omitempty" jsonschema:"what to group by: day (the default), week, month, project, person, session, feature, task, agent, model, downgraded_from, outcome"`
	Since string   `json:"since,omitempty" jsonschema:"the first day or month: 2026-06-01, 2026-06, today, yesterday, 24h, 7d, 2w; or an RFC 3339 time"`
	Until string   `json:"until,omitempty" jsonschema:"the last day or month, included whole; or an RFC 3339 time"`
	TZ    string   `json:"tz,omitempty" jsonschema:"where days begin, such as Asia/Shanghai or +08:00; the local zone by default"`

	Project string `json:"project,omitempty" jsonschema:"only this project; . is the open one"`
	Person  string `json:"person,omitempty" jsonschema:"only this person"`
	Session string `json:"session,omitempty" jsonschema:"only this session; the start of its id will do"`
	Feature string `json:"feature,omitempty" jsonschema:"only this feature tag"`
	Task    string `json:"task,omitempty" jsonschema:"only this kind of task"`
	Agent   string `json:"agent,omitempty" jsonschema:"only this agent"`
	Model   string `json:"model,omitempty" jsonschema:"only this model"`

	// Overview also confines the rows to its period, unless they are grouped and no period is given.
	Overview bool `json:"overview,omitempty" jsonschema:"add budgets, anomalies and trends, by default for the last 30 days"`
}

// UsageResult is a report. Its costs are API-equivalent: subscribers do not pay them.
type UsageResult struct {
	meter.Report
	Overview   *meter.Overview  `json:"overview,omitempty"`
	Budget     *meter.Status    `json:"budget,omitempty"`
	MemoryUse  *MemoryUse       `json:"memory_use,omitempty"`
	PricesDate string           `json:"prices_date"`
	Logs       agentlog.Summary `json:"logs"`
	// Hints say, of a report without rows, which of the values asked for no request has.
	Hints []string `json:"hints,omitempty"`
}

// Usage reads what is new in agents' logs, and then reports.
func (e *Engine) Usage(ctx context.Context, request UsageRequest) (*UsageResult, error) {
	filter, err := e.usageFilter(request)
	if err != nil {
		return nil, err
	}
	m, err := e.Meter(ctx)
	if err != nil {
		return nil, err
	}
	result := &UsageResult{PricesDate: meter.PricesDate()}
	if result.Logs, err = catchUp(ctx, m, time.Time{}); err != nil {
		return nil, err
	}
	e.sendAlerts(ctx, m, "")
	if filter.Where.Session, err = completeSession(ctx, m, filter); err != nil {
		return nil, err
	}
	result.MemoryUse = e.memoryUse(ctx, filter)
	if request.Overview {
		if err := result.addOverview(ctx, m, filter); err != nil {
			return nil, err
		}
		if request.Since != "" || request.Until != "" || len(request.By) == 0 {
			filter.Since, filter.Until = result.Overview.Since, result.Overview.Until
		}
	}
	if o := result.Overview; o != nil && len(request.By) == 0 {
		result.Report = meter.Report{By: []string{"day"}, Rows: o.Days, Total: o.Total, UnpricedModels: o.UnpricedModels}
	} else {
		report, err := m.Query(ctx, filter)
		if err != nil {
			return nil, err
		}
		result.Report = *report
	}
	if len(result.Rows) == 0 {
		if result.Hints, err = unmatchedLabels(ctx, m, filter, "that period"); err != nil {
			return nil, err
		}
	}
	return result, nil
}

func (r *UsageResult) addOverview(ctx context.Context, m *meter.Meter, filter meter.Filter) (err error) {
	if r.Overview, err = m.Overview(ctx, filter); err != nil {
		return err
	}
	status, err := m.Status(ctx, filter.Where.Session)
	if r.Budget = &status; err != nil || filter.Where.Session != "" {
		return err
	}
	filter.Since, filter.Until = meter.DayStart(r.Overview.Until.Add(-time.Millisecond), 0), r.Overview.Until
	return addStrainedSessions(ctx, m, r.Budget, filter)
}

func (e *Engine) usageFilter(r UsageRequest) (filter meter.Filter, err error) {
	filter.Where = meter.Labels{
		Project: r.Project, Person: r.Person, Session: r.Session, Feature: r.Feature, Task: r.Task, Agent: r.Agent, Model: r.Model,
	}
	if r.Project == "." {
		filter.Where.Project = e.label()
	}
	if len(r.By) == 0 {
		r.By = []string{"day"}
	}
	if filter.By, err = meter.ByWith(e.extensions.dimensions, r.By...); err != nil {
		return filter, Invalidf("%v", err)
	}
	if filter.Zone, err = parseZone(r.TZ); err != nil {
		return filter, err
	}
	now := time.Now().In(filter.Zone)
	if filter.Since, _, err = parsePeriod(r.Since, now); err != nil {
		return filter, err
	}
	if _, filter.Until, err = parsePeriod(r.Until, now); err != nil {
		return filter, err
	}
	if r.Since != "" && r.Until != "" && !filter.Since.Before(filter.Until) {
		return filter, Invalidf("the period is empty: %s is not before %s", r.Since, r.Until)
	}
	return filter, nil
}
