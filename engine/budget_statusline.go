package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"github.com/gofrs/flock"

	"github.com/ctx-lsp/ctx-lsp/meter"
)

const (
	separator = " · "
	// catchUpTime is how long a status line reads logs. What is left waits for the next.
	catchUpTime = 300 * time.Millisecond
	// A look through all logs that takes longer than cheapSweep is followed by a rest, restFactor times as long.
	cheapSweep = 25 * time.Millisecond
	restFactor = 100
)

// StatusLineRequest is the part of Claude Code's status line input that is used. All of it is optional.
type StatusLineRequest struct {
	SessionID      string `json:"session_id,omitempty"`
	TranscriptPath string `json:"transcript_path,omitempty"`
	Model          struct {
		DisplayName string `json:"display_name,omitempty"`
	} `json:"model,omitzero"`
	ContextWindow Gauge `json:"context_window,omitzero"`
	RateLimits    struct {
		FiveHour Gauge `json:"five_hour,omitzero"`
		SevenDay Gauge `json:"seven_day,omitzero"`
	} `json:"rate_limits,omitzero"`
}

// Gauge is how much of something is used, as Claude Code reports it.
type Gauge struct {
	UsedPercentage *float64 `json:"used_percentage,omitempty"`
	// ResetsAt is in Unix seconds.
	ResetsAt float64 `json:"resets_at,omitempty"`
}

// StatusLine returns one line for a status bar. It spends a bounded time on logs,
// and only one status line at a time looks through them all, so they cannot pile up.
func (e *Engine) StatusLine(ctx context.Context, request StatusLineRequest) (*BudgetResult, error) {
	m, err := e.Meter(ctx)
	if err != nil {
		return nil, err
	}
	readCtx, cancel := context.WithTimeout(ctx, catchUpTime)
	defer cancel()
	readErr := e.importTranscript(readCtx, "claude", request.TranscriptPath)
	if readErr == nil {
		readErr = e.sweepToday(readCtx, m)
	}
	status, err := m.Status(ctx, request.SessionID)
	if err != nil {
		return nil, err
	}
	if status.Level != meter.LevelOK {
		e.sendAlerts(ctx, m, request.SessionID)
	}
	words := statusWords(status)
	if name := strings.Join(strings.Fields(request.Model.DisplayName), " "); name != "" {
		words = append([]string{name}, words...)
	}
	words = request.ContextWindow.appendTo(words, "context", "")
	words = request.RateLimits.FiveHour.appendTo(words, "5h", "15:04")
	words = request.RateLimits.SevenDay.appendTo(words, "7d", "Mon")
	if errors.Is(readErr, context.DeadlineExceeded) {
		words = append(words, "catching up")
	} else if readErr != nil {
		words = append(words, "newest usage missing")
	}
	return &BudgetResult{Status: status, Text: strings.Join(words, separator)}, nil
}

// sweepToday reads the logs that changed today, unless another process is doing so or
// just has. The lock file's time says when the next sweep is due.
func (e *Engine) sweepToday(ctx context.Context, m *meter.Meter) error {
	path := filepath.Join(e.dirs.Cache, "usage-sweep.lock")
	began := time.Now()
	if info, err := os.Stat(path); err != nil {
		_ = os.MkdirAll(e.dirs.Cache, 0o700) // Without the lock, a sweep is only wasteful.
	} else if rest := info.ModTime().Sub(began); rest > 0 && rest <= restFactor*catchUpTime {
		return nil
	}
	lock := flock.New(path)
	defer lock.Close()
	if locked, err := lock.TryLock(); err == nil && !locked {
		return nil
	}
	logs, err := importLogs(ctx, m, agentLogs(), startOfToday())
	if took := time.Since(began); err == nil && logs.Changed == 0 && took > cheapSweep {
		_ = os.Chtimes(path, time.Time{}, time.Now().Add(restFactor*min(took, catchUpTime)))
	}
	return err
}

func (g Gauge) appendTo(words []string, name, resetLayout string) []string {
	if g.UsedPercentage == nil {
		return words
	}
	word := fmt.Sprintf("%s %.0f%%", name, *g.UsedPercentage)
	if resetLayout != "" && g.ResetsAt > 0 {
		word += " until " + time.Unix(int64(g.ResetsAt), 0).Format(resetLayout)
	}
	return append(words, word)
}

// statusWords gives the spending, and the budget that is nearest its limit.
func statusWords(status meter.Status) []string {
	var words []string
	if status.Session != (meter.Spend{}) {
		words = append(words, "session "+status.Session.String())
	}
	words = append(words, "today "+status.Today.String())
	var nearest *meter.Standing
	for i := range status.Budgets {
		if s := &status.Budgets[i]; !s.Lifted && (nearest == nil || s.Used > nearest.Used) {
			nearest = s
		}
	}
	if nearest == nil {
		return words
	}
	name := string(nearest.Scope)
	if feature, ok := nearest.Scope.Feature(); ok {
		name = plainName(feature)
	} else if nearest.Scope != meter.Daily {
		name = "session"
	}
	mark := map[meter.Level]string{meter.LevelWarning: "⚠ ", meter.LevelOver: "✖ "}[nearest.Level]
	return append(words, fmt.Sprintf("%s%s budget %d%%", mark, name, nearest.Percent()))
}

// plainName replaces what a shell or tmux could interpret; a repository's settings can name a feature.
func plainName(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_-.:/", r) {
			return r
		}
		return '_'
	}, name)
}
