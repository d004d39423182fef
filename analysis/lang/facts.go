package lang

import (
	"cmp"
	"slices"

	"github.com/zeebo/xxh3"
)

// Facts is all that the map knows of one file's content. The element types
// hold no pointers and no padding, so a cache file is used in place.
type Facts struct {
	Header
	Defs     []Def // Defs[0] is the file itself
	Refs     []Ref
	Openings []Opening
	Exprs    []Expr
	Lists    []ExprID // the arguments of Exprs
	Names    []Name
	Letters  string   // the text of Names
	Lines    []uint32 // the offset at which each line starts
}

// Header holds the facts about a file as a whole.
type Header struct {
	Package NameID
	// Damage holds all that syntax errors may have spoilt. It is empty if that could be anything.
	Damage Span
	Broken bool // it has syntax errors
	// OtherBuild marks a file that this platform's build leaves out, so that
	// its definitions lose to namesakes.
	OtherBuild bool
	_          [2]byte
}

// DefID is an index into [Facts.Defs].
type DefID uint32

// FileDef stands for the file itself: the parent of top-level definitions.
const FileDef DefID = 0

// A Span is a range of bytes, without its end.
type Span struct{ Start, End uint32 }

// A Def is a definition.
type Def struct {
	Key       Key
	Span      Span // the whole definition, with its doc comment
	Signature Span
	Doc       Span
	NameAt    uint32
	Name      NameID
	Owner     NameID // the type that a member is declared apart from
	Parent    DefID
	Type      ExprID // the value it holds; for a type, what it is defined as
	Bases     ExprID // a tuple
	Shape     uint32 // equal for methods that can stand in for each other
	DeclHash  uint32 // covers all that other files can depend on
	BodyHash  uint32 // covers the text after the name, without white space
	Flags     Flags
	Kind      Kind
	_         byte
}

// Is reports whether the definition has any of the flags.
func (d *Def) Is(flags Flags) bool { return d.Flags&flags != 0 }

// ShapeCounts masks the part of a [Def.Shape] that only counts parameters and
// results. It is all that a generic method and its implementations share.
const ShapeCounts = 0xff

// Shape returns a [Def.Shape], given a hash of the signature's types.
func Shape(types Key, params, results int) uint32 {
	return uint32(types)&^ShapeCounts | uint32(params<<3+results)&ShapeCounts
}

// Kind is the sort of thing that a definition defines.
type Kind uint8

// The kinds of definition.
const (
	File Kind = iota
	Section
	Function
	Method
	Constructor
	Test
	Class
	Struct
	Interface
	Enum
	Type
	Namespace
	Field
	Variable
	Constant
	Alias // another name for its Type, as an import makes
)

var kindNames = [...]string{
	"file", "section", "function", "method", "constructor", "test", "class", "struct",
	"interface", "enum", "type", "namespace", "field", "variable", "constant", "alias",
}

func (k Kind) String() string { return kindNames[k] }

// IsCallable reports whether the kind is a function of some sort.
func (k Kind) IsCallable() bool { return Function <= k && k <= Test }

// IsType reports whether the kind is a type or holds members like one.
func (k Kind) IsType() bool { return Class <= k && k <= Namespace }

// IsData reports whether the kind is read and written.
func (k Kind) IsData() bool { return Field <= k && k <= Constant }

// Flags qualify a definition.
type Flags uint16

// The flags of a definition.
const (
	Public         Flags = 1 << iota // visible outside its module, if its parents are
	Private                          // not inherited
	Static                           // belongs to the type and not to its values
	Hidden                           // serves the linker and is no symbol
	Transparent                      // a type that is only a name for its Type
	Property                         // a method that is read like a field
	Conditional                      // one of several alternatives, chosen at run time
	OfPrivateOwner                   // a member whose [Def.Owner] is not public
	Generic                          // has type parameters
	TypeOnly                         // a type that is no value, so that a variable may share its name
	Nested                           // a function or a class that only the body around it can name
	Implicit                         // the language or its library runs it without naming it
	Annotated                        // a framework may find it by its decorator or annotation, or all of a namespace by its name
	Overriding                       // a method that is marked as standing in for an inherited one
	Assigned                         // a field that only an assignment declares, so a base's of its name is the same
	Accessor                         // see [Builder.DefineAccessor]
)

// A Key identifies a name within a namespace: equal for a type's overloads,
// different for the same name in two types.
type Key uint64

// The keys that no source text can name.
const (
	TopLevel Key = 1 // the file, and the parent of its definitions
	Exports  Key = 2 // the parent of what [Builder.Export] declares
)

// Child returns the key of a member, given the hash of its name.
func (k Key) Child(nameHash uint64) Key { return Key(mix(uint64(k), nameHash)) }

// A TypeParamID identifies a type parameter: its owner's key, and in the low bits its position.
type TypeParamID uint32

// maxTypeParams is how many type parameters of one definition are told apart.
const maxTypeParams = 32

// TypeParam returns the identity of the definition's nth type parameter.
func (k Key) TypeParam(n int) TypeParamID {
	return TypeParamID(k)&^(maxTypeParams-1) | TypeParamID(min(n, maxTypeParams-1))
}

// Position returns the parameter's position among those of owner, if it is one of them.
func (id TypeParamID) Position(owner Key) (int, bool) {
	n := id ^ owner.TypeParam(0)
	return int(n), n < maxTypeParams
}

// HashName returns the hash that keys are made from.
func HashName(name string) uint64 { return xxh3.HashString(name) }

func mix(a, b uint64) uint64 {
	h := (a*0x9e3779b97f4a7c15 + 0x632be59bd9b4e019) ^ b
	h = (h ^ h>>32) * 0xd6e8feb86659fd93
	return h ^ h>>32
}

// NameID is an index into [Facts.Names]. Zero is the empty name.
type NameID uint32

// A Name is a string of [Facts.Letters].
type Name struct {
	Hash uint64
	Span Span
}

// A Ref is a place where a definition uses a name.
type Ref struct {
	Expr   ExprID // for a call, the call and not its callee
	From   DefID
	At     uint32
	Length uint16
	Role   Role
	_      byte
}

// Role is what a reference does with its target.
type Role uint8

// The roles of a reference.
const (
	Uses Role = iota
	Calls
	Writes
	Extends
	Implements
	ImportsIt
	Produces    // returns or builds a value of the type
	Consumes    // takes a parameter of the type
	Invokes     // runs it without naming it, as a loop or an operator does
	Initialises // sets a field of a value that is being built
	Fulfils     // stands in for a member of the type that is expected of an object
	Lends       // hands its address to a call, which may read and write it
)

// An Opening makes members of something visible by their bare names in one file.
type Opening struct {
	Container ExprID
	Only      NameID // the one member that it opens, or zero for all
	// ByPackage opens no members: the container itself is visible under the name
	// that its files declare.
	ByPackage bool
	_         [3]byte
}

// Text returns the text of a name.
func (f *Facts) Text(id NameID) string {
	span := f.Names[id].Span
	return f.Letters[span.Start:span.End]
}

// OwnerName returns the name of the definition that another belongs to, or "".
func (f *Facts) OwnerName(def *Def) string { return f.Text(cmp.Or(def.Owner, f.Defs[def.Parent].Name)) }

// Args returns an expression's arguments.
func (f *Facts) Args(e *Expr) []ExprID { return f.Lists[e.list : e.list+uint32(e.count)] }

// Line returns the line, counted from 1, that holds a byte.
func (f *Facts) Line(offset uint32) int {
	line, starts := slices.BinarySearch(f.Lines, offset)
	if starts {
		return line + 1
	}
	return line
}

// Visible returns the definition itself or, if it is hidden, the nearest one
// around it that is not.
func (f *Facts) Visible(id DefID) DefID {
	for f.Defs[id].Is(Hidden) {
		id = f.Defs[id].Parent
	}
	return id
}
