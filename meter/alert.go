package meter

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/ctx-lsp/ctx-lsp/internal/termtext"
)

// Alert says that a budget has reached its threshold or its limit.
type Alert struct {
	Standing
	// Text is one sentence for a person. Its JSON name is the one that chat webhooks show.
	Text string `json:"text"`
}

// Channel carries alerts to people.
type Channel interface {
	// Name identifies the channel across processes: each name gets an alert once.
	Name() string
	Send(ctx context.Context, alert Alert) error
}

// An alert is claimed for alertLease before it is sent, and for good once it has
// been. So one that fails, or whose process dies, is sent again a little later.
const (
	alertLease   = time.Minute
	alertTimeout = 3 * time.Second
	alertMemory  = 60 * 24 * time.Hour
)

type delivery struct {
	key     string
	channel Channel
	alert   Alert
}

// Alert sends what is due for today's budgets and the session's, through the
// meter's own channels and any others given. It writes only when one is due.
func (m *Meter) Alert(ctx context.Context, session string, others ...Channel) error {
	channels := append(others[:len(others):len(others)], m.channels...)
	if len(channels) == 0 || !m.budget.IsSet() {
		return nil
	}
	var due []delivery
	err := m.ledger.View(ctx, func(tx Tx) (err error) {
		due, _, err = m.dueAlerts(tx, session, channels)
		return err
	})
	if err != nil || len(due) == 0 {
		return err
	}
	err = m.ledger.Update(ctx, func(tx Tx) (err error) {
		due, err = m.claimAlerts(tx, session, channels)
		return err
	})
	if err != nil {
		return err
	}
	return m.deliver(ctx, due)
}

// dueAlerts also returns the changes to the alert entries that claim them.
func (m *Meter) dueAlerts(tx Tx, session string, channels []Channel) ([]delivery, map[string][]byte, error) {
	if len(channels) == 0 || !m.budget.IsSet() {
		return nil, nil, nil
	}
	b, err := m.openBook(tx, session)
	if err != nil || b.Level == LevelOK {
		return nil, nil, err
	}
	sent, err := readTimed[struct{}](tx, alertEntries, m.now())
	if err != nil {
		return nil, nil, err
	}
	var due []delivery
	for _, s := range b.Budgets {
		period := m.now().In(m.zone).Format(time.DateOnly)
		if EverySession.covers(s.Scope) {
			period = "ever"
		}
		for _, channel := range channels {
			// The limit is part of the key, so a raised budget alerts afresh.
			key := fmt.Sprintf("%q %q %s %s %d %d", channel.Name(), s.Scope, period, s.Level, s.Limit.Tokens, int64(s.Limit.Money))
			if _, done := sent.live[key]; s.Level != LevelOK && !done && sent.changes[key] == nil {
				sent.changes[key] = timedValue(m.now().Add(alertLease), struct{}{})
				due = append(due, delivery{key: key, channel: channel, alert: m.alertFor(s)})
			}
		}
	}
	return due, sent.changes, nil
}

func (m *Meter) claimAlerts(tx Tx, session string, channels []Channel) ([]delivery, error) {
	due, claims, err := m.dueAlerts(tx, session, channels)
	if err != nil {
		return nil, err
	}
	return due, tx.SetEntries(alertEntries, claims)
}

func (m *Meter) alertFor(s Standing) Alert {
	text := fmt.Sprintf("The %s budget is at %d%% (%v).", s.Scope, s.Percent(), s)
	if s.Level == LevelOver {
		text = fmt.Sprintf("The %s budget is used up (%v).", s.Scope, s)
		if m.budget.DowngradeTo != "" {
			text += " Requests go to " + m.budget.DowngradeTo + "."
		}
	}
	return Alert{Standing: s, Text: text}
}

func (m *Meter) deliver(ctx context.Context, due []delivery) error {
	var failures []error
	sent := map[string][]byte{}
	for _, d := range due {
		sendCtx, cancel := context.WithTimeout(ctx, alertTimeout)
		if err := d.channel.Send(sendCtx, d.alert); err != nil {
			failures = append(failures, fmt.Errorf("sending a budget alert by %s: %w", d.channel.Name(), err))
		} else {
			sent[d.key] = timedValue(m.now().Add(alertMemory), struct{}{})
		}
		cancel()
	}
	if len(sent) > 0 {
		err := m.ledger.Update(context.WithoutCancel(ctx), func(tx Tx) error { return tx.SetEntries(alertEntries, sent) })
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}

// ChannelFunc makes a channel of a function, such as one that shows a message in an editor.
func ChannelFunc(name string, send func(context.Context, Alert) error) Channel {
	return funcChannel{name, send}
}

type funcChannel struct {
	name string
	send func(context.Context, Alert) error
}

func (c funcChannel) Name() string                                { return c.name }
func (c funcChannel) Send(ctx context.Context, alert Alert) error { return c.send(ctx, alert) }

// Terminal returns a channel that writes each alert to w as a line.
func Terminal(w io.Writer) Channel {
	return ChannelFunc("terminal", func(_ context.Context, alert Alert) error {
		_, err := fmt.Fprintln(w, termtext.Line(alert.Text))
		return err
	})
}

// Webhook returns a channel that posts each alert to address as JSON. It follows no redirects.
func Webhook(address string) Channel {
	client := &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	// The address often holds a secret, so neither the name nor an error shows it.
	name := fmt.Sprintf("webhook %08x", uint32(IDOf(address)))
	return ChannelFunc(name, func(ctx context.Context, alert Alert) error {
		body, err := json.Marshal(alert)
		if err != nil {
			return err
		}
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
		if err != nil {
			return withoutURL(err)
		}
		request.Header.Set("Content-Type", "application/json")
		response, err := client.Do(request)
		if err != nil {
			return withoutURL(err)
		}
		defer response.Body.Close()
		if response.StatusCode >= http.StatusMultipleChoices {
			return fmt.Errorf("the server answered with status %d", response.StatusCode)
		}
		return nil
	})
}

func withoutURL(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err
	}
	return err
}
