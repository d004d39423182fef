package golang

import (
	"go/ast"
	"go/token"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

// The prelude's fields for what indexing and ranging yield.
const (
	indexed    = "_index"
	rangeKey   = "_key"
	rangeValue = "_value"
)

// typeExpr returns a value of the type that an expression spells.
func (x *extractor) typeExpr(expr ast.Expr, role lang.Role) lang.ExprID {
	switch expr := expr.(type) {
	case nil:
		return lang.Unknown
	case *ast.Ident:
		if isBasic(expr.Name) {
			return x.External("")
		}
		return x.Instance(x.Use(expr.Name, x.span(expr), lang.WantAny, role))
	case *ast.SelectorExpr:
		return x.Instance(x.selector(expr, role))
	case *ast.ParenExpr:
		return x.typeExpr(expr.X, role)
	case *ast.StarExpr:
		return x.typeExpr(expr.X, role)
	case *ast.UnaryExpr:
		return x.typeExpr(expr.X, role)
	case *ast.IndexExpr:
		return x.generic(expr.X, role, expr.Index)
	case *ast.IndexListExpr:
		return x.generic(expr.X, role, expr.Indices...)
	case *ast.ArrayType:
		x.expr(expr.Len)
		return x.container("_slice", role, expr.Elt)
	case *ast.Ellipsis:
		return x.container("_slice", role, expr.Elt)
	case *ast.MapType:
		return x.container("_map", role, expr.Key, expr.Value)
	case *ast.ChanType:
		return x.container("_chan", role, expr.Value)
	case *ast.FuncType:
		return x.funcType(expr, nil)
	case *ast.StructType:
		return x.record(expr.Fields)
	case *ast.InterfaceType:
		return x.record(expr.Methods)
	}
	return x.expr(expr)
}

// isBasic reports whether a name is predeclared, and never redefined in practice.
func isBasic(name string) bool {
	switch name {
	case "string", "int", "bool", "error", "byte", "rune", "any", "nil", "true", "false", "iota", "float64", "float32",
		"int8", "int16", "int32", "int64", "uint", "uint8", "uint16", "uint32", "uint64", "uintptr":
		return true
	}
	return false
}

func (x *extractor) typeExprs(exprs []ast.Expr, role lang.Role) []lang.ExprID {
	if role == lang.Extends {
		role = lang.Uses // it does not embed its type arguments
	}
	values := make([]lang.ExprID, len(exprs))
	for i, expr := range exprs {
		values[i] = x.typeExpr(expr, role)
	}
	return values
}

func (x *extractor) container(name string, role lang.Role, elements ...ast.Expr) lang.ExprID {
	return x.Instance(x.Builtin(name), x.typeExprs(elements, role)...)
}

func (x *extractor) generic(name ast.Expr, role lang.Role, args ...ast.Expr) lang.ExprID {
	return x.Instance(x.operand(name, role), x.typeExprs(args, role)...)
}

func (x *extractor) record(list *ast.FieldList) lang.ExprID {
	var fields []lang.ExprID
	for _, field := range list.List {
		value := x.typeExpr(field.Type, lang.Uses)
		for _, name := range field.Names {
			fields = append(fields, x.Field(name.Name, value))
		}
		if name, _ := namedType(field.Type); name != nil && len(field.Names) == 0 {
			fields = append([]lang.ExprID{x.Field("", value), x.Field(name.Name, value)}, fields...)
		}
	}
	return x.Record(fields...)
}

// funcType reads a signature and, in the scope of its parameters, a body if there is one.
func (x *extractor) funcType(signature *ast.FuncType, body *ast.BlockStmt) lang.ExprID {
	params, paramNames := x.fields(signature.Params, lang.Consumes)
	results, resultNames := x.fields(signature.Results, lang.Produces)
	if body != nil {
		x.Scope(func() {
			x.bindAll(paramNames, params)
			x.bindAll(resultNames, results)
			x.statements(body.List)
		})
	}
	var flags lang.ExprFlags
	if n := len(params); n > 0 {
		if _, variadic := signature.Params.List[len(signature.Params.List)-1].Type.(*ast.Ellipsis); variadic {
			flags, params[n-1] = lang.Variadic, x.Member(params[n-1], indexed, lang.WantAny)
		}
	}
	result := lang.Unknown
	if len(results) == 1 {
		result = results[0]
	} else if len(results) > 1 {
		result = x.Tuple(results...)
	}
	return x.Func(params, 0, result, flags)
}

// fields returns a value and a name, which may be nil, for each entry of a list.
func (x *extractor) fields(list *ast.FieldList, role lang.Role) (values []lang.ExprID, names []*ast.Ident) {
	if list == nil {
		return nil, nil
	}
	for _, field := range list.List {
		value := x.typeExpr(field.Type, role)
		for range max(1, len(field.Names)) {
			values = append(values, value)
		}
		if names = append(names, field.Names...); len(field.Names) == 0 {
			names = append(names, nil)
		}
	}
	return values, names
}

func (x *extractor) bindAll(names []*ast.Ident, values []lang.ExprID) {
	for i, name := range names {
		if name != nil {
			x.Local(name.Name, values[i])
		}
	}
}

// shapeOf summarises a method's signature without the names of parameters and
// packages, which differ between an interface and its implementations.
func shapeOf(signature *ast.FuncType) uint32 {
	var key lang.Key
	add := func(word string) { key = key.Child(lang.HashName(word)) }
	var visit func(ast.Node) bool
	visit = func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.Field:
			for range max(1, len(node.Names)) {
				ast.Inspect(node.Type, visit)
			}
			return false
		case *ast.SelectorExpr:
			add(node.Sel.Name)
			return false
		case *ast.Ident:
			add(node.Name)
		case *ast.InterfaceType:
			add("any")
			return false
		case *ast.StarExpr:
			add(token.MUL.String())
		case *ast.ArrayType, *ast.Ellipsis:
			add("[]")
		case *ast.FieldList:
			add("(")
		}
		return true
	}
	ast.Inspect(signature, visit)
	return lang.Shape(key, signature.Params.NumFields(), signature.Results.NumFields())
}
