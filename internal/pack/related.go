package pack

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
	"github.com/ctx-lsp/ctx-lsp/internal/termtext"
	"github.com/ctx-lsp/ctx-lsp/internal/tokenest"
)

// A relation is how a neighbour stands to a subject.
type relation int

const (
	uses relation = iota
	usedBy
	testedBy
)

// A neighbour is a symbol one link away from a subject of the pack.
type neighbour struct {
	analysis.Symbol
	subject  analysis.Symbol
	relation relation
	at       int // the line of the link
	guessed  bool
	weight   float64
	place    int // among the subject's neighbours of this relation, best first
}

func (n neighbour) reason() string {
	reason := [...]string{uses: "used by ", usedBy: "uses ", testedBy: "tests "}[n.relation] + n.subject.Qualified
	if n.guessed {
		return "perhaps " + reason
	}
	return reason
}

const (
	// maxNeighbours bounds each relation of each subject, since a hub has thousands.
	maxNeighbours = 20
	// Links that the map only guesses make up a relation's list to this length, and no further.
	maxGuessed = 2
)

// neighboursOf returns the subjects' neighbours, by subject and relation, each only once.
func neighboursOf(snap *analysis.Snapshot, subjects []analysis.Symbol) (all []neighbour) {
	if len(subjects) == 0 {
		return nil
	}
	seen := map[analysis.SymbolID]bool{}
	// Calls reach a method through the methods that it overrides, too.
	through, outgoing := map[analysis.SymbolID][]analysis.SymbolID{}, map[analysis.SymbolID][]analysis.Edge{}
	var targets []analysis.SymbolID
	for _, s := range subjects {
		seen[s.ID], through[s.ID], outgoing[s.ID] = true, []analysis.SymbolID{s.ID}, snap.Uses(s.ID)
		for _, e := range outgoing[s.ID] {
			if e.Kind == analysis.Overrides {
				through[s.ID] = append(through[s.ID], e.To)
			}
		}
		targets = append(targets, through[s.ID]...)
	}
	incoming := map[analysis.SymbolID][]analysis.Edge{}
	for _, e := range snap.UsedBy(targets...) {
		incoming[e.To] = append(incoming[e.To], e)
	}
	for _, subject := range subjects {
		var found []neighbour
		for _, e := range outgoing[subject.ID] {
			found = append(found, newNeighbour(snap, subject, e, e.To))
		}
		for _, id := range through[subject.ID] {
			for _, e := range incoming[id] {
				if id == subject.ID || e.Kind == analysis.Call || e.Kind == analysis.Invoke {
					found = append(found, newNeighbour(snap, subject, e, e.From))
				}
			}
		}
		slices.SortStableFunc(found, func(a, b neighbour) int {
			return cmp.Or(cmp.Compare(a.relation, b.relation), cmp.Compare(b.weight, a.weight))
		})
		var counts [testedBy + 1]int
		for _, n := range found {
			if n.weight > 0 && !seen[n.ID] && counts[n.relation] < maxNeighbours && (!n.guessed || counts[n.relation] < maxGuessed) {
				seen[n.ID], n.place = true, counts[n.relation]
				counts[n.relation]++
				all = append(all, n)
			}
		}
	}
	return all
}

func newNeighbour(snap *analysis.Snapshot, subject analysis.Symbol, e analysis.Edge, other analysis.SymbolID) neighbour {
	n := neighbour{Symbol: snap.Symbol(other), subject: subject, at: e.Line, guessed: e.Guessed, weight: 1}
	switch {
	case other == e.To:
		n.relation = uses
	case n.Test && !subject.Test:
		n.relation = testedBy
	default:
		n.relation = usedBy
	}
	switch {
	case e.Kind == analysis.Import, n.relation == uses && (n.Kind == lang.File || encloses(n.Symbol, subject)):
		n.weight = 0
	case e.Guessed || n.Generated:
		n.weight /= 4
	case n.Kind.IsData() || n.relation == uses && n.EndLine-n.Line <= 2: // an accessor's call says all of it
		n.weight /= 2
	case e.Kind != analysis.Call && e.Kind != analysis.Invoke && e.Kind != analysis.Overrides:
		n.weight *= 0.8
	}
	if n.Module() == subject.Module() {
		n.weight *= 1.5
	}
	return n
}

func encloses(outer, inner analysis.Symbol) bool {
	return outer.Path == inner.Path && outer.StartLine <= inner.StartLine && inner.EndLine <= outer.EndLine
}

// maxSubjects is how many of the best matches have their neighbours listed.
const maxSubjects = 3

// addRelated lists the signatures of what the best code uses and is used by, and its tests.
func (b *builder) addRelated(ctx context.Context) error {
	subjects := slices.DeleteFunc(b.quotedSymbols(), func(s analysis.Symbol) bool { return s.Kind == lang.File || s.Kind == lang.Section })
	if b.Task == "" && len(b.Focus) > 0 { // the rest is there as their neighbours
		subjects = slices.DeleteFunc(subjects, func(s analysis.Symbol) bool {
			return !slices.ContainsFunc(b.Focus, func(f Focus) bool { return f.Path == s.Path && f.First <= s.EndLine && s.StartLine <= f.Last })
		})
	}
	subjects = subjects[:min(len(subjects), max(maxSubjects, len(b.Focus)))]
	snap := b.snap
	neighbours, err := stage(ctx, b, "following dependencies", relatedTimeout, func(context.Context) ([]neighbour, error) {
		return neighboursOf(snap, subjects), nil
	})
	if err != nil {
		return err
	}
	// Each relation of each subject gets a turn before any gets many.
	chosen := make([]*entry, len(neighbours))
	trial := b.room
	for _, i := range b.turns(neighbours, subjects) {
		e, err := b.describe(neighbours[i])
		if err != nil {
			return err
		}
		if trial.take(tokenest.Of(e.text) + 3) {
			chosen[i] = &e
		}
	}
	for _, e := range chosen {
		if e != nil {
			b.related.addEntry(&b.room, *e)
		}
	}
	return nil
}

// turns returns the indices of the neighbours that the pack does not quote, most wanted first.
func (b *builder) turns(neighbours []neighbour, subjects []analysis.Symbol) (order []int) {
	const maxTurns = 60
	turn, place := make([]int, len(neighbours)), 0
	for i, n := range neighbours {
		if n.place == 0 {
			place = 0
		}
		// What only the unquoted part of a subject uses would puzzle the reader.
		if !b.quotes(n.Path, n.Line) && (n.relation != uses || b.quotes(n.subject.Path, n.at)) {
			turn[i] = (2*place + 1) * (1 + min(slices.Index(subjects, n.subject), maxSubjects))
			order, place = append(order, i), place+1
		}
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(turn[i], turn[j]) })
	return order[:min(len(order), maxTurns)]
}

func (b *builder) describe(n neighbour) (entry, error) {
	item := Item{Kind: Test, Path: n.Path, StartLine: n.Line, EndLine: n.Line, Symbol: n.Qualified, Reason: n.reason()}
	text := n.Qualified
	if n.Kind == lang.File {
		item.StartLine, item.EndLine, text = n.at, n.at, ""
	}
	if n.relation != testedBy {
		item.Kind = Signature
	}
	if item.Kind == Signature && n.Kind != lang.File {
		signature, err := b.snap.Signature(n.ID)
		if err != nil {
			return entry{}, err
		}
		if text = termtext.Clip(signature, maxSignature); n.Kind.IsData() {
			text = termtext.Clip(signature, maxValue)
		}
	}
	group := n.subject.Qualified + [...]string{uses: " uses:", usedBy: " is used by:", testedBy: " is tested by:"}[n.relation]
	if n.guessed {
		text += " (guessed from its name)"
	}
	line := fmt.Sprintf("%s:%d %s", b.pathOf(n.Path), item.StartLine, text)
	return entry{group: oneLine(group) + "\n", text: "  " + oneLine(strings.TrimSpace(line)) + "\n", items: []Item{item}}, nil
}
