package analysis

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
	"github.com/ctx-lsp/ctx-lsp/internal/location"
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

	hint string
}

func (e *NotFoundError) Error() string {
	text := fmt.Sprintf("no symbol or file is named %q", e.Name)
	if len(e.Similar) > 0 {
		text += "; similar ones:" + listSymbols(e.Similar)
	}
	return strings.TrimSpace(text + "\n" + e.hint)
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

// MaxNameSize is the most bytes of a name or a place that is looked up.
const MaxNameSize = 4 << 10

// Resolve returns the one symbol that a person means by Place, Service.Place,
// orders.Service.Place, a path, PATH:LINE or PATH:Name. Otherwise it returns an
// [AmbiguousError] or a [NotFoundError].
func (s *Snapshot) Resolve(name string) (Symbol, error) {
	symbols, err := s.ResolveAll(name)
	if err != nil {
		return Symbol{}, err
	}
	if len(symbols) > 1 {
		return Symbol{}, &AmbiguousError{name, symbols}
	}
	return symbols[0], nil
}

// ResolveAll is [Snapshot.Resolve] that accepts several symbols where a name means
// them all: the overloads of a function, or what lies in PATH:FIRST-LAST.
func (s *Snapshot) ResolveAll(name string) ([]Symbol, error) {
	if name = strings.TrimSpace(name); len(name) > MaxNameSize {
		return nil, fmt.Errorf("the name is longer than the limit of %d bytes", MaxNameSize)
	}
	file := strings.TrimPrefix(name, "./")
	if f := s.file(file); f != nil {
		return []Symbol{f.symbol(lang.FileDef)}, nil
	}
	if file, lines, ok := location.Split(file); ok {
		return s.symbolsOn(file, lines)
	}
	candidates := s.Named(name)
	if len(candidates) == 0 {
		candidates = s.filesLike(file)
	}
	if len(candidates) == 0 {
		candidates = s.inherited(name)
	}
	if len(candidates) == 0 || strings.Contains(name, "/") || strings.HasPrefix(name, ".") {
		file, _, _ = strings.Cut(file, ":")
		if err := s.checkPath(cmp.Or(file, name)); err != nil {
			return nil, err
		}
	}
	if len(candidates) == 0 {
		return nil, &NotFoundError{Name: name, Similar: s.similar(name), hint: s.SubprojectHint()}
	}
	first := candidates[0]
	if slices.ContainsFunc(candidates, func(c Symbol) bool { return c.Path != first.Path || c.Qualified != first.Qualified }) {
		s.sortByImportance(candidates)
		return nil, &AmbiguousError{name, candidates}
	}
	return candidates, nil
}

// inherited returns what Type.member means where only a base of the type has that member.
func (s *Snapshot) inherited(name string) (members []Symbol) {
	dot := strings.LastIndexByte(name, '.')
	if dot <= 0 {
		return nil
	}
	seen := map[SymbolID]bool{}
	for level := s.Named(name[:dot]); len(level) > 0 && len(members) == 0; {
		var bases []Symbol
		for _, owner := range level {
			for _, e := range s.Uses(owner.ID) {
				if e.Kind == Extends && !seen[e.To] {
					seen[e.To], bases = true, append(bases, s.Symbol(e.To))
					members = append(members, slices.DeleteFunc(s.Members(e.To), func(m Symbol) bool { return m.Name != name[dot+1:] })...)
				}
			}
		}
		level = bases
	}
	return members
}

// Named returns the symbols that a name, qualified or not, means. Of spellings
// that differ in case or underscores, it returns only the closest. A type hides
// its constructors and the tests titled after it, any other name hides a function's
// local one, and orders.Config hides a member such as orders.Service.Config.
func (s *Snapshot) Named(name string) (named []Symbol) {
	q := parseName(name)
	best := noMatch
	for f, id := range s.possiblyNamed(q.name) {
		def := &f.facts.Defs[id]
		m := q.matchName(f.facts.Text(def.Name))
		if m < sameKey || !q.allows(f) || !q.matchesQualifiers(f, id) {
			continue
		}
		for _, preferred := range [...]bool{
			def.Kind != lang.Constructor && def.Kind != lang.Test, !def.Is(lang.Nested), q.namesOwner(f, def), q.namesPackage(f),
		} {
			if m *= 2; preferred {
				m++
			}
		}
		if m > best {
			best, named = m, named[:0]
		}
		if m == best {
			named = append(named, f.symbol(id))
		}
	}
	return named
}

// Find returns up to limit symbols whose names resemble a query: equal names
// first, then those that start with it or hold all its words, each by importance.
// A Chinese word finds its English too.
func (s *Snapshot) Find(query string, limit int) []Symbol {
	type hit struct {
		file  *file
		def   lang.DefID
		match match
	}
	var hits []hit
	q := parseName(query)
	words := wordsToFind(q.name)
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
