package analysis

import (
	"math"
	"path"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis/internal/link"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

const (
	damping = 0.7 // below the usual 0.85, which drains all rank into the lowest helpers
	rounds  = 8
)

// edgeWeights says how much of its rank a symbol passes along each kind of edge.
var edgeWeights = [link.Unresolved + 1]float32{
	link.Call: 1, link.Reference: 0.6, link.Read: 0.3, link.Write: 0.3, link.Produces: 1, link.Consumes: 1,
	link.Extends: 2, link.Implements: 2, link.Overrides: 1, link.Invoke: 0.6, link.Initialise: 0.3,
}

// PageRank is the default [Importance]. Rank flows from each symbol to what it
// uses, but not out of tests or generated code. Plain PageRank would crown
// loggers and error helpers, which everything uses and which do little. So a
// symbol's rank is scaled by how much it and its members use in turn, and lowered
// if it is named like a helper.
func PageRank(s *Snapshot, set func(SymbolID, float64)) {
	g := newRankGraph(s)
	rank, next := slices.Clone(g.start), make([]float32, s.idCount)
	for range rounds {
		for id, start := range g.start {
			next[id] = (1 - damping) * start
		}
		for _, a := range g.arcs {
			next[a.to] += a.weight * rank[a.from]
		}
		rank, next = next, rank
	}
	factors := make([]float32, s.idCount)
	for _, f := range s.files {
		if f.Language != nil {
			fileFactor := fileFactor(f)
			for i, factor := range f.factors {
				factors[f.IDs[i]] = fileFactor * factor
			}
		}
	}
	scores, reach := next, g.uses
	for id := range scores {
		scores[id] = rank[id] * factors[id]
	}
	// A type also gets a share of what its members earned beyond their start.
	for _, m := range g.members {
		scores[m.to] += (rank[m.from] - (1-damping)*g.start[m.from]) * factors[m.from] * m.weight
		reach[m.to] += reach[m.from] + 1
	}
	for id, score := range scores {
		set(SymbolID(id), float64(score)*math.Sqrt(1+float64(min(reach[id], maxReach))))
	}
}

// maxReach keeps sheer size from counting as importance.
const maxReach = 50

type arc struct {
	from, to SymbolID
	weight   float32
}

// A rankGraph lists its arcs in the order of the source, so that sums are the
// same to the last bit however the symbols came by their numbers.
type rankGraph struct {
	start   []float32
	arcs    []arc
	members []arc     // from a member to its type
	uses    []float32 // how many symbols each one uses
}

func newRankGraph(s *Snapshot) *rankGraph {
	g := &rankGraph{start: make([]float32, s.idCount), uses: make([]float32, s.idCount)}
	places, fileLinks := s.places(), s.allLinks()
	edges := 0
	for _, l := range fileLinks {
		edges += len(l.Edges)
	}
	g.arcs = make([]arc, 0, edges*2/3)
	folders := s.folderNumbers()
	lastUser, outflow := make([]SymbolID, s.idCount), make([]float32, s.idCount)
	for i, f := range s.files {
		counts := f.Language != nil && !f.test && !f.generated
		for id, def := range f.visible() {
			if g.start[f.IDs[id]] = 0.2; def.Kind.IsCallable() && counts {
				g.start[f.IDs[id]] = 1
			}
			if def.Parent != lang.FileDef && !def.Kind.IsType() {
				g.members = append(g.members, arc{f.IDs[id], f.IDs[def.Parent], memberShare})
			}
		}
		for _, e := range fileLinks[i].Edges {
			from, weight := f.IDs[e.From], edgeWeights[e.Kind]
			if e.Kind == link.MemberOf {
				g.members = append(g.members, arc{from, e.To, memberShare})
			}
			if !counts || weight == 0 || e.To == from || lastUser[e.To] == from+1 {
				continue
			}
			lastUser[e.To] = from + 1
			outflow[from] += weight
			g.uses[from]++
			if to := places[e.To].file; to == uint32(i) {
				weight *= sameFileShare
			} else if folders[to] == folders[i] {
				weight *= sameFolderShare
			}
			g.arcs = append(g.arcs, arc{from, e.To, weight})
		}
	}
	for i, a := range g.arcs {
		// One that uses a single thing does not hand it everything.
		g.arcs[i].weight *= damping / (outflow[a.from] + 1)
	}
	return g
}

// Use from afar says more than use next door.
const (
	sameFileShare   = 0.2
	sameFolderShare = 0.5
	memberShare     = 0.25
)

// folderNumbers returns for each file a number that it shares with the others in its folder.
func (s *Snapshot) folderNumbers() []int {
	numbers, known := make([]int, len(s.files)), map[string]int{}
	for i, f := range s.files {
		dir, _ := path.Split(f.Path)
		if _, ok := known[dir]; !ok {
			known[dir] = i
		}
		numbers[i] = known[dir]
	}
	return numbers
}

func fileFactor(f *file) float32 {
	switch {
	case f.test || f.generated:
		return 0.02
	case namesHelper(path.Base(f.Path)) || namesHelper(path.Base(path.Dir(f.Path))):
		return 0.3
	}
	return 1
}

// symbolFactors says how much of its rank each of a file's definitions keeps, going by the file alone.
func symbolFactors(facts *lang.Facts) []float32 {
	factors := make([]float32, len(facts.Defs))
	for i := range facts.Defs {
		if def := &facts.Defs[i]; !def.Is(lang.Hidden) && def.Kind != lang.Section {
			factors[i] = symbolFactor(facts, def)
		}
	}
	return factors
}

func symbolFactor(facts *lang.Facts, def *lang.Def) float32 {
	factor := float32(1)
	if def.Kind == lang.File || def.Kind == lang.Field || def.Kind == lang.Constructor {
		factor *= 0.3
	}
	if !def.Is(lang.Public) {
		factor *= 0.5
	}
	if namesHelper(facts.Text(def.Name)) || namesHelper(facts.OwnerName(def)) {
		factor *= 0.15
	}
	return factor
}

// namesHelper reports whether a name starts or ends with a word that marks plumbing.
func namesHelper(name string) bool {
	name, _, _ = strings.Cut(strings.TrimLeft(name, "_"), ".")
	if len(name) < 3 {
		return false
	}
	for _, word := range helperWords {
		n := len(word)
		if len(name) < n {
			continue
		}
		if first, rest := name[:n], name[n:]; name[0]|0x20 == word[0] && strings.EqualFold(first, word) && (len(rest) <= 1 || rest[0] < 'a') {
			return true
		}
		if last := name[len(name)-n:]; last[0]|0x20 == word[0] && len(name) > n && strings.EqualFold(last, word) && (last[0] < 'a' || name[len(name)-n-1] == '_') {
			return true
		}
	}
	return false
}

var helperWords = [...]string{
	"log", "logger", "logging", "debug", "trace", "warn", "warning", "fatal", "panic", "print",
	"err", "error", "errors", "exception", "assert", "must", "require", "test", "testing", "mock", "fake",
	"util", "utils", "helper", "helpers", "noop",
}
