package proxy

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/ctx-lsp/ctx-lsp/internal/plural"
)

const (
	retryEvery = time.Second
	// maxBacklog is how many records may wait before new requests are refused.
	maxBacklog = 1000
)

// backlog keeps the records that the ledger would not take, and tries them again.
type backlog struct {
	warn func(message string)

	retrying sync.Mutex // is held while writes are tried
	mu       sync.Mutex // guards the rest
	writes   []func() error
	timer    *time.Timer
	closed   bool
}

// do runs write now, and again later until it succeeds.
func (b *backlog) do(write func() error) {
	err := write()
	if err == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.writes = append(b.writes, write); b.timer == nil {
		b.warn("usage cannot be recorded for now, and is kept to be tried again: " + err.Error())
		b.timer = time.AfterFunc(retryEvery, func() { _ = b.retry() })
	}
}

func (b *backlog) full() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.writes) >= maxBacklog {
		return errors.New("the ledger is not taking records")
	}
	return nil
}

// retry writes in order up to the first failure, which it returns.
func (b *backlog) retry() (err error) {
	b.retrying.Lock()
	defer b.retrying.Unlock()
	b.mu.Lock()
	defer b.mu.Unlock()
	for len(b.writes) > 0 && err == nil {
		write := b.writes[0]
		b.mu.Unlock()
		err = write()
		b.mu.Lock()
		if b.writes = b.writes[1:]; err != nil {
			b.writes = append(b.writes, write) // so that one bad record holds up no other
		}
	}
	if len(b.writes) == 0 {
		b.timer = nil
	} else if !b.closed {
		b.timer.Reset(retryEvery)
	}
	return err
}

func (b *backlog) close() error {
	b.mu.Lock()
	if b.closed = true; b.timer != nil {
		b.timer.Stop()
	}
	b.mu.Unlock()
	if err := b.retry(); err != nil {
		return fmt.Errorf("%s could not be recorded: %w", plural.Of(len(b.writes), "request"), err)
	}
	return nil
}
