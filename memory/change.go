package memory

import (
	"context"
	"slices"

	"github.com/ctx-lsp/ctx-lsp/memory/internal/search"
)

// RecordChange keeps one summary of the structural changes in a piece of work,
// such as all that is not yet committed. Each call with the same work replaces
// the summary, and an empty one removes it. It returns nil if nothing is stored.
func (b *Bank) RecordChange(ctx context.Context, work, summary string, about []Symbol) (*Written, error) {
	m := Memory{ID: idOf(search.Hash("change", b.options.Owner+work)), Text: summary, Kind: Change, Status: Active, Priority: Medium, Confidence: 1, Time: b.now(), Source: CodeMap}
	if summary != "" {
		if err := m.clean(); err != nil {
			return nil, err
		}
	}
	var stored []Memory
	var said bool
	err := b.view(ctx, func(reader Reader) (err error) {
		// After a stash and a pull the same work has another name.
		said = len(b.index.WithGist(gistOf(m.Text))) > 0
		stored, err = b.load(reader, m.ID)
		return err
	})
	rejected := slices.ContainsFunc(stored, func(old Memory) bool { return old.Status != Active })
	switch {
	case err != nil || said || rejected || summary == "" && len(stored) == 0:
		return nil, err
	case summary == "":
		return nil, b.update(ctx, func(writer Writer) error { return b.erase(writer, m) })
	}
	anchorer := b.anchorer(ctx)
	for _, symbol := range about[:min(len(about), maxAnchors)] {
		m.Anchors = append(m.Anchors, anchorer.describe(symbol.Path, symbol.Name))
	}
	if err := b.update(ctx, func(writer Writer) error { return b.save(writer, m) }); err != nil {
		return nil, err
	}
	return &Written{Memory: m, Repeated: len(stored) > 0}, nil
}
