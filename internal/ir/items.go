package ir

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// selectsItems reports whether the count of a loop selects what each round is about.
// That holds however the item then reaches a call, which the interpreter may lose sight of.
// A count that strides, by more than one, selects an item wherever it serves as an offset.
func (p *Package) selectsItems(body *ast.BlockStmt, counter, limit ast.Expr, strides bool) bool {
	name, _ := counter.(*ast.Ident)
	count := p.info.ObjectOf(name)
	if count == nil {
		return false
	}
	derived := map[types.Object]bool{count: true}
	counts := func(e ast.Expr) bool {
		return e != nil && slices.ContainsFunc(slices.Collect(ast.Preorder(e)), func(n ast.Node) bool {
			name, _ := n.(*ast.Ident)
			return derived[p.info.Uses[name]]
		})
	}
	selects, written := false, make(map[ast.Expr]bool)
	for n := range ast.Preorder(body) {
		switch n := n.(type) {
		case *ast.IncDecStmt:
			if p.localVar(n.X) == count {
				return false // it may step back, to repeat an item
			}
		case *ast.AssignStmt:
			for i, lhs := range n.Lhs {
				if written[lhs] = true; p.localVar(lhs) == count {
					return false
				}
				if name, ok := lhs.(*ast.Ident); ok && n.Tok == token.DEFINE && len(n.Rhs) == len(n.Lhs) && p.info.Defs[name] != nil {
					derived[p.info.Defs[name]] = p.classes.of(p.info.TypeOf(name)) == Int && counts(n.Rhs[i])
				}
			}
		case *ast.SliceExpr:
			selects = selects || counts(n.Low) && p.classes.of(p.info.TypeOf(n)) == Slice
		case *ast.IndexExpr:
			// A number may be a delay, and a list that does not set the end may be of servers to take turns with.
			class := p.classes.of(p.info.TypeOf(n))
			selects = selects || counts(n.Index) && !written[n] && !class.Numeric() && class != Error && measures(limit, n.X)
		case *ast.CallExpr: // such as flag.Arg(i) up to flag.NArg(), or hosts.Next() up to hosts.Len()
			getter, ok := n.Fun.(*ast.SelectorExpr)
			takes := len(n.Args) == 0 || len(n.Args) == 1 && counts(n.Args[0])
			selects = selects || ok && takes && p.yieldsItem(n) && measures(limit, getter.X) || strides && p.takesOffset(n, counts)
		case *ast.KeyValueExpr:
			selects = selects || strides && counts(n.Value) && p.classes.of(p.info.TypeOf(n.Value)) == Int
		}
	}
	return selects
}

// takesOffset reports whether a call is given the count, other than to log it or to wait.
func (p *Package) takesOffset(call *ast.CallExpr, counts func(ast.Expr) bool) bool {
	sig, ok := p.info.TypeOf(call.Fun).(*types.Signature)
	return ok && !sig.Variadic() && sig.Results().Len() > 0 && p.classes.of(sig.Results().At(0).Type()) != Duration &&
		slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return counts(arg) && p.classes.of(p.info.TypeOf(arg)) == Int })
}

func (p *Package) yieldsItem(call *ast.CallExpr) bool {
	t := p.info.TypeOf(call)
	if tuple, ok := t.(*types.Tuple); ok {
		if tuple.Len() == 0 {
			return false
		}
		t = tuple.At(0).Type()
	}
	class := p.classes.of(t)
	return !class.Numeric() && class != Error && class != Bool && class != Timer
}

// measures reports whether limit holds a call that asks for the size of a collection.
func measures(limit, collection ast.Expr) bool {
	text := types.ExprString(collection)
	return slices.ContainsFunc(slices.Collect(ast.Preorder(limit)), func(n ast.Node) bool {
		call, ok := n.(*ast.CallExpr)
		if !ok {
			return false
		}
		if method, ok := call.Fun.(*ast.SelectorExpr); ok {
			return len(call.Args) == 0 && types.ExprString(method.X) == text && slices.Contains([]string{"Len", "Size", "Count", "NArg", "Length"}, method.Sel.Name)
		}
		return types.ExprString(call.Fun) == "len" && types.ExprString(call.Args[0]) == text
	})
}

// stepsThroughItems reports whether a for statement steps a count that selects an item.
func (p *Package) stepsThroughItems(s *ast.ForStmt) bool {
	var counter ast.Expr
	strides := false
	switch post := s.Post.(type) {
	case *ast.IncDecStmt:
		counter = post.X
	case *ast.AssignStmt:
		step := p.info.Types[post.Rhs[0]].Value
		counter, strides = post.Lhs[0], post.Tok == token.ADD_ASSIGN && (step == nil || step.String() != "1")
	}
	return s.Cond != nil && counter != nil && p.selectsItems(s.Body, counter, s.Cond, strides)
}
