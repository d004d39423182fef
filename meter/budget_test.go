package meter_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ctx-lsp/ctx-lsp/meter"
)

func standing(t *testing.T, m *meter.Meter, session string) meter.Standing {
	t.Helper()
	status, err := m.Status(t.Context(), session)
	must(t, err)
	return status.Budgets[0]
}

func wantOver(t *testing.T, err error, scope meter.Scope) {
	t.Helper()
	if over, ok := errors.AsType[*meter.OverBudget](err); !ok || over.Scope != scope {
		t.Errorf("got %v, want the %s budget to refuse", err, scope)
	}
}

// spend reserves and settles a request of exactly that many input tokens.
func spend(t *testing.T, m *meter.Meter, feature, session, model string, tokens int64) error {
	hold, err := m.Reserve(t.Context(), meter.Request{Labels: meter.Labels{Feature: feature, Session: session, Model: model}, Input: tokens})
	if err != nil {
		return err
	}
	return hold.Settle(t.Context(), meter.Usage{Input: tokens})
}

func TestEachScopeHolds(t *testing.T) {
	now := newClock()
	m := openMeter(t, meter.Options{Now: now.now, Budget: meter.Budget{
		Daily: meter.Limit{Tokens: 1000}, PerSession: meter.Limit{Tokens: 600}, PerFeature: map[string]meter.Limit{"review": {Tokens: 300}},
	}})
	must(t, m.Add(t.Context(), meter.Record{Labels: meter.Labels{Feature: "review"}, Usage: meter.Usage{CacheRead: 1e6}}))
	must(t, spend(t, m, "review", "a", "", 300))
	wantOver(t, spend(t, m, "review", "b", "", 1), meter.FeatureScope("review"))
	must(t, spend(t, m, "chat", "a", "", 300))
	wantOver(t, spend(t, m, "chat", "a", "", 1), meter.SessionScope("a"))
	wantOver(t, spend(t, m, "chat", "b", "", 401), meter.Daily)
	must(t, spend(t, m, "chat", "b", "", 400))
	wantOver(t, spend(t, m, "chat", "c", "", 0), meter.Daily)

	now.pass(12 * time.Hour)
	must(t, spend(t, m, "review", "c", "", 300))
	wantOver(t, spend(t, m, "chat", "a", "", 1), meter.SessionScope("a"))
}

func TestHoldsCountUntilSettledReleasedOrExpired(t *testing.T) {
	now := newClock()
	m := openMeter(t, meter.Options{Now: now.now, Budget: meter.Budget{Daily: meter.Limit{Tokens: 1000}}})
	request := meter.Request{Labels: meter.Labels{Feature: "f"}, Input: 100, MaxOutput: 500}
	for name, end := range map[string]func(*meter.Hold) error{
		"settled":  func(h *meter.Hold) error { return h.Settle(t.Context(), meter.Usage{Input: 90, Output: 10}) },
		"released": func(h *meter.Hold) error { return h.Release(t.Context()) },
		"expired":  func(*meter.Hold) error { now.pass(2 * time.Minute); return nil },
	} {
		hold, err := m.Reserve(t.Context(), request)
		must(t, err)
		equal(t, "held", standing(t, m, "").Held.Tokens, 600)
		_, err = m.Reserve(t.Context(), request)
		wantOver(t, err, meter.Daily)
		must(t, errors.Join(end(hold), end(hold)))
		equal(t, "held once "+name, standing(t, m, "").Held.Tokens, 0)
	}
	equal(t, "spent", standing(t, m, "").Spent.Tokens, 100)
}

func TestMoneyLimit(t *testing.T) {
	m := openMeter(t, meter.Options{Prices: map[string]meter.Price{"home-made": {}}, Budget: meter.Budget{Daily: meter.Limit{Money: meter.Dollars(0.25)}}})
	if _, ok := errors.AsType[*meter.Unpriced](spend(t, m, "f", "", "mystery", 1)); !ok {
		t.Error("a model with no price passed a limit in money")
	}
	must(t, spend(t, m, "f", "", "gpt-5", 200_000))
	wantOver(t, spend(t, m, "f", "", "gpt-5", 1), meter.Daily)
	must(t, spend(t, m, "f", "", "ollama/llama3", 1e6))
	must(t, spend(t, m, "f", "", "home-made", 1e6))
	must(t, m.Admit(t.Context(), meter.Labels{Model: "ollama/llama3"}))
	wantOver(t, m.Admit(t.Context(), meter.Labels{}), meter.Daily)
}

func TestDowngrade(t *testing.T) {
	m := openMeter(t, meter.Options{Budget: meter.Budget{Daily: meter.Limit{Tokens: 100}, DowngradeTo: "claude-haiku-4-5"}})
	must(t, spend(t, m, "f", "", "claude-opus-4-6", 100))
	request := meter.Request{Labels: meter.Labels{Feature: "f", Model: "claude-opus-4-6"}, Input: 50}
	hold, err := m.Reserve(t.Context(), request)
	must(t, err)
	equal(t, "model to call", hold.Record.Model, "claude-haiku-4-5")
	must(t, hold.Settle(t.Context(), meter.Usage{Input: 1e5}))
	equal(t, "cost", query(t, m, meter.Filter{Where: meter.Labels{DowngradedFrom: "claude-opus-4-6"}}).Total.Cost, meter.Dollars(0.1))

	request.KeepModel = true
	_, err = m.Reserve(t.Context(), request)
	wantOver(t, err, meter.Daily)
	must(t, spend(t, m, "f", "", "gpt-5-nano", 10))
	equal(t, "a cheaper model is kept", query(t, m, meter.Filter{Where: meter.Labels{Model: "gpt-5-nano"}}).Total.Requests, 1)
}

func TestRaise(t *testing.T) {
	now := newClock()
	m := openMeter(t, meter.Options{Now: now.now, Budget: meter.Budget{Daily: meter.Limit{Tokens: 100}}})
	raise := func(r meter.Raise) error {
		r.Scope = meter.Daily
		_, err := m.Raise(t.Context(), r)
		return err
	}
	must(t, raise(meter.Raise{Once: true}))
	must(t, spend(t, m, "f", "", "", 100)) // It fits, so it leaves the pass.
	must(t, spend(t, m, "f", "", "", 50))
	wantOver(t, spend(t, m, "f", "", "", 1), meter.Daily)

	must(t, raise(meter.Raise{Once: true}))
	must(t, m.Admit(t.Context(), meter.Labels{}))
	wantOver(t, m.Admit(t.Context(), meter.Labels{}), meter.Daily)

	must(t, raise(meter.Raise{By: meter.Limit{Tokens: 100}, Until: now.now().Add(time.Minute)}))
	must(t, spend(t, m, "f", "", "", 40))
	wantOver(t, spend(t, m, "f", "", "", 11), meter.Daily)
	now.pass(time.Minute)
	wantOver(t, spend(t, m, "f", "", "", 1), meter.Daily)

	must(t, raise(meter.Raise{}))
	must(t, spend(t, m, "f", "", "", 1e6))
	now.pass(time.Hour)
	wantOver(t, spend(t, m, "f", "", "", 1), meter.Daily)

	must(t, raise(meter.Raise{}))
	must(t, raise(meter.Raise{Until: now.now().Add(time.Minute)})) // It replaces the hour.
	must(t, spend(t, m, "f", "", "", 1))
	now.pass(time.Minute)
	wantOver(t, spend(t, m, "f", "", "", 1), meter.Daily)

	must(t, raise(meter.Raise{}))
	must(t, raise(meter.Raise{Once: true}))
	ended, err := m.EndRaises(t.Context(), meter.Daily)
	must(t, err)
	equal(t, "raises ended", ended, 2)
	wantOver(t, spend(t, m, "f", "", "", 1), meter.Daily)
	equal(t, "money on a limit in tokens is refused", raise(meter.Raise{By: meter.Limit{Money: meter.Dollar}}) != nil, true)
}

func TestAlertsComeOncePerChannelAcrossMeters(t *testing.T) {
	now, path := newClock(), filepath.Join(t.TempDir(), "ledger.db")
	posted := make(chan string, 10)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var alert meter.Alert
		if err := json.NewDecoder(r.Body).Decode(&alert); err != nil {
			t.Error(err)
		}
		posted <- alert.Text
	}))
	defer server.Close()
	var terminal strings.Builder
	options := meter.Options{
		Now: now.now, Budget: meter.Budget{Daily: meter.Limit{Tokens: 1000}},
		Channels: []meter.Channel{meter.Terminal(&terminal), meter.Webhook(server.URL)},
	}
	for _, tokens := range []int64{799, 1, 100, 100} {
		must(t, spend(t, openMeterAt(t, path, options), "f", "", "", tokens))
	}
	const warning, over = "The daily budget is at 80% (800 of 1k tokens).", "The daily budget is used up (1k of 1k tokens)."
	equal(t, "terminal", terminal.String(), warning+"\n"+over+"\n")
	equal(t, "webhook", [2]string{<-posted, <-posted}, [2]string{warning, over})

	tries, m := 0, openMeterAt(t, path, options)
	flaky := meter.ChannelFunc("editor", func(context.Context, meter.Alert) error {
		if tries++; tries == 1 {
			return errors.New("not ready")
		}
		return nil
	})
	for i := range 3 {
		equal(t, "failure is reported", m.Alert(t.Context(), "", flaky) != nil, i == 0)
		now.pass(2 * time.Minute)
	}
	equal(t, "tries", tries, 2)
	equal(t, "repeats", len(posted), 0)

	now.pass(24 * time.Hour)
	must(t, spend(t, m, "f", "", "", 800))
	equal(t, "next day", <-posted, warning)
}

func TestWebhookErrorHidesItsAddress(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	server.Close()
	if err := meter.Webhook(server.URL+"/secret").Send(t.Context(), meter.Alert{}); err == nil || strings.Contains(err.Error(), "secret") {
		t.Errorf("got %v", err)
	}
}
