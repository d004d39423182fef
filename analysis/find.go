package analysis

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
	"github.com/ctx-lsp/ctx-lsp/internal/terms"
)

// A Fetched symbol comes with its text.
type Fetched struct {
	Symbol
	Signature, Doc, Source string
}

// Fetch returns the symbol that [Snapshot.Resolve] finds for a name, with its source.
func (s *Snapshot) Fetch(name string) (*Fetched, error) {
	symbol, err := s.Resolve(name)
	if err != nil {
		return nil, err
	}
	fetched := &Fetched{Symbol: symbol}
	if fetched.Source, err = s.Source(symbol.ID); err != nil {
		return nil, err
	}
	// The text is held now, so these cannot fail.
	fetched.Signature, _ = s.Signature(symbol.ID)
	fetched.Doc, _ = s.Doc(symbol.ID)
	return fetched, nil
}

// An AmbiguousError lists the symbols that a name could mean, most important first.
type AmbiguousError struct {
	Name       string
	Candidates []Symbol
}

func (e *AmbiguousError) Error() string {
	return fmt.Sprintf("%q names %d symbols; qualify it, or give PATH:LINE:%s", e.Name, len(e.Candidates), listSymbols(e.Candidates))
}

// A NotFoundError says that no symbol has a name, and offers similar ones.
type NotFoundError struct {
	Name    string
	Similar []Symbol
}

func (e *NotFoundError) Error() string {
	if len(e.Similar) == 0 {
		return fmt.Sprintf("no symbol or file is named %q", e.Name)
	}
	return fmt.Sprintf("no symbol or file is named %q; similar ones:%s", e.Name, listSymbols(e.Similar))
}

const maxListed = 15

func listSymbols(symbols []Symbol) string {
	var list strings.Builder
	for _, symbol := range symbols[:min(len(symbols), maxListed)] {
		fmt.Fprintf(&list, "\n  %s:%d  %s %s", symbol.Path, symbol.Line, symbol.Kind, symbol.Qualified)
	}
	if more := len(symbols) - maxListed; more > 0 {
		fmt.Fprintf(&list, "\n  and %d more", more)
	}
	return list.String()
}

// Resolve returns the one symbol that a person means by Place, Service.Place,
// orders.Service.Place, a path, PATH:LINE or PATH:Name. Otherwise it returns an
// [AmbiguousError] or a [NotFoundError].
func (s *Snapshot) Resolve(name string) (Symbol, error) {
	name = strings.TrimSpace(name)
	file, rest, _ := strings.Cut(strings.TrimPrefix(name, "./"), ":")
	if f := s.file(file); f != nil {
		if rest == "" {
			return f.symbol(lang.FileDef), nil
		}
		if line, err := strconv.Atoi(rest); err == nil {
			if symbol, ok := s.Enclosing(file, line); ok {
				return symbol, nil
			}
			return Symbol{}, fmt.Errorf("%s has %d lines, so there is no line %d", file, len(f.facts.Lines), line)
		}
	}
	candidates := s.Named(name)
	switch {
	case len(candidates) == 1:
		return candidates[0], nil
	case len(candidates) > 1:
		s.sortByImportance(candidates)
		return Symbol{}, &AmbiguousError{name, candidates}
	case s.isSkipped(file):
		return Symbol{}, s.notInMap(file)
	}
	return Symbol{}, &NotFoundError{name, s.similar(name)}
}

// Named returns the symbols that a name, qualified or not, means. Of spellings
// that differ in case or underscores, it returns only the closest. A type hides
// its constructors and the tests titled after it, and orders.Config hides a member
// such as orders.Service.Config.
func (s *Snapshot) Named(name string) (named []Symbol) {
	q := parseName(name)
	best := noMatch
	for _, f := range s.files {
		if f.Language == nil || !q.allows(f) {
			continue
		}
		for id, def := range f.visible() {
			m := q.matchName(f.facts.Text(def.Name))
			if m < sameKey || !q.matchesQualifiers(f, id) {
				continue
			}
			if m *= 4; def.Kind != lang.Constructor && def.Kind != lang.Test {
				m += 2
			}
			if q.namesOwner(f, def) {
				m++
			}
			if m > best {
				best, named = m, named[:0]
			}
			if m == best {
				named = append(named, f.symbol(id))
			}
		}
	}
	return named
}

// Find returns up to limit symbols whose names resemble a query: equal names
// first, then those that start with it or hold all its words, each by importance.
func (s *Snapshot) Find(query string, limit int) []Symbol {
	type hit struct {
		file  *file
		def   lang.DefID
		match match
	}
	var hits []hit
	q := parseName(query)
	words := terms.Parts(strings.Join(slices.Collect(terms.Words(q.name)), "_"))
	for _, f := range s.files {
		if !q.allows(f) {
			continue
		}
		for id, def := range f.visible() {
			name := f.name(id)
			m := q.matchName(name)
			if m == noMatch && len(words) > 0 {
				m = matchWords(name, f, def, words)
			}
			if def.Kind == lang.Section {
				m = min(m, inOwner)
			}
			if m != noMatch && q.matchesQualifiers(f, id) {
				hits = append(hits, hit{f, id, m})
			}
		}
	}
	if len(hits) > 1 {
		scores := s.importance()
		slices.SortStableFunc(hits, func(a, b hit) int {
			return cmp.Or(cmp.Compare(b.match, a.match), cmp.Compare(scores[b.file.IDs[b.def]], scores[a.file.IDs[a.def]]))
		})
	}
	found := make([]Symbol, min(len(hits), max(limit, 0)))
	for i := range found {
		found[i] = hits[i].file.symbol(hits[i].def)
	}
	return found
}

func (s *Snapshot) sortByImportance(symbols []Symbol) {
	scores := s.importance()
	slices.SortStableFunc(symbols, func(a, b Symbol) int { return cmp.Compare(scores[b.ID], scores[a.ID]) })
}

// A match says how closely a name resembles a query. Closer is greater.
type match int

const (
	noMatch match = iota
	inOwner       // the words are spread over its name and its type's
	inName
	atStart
	sameKey
	sameText
)

// A nameQuery is a name as a person types it.
type nameQuery struct {
	file       string
	qualifiers []string
	name       string
}

func parseName(text string) nameQuery {
	var q nameQuery
	if file, rest, ok := strings.Cut(text, ":"); ok && path.Ext(file) != "" && rest != "" {
		q.file, text = strings.TrimPrefix(file, "./"), rest
	}
	text = strings.TrimSuffix(strings.TrimSpace(text), "()")
	if strings.Contains(text, " ") {
		q.name = text
		return q
	}
	parts := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("./:#(*)", r) })
	if len(parts) > 0 {
		q.qualifiers, q.name = parts[:len(parts)-1], parts[len(parts)-1]
	}
	return q
}

func (q nameQuery) allows(f *file) bool {
	return q.name != "" && (q.file == "" || f.Path == q.file || strings.HasSuffix(f.Path, "/"+q.file))
}

// matchName compares as [terms.Key] does, without making a key for each symbol.
func (q nameQuery) matchName(name string) match {
	name = strings.TrimPrefix(name, "#")
	if name == q.name {
		return sameText
	}
	for want := q.name; ; want, name = want[1:], name[1:] {
		want, name = trimUnderscores(want), trimUnderscores(name)
		switch {
		case want == "" && name == "":
			return sameKey
		case want == "":
			return atStart
		case name == "" || lower(want[0]) != lower(name[0]):
			return noMatch
		}
	}
}

func trimUnderscores(text string) string {
	for text != "" && text[0] == '_' {
		text = text[1:]
	}
	return text
}

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}

func matchWords(name string, f *file, def *lang.Def, words []string) match {
	m, inOwnName := inName, false
	for _, word := range words {
		switch {
		case containsFold(name, word):
			inOwnName = true
		case len(words) > 1 && containsFold(f.ownerName(def), word):
			m = inOwner
		default:
			return noMatch
		}
	}
	if !inOwnName {
		return noMatch
	}
	return m
}

// containsFold reports whether text holds a lower-case word in any case.
func containsFold(text, word string) bool {
	for i := 0; i+len(word) <= len(text); i++ {
		if lower(text[i]) == word[0] && strings.EqualFold(text[i:i+len(word)], word) {
			return true
		}
	}
	return false
}

// namesOwner reports whether a qualified name skips no type before its last part.
func (q nameQuery) namesOwner(f *file, def *lang.Def) bool {
	owner := f.ownerName(def)
	if len(q.qualifiers) == 0 {
		return q.file != "" && owner == ""
	}
	return owner == "" || owner == q.qualifiers[len(q.qualifiers)-1]
}

// matchesQualifiers reports whether the qualifiers stand, in order, among a
// symbol's folders, package, file name and types.
func (q nameQuery) matchesQualifiers(f *file, id lang.DefID) bool {
	if len(q.qualifiers) == 0 {
		return true
	}
	dir, name := path.Split(f.Path)
	stem := strings.TrimSuffix(name, path.Ext(name))
	owners := strings.Split(strings.TrimSuffix(f.qualified(id), f.name(id)), ".")
	wanted := q.qualifiers
	for _, segment := range slices.Concat(strings.Split(dir, "/"), strings.Split(f.facts.Text(f.facts.Package), "."), []string{stem}, owners) {
		if len(wanted) > 0 && segment == wanted[0] {
			wanted = wanted[1:]
		}
	}
	return len(wanted) == 0
}

// SymbolCount returns how many definitions the source files hold.
func (s *Snapshot) SymbolCount() (count int) {
	for _, f := range s.files {
		for id := range f.visible() {
			if f.Language != nil && id != lang.FileDef {
				count++
			}
		}
	}
	return count
}

// Complete returns up to limit names, bare or qualified, that start with a
// prefix. The most important come first.
func (s *Snapshot) Complete(prefix string, limit int) []string {
	scores, best := s.importance(), map[string]float32{}
	for _, f := range s.files {
		if f.Language == nil {
			continue
		}
		for id, def := range f.visible() {
			name := f.facts.Text(def.Name)
			if strings.Contains(prefix, ".") {
				name = f.qualified(id)
			}
			if id != lang.FileDef && strings.HasPrefix(name, prefix) && !strings.ContainsFunc(name, isNoNamePart) {
				best[name] = max(best[name], scores[f.IDs[id]])
			}
		}
	}
	names := slices.SortedFunc(maps.Keys(best), func(a, b string) int {
		return cmp.Or(cmp.Compare(best[b], best[a]), strings.Compare(a, b))
	})
	return names[:min(len(names), limit)]
}

// isNoNamePart rules out the titles of tests, which may hold anything.
func isNoNamePart(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '.'
}
