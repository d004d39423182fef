// Package lang is what the code map asks of a programming language: the facts
// of one file, and the rules by which its imports find other files. Linking,
// ranking, impact and storage know no language.
//
// An extractor walks its syntax tree once with a [Builder]. It resolves local
// variables itself, and describes everything else as an [Expr], which the linker
// evaluates across files.
package lang

// A Language reads one family of source files. Its methods run concurrently.
type Language interface {
	// Name identifies the language in configuration, such as "go".
	Name() string
	// Handles reports whether a file with this base name, in lower case, is in the language.
	Handles(name string) bool
	// Parse returns whatever facts a file holds, however broken it is. It may
	// depend on nothing but its arguments, because the result is cached by them.
	Parse(name, text string) *Facts
	// Namespace says where the top-level definitions of a file live: a slash-separated
	// name that is shared by all files that see each other without an import.
	Namespace(path, declaredPackage string) string
	// Imports reads the project's manifests, such as go.mod.
	Imports(Project) Imports
	// Traits says how names are looked up.
	Traits() *Traits
}

// A Project is the tree of files that import rules are read from.
type Project struct {
	Name  string   // the root folder's own name
	Paths []string // sorted, relative to the root
	Read  func(path string) (text string, ok bool)
}

// Imports holds the import rules of one language in one project.
type Imports interface {
	// Candidates lists the namespaces that an import may mean, best first. The
	// first that exists is taken; with none, the import is of a dependency.
	Candidates(fromPath, spec string) []string
	// Fingerprint changes whenever Candidates might answer differently.
	Fingerprint() string
}

// PreludeNamespace is the namespace of [Traits.Prelude].
const PreludeNamespace = "<prelude>"

// CallMember names the member that makes a value callable: a call signature, or
// the one method of a functional interface.
const CallMember = "()"

// Traits are the ways in which languages differ once their syntax is gone.
type Traits struct {
	// Prelude describes, in the language's own syntax, the parts of the standard
	// library that hand a project's types back: lists, maps, promises.
	Prelude func() *Facts
	// RootType names the prelude type that every type inherits from.
	RootType string
	// ArrayType names the prelude type of arrays, whose members tuples have too.
	ArrayType string
	// Constructor names the member that runs when a type is called. Without
	// one, calling a type is a conversion.
	Constructor string
	// ImplicitSelf lets a bare name mean a member of an enclosing type.
	ImplicitSelf bool
	// Submodules makes a namespace's children members of it.
	Submodules bool
	// ExplicitExports shows importers only what [Builder.Export] declared.
	ExplicitExports bool
	// Structural means that a type implements an interface by having its methods,
	// and that its bases are embedded: the shallowest member wins.
	Structural bool
	// DuckTyped means that any code can call a method of an object that it is handed, whatever its type.
	DuckTyped bool
	// Overloads, if set, makes methods of one name distinct symbols that are
	// told apart by their arguments.
	Overloads Conversions
}

// Conversions describes a language's primitive types to overload resolution.
type Conversions interface {
	// Convert says how a value of one type passes as another. It returns
	// [Undecided] unless it knows one of the names.
	Convert(from, to string) Fit
	// Promote returns the type of arithmetic on two types, or "".
	Promote(left, right string) string
}

// A Fit says how well an argument suits a parameter. Worse fits are greater.
type Fit uint8

// The fits, best first.
const (
	Direct    Fit = iota // the same type, a subtype, or a wider primitive
	Undecided            // too little is known
	Boxed                // after boxing or unboxing
	Spread               // as part of a variable argument list
	NoFit
)
