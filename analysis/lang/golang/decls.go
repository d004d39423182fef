package golang

import (
	"go/ast"
	"go/token"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

type extractor struct {
	*lang.Builder
	isTest bool
	chunk  chunk
	// modelled holds the imported standard packages that the prelude describes.
	modelled map[lang.ExprID]string
}

func (x *extractor) offset(pos token.Pos) uint32 {
	return uint32(min(max(int(pos)+x.chunk.shift, int(x.chunk.span.Start)), int(x.chunk.span.End)))
}

func (x *extractor) span(node ast.Node) lang.Span {
	start, end := x.offset(node.Pos()), x.offset(node.End())
	if end < start {
		end = x.chunk.span.End
	}
	return lang.Span{Start: start, End: end}
}

func (x *extractor) file(chunks []chunk) {
	x.chunk = chunks[0]
	x.SetPackage(x.chunk.Name.Name)
	if x.chunk.Doc != nil {
		x.Def(lang.FileDef).Doc = x.span(x.chunk.Doc)
	}
	for _, x.chunk = range chunks {
		for _, spec := range x.chunk.Imports {
			x.importSpec(spec)
		}
		for _, decl := range x.chunk.Decls {
			switch decl := decl.(type) {
			case *ast.FuncDecl:
				x.funcDecl(decl)
			case *ast.GenDecl:
				x.genDecl(decl)
			}
		}
	}
}

func (x *extractor) importSpec(spec *ast.ImportSpec) {
	path := strings.Trim(spec.Path.Value, "\"`")
	module, name := x.Import(path), assumedName(path)
	x.Refer(module, x.span(spec.Path), lang.ImportsIt)
	switch path {
	case "slices", "maps", "iter", "cmp", "errors", "sync", "sync/atomic":
		if x.modelled == nil {
			x.modelled = map[lang.ExprID]string{}
		}
		x.modelled[module] = name + "_"
	}
	switch {
	case spec.Name == nil:
		x.Local(name, module)
		if strings.Contains(path, "/") {
			x.OpenByPackage(module)
		}
	case spec.Name.Name == ".":
		x.Open(module, "")
	default:
		x.Local(spec.Name.Name, module)
	}
}

func (x *extractor) decl(name *ast.Ident, kind lang.Kind, whole ast.Node, doc *ast.CommentGroup) lang.Decl {
	d := lang.Decl{Name: name.Name, NameAt: x.offset(name.Pos()), Kind: kind, Span: x.span(whole)}
	if doc != nil {
		d.Doc = x.span(doc)
	}
	if token.IsExported(name.Name) {
		d.Flags = lang.Public
	}
	return d
}

func (x *extractor) funcDecl(fn *ast.FuncDecl) {
	d := x.decl(fn.Name, lang.Function, fn, fn.Doc)
	var receiver *ast.Field
	var receiverParams []ast.Expr
	if fn.Recv != nil && len(fn.Recv.List) > 0 {
		receiver = fn.Recv.List[0]
		if owner, params := namedType(receiver.Type); owner != nil {
			d.Kind, d.Owner, receiverParams = lang.Method, owner.Name, params
			if !owner.IsExported() {
				d.Flags |= lang.OfPrivateOwner
			}
		}
	} else if x.isTest && isTestName(d.Name) {
		d.Kind = lang.Test
	}
	if isImplicit(fn) {
		d.Flags |= lang.Implicit
	}
	if fn.Body != nil {
		d.BodyAt = x.offset(fn.Body.Lbrace)
	}
	id := x.Define(d)
	x.Within(id, func() {
		x.typeParams(id, fn.Type.TypeParams)
		if d.Owner != "" {
			x.Def(id).Shape = shapeOf(fn.Type)
			x.bindReceiver(receiver, d.Owner, receiverParams)
		}
		x.SetType(id, x.funcType(fn.Type, fn.Body))
	})
}

// isImplicit reports whether the runtime calls a function, or the standard library
// a method, through one of its interfaces.
func isImplicit(fn *ast.FuncDecl) bool {
	name := fn.Name.Name
	if fn.Recv == nil {
		return name == "init"
	}
	params, results := fn.Type.Params.NumFields(), fn.Type.Results.NumFields()
	switch name {
	case "String", "GoString", "Error", "Unwrap", "LogValue":
		return params == 0 && results == 1
	case "Is", "As", "Scan":
		return params == 1 && results == 1
	case "Read", "Write", "ReadFrom", "WriteTo", "RoundTrip":
		return params == 1 && results == 2
	case "ServeHTTP", "Format", "Swap":
		return params == 2 && results == 0
	case "Less":
		return params == 2 && results == 1
	}
	return results > 0 && (strings.HasPrefix(name, "Marshal") && params == 0 && results == 2 ||
		strings.HasPrefix(name, "Unmarshal") && name != "Unmarshal" && params == 1)
}

func isTestName(name string) bool {
	for _, prefix := range []string{"Test", "Benchmark", "Fuzz", "Example"} {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return false
}

// namedType returns the name in T, *T, p.T or T[A, B], and its type arguments.
func namedType(expr ast.Expr) (*ast.Ident, []ast.Expr) {
	switch expr := ast.Unparen(expr).(type) {
	case *ast.Ident:
		return expr, nil
	case *ast.SelectorExpr:
		return expr.Sel, nil
	case *ast.StarExpr:
		return namedType(expr.X)
	case *ast.IndexExpr:
		name, _ := namedType(expr.X)
		return name, []ast.Expr{expr.Index}
	case *ast.IndexListExpr:
		name, _ := namedType(expr.X)
		return name, expr.Indices
	}
	return nil, nil
}

func (x *extractor) bindReceiver(receiver *ast.Field, owner string, params []ast.Expr) {
	args := make([]lang.ExprID, len(params))
	for i, param := range params {
		args[i] = x.TypeParam(lang.TopLevel.Child(lang.HashName(owner)), i)
		if name, ok := param.(*ast.Ident); ok {
			x.Local(name.Name, args[i])
		}
	}
	for _, name := range receiver.Names {
		x.Local(name.Name, x.Instance(x.Name(owner, lang.WantAny), args...))
	}
}

func (x *extractor) typeParams(owner lang.DefID, list *ast.FieldList) {
	if list == nil {
		return
	}
	var names []string
	var bounds []ast.Expr
	for _, field := range list.List {
		for _, name := range field.Names {
			names, bounds = append(names, name.Name), append(bounds, field.Type)
		}
	}
	for i, param := range x.DeclareTypeParams(owner, names) {
		x.SetOperand(param, x.typeExpr(bounds[i], lang.Uses))
	}
}

func (x *extractor) genDecl(decl *ast.GenDecl) {
	repeated := lang.Unknown // the type that constants carry down their group
	for _, spec := range decl.Specs {
		whole := ast.Node(spec)
		if !decl.Lparen.IsValid() {
			whole = decl
		}
		doc := func(own *ast.CommentGroup) *ast.CommentGroup {
			if whole == decl {
				return decl.Doc
			}
			return own
		}
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			x.typeSpec(spec, x.decl(spec.Name, lang.Type, whole, doc(spec.Doc)))
		case *ast.ValueSpec:
			repeated = x.valueSpec(spec, decl.Tok, whole, doc(spec.Doc), repeated)
		}
	}
}

func (x *extractor) valueSpec(spec *ast.ValueSpec, tok token.Token, whole ast.Node, doc *ast.CommentGroup, repeated lang.ExprID) lang.ExprID {
	if x.Current() != lang.FileDef {
		for i, value := range x.values(spec) {
			x.Local(spec.Names[i].Name, value)
		}
		return repeated
	}
	kind := lang.Variable
	if tok == token.CONST {
		kind = lang.Constant
	}
	ids := make([]lang.DefID, len(spec.Names))
	for i, name := range spec.Names {
		d := x.decl(name, kind, whole, doc)
		if len(spec.Values) == 1 {
			if fn, ok := spec.Values[0].(*ast.FuncLit); ok {
				d.BodyAt = x.offset(fn.Body.Lbrace)
			}
		}
		if name.Name == "_" {
			d.Flags = lang.Hidden
		}
		ids[i] = x.Define(d)
	}
	x.Within(ids[0], func() {
		for i, value := range x.values(spec) {
			if spec.Type != nil || len(spec.Values) > 0 {
				repeated = value
			}
			x.SetType(ids[i], repeated)
		}
	})
	return repeated
}

func (x *extractor) values(spec *ast.ValueSpec) []lang.ExprID {
	values := x.assigned(len(spec.Names), spec.Values)
	if spec.Type != nil {
		declared := x.typeExpr(spec.Type, lang.Uses)
		for i := range values {
			values[i] = declared
		}
	}
	return values
}

func (x *extractor) typeSpec(spec *ast.TypeSpec, d lang.Decl) {
	var members *ast.FieldList
	switch body := spec.Type.(type) {
	case *ast.StructType:
		d.Kind, members = lang.Struct, body.Fields
	case *ast.InterfaceType:
		d.Kind, members = lang.Interface, body.Methods
	}
	if members != nil && members.Opening.IsValid() {
		d.BodyAt = x.offset(members.Opening)
	} else if spec.Assign.IsValid() {
		d.Flags |= lang.Transparent
	}
	local := x.Current() != lang.FileDef
	if local {
		d.Flags |= lang.Hidden
	}
	id := x.Define(d)
	if local {
		x.Local(d.Name, x.DefExpr(id))
	}
	x.Within(id, func() {
		x.typeParams(id, spec.TypeParams)
		switch {
		case members != nil:
			x.SetBases(id, x.members(members, d.Kind))
		case spec.Assign.IsValid():
			x.SetType(id, x.typeExpr(spec.Type, lang.Uses))
		default:
			x.SetBases(id, []lang.ExprID{x.typeExpr(spec.Type, lang.Uses)})
		}
	})
}

// members defines the fields of a struct or the methods of an interface, and returns what it embeds.
func (x *extractor) members(list *ast.FieldList, of lang.Kind) (embedded []lang.ExprID) {
	for _, field := range list.List {
		if len(field.Names) == 0 {
			base := x.typeExpr(field.Type, lang.Extends)
			embedded = append(embedded, base)
			if name, _ := namedType(field.Type); name != nil && of == lang.Struct {
				x.SetType(x.Define(lang.Decl{Name: name.Name, Kind: lang.Field, Flags: lang.Hidden}), base)
			}
		}
		for _, name := range field.Names {
			kind, shape := lang.Field, uint32(0)
			if signature, ok := field.Type.(*ast.FuncType); ok && of == lang.Interface {
				kind, shape = lang.Method, shapeOf(signature)
			}
			id := x.Define(x.decl(name, kind, field, field.Doc))
			x.Def(id).Shape = shape
			x.Within(id, func() { x.SetType(id, x.typeExpr(field.Type, lang.Uses)) })
		}
	}
	return embedded
}
