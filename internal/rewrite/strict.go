package rewrite

import (
	"go/ast"
	"strconv"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/reason"
	"github.com/retryvet/retryvet/internal/rewrite/change"
	"github.com/retryvet/retryvet/internal/rewrite/loop"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// Tighten fixes the fault that a check of missingbudget finds in the schedule of a retry.
func (f *Fixer) Tighten(s *model.Site, category string) (*Fix, *reason.Reason) {
	part := map[string]change.Parts{"attempts": change.Fewer, "total": change.Budget, "deaf-wait": change.Listen}[category]
	if part == change.Budget && !s.Untimed() {
		part = change.Restrain
	}
	return f.plan(s, part)
}

// LowerCap lowers a number that has a helper make so many attempts.
func (f *Fixer) LowerCap(number ast.Expr, attempts int) (*Fix, *reason.Reason) {
	file := source.Open(f.pass, number)
	if file == nil {
		return nil, reason.New(reason.NotEditable, number, "the number is in a generated file")
	}
	n, _ := file.Int(number)
	patch, fix := file.Patch(), change.Fewer.Fix()
	patch.Replace(number, strconv.Itoa(int(n)-attempts+f.settings.Policy.MaxAttempts))
	fix.Edits = patch.Edits()
	return fix, nil
}

// UseHelper hands a retry to the helper that the settings name.
func (f *Fixer) UseHelper(s *model.Site) (*Fix, *reason.Reason) {
	if s.Readiness() || s.Unbounded() && s.LosesWork() {
		return nil, reason.New(reason.HoldsWork, s.Node, "the helper would give up too soon for this retry")
	}
	if s.Form != model.Loop {
		return nil, reason.New(reason.TangledRetry, s.Node, "the retry is not a plain loop")
	}
	return f.wrap(loop.Job{Site: s, Parts: f.wanted(s, false)}, true)
}

// Grow makes a wait that has jitter grow.
func (f *Fixer) Grow(s *model.Site) (*Fix, *reason.Reason) { return f.plan(s, change.Grow) }

// Log logs each failure of a retry.
func (f *Fixer) Log(s *model.Site) (*Fix, *reason.Reason) { return f.plan(s, change.Log) }

// KeepError makes a retry that gives up say why.
func (f *Fixer) KeepError(s *model.Site, drop *model.Drop) (*Fix, *reason.Reason) {
	if drop.Unread != nil {
		return f.loops.LogUnread(s, drop.Unread)
	}
	return f.plan(s, change.Keep)
}
