package memory

import (
	"context"
	"slices"
	"strconv"
	"strings"
)

// Absorbed counts what a bank did with another's memories.
type Absorbed struct {
	Added int `json:"added"`
	// Present were there already, or had been forgotten there.
	Present int `json:"present"`
	// Differing are those of Present whose text or status is another there, and stays so.
	Differing int `json:"differing"`
}

// Absorb copies the memories of source's project into b's, all or none, with
// their IDs and history. What b's project has, or has forgotten, stays as it
// is, so repeating it is harmless.
func (b *Bank) Absorb(ctx context.Context, source *Bank) (Absorbed, error) {
	return b.absorbScope(ctx, source, false)
}

// AbsorbGlobal is [Bank.Absorb] for the owners' global rules.
func (b *Bank) AbsorbGlobal(ctx context.Context, source *Bank) (Absorbed, error) {
	return b.absorbScope(ctx, source, true)
}

func (b *Bank) absorbScope(ctx context.Context, source *Bank, global bool) (absorbed Absorbed, err error) {
	var changes Changes
	err = source.store.View(ctx, func(reader Reader) (err error) {
		changes, err = reader.Changes(source.scope(global), 0)
		return err
	})
	if err != nil || len(changes.Put) == 0 {
		return absorbed, err
	}
	err = b.store.Update(ctx, func(writer Writer) (err error) {
		absorbed, err = absorb(writer, b.scope(global), changes.Put)
		return err
	})
	if err != nil {
		return Absorbed{}, err
	}
	// Index them now, so that the first search is as quick as the next.
	return absorbed, b.view(ctx, func(Reader) error { return nil })
}

// Inherit is [Bank.Adopt] for a store that other people use, who may still know
// the project by its earlier identity: it copies, and later copies what is new.
func (b *Bank) Inherit(ctx context.Context, project string) error {
	from, key := projectScope(project), "inherited "+project
	var changes Changes
	err := b.store.View(ctx, func(reader Reader) error {
		values, err := reader.Values(b.project, key)
		if err != nil {
			return err
		}
		since, _ := strconv.ParseInt(string(values[key]), 10, 64) // Zero the first time.
		changes, err = reader.Changes(from, since)
		return err
	})
	if err != nil || len(changes.Put) == 0 || from == b.project {
		return err
	}
	return b.store.Update(ctx, func(writer Writer) error {
		if _, err := absorb(writer, b.project, changes.Put); err != nil {
			return err
		}
		return writer.SetValue(b.project, key, strconv.AppendInt(nil, changes.Revision, 10))
	})
}

func absorb(writer Writer, scope string, incoming []Memory) (Absorbed, error) {
	own, err := writer.Changes(scope, 0)
	if err != nil {
		return Absorbed{}, err
	}
	known := make(map[string]*Memory, len(own.Put)+len(own.Erased))
	for i := range own.Put {
		known[own.Put[i].ID] = &own.Put[i]
	}
	for _, id := range own.Erased {
		known[id] = nil
	}
	added := map[string]bool{}
	for _, m := range incoming {
		if _, present := known[m.ID]; !present {
			added[m.ID] = true
		}
	}
	absorbed := Absorbed{Added: len(added), Present: len(incoming) - len(added)}
	put := slices.DeleteFunc(slices.Clone(incoming), func(m Memory) bool { return !added[m.ID] })
	for _, m := range incoming {
		switch old := known[m.ID]; {
		case old == nil:
		case old.Status == Active && m.Status == Superseded && added[m.ReplacedBy]:
			// Or a decision and its reversal would both be active.
			old.Status, old.ReplacedBy = Superseded, m.ReplacedBy
			put = append(put, *old)
		case old.Status != m.Status || old.Text != m.Text:
			absorbed.Differing++
		}
	}
	if len(put) == 0 {
		return absorbed, nil
	}
	return absorbed, writer.Put(scope, put...)
}

// ProjectOf returns the project whose memories a scope of a [Store] holds, if it is a project's.
func ProjectOf(scope string) (project string, ok bool) {
	return strings.CutPrefix(scope, projectScope(""))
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
