package memory

import (
	"cmp"
	"context"
	"slices"

	"github.com/ctx-lsp/ctx-lsp/memory/internal/search"
	"github.com/ctx-lsp/ctx-lsp/memory/internal/speech"
)

// Query is a search of memory.
type Query struct {
	Text string
	// Limit is 10 unless it is given.
	Limit int
	// All includes the memories that are not active.
	All bool
}

// Candidate is a memory that at least one route found.
type Candidate struct {
	Memory Memory
	// Meaning scores its words and its vector, and Structure the code that it
	// names. Higher is better, and 0 means that the route did not find it.
	Meaning, Structure float64
}

// Ranker is a retrieval strategy: it orders the candidates, best first, and may drop some.
type Ranker interface {
	Rank(query Query, candidates []Candidate) []Candidate
}

const (
	defaultLimit = 10
	// minCandidates gives fusion and vectors more to choose from than is asked for.
	minCandidates = 40
	// A memory with less than faintShare of the best score has only a stray word in common with the query.
	faintShare = 0.2
	// One that stands by itself needs more: its own words are all that it has to say.
	weakShare = 0.5
	// maxQueryBytes is as much of a long task as is read.
	maxQueryBytes = 8 << 10
)

// Retrieve returns the memories that best answer a query, best first.
func (b *Bank) Retrieve(ctx context.Context, query Query) ([]Memory, error) {
	if query.Limit < 0 {
		return nil, invalid("the limit must not be negative")
	}
	query.Limit = min(cmp.Or(query.Limit, defaultLimit), 1<<20)
	query.Text = speech.Clip(query.Text, maxQueryBytes)
	mask, wanted := classActive, max(query.Limit, minCandidates)
	if query.All {
		mask = search.AnyClass
	}
	nearest := b.nearest(ctx, query.Text, wanted)
	var candidates []Candidate
	err := b.viewAnchored(ctx, func(reader Reader) error {
		hits := b.index.Search(search.Query{Text: query.Text, Mask: mask, Limit: wanted, Now: b.options.Now()})
		best := 0.0
		if len(hits) > 0 {
			best = hits[0].Meaning
			hits = slices.DeleteFunc(hits, func(hit search.Hit) bool { return hit.Meaning < faintShare*best && hit.Structure == 0 })
		}
		ids, byID := hitIDs(hits), map[string]search.Hit{}
		for _, hit := range hits {
			byID[hit.ID] = hit
		}
		for _, near := range nearest {
			if _, found := byID[near.ID]; !found {
				ids = append(ids, near.ID)
			}
		}
		memories, err := b.load(reader, ids...)
		for _, m := range memories {
			hit := byID[m.ID]
			// A model may see what the words do not.
			weak := nearest == nil && !m.isTurn() && hit.Structure == 0 && hit.Meaning < weakShare*best*float64(m.standing()) && hit.Fit < minFit
			if m.class()&mask != 0 && !weak {
				candidates = append(candidates, Candidate{Memory: m, Meaning: hit.Meaning, Structure: hit.Structure})
			}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if nearest != nil {
		blend(candidates, nearest, modelShare)
	} else {
		blend(candidates, nearestAmong(ctx, query.Text, candidates), builtinShare)
	}
	ranked := b.options.Ranker.Rank(query, candidates)
	memories := make([]Memory, min(len(ranked), query.Limit))
	for i := range memories {
		memories[i] = ranked[i].Memory
	}
	return memories, nil
}

// Fusion is the default [Ranker]: weighted reciprocal rank over three routes.
// Time has no list of its own; it orders only what the other two nearly tie.
type Fusion struct {
	Semantic, Time, Structure float64
}

// DefaultFusion returns the default weights.
func DefaultFusion() Fusion { return Fusion{Semantic: 0.5, Time: 0.3, Structure: 0.2} }

const (
	// rankOffset is far below the usual 60, because there are few routes and
	// each is sure of its first places.
	rankOffset = 5
	// tieWidth, times the weight of time, is how far below a score another still ties with it.
	tieWidth = 0.1
)

// Rank implements [Ranker].
func (f Fusion) Rank(_ Query, candidates []Candidate) []Candidate {
	fused := make(map[string]float64, len(candidates))
	tolerance := tieWidth * f.Time / max(f.Semantic+f.Time+f.Structure, 1e-9)
	addRoute := func(weight float64, score func(Candidate) float64) {
		slices.SortStableFunc(candidates, func(a, b Candidate) int { return cmp.Compare(score(b), score(a)) })
		leader := 0
		for i, candidate := range candidates {
			if score(candidate) < score(candidates[leader])*(1-tolerance) {
				leader = i
			}
			if score(candidate) > 0 {
				fused[candidate.Memory.ID] += weight / float64(rankOffset+leader+idlePlaces(candidate.Memory))
			}
		}
	}
	addRoute(f.Structure, func(c Candidate) float64 { return c.Structure })
	addRoute(f.Semantic, func(c Candidate) float64 { return c.Meaning })
	slices.SortStableFunc(candidates, func(a, b Candidate) int {
		if order := cmp.Compare(fused[b.Memory.ID], fused[a.Memory.ID]); order != 0 || f.Time == 0 {
			return order
		}
		return cmp.Compare(b.Memory.lastActive(), a.Memory.lastActive())
	})
	return slices.DeleteFunc(candidates, func(c Candidate) bool { return fused[c.Memory.ID] == 0 })
}
