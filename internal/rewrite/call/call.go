// Package call mends the outbound calls themselves: their timeouts, idempotency
// keys and bodies. The retries around them are left as they are.
package call

import (
	"go/ast"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/source"
	"github.com/retryvet/retryvet/internal/settings"
)

// Each kind of repair has a lane before a statement, so that a body is ready
// before the request that sends it.
const (
	bodyLane    = source.FirstLane // also for closing
	timeoutLane = source.SecondLane
	keyLane     = source.LastLane
	onceLane    = source.FirstLane // before a retry, and any label that its own fix gives it
)

// A Fixer writes the edits for one package. Its methods return nil where no correct edit exists.
type Fixer struct {
	Pass     *analysis.Pass
	Model    *model.Model
	Settings settings.Settings

	others []*model.Call // that get a timeout too, though no default check asks for one
	parent string        // the context of a deadline for a call that takes none; "" for the background
}

// An editor writes one fix.
type editor struct {
	Fixer
	*source.Patch
}

// inFileOf returns the editor for the file of n, if the fix may edit that.
func (e editor) inFileOf(n ast.Node) (_ editor, ok bool) {
	e.Patch = e.In(n, e.Settings)
	return e, e.Patch != nil
}

// try returns the edits of the first plan that works in the file of n.
func (f Fixer) try(n ast.Node, plans ...func(editor)) []analysis.TextEdit {
	file := source.Open(f.Pass, n)
	if file == nil {
		return nil
	}
	for _, plan := range plans {
		e := editor{f, file.Patch()}
		plan(e)
		if edits := e.Edits(); len(edits) > 0 {
			return edits
		}
	}
	return nil
}
