package call

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/reason"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// A deadline is the declaration of a context with a timeout, and the name of the function that releases it.
type deadline struct{ ctx, release, code string }

// deadline limits the whole of a call, or else only the wait until it returns.
func (e editor) deadline(c *model.Call, call *ast.CallExpr, arg *contextArg, whole bool) (d deadline) {
	d.ctx, d.release = e.Fresh(call, "ctx", "callCtx", "timeoutCtx"), e.Fresh(call, "cancel", "cancelCall")
	if rivals := e.rivals(call); len(rivals) > 1 {
		stem := func(call *ast.CallExpr) string {
			name := cmp.Or(source.CalleeName(call), ast.NewIdent("")).Name
			return source.Unexported(cmp.Or(strings.TrimSuffix(name, "Context"), "call"))
		}
		alike := slices.DeleteFunc(rivals, func(other *ast.CallExpr) bool { return stem(other) != stem(call) })
		d.ctx = e.numbered(call, slices.Index(alike, call), stem(call)+"Ctx")
	}
	limit := source.Compact(e.limit(call, c.Protocol, call))
	derive := e.At(call.Pos()).Call("context.WithTimeout", arg.parent, limit)
	if !whole {
		d.release, derive = e.Fresh(call, "answered"), e.helper(call, "AnswerWithin", arg.parent, limit)
	}
	d.code = d.ctx + ", " + d.release + " := " + derive
	return d
}

// limitRequest gives a deadline to the context with which an HTTP request is built.
func (e editor) limitRequest(c *model.Call, call *ast.CallExpr) {
	req := e.argument(call, is("*net/http.Request"))
	if req == nil || e.loop(call) != nil || e.Transfers(c) || e.usage(call).lasts() {
		return
	}
	built, _ := e.definition(req).(*ast.CallExpr)
	if built == nil || !e.buildsRequest(built) || e.Func(built).Node != e.Func(call).Node || len(e.rivals(call)) > 1 {
		e.addDeadline(c, call)
		return
	}
	stmt, arg := e.Step(built), e.contextArg(built)
	if stmt != nil && e.Parent(stmt) == e.Parent(e.Stmt(call)) && (arg.from == nil || e.Movable(arg.from, stmt.Pos())) {
		d := e.deadline(c, call, arg, true)
		e.Lead(timeoutLane, stmt, d.code+"\ndefer "+d.release+"()")
		e.Replace(arg.place, arg.with(d.ctx))
	}
}

// wouldCut refuses the fix if a call itself may be moving data when its context ends.
func (e editor) wouldCut(c *model.Call, call *ast.CallExpr) bool {
	cuts := e.movesDuringCall(c) || call != c.Innermost() && e.Transfers(c)
	if cuts {
		e.Refuse(reason.New(reason.LongCall, call, "a deadline here would cut a transfer; set ResponseHeaderTimeout on the transport that carries it"))
	}
	return cuts
}

// addDeadline gives a call a context of its own, and releases that once it has served.
func (e editor) addDeadline(c *model.Call, call *ast.CallExpr) {
	stmt, arg := e.Step(call), e.contextArg(call)
	if stmt == nil || arg == nil || arg.from != nil && !e.Movable(arg.from, stmt.Pos()) || e.wouldCut(c, call) {
		return
	}
	// In a loop nothing can be deferred, so results that are read after the call keep their context.
	use, repeats := e.usage(call), e.loop(call) != nil && !isReturn(stmt)
	whole := !use.lasts() && (!repeats || len(use.holders) == 0)
	d := e.deadline(c, call, arg, whole)
	branch, _ := stmt.(*ast.IfStmt)
	switch {
	case !whole && !e.standsAlone(call):
		return // the rest of the statement may be the long reading
	case whole && !repeats, isReturn(stmt):
		d.code += "\ndefer " + d.release + "()"
	case !hasBody(stmt):
		e.Trail(stmt, d.release+"()")
	case branch != nil && e.canLiftInit(branch, call):
		e.Replace(source.Span(branch.If, branch.Init.Pos()), "")
		e.Replace(source.Span(branch.Init.End(), branch.Cond.Pos()), "\n"+d.release+"()\nif ")
	default:
		return
	}
	e.Lead(timeoutLane, stmt, d.code)
	e.Replace(arg.place, arg.with(d.ctx))
}

func (e editor) standsAlone(call *ast.CallExpr) bool {
	_, ok := e.Parent(call).(ast.Stmt)
	return ok
}

func hasBody(stmt ast.Stmt) bool {
	switch stmt.(type) {
	case *ast.IfStmt, *ast.SwitchStmt:
		return true
	}
	return false
}

// canLiftInit reports whether the init statement that makes a call can stand before its if.
func (e editor) canLiftInit(branch *ast.IfStmt, call *ast.CallExpr) bool {
	if branch.Init == nil || !source.Within(call, branch.Init) || len(e.Comments(source.Span(branch.If, branch.Cond.Pos()))) > 0 {
		return false
	}
	declared := e.Info.Scopes[branch].Names()
	if len(declared) > 0 && len(e.rivals(call)) > 1 {
		return false // another fix may lift a statement that declares the same names
	}
	rest := source.Span(branch.End(), e.Parent(e.Stmt(branch)).End())
	return !slices.ContainsFunc(declared, func(name string) bool {
		outer := e.Lookup(branch.If, name)
		v, _ := outer.(*types.Var)
		return e.scopeOf(branch).Lookup(name) != nil || v != nil && v.Kind() == types.ResultVar ||
			slices.ContainsFunc(e.Uses(e.Syntax, outer), func(use *ast.Ident) bool { return source.Within(use, rest) })
	})
}

// wrapInDeadline moves a call into a function literal, for the places where no statement can go before it.
func (e editor) wrapInDeadline(c *model.Call, call *ast.CallExpr) {
	arg := e.contextArg(call)
	if arg == nil || e.wouldCut(c, call) {
		return
	}
	header, returns := "func()", ""
	switch e.Parent(call).(type) {
	case *ast.GoStmt, *ast.DeferStmt:
		if slices.ContainsFunc(e.Variables(call), func(v *types.Var) bool { return e.changesAfter(v, call) }) {
			return // the arguments would be evaluated too late
		}
	default:
		if results := e.At(call.Pos()).Results(source.Results(e.Info, call)); results != "" {
			header, returns = header+results, "return "
		}
	}
	d := e.deadline(c, call, arg, !readsLater(e.Info.TypeOf(call), make(map[types.Type]bool)))
	e.Wrap(call, header+" {\n"+source.Nest(d.code+"\ndefer "+d.release+"()")+"\n\t"+returns, "\n}()")
	e.Replace(arg.place, arg.with(d.ctx))
}

// changesAfter reports whether v may be assigned once n has run.
func (e editor) changesAfter(v *types.Var, n ast.Node) bool {
	if loop := e.loop(n); loop != nil && (!declaredIn(v, loop) || !e.AtLeast("go1.22")) && e.assignedIn(v, loop) {
		return true
	}
	return e.assignedIn(v, source.Span(n.End(), e.Func(n).Body.End()))
}
