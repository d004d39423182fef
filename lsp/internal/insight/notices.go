package insight

import (
	"context"
	"slices"

	"github.com/ctx-lsp/ctx-lsp/analysis"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
	"github.com/ctx-lsp/ctx-lsp/memory"
)

// A Notice points out a memory at a place in a buffer.
type Notice struct {
	Span   Span
	Memory memory.Memory
	// Anchor is the code that the memory is about. Its State says whether that has gone or been rewritten.
	Anchor memory.Anchor
	// Reached is set if the edit is not in that code but reaches it, as through a call.
	Reached *analysis.Reached
}

// maxTouchedNotices keeps an edit to a hub quiet. The nearest decisions are shown.
const maxTouchedNotices = 5

// Notices returns the memories whose code in a buffer has gone or been
// rewritten, and then those that the edits since an original text touch.
func (e Reader) Notices(ctx context.Context, b Buffer, original string) ([]Notice, error) {
	v, err := e.viewOf(ctx, b)
	if v == nil {
		return nil, err
	}
	symbols := v.SymbolsIn(b.Path)
	inFile, err := e.Decisions(ctx, v.Snapshot, firstOf(symbols, 1)...)
	if err != nil {
		return nil, err
	}
	var notices []Notice
	add := func(n Notice) {
		if !slices.ContainsFunc(notices, func(other Notice) bool { return other.Memory.ID == n.Memory.ID }) {
			notices = append(notices, n)
		}
	}
	for _, n := range v.outdated(symbols, inFile) {
		add(n)
	}
	limit := len(notices) + maxTouchedNotices

	edits := v.editsSince(original, symbols)
	for _, edit := range edits {
		for _, m := range inFile {
			if i := slices.IndexFunc(m.Anchors, edit.isWithin); i >= 0 {
				add(Notice{Span: edit.span, Memory: m, Anchor: m.Anchors[i]})
			}
		}
	}
	reached, err := e.reachedNotices(ctx, v, edits)
	for _, n := range firstOf(reached, limit) {
		add(n)
	}
	return firstOf(notices, limit), err
}

func (v *bufferView) outdated(symbols []analysis.Symbol, memories []memory.Memory) []Notice {
	var notices []Notice
	for _, m := range memories {
		for _, anchor := range m.Anchors {
			if anchor.Path != v.Path || anchor.State == memory.Intact {
				continue
			}
			span := v.lines(1, 1)
			if i := slices.IndexFunc(symbols, func(s analysis.Symbol) bool { return isAnchorOf(anchor, s) }); i >= 0 {
				span = v.nameOf(symbols[i])
			}
			notices = append(notices, Notice{Span: span, Memory: m, Anchor: anchor})
		}
	}
	return notices
}

func (e Reader) reachedNotices(ctx context.Context, v *bufferView, edits []edit) ([]Notice, error) {
	spans := map[analysis.SymbolID]Span{}
	var ids []analysis.SymbolID
	for _, edit := range edits {
		if isDefinition(edit.symbol) {
			spans[edit.symbol.ID], ids = edit.span, append(ids, edit.symbol.ID)
		}
	}
	if len(ids) == 0 {
		return nil, nil
	}
	all := v.Affected(analysis.DefaultImpactDepth, ids...)
	var symbols []analysis.Symbol
	byAnchor := map[string]*analysis.Reached{}
	for i, r := range all {
		if r.Depth > 0 && !r.Guessed && r.Kind != lang.File {
			symbols = append(symbols, r.Symbol)
			byAnchor[memory.Anchor{Path: r.Path, Symbol: r.Qualified}.String()] = &all[i]
		}
	}
	memories, err := e.Decisions(ctx, v.Snapshot, symbols...)

	var notices []Notice
	for _, m := range memories {
		for _, anchor := range m.Anchors {
			reached := byAnchor[anchor.String()]
			if reached == nil {
				continue
			}
			start := *reached
			for start.Via >= 0 {
				start = all[start.Via]
			}
			span, edited := spans[start.ID]
			if !edited {
				span = spans[ids[0]] // a member of an edited type
			}
			notices = append(notices, Notice{Span: span, Memory: m, Anchor: anchor, Reached: reached})
			break
		}
	}
	return notices, err
}

func isAnchorOf(a memory.Anchor, s analysis.Symbol) bool {
	return a.Path == s.Path && a.Symbol == s.Qualified && s.Kind != lang.File
}
