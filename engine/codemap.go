package engine

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

// WithIndexProgress reports how many of the new or changed files have been read
// while the code map is brought up to date. Calls do not overlap.
func WithIndexProgress(progress func(done, total int)) Option {
	return func(e *Engine) { e.progress = progress }
}

// Map returns the project's code map, which the engine closes.
func (e *Engine) Map() (*analysis.Map, error) {
	return e.codeMap.get(func() (*analysis.Map, error) {
		settings := e.config.Codemap
		options := analysis.Options{
			Languages:        slices.Concat(e.extensions.languages, enabledLanguages(settings.Languages)),
			Importance:       e.extensions.importance,
			Repository:       e.project.CommonDir,
			IgnoreFiles:      e.project.ExcludeFiles,
			PropagationDepth: settings.PropagationDepth,
			Progress:         e.progress,
		}
		if settings.PropagationDepth == 0 {
			options.PropagationDepth = -1 // to the library, zero is the default
		}
		if settings.Incremental {
			options.CacheDir = e.dirs.Cache
		}
		m, err := analysis.Open(e.Root(), options)
		if err == nil {
			e.onClose(m.Close)
		}
		return m, err
	})
}

func enabledLanguages(names []string) []lang.Language {
	return slices.DeleteFunc(analysis.Languages(), func(language lang.Language) bool {
		asJavaScript := language.Name() == "typescript" && slices.Contains(names, "javascript")
		return len(names) > 0 && !slices.Contains(names, language.Name()) && !asJavaScript
	})
}

// Snapshot returns the project's code as it is now.
func (e *Engine) Snapshot(ctx context.Context) (*analysis.Snapshot, error) {
	m, err := e.Map()
	if err != nil {
		return nil, err
	}
	e.followEditors(m)
	if !e.config.Codemap.Incremental {
		return m.Rebuild(ctx)
	}
	return m.Snapshot(ctx)
}

// Warm builds the map ahead of a server's first request. It leaves alone a folder
// that is no repository, since a server can be started in any, however large.
func (e *Engine) Warm(ctx context.Context) error {
	if e.project.GitDir == "" {
		return nil
	}
	_, err := e.Snapshot(ctx)
	return err
}

// withSnapshot runs query on a fresh snapshot, and again on another if a file
// changes before query has read it.
func withSnapshot[Result any](ctx context.Context, e *Engine, query func(*analysis.Snapshot) (Result, error)) (result Result, err error) {
	const attempts = 4
	for range attempts {
		var snap *analysis.Snapshot
		if snap, err = e.Snapshot(ctx); err != nil {
			break
		}
		if result, err = query(snap); !errors.Is(err, analysis.ErrChanged) {
			break
		}
	}
	return result, err
}

// withGuess is [withSnapshot] that first tries query on the latest snapshot, while the files are
// looked at. Query must change nothing until confirm has returned nil.
func withGuess[Result any](ctx context.Context, e *Engine, query func(snap *analysis.Snapshot, confirm func() error) (Result, error)) (Result, error) {
	if m, err := e.Map(); err == nil && e.config.Codemap.Incremental {
		e.followEditors(m)
		if guess, confirm := m.Guess(ctx); guess != nil {
			if result, err := query(guess, confirm); confirm() == nil && !errors.Is(err, analysis.ErrChanged) {
				return result, err
			}
		}
	}
	return withSnapshot(ctx, e, func(snap *analysis.Snapshot) (Result, error) { return query(snap, func() error { return nil }) })
}

// SymbolRef says which symbol is meant and where it is.
type SymbolRef struct {
	Name      string `json:"name"`
	Qualified string `json:"qualified"` // with the types around it, as in Service.Place
	Kind      string `json:"kind"`
	Path      string `json:"path"`
	Line      int    `json:"line"` // of its name
}

func symbolRef(s analysis.Symbol) SymbolRef {
	return SymbolRef{Name: s.Name, Qualified: s.Qualified, Kind: s.Kind.String(), Path: s.Path, Line: s.Line}
}

// Place returns PATH:LINE, which every request accepts as a symbol's name.
func (r SymbolRef) Place() string { return fmt.Sprintf("%s:%d", r.Path, r.Line) }

// resolveTargets is [analysis.Snapshot.ResolveAll] that also takes a folder, for the source files in and below it.
func resolveTargets(snap *analysis.Snapshot, name string) ([]analysis.Symbol, error) {
	if strings.Contains(name, "/") {
		if files := sourcesBelow(snap, name); len(files) > 0 {
			return files, nil
		}
		return snap.ResolveAll(name)
	}
	symbols, err := snap.ResolveAll(name)
	if _, ambiguous := errors.AsType[*analysis.AmbiguousError](err); err != nil && !ambiguous {
		if files := sourcesBelow(snap, name); len(files) > 0 {
			return files, nil
		}
	}
	return symbols, err
}

func sourcesBelow(snap *analysis.Snapshot, folder string) (files []analysis.Symbol) {
	folder = path.Clean(folder)
	for file := range snap.Files() {
		if file.Language != "" && isWithin(file.Path, folder) && file.Path != folder {
			files = append(files, snap.SymbolsIn(file.Path)[0])
		}
	}
	return files
}

// isWithin reports whether a path is a folder's own, or lies below it.
func isWithin(path, folder string) bool {
	rest, ok := strings.CutPrefix(path, folder)
	return folder == "." || ok && (rest == "" || rest[0] == '/')
}
