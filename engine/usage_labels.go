package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/meter"
)

// valuesOf returns the values that a dimension has among the chosen requests, the costliest first.
func valuesOf(ctx context.Context, m *meter.Meter, dimension string, filter meter.Filter) (values []string, err error) {
	if filter.By, err = meter.By(dimension); err != nil {
		return nil, err
	}
	report, err := m.Query(ctx, filter)
	if err != nil {
		return nil, err
	}
	for i := range report.Rows {
		if value := report.Rows[i].Group[0]; value != "" {
			values = append(values, value)
		}
	}
	return values, nil
}

// completeSession expands the start of a session's id, which is all that the glance shows.
func completeSession(ctx context.Context, m *meter.Meter, filter meter.Filter) (string, error) {
	start := filter.Where.Session
	if start == "" {
		return "", nil
	}
	if status, err := m.Status(ctx, start); err != nil || status.Session != (meter.Spend{}) {
		return start, err // A whole id needs no look through the ledger.
	}
	filter.Where.Session = ""
	sessions, err := valuesOf(ctx, m, "session", filter)
	sessions = slices.DeleteFunc(sessions, func(session string) bool { return !strings.HasPrefix(session, start) })
	switch {
	case err != nil || len(sessions) == 0 || slices.Contains(sessions, start):
		return start, err
	case len(sessions) > 1:
		return "", Invalidf("%d sessions start with %q, such as %s and %s", len(sessions), start, sessions[0], sessions[1])
	}
	return sessions[0], nil
}

// unmatchedLabels has a sentence for each label in the filter that no request of its period has.
func unmatchedLabels(ctx context.Context, m *meter.Meter, filter meter.Filter, period string) (hints []string, err error) {
	const most = 8
	where := filter.Where
	filter.Where = meter.Labels{}
	for _, label := range [...]struct{ name, wanted string }{
		{"project", where.Project}, {"person", where.Person}, {"session", where.Session}, {"feature", where.Feature},
		{"task", where.Task}, {"agent", where.Agent}, {"model", where.Model},
	} {
		if label.wanted == "" {
			continue
		}
		values, err := valuesOf(ctx, m, label.name, filter)
		if err != nil {
			return nil, err
		}
		if len(values) == 0 || slices.Contains(values, label.wanted) {
			continue
		}
		alike := slices.DeleteFunc(slices.Clone(values), func(value string) bool {
			return !strings.Contains(strings.ToLower(value), strings.ToLower(label.wanted))
		})
		if len(alike) > 0 {
			values = alike
		}
		hints = append(hints, fmt.Sprintf("No request in %s has the %s %.60q; requests have %s.",
			period, label.name, label.wanted, listed(firstOf(values, most), len(values))))
	}
	return hints, nil
}
