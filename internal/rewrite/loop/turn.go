package loop

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/outcome"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// A turn is a place that failures pass on their way to the next attempt. It is as late as
// it can be but for the wait, so that the author's logs and exits come first.
type turn struct {
	// New code goes before stmt, or else at the end of block.
	stmt  ast.Stmt
	block ast.Node

	failures []model.State
	// mixed reports that a good answer passes too, as in a poll.
	mixed bool
	wait  *wait // that follows, if any
	// passesOn reports that its failures come to another turn, which decides for them.
	passesOn bool
	// err is the variable that the fix has given the error of a closure's last call, if any.
	err string
}

func (t *turn) pos() token.Pos {
	if t.stmt != nil {
		return t.stmt.Pos()
	}
	return t.block.End() - 1
}

// anchor returns a node that is directly in the turn's block.
func (t *turn) anchor() ast.Stmt {
	if t.stmt != nil {
		return t.stmt
	}
	return last(t.block)
}

func (t *turn) outcomes() outcome.Set { return outcomesOf(t.failures) }

func outcomesOf(states []model.State) (set outcome.Set) {
	for _, s := range states {
		set = set.Union(s.Outcomes)
	}
	return set
}

func only(states []model.State, keep func(model.State) bool) []model.State {
	return slices.DeleteFunc(slices.Clone(states), func(s model.State) bool { return !keep(s) })
}

func sameRound(s model.State) bool { return !s.Later }

func repeats(s model.State) bool { return s.Repeats }

// sortOut divides the states at one place. A success that the code has made an error of is a failure.
// So is a 2xx that goes the way of the bad statuses while another does not.
func sortOut(states []model.State) (failures, good []model.State) {
	for _, s := range states {
		alike := outcomesOf(only(states, func(t model.State) bool { return t.Attempt == s.Attempt && len(t.Errors) == len(s.Errors) }))
		unwanted := alike.Meets(outcome.Statuses) && !outcome.Success.Without(alike).Empty()
		if s.Outcomes.Meets(outcome.Success) && len(s.Errors) == 0 && !unwanted {
			good = append(good, s)
		} else if s.Repeats {
			failures = append(failures, s)
		}
	}
	return failures, good
}

func newTurn(stmt ast.Stmt, block ast.Node, states []model.State) *turn {
	failures, good := sortOut(states)
	return &turn{stmt: stmt, block: block, failures: failures, mixed: len(good) > 0}
}

// jumpTurns returns the places at which a failure begins the next round.
func (r *retry) jumpTurns() (turns []*turn) {
	for _, stmt := range r.stmts {
		if r.goesRound(stmt) {
			turns = append(turns, newTurn(stmt, nil, only(r.Site.StatesBefore(stmt), r.decidesNow)))
		}
	}
	if r.body != nil && last(r.body) != nil {
		turns = append(turns, newTurn(nil, r.body, only(r.Site.StatesAfter(last(r.body)), r.decidesNow)))
	}
	return slices.DeleteFunc(turns, func(t *turn) bool { return len(t.failures) == 0 })
}

// decidesNow reports whether a state is one in which to choose between another attempt and giving up.
// Where the loop's condition judges the attempt, that is in the body that follows.
func (r *retry) decidesNow(s model.State) bool { return s.Later == r.judgesInHeader() }

func (r *retry) judgesInHeader() bool {
	loop, ok := r.loop.(*ast.ForStmt)
	if !ok || loop.Cond == nil {
		return false
	}
	if loop.Post != nil && r.attemptIn(loop.Post) != nil {
		return true
	}
	tests := slices.ContainsFunc(operands(loop.Cond, token.LAND), func(e ast.Expr) bool { return r.nonNil(e) != nil })
	waitsFirst := slices.ContainsFunc(r.waits, func(w *wait) bool {
		return w.host != nil && r.attemptIn(r.body) != nil && w.host.End() < r.attemptIn(r.body).Pos()
	})
	return tests && waitsFirst
}

func (r *retry) findTurns() (turns []*turn) {
	guarded := false
	for _, w := range r.waits {
		// Failures that have passed one wait of a block need no second decision at the next.
		decided := func(t *turn) bool {
			return r.Parent(t.stmt) == r.Parent(w.host) && r.attemptIn(source.Span(t.stmt.Pos(), w.host.Pos())) == nil && t.stmt.Pos() <= w.host.Pos()
		}
		if w.host == nil || slices.ContainsFunc(turns, decided) {
			continue
		}
		t := newTurn(w.host, nil, only(r.Site.StatesBefore(w.host), r.decidesNow))
		if t.wait = w; len(t.failures) > 0 {
			turns, guarded = append(turns, t), guarded || w.guarded
		}
	}
	waiting := slices.Clone(turns)
	for _, jump := range r.jumpTurns() {
		waited := func(s model.State) bool {
			return s.Wait.Seen() && (guarded || !s.Wait.Sometimes) &&
				slices.ContainsFunc(waiting, func(t *turn) bool { return t.pos() < jump.pos() && t.outcomes().Meets(s.Outcomes) })
		}
		if len(only(jump.failures, waited)) == len(jump.failures) {
			continue
		}
		for _, t := range waiting {
			t.passesOn = t.passesOn || t.pos() < jump.pos() && !r.Leaves(r.Parent(r.Stmt(t.stmt))) && t.outcomes().Meets(jump.outcomes())
		}
		turns = append(turns, jump)
	}
	for i, t := range turns {
		states := r.Site.StatesBefore(t.stmt)
		if t.stmt == nil {
			states = r.Site.StatesAfter(last(t.block))
		}
		if t.mixed = t.mixed || r.idles(t.pos(), states); t.mixed {
			turns[i] = r.unmixed(t)
		}
	}
	return turns
}

// idles reports whether a round can come to a place, with some states, past the branch that holds the attempts.
func (r *retry) idles(pos token.Pos, states []model.State) bool {
	if !slices.ContainsFunc(states, func(s model.State) bool { return s.Later }) || r.judgesInHeader() {
		return false
	}
	return !slices.ContainsFunc(r.Site.Attempts, func(a *model.Attempt) bool {
		if a.Entry == nil || !r.Holds(a.Entry) || r.Stmt(a.Entry) == nil {
			return true
		}
		branch := r.Parent(r.Stmt(a.Entry))
		return branch.Pos() <= pos && pos < branch.End()
	})
}

// unmixed returns the end of an "if err != nil" above a turn, if all its failures pass there.
func (r *retry) unmixed(t *turn) *turn {
	for _, stmt := range slices.Backward(source.List(r.Parent(r.Stmt(t.anchor())))) {
		test, ok := stmt.(*ast.IfStmt)
		if !ok || test.End() > t.pos() || r.nonNil(test.Cond) == nil || last(test.Body) == nil {
			continue
		}
		inner := newTurn(nil, test.Body, only(r.Site.StatesAfter(last(test.Body)), sameRound))
		if !inner.mixed && t.outcomes().Without(inner.outcomes()).Empty() {
			return inner
		}
	}
	return t
}

// polls reports whether a good answer goes round too.
func (r *retry) polls() bool {
	places := [][]model.State{}
	for _, stmt := range r.stmts {
		if r.goesRound(stmt) {
			places = append(places, r.Site.StatesBefore(stmt))
		}
	}
	if r.body != nil {
		places = append(places, r.Site.StatesAfter(last(r.body)))
	}
	return slices.ContainsFunc(places, func(states []model.State) bool {
		_, good := sortOut(only(states, sameRound))
		return slices.ContainsFunc(good, repeats)
	})
}

// put inserts statements at a turn.
func (r *retry) put(t *turn, code string) {
	switch code = source.Format(code); {
	case code == "":
	case t.stmt != nil:
		r.Before(t.stmt, code)
	default:
		r.Append(t.block, code)
	}
}

// holder returns the name of a variable that all the states list, and brings it into scope at the turn.
// It prefers the one that the attempt sets, which no wrapping has come between.
func (r *retry) holder(t *turn, states []model.State, list func(model.State) []*types.Var) *types.Var {
	if len(states) == 0 {
		return nil
	}
	vars := slices.DeleteFunc(slices.Clone(list(states[0])), func(v *types.Var) bool {
		return slices.ContainsFunc(states, func(s model.State) bool { return !slices.Contains(list(s), v) })
	})
	slices.Reverse(vars)
	direct := func(v *types.Var) bool {
		return slices.ContainsFunc(r.Writes(r.fn.Body, v), func(n ast.Node) bool { return r.attemptIn(n) != nil })
	}
	visible := func(v *types.Var) bool { return r.Visible(t.pos(), v) }
	for _, suits := range []func(*types.Var) bool{
		func(v *types.Var) bool { return visible(v) && direct(v) }, visible,
		func(v *types.Var) bool { return r.hoist(v, t) },
	} {
		if i := slices.IndexFunc(vars, suits); i >= 0 {
			return vars[i]
		}
	}
	return nil
}

// hoist moves the declaration of v out of the header of an if or switch, if that brings it into scope at a turn.
func (r *retry) hoist(v *types.Var, t *turn) bool {
	for _, stmt := range r.stmts {
		var init ast.Stmt
		var keyword string
		var rest token.Pos
		switch stmt := stmt.(type) {
		case *ast.IfStmt:
			init, keyword, rest = stmt.Init, "if ", stmt.Cond.Pos()
		case *ast.SwitchStmt:
			if init, keyword, rest = stmt.Init, "switch ", stmt.Body.Lbrace; stmt.Tag != nil {
				rest = stmt.Tag.Pos()
			}
		}
		if init != nil && slices.Contains(r.Assigned(init), v) && source.Within(source.Span(v.Pos(), v.Pos()), init) && r.canDeclare(stmt, t, r.Assigned(init)...) {
			r.Replace(source.Span(stmt.Pos(), init.Pos()), "")
			r.Replace(source.Span(init.End(), rest), "\n"+keyword)
			return true
		}
	}
	return false
}

// canDeclare reports whether variables can be declared just before stmt, for use at a turn, with no effect on other code.
func (r *retry) canDeclare(stmt ast.Stmt, t *turn, vars ...*types.Var) bool {
	outer := r.Parent(stmt)
	if source.List(outer) == nil || t.pos() < stmt.End() || t.pos() >= outer.End() || r.JumpsOver(stmt) {
		return false
	}
	named := func(obj types.Object) bool {
		return obj != nil && slices.ContainsFunc(vars, func(v *types.Var) bool { return v.Name() == obj.Name() })
	}
	for n := range ast.Preorder(outer) {
		switch n := n.(type) {
		case *ast.Ident:
			obj := r.Info.ObjectOf(n)
			inBlock := obj != nil && obj.Parent() != nil && obj.Parent().Contains(t.pos()) && obj.Parent().Contains(stmt.Pos())
			if named(obj) && inBlock && (n.Pos() > stmt.End() || obj.Pos() > outer.Pos()) {
				return false
			}
		case *ast.ReturnStmt:
			if len(n.Results) == 0 && n.Pos() > stmt.End() && slices.ContainsFunc(slices.Collect(r.fn.Signature.Results().Variables()), func(v *types.Var) bool { return named(v) }) {
				return false
			}
		}
	}
	return true
}

// errorAt spells an error that is not nil in any of the states, or returns "".
func (r *retry) errorAt(t *turn, states []model.State) string {
	if v := r.holder(t, states, func(s model.State) []*types.Var { return s.Errors }); v != nil {
		return v.Name()
	}
	if len(states) == 0 || len(r.Site.Attempts) != 1 {
		return ""
	}
	return r.nameError(t, r.Site.Attempts[0].Entry)
}

// nameError gives a variable to the error of a call that is only compared with nil.
func (r *retry) nameError(t *turn, call *ast.CallExpr) string {
	if name, done := r.named[call]; done || call == nil || !r.Holds(call) {
		return name
	}
	test, ok := r.Parent(call).(*ast.BinaryExpr)
	if !ok || !source.IsError(r.Info.TypeOf(call)) || !r.Info.Types[test.Y].IsNil() {
		return ""
	}
	name := r.Fresh(call, "err", "attemptErr")
	switch stmt := r.Parent(test).(type) {
	case *ast.ForStmt:
		if stmt.Init != nil || stmt.Post != nil {
			return ""
		}
		r.Replace(test, name+" := "+r.Block(call)+"; "+name+" "+test.Op.String()+" nil; "+name+" = "+r.Block(call))
	case *ast.IfStmt:
		if stmt.Init != nil || r.Stmt(stmt) != stmt || t.pos() >= r.Parent(stmt).End() || r.JumpsOver(stmt) {
			return ""
		}
		r.Replace(source.Span(stmt.Pos(), call.Pos()), name+" := ")
		r.Replace(source.Span(call.End(), test.OpPos), "\nif "+name+" ")
	default:
		return ""
	}
	r.named[call] = name
	return name
}

func responded(s model.State) bool { return len(s.Responses) > 0 }

// responseAt spells the *http.Response that the attempt returned, which is nil after an error, or returns "".
func (r *retry) responseAt(t *turn) string {
	answered := only(t.failures, func(s model.State) bool { return s.Outcomes.Meets(outcome.Statuses) })
	v := r.holder(t, answered, func(s model.State) []*types.Var { return s.Responses })
	switch {
	case v == nil:
		return ""
	case source.Is(v.Type(), "*net/http.Response"):
		return v.Name()
	case source.Member(v.Type(), "RawResponse") != nil && len(only(t.failures, responded)) == len(t.failures):
		return v.Name() + ".RawResponse"
	}
	return ""
}

// failureAt tells why the attempt failed. It returns the zero Failure if that is out of sight.
func (r *retry) failureAt(t *turn) source.Failure {
	if err := r.errorAt(t, t.failures); err != "" {
		return source.Because(err)
	}
	lost, resp := only(t.failures, func(s model.State) bool { return !responded(s) }), r.responseAt(t)
	if resp != "" && len(lost) == 0 {
		return source.Failure{Format: "%s", Args: []string{resp + ".Status"}}
	}
	if err := r.errorAt(t, lost); resp != "" && err != "" {
		return source.Because(r.call(t.pos(), "AttemptError", resp, err))
	}
	return source.Failure{}
}

// causeAt spells that failure as an error, or returns "".
func (r *retry) causeAt(t *turn) string {
	if failure := r.failureAt(t); failure.Format != "" {
		return r.At(t.pos()).Error(failure)
	}
	return ""
}

// failedAt spells the condition that tells the failures at a mixed turn from the good answers.
func (r *retry) failedAt(t *turn) string {
	if err := r.errorAt(t, t.failures); err != "" {
		return err + " != nil"
	}
	lost, resp := only(t.failures, func(s model.State) bool { return !responded(s) }), r.responseAt(t)
	if len(lost) == 0 && resp != "" {
		return resp + ".StatusCode >= 400"
	}
	if err := r.errorAt(t, lost); err != "" && resp != "" {
		return err + " != nil || " + resp + ".StatusCode >= 400"
	}
	r.Refuse(tangled(t.anchor(), "successes repeat by the same path, and an edit there would slow or stop them too"))
	return ""
}
