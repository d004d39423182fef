// Package meter accounts for the tokens that requests to language models use,
// and holds them to budgets.
//
// [Meter.Track] wraps a request, [Meter.Query] reports, and package agentlog
// imports what coding agents have spent. It needs no cgo and opens no
// connection, unless it is given a [Webhook] or a ledger from [OpenPostgres].
package meter

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os/user"
	"strings"
	"sync"
	"time"
	"unicode"
)

// Options configure a [Meter]. The zero value records everything and limits nothing.
type Options struct {
	Budget Budget
	// Prices add to the built-in table or override it, by model. They also apply to past requests.
	Prices map[string]Price
	// Channels are alerted when a request takes a budget past its threshold or its limit.
	Channels []Channel
	// Zone is where days begin and end. It defaults to the local zone.
	Zone *time.Location
	// Person labels records that name nobody. It defaults to the name of the user's account.
	Person string
	// Now defaults to [time.Now].
	Now func() time.Time
}

// Meter records requests in a [Ledger]. It is safe for concurrent use.
type Meter struct {
	ledger   Ledger
	budget   Budget
	prices   *priceList
	channels []Channel
	zone     *time.Location
	person   func() string
	now      func() time.Time
}

// Open returns a meter on the SQLite file at path, which is created if need be.
func Open(ctx context.Context, path string, options Options) (*Meter, error) {
	ledger, err := OpenSQLite(ctx, path)
	if err != nil {
		return nil, err
	}
	return New(ledger, options), nil
}

// New returns a meter on any ledger.
func New(ledger Ledger, options Options) *Meter {
	m := &Meter{
		ledger: ledger, budget: options.Budget, prices: newPriceList(options.Prices),
		channels: options.Channels, zone: options.Zone, now: options.Now,
	}
	fill(&m.zone, time.Local)
	fill(&m.budget.AlertAt, DefaultAlertAt)
	if m.now == nil {
		m.now = time.Now
	}
	if remote, ok := ledger.(*postgresLedger); ok {
		m.now = remote.correct(m.now)
	}
	m.person = sync.OnceValue(func() string {
		if options.Person != "" {
			return options.Person
		}
		if account, err := user.Current(); err == nil {
			return account.Username
		}
		return ""
	})
	return m
}

// Close closes the ledger.
func (m *Meter) Close() error { return m.ledger.Close() }

// Budget returns the limits that m holds requests to.
func (m *Meter) Budget() Budget { return m.budget }

// Cost prices a request to a model at a tier, if that has a price.
func (m *Meter) Cost(model, tier string, usage Usage) (cost Money, priced bool) {
	return m.prices.cost(model, tier, usage)
}

// Add records requests that have already been made, whatever the budget says.
// Each needs a feature. Cancelling ctx does not stop it: the tokens are spent.
func (m *Meter) Add(ctx context.Context, records ...Record) error {
	return m.add(ctx, append([]Record(nil), records...), nil)
}

// add saves records and releases the hold, if any, that they settle.
func (m *Meter) add(ctx context.Context, records []Record, hold *Hold) error {
	ctx = context.WithoutCancel(ctx)
	for i := range records {
		if err := m.complete(&records[i]); err != nil {
			return err
		}
	}
	records = mergeRepeats(records)
	var due []delivery
	err := m.ledger.Update(ctx, func(tx Tx) (err error) {
		if hold != nil {
			err = hold.save(tx, records[0])
		} else {
			err = tx.Save(records, merge)
		}
		if err == nil && len(records) > 0 {
			due, err = m.claimAlerts(tx, records[len(records)-1].Session, m.channels)
		}
		return err
	})
	if err == nil {
		_ = m.deliver(ctx, due) // The record is safe, and a failed alert is tried again.
	}
	return err
}

// complete fills in a record's defaults and its list price.
func (m *Meter) complete(r *Record) error {
	if err := r.validate(); err != nil {
		return err
	}
	if r.ID == 0 {
		r.ID = RequestID(rand.Uint64())
	}
	if r.Time.IsZero() {
		r.Time = m.now()
	}
	if r.Time.Before(beginning()) || !r.Time.Before(end()) {
		return fmt.Errorf("a request cannot have been made at %v", r.Time)
	}
	r.Time = time.UnixMilli(r.Time.UnixMilli())
	fill(&r.Person, m.person())
	if r.Usage != (Usage{}) {
		fill(&r.Basis, Measured)
	}
	if cost, ok := m.prices.listCost(r.Model, r.Tier, r.Usage, r.Usage.Prompt()); ok {
		r.Cost, r.Priced = cost, true
	}
	if r.Basis == Unknown || !r.Priced {
		r.Cost, r.Priced = 0, false
	}
	return nil
}

// mergeRepeats joins, in place, the records that share an ID.
func mergeRepeats(records []Record) []Record {
	index := make(map[RequestID]int, len(records))
	distinct := records[:0]
	for i := range records {
		if first, seen := index[records[i].ID]; seen {
			distinct[first] = merge(distinct[first], records[i])
		} else {
			index[records[i].ID] = len(distinct)
			distinct = append(distinct, records[i])
		}
	}
	return distinct
}

// ErrNoFeature refuses a request that does not say what it is for.
var ErrNoFeature = errors.New("a request needs a feature tag, such as code_review")

const maxFeatureLen = 200

// CheckFeature says why a text cannot be a feature tag.
func CheckFeature(feature string) error {
	if strings.TrimSpace(feature) == "" {
		return ErrNoFeature
	}
	if len(feature) > maxFeatureLen || strings.ContainsFunc(feature, unicode.IsControl) {
		return fmt.Errorf("a feature tag is one line of at most %d bytes, not %.40q", maxFeatureLen, feature)
	}
	return nil
}
