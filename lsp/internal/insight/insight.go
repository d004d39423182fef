package insight

import (
	"context"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
	"github.com/ctx-lsp/ctx-lsp/internal/tokenest"
	"github.com/ctx-lsp/ctx-lsp/memory"
)

// An Insight is what is known of a symbol that its own language server does not know.
type Insight struct {
	Symbol analysis.Symbol
	// Span is where the buffer names it.
	Span Span
	// Guessed means that the name there may mean another symbol.
	Guessed bool
	// TopPercent is its rank by importance, or zero for what is not ranked.
	TopPercent int
	// Users counts the symbols that certainly call it or, if it cannot be called, use it.
	Users     int
	Decisions []memory.Memory
	// Reach and Tokens are left out of a lens.
	Reach  analysis.Reach
	Tokens int
}

// At describes the symbol that is defined or used at an offset. It
// returns nil if there is none, or nothing to say of it.
func (e Reader) At(ctx context.Context, b Buffer, offset int) (*Insight, error) {
	v, err := e.viewOf(ctx, b)
	if v == nil {
		return nil, err
	}
	mention, ok := v.SymbolAt(b.Path, offset-v.shift)
	if !ok || !isDefinition(mention.Symbol) {
		return nil, nil
	}
	insight := v.insight(mention.Symbol)
	insight.Span, insight.Guessed = Span{mention.Start + v.shift, mention.End + v.shift}, mention.Guessed
	if insight.Decisions, err = e.Decisions(ctx, v.Snapshot, withNesting(v.Snapshot, mention.Symbol)...); err != nil && ctx.Err() == nil {
		e.Warn("decisions were left out: " + err.Error())
	}
	if insight.Users == 0 && insight.TopPercent == 0 && len(insight.Decisions) == 0 {
		return nil, nil
	}
	insight.Reach = v.Reach(analysis.DefaultImpactDepth, mention.ID)
	if source, err := v.Source(mention.ID); err == nil {
		insight.Tokens = tokenest.Exact(source)
	}
	return &insight, nil
}

// SymbolAt names the symbol that is defined or used at an offset, in a way that
// requests accept. It returns "" if there is none.
func (e Reader) SymbolAt(ctx context.Context, b Buffer, offset int) (string, error) {
	v, err := e.viewOf(ctx, b)
	if v == nil {
		return "", err
	}
	if mention, ok := v.SymbolAt(b.Path, offset-v.shift); ok && isDefinition(mention.Symbol) {
		return mention.Path + ":" + mention.Qualified, nil
	}
	return "", nil
}

// DecisionsAbout returns the decisions that are anchored to a symbol, or to anything in a file.
func (e Reader) DecisionsAbout(ctx context.Context, name string) ([]memory.Memory, error) {
	snap, err := e.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	symbols, err := snap.ResolveAll(name)
	if err != nil {
		return nil, err
	}
	return e.Decisions(ctx, snap, withNesting(snap, symbols...)...)
}

// withNesting adds the functions around some symbols, and what the functions among them hold.
func withNesting(snap *analysis.Snapshot, symbols ...analysis.Symbol) []analysis.Symbol {
	holds := func(outer, inner analysis.Symbol) bool {
		return outer.Kind.IsCallable() && strings.HasPrefix(inner.Qualified, outer.Qualified+".")
	}
	all := slices.Clone(symbols)
	for _, symbol := range symbols {
		for _, other := range snap.SymbolsIn(symbol.Path) {
			if holds(symbol, other) || holds(other, symbol) {
				all = append(all, other)
			}
		}
	}
	return all
}

// Lenses are sparse. Beside the symbols with decisions, a file's few most
// important ones get one, if they matter to the whole project.
const (
	lensTopPercent = 5
	lensesPerFile  = 5
)

// Lenses describes the symbols of a buffer that deserve a line above them, in order.
// Only the important ones have a rank and a count of users.
func (e Reader) Lenses(ctx context.Context, b Buffer) ([]Insight, error) {
	v, err := e.viewOf(ctx, b)
	if v == nil {
		return nil, err
	}
	symbols := v.SymbolsIn(b.Path)
	inFile, err := e.Decisions(ctx, v.Snapshot, firstOf(symbols, 1)...)
	if err != nil && ctx.Err() == nil {
		e.Warn("decisions were left out: " + err.Error())
	}
	important := slices.DeleteFunc(slices.Clone(symbols), func(s analysis.Symbol) bool {
		return !isRanked(s) || v.RecentTopPercent(s.ID) > lensTopPercent
	})
	slices.SortStableFunc(important, func(a, b analysis.Symbol) int { return v.RecentTopPercent(a.ID) - v.RecentTopPercent(b.ID) })

	var lenses []Insight
	for _, symbol := range symbols {
		var decisions []memory.Memory
		for _, m := range inFile {
			if slices.ContainsFunc(m.Anchors, func(a memory.Anchor) bool { return isAnchorOf(a, symbol) }) {
				decisions = append(decisions, m)
			}
		}
		insight := Insight{Symbol: symbol}
		if slices.Contains(firstOf(important, lensesPerFile), symbol) {
			insight = v.insight(symbol)
		}
		if len(decisions) > 0 || insight.TopPercent > 0 {
			insight.Span, insight.Decisions = v.nameOf(symbol), decisions
			lenses = append(lenses, insight)
		}
	}
	slices.SortFunc(lenses, func(a, b Insight) int { return a.Span.Start - b.Span.Start })
	return lenses, nil
}

func (v *bufferView) insight(s analysis.Symbol) Insight {
	insight := Insight{Symbol: s}
	if isRanked(s) {
		insight.TopPercent = v.RecentTopPercent(s.ID)
	}
	if s.Kind.IsCallable() {
		insight.Users = len(v.Callers(s.ID))
		return insight
	}
	users := map[analysis.SymbolID]bool{}
	for _, edge := range v.UsedBy(s.ID) {
		if !edge.Guessed && edge.From != s.ID && edge.Kind != analysis.Import {
			users[edge.From] = true
		}
	}
	insight.Users = len(users)
	return insight
}

func isDefinition(s analysis.Symbol) bool {
	return s.Kind != lang.File && s.Kind != lang.Section && s.Kind != lang.Namespace
}

func isRanked(s analysis.Symbol) bool {
	return (s.Kind.IsCallable() || s.Kind.IsType()) && !s.Test && !s.Generated
}
