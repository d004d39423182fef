package pack

import (
	"context"
	"fmt"
	"slices"

	"github.com/ctx-lsp/ctx-lsp/analysis"
)

// A Memory is a decision or a rule that bears on the task.
type Memory struct {
	ID, Ref string
	// Label says what it is and where it comes from, such as "decision, Ada, 2026-03-01".
	Label  string
	Text   string
	Reason string // why it was recalled
}

// A Turn is one message of a conversation.
type Turn struct {
	Role string `json:"role"`
	Text string `json:"text"`
}

// recall asks for memories. Code is worth having without them, so a failure is only reported.
func (b *builder) recall(ctx context.Context) ([]Memory, error) {
	if b.Recall == nil {
		return nil, nil
	}
	recall, quoted := b.Recall, b.quotedSymbols()
	memories, err := stage(ctx, b, "recalling memories", recallTimeout, func(ctx context.Context) ([]Memory, error) { return recall(ctx, quoted) })
	if err != nil {
		b.giveUp(fmt.Sprintf("memories could not be recalled: %v", err))
		memories = nil
	}
	return memories, ctx.Err()
}

// quotedSymbols returns the symbols that stand in the pack, wholly or in part, best first.
func (b *builder) quotedSymbols() []analysis.Symbol {
	seen, symbols := map[analysis.SymbolID]bool{}, make([]analysis.Symbol, 0, len(b.granted))
	for _, w := range slices.SortedStableFunc(slices.Values(b.granted), byChance) {
		if !seen[w.symbol] {
			seen[w.symbol], symbols = true, append(symbols, b.snap.Symbol(w.symbol))
		}
	}
	return symbols
}

// addMemories adds those that fit, and returns the others.
func (b *builder) addMemories(memories []Memory) (rest []Memory) {
	for _, m := range memories {
		if b.Holdings.Memories[m.ID] {
			b.sent.add(&b.room, oneLine("memory "+m.ID)+"\n", Item{Kind: Held, ID: m.ID, Ref: m.Ref, Reason: m.Reason})
			continue
		}
		text := blockQuote(m.Text)
		if m.Label != "" {
			text = oneLine(m.Label) + ":\n" + text
		}
		if !b.memories.add(&b.room, text, Item{Kind: Remembered, ID: m.ID, Ref: m.Ref, Reason: m.Reason}) {
			rest = append(rest, m)
		}
	}
	return rest
}

// addHistory adds the latest turns that fit, without gaps.
func (b *builder) addHistory() {
	for _, turn := range slices.Backward(b.History) {
		if !b.history.add(&b.room, oneLine(turn.Role)+":\n"+blockQuote(turn.Text), Item{Kind: History}) {
			break
		}
	}
	slices.Reverse(b.history.entries)
}
