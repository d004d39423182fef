package memory

import (
	"context"
	"maps"
	"slices"
	"time"
)

// idleAfter is how often a note may be given to a model in vain before it ranks lower.
const idleAfter = 3

// RecordUse notes, for each of the IDs, whether a model that was given the memory
// made use of it. Like [Bank.MarkUsed], it never waits and never fails.
func (b *Bank) RecordUse(ctx context.Context, used map[string]bool) {
	b.bookkeep(ctx, func(writer Writer) error {
		memories, err := b.load(writer, slices.Sorted(maps.Keys(used))...)
		if err != nil {
			return err
		}
		memories = slices.DeleteFunc(memories, func(m Memory) bool { return m.isBinding() || m.Helped })
		for i := range memories {
			if m := &memories[i]; used[m.ID] {
				m.Helped, m.Ignored = true, 0
			} else {
				m.Ignored++
			}
		}
		return b.save(writer, memories...)
	})
}

// isBinding reports whether a memory can do its work and leave no trace, by being obeyed.
func (m Memory) isBinding() bool { return m.Kind == Rule || m.Kind == Decision }

// isIdle reports whether a note has often been given to a model, and never used.
func (m Memory) isIdle() bool { return m.Ignored >= idleAfter && !m.isBinding() }

// idlePlaces is how many places a memory drops in a ranking.
func idlePlaces(m Memory) int {
	if m.isIdle() {
		return 3
	}
	return 0
}

// MarkUsed notes that memories were shown to a person or a model. It is
// bookkeeping: it never waits for another writer, and never fails.
func (b *Bank) MarkUsed(ctx context.Context, memories ...Memory) {
	now := b.now()
	var ids []string
	for _, m := range memories {
		if now.Sub(m.LastUsed) >= time.Hour {
			ids = append(ids, m.ID)
		}
	}
	if len(ids) == 0 {
		return
	}
	b.bookkeep(ctx, func(writer Writer) error {
		current, err := b.load(writer, ids...)
		if err != nil {
			return err
		}
		for i := range current {
			current[i].LastUsed = now
		}
		return b.save(writer, current...)
	})
}
