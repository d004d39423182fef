package analysis

import (
	"math"
	"slices"
	"sync/atomic"
	"time"
)

// Importance scores symbols, higher for those that matter more. It must not ask
// the snapshot for importance, and is run again only when symbols or edges change.
type Importance func(s *Snapshot, set func(id SymbolID, score float64))

// Importance returns how much a symbol matters, from 0 to 1 for the most important.
func (s *Snapshot) Importance(id SymbolID) float64 { return float64(s.importance()[id]) }

// TopPercent says which share of the project's functions and types, from 1 to 100,
// matters at least as much as a symbol. Tests and generated code are not counted.
func (s *Snapshot) TopPercent(id SymbolID) int { return s.league().topPercent(id) }

// largeProject is the number of definitions from which ranking takes longer than a keystroke may.
const largeProject = 100_000

// leagueLife keeps typing from holding a processor busy with rankings that hardly differ.
const leagueLife = 5 * time.Second

// RecentTopPercent is [Snapshot.TopPercent] for an editor. In a large project it
// answers from the ranking of a moment ago, while the next is made in the background.
func (s *Snapshot) RecentTopPercent(id SymbolID) int {
	recent := s.recent.league.Load()
	if _, ranked := s.derived.league.peek(); ranked || s.idCount < largeProject || recent == nil || int(id) >= len(recent.scores) {
		return s.TopPercent(id)
	}
	if time.Since(recent.made) > leagueLife && s.recent.refreshing.CompareAndSwap(false, true) {
		go func() {
			defer s.recent.refreshing.Store(false)
			s.league()
		}()
	}
	return recent.topPercent(id)
}

// recentLeague is shared by all snapshots of a map.
type recentLeague struct {
	league     atomic.Pointer[league]
	refreshing atomic.Bool
}

// A league places a score among those of all functions and types.
type league struct {
	scores []float32 // by symbol
	sorted []float32
	made   time.Time
}

func (l *league) topPercent(id SymbolID) int {
	below, _ := slices.BinarySearch(l.sorted, l.scores[id])
	all := max(len(l.sorted), 1)
	return max(1, (100*(all-below)+all-1)/all)
}

func (s *Snapshot) league() *league {
	return s.derived.league.get(func() *league {
		l := &league{scores: s.importance(), made: time.Now()}
		for _, f := range s.files {
			for id, def := range f.visible() {
				if !f.test && !f.generated && (def.Kind.IsCallable() || def.Kind.IsType()) {
					l.sorted = append(l.sorted, l.scores[f.IDs[id]])
				}
			}
		}
		slices.Sort(l.sorted)
		s.recent.league.Store(l)
		return l
	})
}

func (s *Snapshot) importance() []float32 {
	return s.derived.importance.get(func() []float32 {
		algorithm := s.options.Importance
		if algorithm == nil {
			algorithm = PageRank
		}
		scores, highest := make([]float32, s.idCount), float32(math.SmallestNonzeroFloat32)
		algorithm(s, func(id SymbolID, score float64) {
			scores[id] = float32(score)
			highest = max(highest, scores[id])
		})
		for id := range scores {
			scores[id] /= highest
		}
		return scores
	})
}
