package lang

// This file holds what a language does or defines without spelling it out.

// Imply records that the syntax at an offset runs a method of a value, if the value has one.
func (b *Builder) Imply(of ExprID, method string, at uint32) {
	if op := b.facts.Exprs[of].Op; op != OpUnknown && op != OpExternal && op != OpTuple && op != OpFunc && op != OpArithmetic {
		b.Refer(b.Member(of, method, WantCallable), Span{at, at}, Invokes)
	}
}

// InitialisedByType records that the current type's generated constructor sets a field.
func (b *Builder) InitialisedByType(field DefID) {
	at := b.Def(field).NameAt
	b.Refer(b.DefExpr(field), Span{at, at}, Initialises)
}

// DefineAccessor adds to a type a method that a tool generates for a field. It is
// no symbol: using it reads the field or, if it has a parameter, writes it.
func (b *Builder) DefineAccessor(in, field DefID, name string, signature ExprID) {
	def := b.Def(b.DefineIn(in, Decl{Name: name, Kind: Method, Flags: Hidden | Accessor}))
	def.Parent, def.Type = field, signature
}

// DefineAssigned adds a field that an assignment in a method declares. It is no
// symbol if a base class in this file has one of its name, unless it is private.
func (b *Builder) DefineAssigned(class DefID, d Decl) DefID {
	if d.Flags |= Assigned; d.Flags&Private == 0 && b.inheritsField(class, d.Name) {
		d.Flags |= Hidden
	}
	return b.DefineIn(class, d)
}

// inheritsField follows the first base that this file defines, and so on upwards.
func (b *Builder) inheritsField(class DefID, name string) bool {
	exprs := b.facts.Exprs
	for _, base := range b.facts.Args(&exprs[b.Def(class).Bases]) {
		named := &exprs[exprs[base].Of]
		if named.Op != OpName {
			continue
		}
		id, ok := b.defIDs[TopLevel.Child(b.facts.Names[named.N].Hash)]
		if !ok || id >= class || b.Def(id).Kind != Class {
			continue
		}
		field, ok := b.Defined(id, name)
		return ok && (b.Def(field).Kind == Field || b.Def(field).Is(Property)) || b.inheritsField(id, name)
	}
	return false
}
