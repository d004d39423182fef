package pack

import (
	"slices"

	"github.com/ctx-lsp/ctx-lsp/analysis"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

// How many lines are quoted on each side of a line whose definition is too long to quote.
const (
	closeMargin = 2
	focusMargin = 8
	useMargin   = 4
)

// focusStep is how many lines in focus are asked for at once, so that a long selection gives as much as fits.
const focusStep = 20

// focusWishes asks for the lines in focus, then for the definitions around them,
// and then for what those use and what uses them.
func focusWishes(snap *analysis.Snapshot, in Input) (wishes []*wish) {
	var subjects []analysis.Symbol
	for _, f := range in.Focus {
		reason := "at the cursor"
		if f.changed {
			reason = "changed"
		}
		for first := f.First; first <= f.Last; first += focusStep {
			symbol, _ := snap.Enclosing(f.Path, first)
			last := min(first+focusStep-1, f.Last)
			w := newWish(symbol, max(first-closeMargin, symbol.StartLine), max(min(last+closeMargin, symbol.EndLine), last), 1, reason)
			if w.tier = inFocus; first == f.First {
				w.tier = startOfFocus
			}
			wishes = append(wishes, w)
		}
		for _, symbol := range symbolsAt(snap, f) {
			if f.changed && (symbol.Kind == lang.Section || symbol.Kind == lang.File) {
				continue // what stands around a changed setting or import is seldom about it
			}
			w := newWish(symbol, max(f.First-focusMargin, symbol.StartLine), min(f.Last+focusMargin, symbol.EndLine), 1, reason)
			w.tier = aroundFocus
			wishes = append(wishes, w)
			if symbol.Kind != lang.File && !slices.Contains(subjects, symbol) {
				subjects = append(subjects, symbol)
			}
		}
	}
	for _, use := range in.Uses {
		w := useWish(use.Symbol, use.Line, 0.4, use.Reason)
		w.tier = aroundFocus
		wishes = append(wishes, w)
	}
	for _, symbol := range subjects {
		w := newWish(symbol, symbol.StartLine, symbol.EndLine, 0.5, "the rest of "+symbol.Qualified)
		if w.size/bytesPerToken <= in.Budget/(1+len(subjects)) {
			w.tier = aroundFocus
		}
		wishes = append(wishes, w)
	}
	return append(wishes, neighbourWishes(snap, subjects, len(in.Changes) > 0)...)
}

// symbolsAt returns the innermost symbols that the lines of a focus lie in.
func symbolsAt(snap *analysis.Snapshot, f Focus) (symbols []analysis.Symbol) {
	for line := f.First; line <= f.Last; line++ {
		symbol, ok := snap.Enclosing(f.Path, line)
		if !ok {
			break
		}
		if symbol.Kind.IsCallable() && symbol.Kind != lang.Test { // tests stand in suites
			line = symbol.EndLine
		}
		if symbol.Kind == lang.File && f.Last > f.First && len(symbols) > 0 || slices.Contains(symbols, symbol) {
			continue
		}
		symbols = append(symbols, symbol)
	}
	all := slices.Clone(symbols)
	return slices.DeleteFunc(symbols, func(outer analysis.Symbol) bool {
		return outer.Kind == lang.Test && slices.ContainsFunc(all, func(inner analysis.Symbol) bool { return inner != outer && encloses(outer, inner) })
	})
}

// neighbourWishes asks for the code that uses some symbols and that they use. A review needs the users most.
func neighbourWishes(snap *analysis.Snapshot, subjects []analysis.Symbol, review bool) (wishes []*wish) {
	weights := map[relation]float64{uses: 0.05, usedBy: 0.05, testedBy: 0.02}
	if review {
		weights = map[relation]float64{uses: 0.005, usedBy: 0.1, testedBy: 0.05}
	}
	for _, n := range neighboursOf(snap, subjects) {
		// Of a field or a long definition that is only used, the signature will do.
		if n.relation != uses || n.Kind != lang.Field && n.EndLine-n.StartLine < wholeLines {
			wishes = append(wishes, useWish(n.Symbol, n.at, weights[n.relation]/float64(1+n.place), n.reason()))
		}
	}
	return wishes
}

// useWish asks for a short symbol whole, and for the lines around one line of a long one.
func useWish(symbol analysis.Symbol, line int, chance float64, reason string) *wish {
	first, last := symbol.StartLine, symbol.EndLine
	if last-first >= wholeLines {
		line = min(max(line, first), last)
		first, last = max(line-useMargin, first), min(line+useMargin, last)
	}
	return newWish(symbol, first, last, chance, reason)
}

func newWish(symbol analysis.Symbol, first, last int, chance float64, reason string) *wish {
	const bytesPerLine = 35
	return &wish{
		symbol: symbol.ID, path: symbol.Path, first: first, last: last, size: (last - first + 1) * bytesPerLine,
		chance: chance, fileChance: 2 * chance, reason: func() string { return reason },
	}
}
