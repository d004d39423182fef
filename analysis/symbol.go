package analysis

import (
	"iter"
	"math"
	"path"
	"strings"
	"unicode"

	"github.com/ctx-lsp/ctx-lsp/analysis/internal/link"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

// A SymbolID names a symbol within a snapshot. Store a path and a name instead.
type SymbolID = link.SymbolID

// A Symbol is a definition, a section of a text file, or a file as a whole,
// which stands for the code outside its definitions.
type Symbol struct {
	ID        SymbolID
	Name      string
	Qualified string // with the types around it, as in Service.Place
	Kind      lang.Kind
	Path      string
	StartLine int // of its doc comment, if that comes first
	Line      int // of its name
	EndLine   int
	// Public means that it is part of its module's interface.
	Public    bool
	Test      bool // it lies in a test file
	Generated bool
	// DeclHash changes with what other code can depend on, such as its parameters.
	DeclHash uint32
	// BodyHash covers the text after its name, without white space. It survives a rename or a move.
	BodyHash uint32
}

// Module returns the path of the symbol's module.
func (s Symbol) Module() string { return path.Dir(s.Path) }

// A place is where a symbol's definition lies.
type place struct {
	file uint32
	def  lang.DefID
}

func (s *Snapshot) places() []place {
	return s.derived.places.get(func() []place {
		places := make([]place, s.idCount)
		for i, f := range s.files {
			for def, id := range f.IDs {
				places[id] = place{uint32(i), lang.DefID(def)}
			}
		}
		return places
	})
}

func (s *Snapshot) definition(id SymbolID) (*file, *lang.Def) {
	at := s.places()[id]
	f := s.files[at.file]
	return f, &f.facts.Defs[at.def]
}

// Symbol returns a symbol of this snapshot.
func (s *Snapshot) Symbol(id SymbolID) Symbol {
	at := s.places()[id]
	return s.files[at.file].symbol(at.def)
}

func (f *file) symbol(id lang.DefID) Symbol {
	def := &f.facts.Defs[id]
	return Symbol{
		ID: f.IDs[id], Name: f.name(id), Qualified: f.qualified(id), Kind: def.Kind, Path: f.Path,
		StartLine: f.facts.Line(def.Span.Start), Line: f.facts.Line(def.NameAt), EndLine: f.lastLine(def.Span),
		Public: f.isPublic(id), Test: f.test, Generated: f.generated, DeclHash: def.DeclHash, BodyHash: def.BodyHash,
	}
}

func (f *file) lastLine(span lang.Span) int { return f.facts.Line(max(span.End, span.Start+1) - 1) }

func (f *file) name(id lang.DefID) string {
	if id == lang.FileDef {
		return path.Base(f.Path)
	}
	return f.facts.Text(f.facts.Defs[id].Name)
}

func (f *file) ownerName(def *lang.Def) string { return f.facts.OwnerName(def) }

func (f *file) qualified(id lang.DefID) string {
	switch def := &f.facts.Defs[id]; {
	case def.Owner != 0:
		return f.facts.Text(def.Owner) + "." + f.name(id)
	case def.Parent == lang.FileDef:
		return f.name(id)
	case def.Kind == lang.Test && f.facts.Defs[def.Parent].Kind == lang.Test:
		return f.qualified(def.Parent) + " > " + f.name(id)
	default:
		return f.qualified(def.Parent) + "." + f.name(id)
	}
}

func (f *file) isPublic(id lang.DefID) bool {
	for ; id != lang.FileDef; id = f.facts.Defs[id].Parent {
		def := &f.facts.Defs[id]
		if !def.Is(lang.Public) || def.Is(lang.OfPrivateOwner) {
			return false
		}
	}
	return !f.test
}

// Symbols yields every symbol, by path and then as its file declares them.
func (s *Snapshot) Symbols() iter.Seq[Symbol] {
	return func(yield func(Symbol) bool) {
		for _, f := range s.files {
			for id := range f.visible() {
				if !yield(f.symbol(id)) {
					return
				}
			}
		}
	}
}

// WithBodyHash returns the symbols that have a BodyHash.
func (s *Snapshot) WithBodyHash(hash uint32) (symbols []Symbol) {
	for _, f := range s.files {
		for id, def := range f.visible() {
			if def.BodyHash == hash {
				symbols = append(symbols, f.symbol(id))
			}
		}
	}
	return symbols
}

func (f *file) visible() iter.Seq2[lang.DefID, *lang.Def] {
	return func(yield func(lang.DefID, *lang.Def) bool) {
		for id := range f.facts.Defs {
			if def := &f.facts.Defs[id]; !def.Is(lang.Hidden) && !yield(lang.DefID(id), def) {
				return
			}
		}
	}
}

// SymbolsIn returns the symbols of a file, the first of which is the file itself.
func (s *Snapshot) SymbolsIn(path string) []Symbol {
	if f := s.file(path); f != nil {
		return f.symbols()
	}
	return nil
}

func (f *file) symbols() (symbols []Symbol) {
	for id := range f.visible() {
		symbols = append(symbols, f.symbol(id))
	}
	return symbols
}

// A Mention is a symbol's name in the text of a file.
type Mention struct {
	Symbol
	Start, End int  // byte offsets
	Definition bool // it is defined here, and not used
	Guessed    bool
}

// SymbolAt returns the symbol whose name covers a byte offset of a file.
func (s *Snapshot) SymbolAt(path string, offset int) (Mention, bool) {
	at, ok := s.fileIndex(path)
	if !ok || s.files[at].Language == nil {
		return Mention{}, false
	}
	f := s.files[at]
	for id, def := range f.visible() {
		if start, end := int(def.NameAt), int(def.NameAt)+len(f.facts.Text(def.Name)); start <= offset && offset < end {
			return Mention{Symbol: f.symbol(id), Start: start, End: end, Definition: true}, true
		}
	}
	for _, e := range s.linksOf(at).Edges {
		if start, end := int(e.At), int(e.At)+int(e.Length); start <= offset && offset < end && e.Kind != link.Unresolved {
			return Mention{Symbol: s.Symbol(e.To), Start: start, End: end, Guessed: e.Guessed}, true
		}
	}
	return Mention{}, false
}

func (s *Snapshot) linksOf(file int) *links {
	if l := s.links[file]; l != nil {
		return l
	}
	return s.allLinks()[file]
}

// Enclosing returns the innermost symbol that covers a line, which may be the
// file itself. A field that is declared by assigning to it does not hide its method.
func (s *Snapshot) Enclosing(path string, line int) (Symbol, bool) {
	f := s.file(path)
	if f == nil || line < 1 || line > len(f.facts.Lines) {
		return Symbol{}, false
	}
	return f.symbol(f.enclosing(line)), true
}

func (f *file) enclosing(line int) lang.DefID {
	best, start, end := lang.FileDef, f.facts.Lines[line-1], uint32(math.MaxUint32)
	if line < len(f.facts.Lines) {
		end = f.facts.Lines[line]
	}
	for id, def := range f.visible() {
		if def.Span.Start >= end || max(def.Span.End, def.Span.Start+1) <= start {
			continue
		}
		around := &f.facts.Defs[best]
		if around.Span.Start <= def.Span.Start && def.Span.End <= around.Span.End && (def.Kind != lang.Field || !around.Kind.IsCallable()) {
			best = id
		}
	}
	return best
}

// Parent returns the type that a symbol is a member of.
func (s *Snapshot) Parent(id SymbolID) (Symbol, bool) {
	at := s.places()[id]
	f := s.files[at.file]
	if parent := f.facts.Defs[at.def].Parent; parent != lang.FileDef {
		return f.symbol(parent), true
	}
	for _, e := range s.linksOf(int(at.file)).typeEdges {
		if e.Kind == link.MemberOf && e.From == at.def {
			return s.Symbol(e.To), true
		}
	}
	return Symbol{}, false
}

// Members returns what a type holds, with the methods that are declared apart from it.
func (s *Snapshot) Members(id SymbolID) (members []Symbol) {
	at := s.places()[id]
	f := s.files[at.file]
	for member, def := range f.visible() {
		if def.Parent == at.def && member != lang.FileDef && def.Owner == 0 {
			members = append(members, f.symbol(member))
		}
	}
	for i, other := range s.files {
		if other.Language == f.Language && path.Dir(other.Path) == path.Dir(f.Path) {
			for _, e := range s.linksOf(i).typeEdges {
				if e.Kind == link.MemberOf && e.To == id {
					members = append(members, other.symbol(e.From))
				}
			}
		}
	}
	return members
}

// maxSignature keeps a variable's value or a long list of parameters from filling a page.
const maxSignature = 240

// Signature returns a symbol's declaration without its body, on one line.
func (s *Snapshot) Signature(id SymbolID) (string, error) {
	f, def := s.definition(id)
	if def.Kind == lang.File {
		return f.Path, nil
	}
	text, err := s.text(f)
	if err != nil {
		return "", err
	}
	end := min(def.Signature.End, def.Signature.Start+4*maxSignature)
	signature := strings.Join(strings.Fields(text[def.Signature.Start:end]), " ")
	signature = strings.ReplaceAll(strings.ReplaceAll(strings.ReplaceAll(signature, "( ", "("), ", )", ")"), " )", ")")
	if len(signature) > maxSignature || end < def.Signature.End {
		return strings.ToValidUTF8(signature[:min(len(signature), maxSignature)], "") + " …", nil
	}
	return quotable(strings.TrimRight(signature, " :;{=")), nil
}

// Doc returns a symbol's doc comment without its comment marks.
func (s *Snapshot) Doc(id SymbolID) (string, error) {
	f, def := s.definition(id)
	if def.Doc == (lang.Span{}) {
		return "", nil
	}
	text, err := s.text(f)
	if err != nil {
		return "", err
	}
	doc := strings.TrimSuffix(text[def.Doc.Start:def.Doc.End], "*/")
	if quoted := strings.TrimLeftFunc(doc, unicode.IsLetter); strings.HasPrefix(quoted, `"`) || strings.HasPrefix(quoted, "'") {
		doc = strings.Trim(quoted, quoted[:1])
	}
	var lines []string
	for line := range strings.Lines(doc) {
		lines = append(lines, strings.TrimSpace(strings.TrimLeft(strings.TrimSpace(line), "/*")))
	}
	doc = strings.TrimSpace(strings.Join(lines, "\n"))
	if (def.Kind == lang.File || f.facts.Line(def.Doc.Start) == 1) && isLicence(doc) {
		return "", nil
	}
	return quotable(doc), nil
}

// Source returns the whole lines of a symbol, with its doc comment.
func (s *Snapshot) Source(id SymbolID) (string, error) {
	symbol := s.Symbol(id)
	return s.Lines(symbol.Path, symbol.StartLine, symbol.EndLine)
}
