package analysis

import "github.com/ctx-lsp/ctx-lsp/analysis/internal/link"

// writeStep returns the step along an edge that writes data which the search has not seen.
func (t *tracer) writeStep(via int, f *file, e link.Edge) (step, bool) {
	if e.Kind != link.Write || t.seen[e.To] {
		return step{}, false
	}
	if other, def := t.definition(e.To); !def.Kind.IsData() || f.test && !other.test {
		return step{}, false
	}
	st := t.follow(via, f, e, e.To)
	st.relation, st.writes = WrittenBy, lineRange{}
	return st, true
}

// affectedWrites keeps the writes on lines that use something affected, and sets the others aside.
func (t *tracer) affectedWrites(writes []step) []step {
	var doubtful []step
	for _, st := range writes {
		// Of a changed symbol, it is known which lines count.
		if writer := &t.steps[st.via]; writer.depth > 0 && !writer.writes.holds(st.line) {
			doubtful = append(doubtful, st)
		}
	}
	fed, affected := t.fedLines(doubtful), writes[:0]
	for _, st := range writes {
		if certain, ok := fed[lineOfStep{st.via, st.line}]; ok || t.steps[st.via].writes.holds(st.line) {
			st.guessed = st.guessed || ok && !certain
			affected = append(affected, st)
		} else if !t.setAside[st.id] {
			t.setAside[st.id], t.aside = true, append(t.aside, st)
		}
	}
	return affected
}

type lineOfStep struct{ step, line int }

// fedLines returns the lines of some writes that use something affected, and for each whether that is certain.
func (t *tracer) fedLines(writes []step) map[lineOfStep]bool {
	if len(writes) == 0 {
		return nil
	}
	var writers []SymbolID
	isWriter, wanted, fed := make([]bool, len(t.steps)), make(map[lineOfStep]bool, len(writes)), map[lineOfStep]bool{}
	for _, st := range writes {
		writers, isWriter[st.via], wanted[lineOfStep{st.via, st.line}] = append(writers, t.steps[st.via].id), true, true
	}
	t.scanFrom(writers, func(via int, f *file, e link.Edge) {
		writer := &t.steps[via]
		if !isWriter[via] || !typeUses.has(e.Kind) || !t.seen[e.To] && e.To != writer.named {
			return
		}
		at, source := lineOfStep{via, f.facts.Line(e.At)}, &t.steps[writer.via]
		if !wanted[at] {
			return
		}
		if e.To != writer.named {
			if source = t.stepTo(e.To); source.holder || !source.passes.has(e.Kind) {
				return
			}
		}
		fed[at] = fed[at] || !e.Guessed && !source.guessed
	})
	return fed
}

// stepTo returns the step to a symbol that has been seen.
func (t *tracer) stepTo(id SymbolID) *step {
	if t.positions == nil {
		t.positions = make([]int32, t.idCount)
	}
	for ; t.positioned < len(t.steps); t.positioned++ {
		if st := &t.steps[t.positioned]; st.gone == nil {
			t.positions[st.id] = int32(t.positioned)
		}
	}
	return &t.steps[t.positions[id]]
}
