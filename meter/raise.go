package meter

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// Raise relaxes a budget for a while.
type Raise struct {
	Scope Scope `json:"scope"`
	// By is added to the limit. Left zero, the limit is lifted altogether.
	By Limit `json:"by,omitzero"`
	// Once lets a single request over the limit, in place of By.
	Once bool `json:"once,omitempty"`
	// Until defaults to an hour from now for a lifted limit, to a day from now
	// for a session, and otherwise to the end of the day.
	Until time.Time `json:"until"`
}

// Raise relaxes a budget, and returns the raise with its end filled in. Amounts add up, and
// lifting a limit replaces an earlier lift.
func (m *Meter) Raise(ctx context.Context, raise Raise) (Raise, error) {
	if _, err := ParseScope(string(raise.Scope)); err != nil {
		return raise, err
	}
	now := m.now().In(m.zone)
	switch {
	case !raise.Until.IsZero():
	case raise.lifts():
		raise.Until = now.Add(time.Hour)
	case EverySession.covers(raise.Scope):
		raise.Until = now.Add(24 * time.Hour)
	default:
		raise.Until = DayStart(now, 1)
	}
	if err := raise.check(m.budget.LimitOf(raise.Scope), now); err != nil {
		return raise, err
	}
	return raise, m.ledger.Update(ctx, func(tx Tx) error {
		raises, err := readTimed[Raise](tx, raiseEntries, now)
		if err != nil {
			return err
		}
		for key, earlier := range raises.live {
			if raise.lifts() && earlier.lifts() && earlier.Scope == raise.Scope {
				raises.changes[key] = nil
			}
		}
		raises.changes[newKey()] = timedValue(raise.Until, raise)
		return tx.SetEntries(raiseEntries, raises.changes)
	})
}

func (r Raise) lifts() bool { return r.By == Limit{} && !r.Once }

// EndRaises takes back a budget's raises, and returns how many were in force.
// [EverySession] includes those of single sessions.
func (m *Meter) EndRaises(ctx context.Context, scope Scope) (int, error) {
	ended := map[string][]byte{}
	err := m.ledger.View(ctx, func(tx Tx) error {
		raises, err := readTimed[Raise](tx, raiseEntries, m.now())
		for key, raise := range raises.live {
			if scope.covers(raise.Scope) {
				ended[key] = nil
			}
		}
		return err
	})
	if err == nil && len(ended) > 0 {
		err = m.ledger.Update(ctx, func(tx Tx) error { return tx.SetEntries(raiseEntries, ended) })
	}
	if err != nil {
		return 0, err
	}
	return len(ended), nil
}

func (r Raise) check(limit Limit, now time.Time) error {
	switch {
	case limit == Limit{}:
		return fmt.Errorf("the %s budget has no limit to raise", r.Scope)
	case r.By.Tokens < 0 || r.By.Money < 0 || !r.Until.After(now):
		return errors.New("a raise must add to the limit and end in the future")
	case r.Once && r.By != Limit{}:
		return errors.New("a raise for one request takes no amount")
	case (r.By.Tokens > 0 && limit.Tokens == 0) || (r.By.Money > 0 && limit.Money == 0):
		return fmt.Errorf("the %s budget is %v, so it cannot be raised by %v", r.Scope, limit, r.By)
	}
	return nil
}

// LimitOf returns the limit of a scope, which is zero if there is none.
func (b Budget) LimitOf(scope Scope) Limit {
	if feature, ok := scope.Feature(); ok {
		return b.PerFeature[feature]
	}
	if scope == Daily {
		return b.Daily
	}
	return b.PerSession
}

func (s *Standing) apply(raise Raise) {
	switch {
	case raise.Once:
		s.Passes++
		return
	case raise.lifts():
		if !s.Lifted || raise.Until.After(s.RaisedUntil) {
			s.Lifted, s.RaisedUntil = true, raise.Until
		}
		return
	}
	if s.Limit.Tokens > 0 {
		s.Limit.Tokens += raise.By.Tokens
		s.Raised.Tokens += raise.By.Tokens
	}
	if s.Limit.Money > 0 {
		s.Limit.Money += raise.By.Money
		s.Raised.Money += raise.By.Money
	}
	if !s.Lifted && (s.RaisedUntil.IsZero() || raise.Until.Before(s.RaisedUntil)) {
		s.RaisedUntil = raise.Until
	}
}
