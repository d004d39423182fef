package memory

import (
	"context"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/memory/internal/search"
)

// List returns the memories that have one of the statuses, or all without any, newest first.
func (b *Bank) List(ctx context.Context, statuses ...Status) ([]Memory, error) {
	var mask uint8
	for _, status := range statuses {
		mask |= Memory{Status: status}.class()
	}
	if mask == 0 {
		mask = search.AnyClass
	}
	var memories []Memory
	err := b.viewAnchored(ctx, func(reader Reader) (err error) {
		var ids []string
		for id := range b.index.IDs(mask) {
			ids = append(ids, id)
		}
		memories, err = b.load(reader, ids...)
		return err
	})
	memories = slices.DeleteFunc(memories, func(m Memory) bool { return len(statuses) > 0 && !slices.Contains(statuses, m.Status) })
	newestFirst(memories)
	return memories, err
}

// ToReview returns the memories that wait for a person, newest first: the
// proposed ones, and the active ones whose code was deleted or rewritten.
func (b *Bank) ToReview(ctx context.Context) ([]Memory, error) {
	var memories []Memory
	err := b.viewAnchored(ctx, func(reader Reader) (err error) {
		ids := b.index.WithKey(reviewKey, classActive)
		for id := range b.index.IDs(classProposed) {
			ids = append(ids, id)
		}
		memories, err = b.load(reader, ids...)
		return err
	})
	newestFirst(memories)
	return memories, err
}

// Rules returns the active rules, global ones included, newest first.
func (b *Bank) Rules(ctx context.Context) ([]Memory, error) {
	var rules []Memory
	err := b.view(ctx, func(reader Reader) (err error) {
		rules, err = b.load(reader, b.index.WithKey(ruleKey, classActive)...)
		return err
	})
	newestFirst(rules)
	return rules, err
}

// Get returns the memory that has an ID. Here and in the other methods, a
// unique start of three or more characters will do.
func (b *Bank) Get(ctx context.Context, id string) (m Memory, err error) {
	read := func(reader Reader) error {
		found, err := b.resolve(reader, id)
		if err == nil {
			m = found[0]
		}
		return err
	}
	// Only one with anchors has to wait for the code.
	if err = b.view(ctx, read); err == nil && len(m.Anchors) > 0 {
		err = b.viewAnchored(ctx, read)
	}
	return m, err
}

// resolve loads memories by IDs as a person types them.
func (b *Bank) resolve(reader Reader, typed ...string) ([]Memory, error) {
	var memories []Memory
	for _, given := range typed {
		prefix := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(given)), citation)
		ids := []string{prefix}
		if len(prefix) >= 3 && len(prefix) < idLength {
			ids = nil
			for id := range b.index.IDs(search.AnyClass) {
				if strings.HasPrefix(id, prefix) && len(ids) < 10 {
					ids = append(ids, id)
				}
			}
		}
		if len(ids) > 1 {
			return nil, &NotFoundError{ID: given, Candidates: ids}
		}
		found, err := b.load(reader, ids...)
		if err != nil {
			return nil, err
		}
		if len(found) == 0 {
			return nil, &NotFoundError{ID: given}
		}
		memories = append(memories, found...)
	}
	return memories, nil
}
