package link

import (
	"slices"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

// firstSuitable picks the first signature of an overloaded function that takes
// a call's arguments, going by their number and by which of them are functions.
func (l *linker) firstSuitable(overloaded *value, call site) *value {
	var fallback *value
	for _, id := range overloaded.source.args() {
		signature := *overloaded
		if signature.source = overloaded.source.at(id); signature.source.expr().Op != lang.OpFunc {
			continue
		}
		if fallback = &signature; call.file == nil {
			break
		}
		if signature.takes(len(call.args())) && l.functionsAgree(&signature, call) {
			break
		}
	}
	return fallback
}

func (l *linker) functionsAgree(signature *value, call site) bool {
	for i, id := range call.args() {
		param := l.param(signature, i)
		if call.at(id).expr().Op == lang.OpFunc {
			if param.kind == instanceValue && l.signature(param, site{}) == nil {
				return false
			}
		} else if op := call.at(id).expr().Op; param.kind == funcValue && (op == lang.OpRecord || op == lang.OpInstance) {
			return l.signature(l.eval(call.at(id)), site{}) != nil
		}
	}
	return true
}

// A candidate is an overload that can take a call's arguments.
type candidate struct {
	hit
	params []*value
	fits   []lang.Fit
	phase  lang.Fit // the worst of the fits that are decided
}

// maxOverloads keeps the choice, which compares each with each, quick. Test libraries reach about 100.
const maxOverloads = 512

// chooseOverload returns the method that a call means, or several when too
// little is known of the arguments. As in Java, a call needs no boxing if it can,
// then no variable argument list, and of what is left the most specific wins.
func (l *linker) chooseOverload(hits []hit, call site) []hit {
	if len(hits) > maxOverloads {
		return hits[:2] // more than one, so that they count as guesses
	}
	count := len(call.args())
	byCount := keep(hits, func(h hit) bool {
		signature := l.eval(h.site(h.def().Type))
		return signature.kind == funcValue && signature.takes(count)
	})
	if len(byCount) == 0 {
		return hits
	}
	if len(byCount) == 1 {
		return byCount
	}
	args := l.evalAll(call)
	var applicable []candidate
	for _, h := range byCount {
		if c := l.consider(h, args); c.phase != lang.NoFit && !slices.ContainsFunc(applicable, c.overriddenBy) {
			applicable = append(applicable, c)
		}
	}
	if len(applicable) == 0 {
		return byCount
	}
	best := slices.MinFunc(applicable, func(a, b candidate) int { return int(a.phase) - int(b.phase) }).phase
	applicable = keep(applicable, func(c candidate) bool { return c.phase == best })
	var chosen []hit
	for _, c := range applicable {
		if !slices.ContainsFunc(applicable, func(rival candidate) bool { return !l.beats(c, rival, args) }) {
			return []hit{c.hit}
		}
		chosen = append(chosen, c.hit)
	}
	return chosen
}

func (l *linker) consider(h hit, args []*value) candidate {
	c := candidate{hit: h, params: make([]*value, len(args)), fits: make([]lang.Fit, len(args))}
	signature := l.valueOfHit(h)
	if signature.kind != funcValue {
		c.phase = lang.NoFit
		return c
	}
	if signature.variadic() {
		c.phase = lang.Spread
	}
	for i, arg := range args {
		c.params[i] = l.erase(l.param(signature, i), h.symbol)
		if signature.variadic() && len(args) == signature.arity() && i == len(args)-1 && l.isArray(arg) {
			array := composite(instanceValue, arg.symbol, []*value{c.params[i]})
			if l.fit(arg, array) != lang.NoFit {
				c.params[i], c.phase = array, slices.Max(c.fits)
			}
		}
		c.fits[i] = l.fit(arg, c.params[i])
		c.phase = max(c.phase, c.fits[i])
	}
	if c.phase == lang.Undecided {
		c.phase = lang.Direct
	}
	return c
}

// erase replaces a method's own type parameter, which takes anything within its bound, by that bound.
func (l *linker) erase(param *value, method symbol) *value {
	switch {
	case param.kind == typeParamValue:
		if _, own := lang.TypeParamID(param.source.expr().N).Position(method.def().Key); own {
			return l.bound(param)
		}
	case l.isArray(param) && param.generic:
		return composite(instanceValue, param.symbol, []*value{l.erase(param.args[0], method)})
	}
	return param
}

// overriddenBy reports whether a candidate from a nearer type takes the same parameters.
func (c candidate) overriddenBy(nearer candidate) bool {
	return c.holder != nil && nearer.holder != nil && c.holder.symbol != nearer.holder.symbol &&
		c.phase == nearer.phase && slices.EqualFunc(c.params, nearer.params, sameErasure)
}

func sameErasure(a, b *value) bool {
	if a.kind == typeParamValue || b.kind == typeParamValue {
		return a.kind == b.kind
	}
	return a.sameType(b) && (a.kind != instanceValue || a.symbol.name() != a.symbol.file.Language.Traits().ArrayType ||
		slices.EqualFunc(a.args, b.args, sameErasure))
}

func (l *linker) beats(c, rival candidate, args []*value) bool {
	for i, arg := range args {
		switch {
		case sameErasure(c.params[i], rival.params[i]):
		case c.fits[i] == lang.Undecided:
			return false
		case sameErasure(c.params[i], arg):
		case rival.fits[i] == lang.Undecided || l.fit(c.params[i], rival.params[i]) != lang.Direct:
			return false
		}
	}
	return true
}

// overrides reports whether a method stands in for an inherited one of its name.
func (l *linker) overrides(method symbol, inherited hit) bool {
	if l.traits.Overloads == nil {
		return true
	}
	own, other := l.valueOfHit(hit{symbol: method}), l.valueOfHit(inherited)
	if own.kind != funcValue || other.kind != funcValue || own.arity() != other.arity() {
		return false
	}
	for i := range own.arity() {
		mine, theirs := l.erase(l.param(own, i), method), l.erase(l.param(other, i), inherited.symbol)
		if !sameErasure(mine, theirs) && (theirs.kind != typeParamValue || !sameErasure(mine, l.bound(theirs))) {
			return false
		}
	}
	return true
}

func (l *linker) isArray(v *value) bool {
	return v.kind == instanceValue && len(v.args) == 1 && v.symbol.file.isPrelude() && v.symbol.name() == l.traits.ArrayType
}

// fit says how a value passes as a parameter.
func (l *linker) fit(arg, param *value) lang.Fit {
	if arg.vague() || param.vague() || arg.kind == unionValue || !l.enter() {
		return lang.Undecided
	}
	defer l.leave()
	switch {
	case arg.kind == typeParamValue && param.kind == typeParamValue && arg.source.expr().N == param.source.expr().N:
		return lang.Direct
	case param.kind == typeParamValue:
		return l.fit(arg, l.bound(param))
	case arg.kind == typeParamValue:
		return l.fit(l.bound(arg), param)
	case arg.kind == funcValue:
		return l.fitFunction(arg, param)
	}
	if fit := l.traits.Overloads.Convert(arg.typeName(), param.typeName()); fit != lang.Undecided {
		return fit
	}
	switch {
	case l.isArray(arg) && l.isArray(param):
		return l.fitElement(arg.args[0], param.args[0])
	case param.kind == instanceValue && param.typeName() == l.traits.RootType:
		return lang.Direct
	case arg.kind == instanceValue:
		return l.fitLineage(l.lineage(arg.symbol), param)
	}
	return l.fitLineage([]*value{arg}, param)
}

func (l *linker) fitFunction(arg, param *value) lang.Fit {
	signature := l.signature(param, site{})
	switch {
	case signature != nil && arg.takes(signature.arity()):
		return lang.Direct
	case signature == nil && param.kind == externalValue && l.traits.Overloads.Convert(lang.Null, param.name) == lang.Direct:
		return lang.Undecided
	}
	return lang.NoFit
}

// fitElement compares the elements of arrays, which are never converted.
func (l *linker) fitElement(arg, param *value) lang.Fit {
	if !sameErasure(arg, param) && l.traits.Overloads.Convert(arg.typeName(), param.typeName()) != lang.Undecided {
		return lang.NoFit
	}
	return l.fit(arg, param)
}

func (l *linker) fitLineage(lineage []*value, param *value) lang.Fit {
	if slices.ContainsFunc(lineage, param.sameType) {
		return lang.Direct
	}
	// A type from outside may inherit from any other, but never from the project's.
	outside := param.kind != instanceValue || param.symbol.file.isPrelude() && !l.isArray(param)
	for _, base := range lineage {
		if base.kind == unknownValue || base.kind == externalValue && outside {
			return lang.Undecided
		}
	}
	return lang.NoFit
}
