package link

import "slices"

// maxLineage is far above real hierarchies, and stops generated ones.
const maxLineage = 64

// lineage lists a type and all it inherits from, in the order of member lookup
// and in terms of the type's own parameters.
func (l *linker) lineage(of symbol) []*value {
	if known, ok := l.lineages[of]; ok {
		return known
	}
	lineage := []*value{{kind: instanceValue, symbol: of}}
	l.lineages[of] = lineage[:1:1]
	var levels [][]*value
	for _, base := range l.eval(of.site(of.def().Bases)).args {
		inherited := []*value{base}
		if base.kind == instanceValue && l.enter() {
			inherited = slices.Clone(l.lineage(base.symbol))
			for i, ancestor := range inherited {
				inherited[i] = l.seenFrom(base, ancestor)
			}
			l.leave()
		}
		levels = append(levels, inherited)
	}
	if l.traits.Structural {
		lineage = appendBreadthFirst(lineage, levels)
	} else {
		lineage = appendDeferringShared(lineage, slices.Concat(append(levels, l.rootBelow(of))...))
	}
	lineage = lineage[:min(len(lineage), maxLineage)]
	l.lineages[of] = lineage
	return lineage
}

func (l *linker) rootBelow(of symbol) []*value {
	if root := l.rootType(); root.kind == instanceValue && root.symbol != of {
		return []*value{root}
	}
	return nil
}

func appendBreadthFirst(lineage []*value, levels [][]*value) []*value {
	for depth := range maxLineage {
		for _, level := range levels {
			if depth < len(level) && !slices.ContainsFunc(lineage, level[depth].sameType) {
				lineage = append(lineage, level[depth])
			}
		}
	}
	return lineage
}

// appendDeferringShared keeps the last mention of each base, so that a type
// comes before all that it inherits from. For ordinary hierarchies that is
// Python's C3 order, and it finds Java's most specific interface.
func appendDeferringShared(lineage, bases []*value) []*value {
	for i, base := range bases {
		if !slices.ContainsFunc(bases[i+1:], base.sameType) && !base.sameType(lineage[0]) {
			lineage = append(lineage, base)
		}
	}
	return lineage
}

// asBase returns a value as one of the types it inherits from, or nil.
func (l *linker) asBase(v *value, base symbol) *value {
	for _, ancestor := range l.lineage(v.symbol) {
		if ancestor.kind == instanceValue && ancestor.symbol == base {
			return l.seenFrom(v, ancestor)
		}
	}
	return nil
}

// seenFrom gives one of a type's bases the type arguments of a value of that type.
func (l *linker) seenFrom(receiver, base *value) *value {
	if base.kind == instanceValue && base.symbol == receiver.symbol {
		return receiver
	}
	if len(receiver.args) == 0 {
		return base
	}
	return l.substitute(base, bindingsOf(receiver, nil))
}
