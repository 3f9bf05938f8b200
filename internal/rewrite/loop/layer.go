package loop

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/outcome"
	"github.com/retryvet/retryvet/internal/rewrite/paths"
	"github.com/retryvet/retryvet/internal/rewrite/source"
	"github.com/retryvet/retryvet/internal/rewrite/spell"
)

// Remove returns the edits that leave one attempt of a retry, or nil.
func (f Fixer) Remove(s *model.Site) []analysis.TextEdit {
	file := source.Open(f.Pass, s.Node)
	if file == nil {
		return nil
	}
	if call, ok := s.Node.(*ast.CallExpr); ok {
		return callDirectly(file, call)
	}
	r := f.study(file, s)
	if r == nil || r.resumes() {
		return nil
	}
	if edits := r.unwrap(); edits != nil {
		return edits
	}
	return r.leaveTo(func(*paths.Step) bool { return true })
}

// Yield returns the edits with which a retry gives up on the failures that a
// layer beneath has repeated already, and goes on repeating the others.
func (f Fixer) Yield(s *model.Site) []analysis.TextEdit {
	file := source.Open(f.Pass, s.Node)
	if file == nil || s.Form > model.Recursion {
		return nil
	}
	r := f.study(file, s)
	if r == nil {
		return nil
	} else if r.resumes() {
		return r.stopOnRetried()
	}
	var seen outcome.Set
	for _, step := range r.graph.Steps(r.failing) {
		seen = seen.Union(outcome.Of(step.Outcome.Status))
	}
	return r.leaveTo(func(step *paths.Step) bool {
		failure := outcome.Of(step.Outcome.Status)
		if step.Outcome.Err {
			failure = outcome.Transport
		}
		return slices.ContainsFunc(s.Attempts, func(a *model.Attempt) bool {
			return a.Entry == step.Entry && len(a.Inner) > 0 && Beneath(a).Union(outcome.Permanent).Meets(failure)
		}) && !slices.ContainsFunc(s.Attempts, func(a *model.Attempt) bool {
			// An error also stands for the statuses that cannot be told from it.
			return a.Entry == step.Entry && step.Outcome.Err && !Unrepeated(a).Without(seen).Empty()
		})
	})
}

// stopOnRetried gives up on the errors of the layer beneath, which it has marked to tell them from the attempt's others.
func (r *retry) stopOnRetried() []analysis.TextEdit {
	p := r.plan(0)
	var mark string
	var entries []*ast.CallExpr
	for _, a := range r.site.Attempts {
		if len(a.Inner) > 0 {
			mark, entries = p.spell.MarkRetried(a), append(entries, a.Entry)
			p.require(mark != "" && Unrepeated(a).Empty())
		}
	}
	wanted := func(s *paths.Step) bool { return r.failing(s) && !s.Rounded && slices.Contains(entries, s.Entry) }
	err := func(place paths.Place) *types.Var { return r.errorAt(place, paths.Only(r.graph.At(place), wanted)) }
	name := r.local("retried", "retriedErr")
	p.stopWhen(wanted, func(place paths.Place) bool { return err(place) != nil }, func(place paths.Place) []spell.Answer {
		return []spell.Answer{{Declare: "var " + name + " " + mark, Value: p.at(place).Call("errors.As", err(place).Name(), "&"+name)}}
	})
	p.write()
	return p.patch.Edits()
}

// Transient holds the failures that a fix must go on repeating.
var Transient = outcome.Transport.Union(outcome.Of(429, 500, 502, 503, 504, 14))

// Beneath returns the failures that the layers under an attempt repeat.
func Beneath(a *model.Attempt) (repeats outcome.Set) {
	for _, layer := range a.Inner {
		repeats = repeats.Union(layer.Repeats)
	}
	return repeats
}

// Unrepeated returns the transient failures of an attempt that no layer under it repeats.
func Unrepeated(a *model.Attempt) outcome.Set {
	return a.Repeats.Intersect(Transient).Without(Beneath(a))
}

// Optional reports whether a layer is set up on only some paths through the function that makes it.
func (f Fixer) Optional(layer model.Layer) bool {
	if layer.Library == nil || layer.Library.Made == nil {
		return false
	}
	made := layer.Library.Made
	file := source.Open(f.Pass, made)
	if file == nil || file.Stmt(made) == nil {
		return false
	}
	fn := file.Func(made)
	if file.Parent(file.Stmt(made)) != ast.Node(fn.Body) {
		return true
	}
	for ret := range source.All[*ast.ReturnStmt](fn.Body) {
		failed := fn.ErrorResult()
		fails := failed >= 0 && failed < len(ret.Results) && !file.Info.Types[ret.Results[failed]].IsNil()
		if ret.End() < made.Pos() && len(ret.Results) > 0 && !fails {
			return true
		}
	}
	return false
}

// resumes reports whether an attempt goes on from where the last one got to,
// which no layer beneath can do for it.
func (r *retry) resumes() bool {
	for _, place := range r.graph.Places() {
		assign, ok := place.Node.(*ast.AssignStmt)
		if !ok || place.At != paths.Before || slices.ContainsFunc(r.graph.At(place), func(s *paths.Step) bool { return s.Entry == nil }) ||
			!slices.ContainsFunc(r.graph.At(place), r.failing) || r.isOwn(assign, 0) {
			continue
		}
		for _, v := range r.variables(assign.Lhs[0]) {
			if !r.inside(v) && slices.ContainsFunc(r.entries, func(call *ast.CallExpr) bool { return len(r.Uses(call, v)) > 0 }) {
				return true
			}
		}
	}
	return false
}

// leaveTo gives up, in the place of waiting and going round, after the failures that match.
func (r *retry) leaveTo(match func(*paths.Step) bool) []analysis.TextEdit {
	p := r.plan(0)
	wanted := func(s *paths.Step) bool { return r.failing(s) && !s.Rounded && match(s) }
	rest := func(place paths.Place) []ast.Stmt {
		if place.At != paths.Before {
			return nil
		}
		list := source.List(r.Parent(place.Node))
		return list[max(slices.Index(list, place.Node.(ast.Stmt)), 0):]
	}
	suits := func(place paths.Place) bool {
		return len(paths.Only(r.graph.At(place), wanted)) == len(r.graph.At(place)) && p.knowsCause(place) &&
			!slices.ContainsFunc(rest(place), func(stmt ast.Stmt) bool { return !r.onlyRepeats(stmt) || r.isCapTest(stmt) })
	}
	at := func(position paths.Position) []paths.Place {
		return slices.DeleteFunc(r.graph.Places(), func(place paths.Place) bool { return place.At != position })
	}
	// A test that lets only these failures go round can simply go.
	var tests []paths.Place
	for _, test := range r.capTests() {
		steps := r.graph.At(before(test.Body.List[0]))
		if !test.leaves && test.Init == nil && test.Else == nil && r.Stmt(test.IfStmt) == ast.Stmt(test.IfStmt) && len(paths.Only(steps, wanted)) == len(steps) {
			tests = append(tests, test.place())
			p.patch.Delete(r.Whole(test.IfStmt))
		}
	}
	cover := r.graph.Cover(wanted, tests...).Offer(at(paths.Before), suits).Offer(at(paths.End), suits)
	p.require(cover.Complete() && len(cover.Places)+len(tests) > 0)
	for _, place := range cover.Places {
		exit, ok := p.giveUp(place, wanted, source.Failure{})
		p.require(ok)
		if stmts := rest(place); len(stmts) > 0 {
			p.patch.Replace(source.Span(stmts[0].Pos(), stmts[len(stmts)-1].End()), source.Format(exit))
		} else {
			p.put(place, waiting, exit)
		}
	}
	// A label that nothing jumps to does not compile.
	if label, ok := r.Stmt(r.site.Node).(*ast.LabeledStmt); ok {
		p.dropLabel(label)
	}
	p.declareState()
	p.write()
	return p.patch.Edits()
}

// onlyRepeats reports whether a statement, with all that is in it, only leads to the next attempt.
func (r *retry) onlyRepeats(stmt ast.Stmt) bool {
	switch s := stmt.(type) {
	case nil:
		return true
	case *ast.BlockStmt:
		return !slices.ContainsFunc(s.List, func(inner ast.Stmt) bool { return !r.onlyRepeats(inner) })
	case *ast.IfStmt:
		return r.inWait(stmt) || r.isIdle(s) && r.onlyRepeats(s.Body) && r.onlyRepeats(s.Else)
	}
	return r.isIdle(stmt) || r.reenters(stmt)
}

func (r *retry) reenters(stmt ast.Stmt) bool {
	_, returns := stmt.(*ast.ReturnStmt)
	return returns && slices.ContainsFunc(r.reentries, func(call *ast.CallExpr) bool { return source.Within(call, stmt) })
}

func (r *retry) isCapTest(stmt ast.Stmt) bool {
	return slices.ContainsFunc(r.capTests(), func(t capTest) bool { return source.Within(t, stmt) })
}

// dropLabel removes a label if the edits so far leave no jump to it.
func (p *plan) dropLabel(label *ast.LabeledStmt) {
	name := label.Label.Name
	if !p.patch.Mentions(name) && !slices.ContainsFunc(p.Uses(p.fn.Body, p.Info.Defs[label.Label]), func(id *ast.Ident) bool { return !p.patch.Removes(id) }) {
		p.patch.Delete(source.Span(label.Pos(), label.Colon+1))
	}
}

// callDirectly replaces a call of a helper by one of the function that it is given.
func callDirectly(file *source.File, call *ast.CallExpr) []analysis.TextEdit {
	var operation, ctx ast.Expr
	for _, arg := range call.Args {
		signature, ok := file.Info.TypeOf(arg).Underlying().(*types.Signature)
		switch {
		case ok && signature.Results().Len() > 0 && slices.EqualFunc(slices.Collect(signature.Results().Variables()), paths.Results(file.Info, call),
			func(v *types.Var, t types.Type) bool { return types.Identical(v.Type(), t) }):
			operation = arg
		case source.Is(file.Info.TypeOf(arg), "context.Context"):
			ctx = arg
		case !file.IsPure(arg):
			return nil
		}
	}
	if operation == nil || file.Func(call) == nil {
		return nil
	}
	args := ""
	params := file.Info.TypeOf(operation).Underlying().(*types.Signature).Params()
	if params.Len() == 1 && ctx != nil && source.Is(params.At(0).Type(), "context.Context") {
		args = file.Text(ctx)
	} else if params.Len() > 0 {
		return nil
	}

	kept, suffix := operation, "("+args+")"
	if literal, ok := operation.(*ast.FuncLit); ok && len(literal.Body.List) == 1 && len(file.Comments(call)) == 0 && (args == "" || args == params.At(0).Name()) {
		if ret, ok := literal.Body.List[0].(*ast.ReturnStmt); ok && len(ret.Results) == 1 && types.Identical(file.Info.TypeOf(ret.Results[0]), file.Info.TypeOf(call)) {
			kept, suffix = ret.Results[0], ""
		}
	}
	patch := file.Patch()
	patch.Replace(source.Span(call.Pos(), kept.Pos()), "")
	patch.Replace(source.Span(kept.End(), call.End()), suffix)
	if next := file.LineEnd(kept.Pos()) + 1; next < kept.End() {
		patch.Shift(source.Span(next, kept.End()), len(file.Indent(kept.Pos()))-len(file.Indent(call.Pos())))
	}
	patch.DropUnused(file.Func(call))
	return patch.Edits()
}
