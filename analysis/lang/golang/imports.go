package golang

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

// A module maps an import path to a folder of the project.
type module struct {
	path, dir string
	scope     string // the folder whose files see it; "." for all
}

type modules []module

// Imports reads go.mod and go.work files. Every module in the tree counts as
// part of one workspace, which is what go.work and most replace lines say anyway.
func (Language) Imports(project lang.Project) lang.Imports {
	var all modules
	for _, file := range project.Paths {
		if name := path.Base(file); name == "go.mod" || name == "go.work" {
			text, _ := project.Read(file)
			all = append(all, readModules(file, []byte(text))...)
		}
	}
	slices.SortStableFunc(all, func(a, b module) int {
		return cmp.Or(len(b.path)-len(a.path), len(b.scope)-len(a.scope))
	})
	return all
}

func readModules(file string, text []byte) []module {
	dir := path.Dir(file)
	var found []module
	var replaces []*modfile.Replace
	if path.Base(file) == "go.work" {
		if work, err := modfile.ParseWork(file, text, nil); err == nil {
			replaces = work.Replace
		}
	} else {
		if name := modfile.ModulePath(text); name == "std" {
			found = append(found, module{"", dir, dir})
		} else if name != "" {
			found = append(found, module{name, dir, dir}, module{name, dir, "."})
		}
		if mod, err := modfile.Parse(file, text, nil); err == nil {
			replaces = mod.Replace
		}
	}
	for _, replace := range replaces {
		if modfile.IsDirectoryPath(replace.New.Path) {
			found = append(found, module{replace.Old.Path, path.Join(dir, replace.New.Path), dir})
		}
	}
	return found
}

func (all modules) Fingerprint() string { return fmt.Sprint([]module(all)) }

func (all modules) Candidates(from, spec string) []string {
	var dirs []string
	for _, m := range all {
		rest, inside := strings.CutPrefix(spec, m.path)
		inside = inside && (m.path == "" || rest == "" || rest[0] == '/')
		if inside && (m.scope == "." || strings.HasPrefix(from, m.scope+"/")) {
			dirs = append(dirs, path.Join(m.dir, rest))
		}
	}
	// Without modules, as under GOPATH, what follows host/owner/repository is a folder.
	if parts := strings.Split(spec, "/"); len(all) == 0 && len(parts) > 3 && strings.Contains(parts[0], ".") {
		dirs = append(dirs, path.Join(parts[3:]...))
	}
	return dirs
}

// assumedName returns the name that a package has by convention.
func assumedName(importPath string) string {
	name := path.Base(importPath)
	if len(name) > 1 && name[0] == 'v' && strings.Trim(name[1:], "0123456789") == "" && name != importPath {
		name = path.Base(path.Dir(importPath))
	}
	name = strings.TrimPrefix(name, "go-")
	if end := strings.IndexAny(name, ".-"); end >= 0 {
		return name[:end]
	}
	return name
}
