package pack

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

// maxLeftOut bounds the list of what did not fit.
const maxLeftOut = 12

// bestLeftOut returns the likeliest wishes that were not granted, one for each symbol.
func (b *builder) bestLeftOut() (items []Item) {
	seen := map[analysis.SymbolID]bool{}
	const considered = 10 * maxLeftOut // they are in order of value, so the likeliest lie near the front
	for _, w := range slices.SortedStableFunc(slices.Values(b.wishes[:min(len(b.wishes), considered)]), byChance) {
		if seen[w.symbol] || w.needs != nothing || b.quotesAll(w.path, w.first, w.last) {
			continue
		}
		seen[w.symbol] = true
		item := Item{Kind: Code, Path: w.path, StartLine: w.first, EndLine: w.last, Tokens: w.size / bytesPerToken, Reason: w.reason()}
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
	b.refused = b.bestLeftOut()
	for _, item := range b.refused {
		line := fmt.Sprintf("%s:%s %s", b.pathOf(item.Path), lineRange(item.StartLine, item.EndLine), item.Symbol)
		if !b.leftOut.add(&b.room, oneLine(strings.TrimSpace(line))+"\n") {
			break
		}
	}
	if len(b.leftOut.entries) == 0 && len(b.refused) > 0 {
		b.note("More code matches than fits.")
	}
}
