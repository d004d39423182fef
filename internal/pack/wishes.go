package pack

import (
	"cmp"
	"slices"

	"github.com/ctx-lsp/ctx-lsp/analysis"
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
	startOfFocus // so that one long change does not crowd out the others
)

func byChance(a, b *wish) int { return cmp.Compare(b.chance, a.chance) }

// pieceCost is what one more piece costs beyond its own bytes: its marker,
// perhaps a heading, and the reader's attention.
const pieceCost = 150

func (w *wish) value() float64 { return w.chance / float64(w.size+pieceCost) }

// wishesFor returns all that the pack could quote, in the order in which to try it.
func wishesFor(snap *analysis.Snapshot, in Input) ([]*wish, error) {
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
	wishes := slices.Concat(focusWishes(snap, in), matchWishes(snap, matches, in.Budget), outdatedWishes(snap, in))
	slices.SortStableFunc(wishes, func(a, b *wish) int {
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
	// offeredPerToken is how many bytes of matches compete for each token: about ten times what fits.
	offeredPerToken = 40
	// tokensPerLine is what a line of code costs on average.
	tokensPerLine = 10
)

// matchWishes turns matches, which come best first, into wishes.
func matchWishes(snap *analysis.Snapshot, matches []analysis.Match, budget int) (wishes []*wish) {
	whole := map[analysis.SymbolID]int{} // to an index into wishes
	bestFile := 0.0
	for _, m := range matches {
		bestFile = max(bestFile, m.FileChance)
	}
	offered := 0
	for _, m := range matches {
		if offered += m.Size; offered > max(budget, 4000)*offeredPerToken {
			break
		}
		w := &wish{symbol: m.Symbol, path: m.Path, first: m.StartLine, last: m.EndLine, size: m.Size, chance: m.Chance, fileChance: m.FileChance, reason: m.Reason}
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
func (w wish) widened(symbol analysis.Symbol) *wish {
	first, last := min(w.first, symbol.Line), max(w.last, symbol.EndLine)
	w.size = w.size * (last - first + 1) / (w.last - w.first + 1)
	w.first, w.last = first, last
	return &w
}
