package engine

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/ctx-lsp/ctx-lsp/internal/config"
	"github.com/ctx-lsp/ctx-lsp/internal/plural"
	"github.com/ctx-lsp/ctx-lsp/meter"
)

// BudgetRequest asks how today's budgets stand, and a session's if it names one.
type BudgetRequest struct {
	Session string `json:"session,omitempty" jsonschema:"also report on the session with this id"`
}

// BudgetResult is what has been spent, and how each budget stands.
type BudgetResult struct {
	meter.Status
	// Text is the same in a few words, for a status bar.
	Text string `json:"text"`
	// Problems are logs that could not be read, whose usage is missing.
	Problems []string `json:"problems,omitempty"`
}

// String gives the spending and each budget, a line apiece.
func (r *BudgetResult) String() string {
	lines := []string{r.Text}
	for _, s := range r.Budgets {
		lines = append(lines, fmt.Sprintf("%s: %v (%s)", s.Scope, s, s.Level))
	}
	return strings.Join(lines, "\n")
}

// BudgetStatus reads what is new in today's logs, sends the alerts that are due, and reports.
func (e *Engine) BudgetStatus(ctx context.Context, request BudgetRequest) (*BudgetResult, error) {
	m, err := e.Meter(ctx)
	if err != nil {
		return nil, err
	}
	since := startOfToday()
	if request.Session != "" {
		since = time.Time{} // It may have begun on any day.
	}
	logs, err := catchUp(ctx, m, since)
	if err != nil {
		return nil, err
	}
	e.sendAlerts(ctx, m, request.Session)
	status, err := m.Status(ctx, request.Session)
	if err != nil {
		return nil, err
	}
	result := &BudgetResult{Status: status, Text: strings.Join(statusWords(status), separator), Problems: logs.Problems}
	if request.Session == "" {
		err = addStrainedSessions(ctx, m, &result.Status, meter.Filter{Since: since})
	}
	if err != nil {
		return nil, err
	}
	return result, nil
}

// addStrainedSessions adds the budgets of those of a period's top sessions that are near their limit or past it.
func addStrainedSessions(ctx context.Context, m *meter.Meter, status *meter.Status, period meter.Filter) error {
	const topSessions = 10
	if status.PerSession == (meter.Limit{}) {
		return nil
	}
	sessions, err := valuesOf(ctx, m, "session", period)
	if err != nil {
		return err
	}
	for _, session := range firstOf(sessions, topSessions) {
		own, err := m.Status(ctx, session)
		if err != nil {
			return err
		}
		for _, s := range own.Budgets {
			if s.Scope == meter.SessionScope(session) && s.Level != meter.LevelOK {
				status.Budgets = append(status.Budgets, s)
			}
		}
	}
	return nil
}

func startOfToday() time.Time { return meter.DayStart(time.Now().Local(), 0) }

// BudgetCheckRequest asks whether work may go on.
type BudgetCheckRequest struct {
	Feature string `json:"feature,omitempty"`
	Session string `json:"session,omitempty"`
	// Model lets free models, and the one to downgrade to, through.
	Model string `json:"model,omitempty"`
}

// BudgetCheck fails with [*meter.OverBudget] if a budget that the work counts against is used up.
func (e *Engine) BudgetCheck(ctx context.Context, request BudgetCheckRequest) (*BudgetResult, error) {
	result, err := e.BudgetStatus(ctx, BudgetRequest{Session: request.Session})
	if err != nil {
		return nil, err
	}
	m, err := e.Meter(ctx)
	if err != nil {
		return nil, err
	}
	return result, explainRefusal(m.Admit(ctx, meter.Labels{Feature: request.Feature, Session: request.Session, Model: request.Model}))
}

// explainRefusal adds the way out to a budget's refusal. Other errors, and nil, pass through.
func explainRefusal(err error) error {
	if over, ok := errors.AsType[*meter.OverBudget](err); ok {
		return fmt.Errorf("%w; run `ctx-lsp budget raise %s` to continue", err, shellWord(string(over.Scope)))
	}
	if _, ok := errors.AsType[*meter.Unpriced](err); ok {
		return fmt.Errorf("%w under metering.prices in the settings", err)
	}
	return err
}

func shellWord(text string) string {
	if plainName(text) == text {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// BudgetSetRequest sets a limit in the user's settings.
type BudgetSetRequest struct {
	// Scope is daily, session or feature:NAME.
	Scope string `json:"scope"`
	// Limit is tokens (500k), money ($20) or "off".
	Limit string `json:"limit"`
}

// BudgetChange says what was changed, and how the budgets then stand.
type BudgetChange struct {
	Change string `json:"change"`
	BudgetResult
}

// String says what was changed.
func (c *BudgetChange) String() string { return c.Change }

// BudgetSet writes a limit into the user's settings, keeping the rest of the file,
// and ends the raises of the limit that it replaces.
func (e *Engine) BudgetSet(ctx context.Context, request BudgetSetRequest) (*BudgetChange, error) {
	if callerOf(ctx) != Person {
		return nil, ErrNotAllowed
	}
	scope, err := meter.ParseScope(request.Scope)
	if err != nil {
		return nil, Invalidf("%v", err)
	}
	key := []string{"metering", "budget", "daily"}
	if feature, ok := scope.Feature(); ok {
		key = append(key[:2], "per_feature", feature)
	} else if scope == meter.EverySession {
		key[2] = "per_session"
	} else if scope != meter.Daily {
		return nil, Invalidf("sessions share one limit; set `session`, or raise this one with `budget raise`")
	}
	var limit meter.Limit
	value := strings.TrimSpace(request.Limit)
	if isOff(value) {
		value = ""
	} else if limit, err = meter.ParseLimit(value); err != nil {
		return nil, Invalidf("%v", err)
	}
	// With no limit to replace, any raises are other people's, in a team's database.
	before, err := config.Load(e.dirs, e.Root())
	replaces := err != nil || before.Metering.Options().Budget.LimitOf(scope) != meter.Limit{}
	if err := config.SetUserValue(e.dirs, key, value); err != nil {
		return nil, err
	}
	e.metering.mu.Lock()
	e.metering.meter = nil // The file's time may be too coarse to show the change.
	e.metering.mu.Unlock()
	m, err := e.Meter(ctx)
	if err != nil {
		return nil, err
	}
	change := fmt.Sprintf("Set the %s budget to %v in %s.", scope, limit, e.dirs.UserFile())
	if replaces {
		ended, err := m.EndRaises(ctx, scope)
		if err != nil {
			return nil, fmt.Errorf("the limit is set, but an earlier raise may still hold: %w", err)
		}
		if ended > 0 {
			change += " That ends " + plural.Of(ended, "raise") + "."
		}
	}
	result, err := e.budgetChange(ctx, "", change)
	if feature, ok := scope.Feature(); ok && value != "" && err == nil {
		recent := meter.Filter{Since: meter.DayStart(time.Now(), -29), Where: meter.Labels{Feature: feature}}
		hints, _ := unmatchedLabels(ctx, m, recent, "the last 30 days") // The limit is set, with or without a hint.
		result.Change = strings.Join(append([]string{change}, hints...), " ")
	}
	return result, err
}

func isOff(amount string) bool { return amount == "off" || amount == "none" }

// BudgetRaiseRequest relaxes a limit for a while, or for one request.
type BudgetRaiseRequest struct {
	// Scope is daily (the default), session, session:ID or feature:NAME.
	Scope string `json:"scope,omitempty"`
	// By is tokens or money to add. Without it the limit is lifted, and "off" ends the raises in force.
	By string `json:"by,omitempty"`
	// For is a duration such as 30m, 2h or 3d.
	For  string `json:"for,omitempty"`
	Once bool   `json:"once,omitempty"`
}

// BudgetRaise relaxes a limit without changing the settings.
func (e *Engine) BudgetRaise(ctx context.Context, request BudgetRaiseRequest) (*BudgetChange, error) {
	if callerOf(ctx) != Person {
		return nil, ErrNotAllowed
	}
	raise, err := request.parse(time.Now())
	if err != nil {
		return nil, Invalidf("%v", err)
	}
	m, err := e.Meter(ctx)
	if err != nil {
		return nil, err
	}
	session, _ := raise.Scope.Session()
	if isOff(request.By) {
		ended, err := m.EndRaises(ctx, raise.Scope)
		if err != nil {
			return nil, err
		}
		return e.budgetChange(ctx, session, fmt.Sprintf("Ended %s of the %s budget.", plural.Of(ended, "raise"), raise.Scope))
	}
	if raise, err = m.Raise(ctx, raise); err != nil {
		return nil, err
	}
	change := fmt.Sprintf("Lifted the %s budget", raise.Scope)
	if raise.Once {
		change = fmt.Sprintf("One request may pass the %s budget", raise.Scope)
	} else if raise.By != (meter.Limit{}) {
		change = fmt.Sprintf("Raised the %s budget by %v", raise.Scope, raise.By)
	}
	return e.budgetChange(ctx, session, change+" until "+raise.Until.Local().Format("Mon 2 Jan 15:04")+".")
}

func (r BudgetRaiseRequest) parse(now time.Time) (raise meter.Raise, err error) {
	raise = meter.Raise{Scope: meter.Daily, Once: r.Once}
	if r.Scope != "" {
		if raise.Scope, err = meter.ParseScope(r.Scope); err != nil {
			return raise, err
		}
	}
	if isOff(r.By) && (r.Once || r.For != "") {
		return raise, errors.New("ending the raises takes no length of time, and no single request")
	}
	if r.By != "" && !isOff(r.By) {
		if raise.By, err = meter.ParseLimit(r.By); err != nil {
			return raise, err
		}
	}
	if r.For == "" {
		return raise, nil
	}
	length, err := time.ParseDuration(r.For)
	if count, ok := strings.CutSuffix(r.For, "d"); ok {
		var days uint64
		days, err = strconv.ParseUint(count, 10, 16)
		length = time.Duration(days) * 24 * time.Hour
	}
	if err != nil || length <= 0 {
		return raise, fmt.Errorf("%.40q is not a length of time; write 30m, 2h or 3d", r.For)
	}
	raise.Until = now.Add(length)
	return raise, nil
}

func (e *Engine) budgetChange(ctx context.Context, session, change string) (*BudgetChange, error) {
	result, err := e.BudgetStatus(ctx, BudgetRequest{Session: session})
	if err != nil {
		return nil, err
	}
	return &BudgetChange{Change: change, BudgetResult: *result}, nil
}
