// Package guard writes the breakers and limits that hold retries back.
package guard

import (
	"go/ast"
	"go/token"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/reason"
	"github.com/retryvet/retryvet/internal/rewrite/change"
	"github.com/retryvet/retryvet/internal/rewrite/source"
	"github.com/retryvet/retryvet/internal/settings"
)

// A Fixer writes the fixes of one package. Its methods return a fix, or why there is none.
type Fixer struct {
	Pass     *analysis.Pass
	Settings settings.Settings
}

// finish returns the fix that a patch makes. Each guard can turn away work that got through before.
func finish(patch *source.Patch, n ast.Node, title, review string) (*change.Fix, *reason.Reason) {
	if edits := patch.Edits(); len(edits) > 0 {
		return &change.Fix{Title: title, Review: review, Effects: change.NewFailure, Edits: edits}, nil
	}
	return nil, reason.New(reason.NoPlace, n, "the code around it leaves no place for the guard")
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
