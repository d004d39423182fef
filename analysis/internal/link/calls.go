package link

import (
	"slices"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

// A callee is what one call runs.
type callee struct {
	targets      []symbol // what the source names
	constructors []symbol // what runs, if that is a type
	guessed      bool
	unresolved   bool

	value     *value
	signature *value // nil if there is none
	builds    *value // the type that is constructed, or nil
}

var unknownCallee = &callee{value: unknown}

func (l *linker) callee(call site) *callee {
	if c := l.callees[call]; c != nil {
		return c
	}
	l.callees[call] = unknownCallee
	named := call.operand()
	if named.expr().Op == lang.OpSpecialize {
		named = named.operand()
	}
	f := l.resolve(named)
	c := &callee{guessed: f.guessed, unresolved: f.unresolved}
	hits := f.hits
	if l.traits.Overloads != nil && len(hits) > 1 {
		hits = l.chooseOverload(hits, call)
		c.guessed = c.guessed || len(hits) > 1
		c.value = l.valueOfHit(hits[0])
	}
	for _, h := range hits {
		c.targets = append(c.targets, h.symbol)
	}
	if len(hits) > 0 && (hits[0].def().Kind.IsType() || call.expr().Flags&lang.New != 0) || call.operand().expr().Op == lang.OpSuper {
		l.construct(c, call)
	}
	l.callees[call] = c
	return c
}

// construct finds the constructor that a call of a type runs.
func (l *linker) construct(c *callee, call site) {
	c.value = l.eval(call.operand())
	c.builds = l.instantiate(c.value, nil)
	if c.builds.kind != instanceValue || l.traits.Constructor == "" {
		return
	}
	if c.value.kind == funcValue {
		c.signature = l.signature(c.value, call)
		return
	}
	hits := l.member(c.builds, newName(l.traits.Constructor), lang.WantCallable).hits
	if l.traits.Overloads != nil && len(hits) > 0 {
		// Where constructors are overloaded, they are not inherited.
		owner := l.lineage(c.builds.symbol)[0].symbol
		if c.builds.super {
			owner = l.lineage(owner)[1].symbol
		}
		if hits = keep(hits, func(h hit) bool { return h.holder.symbol == owner }); len(hits) > 1 {
			hits = l.chooseOverload(hits, call)
		}
	}
	for _, h := range hits {
		if !h.file.isPrelude() {
			c.constructors = append(c.constructors, h.symbol)
		}
	}
	if len(hits) > 0 {
		c.signature = l.signature(l.valueOfHit(hits[0]), call)
	}
}

// typed completes a callee with its signature, which most calls never need.
func (l *linker) typed(call site) *callee {
	c := l.callee(call)
	if c == unknownCallee || c.builds != nil || c.signature != nil {
		return c
	}
	if c.value == nil {
		c.value = l.eval(call.operand())
	}
	if c.value.kind == typeValue {
		l.construct(c, call)
	} else {
		c.signature = l.signature(c.value, call)
	}
	return c
}

// signature returns the function that calling a value runs, or nil. The call,
// which may be zero, chooses among overloads.
func (l *linker) signature(v *value, call site) *value {
	if !l.enter() {
		return nil
	}
	defer l.leave()
	switch v.kind {
	case funcValue:
		if v.source.expr().Op == lang.OpOverloads {
			return l.firstSuitable(v, call)
		}
		return v
	case typeParamValue:
		return l.signature(l.eval(v.source.operand()), call)
	case instanceValue, recordValue:
		if f := l.member(v, newName(lang.CallMember), lang.WantCallable); !f.absent {
			return l.signature(l.valueOf(f), call)
		}
		if v.kind == instanceValue {
			for _, base := range l.lineage(v.symbol) {
				if base.kind == funcValue {
					return l.signature(l.seenFrom(v, base), call)
				}
			}
		}
	case unionValue:
		for _, alternative := range v.args {
			if signature := l.signature(alternative, call); signature != nil {
				return signature
			}
		}
	}
	return nil
}

func (v *value) arity() int     { return len(v.source.args()) }
func (v *value) variadic() bool { return v.source.expr().Flags&lang.Variadic != 0 }
func (v *value) isLambda() bool {
	return v.kind == funcValue && v.source.expr().Op == lang.OpFunc && v.source.expr().Flags&lang.Lambda != 0
}

func (v *value) takes(args int) bool {
	return args >= int(v.source.expr().N) && (args <= v.arity() || v.variadic())
}

func (l *linker) param(signature *value, n int) *value {
	params := signature.source.args()
	switch {
	case n < len(params):
		return l.part(signature, params[n])
	case signature.variadic() && len(params) > 0:
		return l.part(signature, params[len(params)-1])
	}
	return unknown
}

func (l *linker) result(signature *value) *value {
	return l.part(signature, signature.source.expr().Of)
}

func (l *linker) paramOf(callable *value, n int) *value {
	if signature := l.signature(callable, site{}); signature != nil {
		return l.param(signature, n)
	}
	if callable.kind == externalValue && !callable.holdsProject() {
		return external
	}
	return unknown
}

func (l *linker) callResult(call site) *value {
	c := l.typed(call)
	switch {
	case c.builds != nil:
		if c.builds.kind != instanceValue || c.builds.self || len(c.builds.args) > 0 || c.signature == nil {
			return c.builds
		}
		inferred := l.infer(c.builds.symbol, c.signature, call, len(call.args()))
		for i, arg := range inferred.args {
			if arg == nil {
				inferred.args[i] = unknown
			}
		}
		return composite(instanceValue, c.builds.symbol, inferred.args)
	case c.signature != nil:
		return l.inferredFor(l.result(c.signature), c.signature.symbol, c, call, len(call.args()))
	case c.value.kind == externalValue:
		if l.handsOverProject(c, call) {
			return unknown
		}
		if call.expr().Flags&lang.New != 0 {
			return c.value
		}
		return external
	}
	return unknown
}

// handsOverProject reports whether an external function gets values that it could hand back.
func (l *linker) handsOverProject(c *callee, call site) bool {
	if call.expr().Flags&lang.New != 0 {
		return false
	}
	return c.value.holdsProject() || slices.ContainsFunc(call.args(), func(id lang.ExprID) bool {
		arg := l.eval(call.at(id))
		return arg.kind != unknownValue && arg.holdsProject()
	})
}

// expected returns what a call takes as an argument, given the arguments before it.
func (l *linker) expected(call site, n int) *value {
	c := l.typed(call)
	switch {
	case c.signature == nil && c.value == external:
		return external
	case c.signature == nil:
		return unknown
	case c.builds != nil:
		return l.inferredFor(l.param(c.signature, n), c.builds.symbol, c, call, n)
	}
	return l.inferredFor(l.param(c.signature, n), c.signature.symbol, c, call, n)
}

func (l *linker) inferredFor(v *value, owner symbol, c *callee, call site, lambdas int) *value {
	if !v.generic || owner.file == nil {
		return v
	}
	return l.substitute(v, l.infer(owner, c.signature, call, lambdas))
}

// infer binds the type parameters of owner from a call's arguments. Lambdas
// take their own types from the result, so only those before the given position count.
func (l *linker) infer(owner symbol, signature *value, call site, lambdas int) *bindings {
	b := &bindings{owner: owner.def().Key, final: true}
	if !owner.def().Is(lang.Generic) {
		return b
	}
	for i, id := range call.args() {
		arg := call.at(id)
		if i >= lambdas && arg.expr().Op == lang.OpFunc {
			continue
		}
		if param := l.param(signature, i); param.generic {
			l.unify(param, l.eval(arg), b)
		}
	}
	return b
}

// unify binds the type parameters in param to the matching parts of arg.
func (l *linker) unify(param, arg *value, b *bindings) {
	if !param.generic || arg.kind == unknownValue || arg.isNull() || !l.enter() {
		return
	}
	defer l.leave()
	switch {
	case param.kind == typeParamValue:
		if n, own := lang.TypeParamID(param.source.expr().N).Position(b.owner); own {
			b.args = append(b.args, make([]*value, max(0, n+1-len(b.args)))...)
			if b.args[n] == nil {
				b.args[n] = arg
				l.unify(l.eval(param.source.operand()), arg, b)
			}
		}
	case param.kind == unionValue:
		for _, alternative := range slices.Backward(param.args) {
			l.unify(alternative, arg, b)
		}
	case arg.kind == funcValue || param.kind == funcValue:
		l.unifySignatures(l.signature(param, site{}), l.signature(arg, site{}), b)
	case arg.kind == typeParamValue:
		l.unify(param, l.eval(arg.source.operand()), b)
	default:
		if param.kind == instanceValue && arg.kind == instanceValue {
			arg = l.asBase(arg, param.symbol)
		}
		if arg != nil && arg.kind == param.kind {
			for i := range min(len(param.args), len(arg.args)) {
				l.unify(param.args[i], arg.args[i], b)
			}
		}
	}
}

func (l *linker) unifySignatures(param, arg *value, b *bindings) {
	if param == nil || arg == nil {
		return
	}
	if result := l.result(param); result.generic {
		l.unify(result, l.result(arg), b)
	}
	if !arg.isLambda() {
		for i := range min(param.arity(), arg.arity()) {
			l.unify(l.param(param, i), l.param(arg, i), b)
		}
	}
}
