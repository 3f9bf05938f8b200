package loop

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// restOfRound spells what a way out at a turn would skip and must not: releases, and
// for a break the assignments that the code after the loop reads.
func (r *retry) restOfRound(t *turn, breaks bool) string {
	var outer ast.Node = r.fn.Body
	if r.loop != nil {
		outer = r.loop
	}
	from := t.anchor()
	if t.stmt == nil && t.block != r.body {
		from = r.Stmt(t.block)
	} else if t.stmt != nil && r.goesRound(t.stmt) {
		return ""
	}
	var owed []string
	for _, stmt := range r.downstream(from, outer) {
		if !r.inRound(stmt) {
			break
		}
		readLater := breaks && slices.ContainsFunc(r.Escapes(&ast.BlockStmt{List: []ast.Stmt{stmt}}), func(v *types.Var) bool {
			return !isInteger(v.Type()) && !r.inRound(v) && (v.Kind() == types.ResultVar || len(r.Uses(r.afterRound(), v)) > 0)
		})
		switch {
		case acquires(stmt):
			r.Refuse(tangled(stmt, "it lets go of a lock for its wait, which a new way out would have to take again"))
		case !readLater && r.release(stmt) == nil && !r.disposes(stmt):
		case !r.Movable(stmt, t.pos()):
			r.Refuse(tangled(stmt, "a new way out would skip what follows the wait"))
		default:
			owed = append(owed, r.Block(stmt))
		}
	}
	return source.Lines(owed...)
}

// disposes reports whether a statement hands the response or its body to a function, which may be what closes it.
func (r *retry) disposes(stmt ast.Stmt) bool {
	call := callOf(stmt)
	return call != nil && !catalog.Logs(calleeName(call)) && !r.goesRound(stmt) && slices.ContainsFunc(call.Args, func(arg ast.Expr) bool {
		return source.IsResponse(r.Info.TypeOf(arg)) || source.Is(r.Info.TypeOf(arg), "io.ReadCloser")
	})
}

// releasesAfter spells what a success gives back on its way to the end of outer, and a failure must too.
func (r *retry) releasesAfter(t *turn, outer ast.Node) string {
	var stmts []ast.Stmt
	for _, stmt := range r.stmts {
		if ret, ok := stmt.(*ast.ReturnStmt); ok && outer == r.fn.Body && !r.goesRound(ret) && r.succeedsAt(ret) {
			stmts = slices.DeleteFunc(slices.Clone(source.List(r.Parent(ret))), func(s ast.Stmt) bool { return !r.succeedsAt(s) })
		}
	}
	if r.Site.Form != model.Recursion {
		stmts = append(stmts, slices.DeleteFunc(r.downstream(r.Stmt(r.Site.Node), outer), func(s ast.Stmt) bool { return r.inRound(s) })...)
	}
	var owed []string
	for _, stmt := range stmts {
		release := r.release(stmt)
		if release == nil || !r.Movable(release, t.pos()) || r.takenSince(release) {
			continue
		}
		// What the attempts make, such as a connection, is not there after a failure.
		_, assigns := release.(*ast.AssignStmt)
		if (assigns || !slices.ContainsFunc(r.Variables(release), r.varies)) && !slices.Contains(owed, r.Block(release)) {
			owed = append(owed, r.Block(release))
		}
	}
	return source.Lines(owed...)
}

func (r *retry) succeedsAt(stmt ast.Stmt) bool {
	states := only(r.Site.StatesBefore(stmt), sameRound)
	_, good := sortOut(states)
	return len(good) > 0 && len(good) == len(states)
}

// release returns the part of a statement that gives something back however the work went, or nil.
func (r *retry) release(stmt ast.Stmt) ast.Node {
	var call *ast.CallExpr
	switch stmt := stmt.(type) {
	case *ast.ExprStmt:
		if ch := received(stmt); ch != nil && r.tookSlot(ch, true) {
			return stmt
		}
		call = callOf(stmt)
	case *ast.SendStmt:
		if r.tookSlot(stmt.Chan, false) {
			return stmt
		}
	case *ast.IncDecStmt:
		if r.setBefore(stmt.X) && stmt.Tok == token.DEC && !r.counts(stmt.X) {
			return stmt
		}
	case *ast.AssignStmt:
		emptied, _ := stmt.Rhs[0].(*ast.SliceExpr)
		if len(stmt.Lhs) == 1 && stmt.Tok == token.ASSIGN && r.setBefore(stmt.Lhs[0]) && !source.IsError(r.Info.TypeOf(stmt.Lhs[0])) &&
			(slices.Contains([]string{"false", "nil"}, r.Text(stmt.Rhs[0])) || emptied != nil && emptied.High != nil && r.Text(emptied.High) == "0") {
			return stmt
		}
		call, _ = stmt.Rhs[0].(*ast.CallExpr)
	case *ast.ReturnStmt:
		if len(stmt.Results) > 0 {
			call, _ = stmt.Results[len(stmt.Results)-1].(*ast.CallExpr)
		}
	case *ast.IfStmt:
		if stmt.Init != nil {
			return r.release(stmt.Init)
		}
		if stmt.Else == nil && r.IsPure(stmt.Cond) && len(stmt.Body.List) == 1 && callOf(stmt.Body.List[0]) != nil && r.release(stmt.Body.List[0]) != nil {
			return stmt
		}
	}
	if call == nil || !r.releases(call) {
		return nil
	}
	return call
}

func (r *retry) releases(call *ast.CallExpr) bool {
	name := strings.ToLower(calleeName(call))
	switch {
	case r.CalleePackage(call) == "sync/atomic" && len(call.Args) > 0:
		return slices.Contains([]string{"-1", "false"}, r.Text(call.Args[len(call.Args)-1]))
	case strings.HasPrefix(name, "done") || strings.HasPrefix(name, "finish"):
		// Otherwise it marks the item as done.
		v := r.Var(call.Fun)
		return r.CalleePackage(call) == "sync" || v != nil && v.Kind() == types.LocalVar && len(call.Args) == 0
	}
	return r.Callee(call) == "delete" && r.setBefore(&ast.IndexExpr{X: call.Args[0], Index: call.Args[1]}) || catalog.Releases(calleeName(call))
}

// setBefore reports whether the code before the retry assigns to e, or counts it up.
func (r *retry) setBefore(e ast.Expr) bool {
	for stmt := range source.All[ast.Stmt](r.fn.Body) {
		var set ast.Expr
		switch stmt := stmt.(type) {
		case *ast.IncDecStmt:
			set = stmt.X
		case *ast.AssignStmt:
			set = stmt.Lhs[0]
		}
		if set != nil && stmt.Pos() < r.round.Pos() && types.ExprString(set) == types.ExprString(e) {
			return true
		}
	}
	return false
}

// tookSlot reports whether the code before the retry, or that which starts its goroutine,
// uses a channel as a semaphore: by a send, or else by a receive.
func (r *retry) tookSlot(ch ast.Expr, bySend bool) bool {
	for n := range ast.Preorder(cmp.Or(r.Func(r.Parent(r.fn.Node)), r.fn).Body) {
		var taken ast.Expr
		if send, ok := n.(*ast.SendStmt); ok && bySend {
			taken = send.Chan
		} else if receive, ok := n.(*ast.UnaryExpr); ok && receive.Op == token.ARROW && !bySend {
			taken = receive.X
		}
		if taken != nil && n.Pos() < r.round.Pos() && types.ExprString(taken) == types.ExprString(ch) {
			return true
		}
	}
	return false
}

func acquires(stmt ast.Stmt) bool {
	call := callOf(stmt)
	return call != nil && slices.Contains([]string{"Lock", "RLock", "Acquire"}, calleeName(call))
}

// takenSince reports whether a release pairs with a lock that is taken in the retry or after it, and so is not held at a turn.
func (r *retry) takenSince(release ast.Node) bool {
	receiver := func(call *ast.CallExpr) string { return strings.TrimSuffix(r.Text(call.Fun), calleeName(call)) }
	call, ok := release.(*ast.CallExpr)
	for stmt := range source.All[ast.Stmt](r.fn.Body) {
		if ok && acquires(stmt) && r.round.Pos() < stmt.Pos() && stmt.Pos() < call.Pos() && receiver(callOf(stmt)) == receiver(call) {
			return true
		}
	}
	return false
}

// afterRound returns the code that follows the retry.
func (r *retry) afterRound() analysis.Range { return source.Span(r.round.End(), r.fn.Body.End()) }
