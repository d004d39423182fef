package pg

import (
	"context"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	// patience is how long a caller waits to hear whether an outage is over.
	patience = 250 * time.Millisecond
	// probeAfter is how long an outage is believed without asking.
	probeAfter = time.Second
)

// An outage is a failure that kept someone waiting. While it lasts, the server
// is tried in the background, so that a hover or a queued request does not wait again.
type outage struct {
	err   error
	noted time.Time
	probe sync.Once
	// probed is closed once the probe has replaced this outage, with another or with none.
	probed   chan struct{}
	deadline time.Time // of all callers' patience, set by probe
}

// noteAttempt forgets a quick failure, such as a refusal: trying again costs nothing.
func (s *server) noteAttempt(started time.Time, err error) {
	if err == nil || time.Since(started) < 2*patience {
		s.outage.Store(nil)
		return
	}
	s.outage.Store(&outage{err: err, noted: time.Now(), probed: make(chan struct{})})
}

func (s *server) knownOutage() error {
	down := s.outage.Load()
	if down != nil && time.Since(down.noted) > probeAfter {
		down.probe.Do(func() {
			down.deadline = time.Now().Add(patience)
			go s.probe(down.probed)
		})
		select {
		case <-down.probed:
		case <-time.After(time.Until(down.deadline)):
		}
		down = s.outage.Load()
	}
	if down == nil {
		return nil
	}
	return down.err
}

func (s *server) probe(done chan<- struct{}) {
	defer close(done)
	ctx, started := context.Background(), time.Now()
	conn, err := pgconn.ConnectConfig(ctx, s.config.ConnConfig.Config.Copy())
	if err != nil {
		s.noteAttempt(started, s.unreachable(err))
		return
	}
	s.noteAttempt(started, nil)
	_ = conn.Close(ctx) // It has served its purpose.
}
