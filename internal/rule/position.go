package rule

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// Head returns the part of n that an editor should underline: not a body, nor a function that is passed.
func Head(n ast.Node) analysis.Range {
	switch n := n.(type) {
	case *ast.ForStmt:
		return source.Span(n.Pos(), n.Body.Lbrace+1)
	case *ast.RangeStmt:
		return source.Span(n.Pos(), n.Body.Lbrace+1)
	case *ast.LabeledStmt:
		return n.Label
	case *ast.FuncDecl:
		return n.Name
	case *ast.FuncLit:
		return n.Type
	case *ast.CallExpr:
		if slices.ContainsFunc(n.Args, func(arg ast.Expr) bool { _, ok := arg.(*ast.FuncLit); return ok }) {
			return n.Fun
		}
	}
	return n
}

// At returns a node for a position, which may be in another package.
func At(pos token.Pos) ast.Node { return source.Span(pos, pos) }

// Key tells a piece of this package's code from all others, as the key of a [Cause].
func (p *Pass) Key(n ast.Node) string { return p.Fset.PositionFor(n.Pos(), false).String() }

// Locate finds a function that the model calls "pkg.F" or "pkg.T.M". It returns a
// key that is alike in all packages, and the declaration's position if that is known.
func (p *Pass) Locate(name string) (key string, pos token.Pos) {
	pkgName, rest, _ := strings.Cut(name, ".")
	first, method, _ := strings.Cut(rest, ".")
	key = name
	// Two packages may have one name, so the nearest that declares the function wins.
	for queue, i := []*types.Package{p.Pkg}, 0; i < len(queue); i++ {
		pkg := queue[i]
		if pkg.Name() == pkgName {
			obj := pkg.Scope().Lookup(first)
			if obj != nil && method != "" {
				obj, _, _ = types.LookupFieldOrMethod(obj.Type(), true, pkg, method)
			}
			if obj != nil {
				return fmt.Sprint(pkg.Path(), " ", name), obj.Pos()
			}
			// Importers are not told of an unexported function.
			if key == name && pkg != p.Pkg {
				key = fmt.Sprint(pkg.Path(), " ", name)
			}
		}
		for _, imported := range pkg.Imports() {
			if !slices.Contains(queue, imported) {
				queue = append(queue, imported)
			}
		}
	}
	return key, token.NoPos
}
