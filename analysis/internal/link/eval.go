package link

import "github.com/ctx-lsp/ctx-lsp/analysis/lang"

// eval returns the value of an expression, in terms of the type parameters
// around it. An expression that depends on itself is unknown there.
func (l *linker) eval(s site) *value {
	if s.id == lang.Unknown {
		return unknown
	}
	own := s.file == l.file
	var v *value
	if own {
		v = l.ownValues[s.id]
	} else {
		v = l.values[s]
	}
	if v != nil {
		return v
	}
	if !l.enter() {
		return unknown
	}
	defer l.leave()
	if own {
		l.ownValues[s.id] = unknown
		v = l.compute(s)
		l.ownValues[s.id] = v
	} else {
		l.values[s] = unknown
		v = l.compute(s)
		l.values[s] = v
	}
	return v
}

func (l *linker) evalAll(s site) []*value {
	ids := s.args()
	values := make([]*value, len(ids))
	for i, id := range ids {
		values[i] = l.eval(s.at(id))
	}
	return values
}

func (l *linker) compute(s site) *value {
	e := s.expr()
	switch e.Op {
	case lang.OpExternal:
		return externalNamed(s.name().text)
	case lang.OpName, lang.OpMember, lang.OpDef:
		return l.valueOf(l.resolve(s))
	case lang.OpImport:
		return l.importModule(s)
	case lang.OpSelf, lang.OpSuper:
		l.dependOn(l.home(s.file), s.symbol().def().Key)
		return &value{kind: instanceValue, symbol: s.symbol(), generic: true, self: e.Op == lang.OpSelf, super: e.Op == lang.OpSuper}
	case lang.OpInstance:
		return l.instantiate(l.eval(s.operand()), l.evalAll(s))
	case lang.OpTypeOf:
		return typeOf(l.eval(s.operand()))
	case lang.OpTypeParam:
		return &value{kind: typeParamValue, source: s, generic: true}
	case lang.OpCall:
		return l.callResult(s)
	case lang.OpSpecialize:
		return l.specialize(l.eval(s.operand()), s)
	case lang.OpFunc, lang.OpOverloads:
		return &value{kind: funcValue, source: s, generic: true}
	case lang.OpParam:
		return l.paramOf(l.eval(s.operand()), int(e.N))
	case lang.OpExpected:
		return l.expected(s.operand(), int(e.N))
	case lang.OpTuple:
		return composite(tupleValue, symbol{}, l.evalAll(s))
	case lang.OpNth:
		return nth(l.eval(s.operand()), int(e.N))
	case lang.OpRecord:
		return &value{kind: recordValue, source: s, generic: true}
	case lang.OpUnion:
		return union(l.evalAll(s))
	case lang.OpFirst:
		return l.first(s)
	case lang.OpArithmetic:
		return l.arithmetic(l.evalAll(s))
	case lang.OpForward:
		return l.eval(s.operand())
	}
	return unknown
}

func (l *linker) arithmetic(operands []*value) *value {
	name := l.traits.Overloads.Promote(operands[0].typeName(), operands[1].typeName())
	for _, operand := range operands {
		if name != "" && operand.typeName() == name {
			return operand
		}
	}
	return externalNamed(name)
}

func externalNamed(name string) *value {
	if name == "" {
		return external
	}
	return &value{kind: externalValue, name: name}
}

func (l *linker) importModule(s site) *value {
	spec := s.name().text
	candidates := []string{spec}
	if spec != lang.PreludeNamespace {
		candidates = l.world.imports[l.file.Language].Candidates(s.file.Path, spec)
	}
	for _, candidate := range candidates {
		if space := l.namespace(candidate); space != nil {
			return &value{kind: moduleValue, space: space}
		}
	}
	return external
}

// instantiate returns a value of the given type.
func (l *linker) instantiate(t *value, args []*value) *value {
	switch t.kind {
	case typeValue:
		if def := t.symbol.def(); def.Is(lang.Transparent) {
			return l.substitute(l.eval(t.symbol.site(def.Type)), &bindings{owner: def.Key, args: args, final: true})
		}
		if len(args) == 0 {
			instance := *t
			instance.kind = instanceValue
			return &instance
		}
		return composite(instanceValue, t.symbol, args)
	case externalValue:
		if len(args) == 0 {
			return t
		}
		instance := composite(externalValue, symbol{}, args)
		instance.name = t.name
		return instance
	case unionValue:
		return mapUnion(t, func(alternative *value) *value { return l.instantiate(alternative, args) })
	case funcValue: // a constructor function
		if t.symbol.file != nil {
			return composite(instanceValue, t.symbol, args)
		}
	case instanceValue, typeParamValue, tupleValue, recordValue:
		return t // a variable that holds an annotation
	}
	return unknown
}

func mapUnion(v *value, each func(*value) *value) *value {
	mapped := make([]*value, len(v.args))
	for i, alternative := range v.args {
		mapped[i] = each(alternative)
	}
	return union(mapped)
}

func typeOf(v *value) *value {
	switch v.kind {
	case instanceValue:
		t := *v
		t.kind = typeValue
		return &t
	case unionValue:
		return mapUnion(v, typeOf)
	case externalValue:
		return v
	}
	return unknown
}

func (l *linker) specialize(generic *value, s site) *value {
	switch {
	case generic.kind == typeValue:
		return composite(typeValue, generic.symbol, l.evalAll(s))
	case generic.kind == funcValue && generic.symbol.file != nil:
		return l.substitute(generic, &bindings{owner: generic.symbol.def().Key, args: l.evalAll(s)})
	case generic.kind == funcValue:
		return generic
	case generic.kind == externalValue:
		return l.instantiate(generic, l.evalAll(s))
	}
	return unknown
}

func nth(v *value, n int) *value {
	switch {
	case v.kind == tupleValue && n < len(v.args):
		return v.args[n]
	case v.kind == unionValue:
		return mapUnion(v, func(alternative *value) *value { return nth(alternative, n) })
	case v.kind == externalValue && !v.holdsProject():
		return external
	}
	return unknown
}

func (l *linker) first(s site) *value {
	best := unknown
	for _, id := range s.args() {
		v := l.eval(s.at(id))
		if !v.vague() {
			return v
		}
		if v == external {
			best = v
		}
	}
	return best
}

// valueOf returns the value of what a name was found to mean.
func (l *linker) valueOf(f *found) *value {
	switch {
	case f.value != nil:
		return f.value
	case len(f.hits) == 1 || l.traits.Overloads != nil:
		return l.valueOfHit(f.hits[0])
	}
	values := make([]*value, len(f.hits))
	for i, hit := range f.hits {
		values[i] = l.valueOfHit(hit)
	}
	return union(values)
}

func (l *linker) valueOfHit(h hit) *value {
	def := h.def()
	if def.Kind.IsType() {
		return &value{kind: typeValue, symbol: h.symbol}
	}
	if def.Kind.IsData() && def.Bases != lang.Unknown { // an object that has had members attached
		return &value{kind: instanceValue, symbol: h.symbol}
	}
	v := l.eval(h.site(def.Type))
	if v.kind == funcValue && v.symbol.file == nil && v.source.file == h.file {
		named := *v
		named.symbol = h.symbol
		v = &named
	}
	if h.holder != nil && v.generic {
		v = l.substitute(v, bindingsOf(h.holder, h.receiver))
	}
	return v
}
