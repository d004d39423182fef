package config

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/meter"
)

// Metering configures budgets, their alerts, and prices.
type Metering struct {
	Budget         Budget  `yaml:"budget"`
	AlertThreshold float64 `yaml:"alert_threshold" min:"0.01" max:"1"`
	// Webhook receives alerts as JSON.
	Webhook WebAddress `yaml:"webhook"`
	// Person labels this user's requests; the default is the account's name.
	Person string `yaml:"person"`
	// Prices add to the built-in ones or override them, by model.
	Prices map[string]Price `yaml:"prices"`
}

// Budget holds the limits on spending.
type Budget struct {
	Daily      Limit            `yaml:"daily"`
	PerSession Limit            `yaml:"per_session"`
	PerFeature map[string]Limit `yaml:"per_feature"`
	// DowngradeTo names the model that takes the requests a limit would refuse.
	DowngradeTo string `yaml:"downgrade_to"`
}

// Limit caps tokens or money. Both are set when the user's file limits one and
// the project's the other, and then both hold.
type Limit meter.Limit

// UnmarshalText implements [encoding.TextUnmarshaler] with [meter.ParseLimit].
func (l *Limit) UnmarshalText(text []byte) error {
	limit, err := meter.ParseLimit(string(text))
	*l = Limit(limit)
	return err
}

func (l Limit) tighten(other Limit) Limit { return Limit(meter.Limit(l).Tighter(meter.Limit(other))) }

// Price is in dollars for a million tokens. A cache rate that is left out is charged as input.
type Price struct {
	Input          *Rate `yaml:"input"`
	Output         *Rate `yaml:"output"`
	CacheRead      *Rate `yaml:"cache_read"`
	CacheWrite     *Rate `yaml:"cache_write"`
	CacheWriteHour *Rate `yaml:"cache_write_1h"`
}

// Rate is the price of a million tokens.
type Rate meter.Money

// UnmarshalText implements [encoding.TextUnmarshaler].
func (r *Rate) UnmarshalText(text []byte) error {
	dollars, err := strconv.ParseFloat(strings.TrimPrefix(string(text), "$"), 64)
	inRange := dollars >= 0 && dollars <= float64(meter.MaxRate/meter.Dollar)
	if err != nil || !inRange {
		return fmt.Errorf("want dollars per million tokens, from 0 to %d, not %.40q", meter.MaxRate/meter.Dollar, text)
	}
	*r = Rate(meter.Dollars(dollars))
	return nil
}

// check refuses half a price, which would count the other half as free.
func (p Price) check() error {
	if p.Input == nil || p.Output == nil {
		return errors.New("a price needs both input and output")
	}
	return nil
}

// WebAddress is an http or https URL.
type WebAddress string

// UnmarshalText implements [encoding.TextUnmarshaler]. Its error never quotes the address, which may hold a secret.
func (w *WebAddress) UnmarshalText(text []byte) error {
	address, err := url.Parse(string(text))
	if err != nil || address.Host == "" || (address.Scheme != "http" && address.Scheme != "https") {
		return errors.New("want an address that starts with https:// or http://")
	}
	*w = WebAddress(text)
	return nil
}

// Options translates the settings for the meter.
func (m Metering) Options() meter.Options {
	options := meter.Options{Person: m.Person, Prices: map[string]meter.Price{}, Budget: meter.Budget{
		Daily: meter.Limit(m.Budget.Daily), PerSession: meter.Limit(m.Budget.PerSession), PerFeature: map[string]meter.Limit{},
		AlertAt: m.AlertThreshold, DowngradeTo: m.Budget.DowngradeTo,
	}}
	for feature, limit := range m.Budget.PerFeature {
		if limit != (Limit{}) {
			options.Budget.PerFeature[feature] = meter.Limit(limit)
		}
	}
	for model, p := range m.Prices {
		options.Prices[model] = meter.Price{
			Input: meter.Money(*p.Input), Output: meter.Money(*p.Output),
			CacheRead:      meter.Money(*cmp.Or(p.CacheRead, p.Input)),
			CacheWrite:     meter.Money(*cmp.Or(p.CacheWrite, p.Input)),
			CacheWriteHour: meter.Money(*cmp.Or(p.CacheWriteHour, p.CacheWrite, p.Input)),
		}
	}
	if m.Webhook != "" {
		options.Channels = []meter.Channel{meter.Webhook(string(m.Webhook))}
	}
	return options
}
