package engine

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // Windows and small containers have no zone files.

	"github.com/ctx-lsp/ctx-lsp/meter"
	"github.com/ctx-lsp/ctx-lsp/meter/agentlog"
)

// UsageRequest asks what has been used, over all projects.
type UsageRequest struct {
	By    []string `json:"by,omitempty" jsonschema:"what to group by: day (the default), week, month, project, person, session, feature, task, agent, model, downgraded_from, outcome"`
	Since string   `json:"since,omitempty" jsonschema:"the first day or month: 2026-06-01, 2026-06, today, yesterday, 7d; or an RFC 3339 time"`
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
	if filter.Where.Session, err = completeSession(ctx, m, request.Session); err != nil {
		return nil, err
	}
	result.MemoryUse = e.memoryUse(ctx, filter)
	if request.Overview {
		if result.Overview, err = m.Overview(ctx, filter); err != nil {
			return nil, err
		}
		status, err := m.Status(ctx, filter.Where.Session)
		if err != nil {
			return nil, err
		}
		o := result.Overview
		result.Budget = &status
		if request.Session == "" {
			if err := addStrainedSessions(ctx, m, &status, o.Sessions); err != nil {
				return nil, err
			}
		}
		if len(request.By) == 0 {
			result.Report = meter.Report{By: []string{"day"}, Rows: o.Days, Total: o.Total, UnpricedModels: o.UnpricedModels}
			return result, nil
		}
		if request.Since != "" || request.Until != "" {
			filter.Since, filter.Until = o.Since, o.Until
		}
	}
	report, err := m.Query(ctx, filter)
	if err != nil {
		return nil, err
	}
	result.Report = *report
	return result, nil
}

// addStrainedSessions adds the budgets of those top sessions that are near their limit or past it.
func addStrainedSessions(ctx context.Context, m *meter.Meter, status *meter.Status, sessions []meter.Row) error {
	const topSessions = 5
	if status.PerSession == (meter.Limit{}) {
		return nil
	}
	for i := range sessions[:min(len(sessions), topSessions)] {
		own, err := m.Status(ctx, sessions[i].Group[0])
		if err != nil {
			return err
		}
		for _, s := range own.Budgets {
			isListed := slices.ContainsFunc(status.Budgets, func(other meter.Standing) bool { return other.Scope == s.Scope })
			if s.Level != meter.LevelOK && !isListed {
				status.Budgets = append(status.Budgets, s)
			}
		}
	}
	return nil
}

// completeSession expands the start of a session's id, which is all that the glance shows.
func completeSession(ctx context.Context, m *meter.Meter, start string) (string, error) {
	if start == "" {
		return "", nil
	}
	found := map[string]bool{}
	err := m.Records(ctx, meter.Filter{}, func(r *meter.Record) {
		if strings.HasPrefix(r.Session, start) {
			found[r.Session] = true
		}
	})
	sessions := slices.Sorted(maps.Keys(found))
	switch {
	case err != nil || found[start] || len(sessions) == 0:
		return start, err
	case len(sessions) > 1:
		return "", Invalidf("%d sessions start with %q, such as %s and %s", len(sessions), start, sessions[0], sessions[1])
	}
	return sessions[0], nil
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

func parseZone(name string) (*time.Location, error) {
	if name == "" || strings.EqualFold(name, "local") {
		return time.Local, nil
	}
	if strings.EqualFold(name, "utc") {
		return time.UTC, nil
	}
	if t, err := time.Parse("-07:00", name); err == nil {
		if _, offset := t.Zone(); offset%(15*60) == 0 {
			return time.FixedZone(name, offset), nil
		}
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		return nil, Invalidf("%.60q is not a time zone; write one like Europe/Berlin, UTC or +08:00", name)
	}
	return zone, nil
}

// parsePeriod returns the start and end of what text names, in now's zone.
func parsePeriod(text string, now time.Time) (from, to time.Time, err error) {
	dayOf := func(t time.Time, days int) (time.Time, time.Time, error) {
		return meter.DayStart(t, days), meter.DayStart(t, days+1), nil
	}
	noon := func(t time.Time) time.Time {
		return time.Date(t.Year(), t.Month(), t.Day(), 12, 0, 0, 0, now.Location())
	}
	text = strings.TrimSpace(text)
	if text == "" {
		return from, to, nil
	}
	if back := slices.Index([]string{"today", "yesterday"}, strings.ToLower(text)); back >= 0 {
		return dayOf(now, -back)
	}
	if count, ok := strings.CutSuffix(text, "d"); ok {
		if days, err := strconv.ParseUint(count, 10, 16); err == nil && days > 0 {
			return dayOf(now, 1-int(days))
		}
	}
	for _, layout := range []string{"2006-1-2", "2006/1/2", "20060102"} {
		if day, err := time.Parse(layout, text); err == nil {
			return dayOf(noon(day), 0)
		}
	}
	if month, err := time.Parse("2006-1", text); err == nil {
		return meter.DayStart(noon(month), 0), meter.DayStart(noon(month.AddDate(0, 1, 0)), 0), nil
	}
	if moment, err := time.Parse(time.RFC3339, text); err == nil {
		return moment, moment, nil
	}
	return from, to, Invalidf("%.40q is not a date; write 2026-06-01, 2026-06, today, yesterday or 7d", text)
}
