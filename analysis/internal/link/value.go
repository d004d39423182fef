package link

import (
	"slices"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

// A value is what an expression evaluates to. Values never change.
type value struct {
	kind valueKind
	// generic means that substitution may alter the value.
	generic bool
	self    bool // the receiver itself, which is whatever the method was called on
	super   bool // the receiver, seen from its bases

	symbol symbol   // the type, or the definition of a function
	args   []*value // type arguments, elements or alternatives
	name   string   // of an external type
	space  *namespace
	// source is a function, record or type parameter, whose parts are evaluated
	// only when needed and then pass through the bindings.
	source   site
	bindings []*bindings
}

type valueKind uint8

const (
	unknownValue  valueKind = iota
	externalValue           // of the standard library or a dependency
	moduleValue
	typeValue // a type itself
	instanceValue
	typeParamValue
	funcValue
	recordValue
	tupleValue
	unionValue
)

var (
	unknown  = &value{}
	external = &value{kind: externalValue}
)

func composite(kind valueKind, of symbol, args []*value) *value {
	generic := slices.ContainsFunc(args, func(arg *value) bool { return arg.generic })
	return &value{kind: kind, symbol: of, args: args, generic: generic}
}

// vague reports whether a value says nothing about its type.
func (v *value) vague() bool { return v.kind == unknownValue || v == external }

func (v *value) isNull() bool { return v.kind == externalValue && v.name == lang.Null }

func (v *value) typeName() string {
	if v.kind == instanceValue {
		return v.symbol.name()
	}
	return v.name
}

// holdsProject reports whether code that is handed the value could hand back one of the project's types.
func (v *value) holdsProject() bool {
	switch v.kind {
	case instanceValue, typeValue:
		return !v.symbol.file.isPrelude() || slices.ContainsFunc(v.args, (*value).holdsProject)
	case externalValue, tupleValue, unionValue:
		return slices.ContainsFunc(v.args, (*value).holdsProject)
	}
	return true
}

// mentionsTypeParam is like generic, but leaves out what only might.
func (v *value) mentionsTypeParam() bool {
	return v.kind == typeParamValue || slices.ContainsFunc(v.args, (*value).mentionsTypeParam)
}

func (v *value) sameType(other *value) bool {
	return v.kind == other.kind && v.symbol == other.symbol && v.name == other.name &&
		v.space == other.space && v.source == other.source
}

// maxAlternatives is the size from which a union says nothing useful.
const maxAlternatives = 8

// union joins alternatives. Null and unknown ones are left out: code that
// calls a method means the alternative that has it.
func union(alternatives []*value) *value {
	var kept []*value
	fallback := unknown
	for _, alternative := range alternatives {
		parts := []*value{alternative}
		if alternative.kind == unionValue {
			parts = alternative.args
		}
		for _, part := range parts {
			at := slices.IndexFunc(kept, part.sameType)
			switch {
			case part == external:
				fallback = external
			case part.vague() || part.isNull():
			case at < 0:
				kept = append(kept, part)
			case !kept[at].informative() && part.informative():
				kept[at] = part
			}
		}
	}
	switch {
	case len(kept) == 0:
		return fallback
	case len(kept) == 1:
		return kept[0]
	case len(kept) > maxAlternatives:
		return unknown
	}
	return composite(unionValue, symbol{}, kept)
}

// informative tells a list of something from an empty list.
func (v *value) informative() bool {
	return slices.ContainsFunc(v.args, func(arg *value) bool { return !arg.vague() })
}

// bindings give the type parameters of one definition, and the receiver, their values.
type bindings struct {
	owner lang.Key
	args  []*value // nil where there is none yet
	self  *value
	// final turns a parameter that has no value into its bound.
	final bool
}

// bindingsOf returns what a type's members see of one of its values.
func bindingsOf(holder, receiver *value) *bindings {
	return &bindings{owner: holder.symbol.def().Key, args: holder.args, self: receiver}
}

// maxBindings stops a type that grows each time it is substituted.
const maxBindings = 12

func (l *linker) substitute(v *value, b *bindings) *value {
	if !v.generic {
		return v
	}
	if v.self {
		return receiverAs(v, b.self)
	}
	switch v.kind {
	case typeParamValue:
		n, own := lang.TypeParamID(v.source.expr().N).Position(b.owner)
		if own && n < len(b.args) && b.args[n] != nil {
			return b.args[n]
		}
		if own && b.final {
			return l.eval(v.source.operand())
		}
		return v
	case funcValue, recordValue:
		if len(v.bindings) >= maxBindings {
			return unknown
		}
		bound := *v
		bound.bindings = append(slices.Clip(v.bindings), b)
		return &bound
	}
	if !l.enter() {
		return unknown
	}
	defer l.leave()
	args := make([]*value, len(v.args))
	for i, arg := range v.args {
		args[i] = l.substitute(arg, b)
	}
	if v.kind == unionValue {
		return union(args)
	}
	substituted := composite(v.kind, v.symbol, args)
	substituted.name = v.name
	return substituted
}

// receiverAs returns the actual receiver in place of self, as a type if self is one.
func receiverAs(self, receiver *value) *value {
	if receiver == nil || receiver.kind != instanceValue && receiver.kind != typeValue {
		return self
	}
	if receiver.kind == self.kind && !receiver.super {
		return receiver
	}
	actual := *receiver
	actual.kind, actual.super = self.kind, false
	return &actual
}

// part evaluates a piece of a function or record.
func (l *linker) part(of *value, id lang.ExprID) *value {
	v := l.eval(of.source.at(id))
	if !v.generic || len(of.bindings) == 0 {
		return v
	}
	if known := l.parts[piece{of, v}]; known != nil {
		return known
	}
	bound := v
	for _, b := range of.bindings {
		bound = l.substitute(bound, b)
	}
	l.parts[piece{of, v}] = bound
	return bound
}

// A piece is a part of a value, before it passes through that value's bindings.
type piece struct{ of, part *value }

// maxSteps bounds the work for one file: types can double in size at each step of a chain.
const maxSteps = 2_000_000

func (l *linker) enter() bool {
	if l.depth >= maxDepth || l.steps >= maxSteps {
		return false
	}
	l.depth++
	l.steps++
	return true
}

func (l *linker) leave() { l.depth-- }
