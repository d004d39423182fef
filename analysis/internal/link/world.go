package link

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

// A File is a source file as the linker sees it. It never changes.
type File struct {
	Path     string
	Facts    *lang.Facts
	Language lang.Language
	IDs      []SymbolID // one for each definition; nil in the prelude

	home atomic.Uint64 // a namespaceID, set when it first joins a world; two can be made at once
}

// Namespace returns the name of the namespace that holds the file's definitions.
func (f *File) Namespace() string {
	if f.isPrelude() {
		return lang.PreludeNamespace
	}
	return f.Language.Namespace(f.Path, f.Facts.Text(f.Facts.Package))
}

func (f *File) isPrelude() bool { return f.IDs == nil }

// A World is the set of files that names are resolved in. It is safe for concurrent use.
type World struct {
	imports    map[lang.Language]lang.Imports
	namespaces map[namespaceID]*namespace
}

type namespaceID uint64

func idOf(language lang.Language, name string) namespaceID {
	return namespaceID(lang.Key(lang.HashName(language.Name())).Child(lang.HashName(name)))
}

// A namespace indexes its definitions when first asked, so that linking one
// file does not pay for the whole project.
type namespace struct {
	id    namespaceID
	name  string
	files []*File

	once sync.Once
	defs map[lang.Key][]symbol
}

// A symbol is a definition in a file.
type symbol struct {
	file *File
	id   lang.DefID
}

func (s symbol) def() *lang.Def { return &s.file.Facts.Defs[s.id] }
func (s symbol) name() string   { return s.file.Facts.Text(s.def().Name) }

// NewWorld joins files, which are sorted by path. What it can, it takes over
// from an earlier world, which may be nil.
func NewWorld(files []*File, imports map[lang.Language]lang.Imports, earlier *World) *World {
	w := &World{imports, map[namespaceID]*namespace{}}
	for _, file := range files {
		space := w.home(file)
		if space == nil {
			space = w.ensure(file.Language, file.Namespace())
			file.home.Store(uint64(space.id))
		}
		space.files = append(space.files, file)
	}
	for id, space := range w.namespaces {
		if earlier != nil && earlier.namespaces[id] != nil && slices.Equal(earlier.namespaces[id].files, space.files) {
			w.namespaces[id] = earlier.namespaces[id]
		}
	}
	return w
}

func (w *World) home(file *File) *namespace { return w.namespaces[namespaceID(file.home.Load())] }

// Replacing returns the world with a new version of a file, or nil if that belongs to another namespace.
func (w *World) Replacing(before, after *File) *World {
	space := w.home(before)
	if after.Namespace() != space.name {
		return nil
	}
	after.home.Store(uint64(space.id))
	files := slices.Clone(space.files)
	files[slices.Index(files, before)] = after
	next := &World{w.imports, maps.Clone(w.namespaces)}
	next.namespaces[space.id] = &namespace{id: space.id, name: space.name, files: files}
	return next
}

func (w *World) ensure(language lang.Language, name string) *namespace {
	id := idOf(language, name)
	if w.namespaces[id] == nil {
		w.namespaces[id] = &namespace{id: id, name: name}
		if parent, ok := parentNamespace(language, name); ok {
			w.ensure(language, parent)
		}
	}
	return w.namespaces[id]
}

// parentNamespace returns the namespace that exists because this one does.
func parentNamespace(language lang.Language, name string) (string, bool) {
	return name[:max(strings.LastIndexByte(name, '/'), 0)], name != "" && language.Traits().Submodules
}

func (n *namespace) lookup(key lang.Key) []symbol {
	n.once.Do(n.index)
	return n.defs[key]
}

func (n *namespace) index() {
	count := 0
	for _, file := range n.files {
		count += len(file.Facts.Defs)
	}
	n.defs = make(map[lang.Key][]symbol, count)
	all := make([]symbol, 0, count)
	for _, file := range n.files {
		for id := range file.Facts.Defs {
			all = append(all, symbol{file, lang.DefID(id)})
			last, key := len(all)-1, file.Facts.Defs[id].Key
			if namesakes := n.defs[key]; namesakes != nil {
				n.defs[key] = append(namesakes, all[last])
			} else {
				n.defs[key] = all[last : last+1 : last+1]
			}
		}
	}
}

var preludes sync.Map // lang.Language to *namespace

func preludeOf(language lang.Language) *namespace {
	if space, ok := preludes.Load(language); ok {
		return space.(*namespace)
	}
	space := &namespace{name: lang.PreludeNamespace}
	if prelude := language.Traits().Prelude; prelude != nil {
		space.files = []*File{{Facts: prelude(), Language: language}}
	}
	stored, _ := preludes.LoadOrStore(language, space)
	return stored.(*namespace)
}

// A Dependency is a question that linking a file asked: what has this key in
// this namespace? The links hold until one of the answers changes.
type Dependency uint32

// existence is the key that asks whether a namespace exists at all.
const existence lang.Key = 0

func dependency(space namespaceID, key lang.Key) Dependency {
	return Dependency(key.Child(uint64(space)))
}

// Changed lists the dependencies whose answers differ when one version of a
// file replaces another. Either may be nil.
func Changed(before, after *File) []Dependency {
	answers := [2]map[Dependency]uint64{before.answers(), after.answers()}
	var changed []Dependency
	for side, own := range answers {
		for question, answer := range own {
			if other, ok := answers[1-side][question]; !ok || side == 0 && other != answer {
				changed = append(changed, question)
			}
		}
	}
	return changed
}

func (f *File) answers() map[Dependency]uint64 {
	if f == nil {
		return nil
	}
	space := idOf(f.Language, f.Namespace())
	answers := make(map[Dependency]uint64, len(f.Facts.Defs))
	for i := range f.Facts.Defs {
		def := &f.Facts.Defs[i]
		question := dependency(space, def.Key)
		answers[question] = uint64(lang.Key(answers[question]).Child(uint64(def.DeclHash)<<32 | uint64(f.IDs[i])))
	}
	return answers
}

// ChangedNamespaces lists the dependencies on namespaces that only one of two worlds has.
func ChangedNamespaces(before, after *World) []Dependency {
	var changed []Dependency
	for _, pair := range [][2]*World{{before, after}, {after, before}} {
		for id := range pair[0].namespaces {
			if pair[1].namespaces[id] == nil {
				changed = append(changed, dependency(id, existence))
			}
		}
	}
	return changed
}

// nearest picks among definitions of one name in several files: the one that
// this build includes and that lies closest to the file being linked.
func nearest(namesakes []symbol, from *File) *File {
	closeness := func(s symbol) int {
		shared := 0
		for shared < min(len(from.Path), len(s.file.Path)) && from.Path[shared] == s.file.Path[shared] {
			shared++
		}
		if s.file == from {
			return 1 << 30
		}
		shared = strings.Count(from.Path[:shared], "/")
		if !s.file.Facts.OtherBuild {
			shared += 1 << 20
		}
		return shared
	}
	return slices.MaxFunc(namesakes, func(a, b symbol) int { return cmp.Compare(closeness(a), closeness(b)) }).file
}
