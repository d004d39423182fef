package pack

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

// A wish is lines that the pack would like to quote.
type wish struct {
	symbol      analysis.SymbolID
	path        string
	first, last int
	size        int // in bytes; zero if it is not known
	// chance is how likely the lines are to be needed, and fileChance orders their file.
	chance, fileChance float64
	// Wishes of a higher tier are granted first, whatever they cost.
	tier   tier
	reason func() string
}

type tier int

const (
	likely tier = iota
	best
	aroundFocus
	inFocus
)

func byChance(a, b wish) int { return cmp.Compare(b.chance, a.chance) }

// pieceCost is what one more piece costs beyond its own bytes: its marker,
// perhaps a heading, and the reader's attention.
const pieceCost = 150

func (w wish) value() float64 { return w.chance / float64(w.size+pieceCost) }

// wishesFor returns all that the pack could quote, in the order in which to try it.
func wishesFor(snap *analysis.Snapshot, in Input) ([]wish, error) {
	open := slices.Clone(in.Open)
	for _, f := range in.Focus {
		if !f.Changed && in.Task != "" {
			open = append(open, f.Path)
		}
	}
	matches, err := snap.Locate(in.Task, open...)
	if err != nil {
		return nil, err
	}
	wishes := slices.Concat(focusWishes(snap, in), matchWishes(snap, matches, in.Budget))
	slices.SortStableFunc(wishes, func(a, b wish) int {
		if a.tier != likely || b.tier != likely {
			return cmp.Compare(b.tier, a.tier)
		}
		return cmp.Compare(b.value(), a.value())
	})
	return wishes, nil
}

const (
	// wholeLines is the length up to which a function is quoted whole or not at all.
	wholeLines = 36
	// minChance is below what is worth a reader's time, however much room there is.
	minChance = 1e-4
	// tokensPerLine is what a line of code costs on average.
	tokensPerLine = 10
)

// matchWishes turns matches, which come best first, into wishes.
func matchWishes(snap *analysis.Snapshot, matches []analysis.Match, budget int) (wishes []wish) {
	whole := map[analysis.SymbolID]int{} // to an index into wishes
	bestFile := 0.0
	for _, m := range matches {
		bestFile = max(bestFile, m.FileChance)
	}
	for _, m := range matches {
		if m.Chance < minChance {
			break
		}
		w := wish{symbol: m.Symbol, path: m.Path, first: m.StartLine, last: m.EndLine, size: m.Size, chance: m.Chance, fileChance: m.FileChance, reason: m.Reason}
		symbol := snap.Symbol(m.Symbol)
		lines, isCode := symbol.EndLine-symbol.Line+1, symbol.Kind.IsCallable() && m.EndLine >= symbol.Line
		if m.FileChance == bestFile {
			// The best match of the best file leads: whole if that takes a modest share, and else in part.
			bestFile, w.tier = -1, best
			if wishes = append(wishes, w); !isCode || lines*tokensPerLine > budget/5 {
				continue
			}
			wishes = append(wishes, w.widened(symbol))
			continue
		}
		switch i, seen := whole[m.Symbol]; {
		case !isCode || lines > wholeLines:
			wishes = append(wishes, w)
		case seen:
			wishes[i].chance += w.chance
			wishes[i].first, wishes[i].last = min(wishes[i].first, w.first), max(wishes[i].last, w.last)
		default:
			whole[m.Symbol], wishes = len(wishes), append(wishes, w.widened(symbol))
		}
	}
	return wishes
}

// widened returns the wish for the whole of a function that a wish lies in.
func (w wish) widened(symbol analysis.Symbol) wish {
	first, last := min(w.first, symbol.Line), max(w.last, symbol.EndLine)
	w.size = w.size * (last - first + 1) / (w.last - w.first + 1)
	w.first, w.last = first, last
	return w
}

// How many lines are quoted on each side of a line whose definition is too long to quote.
const (
	focusMargin = 8
	useMargin   = 4
)

// focusWishes asks for the lines in focus, then for the definitions around them,
// and then for what those use and what uses them.
func focusWishes(snap *analysis.Snapshot, in Input) (wishes []wish) {
	var subjects []analysis.Symbol
	for _, f := range in.Focus {
		reason := "at the cursor"
		if f.Changed {
			reason = "changed"
		}
		const step = 20 // lines, so that a long selection gives as much as fits
		for first := f.First; first <= f.Last; first += step {
			symbol, _ := snap.Enclosing(f.Path, first)
			w := newWish(symbol, first, min(first+step-1, f.Last), 1, reason)
			w.tier = inFocus
			wishes = append(wishes, w)
		}
		for _, symbol := range symbolsAt(snap, f) {
			w := newWish(symbol, max(f.First-focusMargin, symbol.StartLine), min(f.Last+focusMargin, symbol.EndLine), 1, reason)
			w.tier = aroundFocus
			wishes = append(wishes, w)
			if symbol.Kind == lang.File || slices.Contains(subjects, symbol) {
				continue
			}
			subjects = append(subjects, symbol)
		}
	}
	for _, symbol := range subjects {
		w := newWish(symbol, symbol.StartLine, symbol.EndLine, 0.5, "the rest of "+symbol.Qualified)
		if w.size/4 <= in.Budget/(1+len(subjects)) {
			w.tier = aroundFocus
		}
		wishes = append(wishes, w)
	}
	return append(wishes, neighbourWishes(snap, subjects, slices.ContainsFunc(in.Focus, func(f Focus) bool { return f.Changed }))...)
}

// symbolsAt returns the innermost symbols that the lines of a focus lie in.
func symbolsAt(snap *analysis.Snapshot, f Focus) (symbols []analysis.Symbol) {
	for line := f.First; line <= f.Last; line++ {
		symbol, ok := snap.Enclosing(f.Path, line)
		if !ok {
			break
		}
		if symbol.Kind.IsCallable() {
			line = symbol.EndLine
		}
		if symbol.Kind == lang.File && f.Last > f.First && len(symbols) > 0 || slices.Contains(symbols, symbol) {
			continue
		}
		symbols = append(symbols, symbol)
	}
	return symbols
}

// neighbourWishes asks for the code that uses some symbols and that they use. A review needs the users most.
func neighbourWishes(snap *analysis.Snapshot, subjects []analysis.Symbol, review bool) (wishes []wish) {
	weights := map[relation]float64{uses: 0.05, usedBy: 0.05, testedBy: 0.02}
	if review {
		weights = map[relation]float64{uses: 0.005, usedBy: 0.1, testedBy: 0.05}
	}
	for _, n := range neighboursOf(snap, subjects) {
		first, last := n.StartLine, n.EndLine
		if last-first >= wholeLines {
			if n.relation == uses {
				continue // its signature will do
			}
			first, last = max(n.at-useMargin, first), min(n.at+useMargin, last)
		}
		wishes = append(wishes, newWish(n.Symbol, first, last, weights[n.relation]/float64(1+n.place), n.reason()))
	}
	return wishes
}

func newWish(symbol analysis.Symbol, first, last int, chance float64, reason string) wish {
	const bytesPerLine = 35
	return wish{
		symbol: symbol.ID, path: symbol.Path, first: first, last: last, size: (last - first + 1) * bytesPerLine,
		chance: chance, fileChance: 2 * chance, reason: func() string { return reason },
	}
}

// maxLeftOut bounds the list of what did not fit.
const maxLeftOut = 12

// bestLeftOut returns the likeliest wishes that were not granted, one for each symbol.
func (b *builder) bestLeftOut() (items []Item) {
	seen := map[analysis.SymbolID]bool{}
	for _, w := range slices.SortedStableFunc(slices.Values(b.wishes), byChance) {
		if seen[w.symbol] || b.quotes(w.path, w.first) && b.quotes(w.path, w.last) {
			continue
		}
		seen[w.symbol] = true
		item := Item{Kind: Code, Path: w.path, StartLine: w.first, EndLine: w.last, Tokens: w.size / 4, Reason: w.reason()}
		if symbol := b.snap.Symbol(w.symbol); symbol.Kind != lang.File {
			item.Symbol = symbol.Qualified
		}
		if items = append(items, item); len(items) == maxLeftOut {
			break
		}
	}
	return items
}

func (b *builder) addLeftOut() {
	for _, item := range b.bestLeftOut() {
		line := fmt.Sprintf("%s:%s %s", item.Path, lineRange(item.StartLine, item.EndLine), item.Symbol)
		if !b.leftOut.add(&b.room, oneLine(strings.TrimSpace(line))+"\n") {
			break
		}
	}
	if len(b.leftOut.entries) == 0 && len(b.bestLeftOut()) > 0 {
		b.note("More code matches than fits.")
	}
}
