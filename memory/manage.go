package memory

import (
	"context"
	"slices"
	"strings"
	"time"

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

// Revision tells what a change to one memory did to others.
type Revision struct {
	Memory     Memory   `json:"memory"`
	Superseded []Memory `json:"superseded,omitempty"`
	// Restored are the memories that Memory had superseded, and that hold again.
	Restored []Memory `json:"restored,omitempty"`
}

// Confirm is a person's word that a memory holds: it becomes active, whatever
// it was, supersedes what it was to replace, and no longer needs review.
func (b *Bank) Confirm(ctx context.Context, id string) (Revision, error) {
	m, err := b.Get(ctx, id)
	if err != nil {
		return Revision{}, err
	}
	anchors := b.anchorer(ctx).renew(m.Anchors)
	return b.revise(ctx, m.ID, func(writer Writer, revision *Revision) (err error) {
		m := &revision.Memory
		if err := b.shared.checkConfirmable(*m); err != nil {
			return err
		}
		if m.Status == Proposed {
			m.Priority = High
		}
		m.Status, m.ReplacedBy, m.Confidence = Active, "", max(m.Confidence, 0.95)
		m.Anchors, m.UnknownSymbols = anchors, nil
		if revision.Superseded, err = b.retire(writer, *m); err != nil {
			return err
		}
		return b.save(writer, *m)
	})
}

// Reject marks a memory as wrong. It is kept, so that an agent cannot propose it again.
func (b *Bank) Reject(ctx context.Context, id string) (Revision, error) {
	return b.revise(ctx, id, func(writer Writer, revision *Revision) error {
		if err := b.restore(writer, revision); err != nil {
			return err
		}
		revision.Memory.Status, revision.Memory.RetiredByFile = Rejected, false
		return b.save(writer, revision.Memory)
	})
}

// Forget erases a memory with its search terms and its vector, and deletes its file if it is shared.
func (b *Bank) Forget(ctx context.Context, id string) (Revision, error) {
	return b.revise(ctx, id, func(writer Writer, revision *Revision) error {
		if err := b.restore(writer, revision); err != nil {
			return err
		}
		if err := b.erase(writer, revision.Memory); err != nil {
			return err
		}
		return b.withdraw(revision.Memory)
	})
}

func (b *Bank) erase(writer Writer, m Memory) error {
	scope := b.scope(m.Global)
	if err := writer.Erase(scope, m.ID); err != nil {
		return err
	}
	if err := writer.SetValue(scope, vectorPrefix+m.ID, nil); err != nil || m.Global {
		return err
	}
	return b.writeSnapshot(writer)
}

func (b *Bank) revise(ctx context.Context, id string, change func(Writer, *Revision) error) (Revision, error) {
	var revision Revision
	err := b.update(ctx, func(writer Writer) error {
		found, err := b.resolve(writer, id)
		if err != nil {
			return err
		}
		revision.Memory = found[0]
		return change(writer, &revision)
	})
	return revision, err
}

// restore undoes what a memory superseded, so that losing it does not lose both facts.
func (b *Bank) restore(writer Writer, revision *Revision) error {
	m := revision.Memory
	older, err := b.load(writer, m.Replaces...)
	if err != nil {
		return err
	}
	older = slices.DeleteFunc(older, func(old Memory) bool { return old.ReplacedBy != m.ID })
	for i := range older {
		old := &older[i]
		if old.ReplacedBy = m.ReplacedBy; old.ReplacedBy != "" {
			continue // A still newer memory stands.
		}
		if old.Status = Active; old.Source == Agent && old.Priority == Medium {
			old.Status = Proposed // It was never confirmed.
		}
		revision.Restored = append(revision.Restored, *old)
	}
	newer, err := b.load(writer, m.ReplacedBy)
	for i := range newer {
		for _, old := range older {
			newer[i].Replaces = appendNew(newer[i].Replaces, old.ID)
		}
	}
	if err != nil {
		return err
	}
	return b.save(writer, slices.Concat(older, newer)...)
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

// Adopt moves in the memories of a project's earlier identity.
func (b *Bank) Adopt(ctx context.Context, project string) error {
	from := projectScope(project)
	var changes Changes
	err := b.store.View(ctx, func(reader Reader) (err error) {
		changes, err = reader.Changes(from, 0)
		return err
	})
	if err != nil || len(changes.Put) == 0 || from == b.project {
		return err
	}
	return b.store.Update(ctx, func(writer Writer) error {
		changes, err := writer.Changes(from, 0)
		if err != nil {
			return err
		}
		for _, m := range changes.Put {
			if err := writer.Erase(from, m.ID); err != nil {
				return err
			}
		}
		values, err := writer.Values(from, "")
		if err != nil {
			return err
		}
		for key := range values {
			if err := writer.SetValue(from, key, nil); err != nil {
				return err
			}
		}
		return writer.Put(b.project, changes.Put...)
	})
}
