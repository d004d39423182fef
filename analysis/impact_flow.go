package analysis

import (
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis/internal/link"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

// This file holds the ways in which a change travels other than to a symbol's own users.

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

// A standIn says that the users of one symbol may get an active one in its place.
type standIn struct {
	via    int
	passes uses
	twin   bool // in another build, and not by dispatch
}

// outflow returns the steps to what the active symbols write, and the symbols that
// they stand in for: interface and base members, local types, and their twins. Test code has
// neither effect on other code, unless a test double itself is what changes.
func (t *tracer) outflow(active []SymbolID) (written []step, dispatch map[SymbolID]standIn) {
	dispatch = t.twins(active)
	offer := func(id SymbolID, offered standIn) {
		if known, ok := dispatch[id]; !ok || t.steps[known.via].guessed {
			dispatch[id] = offered
		}
	}
	implements := func(via int, f *file, member SymbolID) {
		st := &t.steps[via]
		st.dispatched = true
		if other, _ := t.definition(member); !f.test || other.test || st.depth == 0 {
			offer(member, standIn{via: via, passes: st.passes & behaviourUses})
		}
	}
	t.scanFrom(active, func(via int, f *file, e link.Edge) {
		if e.Kind == link.Overrides {
			implements(via, f, e.To)
		}
		if st, ok := t.writeStep(via, f, e); ok {
			written = append(written, st)
		}
	})
	for _, id := range active {
		if class, ok := t.localTypeOf(id); ok && !t.seen[class] {
			offer(class, standIn{via: int(t.active[id]) - 1, passes: valueUses | instanceUses})
		}
	}
	if slices.ContainsFunc(active, t.isMethodApart) {
		for _, e := range t.structuralEdges() {
			if at := t.active[e.from]; at != 0 && e.kind == link.Overrides {
				f, _ := t.definition(e.from)
				implements(int(at)-1, f, e.to)
			}
		}
	}
	return t.affectedWrites(written), dispatch
}

// localTypeOf returns the type within a function that a symbol is a member of. Code
// elsewhere cannot name it, so its members are mostly used by whoever is handed it.
func (s *Snapshot) localTypeOf(id SymbolID) (SymbolID, bool) {
	f, def := s.definition(id)
	for parent := def.Parent; f.facts.Defs[parent].Kind.IsType(); parent = f.facts.Defs[parent].Parent {
		if f.facts.Defs[parent].Is(lang.Nested) {
			return f.IDs[parent], true
		}
	}
	return 0, false
}

// twins finds the namesakes that the linker preferred to active symbols in files
// of another build: for another platform, or a stub beside its source.
func (t *tracer) twins(active []SymbolID) map[SymbolID]standIn {
	twins, byFolder := map[SymbolID]standIn{}, map[string]map[lang.Key][]SymbolID{}
	for _, id := range active {
		if f, def := t.definition(id); f.facts.OtherBuild && def.Kind != lang.File {
			folder, _ := path.Split(f.Path)
			if byFolder[folder] == nil {
				byFolder[folder] = map[lang.Key][]SymbolID{}
			}
			byFolder[folder][def.Key] = append(byFolder[folder][def.Key], id)
		}
	}
	for folder, byKey := range byFolder {
		for other := range t.filesIn(folder) {
			for twin, def := range other.visible() {
				for _, id := range byKey[def.Key] {
					if f, _ := t.definition(id); f == other || f.Language != other.Language || f.Namespace() != other.Namespace() {
						continue
					}
					via := int(t.active[id]) - 1
					t.steps[via].dispatched = true
					twins[other.IDs[twin]] = standIn{via, t.steps[via].passes &^ (1 << link.Import), true}
					break
				}
			}
		}
	}
	return twins
}

// filesIn yields the files that lie directly in a folder, whose path ends in a slash unless it is the root.
func (s *Snapshot) filesIn(folder string) iter.Seq[*file] {
	return func(yield func(*file) bool) {
		first, _ := s.fileIndex(folder)
		for _, f := range s.files[first:] {
			name, inside := strings.CutPrefix(f.Path, folder)
			if !inside || !strings.Contains(name, "/") && !yield(f) {
				return
			}
		}
	}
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
