package memory

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/ctx-lsp/ctx-lsp/internal/parallel"
	"github.com/ctx-lsp/ctx-lsp/memory/internal/search"
)

// Imported counts what an import did.
type Imported struct {
	Added   int `json:"added"`
	Updated int `json:"updated"`
	// Unchanged were there already, so importing twice is harmless.
	Unchanged int `json:"unchanged"`
}

// Import stores memories on a person's word, all or none. Only Text is needed.
// They are taken as they are: active unless they say otherwise, and none
// supersedes another. One that has the ID of a stored memory replaces it.
func (b *Bank) Import(ctx context.Context, memories []Memory) (Imported, error) {
	memories = slices.Clone(memories)
	faults := make([]error, len(memories))
	parallel.For(len(memories), func(i int) { faults[i] = memories[i].complete() })
	anchorer := b.anchorer(ctx)
	for i := range memories {
		m := &memories[i]
		if faults[i] != nil {
			return Imported{}, fmt.Errorf("memory %d: %w", i+1, faults[i])
		}
		if m.Time.IsZero() {
			m.Time = b.now()
		}
		if len(m.Anchors) == 0 && !m.Global {
			anchorer.anchor(m, nil, nil)
		}
	}
	var imported Imported
	err := b.update(ctx, func(writer Writer) error {
		var present []string
		for _, m := range memories {
			if b.index.Has(m.ID) {
				present = append(present, m.ID)
			}
		}
		stored, err := b.load(writer, present...)
		if err != nil {
			return err
		}
		before := make(map[string]Memory, len(memories))
		for _, m := range stored {
			before[m.ID] = m
		}
		changed := slices.DeleteFunc(memories, func(m Memory) bool {
			old, known := before[m.ID]
			// What a person has retired since stays retired.
			same := known && old.Text == m.Text && (old.Status == m.Status || old.class() == classRetired || m.Status == Proposed)
			switch {
			case same || known && old.Global != m.Global:
				imported.Unchanged++
				return true
			case known:
				imported.Updated++
			default:
				imported.Added++
			}
			before[m.ID] = m
			return false
		})
		return b.save(writer, changed...)
	})
	if err != nil {
		return Imported{}, err
	}
	// Index them now, so that the first search is as quick as the next.
	return imported, b.view(ctx, func(Reader) error { return nil })
}

// complete checks an imported memory, and fills in all that it lacks but the time.
func (m *Memory) complete() error {
	m.Alternatives = slices.Clone(m.Alternatives)
	if err := m.clean(); err != nil {
		return err
	}
	if err := m.Status.check(); err != nil {
		return err
	}
	if year := m.Time.Year(); year > 9999 {
		return invalid("the year %d is out of range", year)
	}
	if !isID(m.ID) {
		m.ID = idOf(search.Hash(m.ID, m.Ref, m.Text, m.Session, m.Author, strconv.FormatInt(m.Time.Unix(), 10)))
	}
	if m.Source != Agent && m.Source != CodeMap {
		m.Source = Person
	}
	m.Kind, m.Status, m.Priority = cmp.Or(m.Kind, Note), cmp.Or(m.Status, Active), cmp.Or(m.Priority, High)
	if m.Confidence <= 0 || m.Confidence > 1 {
		m.Confidence = 0.9
	}
	return nil
}
