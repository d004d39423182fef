package tokenest

// scratchLen is the longest piece that merges without allocating.
const scratchLen = 32

// link joins a part of a piece to its neighbours, by their offsets.
type link struct{ prev, next int32 }

// countMerged applies byte-pair merges to text[start:end], lowest rank first and
// leftmost on a tie, and returns the number of parts left. It takes O(n log n),
// so a long run of one letter is no hazard.
func countMerged(text string, start, end int) int {
	n := end - start
	links, candidates := make([]link, scratchLen), make(tournament, 2*scratchLen) // on the stack
	if n > scratchLen {
		links, candidates = make([]link, n), make(tournament, 2*n)
	}
	links, candidates = links[:n], candidates[:2*n]
	for i := range n {
		links[i] = link{prev: int32(i - 1), next: int32(i + 1)}
		rank := uint32(noRank)
		if i+1 < n {
			rank = rankOf(text, start+i, start+i+2)
		}
		candidates[n+i] = candidate(rank, i)
	}
	for i := n - 1; i > 0; i-- {
		candidates[i] = min(candidates[2*i], candidates[2*i+1])
	}

	parts := n
	for ; candidates[1]>>32 != noRank; parts-- {
		left := int(uint32(candidates[1]))
		right := int(links[left].next)
		after := int(links[right].next)
		links[left].next = int32(after)
		candidates.set(right, noRank)

		rank := uint32(noRank)
		if after < n {
			links[after].prev = int32(left)
			rank = rankOf(text, start+left, start+int(links[after].next))
		}
		candidates.set(left, rank)
		if before := int(links[left].prev); before >= 0 {
			candidates.set(before, rankOf(text, start+before, start+after))
		}
	}
	return parts
}

// tournament is a binary tree of minima. Leaf i holds the rank of merging the
// part at offset i with the next, so node 1 holds the merge to make.
type tournament []uint64

func candidate(rank uint32, offset int) uint64 { return uint64(rank)<<32 | uint64(offset) }

func (t tournament) set(offset int, rank uint32) {
	best := candidate(rank, offset)
	node := len(t)/2 + offset
	for ; node > 1; node /= 2 {
		t[node] = best
		best = min(best, t[node^1])
	}
	t[1] = best
}
