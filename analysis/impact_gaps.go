package analysis

import (
	"path"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis/internal/link"
	"github.com/ctx-lsp/ctx-lsp/analysis/internal/postings"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
	"github.com/ctx-lsp/ctx-lsp/internal/terms"
)

// Gaps are the reasons why a change may reach more than the map can tell.
type Gaps struct {
	// Unresolved counts the uses, on values of unknown type, that name a reached
	// method or a changed field.
	Unresolved int `json:"unresolved"`
	// Broken lists the files that could be parsed only in part, and that hold a
	// change or name what it reaches in a place that was not understood.
	Broken []string `json:"broken,omitempty"`
	// Mentions lists the templates, settings and sources in other languages that name what changes.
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
	changed := map[SymbolID]bool{}
	for _, st := range t.steps[:len(t.starts)] {
		changed[st.id] = changed[st.id] || st.gone == nil && st.passes.has(link.Produces)
	}
	for i := range t.steps {
		st := &t.steps[i]
		if st.passes == 0 || st.depth == t.depth {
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
	if len(members) > 0 {
		gaps.Unresolved = t.Unresolved(members...)
	}
	gaps.Broken, gaps.Mentions = t.brokenFiles(followed), t.mentions(subjects)
	return gaps
}

// changesWithOwner reports whether a changed member's type changes too, whose users are then all reached.
func (s *Snapshot) changesWithOwner(id SymbolID, changed map[SymbolID]bool) bool {
	owner, ok := s.Parent(id)
	return ok && owner.Kind.IsType() && changed[owner.ID]
}

// mayBeUsedExternally reports whether a symbol is made for code outside the project
// to find: by its annotation, through a base type or an interface from there, or on
// an object that is handed over. Use within the project explains all but an override.
func (t *tracer) mayBeUsedExternally(st *step) bool {
	f, def := t.definition(st.id)
	switch {
	case st.dispatched || def.Kind == lang.Test:
		return false
	case def.Is(lang.Overriding):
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
	return ok && (owner.Kind.IsData() || t.hasExternalBase(owner.ID, map[SymbolID]bool{}))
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
	changed := map[string]bool{}
	for _, f := range t.files {
		if !f.facts.Broken {
			continue
		}
		if names == nil {
			names = map[lang.Language][]sought{}
			for _, st := range followed {
				symbol := t.symbolOf(st)
				changed[symbol.Path] = changed[symbol.Path] || st.depth == 0
				if language := t.options.languageOf(symbol.Path); !symbol.Test && symbol.Kind != lang.File {
					names[language] = append(names[language], seek(symbol.Name))
				}
			}
		}
		if changed[f.Path] || slices.ContainsFunc(names[f.Language], func(name sought) bool { return t.holdsUnread(f, name) }) {
			paths = append(paths, f.Path)
		}
	}
	return paths
}

// maxSought keeps the search for names short when a whole folder changes.
const maxSought = 100

// mentions finds the names of what changes in files that the map cannot trace. For
// a symbol that the project's code uses, a plain word or a settings file proves too little.
func (t *tracer) mentions(subjects []*step) (paths []string) {
	type subject struct {
		name, owner sought
		used        bool
	}
	var wanted []subject
	for _, st := range subjects[:min(len(subjects), maxSought)] {
		symbol, used := t.symbolOf(st), st.used || st.dispatched
		if symbol.Test || symbol.Kind == lang.File || symbol.Kind == lang.Section || used && len(terms.Parts(symbol.Name)) < 2 {
			continue
		}
		owner, _, _ := strings.Cut(symbol.Qualified, ".")
		wanted = append(wanted, subject{seek(symbol.Name), seek(owner), used})
	}
	if len(wanted) == 0 {
		return nil
	}
	for _, f := range t.files {
		if f.Language != nil {
			continue
		}
		code, settings := untracedKind(f.Path)
		if (code || settings) && slices.ContainsFunc(wanted, func(s subject) bool {
			return (code || !s.used) && t.holdsUnread(f, s.name) && (code && !s.used || t.holdsUnread(f, s.owner))
		}) {
			paths = append(paths, f.Path)
		}
	}
	return paths
}

// untracedKind tells the files in no language of the map that can use its symbols.
func untracedKind(file string) (code, settings bool) {
	switch path.Ext(file) {
	case ".vue", ".svelte", ".astro", ".html", ".jinja", ".jinja2", ".j2", ".tmpl", ".gohtml", ".templ", ".ejs", ".hbs",
		".ftl", ".vm", ".jsp", ".xml", ".kt", ".kts", ".scala", ".groovy", ".pyx", ".s":
		return true, false
	case ".toml", ".cfg", ".ini", ".yaml", ".yml", ".properties":
		return false, true
	}
	return false, false
}

// A sought name comes with the terms that a file's index holds if its text has the name.
type sought struct {
	name  string
	terms []string
}

func seek(name string) sought { return sought{name, terms.Of(name)} }

// holdsUnread reports whether a name stands in a file where the map has neither a
// definition nor an edge, and not on a line of comment.
func (s *Snapshot) holdsUnread(f *file, wanted sought) bool {
	if wanted.name == "" || slices.ContainsFunc(wanted.terms, func(term string) bool { return f.words.Of(postings.TermOf(term)) == nil }) {
		return false
	}
	text, err := s.text(f)
	if err != nil {
		return true // it has changed since, so who knows
	}
	for end := 0; ; {
		offset := strings.Index(text[end:], wanted.name)
		if offset < 0 {
			return false
		}
		start := end + offset
		end = start + len(wanted.name)
		whole := (start == 0 || !isNameByte(text[start-1])) && (end == len(text) || !isNameByte(text[end]))
		if whole && !s.understands(f, uint32(start)) && !startsComment(text[f.facts.Lines[f.facts.Line(uint32(start))-1]:start]) {
			return true
		}
	}
}

func (s *Snapshot) understands(f *file, offset uint32) bool {
	at, _ := s.fileIndex(f.Path)
	return slices.ContainsFunc(s.linksOf(at).Edges, func(e link.Edge) bool { return e.At == offset }) ||
		f.Language != nil && slices.ContainsFunc(f.facts.Defs[1:], func(def lang.Def) bool { return def.NameAt == offset })
}

func isNameByte(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

func startsComment(line string) bool {
	line = strings.TrimLeft(line, " \t")
	return slices.ContainsFunc([]string{"//", "/*", "* ", "# ", "<!--"}, func(mark string) bool { return strings.HasPrefix(line, mark) })
}
