package call

import (
	"go/ast"
	"go/types"
	"regexp"
	"slices"

	"github.com/retryvet/retryvet/internal/rewrite/source"
)

var releases = regexp.MustCompile(`(?i)close|drain|rollback`)

// A lifetime says how long the results of a call still need its context, as a
// response does until its body is read.
type lifetime struct {
	editor
	holders []*types.Var // the local variables that hold such a result, or a part of one
	escapes bool         // it may be used after the function has returned
}

func (e editor) lifetime(call *ast.CallExpr) lifetime {
	life := lifetime{editor: e}
	life.follow(call, e.Func(call))
	return life
}

// follow notes where the value of x goes.
func (l *lifetime) follow(x ast.Expr, fn *source.Func) {
	if !readsLater(l.Info.TypeOf(x)) {
		return
	}
	if fn == nil || l.outlasts(x, fn) {
		l.escapes = true
		return
	}
	switch parent := l.Parent(x).(type) {
	case *ast.ReturnStmt, *ast.SendStmt:
		l.escapes = true
	case *ast.KeyValueExpr:
		l.follow(l.Parent(parent).(ast.Expr), fn)
	case *ast.CallExpr:
		// A function that returns nothing and does not close it may be there to keep it.
		name := source.CalleeName(parent)
		if len(source.Results(l.Info, parent)) == 0 && parent.Fun != x && (name == nil || !releases.MatchString(name.Name)) {
			l.escapes = true
		}
		l.follow(parent, fn)
	case ast.Expr:
		l.follow(parent, fn)
	case *ast.AssignStmt, *ast.ValueSpec:
		for _, target := range l.targetsOf(x) {
			if id, ok := target.(*ast.Ident); (!ok || id.Name != "_") && readsLater(l.Info.TypeOf(target)) {
				l.hold(l.Var(target), fn)
			}
		}
	}
}

func (l *lifetime) hold(v *types.Var, fn *source.Func) {
	if v == nil || !declaredIn(v, fn.Node) || v.Kind() == types.ResultVar {
		l.escapes = true
	} else if !slices.Contains(l.holders, v) {
		l.holders = append(l.holders, v)
		for _, use := range l.Uses(fn.Body, v) {
			l.follow(use, fn)
		}
	}
}

// outlasts reports whether x is in a goroutine, or in a function literal that is not just deferred.
func (l *lifetime) outlasts(x ast.Expr, fn *source.Func) bool {
	for n := range l.Enclosing(x) {
		switch n := n.(type) {
		case *ast.GoStmt:
			return true
		case *ast.FuncLit:
			if n == fn.Node {
				return false
			}
			if _, deferred := l.Parent(l.Parent(n)).(*ast.DeferStmt); !deferred {
				return true
			}
		}
	}
	return false
}

func (l *lifetime) usedIn(n ast.Node) bool {
	return slices.ContainsFunc(l.variables(n), func(v *types.Var) bool { return slices.Contains(l.holders, v) })
}

// lastUse returns the index of the last of the statements that needs the
// results of list[first]. It returns -1 if they are needed beyond the list.
func (l *lifetime) lastUse(list []ast.Stmt, first int) int {
	span, last := source.Span(list[first].Pos(), list[len(list)-1].End()), first
	if slices.ContainsFunc(l.holders, func(v *types.Var) bool { return !declaredIn(v, span) }) {
		return -1
	}
	for i := first; i < len(list); i++ {
		for deferred := range source.All[*ast.DeferStmt](list[i]) {
			if l.usedIn(deferred) {
				return -1
			}
		}
		if l.usedIn(list[i]) {
			last = i
		}
	}
	return last
}

// readsLater reports whether a value of type t may go on using the context of
// the call that made it. When in doubt it may, which only keeps the context longer.
func readsLater(t types.Type) bool { return t != nil && mayRead(t, make(map[types.Type]bool)) }

func mayRead(t types.Type, seen map[types.Type]bool) bool {
	if seen[t] {
		return false
	}
	seen[t] = true
	if tuple, ok := t.(*types.Tuple); ok {
		return slices.ContainsFunc(slices.Collect(tuple.Variables()), func(v *types.Var) bool { return mayRead(v.Type(), seen) })
	}
	if isFinished(t) {
		return false
	}
	switch u := t.Underlying().(type) {
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(u.Fields()), func(v *types.Var) bool { return mayRead(v.Type(), seen) })
	case *types.Interface:
		return u.NumMethods() > 0
	case *types.Chan, *types.Signature:
		return true
	case interface{ Elem() types.Type }:
		return mayRead(u.Elem(), seen)
	}
	return false
}

// isFinished reports whether t is one of the common types that look as if they might read, and do not.
func isFinished(t types.Type) bool {
	for _, method := range []string{"Error", "ProtoMessage", "RemoteAddr", "RowsAffected", "Val"} {
		if _, ok := source.Member(t, method).(*types.Func); ok {
			return true // an error, a message, a connection, an SQL result, a Redis reply
		}
	}
	return false
}
