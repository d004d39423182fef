package memory

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/memory/internal/search"
	"github.com/ctx-lsp/ctx-lsp/memory/internal/speech"
)

const maxRelevant = 5

// What it takes of [search.Hit.Fit] to enter a prompt.
const (
	minFit = 0.5
	// Below sureFit, a memory that fits worse than the best one is likely there by accident.
	sureFit        = 2
	minShareOfBest = 0.92
)

// Relevant returns up to five active memories that belong in a prompt: those
// about the task, then those about the code that the prompt shows, which is
// given best first. It returns none when none fits, and never calls an [Embedder].
func (b *Bank) Relevant(ctx context.Context, task string, shown ...Symbol) ([]Memory, error) {
	var memories []Memory
	err := b.viewAnchored(ctx, func(reader Reader) (err error) {
		query := search.Query{Text: speech.Clip(task, maxQueryBytes), Mask: classActive, Limit: 4 * maxRelevant, Now: b.options.Now(), Alone: true}
		ids := fitting(b.index.Search(query))
		for _, id := range b.anchoredTo(shown, false) {
			ids = appendNew(ids, id)
		}
		memories, err = b.load(reader, ids[:min(len(ids), 2*maxRelevant)]...)
		return err
	})
	// Those that may be out of date, or that never help, give way to the others.
	slices.SortStableFunc(memories, func(a, b Memory) int { return cmp.Compare(reviewRank(a), reviewRank(b)) })
	return memories[:min(len(memories), maxRelevant)], err
}

func reviewRank(m Memory) int {
	if m.NeedsReview() || m.isIdle() {
		return 1
	}
	return 0
}

func fitting(hits []search.Hit) []string {
	slices.SortStableFunc(hits, func(a, b search.Hit) int { return cmp.Compare(b.Fit, a.Fit) })
	var ids []string
	for _, hit := range hits {
		if hit.NamesCode || hit.Fit >= max(minFit, min(sureFit, minShareOfBest*hits[0].Fit)) {
			ids = append(ids, hit.ID)
		}
	}
	return ids
}

// About returns the active memories anchored to any of the symbols, in their
// order and newest first. A Symbol without a Name stands for a file and all in it.
func (b *Bank) About(ctx context.Context, symbols ...Symbol) ([]Memory, error) {
	var memories []Memory
	err := b.viewAnchored(ctx, func(reader Reader) (err error) {
		memories, err = b.load(reader, b.anchoredTo(symbols, true)...)
		return err
	})
	return memories, err
}

// Around is [Bank.About], followed by the memories of the types, files and folders around the symbols.
func (b *Bank) Around(ctx context.Context, symbols ...Symbol) ([]Memory, error) {
	var memories []Memory
	err := b.viewAnchored(ctx, func(reader Reader) (err error) {
		own := b.anchoredTo(symbols, true)
		others := slices.DeleteFunc(b.anchoredTo(symbols, false), func(id string) bool { return slices.Contains(own, id) })
		memories, err = b.load(reader, append(own, others...)...)
		return err
	})
	return memories, err
}

// anchoredTo finds the memories of symbols. Unless exact is set, it adds those
// of the types, files and folders around them.
func (b *Bank) anchoredTo(symbols []Symbol, exact bool) []string {
	var keys, around []string
	files := map[string]bool{}
	for _, symbol := range symbols {
		keys = append(keys, Anchor{Path: symbol.Path, Symbol: symbol.Name}.key())
		if exact && symbol.Name == "" {
			keys = append(keys, withinKey(symbol.Path))
		}
		if exact {
			continue
		}
		for outer := symbol.Name; path.Ext(outer) != ""; {
			outer = strings.TrimSuffix(outer, path.Ext(outer))
			around = append(around, Anchor{Path: symbol.Path, Symbol: outer}.key())
		}
		if !files[symbol.Path] {
			files[symbol.Path] = true
			around = append(around, Anchor{Path: symbol.Path}.key(), Anchor{Path: path.Dir(symbol.Path)}.key())
		}
	}
	var ids []string
	seen := map[string]bool{}
	for _, key := range append(keys, around...) {
		for _, id := range slices.Backward(b.index.WithKey(key, classActive)) {
			if !seen[id] {
				seen[id], ids = true, append(ids, id)
			}
		}
	}
	return ids
}
