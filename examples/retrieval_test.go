package examples_test

import (
	"context"
	"fmt"
	"slices"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/memory"
)

// rulesFirst is a retrieval strategy: the usual order, with rules ahead of all else.
type rulesFirst struct{}

func (rulesFirst) Rank(query memory.Query, candidates []memory.Candidate) []memory.Candidate {
	var rules, others []memory.Candidate
	for _, candidate := range memory.DefaultFusion().Rank(query, candidates) {
		if candidate.Memory.Kind == memory.Rule {
			rules = append(rules, candidate)
		} else {
			others = append(others, candidate)
		}
	}
	return slices.Concat(rules, others)
}

var aboutRefunds = []memory.Memory{
	{Kind: memory.Note, Text: "Refunds take three days."},
	{Kind: memory.Rule, Text: "Never make refunds of more than the customer paid in the last thirty days."},
}

func Example_retrieval() {
	ctx := context.Background()
	for _, ranker := range []memory.Ranker{memory.DefaultFusion(), rulesFirst{}} {
		bank := memory.New(newRAMStore(), memory.Options{Ranker: ranker})
		must(bank.Import(ctx, aboutRefunds))
		found := must(bank.Retrieve(ctx, memory.Query{Text: "how many days do refunds take"}))
		fmt.Println(found[0].Kind, "before", found[1].Kind)
	}
	// Output:
	// note before rule
	// rule before note
}

func Example_retrievalInEngine() {
	ctx := context.Background()
	e := openEngine(nil, engine.WithRanker(rulesFirst{}))
	defer e.Close()
	must(must(e.Memory(ctx)).Import(ctx, aboutRefunds))
	found := must(e.Recall(ctx, engine.RecallRequest{Query: "how many days do refunds take"})).Memories
	fmt.Println(found[0].Kind, "before", found[1].Kind)
	// Output: rule before note
}
