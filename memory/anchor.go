package memory

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/ctx-lsp/ctx-lsp/internal/lexicon"
	"github.com/ctx-lsp/ctx-lsp/internal/terms"
	"github.com/ctx-lsp/ctx-lsp/memory/internal/search"
	"github.com/ctx-lsp/ctx-lsp/memory/internal/speech"
)

// Code is what memory needs to know of a project's source, at one moment.
type Code interface {
	// Find returns the symbols that have exactly this name, which may be qualified: Place, Service.Place.
	Find(name string) []Symbol
	// Uses reports whether the code has a name that it does not define, such as a library's: sync.Pool.
	Uses(name string) bool
	// FindFiles returns the source files whose path is suffix, or ends in a slash and suffix.
	FindFiles(suffix string) []string
	// Symbols returns what a source file defines. It is not sure of a file with syntax errors.
	Symbols(path string) (symbols []Symbol, sure bool)
	// WithHash returns the symbols that have a body with this hash.
	WithHash(hash uint64) []Symbol
	// Source returns a symbol's text.
	Source(symbol Symbol) (string, error)
}

// Symbol is a definition in the code or, without a Name, a file.
type Symbol struct {
	// Path is relative to the project's root, with forward slashes.
	Path string
	// Name tells it from the others in its file: Service.Place.
	Name string
	// Hash changes with its body, and should not with its name.
	Hash uint64
}

func (s Symbol) isAt(other Symbol) bool { return s.Path == other.Path && s.Name == other.Name }

// AnchorState says what has become of the code that a memory is about.
type AnchorState string

// The states of an anchor.
const (
	Intact    AnchorState = ""
	Rewritten AnchorState = "rewritten"
	Deleted   AnchorState = "deleted"
)

// Anchor ties a memory to a symbol, a file or a folder.
type Anchor struct {
	Path   string      `json:"path"`
	Symbol string      `json:"symbol,omitempty"`
	State  AnchorState `json:"state,omitempty"`
	// Was is the name that it had when the memory was made, if that has changed.
	Was string `json:"was,omitempty"`
	// Hash is the symbol's when it was last seen, or that of one in the file.
	Hash uint64 `json:"hash,omitempty,string"`
	// Sketch sums up the code as it was when the memory was made or confirmed.
	Sketch []byte `json:"sketch,omitempty"`
	// Lookalikes existed beside it then, so it cannot have turned into one of them.
	Lookalikes []string `json:"lookalikes,omitempty"`
}

// Name returns the symbol, or else the path.
func (a Anchor) Name() string { return cmp.Or(a.Symbol, a.Path) }

// String returns path#symbol, or the path alone.
func (a Anchor) String() string { return strings.TrimSuffix(a.Path+"#"+a.Symbol, "#") }

// The index finds anchored memories by three sorts of key.
func (a Anchor) key() string       { return "&" + a.String() }
func withinKey(path string) string { return "*" + path }
func (a Anchor) watchKey() string {
	return watchPrefix + strings.Join([]string{a.Path, a.Symbol, strconv.FormatUint(a.Hash, 36), string(a.State)}, "\x00")
}

const watchPrefix = "!"

func (m Memory) hasAnchor(anchor Anchor) bool {
	return slices.ContainsFunc(m.Anchors, func(own Anchor) bool { return own.key() == anchor.key() })
}

const (
	maxAnchors = 12
	// A name that more symbols have than this says too little to anchor by.
	maxNamesakes = 3
)

// anchorer serves one operation, and asks for the code only if it comes to need it.
type anchorer struct {
	code    func() Code
	root    string
	symbols map[string][]Symbol
	// unsure holds the files that could not be read in full. Nothing is concluded from them.
	unsure map[string]bool
	// An import may name the same code thousands of times.
	found     map[string][]Symbol
	described map[[2]string]Anchor
	sketches  map[Symbol][]byte
}

func (b *Bank) anchorer(ctx context.Context) *anchorer {
	a := &anchorer{
		root: b.options.Root, symbols: map[string][]Symbol{}, unsure: map[string]bool{},
		found: map[string][]Symbol{}, described: map[[2]string]Anchor{}, sketches: map[Symbol][]byte{},
	}
	a.code = sync.OnceValue(func() Code {
		if b.options.Code == nil {
			return nil
		}
		code, err := b.options.Code(ctx)
		if err != nil {
			b.options.Warn(fmt.Errorf("memories were not checked against the code: %w", err))
			return nil
		}
		return code
	})
	return a
}

func cached[K comparable, V any](cache map[K]V, key K, compute func() V) V {
	value, known := cache[key]
	if !known {
		value = compute()
		cache[key] = value
	}
	return value
}

// anchor ties m to about, to the code names in its text, and to those of hints that name just one symbol.
func (a *anchorer) anchor(m *Memory, about []Symbol, hints []string) {
	given := about
	about = slices.Clone(about)
	names := search.CodeNames(m.Text)
	for _, name := range names[:min(len(names), 4*maxAnchors)] {
		found := a.find(name)
		// A symbol that was given says which of its namesakes the text means.
		isSettled := slices.ContainsFunc(given, func(meant Symbol) bool { return slices.ContainsFunc(found, meant.isAt) })
		if len(found) <= maxNamesakes && !isSettled {
			about = append(about, found...)
		}
		if len(found) == 0 && m.Source == Agent && a.code() != nil && !search.IsPath(name) && !a.code().Uses(name) {
			m.UnknownSymbols = append(m.UnknownSymbols, name)
		}
	}
	for _, hint := range hints {
		if found := a.find(hint); len(found) == 1 && !slices.ContainsFunc(names, func(name string) bool { return strings.Contains(name, hint) }) {
			about = append(about, found...)
		}
	}
	for _, symbol := range about {
		if !m.hasAnchor(Anchor{Path: symbol.Path, Symbol: symbol.Name}) && len(m.Anchors) < maxAnchors {
			m.Anchors = append(m.Anchors, a.describe(symbol.Path, symbol.Name))
		}
	}
}

func (a *anchorer) find(name string) []Symbol {
	return cached(a.found, name, func() []Symbol { return a.search(name) })
}

func (a *anchorer) search(name string) []Symbol {
	if search.IsPath(name) && a.exists(strings.TrimSuffix(name, "/")) {
		return []Symbol{{Path: strings.TrimSuffix(name, "/")}}
	}
	if a.code() == nil {
		return nil
	}
	if !search.IsPath(name) {
		return a.code().Find(strings.ReplaceAll(name, "::", "."))
	}
	var files []Symbol
	for _, path := range a.code().FindFiles(name) {
		files = append(files, Symbol{Path: path})
	}
	return files
}

// properNames returns the plain words of text that may be symbols, by their
// capital in English or their script in Chinese: "Place must stay idempotent".
func properNames(text string) []string {
	var names []string
	for _, sentence := range speech.Sentences(speech.Clip(text, 1<<10)) {
		words := slices.Collect(terms.Words(sentence))
		for i, word := range words {
			next := ""
			if i+1 < len(words) {
				next = words[i+1]
			}
			isSubject := slices.Contains([]string{"must", "should", "is", "may", "can", "cannot", "never", "always", "only", "returns", "stays"}, next)
			capital := terms.IsCapitalised(word) && word != strings.ToUpper(word) && (i > 0 || isSubject)
			if terms.IsCJK(word) || len(word) < 3 || !capital && !terms.IsCJK(next) {
				continue
			}
			defined := lexicon.Define(strings.ToLower(word))
			isProduct := len(defined.Concepts) > 0 && lexicon.Lookup(defined.Concepts[0]).Named
			if defined.Class != lexicon.Stop && !isProduct {
				names = appendNew(names, word)
			}
		}
	}
	return names
}

// describe records the code at a place as it is now.
func (a *anchorer) describe(path, name string) Anchor {
	return cached(a.described, [2]string{path, name}, func() Anchor {
		anchor := Anchor{Path: path, Symbol: name}
		symbol, ok := a.lookup(path, name)
		if !ok || a.code() == nil {
			return anchor
		}
		anchor.Hash, anchor.Sketch = symbol.Hash, a.sketch(symbol)
		for _, other := range a.successors(anchor) {
			anchor.Lookalikes = append(anchor.Lookalikes, Anchor{Path: other.Path, Symbol: other.Name}.String())
		}
		return anchor
	})
}

// renew takes the code as it is now for what the anchors mean, and lets go of the deleted.
func (a *anchorer) renew(anchors []Anchor) []Anchor {
	var renewed []Anchor
	for _, anchor := range anchors {
		if anchor.State == Rewritten && a.code() != nil {
			was := anchor.Was
			anchor = a.describe(anchor.Path, anchor.Symbol)
			anchor.Was = was
		}
		if anchor.State != Deleted {
			renewed = append(renewed, anchor)
		}
	}
	return renewed
}

// lookup returns the symbol at a place. For a file, Hash is that of a symbol in it.
func (a *anchorer) lookup(path, name string) (Symbol, bool) {
	symbols := a.symbolsIn(path)
	if name == "" {
		file := Symbol{Path: path}
		for _, symbol := range symbols {
			file.Hash = max(file.Hash, symbol.Hash)
		}
		return file, len(symbols) > 0 || a.exists(path)
	}
	at := slices.IndexFunc(symbols, func(symbol Symbol) bool { return symbol.Name == name })
	if at < 0 {
		return Symbol{}, false
	}
	return symbols[at], true
}

func (a *anchorer) symbolsIn(path string) []Symbol {
	symbols, cached := a.symbols[path]
	if !cached && a.code() != nil {
		var sure bool
		symbols, sure = a.code().Symbols(path)
		a.symbols[path], a.unsure[path] = symbols, !sure
	}
	return symbols
}

func (a *anchorer) exists(path string) bool {
	root, err := os.OpenRoot(a.root)
	if err != nil {
		return false
	}
	defer root.Close()
	_, err = root.Lstat(path)
	return err == nil
}
