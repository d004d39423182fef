package lsp

import (
	"context"
	"time"
)

// wake signals a channel of capacity one, unless a signal is already waiting.
func wake(due chan<- struct{}) {
	select {
	case due <- struct{}{}:
	default:
	}
}

// debounce waits for a signal or a timer and then for a delay, during which
// further signals count as the same one. It reports false once ctx has ended.
func debounce(ctx context.Context, due <-chan struct{}, delay time.Duration, timer <-chan time.Time) bool {
	select {
	case <-due:
	case <-timer:
	case <-ctx.Done():
	}
	alive := sleep(ctx, delay)
	select {
	case <-due:
	default:
	}
	return alive
}

// sleep reports whether the time passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
