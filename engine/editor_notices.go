package engine

import (
	"context"
	"slices"
	"sort"
	"strings"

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
func (e *Engine) Notices(ctx context.Context, b Buffer, original string) ([]Notice, error) {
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

func (e *Engine) reachedNotices(ctx context.Context, v *bufferView, edits []edit) ([]Notice, error) {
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

// An edit is the first changed line of a symbol.
type edit struct {
	symbol analysis.Symbol
	span   Span
}

// isWithin reports whether an anchor is the edited symbol, or its type or file.
func (e edit) isWithin(a memory.Anchor) bool {
	return a.Path == e.symbol.Path && (a.Symbol == "" || strings.HasPrefix(e.symbol.Qualified+".", a.Symbol+"."))
}

// editsSince finds the innermost symbols whose text, from the name on, the original lacks.
// So a function that was only moved, or whose doc comment changed, is not edited.
func (v *bufferView) editsSince(original string, symbols []analysis.Symbol) []edit {
	if original == v.Buffer.Text {
		return nil
	}
	changed := differingSpan(original, v.Buffer.Text)
	var edited []analysis.Symbol
	for _, s := range symbols {
		span := v.lines(max(s.Line, 1), s.EndLine)
		overlaps := span.Start <= changed.End && changed.Start <= span.End
		if s.Kind != lang.File && overlaps && !strings.Contains(original, v.Buffer.Text[span.Start:span.End]) {
			edited = append(edited, s)
		}
	}
	var edits []edit
	for _, s := range edited {
		holdsAnother := slices.ContainsFunc(edited, func(inner analysis.Symbol) bool {
			return inner.Kind != lang.Field && s.Line < inner.Line && inner.EndLine <= s.EndLine
		})
		if !holdsAnother {
			edits = append(edits, edit{s, v.firstChangedLine(s, original)})
		}
	}
	return edits
}

// differingSpan returns the part of text between what it shares with original at the start and at the end.
func differingSpan(original, text string) Span {
	start, shared := 0, min(len(original), len(text))
	for start < shared && original[start] == text[start] {
		start++
	}
	tail := 0
	for start+tail < shared && original[len(original)-1-tail] == text[len(text)-1-tail] {
		tail++
	}
	return Span{start, len(text) - tail}
}

// firstChangedLine is the first line at which a symbol departs from the original.
func (v *bufferView) firstChangedLine(s analysis.Symbol, original string) Span {
	unchanged := sort.Search(s.EndLine-s.Line, func(i int) bool {
		span := v.lines(s.Line, s.Line+i)
		return !strings.Contains(original, v.Buffer.Text[span.Start:span.End])
	})
	line := v.lines(s.Line+unchanged, s.Line+unchanged)
	line.Start = line.End - len(strings.TrimLeft(v.Buffer.Text[line.Start:line.End], " \t"))
	return line
}

func isAnchorOf(a memory.Anchor, s analysis.Symbol) bool {
	return a.Path == s.Path && a.Symbol == s.Qualified && s.Kind != lang.File
}
