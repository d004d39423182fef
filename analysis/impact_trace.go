package analysis

import (
	"maps"
	"math"
	"slices"

	"github.com/ctx-lsp/ctx-lsp/analysis/internal/link"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

// uses is a set of kinds of edge: those that carry a change from a symbol to its users.
type uses uint16

const (
	valueUses     uses = 1<<link.Call | 1<<link.Invoke | 1<<link.Reference | 1<<link.Read
	behaviourUses      = valueUses | 1<<link.Write // a setter is called by a write
	// instanceUses leave out the code that merely names a type.
	instanceUses uses = 1<<link.Call | 1<<link.Produces | 1<<link.Extends
	// typeUses apply to a variable or a function too, which can be an alias of a type or part of one.
	typeUses        = valueUses | instanceUses | 1<<link.Consumes
	declarationUses = behaviourUses | typeUses | 1<<link.Implements | 1<<link.Overrides | 1<<link.Initialise
	// An import alone only breaks when what it names is gone.
	removalUses = declarationUses | 1<<link.Import
)

func (u uses) has(kind link.Kind) bool { return u&(1<<kind) != 0 }

// passedOn says which users a symbol affects in turn, once an edge has reached it.
func passedOn(def *lang.Def, edge link.Kind) uses {
	switch {
	case edge == link.Implements || edge == link.Import:
		return 0
	case def.Kind.IsCallable():
		return behaviourUses | typeUses
	case def.Kind.IsType() && def.Kind != lang.Type && (edge == link.Call || edge == link.Read || edge == link.Invoke || edge == link.Initialise):
		return instanceUses // only its initialiser is affected
	}
	return typeUses
}

// A step is the last edge of a path from a change. See [Reached].
type step struct {
	id       SymbolID
	gone     *Symbol // in place of id
	via      int     // a position among the tracer's steps
	depth    int
	passes   uses
	guessed  bool
	relation EdgeKind
	through  string
	named    SymbolID // what the edge names, which may stand in for the step at via
	line     int
	// writes are the lines on which what it stores is affected too.
	writes lineRange
	// holder marks code that only has the object of a changed field. Its users are set aside.
	holder bool
	// These are known once the search has gone on from it.
	used       bool // by other code than itself and tests
	dispatched bool // it stands in for a member of the project
}

type lineRange struct{ first, last int }

var allLines = lineRange{0, math.MaxInt}

func (r lineRange) holds(line int) bool { return r.first <= line && line <= r.last }

// A tracer searches breadth first. Each level costs one scan of the edges, which
// for a few levels is cheaper than an index of users that the next edit would discard.
type tracer struct {
	*Snapshot
	depth  int
	limit  int  // the number of steps from which no further level is followed
	cut    bool // that has happened
	steps  []step
	starts []int // the positions of the steps at depth zero, which come first
	// aside holds the steps to what is written on other lines than the affected ones.
	aside    []step
	setAside []bool // for each symbol, whether aside has held it
	// informed marks what a change reaches other than through the writers of a field. Nil stands for all.
	informed []bool
	seen     []bool
	active   []int32 // for each symbol of the level in hand, its position plus one
	// positions holds, once one is asked for, that of each symbol among the first positioned steps.
	positions  []int32
	positioned int
}

func newTracer(s *Snapshot, depth int) *tracer {
	if depth <= 0 {
		depth = DefaultImpactDepth
	}
	return &tracer{
		Snapshot: s, depth: depth, limit: math.MaxInt,
		seen: make([]bool, s.idCount), setAside: make([]bool, s.idCount), active: make([]int32, s.idCount),
	}
}

func (s *Snapshot) kind(id SymbolID) lang.Kind {
	_, def := s.definition(id)
	return def.Kind
}

// start adds a changed symbol, and reports whether it is new.
func (t *tracer) start(id SymbolID, passes uses, writes lineRange) bool {
	added := t.admit([]step{{id: id, via: -1, passes: passes, writes: writes}})
	t.starts = append(t.starts, added...)
	return len(added) > 0
}

// admit keeps the first step to each new symbol, and returns their positions.
func (t *tracer) admit(steps []step) (positions []int) {
	t.steps = slices.Grow(t.steps, len(steps))
	for _, st := range steps {
		if st.gone == nil {
			if t.seen[st.id] {
				continue
			}
			t.seen[st.id] = true
			t.confine(&st)
		}
		positions, t.steps = append(positions, len(t.steps)), append(t.steps, st)
	}
	return positions
}

// trace follows certain edges to the full depth before any guess, so that what
// is certainly affected is never called guessed for having a shorter guessed path.
func (t *tracer) trace(formerUses []step) {
	t.informed = t.traceReaders(formerUses)
	t.traceAll(formerUses)
	t.informed = nil
}

func (t *tracer) traceAll(formerUses []step) {
	var postponed [][]step
	for level := t.starts; len(level) > 0 && len(postponed) < t.depth; formerUses = nil {
		certain, guessed := splitGuessed(append(t.next(level), formerUses...))
		if len(postponed) == 1 && !t.cut {
			guessed = append(guessed, t.passedValues(level)...)
		}
		level, postponed = t.admit(certain), append(postponed, guessed)
	}
	var level []int
	for depth := 0; depth < t.depth && (len(level) > 0 || depth < len(postponed)); depth++ {
		steps := t.next(level)
		if depth < len(postponed) {
			steps = append(steps, postponed[depth]...)
		}
		level = t.admit(steps)
	}
}

// The search beyond the depth stops at so many symbols or levels.
const (
	maxBeyond       = 4000
	maxLevelsBeyond = 50
)

// traceBeyond follows what is left, going some way further to find a first test. What
// was set aside comes last, from the position remote on: no run of the change leads there.
func (t *tracer) traceBeyond() (remote int, complete bool) {
	within, levels := len(t.steps), 0
	isTest := func(st step) bool { return st.gone == nil && t.kind(st.id) == lang.Test }
	exhaust := func(level []int) bool {
		for ; len(level) > 0; levels++ {
			beyond := len(t.steps) - within
			if levels == maxLevelsBeyond || beyond >= 5*maxBeyond || beyond >= maxBeyond && slices.ContainsFunc(t.steps, isTest) {
				return false
			}
			certain, guessed := splitGuessed(t.next(level))
			level = append(t.admit(certain), t.admit(guessed)...)
		}
		return true
	}
	var last, holders []int
	for i, st := range t.steps {
		if st.holder {
			holders = append(holders, i)
		} else if st.depth == t.depth {
			last = append(last, i)
		}
	}
	complete = exhaust(last) && exhaust(t.admitBeyond(t.usersOfHolders(holders)))
	for remote = len(t.steps); complete && len(t.aside) > 0; {
		aside := t.aside
		t.aside = nil
		complete = exhaust(t.admitBeyond(aside))
	}
	return remote, complete
}

// admitBeyond takes steps as guesses that lie beyond the depth, however short their paths.
func (t *tracer) admitBeyond(steps []step) []int {
	for i := range steps {
		steps[i].depth, steps[i].guessed = max(steps[i].depth, t.depth+1), true
	}
	return t.admit(steps)
}

func splitGuessed(steps []step) (certain, guessed []step) {
	certain = steps[:0]
	for _, st := range steps {
		if st.guessed {
			guessed = append(guessed, st)
		} else {
			certain = append(certain, st)
		}
	}
	return certain, guessed
}

// follow makes the step along an edge of a file, from the step at a position to a symbol.
func (t *tracer) follow(via int, f *file, e link.Edge, to SymbolID) step {
	from := &t.steps[via]
	_, def := t.definition(to)
	line := f.facts.Line(e.At)
	return step{
		id: to, via: via, depth: from.depth + 1, passes: passedOn(def, e.Kind),
		guessed: from.guessed || e.Guessed, relation: edgeKinds[e.Kind], named: e.To, line: line, writes: lineRange{line, line},
	}
}

// next returns the steps that lead on from a level to symbols not yet seen.
func (t *tracer) next(level []int) (steps []step) {
	targets := t.activate(level)
	defer t.deactivate(targets)
	if len(targets) == 0 || t.isFull() {
		return nil
	}
	written, dispatch := t.outflow(targets)
	wanted := slices.AppendSeq(slices.Clone(targets), maps.Keys(dispatch))
	var dispatched []step
	t.scanInto(wanted, func(f *file, e link.Edge) {
		user, via := f.IDs[e.From], int(t.active[e.To])-1
		if via >= 0 && !t.steps[via].used && e.Kind != link.Import {
			own, def := t.definition(e.To)
			fromInside := own == f && def.Span.Start <= e.At && e.At < def.Span.End
			t.steps[via].used = !fromInside && (!f.test || own.test)
		}
		if t.seen[user] {
			return
		}
		if via >= 0 && t.steps[via].passes.has(e.Kind) {
			// A user's edges mostly come together, and its first certain one is enough.
			if last := len(steps) - 1; last < 0 || steps[last].id != user || steps[last].guessed && !e.Guessed && !t.steps[via].guessed {
				steps = append(steps, t.follow(via, f, e, user))
			}
		} else if d, ok := dispatch[e.To]; ok && d.passes.has(e.Kind) && (d.twin || !t.isSuperCall(f, e)) {
			st := t.follow(d.via, f, e, user)
			owner, _ := t.definition(e.To)
			if st.through = owner.qualified(t.places()[e.To].def); d.twin {
				st.through = owner.Path
			}
			dispatched = append(dispatched, st)
		}
	})
	return append(append(steps, dispatched...), written...)
}

func (t *tracer) isFull() bool {
	t.cut = t.cut || len(t.steps) >= t.limit
	return t.cut
}

func (t *tracer) activate(level []int) (ids []SymbolID) {
	for _, at := range level {
		if st := &t.steps[at]; st.passes != 0 && st.gone == nil && !st.holder {
			t.active[st.id], ids = int32(at)+1, append(ids, st.id)
		}
	}
	return ids
}

func (t *tracer) deactivate(ids []SymbolID) {
	for _, id := range ids {
		t.active[id] = 0
	}
}
