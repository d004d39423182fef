package analysis

import (
	"path"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
	"github.com/ctx-lsp/ctx-lsp/internal/spelling"
)

// similar looks for the name, for a slip of the pen after a right qualifier,
// for the last part alone, and then for a slip anywhere.
func (s *Snapshot) similar(name string) []Symbol {
	const suggestions = 5
	q := parseName(name)
	if s.looksLikeFile(name) {
		if files := s.similarFile(name); len(files) > 0 || strings.Contains(name, "/") {
			return files
		}
	}
	found := s.Find(name, suggestions)
	if len(found) == 0 && len(q.qualifiers) > 0 {
		found = s.misspelled(q)
	}
	if len(found) == 0 {
		found = s.Find(q.name, suggestions)
	}
	if len(found) == 0 {
		found = s.misspelled(nameQuery{name: q.name})
	}
	return found[:min(len(found), suggestions)]
}

// looksLikeFile tells orders/tax.py from orders/tax.Rate.
func (s *Snapshot) looksLikeFile(name string) bool {
	return slices.ContainsFunc(s.files, func(f *file) bool { return path.Ext(f.Path) == path.Ext(name) && path.Ext(name) != "" })
}

// similarFile returns the files whose name is nearest to a wrong one, if any is near.
func (s *Snapshot) similarFile(name string) []Symbol {
	var names []string
	for _, f := range s.files {
		if path.Dir(f.Path) == path.Dir(name) || path.Dir(name) == "." || path.Base(f.Path) == path.Base(name) {
			names = append(names, path.Base(f.Path))
		}
	}
	nearest, ok := spelling.Nearest(path.Base(name), names)
	if !ok {
		return nil
	}
	if f := s.file(path.Join(path.Dir(name), nearest)); f != nil {
		return []Symbol{f.symbol(lang.FileDef)}
	}
	return s.filesLike(nearest)
}

// misspelled returns the symbols that have q's qualifiers and the name nearest to its own.
func (s *Snapshot) misspelled(q nameQuery) []Symbol {
	var names []string
	for _, f := range s.files {
		for id, def := range f.visible() {
			other := f.facts.Text(def.Name)
			alike := max(len(other)-len(q.name), len(q.name)-len(other)) <= 2 && sharesAnEnd(other, q.name)
			if f.Language != nil && alike && q.matchesQualifiers(f, id) {
				names = append(names, other)
			}
		}
	}
	nearest, ok := spelling.Nearest(q.name, names)
	if !ok {
		return nil
	}
	return s.Named(strings.Join(append(slices.Clone(q.qualifiers), nearest), "."))
}

func sharesAnEnd(a, b string) bool {
	return a != "" && b != "" && (lower(a[0]) == lower(b[0]) || lower(a[len(a)-1]) == lower(b[len(b)-1]))
}
