package pack

import (
	"context"
	"fmt"
	"time"
)

// A stage takes milliseconds. These limits are for a stalled disk or database.
const (
	locateTimeout  = 10 * time.Second
	relatedTimeout = 3 * time.Second
	recallTimeout  = 3 * time.Second
)

// stage runs work, which must not touch the builder. If time runs out, it returns
// nothing and the pack says so. Work that ignores its context finishes unheard.
func stage[T any](ctx context.Context, b *builder, name string, limit time.Duration, work func(context.Context) (T, error)) (T, error) {
	type outcome struct {
		value T
		err   error
		panic any
	}
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	done := make(chan outcome, 1)
	go func() {
		var o outcome
		defer func() {
			o.panic = recover()
			done <- o
		}()
		o.value, o.err = work(limited)
	}()
	select {
	case o := <-done:
		if o.panic != nil {
			panic(o.panic) // where the caller can recover
		}
		if o.err == nil || limited.Err() == nil {
			return o.value, o.err
		}
	case <-limited.Done():
	}
	if ctx.Err() == nil {
		b.giveUp(fmt.Sprintf("%s took more than %v", name, limit))
	}
	var nothing T
	return nothing, ctx.Err()
}

// giveUp records why a part of the pack is empty.
func (b *builder) giveUp(why string) {
	held := b.held
	b.held = 0
	b.note("Incomplete: " + why + ".")
	b.held, b.incomplete = held, append(b.incomplete, why)
}
