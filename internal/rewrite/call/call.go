// Package call mends the outbound calls themselves: their timeouts, idempotency
// keys and bodies. The retries around them are left as they are.
package call

import (
	"cmp"
	"go/ast"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/reason"
	"github.com/retryvet/retryvet/internal/rewrite/change"
	"github.com/retryvet/retryvet/internal/rewrite/helper"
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

// A Fixer writes the fixes of one package. Its methods return a fix, or why there is none.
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

// helper spells a call of a helper, for the place of n.
func (e editor) helper(n ast.Node, name string, args ...string) string {
	return helper.Call(e.At(n.Pos()), e.Settings, name, args...)
}

// try completes a fix with the edits of the first plan that works in the file of n.
// If none does, it returns the first reason that one gave, or else says what is lacking.
func (f Fixer) try(fix change.Fix, n ast.Node, lacking string, plans ...func(editor)) (_ *change.Fix, why *reason.Reason) {
	file := source.Open(f.Pass, n)
	if file == nil {
		return nil, reason.New(reason.NotEditable, n, "the file is generated")
	}
	for _, plan := range plans {
		e := editor{f, file.Patch()}
		plan(e)
		if fix.Edits = e.Edits(); len(fix.Edits) > 0 {
			return &fix, nil
		}
		why = cmp.Or(why, e.Reason())
	}
	return nil, cmp.Or(why, reason.New(reason.NoPlace, n, "%s", lacking))
}
