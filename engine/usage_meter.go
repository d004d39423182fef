package engine

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/ctx-lsp/ctx-lsp/internal/config"
	"github.com/ctx-lsp/ctx-lsp/internal/project"
	"github.com/ctx-lsp/ctx-lsp/meter"
	"github.com/ctx-lsp/ctx-lsp/meter/agentlog"
)

// metering is the engine's meter. It is rebuilt when a settings file changes,
// so that `budget set` in a shell reaches a running editor or agent.
type metering struct {
	ledger   lazy[meter.Ledger]
	channels []meter.Channel

	mu       sync.Mutex // guards the rest
	meter    *meter.Meter
	settings string // the state of the files that meter was built from
}

// WithAlerts adds a channel for budget alerts, beside the webhook in the settings.
func WithAlerts(channel meter.Channel) Option {
	return func(e *Engine) { e.metering.channels = append(e.metering.channels, channel) }
}

// Meter returns the meter, with the budgets and prices now in the settings.
// Ask for it anew for each request, and leave closing it to the engine.
func (e *Engine) Meter(ctx context.Context) (*meter.Meter, error) {
	ledger, err := e.metering.ledger.get(func() (meter.Ledger, error) { return e.openLedger(ctx) })
	if err != nil {
		return nil, err
	}
	state := &e.metering
	state.mu.Lock()
	defer state.mu.Unlock()
	if settings := config.Stamp(e.dirs, e.Root()); state.meter == nil || settings != state.settings {
		current, err := config.Load(e.dirs, e.Root())
		if err != nil {
			return nil, err
		}
		options := current.Metering.Options()
		options.Channels = slices.Concat(options.Channels, state.channels)
		state.meter, state.settings = meter.New(ledger, options), settings
	}
	return state.meter, nil
}

// projectLabel returns the name under which usage in a folder is reported: the
// repository's origin, else its main work tree, else the folder itself.
func projectLabel(dir string) string {
	if !filepath.IsAbs(dir) {
		return dir
	}
	p, err := project.Find(dir)
	if err != nil {
		return dir
	}
	if origin, ok := strings.CutPrefix(p.PeekIdentity().ID, "origin:"); ok {
		return origin
	}
	if filepath.Base(p.CommonDir) == ".git" {
		return filepath.Dir(p.CommonDir)
	}
	return p.Root
}

func agentLogs() []agentlog.Location {
	home, _ := os.UserHomeDir() // Without one, only the agents' own variables point at logs.
	return agentlog.Locations(home, os.Getenv)
}

func importLogs(ctx context.Context, m *meter.Meter, locations []agentlog.Location, since time.Time) (agentlog.Summary, error) {
	return agentlog.Import(ctx, m, agentlog.Options{Locations: locations, ChangedSince: since, ProjectOf: projectLabel})
}

// catchUp takes a ledger that cannot be written for one more problem, as what it holds can still be reported.
func catchUp(ctx context.Context, m *meter.Meter, since time.Time) (agentlog.Summary, error) {
	summary, err := importLogs(ctx, m, agentLogs(), since)
	if err != nil && ctx.Err() == nil {
		// First, since reports show only a few.
		summary.Problems = slices.Insert(summary.Problems, 0, fmt.Sprintf("the newest usage is missing: %v", err))
		return summary, nil
	}
	return summary, err
}

// importTranscript reads what is new in one session's log and in those of its
// subagents. It is cheap enough for a hook, and keeps what it has read if ctx ends.
func (e *Engine) importTranscript(ctx context.Context, agent, path string) error {
	base, isLog := strings.CutSuffix(path, ".jsonl")
	if !filepath.IsAbs(path) || (!isLog && filepath.Ext(path) != ".json") {
		return nil
	}
	m, err := e.Meter(ctx)
	if err != nil {
		return err
	}
	locations := []agentlog.Location{{Agent: agent, Path: path}}
	if agent == "claude" {
		locations = append(locations, agentlog.Location{Agent: agent, Path: filepath.Join(base, "subagents")})
	}
	_, err = importLogs(ctx, m, locations, time.Time{})
	return err
}

// TagSession charges a session to the feature that CTX_LSP_FEATURE names, if it is set.
// It is for processes that an agent starts, which have the agent's environment.
func (e *Engine) TagSession(ctx context.Context, session string) error {
	feature := strings.TrimSpace(os.Getenv("CTX_LSP_FEATURE"))
	if feature == "" || session == "" {
		return nil
	}
	m, err := e.Meter(ctx)
	if err != nil {
		return err
	}
	return m.TagSession(ctx, session, feature)
}

func (e *Engine) sendAlerts(ctx context.Context, m *meter.Meter, session string) {
	if err := m.Alert(ctx, session); err != nil && ctx.Err() == nil {
		e.warn(err.Error())
	}
}
