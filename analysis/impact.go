package analysis

import (
	"cmp"
	"slices"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

// DefaultImpactDepth is the depth that zero stands for.
const DefaultImpactDepth = 3

// An Impact is what a change reaches.
type Impact struct {
	// Reached starts with what changes, at depth zero. The rest is ordered by
	// depth, then with certain before guessed and users before what is written, then by importance.
	Reached []Reached
	// Tests starts with the Focused ones, which are about what changes, at any depth.
	// The rest are those within the depth or, if there are none, the nearest beyond
	// it. A file stands for its tests where only its helpers are reached.
	Tests   []Reached
	Focused int
	// MaybeWritten holds the fields and variables that affected code writes on other
	// lines than the affected ones. They and their readers count as beyond the depth.
	MaybeWritten []Symbol
	// Beyond counts the symbols that lie deeper and are possibly affected, and
	// TestsBeyond the tests among them that are not in Tests.
	Beyond, TestsBeyond int
	BeyondCut           bool // there are so many that the count was stopped
	Gaps
}

// A Reached symbol lies at the end of a path from a change.
type Reached struct {
	Symbol
	Depth int
	// Guessed means that every path to it within the depth has a guessed edge.
	Guessed bool
	// Gone marks a symbol that a diff removes. Its ID is not the snapshot's.
	Gone bool
	// Via is the position in [Impact.Reached] of the symbol before it on the path, or -1.
	Via int
	// Relation is how it uses that symbol, or else [WrittenBy] or [PassedBy].
	Relation EdgeKind
	// Through names the interface or base method that a call goes through, the file
	// of the twin that this build uses instead, or the type of a passed value.
	Through string
	// UseLine is the line of the use: in its own file, or in Via's where the value flows from there.
	UseLine int
}

// The relations that impact follows in the direction of a value.
const (
	WrittenBy EdgeKind = "written_by" // a field or variable that an affected function writes
	PassedBy  EdgeKind = "passed_by"  // a function that a caller may hand a changed function's result
)

// Impact returns what a change to some symbols reaches within a depth. A file
// stands for all that it defines, and any other symbol for what it holds too.
func (s *Snapshot) Impact(depth int, targets ...SymbolID) *Impact {
	t := newTracer(s, depth)
	t.startAt(targets)
	return t.impact(nil)
}

func (t *tracer) startAt(targets []SymbolID) {
	for _, id := range t.WithMembers(targets...) {
		t.start(id, declarationUses, allLines)
	}
}

// WithMembers returns some symbols, each followed by all that it holds.
func (s *Snapshot) WithMembers(ids ...SymbolID) (all []SymbolID) {
	for _, id := range ids {
		f, def := s.definition(id)
		if def.Kind == lang.File {
			for member := range f.visible() {
				all = append(all, f.IDs[member])
			}
			continue
		}
		if all = append(all, id); !def.Kind.IsType() {
			all = append(all, s.WithMembers(f.nestedIn(s.places()[id].def)...)...)
			continue
		}
		for _, member := range s.Members(id) {
			all = append(all, s.WithMembers(member.ID)...)
		}
	}
	return all
}

// nestedIn returns the functions and classes that a definition's own body defines.
func (f *file) nestedIn(parent lang.DefID) (ids []SymbolID) {
	defs := f.facts.Defs
	for id := int(parent) + 1; id < len(defs) && defs[id].Span.Start < defs[parent].Span.End; id++ {
		if def := &defs[id]; def.Parent == parent && def.Is(lang.Nested) && !def.Is(lang.Hidden) {
			ids = append(ids, f.IDs[id])
		}
	}
	return ids
}

func (t *tracer) impact(formerUses []step) *Impact {
	t.trace(formerUses)
	within := len(t.steps)
	impact := &Impact{Gaps: t.gaps(), MaybeWritten: t.maybeWritten()}
	remote, complete := t.traceBeyond()
	impact.Beyond, impact.BeyondCut = len(t.steps)-within, !complete

	order, position := t.ranked(within), make([]int, within)
	for at, i := range order {
		position[i] = at
	}
	describe := func(st step) Reached {
		reached := t.describe(st)
		if st.via >= 0 && st.depth <= t.depth {
			reached.Via = position[st.via]
		}
		return reached
	}
	impact.Reached = make([]Reached, 0, within)
	for _, i := range order {
		impact.Reached = append(impact.Reached, describe(t.steps[i]))
	}
	var deeper []Reached
	for i, st := range t.steps[within:] {
		switch {
		case t.kind(st.id) != lang.Test:
		case within+i < remote:
			deeper = append(deeper, describe(st))
		default:
			impact.TestsBeyond++
		}
	}
	t.chooseTests(impact, deeper)
	return impact
}

// maybeWritten returns what was set aside and is not reached otherwise.
func (t *tracer) maybeWritten() (symbols []Symbol) {
	for _, st := range t.aside {
		if f, _ := t.definition(st.id); !t.seen[st.id] && !f.test {
			symbols = append(symbols, t.Symbol(st.id))
		}
	}
	return symbols
}

// ranked returns the positions of the first steps, in the order of [Impact.Reached].
func (t *tracer) ranked(count int) []int {
	order := make([]int, count)
	for i := range order {
		order[i] = i
	}
	if count == len(t.starts) {
		return order
	}
	scores := t.importance()
	slices.SortStableFunc(order[len(t.starts):], func(i, j int) int {
		a, b := &t.steps[i], &t.steps[j]
		if a.depth == b.depth && a.guessed != b.guessed {
			return i - j // the certain were found first
		}
		if a.depth == b.depth && (a.relation == WrittenBy) != (b.relation == WrittenBy) {
			if a.relation == WrittenBy {
				return 1
			}
			return -1
		}
		return cmp.Or(a.depth-b.depth, cmp.Compare(scores[b.id], scores[a.id]))
	})
	return order
}

func (t *tracer) describe(st step) Reached {
	reached := Reached{Depth: st.depth, Guessed: st.guessed, Via: -1, Relation: st.relation, Through: st.through, UseLine: st.line}
	if reached.Gone = st.gone != nil; reached.Gone {
		reached.Symbol = *st.gone
	} else {
		reached.Symbol = t.Symbol(st.id)
	}
	return reached
}
