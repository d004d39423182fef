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
	valueUses     uses = 1<<link.Call | 1<<link.Reference | 1<<link.Read
	behaviourUses      = valueUses | 1<<link.Write // a setter is called by a write
	// instanceUses leave out the code that merely names a type.
	instanceUses    uses = 1<<link.Call | 1<<link.Produces | 1<<link.Extends
	typeUses             = valueUses | instanceUses | 1<<link.Consumes
	declarationUses      = behaviourUses | typeUses | 1<<link.Implements | 1<<link.Overrides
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
		return behaviourUses
	case def.Kind.IsType() && (edge == link.Call || edge == link.Read):
		return instanceUses // only its initialiser is affected
	case def.Kind.IsType():
		return typeUses
	}
	return valueUses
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
	line     int
}

// A tracer searches breadth first. Each level costs one scan of the edges, which
// for a few levels is cheaper than an index of users that the next edit would discard.
type tracer struct {
	*Snapshot
	depth  int
	limit  int  // the number of steps from which no further level is followed
	cut    bool // that has happened
	steps  []step
	starts []int // the positions of the steps at depth zero, which come first
	seen   []bool
	active []int32 // for each symbol of the level in hand, its position plus one
	scan   func(targets []SymbolID, visit func(*file, link.Edge))
}

func newTracer(s *Snapshot, depth int) *tracer {
	if depth <= 0 {
		depth = DefaultImpactDepth
	}
	return &tracer{Snapshot: s, depth: depth, limit: math.MaxInt, seen: make([]bool, s.idCount), active: make([]int32, s.idCount), scan: s.scanInto}
}

func (s *Snapshot) kind(id SymbolID) lang.Kind {
	_, def := s.definition(id)
	return def.Kind
}

// start adds a changed symbol, and reports whether it is new.
func (t *tracer) start(id SymbolID, passes uses) bool {
	added := t.admit([]step{{id: id, via: -1, passes: passes}})
	t.starts = append(t.starts, added...)
	return len(added) > 0
}

// admit keeps the first step to each new symbol, and returns their positions.
func (t *tracer) admit(steps []step) (positions []int) {
	for _, st := range steps {
		if st.gone == nil {
			if t.seen[st.id] {
				continue
			}
			t.seen[st.id] = true
		}
		positions, t.steps = append(positions, len(t.steps)), append(t.steps, st)
	}
	return positions
}

// trace follows certain edges to the full depth before any guess, so that what
// is certainly affected is never called guessed for having a shorter guessed path.
func (t *tracer) trace(formerUses []step) {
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

func (t *tracer) traceBeyond() {
	var level []int
	for i, st := range t.steps {
		if st.depth == t.depth {
			level = append(level, i)
		}
	}
	const scansPerIndex = 4 // what building the index costs
	for scans := 0; len(level) > 0; scans++ {
		if scans == scansPerIndex {
			t.scan = t.indexUses(t.seen).scan
		}
		certain, guessed := splitGuessed(t.next(level))
		level = append(t.admit(certain), t.admit(guessed)...)
	}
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
	return step{
		id: to, via: via, depth: from.depth + 1, passes: passedOn(def, e.Kind),
		guessed: from.guessed || e.Guessed, relation: edgeKinds[e.Kind], line: f.facts.Line(e.At),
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
	t.scan(wanted, func(f *file, e link.Edge) {
		user := f.IDs[e.From]
		if t.seen[user] {
			return
		}
		if via := int(t.active[e.To]) - 1; via >= 0 && t.steps[via].passes.has(e.Kind) {
			// A user's edges mostly come together, and its first certain one is enough.
			if last := len(steps) - 1; last < 0 || steps[last].id != user || steps[last].guessed && !e.Guessed && !t.steps[via].guessed {
				steps = append(steps, t.follow(via, f, e, user))
			}
		} else if via, ok := dispatch[e.To]; ok && behaviourUses.has(e.Kind) && !t.isSuperCall(f, e) {
			st := t.follow(via, f, e, user)
			owner, _ := t.definition(e.To)
			st.through = owner.qualified(t.places()[e.To].def)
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
		if st := &t.steps[at]; st.passes != 0 && st.gone == nil {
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

// scanFrom visits the stored edges that leave the active symbols.
func (t *tracer) scanFrom(active []SymbolID, visit func(via int, f *file, e link.Edge)) {
	holds, places := make([]bool, len(t.files)), t.places()
	for _, id := range active {
		holds[places[id].file] = true
	}
	for i, f := range t.files {
		if !holds[i] {
			continue
		}
		for _, e := range t.linksOf(i).Edges {
			if at := t.active[f.IDs[e.From]]; at != 0 {
				visit(int(at)-1, f, e)
			}
		}
	}
}

// outflow returns the steps to what the active symbols write, and the interface
// and base methods whose calls can run one of them. Test code has neither effect
// on other code, unless a test double itself is what changes.
func (t *tracer) outflow(active []SymbolID) (written []step, dispatch map[SymbolID]int) {
	dispatch = map[SymbolID]int{}
	implements := func(via int, f *file, method SymbolID) {
		other, _ := t.definition(method)
		known, ok := dispatch[method]
		if (!f.test || other.test || t.steps[via].depth == 0) && (!ok || t.steps[known].guessed) {
			dispatch[method] = via
		}
	}
	t.scanFrom(active, func(via int, f *file, e link.Edge) {
		if e.Kind == link.Overrides {
			implements(via, f, e.To)
		}
		if e.Kind != link.Write || t.seen[e.To] {
			return
		}
		if other, def := t.definition(e.To); def.Kind.IsData() && (!f.test || other.test) {
			st := t.follow(via, f, e, e.To)
			// Only on the line of the affected use is it clear that the value is affected too.
			writer := &t.steps[via]
			st.relation, st.guessed = WrittenBy, st.guessed || writer.depth > 0 && writer.line != st.line
			written = append(written, st)
		}
	})
	if slices.ContainsFunc(active, t.isMethodApart) {
		for _, e := range t.structuralEdges() {
			if at := t.active[e.from]; at != 0 && e.kind == link.Overrides {
				f, _ := t.definition(e.from)
				implements(int(at)-1, f, e.to)
			}
		}
	}
	return written, dispatch
}

func (s *Snapshot) isMethodApart(id SymbolID) bool {
	f, def := s.definition(id)
	return def.Owner != 0 && isStructural(f)
}

// isSuperCall reports whether an override calls its base method directly, which no sibling can intercept.
func (s *Snapshot) isSuperCall(f *file, e link.Edge) bool {
	if e.Kind != link.Call || s.nameHash(e.To) != link.NameHash(f.Facts, f.facts.Defs[e.From].Name) {
		return false
	}
	at := slices.IndexFunc(f.facts.Refs, func(ref lang.Ref) bool { return ref.At == e.At && ref.Role == lang.Calls })
	if at < 0 {
		return false
	}
	exprs := f.facts.Exprs
	callee := exprs[exprs[f.facts.Refs[at].Expr].Of]
	return exprs[callee.Of].Op == lang.OpSuper
}

// passedValues returns the functions that consume a type which a changed function
// produces, where one caller calls both. The map does not follow the value
// itself, so these are guesses, and their other callers are not affected.
func (t *tracer) passedValues(callers []int) (steps []step) {
	produced := map[int][]SymbolID{}
	var types []SymbolID
	changed := t.activate(t.starts)
	t.scanFrom(changed, func(via int, _ *file, e link.Edge) {
		if e.Kind == link.Produces {
			produced[via], types = append(produced[via], e.To), append(types, e.To)
		}
	})
	t.deactivate(changed)
	if len(types) == 0 {
		return nil
	}
	consumed := map[SymbolID][]SymbolID{}
	t.scanInto(types, func(f *file, e link.Edge) {
		if e.Kind == link.Consumes {
			consumed[f.IDs[e.From]] = append(consumed[f.IDs[e.From]], e.To)
		}
	})
	active := t.activate(callers)
	defer t.deactivate(active)
	t.scanFrom(active, func(via int, f *file, e link.Edge) {
		caller := &t.steps[via]
		if e.Kind != link.Call || caller.relation != Call || f.test {
			return
		}
		for _, id := range consumed[e.To] {
			if slices.Contains(produced[caller.via], id) {
				st := t.follow(via, f, e, e.To)
				st.relation, st.through, st.guessed, st.passes = PassedBy, t.Symbol(id).Qualified, true, 0
				steps = append(steps, st)
			}
		}
	})
	return steps
}
