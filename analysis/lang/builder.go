package lang

import (
	"math"
	"slices"
	"strings"
	"sync"
)

// A Builder collects the facts of one file.
type Builder struct {
	facts   Facts
	text    string
	letters []byte
	nameIDs map[string]NameID
	exprIDs map[Expr]ExprID
	defIDs  map[Key]DefID
	nested  map[Key]uint64 // how many nested definitions would have each key

	current       DefID
	enclosingType ExprID
	scopes        scopes
}

// Builders are reused because growing their tables costs more than filling them.
var builders = sync.Pool{New: func() any {
	return &Builder{
		nameIDs: map[string]NameID{},
		exprIDs: map[Expr]ExprID{},
		defIDs:  map[Key]DefID{},
		nested:  map[Key]uint64{},
		scopes:  scopes{innermost: map[string]int{}},
	}
}}

// NewBuilder starts the facts of a file.
func NewBuilder(text string) *Builder {
	b := builders.Get().(*Builder)
	b.text = text
	b.intern("")
	b.facts.Exprs = append(b.facts.Exprs, Expr{})
	b.facts.Defs = append(b.facts.Defs, Def{Key: TopLevel, Span: Span{0, uint32(len(text))}, Kind: File, Flags: Public})
	return b
}

// Finish returns the facts. The builder must not be used afterwards.
func (b *Builder) Finish() *Facts {
	f := &b.facts
	facts := &Facts{
		Header: f.Header, Defs: drain(&f.Defs), Refs: drain(&f.Refs), Openings: drain(&f.Openings),
		Exprs: drain(&f.Exprs), Lists: drain(&f.Lists), Names: drain(&f.Names),
		Letters: string(b.letters), Lines: lineStarts(b.text),
	}
	hashDefs(facts, b.text)

	f.Header, b.text, b.letters, b.current, b.enclosingType = Header{}, "", b.letters[:0], FileDef, Unknown
	b.scopes.leave(0)
	const worthKeeping = 1 << 14 // clearing a table costs its capacity, for every later file
	if len(b.exprIDs)+len(b.nameIDs) < worthKeeping {
		clear(b.nameIDs)
		clear(b.exprIDs)
		clear(b.defIDs)
		clear(b.nested)
		builders.Put(b)
	}
	return facts
}

// MoveOffsets corrects all offsets so far, if they were taken from another text than the builder's.
func (b *Builder) MoveOffsets(move func(uint32) uint32) {
	for i := range b.facts.Defs {
		def := &b.facts.Defs[i]
		for _, offset := range []*uint32{&def.Span.Start, &def.Span.End, &def.Signature.Start, &def.Signature.End, &def.Doc.Start, &def.Doc.End, &def.NameAt} {
			*offset = move(*offset)
		}
	}
	b.facts.Damage = Span{move(b.facts.Damage.Start), move(b.facts.Damage.End)}
	b.Def(FileDef).Span.End = uint32(len(b.text))
	for i := range b.facts.Refs {
		b.facts.Refs[i].At = move(b.facts.Refs[i].At)
	}
}

func drain[T any](slice *[]T) []T {
	kept := slices.Clone(*slice)
	*slice = (*slice)[:0]
	return kept
}

func lineStarts(text string) []uint32 {
	starts := make([]uint32, 0, strings.Count(text, "\n")+1)
	offset := 0
	for line := range strings.Lines(text) {
		starts = append(starts, uint32(offset))
		offset += len(line)
	}
	if len(starts) == 0 {
		return append(starts, 0)
	}
	return starts
}

// Header returns the file's header, to be filled in.
func (b *Builder) Header() *Header { return &b.facts.Header }

// SetPackage records the package that the file declares.
func (b *Builder) SetPackage(name string) { b.facts.Package = b.intern(name) }

// A Decl is a definition as the source spells it.
type Decl struct {
	Name    string
	NameAt  uint32
	Kind    Kind
	Flags   Flags
	Span    Span   // without the doc comment
	Doc     Span   // may lie before the definition or within it
	BodyAt  uint32 // where the signature ends; zero if it is the whole definition
	Owner   string // the top-level type of a member that is declared outside it
	KeyName string // the name it is looked up by, if not Name
}

// Define adds a definition to the current one.
func (b *Builder) Define(d Decl) DefID { return b.DefineIn(b.current, d) }

// DefineIn adds a definition to another. What a function or a hidden
// definition holds is hidden, unless it is a test, or [Nested] where [Builder.CanNest].
func (b *Builder) DefineIn(parent DefID, d Decl) DefID {
	around := b.Def(parent)
	def := Def{
		Span: d.Span, Signature: d.Span, Doc: d.Doc, NameAt: d.NameAt, Name: b.intern(d.Name),
		Owner: b.intern(d.Owner), Parent: parent, Flags: d.Flags, Kind: d.Kind,
	}
	if d.BodyAt != 0 {
		def.Signature.End = d.BodyAt
	}
	if d.Doc != (Span{}) {
		def.Span.Start = min(def.Span.Start, d.Doc.Start)
	}
	if d.Kind == Alias || around.Is(Hidden) || around.Kind.IsCallable() && d.Kind != Test && (!def.Is(Nested) || around.Kind == Test) {
		def.Flags |= Hidden
	}
	ownerKey, keyName := around.Key, def.Name
	if d.Owner != "" {
		ownerKey = TopLevel.Child(b.facts.Names[def.Owner].Hash)
	}
	if d.KeyName != "" {
		keyName = b.intern(d.KeyName)
	}
	def.Key = ownerKey.Child(b.facts.Names[keyName].Hash)
	if def.Is(Nested) { // no lookup by name must find it, and each block may have its own
		b.nested[def.Key]++
		def.Key = def.Key.Child(b.nested[def.Key])
	}

	id := DefID(len(b.facts.Defs))
	b.facts.Defs = append(b.facts.Defs, def)
	b.defIDs[def.Key] = id
	return id
}

// CanNest reports whether a [Nested] definition here would be a symbol. A test's
// are not: they are part of the test.
func (b *Builder) CanNest() bool {
	around := b.Def(b.current)
	return around.Kind != Test && !around.Is(Hidden)
}

// Def returns a definition, to be completed. The pointer is valid until the
// next one is added, so compute a value before storing it there.
func (b *Builder) Def(id DefID) *Def { return &b.facts.Defs[id] }

// NameOf returns a definition's name.
func (b *Builder) NameOf(id DefID) string {
	span := b.facts.Names[b.Def(id).Name].Span
	return string(b.letters[span.Start:span.End])
}

// Mark returns the number of references so far, for [Builder.Attribute].
func (b *Builder) Mark() int { return len(b.facts.Refs) }

// Attribute hands the current definition's references since a mark to another:
// those of an initial value, to the variable that was defined after reading it.
func (b *Builder) Attribute(mark int, to DefID) {
	for i := range b.facts.Refs[mark:] {
		if ref := &b.facts.Refs[mark+i]; ref.From == b.current {
			ref.From = to
		}
	}
}

// SetType records the value of a definition.
func (b *Builder) SetType(id DefID, value ExprID) { b.facts.Defs[id].Type = value }

// SetBases records what a type inherits from or embeds, in order.
func (b *Builder) SetBases(id DefID, bases []ExprID) {
	if len(bases) > 0 {
		b.facts.Defs[id].Bases = b.Tuple(bases...)
	}
}

// Defined returns the latest member of that name.
func (b *Builder) Defined(parent DefID, name string) (DefID, bool) {
	id, ok := b.defIDs[b.Def(parent).Key.Child(HashName(name))]
	return id, ok
}

// Wildcard is the name of an alias that passes on all members of its value.
const Wildcard = "*"

// Alias gives a value a name in the current definition.
func (b *Builder) Alias(name string, value ExprID) DefID {
	id := b.Define(Decl{Name: name, Kind: Alias})
	b.SetType(id, value)
	return id
}

// Export gives a value a name for importers, under [Traits.ExplicitExports].
func (b *Builder) Export(name string, value ExprID) {
	b.facts.Defs = append(b.facts.Defs, Def{
		Key: Exports.Child(HashName(name)), Name: b.intern(name), Type: value, Kind: Alias, Flags: Hidden,
	})
}

// Open makes one member of a container, or with "" all of them, visible in the file.
func (b *Builder) Open(container ExprID, only string) {
	b.facts.Openings = append(b.facts.Openings, Opening{Container: container, Only: b.intern(only)})
}

// OpenByPackage makes a module visible under the name that its own files declare.
func (b *Builder) OpenByPackage(module ExprID) {
	b.facts.Openings = append(b.facts.Openings, Opening{Container: module, ByPackage: true})
}

// Current returns the definition being read.
func (b *Builder) Current() DefID { return b.current }

// Within reads the inside of a definition, in a scope of its own.
func (b *Builder) Within(id DefID, read func()) {
	outer, outerType := b.current, b.enclosingType
	b.current = id
	if b.Def(id).Kind.IsType() {
		b.enclosingType = b.DefExpr(id)
	}
	b.Scope(read)
	b.current, b.enclosingType = outer, outerType
}

// InHeader reads the part of a type's definition, such as its bases, in which
// its own members are not visible yet. It must be called directly [Builder.Within] it.
func (b *Builder) InHeader(read func()) {
	inner := b.enclosingType
	b.enclosingType = Unknown
	for id := b.Def(b.current).Parent; id != FileDef; id = b.Def(id).Parent {
		if b.Def(id).Kind.IsType() {
			b.enclosingType = b.DefExpr(id)
			break
		}
	}
	read()
	b.enclosingType = inner
}

// Refer records that the current definition uses a value by the name at a place.
func (b *Builder) Refer(value ExprID, at Span, role Role) {
	if value != Unknown {
		length := uint16(min(at.End-at.Start, math.MaxUint16))
		b.facts.Refs = append(b.facts.Refs, Ref{Expr: value, From: b.current, At: at.Start, Length: length, Role: role})
	}
}

func (b *Builder) intern(name string) NameID {
	id, seen := b.nameIDs[name]
	if !seen {
		id = NameID(len(b.facts.Names))
		start := uint32(len(b.letters))
		b.letters = append(b.letters, name...)
		b.facts.Names = append(b.facts.Names, Name{HashName(name), Span{start, uint32(len(b.letters))}})
		b.nameIDs[name] = id
	}
	return id
}
