package httpapi

import (
	"context"
	"time"

	"github.com/ctx-lsp/ctx-lsp/engine"
)

const (
	logsEvery = 30 * time.Second
	// firstLook bounds how long the start waits for today's logs.
	firstLook = 2 * time.Second
)

// followLogs keeps what the owner's agents spend beside the proxy counted against
// the budgets. It returns after a first look, with a function that stops it.
func (s *Server) followLogs(ctx context.Context) (stop func()) {
	if len(s.options.Proxy.Upstreams) == 0 {
		return func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	looked, done := make(chan struct{}, 1), make(chan struct{})
	go func() {
		defer close(done)
		for ctx.Err() == nil {
			s.readLogs(ctx)
			select {
			case looked <- struct{}{}:
			default:
			}
			select {
			case <-time.After(logsEvery):
			case <-ctx.Done():
			}
		}
	}()
	select {
	case <-looked:
	case <-time.After(firstLook):
	}
	return func() {
		cancel()
		<-done
	}
}

// readLogs ignores a ledger that fails, as each request reports that.
func (s *Server) readLogs(ctx context.Context) {
	for _, e := range s.projects {
		if m, err := e.Meter(ctx); err == nil && m.Budget().IsSet() {
			_, _ = e.BudgetStatus(ctx, engine.BudgetRequest{})
			return
		}
	}
}
