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

// The search for names stays short when a whole folder changes, or a name is everywhere.
const (
	maxSubjects      = 100
	maxMentionChecks = 200 // files whose text is read
)

// A subject is a changed symbol whose name is looked for in the project's text.
type subject struct {
	name, owner sought
	language    lang.Language
	used        bool // the map knows of a user
	compound    bool // its name has several words, or underscores
}

// mentions finds the names of what changes where the map cannot trace them.
func (t *tracer) mentions(changed []*step) (paths []string) {
	var subjects []subject
	for _, st := range changed[:min(len(changed), maxSubjects)] {
		symbol := t.symbolOf(st)
		owner, _, _ := strings.Cut(symbol.Qualified, ".")
		s := subject{
			name: seek(symbol.Name), owner: seek(owner), language: t.options.languageOf(symbol.Path), used: st.used || st.dispatched,
			compound: len(terms.Parts(symbol.Name)) > 1 || strings.HasPrefix(symbol.Name, "__"),
		}
		if !symbol.Test && symbol.Kind != lang.File && symbol.Kind != lang.Section && (s.compound || !s.used) {
			subjects = append(subjects, s)
		}
	}
	checks := 0
	for _, f := range t.files {
		for _, s := range subjects {
			counts, needsOwner := s.countsIn(f)
			if !counts || !s.name.mayBeIn(f) || needsOwner && !s.owner.mayBeIn(f) {
				continue
			}
			if checks++; checks > maxMentionChecks {
				return paths
			}
			if t.holdsUnread(f, f.whole(), s.name) && (!needsOwner || t.holdsUnread(f, f.whole(), s.owner)) {
				paths = append(paths, f.Path)
				break
			}
		}
	}
	return paths
}

// countsIn says whether the name in a file could be a use, and whether that takes its
// owner's name too. Where the map knows users, only other languages' code counts.
func (s *subject) countsIn(f *file) (counts, needsOwner bool) {
	if f.Language != nil {
		return !s.used && s.compound && f.Language == s.language && !f.test, false
	}
	switch path.Ext(f.Path) {
	case ".vue", ".svelte", ".astro", ".html", ".jinja", ".jinja2", ".j2", ".tmpl", ".gohtml", ".templ", ".ejs", ".hbs",
		".ftl", ".vm", ".jsp", ".xml", ".kt", ".kts", ".scala", ".groovy", ".pyx", ".s":
		return true, s.used
	case ".toml", ".cfg", ".ini", ".yaml", ".yml", ".properties":
		return !s.used, true
	}
	return false, false
}

// A sought name comes with the terms that a file's index holds if its text has the name.
type sought struct {
	name  string
	terms []postings.Term
}

func seek(name string) sought {
	s := sought{name: name}
	for _, term := range slices.Backward(terms.Of(name)) { // the rarest comes last
		s.terms = append(s.terms, postings.TermOf(term))
	}
	return s
}

func (s sought) mayBeIn(f *file) bool {
	return s.name != "" && !slices.ContainsFunc(s.terms, func(term postings.Term) bool { return f.words.Of(term) == nil })
}

// holdsUnread reports whether a name stands in part of a file, where the map has neither a
// definition nor an edge, and not in a comment.
func (s *Snapshot) holdsUnread(f *file, within lang.Span, wanted sought) bool {
	if !wanted.mayBeIn(f) {
		return false
	}
	text, err := s.text(f)
	if err != nil {
		return true // it has changed since, so who knows
	}
	for end := int(within.Start); ; {
		offset := strings.Index(text[end:within.End], wanted.name)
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
		f.Language != nil && slices.ContainsFunc(f.facts.Defs, func(def lang.Def) bool {
			return def.NameAt == offset && def.Kind != lang.File || def.Doc.Start <= offset && offset < def.Doc.End
		})
}

func isNameByte(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

func startsComment(line string) bool {
	line = strings.TrimLeft(line, " \t")
	return slices.ContainsFunc([]string{"//", "/*", "* ", "# ", "<!--"}, func(mark string) bool { return strings.HasPrefix(line, mark) })
}
