package analysis

import (
	"cmp"
	"slices"

	"github.com/ctx-lsp/ctx-lsp/analysis/internal/link"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

// Gaps are the reasons why a change may reach more than the map can tell.
type Gaps struct {
	// Unresolved counts the uses, on values of unknown type, that name a reached
	// method or a changed field.
	Unresolved int `json:"unresolved"`
	// Broken lists the files that could be parsed only in part, and that hold a
	// change or name what it reaches in a place that was not understood.
	Broken []string `json:"broken,omitempty"`
	// Mentions lists files that name what changes in a way that the map cannot trace,
	// as templates, settings and strings do.
	Mentions []string `json:"mentions,omitempty"`
	// Implicit lists the symbols that the language or its library runs without naming them.
	Implicit []string `json:"implicit,omitempty"`
	// External lists the changed symbols that a framework or a dependency may use.
	External []string `json:"external,omitempty"`
}

// LowerBound reports whether there are any gaps.
func (g Gaps) LowerBound() bool {
	return g.Unresolved+len(g.Broken)+len(g.Mentions)+len(g.Implicit)+len(g.External) > 0
}

// gaps judges the steps that the search has gone on from.
func (t *tracer) gaps() (gaps Gaps) {
	var members []SymbolID
	var followed, subjects []*step
	changed := t.changedTypes()
	for i := range t.steps {
		st := &t.steps[i]
		if st.passes == 0 || st.holder || st.depth == t.depth {
			continue
		}
		if followed = append(followed, st); st.gone != nil {
			subjects = append(subjects, st)
			continue
		}
		f, def := t.definition(st.id)
		isSubject := st.depth == 0 && !t.changesWithOwner(st.id, changed)
		if isSubject {
			subjects = append(subjects, st)
		}
		if def.Kind == lang.Method || def.Kind == lang.Field && isSubject {
			members = append(members, st.id)
		}
		// One that merely reads a changed field, as each toString does, is no news.
		implicit := def.Is(lang.Implicit) && (isSubject || st.depth > 0 && st.relation == Call && !st.guessed)
		switch {
		case f.test && (implicit || isSubject) && f.hasTests(): // the whole file is listed
		case implicit:
			gaps.Implicit = append(gaps.Implicit, t.Symbol(st.id).Qualified)
		case isSubject && t.mayBeUsedExternally(st):
			gaps.External = append(gaps.External, t.Symbol(st.id).Qualified)
		}
	}
	gaps.Implicit, gaps.External = distinct(gaps.Implicit), distinct(gaps.External)
	if len(members) > 0 {
		gaps.Unresolved = t.unresolved(members...)
	}
	gaps.Broken, gaps.Mentions = t.brokenFiles(followed), t.mentions(subjects)
	return gaps
}

func distinct(names []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(names, func(name string) bool {
		repeated := seen[name]
		seen[name] = true
		return repeated
	})
}

// changedTypes returns the changed types that reach all their users.
func (t *tracer) changedTypes() map[SymbolID]bool {
	changed := map[SymbolID]bool{}
	for _, st := range t.steps[:len(t.starts)] {
		if st.gone == nil && st.passes.has(link.Produces) && t.kind(st.id).IsType() {
			changed[st.id] = true
		}
	}
	return changed
}

// changesWithOwner reports whether a changed member's type changes too, whose users are then all reached.
func (s *Snapshot) changesWithOwner(id SymbolID, changed map[SymbolID]bool) bool {
	owner, ok := s.Parent(id)
	return ok && changed[owner.ID]
}

// mayBeUsedExternally reports whether a symbol is made for code outside the project
// to find: by its annotation, through a base type or an interface from there, or on
// an object that is handed over. Use within the project explains all but an override
// and an addition to declarations from there.
func (t *tracer) mayBeUsedExternally(st *step) bool {
	f, def := t.definition(st.id)
	switch {
	case st.dispatched || def.Kind == lang.Test:
		return false
	case def.Is(lang.Overriding) || f.isInAnnotatedNamespace(def):
		return true
	case st.used:
		return false
	case def.Is(lang.Annotated):
		return true
	case def.Kind != lang.Method && def.Kind != lang.Field || !def.Is(lang.Public):
		return false
	case isStructural(f):
		return def.Owner != 0
	}
	owner, ok := t.Parent(st.id)
	return ok && (owner.Kind.IsData() || t.hasExternalBase(owner.ID, map[SymbolID]bool{}) ||
		def.Kind == lang.Method && f.Language.Traits().DuckTyped && t.mayHaveInstances(owner.ID))
}

func (f *file) isInAnnotatedNamespace(def *lang.Def) bool {
	for ; def.Kind != lang.File; def = &f.facts.Defs[def.Parent] {
		if def.Kind == lang.Namespace && def.Is(lang.Annotated) {
			return true
		}
	}
	return false
}

// mayHaveInstances reports whether the project does more with a type than name it in signatures.
func (s *Snapshot) mayHaveInstances(id SymbolID) bool {
	return slices.ContainsFunc(s.UsedBy(id), func(e Edge) bool { return e.Kind != Consumes && e.Kind != Import })
}

func (s *Snapshot) hasExternalBase(id SymbolID, seen map[SymbolID]bool) bool {
	f, def := s.definition(id)
	outside := len(f.facts.Args(&f.facts.Exprs[def.Bases]))
	seen[id] = true
	for _, e := range s.Uses(id) {
		if e.Kind != Extends && e.Kind != Implements {
			continue
		}
		if outside--; !seen[e.To] && s.hasExternalBase(e.To, seen) {
			return true
		}
	}
	return outside > 0
}

func (t *tracer) symbolOf(st *step) Symbol {
	if st.gone != nil {
		return *st.gone
	}
	return t.Symbol(st.id)
}

func (t *tracer) brokenFiles(followed []*step) (paths []string) {
	var names map[lang.Language][]sought
	changed := map[*file]bool{}
	for _, f := range t.files {
		if !f.facts.Broken {
			continue
		}
		if names == nil {
			names = map[lang.Language][]sought{}
			for _, st := range followed {
				symbol := t.symbolOf(st)
				if st.depth == 0 && st.gone == nil {
					own, def := t.definition(st.id)
					changed[own] = changed[own] || def.Span.Start < own.damage().End && own.damage().Start < def.Span.End
				} else if st.depth == 0 { // the error may be why it is gone
					changed[t.file(symbol.Path)] = true
				}
				if language := t.options.languageOf(symbol.Path); !symbol.Test && symbol.Kind != lang.File {
					names[language] = append(names[language], seek(symbol.Name))
				}
			}
		}
		if changed[f] || slices.ContainsFunc(names[f.Language], func(name sought) bool { return t.holdsUnread(f, f.damage(), name) }) {
			paths = append(paths, f.Path)
		}
	}
	return paths
}

func (f *file) whole() lang.Span { return f.facts.Defs[lang.FileDef].Span }

func (f *file) damage() lang.Span { return cmp.Or(f.facts.Damage, f.whole()) }
