package layeredretry

import (
	"go/ast"
	"go/constant"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/ir"
	"github.com/retryvet/retryvet/internal/rewrite/paths"
	"github.com/retryvet/retryvet/internal/rewrite/source"
	"github.com/retryvet/retryvet/internal/rule"
)

// A handler is the code that deals with one message or task.
type handler struct {
	*catalog.Consumer
	*source.File
	node ast.Node // the function, or the loop over messages
	body *ast.BlockStmt
}

// handlers returns those of the package, other than of a consumer that it limits to one delivery.
func handlers(p *rule.Pass) (found []handler) {
	for _, consumer := range catalog.Consumers {
		if !mentions(p, consumer) || deliversOnce(p, consumer) {
			continue
		}
		registered := registeredWith(p, consumer)
		for _, syntax := range p.Files {
			h := handler{Consumer: consumer, File: source.Open(p.Pass, syntax.Name)}
			if h.File == nil {
				continue
			}
			for n := range ast.Preorder(syntax) {
				h.node, h.body = h.around(n, registered)
				if h.body != nil && !slices.Contains(found, h) {
					found = append(found, h)
				}
			}
		}
	}
	return found
}

func mentions(p *rule.Pass, c *catalog.Consumer) bool {
	for _, obj := range p.TypesInfo.Uses {
		if obj.Pkg() != nil && slices.Contains(c.Paths, obj.Pkg().Path()) {
			return true
		}
	}
	return false
}

// isOne reports whether obj is one of a consumer's symbols.
func isOne(c *catalog.Consumer, obj types.Object, symbols []string) bool {
	if obj == nil || obj.Pkg() == nil || !slices.Contains(c.Paths, obj.Pkg().Path()) {
		return false
	}
	name := obj.Pkg().Path() + "." + obj.Name()
	if fn, ok := obj.(*types.Func); ok {
		name = ir.SymbolOf(fn)
	}
	return slices.Contains(symbols, name[len(obj.Pkg().Path())+1:])
}

func (h handler) calls(n ast.Node, symbols []string) bool {
	call, ok := n.(*ast.CallExpr)
	return ok && isOne(h.Consumer, typeutil.Callee(h.Info, call), symbols)
}

func deliversOnce(p *rule.Pass, c *catalog.Consumer) bool {
	for _, file := range p.Files {
		for n := range ast.Preorder(file) {
			var name *ast.Ident
			var value ast.Expr
			switch n := n.(type) {
			case *ast.KeyValueExpr:
				name, _ = n.Key.(*ast.Ident)
				value = n.Value
			case *ast.CallExpr:
				if len(n.Args) == 1 {
					name, value = source.CalleeName(n), n.Args[0]
				}
			}
			if name == nil || !isOne(c, p.TypesInfo.Uses[name], []string{c.Limit}) {
				continue
			}
			if v := p.TypesInfo.Types[value].Value; v != nil && v.String() == constant.MakeInt64(c.Once).String() {
				return true
			}
		}
	}
	return false
}

// registeredWith returns the functions that the package names as handlers, with the exported methods of the values that it registers.
func registeredWith(p *rule.Pass, c *catalog.Consumer) (funcs []types.Object) {
	for _, file := range p.Files {
		for n := range ast.Preorder(file) {
			call, ok := n.(*ast.CallExpr)
			if !ok || !isOne(c, typeutil.Callee(p.TypesInfo, call), c.Register) {
				continue
			}
			for _, arg := range call.Args[:min(2, len(call.Args))] {
				funcs = append(funcs, p.TypesInfo.Uses[source.CalleeName(&ast.CallExpr{Fun: arg})])
				for method := range types.NewMethodSet(p.TypesInfo.TypeOf(arg)).Methods() {
					if method.Obj().Exported() {
						funcs = append(funcs, method.Obj())
					}
				}
			}
		}
	}
	return funcs
}

// around returns the handler that n shows there to be: n is a function that
// takes a task or is registered, or a call that only a handler makes.
func (h handler) around(n ast.Node, registered []types.Object) (ast.Node, *ast.BlockStmt) {
	switch n := n.(type) {
	case *ast.FuncDecl:
		if slices.Contains(registered, h.Info.Defs[n.Name]) || h.takesTask(h.Func(n)) {
			return n, n.Body
		}
	case *ast.FuncLit:
		if h.takesTask(h.Func(n)) {
			return n, n.Body
		}
	case *ast.CallExpr:
		if fn := h.Func(n); fn != nil && h.calls(n, h.Inside) {
			return fn.Node, fn.Body
		}
		if !h.calls(n, h.Requeue) && !h.calls(n, h.Ack) {
			break
		}
		for outer := range h.Enclosing(n) {
			switch outer := outer.(type) {
			case *ast.RangeStmt:
				if outer.Value != nil && len(h.Uses(n, h.Var(outer.Value))) > 0 || outer.Key != nil && len(h.Uses(n, h.Var(outer.Key))) > 0 {
					return outer, outer.Body
				}
			case *ast.FuncDecl, *ast.FuncLit:
				return outer, h.Func(outer).Body
			}
		}
	}
	return nil, nil
}

func (h handler) takesTask(fn *source.Func) bool {
	params := fn.Signature.Params()
	return h.Task != "" && params.Len() == 2 && fn.ErrorResult() == 0 && source.Is(params.At(1).Type(), "*"+h.Paths[0]+"."+h.Task)
}

// redelivers returns the code by which the failure of a retry comes back, or nil.
func (h handler) redelivers(r retry) ast.Node {
	region := paths.Region{Stmts: h.body.List}
	for _, entry := range r.entries {
		region.Attempts = append(region.Attempts, paths.Attempt{entry})
	}
	g := paths.Walk(h.File, region)
	switch {
	case g == nil:
		return nil
	case h.Requeue != nil:
		return h.requeues(g)
	case h.Ack != nil:
		return h.skipsAck(g)
	}
	return h.returnsFailure(g)
}

func failed(s *paths.Step) bool    { return s.Entry != nil && (s.Outcome.Err || s.Outcome.Status >= 500) }
func succeeded(s *paths.Step) bool { return s.Entry != nil && !s.Outcome.Err && s.Outcome.Status < 300 }

func (h handler) stepsAt(g *paths.Graph, call *ast.CallExpr) (paths.Place, []*paths.Step) {
	place := paths.Place{At: paths.Before, Node: h.Stmt(call)}
	return place, g.At(place)
}

// requeues returns the call that sends a message back because of the failure, and not just after it.
func (h handler) requeues(g *paths.Graph) ast.Node {
	for call := range source.All[*ast.CallExpr](h.body) {
		if !h.calls(call, h.Requeue) {
			continue
		}
		if n := len(call.Args); n > 0 && source.Is(types.Default(h.Info.TypeOf(call.Args[n-1])), "bool") {
			if requeue := h.Info.Types[call.Args[n-1]].Value; requeue == nil || !constant.BoolVal(requeue) {
				continue
			}
		}
		place, steps := h.stepsAt(g, call)
		failures := paths.Only(steps, failed)
		cause := g.Holder(place, failures, func(v *types.Var, s *paths.Step) bool { return s.Of(v).Kind == paths.Cause })
		if len(failures) > 0 && (!slices.ContainsFunc(steps, succeeded) || cause != nil && h.tests(call, cause)) {
			return call
		}
	}
	return nil
}

// tests reports whether n is under an if statement that looks at v.
func (h handler) tests(n ast.Node, v *types.Var) bool {
	for outer := range h.Enclosing(n) {
		if test, ok := outer.(*ast.IfStmt); ok && len(h.Uses(test.Cond, v)) > 0 {
			return true
		}
	}
	return false
}

// skipsAck returns the acknowledgement that a success reaches, if no failure reaches any.
func (h handler) skipsAck(g *paths.Graph) (ack ast.Node) {
	for call := range source.All[*ast.CallExpr](h.body) {
		if _, steps := h.stepsAt(g, call); !h.calls(call, h.Ack) {
			continue
		} else if slices.ContainsFunc(steps, failed) {
			return nil
		} else if slices.ContainsFunc(steps, succeeded) {
			ack = call
		}
	}
	return ack
}

// returnsFailure returns the statement that returns the failure, unless it is marked as final.
func (h handler) returnsFailure(g *paths.Graph) ast.Node {
	fn := h.Func(h.node)
	for _, ret := range g.Returns(fn.Signature) {
		if fn.ErrorResult() < 0 || !failed(ret.Step) || !ret.Values[fn.ErrorResult()].NonNil() || h.marksFinal(ret.Stmt) {
			continue
		}
		// An error that was changed on the way, or handed to a function, may have been marked there.
		results := ret.Stmt.Results
		if n := len(results); n > 0 && h.isPlain(results[n-1], ret.Entry) && !h.marksVariable(results[n-1], ret) {
			return ret.Stmt
		}
	}
	return nil
}

func (h handler) marksFinal(n ast.Node) bool {
	for n := range ast.Preorder(n) {
		if id, ok := n.(*ast.Ident); ok && isOne(h.Consumer, h.Info.Uses[id], h.Final) {
			return true
		}
	}
	return false
}

// isPlain reports whether an error is a variable, the call that failed, or a message around one.
func (h handler) isPlain(err ast.Expr, entry *ast.CallExpr) bool {
	call, ok := err.(*ast.CallExpr)
	if !ok || call == entry || h.MakesError(call) {
		return true
	}
	lib := catalog.Find(h.CalleePackage(call))
	return lib != nil && lib.Rows[source.CalleeName(call).Name].Role == catalog.JoinErrors
}

// marksVariable reports whether a variable is given a final error between the retry and the return.
func (h handler) marksVariable(err ast.Expr, ret paths.Return) bool {
	return slices.ContainsFunc(h.Writes(h.body, h.Var(err)), func(write ast.Node) bool {
		return ret.Entry.Pos() < write.End() && write.Pos() < ret.Stmt.Pos() && h.marksFinal(write)
	})
}
