package memory

import (
	"context"
	"slices"
)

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
