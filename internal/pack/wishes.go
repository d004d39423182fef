package pack

import (
	"cmp"
	"slices"

	"github.com/ctx-lsp/ctx-lsp/analysis"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

// A wish is lines that the pack would like to quote.
type wish struct {
	symbol      analysis.SymbolID
	path        string
	first, last int
	size        int // in bytes
	// chance is how likely the lines are to be needed, and fileChance orders their file.
	chance, fileChance float64
	// Wishes of a higher tier are granted first, whatever they cost.
	tier tier
	// precedence orders a tier: likely wishes by their chance for each byte, and others as they were made.
	precedence float64
	reason     func() string
	inFunction bool
	needs      company
}

// company is the other code without which a wish's lines are of no use.
type company int

const (
	nothing company = iota
	sameFile
	adjacent
)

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
// perhaps a heading, and the reader's attention. Recall is the same from 50 to 400,
// and the higher cost gives fewer pieces.
const pieceCost = 400

// wishesFor returns all that the pack could quote, in the order in which to try it.
func wishesFor(snap *analysis.Snapshot, in Input) ([]*wish, error) {
	open := slices.Clone(in.Open)
	for _, f := range in.Focus {
		if !f.changed && in.Task != "" {
			open = append(open, f.Path)
		}
	}
	matches, err := snap.Locate(in.Task, open...)
	if err != nil {
		return nil, err
	}
	wishes := slices.Concat(focusWishes(snap, in), matchWishes(snap, matches, in.Budget), outdatedWishes(snap, in))
	for i, w := range wishes {
		if w.precedence = -float64(i); w.tier == likely {
			w.precedence = w.chance / float64(w.size+pieceCost)
		}
	}
	slices.SortFunc(wishes, func(a, b *wish) int {
		if a.tier != b.tier {
			return int(b.tier - a.tier)
		}
		return cmp.Compare(b.precedence, a.precedence)
	})
	return wishes, nil
}

const (
	// wholeLines is the length up to which a function is quoted whole or not at all.
	wholeLines = 36
	// offeredPerToken is how many bytes of matches compete for each token: about five times what fits.
	offeredPerToken = 20
	// leaderShare is the part of a budget, as a divisor, up to which a leading function is quoted whole.
	leaderShare = 3
	// importsShare is the part, likewise, that lists of imports can take.
	importsShare = 8
	leastImports = 100 // tokens
	// What code costs on average.
	tokensPerLine = 10
	bytesPerToken = 4
)

// maxLeaders bounds the definitions that come first because the task names them.
const maxLeaders = 3

// A passage of up to strayLines outside a function, with less than strayChance, is not worth a marker of its own.
const (
	strayLines  = 3
	strayChance = 0.01
)

// importsChance is the chance from which imports are quoted alone, as a package's list of exports must be.
const importsChance = 0.03

// matchWishes turns matches, which come best first, into wishes. The best match of
// the best file leads, with the definitions that the task names.
func matchWishes(snap *analysis.Snapshot, matches []analysis.Match, budget int) (wishes []*wish) {
	whole, leaders := map[analysis.SymbolID]*wish{}, map[analysis.SymbolID]bool{}
	bestFile, offered, importsOffered := 0.0, 0, 0
	for _, m := range matches {
		bestFile = max(bestFile, m.FileChance)
	}
	for i := range matches {
		m := &matches[i]
		if offered += m.Size; offered > max(budget, 4000)*offeredPerToken {
			break
		}
		symbol := snap.Symbol(m.Symbol)
		w, lines := matchWish(m, symbol), symbol.EndLine-symbol.Line+1
		named := m.Named && (w.inFunction || symbol.Kind == lang.Section) && !leaders[m.Symbol] && len(leaders) < maxLeaders
		if m.Imports {
			if importsOffered += m.Size; importsOffered > max(budget/importsShare, leastImports)*bytesPerToken {
				continue
			}
		}
		switch {
		case named || m.FileChance == bestFile && w.needs == nothing && !m.Imports:
			if m.FileChance == bestFile {
				bestFile = -1
			}
			if named {
				w.chance++ // it is listed first, since the reader will look for it
			}
			w.tier, w.needs, leaders[m.Symbol], wishes = best, nothing, true, append(wishes, w)
			if w.inFunction && lines*tokensPerLine <= budget/leaderShare {
				wishes = append(wishes, w.widened(symbol))
			}
		case !w.inFunction || lines > wholeLines:
			wishes = append(wishes, w)
		case whole[m.Symbol] != nil:
			known := whole[m.Symbol]
			known.chance, known.first, known.last = known.chance+w.chance, min(known.first, w.first), max(known.last, w.last)
		default:
			whole[m.Symbol] = w.widened(symbol)
			wishes = append(wishes, whole[m.Symbol])
		}
	}
	return wishes
}

func matchWish(m *analysis.Match, symbol analysis.Symbol) *wish {
	w := &wish{
		symbol: m.Symbol, path: m.Path, first: m.StartLine, last: m.EndLine, size: m.Size, chance: m.Chance, fileChance: m.FileChance,
		inFunction: symbol.Kind.IsCallable() && m.EndLine >= symbol.Line, reason: func() string { return m.Reason() },
	}
	// The first line of a class says nothing alone, and markers name it for its other parts.
	bareHead := symbol.Kind.IsType() && m.StartLine <= symbol.Line && m.EndLine < symbol.EndLine
	switch short := m.EndLine-m.StartLine < strayLines; {
	case m.Imports && m.Chance < importsChance:
		w.needs = sameFile
	case short && !w.inFunction && (bareHead || m.Chance < strayChance):
		w.needs = adjacent
	}
	return w
}

// widened returns the wish for the whole of a function that a wish lies in.
func (w wish) widened(symbol analysis.Symbol) *wish {
	first, last := min(w.first, symbol.Line), max(w.last, symbol.EndLine)
	w.size = w.size * (last - first + 1) / (w.last - w.first + 1)
	w.first, w.last = first, last
	return &w
}
