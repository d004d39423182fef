package meter

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// DefaultAlertAt is the share of a budget at which channels are first alerted.
const DefaultAlertAt = 0.8

// Budget limits what may be spent, over everything in the ledger.
type Budget struct {
	Daily Limit
	// PerFeature limits each named feature by the day.
	PerFeature map[string]Limit
	// PerSession limits each session over its whole life.
	PerSession Limit
	// AlertAt defaults to [DefaultAlertAt].
	AlertAt float64
	// DowngradeTo names a cheaper model that takes the requests a limit would refuse.
	DowngradeTo string
}

// IsSet reports whether b limits anything.
func (b Budget) IsSet() bool {
	return b.Daily != Limit{} || b.PerSession != Limit{} || len(b.PerFeature) > 0
}

// Spend is an amount used, in both of the units that limits have.
type Spend struct {
	Tokens int64 `json:"tokens"`
	Money  Money `json:"usd"`
	// UnpricedTokens are those of models with no price, which Money leaves out.
	UnpricedTokens int64 `json:"unpriced_tokens,omitempty"`
}

// String gives the money, or the tokens where there is no price.
func (s Spend) String() string {
	switch {
	case s.UnpricedTokens == 0:
		return s.Money.String()
	case s.Money == 0:
		return FormatTokens(s.Tokens) + " tokens"
	}
	return s.Money.String() + "+"
}

func (s *Spend) addRecord(r *Record) {
	s.Tokens += r.Usage.Budgeted()
	s.Money += r.Cost
	if !r.Priced {
		s.UnpricedTokens += r.Usage.Budgeted()
	}
}

func (s Spend) plus(other Spend) Spend {
	return Spend{s.Tokens + other.Tokens, s.Money + other.Money, s.UnpricedTokens + other.UnpricedTokens}
}

// Level is how near a budget is to its limit.
type Level string

// The levels of a budget.
const (
	LevelOK      Level = "ok"
	LevelWarning Level = "warning" // at or past the alert threshold
	LevelOver    Level = "over"    // used up
)

// Standing is the state of one budget.
type Standing struct {
	Scope Scope `json:"scope"`
	// Limit includes Raised.
	Limit  Limit `json:"limit"`
	Raised Limit `json:"raised,omitzero"`
	// Lifted says that the limit does not apply for now.
	Lifted bool `json:"lifted,omitempty"`
	// RaisedUntil is when the lift ends, or else the first of the raises in force.
	RaisedUntil time.Time `json:"raised_until,omitzero"`
	// Passes is the number of requests that may still go over the limit.
	Passes int   `json:"passes,omitempty"`
	Spent  Spend `json:"spent"`
	// Held is set aside for requests under way.
	Held Spend `json:"held"`
	// Used is the spent share of the limit; 1 is all of it.
	Used  float64 `json:"used"`
	Level Level   `json:"level"`
}

// String gives the spent amount against the limit, such as "$16.20 of $20.00".
func (s Standing) String() string {
	var parts []string
	if s.Limit.Tokens > 0 {
		parts = append(parts, FormatTokens(s.Spent.Tokens)+" of "+FormatTokens(s.Limit.Tokens)+" tokens")
	}
	if s.Limit.Money > 0 {
		parts = append(parts, fmt.Sprintf("%v of %v", s.Spent.Money, s.Limit.Money))
	}
	return strings.Join(parts, ", ")
}

// Percent returns Used as a whole percentage, which reaches 100 only when the budget is used up.
func (s Standing) Percent() int { return int(min(s.Used, 1e6)*100 + 1e-9) }

// Status is what has been spent, and how each budget stands.
type Status struct {
	Today Spend `json:"today"`
	// Session is what the session that was asked about has spent.
	Session Spend      `json:"session,omitzero"`
	Budgets []Standing `json:"budgets"`
	// Level is the worst among the budgets.
	Level       Level     `json:"level"`
	ResetsAt    time.Time `json:"resets_at"`
	DowngradeTo string    `json:"downgrade_to,omitempty"`
	// PerSession is the limit that every session has.
	PerSession Limit `json:"per_session,omitzero"`
}

// Status reports on today's budgets and, unless session is empty, on that session's.
func (m *Meter) Status(ctx context.Context, session string) (status Status, err error) {
	err = m.ledger.View(ctx, func(tx Tx) error {
		book, err := m.openBook(tx, session)
		if err == nil {
			status = book.Status
		}
		return err
	})
	return status, err
}

// book is the state of the budgets within one transaction.
type book struct {
	Status
	holds  timedEntries[heldAmount]
	raises timedEntries[Raise]
}

func (m *Meter) openBook(tx Tx, session string) (*book, error) {
	from, to := m.today()
	b := &book{Status: Status{
		Budgets: []Standing{}, Level: LevelOK, ResetsAt: to, DowngradeTo: m.budget.DowngradeTo, PerSession: m.budget.PerSession,
	}}
	reprice := m.prices.repricer(true)
	byFeature := make(map[string]*Spend, len(m.budget.PerFeature))
	for feature := range m.budget.PerFeature {
		byFeature[feature] = &Spend{}
	}
	err := tx.PeriodSums(from, to, func(r *Record) {
		reprice(r)
		b.Today.addRecord(r)
		if spend := byFeature[r.Feature]; spend != nil {
			spend.addRecord(r)
		}
	})
	if err == nil && session != "" {
		err = tx.SessionSums(session, func(r *Record) {
			reprice(r)
			b.Session.addRecord(r)
		})
	}
	if err != nil || !m.budget.IsSet() {
		return b, err
	}
	if b.holds, err = readTimed[heldAmount](tx, holdEntries, m.now()); err != nil {
		return nil, err
	}
	if b.raises, err = readTimed[Raise](tx, raiseEntries, m.now()); err != nil {
		return nil, err
	}
	b.addStanding(Daily, m.budget.Daily, b.Today, m.budget.AlertAt)
	for _, feature := range slices.Sorted(maps.Keys(byFeature)) {
		b.addStanding(FeatureScope(feature), m.budget.PerFeature[feature], *byFeature[feature], m.budget.AlertAt)
	}
	if session != "" {
		b.addStanding(SessionScope(session), m.budget.PerSession, b.Session, m.budget.AlertAt)
	}
	return b, nil
}

func (b *book) addStanding(scope Scope, limit Limit, spent Spend, alertAt float64) {
	if limit == (Limit{}) {
		return
	}
	s := Standing{Scope: scope, Limit: limit, Spent: spent, Level: LevelOK}
	for _, hold := range b.holds.live {
		if scope.charges(hold.Feature, hold.Session) {
			s.Held = s.Held.plus(hold.Spend)
		}
	}
	for _, raise := range b.raises.live {
		if raise.Scope.covers(scope) {
			s.apply(raise)
		}
	}
	if s.Limit.Tokens > 0 {
		s.Used = float64(spent.Tokens) / float64(s.Limit.Tokens)
	}
	if s.Limit.Money > 0 {
		s.Used = max(s.Used, float64(spent.Money)/float64(s.Limit.Money))
	}
	switch {
	case s.Lifted:
	case s.Used >= 1:
		s.Level, b.Level = LevelOver, LevelOver
	case s.Used >= alertAt:
		s.Level = LevelWarning
		if b.Level == LevelOK {
			b.Level = LevelWarning
		}
	}
	b.Budgets = append(b.Budgets, s)
}

// charges reports whether a request with these labels counts against the scope.
func (s Scope) charges(feature, session string) bool {
	if name, ok := s.Feature(); ok {
		return name == feature
	}
	if name, ok := s.Session(); ok {
		return name == session
	}
	return true
}
