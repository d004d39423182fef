package lang

import "math"

// ExprID is an index into [Facts.Exprs].
type ExprID uint32

// Unknown is the expression of which nothing is known.
const Unknown ExprID = 0

// An Expr describes a value by how the source arrives at it. A type annotation
// is described as a value of that type. The [Builder] method of the same name as
// each Op says what its fields hold.
type Expr struct {
	Op    Op
	Flags ExprFlags
	count uint16
	list  uint32
	Of    ExprID // the operand
	N     uint32 // a NameID, a DefID or a number, depending on Op
}

// Name returns N as a name.
func (e *Expr) Name() NameID { return NameID(e.N) }

// Op is the operation of an expression.
type Op uint8

// The operations.
const (
	OpUnknown Op = iota
	OpExternal
	OpName
	OpMember
	OpImport
	OpDef
	OpSelf
	OpSuper
	OpInstance
	OpTypeOf
	OpTypeParam
	OpCall
	OpSpecialize
	OpFunc
	OpOverloads
	OpParam
	OpExpected
	OpTuple
	OpNth
	OpRecord
	OpField
	OpUnion
	OpFirst
	OpArithmetic
	OpForward
)

// ExprFlags qualify an expression.
type ExprFlags uint8

// What a name must turn out to be, where a type, a method and a variable can share one.
const (
	WantAny ExprFlags = iota
	WantType
	WantValue
	WantCallable
)

// The flags of other operations.
const (
	Variadic ExprFlags = 1 << iota // OpFunc: the last parameter repeats
	Lambda                         // OpFunc: its parameters take their types from where it stands
	New                            // OpCall: it constructs, even if the callee is a function
)

// Null names the external type of nil, None, null and undefined.
const Null = "null"

// External is a value of a named type that the project does not define.
func (b *Builder) External(name string) ExprID {
	return b.shared(Expr{Op: OpExternal, N: uint32(b.intern(name))})
}

// Name is a name that no local scope binds, as seen from the current definition.
// Its operand is the enclosing type.
func (b *Builder) Name(name string, want ExprFlags) ExprID {
	return b.shared(Expr{Op: OpName, Flags: want, Of: b.enclosingType, N: uint32(b.intern(name))})
}

// Member is a field, method or nested name of a value, type or module.
func (b *Builder) Member(of ExprID, name string, want ExprFlags) ExprID {
	return b.shared(Expr{Op: OpMember, Flags: want, Of: of, N: uint32(b.intern(name))})
}

// Import is the module that an import statement names.
func (b *Builder) Import(spec string) ExprID {
	return b.shared(Expr{Op: OpImport, N: uint32(b.intern(spec))})
}

// Builtin is a name of the prelude, whatever the project calls by that name.
func (b *Builder) Builtin(name string) ExprID {
	return b.Member(b.Import(PreludeNamespace), name, WantAny)
}

// DefExpr is a definition of this file.
func (b *Builder) DefExpr(id DefID) ExprID { return b.shared(Expr{Op: OpDef, N: uint32(id)}) }

// Self is the receiver within a type. Returned from a method, it becomes the
// value that the method was called on.
func (b *Builder) Self(id DefID) ExprID { return b.shared(Expr{Op: OpSelf, N: uint32(id)}) }

// Super is the receiver within a type, without the type's own members.
func (b *Builder) Super(id DefID) ExprID { return b.shared(Expr{Op: OpSuper, N: uint32(id)}) }

// Instance is a value of a type, with the given type arguments.
func (b *Builder) Instance(of ExprID, args ...ExprID) ExprID {
	if of == Unknown {
		return Unknown
	}
	if len(args) == 0 {
		return b.shared(Expr{Op: OpInstance, Of: of})
	}
	return b.add(Expr{Op: OpInstance, Of: of}, args)
}

// TypeOf is the type of a value, as a value itself.
func (b *Builder) TypeOf(of ExprID) ExprID { return b.shared(Expr{Op: OpTypeOf, Of: of}) }

// TypeParam is a value of the nth type parameter of a definition. Its operand,
// the bound, is set by [Builder.SetOperand], because a bound may name the parameter.
func (b *Builder) TypeParam(owner Key, n int) ExprID {
	return b.add(Expr{Op: OpTypeParam, N: uint32(owner.TypeParam(n))}, nil)
}

// Call is the result of calling a value. Arguments that need [Builder.Expected]
// follow by [Builder.SetArgs].
func (b *Builder) Call(callee ExprID, flags ExprFlags, args ...ExprID) ExprID {
	return b.add(Expr{Op: OpCall, Flags: flags, Of: callee}, args)
}

// Specialize is a generic function or type with explicit type arguments. It is
// unknown for any other value.
func (b *Builder) Specialize(of ExprID, args ...ExprID) ExprID {
	return b.add(Expr{Op: OpSpecialize, Of: of}, args)
}

// Func is a function with these parameters, of which the first few are required.
// Its operand is the result.
func (b *Builder) Func(params []ExprID, required int, result ExprID, flags ExprFlags) ExprID {
	return b.add(Expr{Op: OpFunc, Flags: flags, Of: result, N: uint32(required)}, params)
}

// Overloads is one function with several signatures; the first that suits a call counts.
func (b *Builder) Overloads(signatures ...ExprID) ExprID { return b.several(OpOverloads, signatures) }

// Param is the nth parameter of a callable value.
func (b *Builder) Param(of ExprID, n int) ExprID {
	if of == Unknown {
		return Unknown
	}
	return b.add(Expr{Op: OpParam, Of: of, N: uint32(n)}, nil)
}

// Expected is what a call takes as its nth argument.
func (b *Builder) Expected(call ExprID, n int) ExprID {
	return b.add(Expr{Op: OpExpected, Of: call, N: uint32(n)}, nil)
}

// Tuple is several values at once.
func (b *Builder) Tuple(values ...ExprID) ExprID { return b.add(Expr{Op: OpTuple}, values) }

// Nth is an element of a tuple. It is unknown for any other value of the project.
func (b *Builder) Nth(of ExprID, n int) ExprID {
	return b.add(Expr{Op: OpNth, Of: of, N: uint32(n)}, nil)
}

// Record is a value of an unnamed type with the given [Builder.Field] members.
func (b *Builder) Record(fields ...ExprID) ExprID { return b.add(Expr{Op: OpRecord}, fields) }

// Field is a member of a record. With no name, its members become the record's.
func (b *Builder) Field(name string, value ExprID) ExprID {
	return b.add(Expr{Op: OpField, Of: value, N: uint32(b.intern(name))}, nil)
}

// Union is any one of several values.
func (b *Builder) Union(values ...ExprID) ExprID { return b.several(OpUnion, values) }

// First is the first of several values of which anything is known.
func (b *Builder) First(values ...ExprID) ExprID { return b.several(OpFirst, values) }

// Arithmetic is the result of an operator, by [Conversions.Promote].
func (b *Builder) Arithmetic(left, right ExprID) ExprID {
	return b.add(Expr{Op: OpArithmetic}, []ExprID{left, right})
}

// Forward is a value that is used before it is read, and follows by [Builder.SetOperand].
func (b *Builder) Forward() ExprID { return b.add(Expr{Op: OpForward}, nil) }

// IsOpenForward reports whether a value is a [Builder.Forward] that has no operand yet.
func (b *Builder) IsOpenForward(id ExprID) bool { return b.facts.Exprs[id] == Expr{Op: OpForward} }

// Invoke is the result of calling a method without arguments, as a loop or an operator does.
func (b *Builder) Invoke(of ExprID, method string) ExprID {
	if of == Unknown {
		return Unknown
	}
	return b.shared(Expr{Op: OpCall, Of: b.Member(of, method, WantCallable)})
}

// SetOperand completes an expression that had to exist before its operand.
func (b *Builder) SetOperand(id, operand ExprID) { b.facts.Exprs[id].Of = operand }

// SetArgs completes a call.
func (b *Builder) SetArgs(id ExprID, args []ExprID) {
	args = args[:min(len(args), math.MaxUint16)]
	e := &b.facts.Exprs[id]
	e.list, e.count = uint32(len(b.facts.Lists)), uint16(len(args))
	b.facts.Lists = append(b.facts.Lists, args...)
}

// several leaves out unknown and repeated values, and needs no node for just one.
func (b *Builder) several(op Op, values []ExprID) ExprID {
	known := make([]ExprID, 0, 8)
	for _, value := range values {
		if value != Unknown && (len(known) == 0 || known[len(known)-1] != value) {
			known = append(known, value)
		}
	}
	switch len(known) {
	case 0:
		return Unknown
	case 1:
		return known[0]
	}
	return b.add(Expr{Op: op}, known)
}

func (b *Builder) add(e Expr, args []ExprID) ExprID {
	id := ExprID(len(b.facts.Exprs))
	b.facts.Exprs = append(b.facts.Exprs, e)
	if len(args) > 0 {
		b.SetArgs(id, args)
	}
	return id
}

// shared gives equal expressions one ID, so that the linker evaluates them once.
func (b *Builder) shared(e Expr) ExprID {
	id, seen := b.exprIDs[e]
	if !seen {
		id = b.add(e, nil)
		b.exprIDs[e] = id
	}
	return id
}
