package missingtimeout

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rule"
)

// checkContexts reports the calls of the standard library that have a sibling which takes a context.
func checkContexts(p *rule.Pass) {
	for _, file := range p.Files {
		ast.PreorderStack(file, nil, func(n ast.Node, stack []ast.Node) bool {
			call, ok := n.(*ast.CallExpr)
			if !ok {
				return true
			}
			callee := typeutil.StaticCallee(p.TypesInfo, call)
			if callee == nil {
				return true
			}
			sibling := catalog.ContextSibling(callee.FullName())
			if sibling == "" || callee.Name() == "NewRequest" && getsContext(p, call, stack) {
				return true
			}
			name := types.ExprString(call.Fun)
			p.Report(rule.Finding{
				Category: "no-context", At: rule.Head(call), Operation: name,
				Message: name + " takes no context, so the caller's deadline and cancellation cannot end it",
				Advice:  "use " + sibling,
				Plan:    func() (*rule.Fix, *rule.Refusal) { return p.Fixer.Context(call) },
			})
			return true
		})
	}
}

// getsContext reports whether the request that a call builds is given a context later.
func getsContext(p *rule.Pass, built *ast.CallExpr, stack []ast.Node) bool {
	if slices.ContainsFunc(p.Model.Calls(), func(c *model.Call) bool { return c.Request == built && c.Context != model.NoContext }) {
		return true
	}
	assign, ok := stack[len(stack)-1].(*ast.AssignStmt)
	if !ok {
		return false
	}
	req := types.ExprString(assign.Lhs[0])
	for n := range ast.Preorder(stack[1]) {
		if method, ok := n.(*ast.SelectorExpr); ok && (method.Sel.Name == "WithContext" || method.Sel.Name == "Clone") && types.ExprString(method.X) == req {
			return true
		}
	}
	return false
}
