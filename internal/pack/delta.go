package pack

import (
	"fmt"
	"slices"

	"github.com/ctx-lsp/ctx-lsp/analysis"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
	"github.com/ctx-lsp/ctx-lsp/internal/tokenest"
)

// Holdings are what the reader has from earlier packs. A pack chooses what it
// would without them, and then names what is held instead of quoting it.
type Holdings struct {
	// Code is held just as it now stands.
	Code     []Lines
	Memories map[string]bool
	// Outdated is held in an older form, so the pack quotes it if it can.
	Outdated []Lines
}

// Lines are consecutive lines of a file.
type Lines struct {
	Path        string
	First, Last int
}

// outdatedShare is the part of a budget, as a divisor, that corrections can claim ahead of the task.
const outdatedShare = 4

func outdatedWishes(snap *analysis.Snapshot, in Input) (wishes []*wish) {
	room := in.Budget / outdatedShare
	for _, lines := range in.Holdings.Outdated {
		if cost := (lines.Last - lines.First + 1) * tokensPerLine; cost <= room {
			symbol, _ := snap.Enclosing(lines.Path, lines.First)
			w := newWish(symbol, lines.First, lines.Last, 0, "changed since it was sent")
			w.tier, room = best, room-cost
			wishes = append(wishes, w)
		}
	}
	return wishes
}

// withhold returns an excerpt without its held lines, wherever naming them costs less.
func (b *builder) withhold(e *excerpt) *excerpt {
	rest, held := &excerpt{File: e.File}, b.Holdings.within(e.Path)
	for _, r := range e.runs {
		rest.runs = append(rest.runs, b.withholdFrom(e, r, held)...)
	}
	return rest
}

// within returns the held lines of a file in order, with neighbours joined.
func (h Holdings) within(path string) (joined []Lines) {
	all := slices.DeleteFunc(slices.Clone(h.Code), func(l Lines) bool { return l.Path != path })
	slices.SortFunc(all, func(a, b Lines) int { return a.First - b.First })
	for _, lines := range all {
		if last := len(joined) - 1; last >= 0 && lines.First <= joined[last].Last+1 {
			joined[last].Last = max(joined[last].Last, lines.Last)
		} else {
			joined = append(joined, lines)
		}
	}
	return joined
}

// withholdFrom returns what is left to quote of a run.
func (b *builder) withholdFrom(e *excerpt, rest run, held []Lines) (kept []run) {
	for _, lines := range held {
		first, last := max(lines.First, rest.first), min(lines.Last, rest.last)
		if first > last {
			continue
		}
		above, below := b.partOf(e, rest, rest.first, first-1), b.partOf(e, rest, last+1, rest.last)
		name := oneLine(fmt.Sprintf("%s:%s%s", e.Path, lineRange(first, last), b.definitionsIn(e.Path, first, last))) + "\n"
		freed := rest.cost() - above.cost() - below.cost()
		if freed <= tokenest.Of(name) {
			continue
		}
		b.left += freed
		if !b.sent.add(&b.room, name, Item{Kind: Held, Path: e.Path, StartLine: first, EndLine: last, Reason: rest.best.reason()}) {
			b.left -= freed
			continue
		}
		kept, rest = append(kept, above), below
	}
	return slices.DeleteFunc(append(kept, rest), func(r run) bool { return r.first > r.last })
}

// partOf returns some of a run's lines. With none, it costs nothing.
func (b *builder) partOf(e *excerpt, whole run, first, last int) run {
	part := run{first: first, last: last, best: whole.best}
	if first <= last {
		_ = b.read(e, &part, nil) // The text is held by now.
	}
	return part
}

// definitionsIn names the first definitions that some lines show, after a space.
func (b *builder) definitionsIn(path string, first, last int) (names string) {
	const most = 3
	for count, line := 0, first; line <= last; line++ {
		symbol, ok := b.snap.Enclosing(path, line)
		if !ok || symbol.Kind == lang.File {
			continue
		}
		if count++; count > most {
			return names + " …"
		}
		names, line = names+" "+symbol.Qualified, max(line, symbol.EndLine)
	}
	return names
}
