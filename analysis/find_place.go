package analysis

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis/internal/walk"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
	"github.com/ctx-lsp/ctx-lsp/internal/location"
	"github.com/ctx-lsp/ctx-lsp/internal/plural"
)

// ResolveFile returns the one file that a person means by its path, by the end of its
// path, or by an absolute path on another machine. Its errors are those of [Snapshot.Resolve].
func (s *Snapshot) ResolveFile(name string) (File, error) {
	name = strings.TrimPrefix(name, "./")
	if file, ok := s.File(name); ok {
		return file, nil
	}
	if err := s.checkPath(name); err != nil {
		return File{}, err
	}
	switch files := s.filesLike(name); len(files) {
	case 0:
		return File{}, &NotFoundError{Name: name, Similar: s.similarFile(name), hint: s.SubprojectHint()}
	case 1:
		return s.file(files[0].Path).describe(), nil
	default:
		return File{}, &AmbiguousError{name, files}
	}
}

// checkPath says why a path that exists names no file of the map.
func (s *Snapshot) checkPath(name string) error {
	if s.isSkipped(name) {
		return s.notInMap(name)
	}
	folder := strings.TrimSuffix(name, "/") + "/"
	if i, _ := s.fileIndex(folder); folder == "./" || i < len(s.files) && strings.HasPrefix(s.files[i].Path, folder) {
		return fmt.Errorf("%s is a folder; name a file in it, or outline it with `ctx-lsp map %[1]s`", folder)
	}
	return nil
}

// filesLike returns the files whose paths end in name, or the one with the longest path that an absolute name ends in.
func (s *Snapshot) filesLike(name string) (files []Symbol) {
	name = strings.ReplaceAll(name, `\`, "/")
	if path.IsAbs(name) || strings.Contains(name, ":/") {
		for rest, more := name, true; more; _, rest, more = strings.Cut(rest, "/") {
			// A file's name alone may well be a library's.
			if f := s.file(rest); f != nil && (strings.Contains(rest, "/") || strings.Contains(name, "/"+path.Base(s.root))) {
				return []Symbol{f.symbol(lang.FileDef)}
			}
		}
		return nil
	}
	for _, f := range s.files {
		if rest, ok := strings.CutSuffix(f.Path, name); ok && (rest == "" || strings.HasSuffix(rest, "/")) {
			files = append(files, f.symbol(lang.FileDef))
		}
	}
	return files
}

// symbolsOn returns the functions that some lines touch and the other definitions that
// they hold whole, or else the innermost symbol around the first line.
func (s *Snapshot) symbolsOn(name string, lines location.Lines) (symbols []Symbol, err error) {
	file, err := s.ResolveFile(name)
	if err != nil {
		return nil, err
	}
	around, ok := s.Enclosing(file.Path, lines.First)
	if !ok {
		return nil, fmt.Errorf("%s has %d lines, so there is no line %d", file.Path, file.Lines, lines.First)
	}
	if lines.First == 1 && lines.Last >= max(file.Lines, 2) && around.EndLine < file.Lines {
		return s.SymbolsIn(file.Path)[:1], nil
	}
	for line := lines.First; line <= min(lines.Last, file.Lines); line++ {
		symbol, _ := s.Enclosing(file.Path, line)
		held := lines.First <= symbol.Line && symbol.EndLine <= lines.Last
		if symbol.Kind != lang.File && (held || symbol.Kind.IsCallable()) {
			symbols, line = append(symbols, symbol), max(line, symbol.EndLine)
		}
	}
	if len(symbols) == 0 {
		return []Symbol{around}, nil
	}
	return symbols, nil
}

// SubprojectHint returns a sentence that names the repositories within the project,
// whose code the map leaves out, or "" if there are none. It explains an empty answer.
func (s *Snapshot) SubprojectHint() string {
	const named = 4
	var folders []string
	for _, skip := range s.skipped {
		if skip.Reason == walk.OtherProject {
			folders = append(folders, skip.Path)
		}
	}
	if len(folders) == 0 {
		return ""
	}
	count := plural.Of(len(folders), "nested git project")
	if slices.Sort(folders); len(folders) > named {
		folders = append(folders[:named], "…")
	}
	return fmt.Sprintf("The map leaves out %s (%s); go into one, or name it with --dir.", count, strings.Join(folders, ", "))
}
