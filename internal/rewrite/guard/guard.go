// Package guard writes the breakers and limits that hold retries back.
package guard

import (
	"go/ast"
	"go/token"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/rewrite/source"
	"github.com/retryvet/retryvet/internal/settings"
)

// A Fixer writes the edits for one package. Its methods return nil where no correct edit exists.
type Fixer struct {
	Pass *analysis.Pass
	settings.Policy
}

// declare puts declarations that some fixes share below the one that holds
// first, the earliest of their places. Each fix must compile alone, so one in
// another file is abandoned until this has been applied.
func declare(patch *source.Patch, first ast.Node, shared bool, code func(source.Scope) string) {
	if !patch.Holds(first) {
		patch.Abandon()
		return
	}
	var decl ast.Node
	for n := range patch.Enclosing(first) {
		if _, ok := n.(ast.Decl); ok {
			decl = n
		}
	}
	text := "\n\n" + source.Format(code(patch.At(patch.Syntax.Name.End())))
	// Drivers repeat a shared insertion if another lies at the same place, but never a replacement.
	if last := source.Span(decl.End()-1, decl.End()); shared && patch.LineEnd(decl.End()) == decl.End() {
		patch.Replace(last, patch.Text(last)+text)
	} else {
		patch.Insert(patch.LineEnd(decl.End()), text)
	}
}

func title(name string) string { return strings.ToUpper(name[:1]) + name[1:] }

// isName reports whether x is a variable or a field.
func isName(x ast.Expr) bool {
	if selector, ok := x.(*ast.SelectorExpr); ok {
		return isName(selector.X)
	}
	id, ok := x.(*ast.Ident)
	return ok && token.IsIdentifier(id.Name)
}
