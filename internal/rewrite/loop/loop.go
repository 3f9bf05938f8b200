// Package loop fixes retries that are written by hand: loops, jumps, recursion,
// and the closures that helpers and libraries run.
//
// A fix has one of three shapes. Wait changes only the waits. Step also asks a
// Retrier whether to go on, and keeps the author's control flow. Wrap hands the
// body of the loop to a retry function that the team uses already.
package loop

import (
	"cmp"
	"go/ast"
	"go/token"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/reason"
	"github.com/retryvet/retryvet/internal/rewrite/change"
	"github.com/retryvet/retryvet/internal/rewrite/helper"
	"github.com/retryvet/retryvet/internal/rewrite/source"
	"github.com/retryvet/retryvet/internal/settings"
)

// A Fixer fixes the retries of one package.
type Fixer struct {
	Pass     *analysis.Pass
	Model    *model.Model
	Settings settings.Settings
}

// A Job is what one fix is to do.
type Job struct {
	Site  *model.Site
	Parts change.Parts
	// Callers hand the retry a closure whose statuses it mishandles.
	Callers []*model.Site
	// Carried reports that the errors of its attempts may carry a response, though nothing here shows it.
	Carried bool
	// When, if set, is what the part Stop stops on.
	When *Condition
}

// Step returns the fix that does all of a job within the author's loop.
func (f Fixer) Step(job Job) (*change.Fix, *reason.Reason) {
	r, why := f.open(job)
	if why != nil {
		return nil, why
	}
	r.step()
	return r.finish(job.Parts.Fix())
}

// A retry is a site, and the fix that is being written for it.
type retry struct {
	*source.Patch
	Job
	model    *model.Model
	settings settings.Settings

	fn    *source.Func
	loop  ast.Stmt // nil unless it is a for statement
	body  *ast.BlockStmt
	round analysis.Range // the code that runs for each attempt
	stmts []ast.Stmt     // of blocks in the round, in order

	counters []ast.Expr
	waits    []*wait
	turns    []*turn
	retrier  string // the name of the Retrier, once the fix uses one
	delays   bool   // it sets the waits
	exhausts bool   // it is asked whether to give up
	// named holds the new variable for each call whose error had none.
	named     map[*ast.CallExpr]string
	carried   []*model.Attempt // whose errors have been given their responses
	elsewhere []settings.Request
	review    string // a further thing to check before merging
}

func (f Fixer) open(job Job) (*retry, *reason.Reason) {
	s := job.Site
	file := source.Open(f.Pass, s.Node)
	if file == nil || file.Func(s.Node) == nil {
		return nil, notEditable(s.Node)
	}
	r := &retry{Patch: file.Patch(), Job: job, model: f.Model, settings: f.Settings, fn: file.Func(s.Node), named: make(map[*ast.CallExpr]string)}
	if slices.ContainsFunc(s.Reentries, func(n ast.Node) bool { return !source.Within(n, r.fn.Body) }) && s.Form <= model.Recursion {
		return nil, tangled(s.Node, "another function starts the next attempt")
	}
	switch n := s.Node.(type) {
	case *ast.ForStmt:
		r.loop, r.body, r.round = n, n.Body, n
	case *ast.RangeStmt:
		r.loop, r.body, r.round = n, n.Body, n
	case *ast.LabeledStmt:
		end := n.End()
		for _, jump := range s.Reentries {
			end = max(end, r.Stmt(jump).End())
		}
		r.round = source.Span(n.Pos(), end)
	case *ast.FuncDecl, *ast.FuncLit:
		r.round = r.fn.Body
	default:
		r.round = n
	}
	for stmt := range each[ast.Stmt](r) {
		_, labelled := r.Parent(stmt).(*ast.LabeledStmt)
		if stmt != r.loop && (labelled || r.Stmt(stmt) == stmt) {
			r.stmts = append(r.stmts, stmt)
		}
	}
	if r.counters = r.findCounters(); s.Form <= model.Recursion {
		r.waits = r.findWaits()
		r.turns = r.findTurns()
	}
	return r, nil
}

// finish gives a fix the edits so far, or says why they are no fix.
func (r *retry) finish(fix *change.Fix) (*change.Fix, *reason.Reason) {
	if fix.Edits = r.JoinedEdits(); len(fix.Edits) == 0 {
		return nil, cmp.Or(r.Reason(), tangled(r.Site.Node, "no small edit fits the way in which it is written"))
	}
	if fix.Elsewhere = r.elsewhere; r.review != "" {
		fix.Ask(r.review)
	}
	return fix, nil
}

func notEditable(n ast.Node) *reason.Reason {
	return reason.New(reason.NotEditable, n, "the code to change is in a file that this fix may not edit")
}

func tangled(n ast.Node, text string) *reason.Reason {
	return reason.New(reason.TangledRetry, n, "%s", text)
}

// call spells a call of one of the helpers.
func (r *retry) call(pos token.Pos, name string, args ...string) string {
	return helper.Call(r.At(pos), r.settings, name, args...)
}

func (r *retry) inRound(n interface{ Pos() token.Pos }) bool {
	return r.round.Pos() <= n.Pos() && n.Pos() < r.round.End()
}

// attemptIn returns the call within n that makes an attempt, or nil.
func (r *retry) attemptIn(n analysis.Range) *ast.CallExpr {
	for _, a := range r.Site.Attempts {
		if a.Entry != nil && source.Within(a.Entry, n) {
			return a.Entry
		}
	}
	return nil
}

// endless reports whether the retry, as it is written, neither counts nor times its attempts.
// The connect loop of a supervisor may have a cap of its own.
func (r *retry) endless() bool {
	return r.Site.Bound.Limit <= model.CancelOnly || r.Site.Supervisor && r.Site.Bound.Attempts == 0
}
