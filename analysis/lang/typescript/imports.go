package typescript

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

// A mapping sends the imports that match a pattern, with at most one *, to paths in the project.
type mapping struct {
	scope   string // the folder whose files it serves
	pattern string
	targets []string
}

// mappings are ordered by precedence.
type mappings []mapping

// Imports reads tsconfig and jsconfig files and each package.json. Every package
// in the tree counts as a member of one workspace.
func (Language) Imports(project lang.Project) lang.Imports {
	var configs, packages mappings
	packageDirs := map[string]string{}
	for _, file := range project.Paths {
		if path.Base(file) == "package.json" {
			var manifest packageManifest
			readJSON(project, file, &manifest)
			packages = append(packages, manifest.mappings(path.Dir(file))...)
			packageDirs[manifest.Name] = path.Dir(file)
		}
	}
	for _, file := range project.Paths {
		if name := path.Base(file); strings.HasSuffix(name, ".json") && (strings.HasPrefix(name, "tsconfig") || name == "jsconfig.json") {
			configs = append(configs, readConfig(project, packageDirs, file, 0).mappings(path.Dir(file))...)
		}
	}
	for _, list := range []mappings{configs, packages} {
		slices.SortStableFunc(list, func(a, b mapping) int {
			return cmp.Or(len(b.scope)-len(a.scope), specificity(b.pattern)-specificity(a.pattern))
		})
	}
	return append(configs, packages...)
}

func specificity(pattern string) int {
	if star := strings.IndexByte(pattern, '*'); star >= 0 {
		return star
	}
	return 1 << 20
}

// readJSON leaves what it cannot read unset: a broken manifest costs its own rules only.
func readJSON(project lang.Project, file string, into any) bool {
	text, ok := project.Read(file)
	if standard, err := hujson.Standardize([]byte(text)); err == nil {
		_ = json.Unmarshal(standard, into)
	}
	return ok
}

func (all mappings) Fingerprint() string { return fmt.Sprint([]mapping(all)) }

func (all mappings) Candidates(from, spec string) []string {
	spec, _, _ = strings.Cut(spec, "?")
	if strings.HasPrefix(spec, ".") {
		return appendModule(nil, path.Join(path.Dir(from), spec))
	}
	var candidates []string
	for _, m := range all {
		if m.scope != "." && !strings.HasPrefix(from, m.scope+"/") {
			continue
		}
		prefix, suffix, wild := strings.Cut(m.pattern, "*")
		middle, hasPrefix := strings.CutPrefix(spec, prefix)
		middle, hasSuffix := strings.CutSuffix(middle, suffix)
		if hasPrefix && hasSuffix && (wild || middle == "") {
			for _, target := range m.targets {
				candidates = appendModule(candidates, path.Clean(strings.ReplaceAll(target, "*", middle)))
			}
		}
	}
	return candidates
}

func appendModule(candidates []string, file string) []string {
	return append(candidates, withoutExtension(file), path.Join(file, "index"))
}

// A config holds the options of a tsconfig.json that bear on imports, with paths from the project's root.
type config struct {
	baseURL  string
	paths    map[string][]string
	pathsDir string
}

// maxExtends ends a cycle of configs.
const maxExtends = 8

func readConfig(project lang.Project, packageDirs map[string]string, file string, depth int) (c config) {
	var raw struct {
		Extends         any
		CompilerOptions struct {
			BaseURL *string
			Paths   map[string][]string
		}
	}
	if depth > maxExtends || !readJSON(project, file, &raw) && !readJSON(project, file+".json", &raw) {
		return c
	}
	for _, parent := range stringsIn(raw.Extends) {
		inherited := readConfig(project, packageDirs, extendedFile(packageDirs, path.Dir(file), parent), depth+1)
		if c.baseURL = cmp.Or(inherited.baseURL, c.baseURL); inherited.paths != nil {
			c.paths, c.pathsDir = inherited.paths, inherited.pathsDir
		}
	}
	if base := raw.CompilerOptions.BaseURL; base != nil {
		c.baseURL = path.Join(path.Dir(file), *base)
	}
	if raw.CompilerOptions.Paths != nil {
		c.paths, c.pathsDir = raw.CompilerOptions.Paths, path.Dir(file)
	}
	return c
}

func extendedFile(packageDirs map[string]string, dir, spec string) string {
	for name := spec; !strings.HasPrefix(spec, ".") && name != "." && name != "/"; name = path.Dir(name) {
		if packageDir, ok := packageDirs[name]; ok {
			return path.Join(packageDir, cmp.Or(spec[len(name):], "tsconfig.json"))
		}
	}
	return path.Join(dir, spec)
}

func (c config) mappings(scope string) (all mappings) {
	for _, pattern := range slices.Sorted(maps.Keys(c.paths)) {
		all = append(all, mapping{scope, pattern, under(cmp.Or(c.baseURL, c.pathsDir), c.paths[pattern])})
	}
	if c.baseURL != "" {
		all = append(all, mapping{scope, "*", []string{path.Join(c.baseURL, "*")}})
	}
	return all
}

func under(dir string, files []string) []string {
	paths := make([]string, len(files))
	for i, file := range files {
		paths[i] = path.Join(dir, file)
	}
	return paths
}

type packageManifest struct {
	Name, Source, Types, Module, Main string
	Exports                           any
	Imports                           map[string]any
}

func (p packageManifest) mappings(dir string) (all mappings) {
	for _, pattern := range slices.Sorted(maps.Keys(p.Imports)) {
		all = append(all, mapping{dir, pattern, under(dir, withSources(stringsIn(p.Imports[pattern])))})
	}
	if p.Name == "" {
		return all
	}
	main := []string{p.Source, p.Types, p.Module, p.Main, "src/index", "index"}
	subpaths, _ := p.Exports.(map[string]any)
	keys := slices.Sorted(maps.Keys(subpaths))
	if len(keys) == 0 || !strings.HasPrefix(keys[0], ".") {
		main, keys = append(stringsIn(p.Exports), main...), nil
	}
	for _, key := range keys {
		all = append(all, mapping{".", p.Name + strings.TrimPrefix(key, "."), under(dir, withSources(stringsIn(subpaths[key])))})
	}
	return append(all,
		mapping{".", p.Name, under(dir, withSources(main))},
		mapping{".", p.Name + "/*", under(dir, []string{"*", "src/*"})})
}

// withSources puts before each built file the source that it was presumably built from.
func withSources(files []string) (all []string) {
	for _, file := range files {
		rest := strings.TrimPrefix(file, "./")
		for {
			folder, inner, ok := strings.Cut(rest, "/")
			if !ok || !slices.Contains([]string{"dist", "build", "lib", "out", "esm", "cjs", "es", "types"}, folder) {
				break
			}
			rest, all = inner, append(all, "src/"+inner)
		}
		if file != "" {
			all = append(all, file)
		}
	}
	return all
}

// stringsIn returns the strings in a JSON value, such as all conditions of an export.
func stringsIn(value any) (all []string) {
	switch value := value.(type) {
	case string:
		return []string{value}
	case []any:
		for _, item := range value {
			all = append(all, stringsIn(item)...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			all = append(all, stringsIn(value[key])...)
		}
	}
	return all
}
