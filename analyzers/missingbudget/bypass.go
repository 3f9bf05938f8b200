package missingbudget

import (
	"go/ast"
	"go/types"
	"path"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rule"
	"github.com/retryvet/retryvet/internal/settings"
)

// checkBypasses reports the retries that could go through the team's helper, and do not.
func checkBypasses(p *rule.Pass) {
	helper := settings.Target{Func: p.Settings.RetryHelper}
	name := p.Local(path.Base(helper.Func))
	parts := partsOf(p, helper)
	for _, r := range p.Retries() {
		// A helper runs a function until it succeeds, which none of these do.
		unfit := r.Supervisor || r.Form == model.Requeue || r.Form == model.Client
		inHelper := slices.ContainsFunc(parts, func(fn *ast.FuncDecl) bool { return fn.Pos() <= r.Node.Pos() && r.Node.End() <= fn.End() })
		if unfit || inHelper || !r.OwnsSchedule || callsInto(p, r.Node, helper.Package()) {
			continue
		}
		r.Report(rule.Fault{
			Category: "bypass", How: "without " + name, Harm: "the team's limits and waits do not apply to it",
			Advice: "hand each attempt to " + name,
			Plan:   func() (*rule.Fix, *rule.Refusal) { return p.Fixer.UseHelper(r.Site) },
		})
	}
}

// callsInto reports whether n calls a function of another package that has this path, such as a generic twin of the helper.
func callsInto(p *rule.Pass, n ast.Node, path string) bool {
	call, ok := n.(*ast.CallExpr)
	if !ok {
		return false
	}
	callee := typeutil.Callee(p.TypesInfo, call)
	return callee != nil && callee.Pkg() != nil && callee.Pkg().Path() == path
}

// partsOf returns the helper, if this package declares it, and the package's functions that it leads to.
func partsOf(p *rule.Pass, helper settings.Target) (parts []*ast.FuncDecl) {
	if helper.Package() != p.Pkg.Path() {
		return nil
	}
	declared := make(map[types.Object]*ast.FuncDecl)
	for _, file := range p.Files {
		for _, decl := range file.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok {
				declared[p.TypesInfo.Defs[fn.Name]] = fn
			}
		}
	}
	add := func(obj types.Object) {
		if fn, ok := obj.(*types.Func); ok && declared[fn.Origin()] != nil && !slices.Contains(parts, declared[fn.Origin()]) {
			parts = append(parts, declared[fn.Origin()])
		}
	}
	add(p.Pkg.Scope().Lookup(strings.TrimPrefix(helper.Func, helper.Package()+".")))
	for i := 0; i < len(parts); i++ {
		for n := range ast.Preorder(parts[i]) {
			if id, ok := n.(*ast.Ident); ok {
				add(p.TypesInfo.Uses[id])
			}
		}
	}
	return parts
}
