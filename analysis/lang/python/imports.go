package python

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

// layout says where absolute imports start.
type layout struct {
	roots    []string
	packages map[string]bool // the folders with an __init__.py
	// ownName is what the project imports itself as, if its root is a package.
	ownName string
}

// Imports takes as roots the project's own, each folder with packaging metadata,
// their src folders, and each folder that holds a top-level package.
func (Language) Imports(project lang.Project) lang.Imports {
	l := &layout{roots: []string{"", "src"}, packages: map[string]bool{}}
	for _, file := range project.Paths {
		switch dir := folderOf(file); path.Base(file) {
		case "__init__.py", "__init__.pyi":
			l.packages[dir] = true
		case "pyproject.toml", "setup.py", "setup.cfg", "manage.py":
			l.roots = append(l.roots, dir, path.Join(dir, "src"))
		}
	}
	for dir := range l.packages {
		if dir == "" {
			l.ownName = project.Name
		} else if !l.insidePackage(folderOf(dir)) {
			l.roots = append(l.roots, folderOf(dir))
		}
	}
	slices.Sort(l.roots)
	l.roots = slices.Compact(l.roots)
	return l
}

func (l *layout) insidePackage(dir string) bool {
	for ; dir != ""; dir = folderOf(dir) {
		if l.packages[dir] {
			return true
		}
	}
	return false
}

func (l *layout) Fingerprint() string { return fmt.Sprint(*l) }

func (l *layout) Candidates(from, spec string) []string {
	if spec == conftest {
		return conftestCandidates(from)
	}
	dir := folderOf(from)
	module := strings.ReplaceAll(strings.TrimLeft(spec, "."), ".", "/")
	if dots := len(spec) - len(module); dots > 0 {
		for range dots - 1 {
			dir = folderOf(dir)
		}
		return []string{path.Join(dir, module)}
	}
	var candidates []string
	top, rest, _ := strings.Cut(module, "/")
	if top == l.ownName {
		candidates = append(candidates, rest)
	}
	// A script sees the files beside it. A module in a package does not, so its
	// "import json" is the standard library's even next to a json.py.
	if !l.packages[dir] && !l.insidePackage(dir) {
		candidates = append(candidates, path.Join(dir, module))
	}
	for _, root := range slices.Backward(l.roots) {
		if root == "" || strings.HasPrefix(from, root+"/") {
			candidates = append(candidates, path.Join(root, module))
		}
	}
	// Elsewhere in the tree only a package counts, as if it were installed.
	for _, root := range l.roots {
		if l.packages[path.Join(root, top)] && !strings.Contains("/"+root, "/test") || path.Base(root) == "src" {
			candidates = append(candidates, path.Join(root, module))
		}
	}
	return candidates
}

func (x *extractor) importStatement(n node) {
	from := n.Field("module_name")
	spec := dottedName(from)
	if from.Exists() {
		x.Refer(x.Import(spec), from.Span(), lang.ImportsIt)
	}
	for child := range n.Children() {
		if child.Kind() == "wildcard_import" {
			x.Open(x.Import(spec), "")
			x.Alias(lang.Wildcard, x.Import(spec))
		}
		if child.FieldName() != "name" {
			continue
		}
		name, local := child, ""
		if child.Kind() == "aliased_import" {
			name, local = child.Field("name"), child.Field("alias").Text()
		}
		var value lang.ExprID
		if from.Exists() {
			value = x.Member(x.Import(spec), name.Text(), lang.WantAny)
		} else {
			value = x.Import(dottedName(name))
		}
		x.Refer(value, name.Span(), lang.ImportsIt)
		if local == "" {
			if local = name.Child(0).Text(); !from.Exists() {
				value = x.Import(local)
			}
		}
		if x.inFunction() {
			x.Bind(local, lang.Binding{Value: value, Refers: true})
		} else {
			id := x.Alias(local, value)
			x.Def(id).Flags |= x.conditional
		}
	}
}

func dottedName(n node) string { return strings.Join(strings.Fields(n.Text()), "") }
