package analysis

import "github.com/ctx-lsp/ctx-lsp/analysis/internal/link"

// A writeFinder learns from the edges of the active symbols which of their writes a change affects.
type writeFinder struct {
	*tracer
	writes []step
	// inputs are the uses that may be of something affected.
	inputs map[lineOfStep][]link.Edge
	stepOf map[SymbolID]*step // made when first needed
}

type lineOfStep struct{ step, line int }

func (w *writeFinder) visit(via int, f *file, e link.Edge) {
	if e.Kind == link.Write && !w.seen[e.To] {
		if other, def := w.definition(e.To); def.Kind.IsData() && (!f.test || other.test) {
			st := w.follow(via, f, e, e.To)
			st.relation, st.writes = WrittenBy, lineRange{}
			w.writes = append(w.writes, st)
		}
	} else if from := &w.steps[via]; from.depth > 0 && typeUses.has(e.Kind) && (w.seen[e.To] || e.To == from.named) {
		if w.inputs == nil {
			w.inputs = map[lineOfStep][]link.Edge{}
		}
		at := lineOfStep{via, f.facts.Line(e.At)}
		w.inputs[at] = append(w.inputs[at], e)
	}
}

// affected returns the writes on lines that use something affected, and sets the others aside.
func (w *writeFinder) affected() (steps []step) {
	for _, st := range w.writes {
		if w.steps[st.via].writes.holds(st.line) {
			steps = append(steps, st)
		} else if fed, guessed := w.isFed(st); fed {
			st.guessed = st.guessed || guessed
			steps = append(steps, st)
		} else if !w.setAside[st.id] {
			w.setAside[st.id], w.aside = true, append(w.aside, st)
		}
	}
	return steps
}

// isFed reports whether the line of a write uses something affected, and whether that is only a guess.
func (w *writeFinder) isFed(write step) (fed, guessed bool) {
	for _, e := range w.inputs[lineOfStep{write.via, write.line}] {
		source := &w.steps[w.steps[write.via].via]
		if e.To != w.steps[write.via].named {
			if source = w.step(e.To); source.holder || !source.passes.has(e.Kind) {
				continue
			}
		}
		if fed = true; !e.Guessed && !source.guessed {
			return true, false
		}
	}
	return fed, true
}

func (w *writeFinder) step(id SymbolID) *step {
	if w.stepOf == nil {
		w.stepOf = make(map[SymbolID]*step, len(w.steps))
		for i := range w.steps {
			if w.steps[i].gone == nil {
				w.stepOf[w.steps[i].id] = &w.steps[i]
			}
		}
	}
	return w.stepOf[id]
}
