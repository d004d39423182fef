package golang

import (
	"go/ast"
	"go/token"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

func (x *extractor) statements(list []ast.Stmt) {
	for _, statement := range list {
		x.statement(statement)
	}
}

func (x *extractor) block(parts ...ast.Stmt) { x.Scope(func() { x.statements(parts) }) }

func (x *extractor) statement(statement ast.Stmt) {
	switch s := statement.(type) {
	case *ast.ExprStmt:
		x.expr(s.X)
	case *ast.AssignStmt:
		x.assignment(s)
	case *ast.ReturnStmt:
		x.exprs(s.Results)
	case *ast.BlockStmt:
		x.block(s.List...)
	case *ast.IfStmt:
		x.block(s.Init, &ast.ExprStmt{X: s.Cond}, s.Body, s.Else)
	case *ast.ForStmt:
		x.block(s.Init, &ast.ExprStmt{X: s.Cond}, s.Post, s.Body)
	case *ast.SwitchStmt:
		x.block(s.Init, &ast.ExprStmt{X: s.Tag}, s.Body)
	case *ast.CaseClause:
		x.exprs(s.List)
		x.block(s.Body...)
	case *ast.SelectStmt:
		x.statement(s.Body)
	case *ast.CommClause:
		x.block(s.Comm, &ast.BlockStmt{List: s.Body})
	case *ast.RangeStmt:
		x.Scope(func() { x.rangeLoop(s) })
	case *ast.TypeSwitchStmt:
		x.Scope(func() { x.typeSwitch(s) })
	case *ast.DeclStmt:
		if decl, ok := s.Decl.(*ast.GenDecl); ok {
			x.genDecl(decl)
		}
	case *ast.IncDecStmt:
		x.operand(s.X, lang.Writes)
	case *ast.DeferStmt:
		x.expr(s.Call)
	case *ast.GoStmt:
		x.expr(s.Call)
	case *ast.SendStmt:
		x.expr(s.Chan)
		x.expr(s.Value)
	case *ast.LabeledStmt:
		x.statement(s.Stmt)
	}
}

func (x *extractor) assignment(s *ast.AssignStmt) {
	values := x.assigned(len(s.Lhs), s.Rhs)
	for i, target := range s.Lhs {
		if name, ok := target.(*ast.Ident); !ok || s.Tok != token.DEFINE {
			x.operand(target, lang.Writes)
		} else if !x.InScope(name.Name) { // := only assigns to what its scope already has
			x.Local(name.Name, values[i])
		}
	}
}

// assigned returns the values that count variables get from some expressions.
func (x *extractor) assigned(count int, exprs []ast.Expr) []lang.ExprID {
	values := x.exprs(exprs)
	if len(exprs) == 1 && count > 1 {
		if _, isCall := ast.Unparen(exprs[0]).(*ast.CallExpr); isCall {
			tuple := values[0]
			values = values[:0]
			for i := range count {
				values = append(values, x.Nth(tuple, i))
			}
		}
	}
	return append(values, make([]lang.ExprID, max(0, count-len(values)))...)[:count]
}

func (x *extractor) rangeLoop(s *ast.RangeStmt) {
	over := x.expr(s.X)
	for i, variable := range []ast.Expr{s.Key, s.Value} {
		if name, ok := variable.(*ast.Ident); ok && s.Tok == token.DEFINE {
			element := x.Member(over, [...]string{rangeKey, rangeValue}[i], lang.WantAny)
			x.Local(name.Name, x.First(element, x.Param(x.Param(over, 0), i)))
		}
	}
	x.statement(s.Body)
}

func (x *extractor) typeSwitch(s *ast.TypeSwitchStmt) {
	x.statement(s.Init)
	name, subject := "_", lang.Unknown
	if assign, ok := s.Assign.(*ast.AssignStmt); ok && len(assign.Lhs) == 1 && len(assign.Rhs) == 1 {
		if ident, ok := assign.Lhs[0].(*ast.Ident); ok {
			name, subject = ident.Name, x.expr(assign.Rhs[0])
		}
	} else {
		x.statement(s.Assign)
	}
	for _, clause := range s.Body.List {
		if clause, ok := clause.(*ast.CaseClause); ok {
			narrowed := subject
			if types := x.typeExprs(clause.List, lang.Uses); len(types) == 1 {
				narrowed = types[0]
			}
			x.Scope(func() {
				x.Local(name, narrowed)
				x.statements(clause.Body)
			})
		}
	}
}

func (x *extractor) exprs(list []ast.Expr) []lang.ExprID {
	values := make([]lang.ExprID, len(list))
	for i, expr := range list {
		values[i] = x.expr(expr)
	}
	return values
}

func (x *extractor) expr(expr ast.Expr) lang.ExprID { return x.operand(expr, lang.Uses) }

// operand returns the value of an expression, and gives the name that it ends in a role.
func (x *extractor) operand(expr ast.Expr, role lang.Role) lang.ExprID {
	switch e := expr.(type) {
	case *ast.Ident:
		if isBasic(e.Name) || e.Name == "_" {
			return x.External("")
		}
		return x.Use(e.Name, x.span(e), lang.WantAny, role)
	case *ast.SelectorExpr:
		return x.selector(e, role)
	case *ast.CallExpr:
		return x.call(e)
	case *ast.BasicLit:
		return x.External("")
	case *ast.BinaryExpr:
		return x.binary(e)
	case *ast.UnaryExpr:
		if e.Op == token.ARROW {
			return x.Member(x.expr(e.X), indexed, lang.WantAny)
		}
		return x.expr(e.X)
	case *ast.CompositeLit:
		return x.composite(e, lang.Unknown)
	case *ast.FuncLit:
		return x.funcType(e.Type, e.Body)
	case *ast.IndexExpr:
		return x.index(x.operand(e.X, role), e.Index)
	case *ast.IndexListExpr:
		return x.Specialize(x.expr(e.X), x.typeExprs(e.Indices, lang.Uses)...)
	case *ast.SliceExpr:
		x.exprs([]ast.Expr{e.Low, e.High, e.Max})
		return x.expr(e.X)
	case *ast.TypeAssertExpr:
		if subject := x.expr(e.X); e.Type == nil {
			return subject
		}
		return x.typeExpr(e.Type, lang.Uses)
	case *ast.ParenExpr:
		return x.operand(e.X, role)
	case *ast.StarExpr:
		return x.operand(e.X, role)
	case *ast.ArrayType, *ast.MapType, *ast.ChanType, *ast.FuncType, *ast.StructType, *ast.InterfaceType:
		return x.typeExpr(e, lang.Uses)
	}
	return lang.Unknown
}

func (x *extractor) binary(e *ast.BinaryExpr) lang.ExprID {
	left, right := x.expr(e.X), x.expr(e.Y)
	if e.Op.Precedence() <= token.EQL.Precedence() {
		return x.External("")
	}
	if left == x.External("") && e.Op != token.SHL {
		return right
	}
	return left
}

// index reads a[i], which only the linker can tell from an instantiation.
func (x *extractor) index(of lang.ExprID, index ast.Expr) lang.ExprID {
	return x.First(x.Member(of, indexed, lang.WantAny), x.Specialize(of, x.Instance(x.expr(index))))
}

func (x *extractor) selector(e *ast.SelectorExpr, role lang.Role) lang.ExprID {
	of := x.expr(e.X)
	member := x.Member(of, e.Sel.Name, lang.WantAny)
	x.Refer(member, x.span(e.Sel), role)
	return x.withModel(member, of, e.Sel.Name)
}

// withModel backs a member of a standard package with its model in the prelude.
func (x *extractor) withModel(member, module lang.ExprID, name string) lang.ExprID {
	if prefix, ok := x.modelled[module]; ok {
		return x.First(member, x.Builtin(prefix+name))
	}
	return member
}

func (x *extractor) call(e *ast.CallExpr) lang.ExprID {
	fun, typeArgs := ast.Unparen(e.Fun), []ast.Expr(nil)
	switch generic := fun.(type) {
	case *ast.IndexExpr:
		fun, typeArgs = generic.X, []ast.Expr{generic.Index}
	case *ast.IndexListExpr:
		fun, typeArgs = generic.X, generic.Indices
	}
	var name *ast.Ident
	var callee lang.ExprID
	switch fun := fun.(type) {
	case *ast.Ident:
		if result, ok := x.builtinCall(fun.Name, e.Args); ok {
			return result
		}
		var refers bool
		if callee, refers = x.Resolve(fun.Name, lang.WantAny); refers {
			name = fun
		}
	case *ast.SelectorExpr:
		of := x.expr(fun.X)
		name, callee = fun.Sel, x.withModel(x.Member(of, fun.Sel.Name, lang.WantAny), of, fun.Sel.Name)
	case *ast.ArrayType, *ast.MapType, *ast.ChanType, *ast.FuncType, *ast.InterfaceType:
		x.exprs(e.Args)
		return x.typeExpr(fun, lang.Uses)
	default:
		callee = x.expr(fun)
	}
	element := lang.Unknown
	if typeArgs != nil {
		element = x.Call(x.Member(callee, indexed, lang.WantAny), 0)
		callee = x.Specialize(callee, x.typeExprs(typeArgs, lang.Uses)...)
	}
	call := x.Call(callee, 0, x.arguments(name, e.Args)...)
	if name != nil {
		x.Refer(call, x.span(name), lang.Calls)
	}
	return x.First(call, element)
}

func (x *extractor) arguments(callee *ast.Ident, list []ast.Expr) []lang.ExprID {
	if callee != nil && onlyReads(callee.Name) {
		return x.exprs(list)
	}
	values := make([]lang.ExprID, len(list))
	for i, arg := range list {
		values[i] = x.handedOver(arg)
	}
	return values
}

// handedOver reads an argument, or an element of a list that may be spread into
// arguments. If it is an address, the callee may write there.
func (x *extractor) handedOver(e ast.Expr) lang.ExprID {
	if address, ok := ast.Unparen(e).(*ast.UnaryExpr); ok && address.Op == token.AND {
		return x.operand(address.X, lang.Lends)
	}
	return x.expr(e)
}

// onlyReads knows the standard library's functions that are often given an address and store nothing there.
func onlyReads(function string) bool {
	switch function {
	case "LoadInt32", "LoadInt64", "LoadUint32", "LoadUint64", "LoadUintptr", "LoadPointer",
		"Marshal", "MarshalIndent", "DeepEqual", "Sprintf", "Printf", "Errorf":
		return true
	}
	return false
}

// builtinCall reads the calls that need no linking.
func (x *extractor) builtinCall(name string, args []ast.Expr) (lang.ExprID, bool) {
	if _, shadowed := x.Lookup(name); shadowed || len(args) == 0 {
		return lang.Unknown, false
	}
	switch {
	case name == "make" || name == "new":
		x.exprs(args[1:])
		return x.typeExpr(args[0], lang.Produces), true
	case name == "len" || isBasic(name):
		x.exprs(args)
		return x.External(""), true
	}
	return lang.Unknown, false
}

// composite reads a literal, whose type may be left to the literal around it.
func (x *extractor) composite(e *ast.CompositeLit, implied lang.ExprID) lang.ExprID {
	value := implied
	if e.Type != nil {
		value = x.typeExpr(e.Type, lang.Produces)
	}
	_, isMap := e.Type.(*ast.MapType)
	_, isArray := e.Type.(*ast.ArrayType)
	for _, element := range e.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			if name, ok := pair.Key.(*ast.Ident); ok && !isMap && !isArray {
				x.Refer(x.Member(value, name.Name, lang.WantAny), x.span(name), lang.Initialises)
			} else {
				x.element(pair.Key, value, rangeKey)
			}
			element = pair.Value
		}
		if _, isAddress := element.(*ast.UnaryExpr); isAddress && isArray {
			x.handedOver(element)
		} else {
			x.element(element, value, indexed)
		}
	}
	return value
}

func (x *extractor) element(e ast.Expr, of lang.ExprID, part string) {
	if literal, ok := e.(*ast.CompositeLit); ok && literal.Type == nil {
		x.composite(literal, x.Member(of, part, lang.WantAny))
	} else {
		x.expr(e)
	}
}
