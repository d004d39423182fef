package analysis

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis/internal/link"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
	"github.com/ctx-lsp/ctx-lsp/internal/termtext"
)

// A Module is the source files of one folder.
type Module struct {
	Path      string // "." for the root
	Package   string // the name that its files declare, where the language has one
	Languages []string
	Files     []string
	Lines     int
	Test      bool // all its files are tests
	// Importance is that of its symbols together, from 0 to 1 for the most important module.
	Importance float64
	// Version changes with the names and texts of its files, and with nothing else.
	Version string
	// Fresh is false if the last update left some of its links for later, as
	// [Options.PropagationDepth] allows. They are made before any answer needs them.
	Fresh bool
	// Dependencies and Dependents list the most uses first. Only a module of
	// tests alone depends on what its tests use.
	Dependencies, Dependents []ModuleLink
}

// A ModuleLink counts the certain edges between a module and another.
type ModuleLink struct {
	Path string `json:"path"`
	Uses int    `json:"uses"`
}

// Modules returns the modules, most important first.
func (s *Snapshot) Modules() []Module {
	modules, moduleOf := s.groupFiles()
	s.linkModules(modules, moduleOf)
	scores, highest := s.importance(), 0.0
	for i, f := range s.files {
		if f.Language == nil {
			continue
		}
		module := &modules[moduleOf[i]]
		for _, id := range f.IDs {
			module.Importance += float64(scores[id])
		}
		highest = max(highest, module.Importance)
	}
	for i := range modules {
		modules[i].Importance /= cmp.Or(highest, 1)
	}
	slices.SortFunc(modules, func(a, b Module) int {
		return cmp.Or(cmp.Compare(b.Importance, a.Importance), strings.Compare(a.Path, b.Path))
	})
	return modules
}

// groupFiles returns the modules, and for each source file the position of its own.
func (s *Snapshot) groupFiles() (modules []Module, moduleOf []int) {
	moduleOf = make([]int, len(s.files))
	position, made := map[string]int{}, s.linksSoFar()
	var versions []lang.Key
	for i, f := range s.files {
		if f.Language == nil {
			continue
		}
		dir := path.Dir(f.Path)
		at, ok := position[dir]
		if !ok {
			at, position[dir] = len(modules), len(modules)
			modules, versions = append(modules, Module{Path: dir, Test: true, Fresh: true}), append(versions, 0)
		}
		m := &modules[at]
		if m.Package == "" || m.Test && !f.test {
			m.Package = f.facts.Text(f.facts.Package)
		}
		if name := f.Language.Name(); !slices.Contains(m.Languages, name) {
			m.Languages = append(m.Languages, name)
		}
		m.Files, m.Lines = append(m.Files, f.Path), m.Lines+len(f.facts.Lines)
		m.Test, m.Fresh = m.Test && f.test, m.Fresh && made[i] != nil
		moduleOf[i], versions[at] = at, versions[at].Child(f.blob.Key.Lo)
	}
	for i, version := range versions {
		modules[i].Version = fmt.Sprintf("%016x", uint64(version))
	}
	return modules, moduleOf
}

func (s *Snapshot) linkModules(modules []Module, moduleOf []int) {
	type pair struct{ from, to int }
	uses, places := map[pair]int{}, s.places()
	for i, l := range s.allLinks() {
		from := moduleOf[i]
		if f := s.files[i]; f.Language == nil || f.test && !modules[from].Test {
			continue
		}
		for _, e := range l.Edges {
			if e.Kind == link.Unresolved || e.Guessed {
				continue
			}
			if to := moduleOf[places[e.To].file]; to != from {
				uses[pair{from, to}]++
			}
		}
	}
	for p, count := range uses {
		from, to := &modules[p.from], &modules[p.to]
		from.Dependencies = append(from.Dependencies, ModuleLink{to.Path, count})
		to.Dependents = append(to.Dependents, ModuleLink{from.Path, count})
	}
	mostFirst := func(a, b ModuleLink) int { return cmp.Or(b.Uses-a.Uses, strings.Compare(a.Path, b.Path)) }
	for _, m := range modules {
		slices.SortFunc(m.Dependencies, mostFirst)
		slices.SortFunc(m.Dependents, mostFirst)
	}
}

// Interface returns the public symbols of a module of this snapshot, most important first.
func (s *Snapshot) Interface(module Module) (public []SymbolID) {
	for _, path := range module.Files {
		at, _ := s.fileIndex(path)
		f := s.files[at]
		for id := range f.visible() {
			if id != lang.FileDef && f.isPublic(id) {
				public = append(public, f.IDs[id])
			}
		}
	}
	scores := s.importance()
	slices.SortStableFunc(public, func(a, b SymbolID) int { return cmp.Compare(scores[b], scores[a]) })
	return public
}

// Summary returns the first sentence of a module's own doc comment, if it has one.
func (s *Snapshot) Summary(module Module) (string, error) {
	for _, file := range module.Files {
		f := s.file(file)
		stem, _, _ := strings.Cut(path.Base(file), ".")
		speaksForModule := stem == "__init__" || stem == "package-info" || stem == "index"
		if f.test || !speaksForModule && module.Package == "" {
			continue
		}
		doc, err := s.Doc(f.IDs[lang.FileDef])
		if err != nil {
			return "", err
		}
		if doc != "" && (speaksForModule || strings.HasPrefix(doc, "Package ") || strings.HasPrefix(doc, "Command ")) {
			return firstSentence(doc), nil
		}
	}
	return "", nil
}

func firstSentence(doc string) string {
	const longest = 160
	paragraph, _, _ := strings.Cut(doc, "\n\n")
	sentence := strings.Join(strings.Fields(paragraph), " ")
	for _, stop := range []string{". ", "。"} {
		if end := strings.Index(sentence, stop); end >= 0 {
			sentence = strings.TrimSpace(sentence[:end+len(stop)])
		}
	}
	return termtext.Clip(sentence, longest)
}
