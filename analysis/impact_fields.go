package analysis

import (
	"slices"

	"github.com/ctx-lsp/ctx-lsp/analysis/internal/link"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

// A changed field matters to its writers and to those who call them. Further on, code
// merely has the object, and whatever of it cares for the field is among the field's readers.

// traceReaders returns what the change reaches without the writers of its
// fields, or nil if no field changes apart from its type.
func (t *tracer) traceReaders(formerUses []step) []bool {
	lone := t.loneFields()
	if len(lone) == 0 {
		return nil
	}
	readers := newTracer(t.Snapshot, t.depth)
	readers.limit, readers.starts = t.limit, readers.admit(t.steps)
	for at := range lone {
		readers.steps[at].passes &^= 1<<link.Write | 1<<link.Initialise
	}
	readers.traceAll(slices.DeleteFunc(slices.Clone(formerUses), func(st step) bool { return lone[st.via] && st.relation == Write }))
	return readers.seen
}

// loneFields returns the positions of the changed fields whose type is not changed too.
func (t *tracer) loneFields() map[int]bool {
	lone, changed := map[int]bool{}, t.changedTypes()
	for _, at := range t.starts {
		if st := &t.steps[at]; st.gone != nil {
			if st.gone.Kind == lang.Field {
				lone[at] = true
			}
		} else if !t.changesWithOwner(st.id, changed) && t.isField(st.id) {
			lone[at] = true
		}
	}
	return lone
}

// isField counts a record's component too, which is a method that its type initialises.
func (s *Snapshot) isField(id SymbolID) bool {
	f, def := s.definition(id)
	if def.Kind != lang.Method || def.Signature.End != def.Span.End {
		return def.Kind == lang.Field
	}
	return slices.ContainsFunc(f.facts.Refs, func(ref lang.Ref) bool { return ref.At == def.NameAt && ref.Role == lang.Initialises })
}

// confine limits a step that only a field's writers lead to.
func (t *tracer) confine(st *step) {
	if t.informed == nil || t.informed[st.id] {
		return
	}
	switch kind := t.kind(st.id); {
	case kind.IsType():
		st.passes &= instanceUses
	case kind != lang.Constructor: // a subtype's constructor hands its arguments on
		st.holder = st.depth > 1 || !kind.IsCallable()
	}
}

// usersOfHolders returns the steps that the search left out after the holders at some positions.
func (t *tracer) usersOfHolders(holders []int) []step {
	for _, at := range holders {
		t.steps[at].holder = false
	}
	return t.next(holders)
}
