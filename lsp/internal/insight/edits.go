package insight

import (
	"slices"
	"sort"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
	"github.com/ctx-lsp/ctx-lsp/memory"
)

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
