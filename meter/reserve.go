package meter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"
)

// A hold lasts for holdLease, and its process renews it while the request is
// under way. So a dead process's hold ends soon, and a forgotten one after maxHold,
// unless the request is binding.
const (
	holdLease = time.Minute
	maxHold   = 2 * time.Hour
)

// Request describes a request before it is sent.
type Request struct {
	// Labels must include Feature, and Model if money is limited.
	Labels
	// Input is the estimated size of the prompt, and MaxOutput the most that may be generated.
	Input, MaxOutput int64
	// KeepModel refuses the request where the budget would downgrade it.
	KeepModel bool
	// Binding says that the request is sent at once, and is paid for even if this
	// process dies. Unless it is settled or released, its hold lasts until the day ends.
	Binding bool
}

// OverBudget refuses a request that a budget has no room for.
type OverBudget struct {
	Standing
	// Needed is what the request would have held.
	Needed Spend
}

// Error says how the budget stands.
func (e *OverBudget) Error() string {
	if e.Level == LevelOver {
		return fmt.Sprintf("the %s budget is used up (%v)", e.Scope, e.Standing)
	}
	inUnit := func(s Spend) string {
		if e.Limit.Tokens > 0 && e.Spent.Tokens+e.Held.Tokens+e.Needed.Tokens > e.Limit.Tokens {
			return FormatTokens(s.Tokens) + " tokens"
		}
		return s.Money.String()
	}
	text := fmt.Sprintf("the %s budget has no room for a request of up to %s (%v spent", e.Scope, inUnit(e.Needed), e.Standing)
	if e.Held != (Spend{}) {
		text += fmt.Sprintf(", %s held for requests under way or cut off", inUnit(e.Held))
	}
	return text + ")"
}

// Unpriced refuses a request that a limit in money cannot be checked for.
type Unpriced struct {
	Model string
	Scope Scope
}

// Error names the model and the budget.
func (e *Unpriced) Error() string {
	return fmt.Sprintf("the %s budget is in money, but model %q has no price; give it one (zero if it is free)", e.Scope, e.Model)
}

// Hold is a request's reservation. End it with [Hold.Settle] or [Hold.Release].
type Hold struct {
	// Record is what Settle saves. Its Model is the one to call, which a budget
	// may have downgraded. Add what the request reveals, such as ID, Split and Failed.
	Record Record

	meter  *Meter
	key    string // empty if no budget applies
	ownID  RequestID
	amount heldAmount
	until  time.Time // the earliest that it expires

	mu      sync.Mutex // guards ended and renewal
	ended   bool
	renewal *time.Timer
}

type heldAmount struct {
	Feature, Session string
	Spend
}

// Reserve sets a request's estimated input and maximum output aside until the
// hold is settled or expires. It fails with [OverBudget] or [Unpriced].
// Checking and holding share a transaction; otherwise two processes could both
// be granted the last of a budget.
func (m *Meter) Reserve(ctx context.Context, request Request) (*Hold, error) {
	h := &Hold{meter: m, Record: Record{ID: IDOf(newKey()), Time: m.now(), Labels: request.Labels}}
	h.ownID = h.Record.ID
	estimate := Record{Labels: request.Labels, Usage: Usage{Input: request.Input, Output: request.MaxOutput}}
	if err := cmp.Or(estimate.validate(), ctx.Err()); err != nil {
		return nil, err
	}
	if !m.budget.IsSet() {
		return h, nil
	}
	if h.key = newKey(); request.Binding {
		_, h.until = m.today()
	}
	err := m.ledger.Update(ctx, func(tx Tx) error {
		b, err := m.openBook(tx, request.Session)
		if err != nil {
			return err
		}
		need := m.needOf(request.Labels, estimate.Usage)
		if err := b.admit(request.Labels, need); err != nil {
			if h.Record.Labels, need, err = m.downgrade(request, need, err); err != nil {
				return err
			}
		}
		h.amount = heldAmount{Feature: request.Feature, Session: request.Session, Spend: need.Spend}
		b.holds.changes[h.key] = h.lease(m.now())
		return errors.Join(tx.SetEntries(holdEntries, b.holds.changes), tx.SetEntries(raiseEntries, b.raises.changes))
	})
	if err != nil {
		return nil, err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	began := h.Record.Time
	h.renewal = time.AfterFunc(holdLease/3, func() { h.renew(began) })
	return h, nil
}

// Admit says whether an agent that makes its own requests may go on. It fails
// with [OverBudget] if a budget that the labels count against is used up.
// Feature and Model may be empty; the session's tag stands in for the former.
func (m *Meter) Admit(ctx context.Context, labels Labels) error {
	if !m.budget.IsSet() {
		return nil
	}
	usesPass := false
	check := func(tx Tx, spendPass bool) error {
		b, err := m.openBook(tx, labels.Session)
		if err != nil {
			return err
		}
		if labels.Feature == "" && labels.Session != "" {
			tags, err := tx.Entries(featureEntries, labels.Session)
			if err != nil {
				return err
			}
			labels.Feature = string(tags[labels.Session])
		}
		need := m.needOf(labels, Usage{})
		need.priced = true // What is already spent can be checked without a price.
		expired := len(b.raises.changes)
		if err := b.admit(labels, need); err != nil && !m.isDowngraded(labels.Model) {
			return err
		}
		if usesPass = len(b.raises.changes) > expired; usesPass && spendPass {
			return tx.SetEntries(raiseEntries, b.raises.changes)
		}
		return nil
	}
	if err := m.ledger.View(ctx, func(tx Tx) error { return check(tx, false) }); err != nil || !usesPass {
		return err
	}
	return m.ledger.Update(ctx, func(tx Tx) error { return check(tx, true) })
}

// need is what a request asks of the budgets.
type need struct {
	Spend
	priced, free bool
}

func (m *Meter) needOf(labels Labels, estimate Usage) need {
	cost, priced := m.prices.cost(labels.Model, labels.Tier, estimate)
	sample, _ := m.prices.cost(labels.Model, labels.Tier, Usage{Input: 1e6, Output: 1e6})
	return need{Spend: Spend{Tokens: estimate.Budgeted(), Money: cost}, priced: priced, free: priced && sample == 0}
}

// admit checks a request against each budget, and uses up the passes that it takes.
func (b *book) admit(labels Labels, n need) error {
	var passes []string
	for _, s := range b.Budgets {
		if s.Lifted || !s.Scope.charges(labels.Feature, labels.Session) {
			continue
		}
		err := s.refusal(labels.Model, n)
		if err == nil {
			continue
		}
		if s.Passes == 0 {
			return err
		}
		for key, raise := range b.raises.live {
			if raise.Once && raise.Scope.covers(s.Scope) {
				passes = append(passes, key)
				break
			}
		}
	}
	for _, key := range passes {
		b.raises.changes[key] = nil
	}
	return nil
}

func (s Standing) refusal(model string, n need) error {
	taken := s.Spent.plus(s.Held)
	limitsMoney := s.Limit.Money > 0 && !n.free
	// Even a request of unknown size needs some room.
	if (s.Limit.Tokens > 0 && taken.Tokens+max(n.Tokens, 1) > s.Limit.Tokens) ||
		(limitsMoney && taken.Money+max(n.Money, 1) > s.Limit.Money) {
		return &OverBudget{Standing: s, Needed: n.Spend}
	}
	if limitsMoney && !n.priced {
		return &Unpriced{Model: model, Scope: s.Scope}
	}
	return nil
}

// downgrade returns the labels and need with which a refused request may still go, or else the refusal.
func (m *Meter) downgrade(request Request, asked need, refusal error) (Labels, need, error) {
	labels := request.Labels
	if _, over := errors.AsType[*OverBudget](refusal); !over || m.budget.DowngradeTo == "" {
		return labels, asked, refusal
	}
	if m.isDowngraded(labels.Model) {
		return labels, asked, nil
	}
	if request.KeepModel {
		return labels, asked, refusal
	}
	labels.DowngradedFrom, labels.Model, labels.Tier = labels.Model, m.budget.DowngradeTo, ""
	return labels, m.needOf(labels, Usage{Input: request.Input, Output: request.MaxOutput}), nil
}

// isDowngraded reports whether model is the one to downgrade to, or costs no more.
func (m *Meter) isDowngraded(model string) bool {
	if m.budget.DowngradeTo == "" {
		return false
	}
	typical := Usage{Input: 10_000, Output: 1000}
	cost, priced := m.prices.cost(model, "", typical)
	cheap, cheapIsPriced := m.prices.cost(m.budget.DowngradeTo, "", typical)
	return strings.EqualFold(model, m.budget.DowngradeTo) || (priced && cheapIsPriced && cost <= cheap)
}

// Settle records the request with the usage that it really had, and frees the
// hold in the same transaction. A zero usage is recorded as unknown. Cancelling
// ctx does not stop it. After a failure it may be called again.
func (h *Hold) Settle(ctx context.Context, usage Usage) error {
	return h.end(func() error {
		fill(&h.Record.Latency, max(h.meter.now().Sub(h.Record.Time), time.Microsecond))
		record := h.Record
		record.Usage = usage
		return h.meter.add(ctx, []Record{record}, h)
	})
}

// save stores the record and frees the hold. Some gateways give many replies
// one id, so a record that meets another direct request takes the hold's own.
func (h *Hold) save(tx Tx, record Record) error {
	collides := false
	err := tx.Save([]Record{record}, func(stored, incoming Record) Record {
		isRepeat := stored.Time.Equal(incoming.Time) && stored.Latency.Microseconds() == incoming.Latency.Microseconds()
		if collides = stored.Source == Direct && !isRepeat && record.ID != h.ownID; collides {
			return stored
		}
		return merge(stored, incoming)
	})
	if err == nil && collides {
		record.ID = h.ownID
		err = tx.Save([]Record{record}, merge)
	}
	if err != nil || h.key == "" {
		return err
	}
	return tx.SetEntries(holdEntries, map[string][]byte{h.key: nil})
}

// Release frees the hold of a request that was never sent. After Settle it does nothing.
func (h *Hold) Release(ctx context.Context) error {
	return h.end(func() error { return h.store(context.WithoutCancel(ctx), nil) })
}

func (h *Hold) end(finish func() error) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.ended {
		return nil
	}
	if h.renewal != nil {
		h.renewal.Stop()
		h.renewal = nil
	}
	err := finish()
	h.ended = err == nil
	return err
}

func (h *Hold) renew(began time.Time) {
	h.mu.Lock()
	defer h.mu.Unlock()
	now := h.meter.now()
	if h.renewal == nil || now.Sub(began) > maxHold {
		return
	}
	_ = h.store(context.Background(), h.lease(now)) // The lease leaves time for two more tries.
	h.renewal.Reset(holdLease / 3)
}

// lease returns the ledger's entry for the hold.
func (h *Hold) lease(now time.Time) []byte {
	expires := now.Add(holdLease)
	if h.until.After(expires) {
		expires = h.until
	}
	return timedValue(expires, h.amount)
}

func (h *Hold) store(ctx context.Context, value []byte) error {
	if h.key == "" {
		return nil
	}
	return h.meter.ledger.Update(ctx, func(tx Tx) error {
		return tx.SetEntries(holdEntries, map[string][]byte{h.key: value})
	})
}
