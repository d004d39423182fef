package link

import (
	"slices"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

// member returns what a name means on a value.
func (l *linker) member(of *value, n name, want lang.ExprFlags) *found {
	outer := l.records
	l.records = 0
	f := l.searchMember(of, n, want)
	l.records = outer
	return f
}

// searchMember goes on with a search that [linker.member] has started.
func (l *linker) searchMember(of *value, n name, want lang.ExprFlags) *found {
	if !l.enter() {
		return foundUnknown
	}
	defer l.leave()
	switch of.kind {
	case externalValue:
		switch {
		case of.isNull():
			return foundUnknown
		case of.holdsProject():
			return &found{value: unknown}
		case want == lang.WantType && l.traits.Overloads != nil:
			return &found{value: externalNamed(n.text)}
		}
		return foundExternal
	case moduleValue:
		return l.exported(of.space, n, want)
	case typeValue:
		if of.symbol.def().Is(lang.Transparent) {
			return l.searchMember(l.instantiate(of, nil), n, want)
		}
		return l.inherited(of, n, want)
	case instanceValue:
		return l.inherited(of, n, want)
	case typeParamValue:
		return l.searchMember(l.bound(of), n, want)
	case funcValue:
		if of.symbol.file != nil {
			if attached := l.ownMembers(&value{kind: instanceValue, symbol: of.symbol}, n, want, true); len(attached) > 0 {
				return l.follow(attached, want, nil, nil)
			}
		}
		return absentExternal
	case recordValue:
		return l.field(of, n, want)
	case tupleValue:
		if l.traits.ArrayType == "" {
			return absentExternal
		}
		return l.inherited(composite(instanceValue, l.builtin(l.traits.ArrayType), []*value{union(of.args)}), n, want)
	case unionValue:
		return l.memberOfUnion(of, n, want)
	}
	return foundUnknown
}

// bound returns the most that is known of a type parameter's values.
func (l *linker) bound(param *value) *value {
	if bound := param.source.operand(); bound.id != lang.Unknown {
		return l.eval(bound)
	}
	return l.rootType()
}

func (l *linker) rootType() *value {
	if l.traits.RootType == "" {
		return unknown
	}
	return &value{kind: instanceValue, symbol: l.builtin(l.traits.RootType)}
}

func (l *linker) builtin(name string) symbol {
	return l.prelude.lookup(lang.TopLevel.Child(lang.HashName(name)))[0]
}

// inherited finds a member in a type or its bases. With overloads, it collects all methods of the name.
func (l *linker) inherited(receiver *value, n name, want lang.ExprFlags) *found {
	lineage := l.lineage(receiver.symbol)
	if receiver.super {
		lineage = lineage[1:]
	}
	var overloads *found
	missing, opaque := absentUnknown, false
	for i, base := range lineage {
		if base.kind != instanceValue {
			f := l.searchMember(l.seenFrom(receiver, base), n, want)
			if overloads == nil && !f.absent && base.kind != externalValue && base.kind != unknownValue {
				return f
			}
			if opaque = true; base.kind == externalValue {
				missing = absentExternal
			}
			continue
		}
		behindLibrary := missing == absentExternal
		if base.symbol.file.isPrelude() && (!opaque || base.symbol.name() != l.traits.RootType) {
			missing = absentExternal
		}
		members := l.ownMembers(base, n, want, receiver.kind == typeValue)
		if base.symbol != receiver.symbol && l.traits.Overloads != nil {
			members = keep(members, func(s symbol) bool { return !s.def().Is(lang.Private) })
		}
		if len(members) == 0 {
			continue
		}
		f := l.follow(members, want, l.seenFrom(receiver, base), receiver)
		if len(members) == 1 && members[0].def().Is(lang.Assigned) && !members[0].def().Is(lang.Private) {
			f.inherited = l.fieldsNamed(lineage[i+1:], n)
		}
		if l.traits.Overloads == nil || want != lang.WantCallable {
			// A library's type comes first, and may well have a member of so common a name.
			if behindLibrary && !base.symbol.file.isPrelude() && l.inPrelude(n) {
				return &found{hits: f.hits, value: f.value, inherited: f.inherited, guessed: true}
			}
			return f
		}
		if overloads == nil {
			overloads = f
		} else {
			overloads.add(f)
		}
	}
	if overloads != nil {
		return overloads
	}
	return missing
}

func (l *linker) fieldsNamed(bases []*value, n name) (fields []symbol) {
	for _, base := range bases {
		for _, member := range l.ownMembers(base, n, lang.WantAny, false) {
			if def := member.def(); def.Kind == lang.Field || def.Is(lang.Property) {
				fields = append(fields, member)
			}
		}
	}
	return fields
}

func (l *linker) ownMembers(of *value, n name, want lang.ExprFlags, static bool) []symbol {
	if of.kind != instanceValue && of.kind != typeValue {
		return nil
	}
	members := l.lookup(l.home(of.symbol.file), of.symbol.def().Key.Child(n.hash))
	if len(members) > 1 && !l.traits.Structural {
		// Two files may define types of one name; only Go spreads a type over files.
		members = prefer(members, func(s symbol) bool { return s.file == of.symbol.file })
	}
	if len(members) > 1 && l.traits.Overloads == nil {
		members = prefer(members, func(s symbol) bool { return s.def().Is(lang.Static) == static })
	}
	if len(members) > 1 && static && want == lang.WantValue { // a nested type may share its name with a field
		members = prefer(members, func(s symbol) bool { return s.def().Is(lang.Static) || s.def().Kind.IsType() })
	}
	return l.among(members, want)
}

// maxRecords bounds the search for one member. A recursive type of intersections and
// unions can hold more records than there is time for, all of which lack it.
const maxRecords = 64

func (l *linker) field(record *value, n name, want lang.ExprFlags) *found {
	if l.records++; l.records > maxRecords {
		return absentUnknown
	}
	missing := absentUnknown
	for _, id := range slices.Backward(record.source.args()) {
		field := record.source.at(id)
		switch {
		case field.expr().Name() == 0:
			if f := l.searchMember(l.part(record, field.expr().Of), n, want); !f.absent && f != foundUnknown {
				if f != foundExternal {
					return f
				}
				missing = absentExternal
			}
		case field.name() != n:
		case isNaming(field.operand().expr().Op) && !l.eval(field.operand()).mentionsTypeParam():
			return l.resolveAs(field.operand(), want) // a definition that the record passes on
		default:
			return &found{value: l.part(record, field.expr().Of)}
		}
	}
	return missing
}

func (l *linker) memberOfUnion(of *value, n name, want lang.ExprFlags) *found {
	joined := &found{}
	var values []*value
	missing := absentExternal
	for _, alternative := range of.args {
		if has, primitive := l.primitiveHas(alternative, n); primitive {
			joined.guessed = joined.guessed || has
			continue
		}
		f := l.searchMember(alternative, n, want)
		if f.unresolved {
			missing = absentUnknown
		}
		if !f.absent {
			joined.add(f)
			values = append(values, l.valueOf(f))
		}
	}
	if len(values) == 0 {
		return missing
	}
	joined.value = union(values)
	joined.guessed = joined.guessed || len(joined.hits) > 1
	return joined
}

// primitiveHas reports whether a value is of a type such as string, whose members
// the prelude lists under _string, and whether the name is among them.
func (l *linker) primitiveHas(v *value, n name) (has, primitive bool) {
	if v.kind != externalValue {
		return false, false
	}
	key := lang.TopLevel.Child(lang.HashName("_" + v.name))
	return len(l.prelude.lookup(key.Child(n.hash))) > 0, len(l.prelude.lookup(key)) > 0
}
