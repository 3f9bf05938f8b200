package call

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// A deadline is the declaration of a context that ends with a timeout.
type deadline struct{ ctx, cancel, code string }

func (e editor) deadline(call *ast.CallExpr, c *carrier, ownCancel bool) deadline {
	var d deadline
	rivals := e.rivals(call)
	d.ctx, d.cancel = e.Fresh(call, "ctx", "callCtx", "timeoutCtx"), e.Fresh(call, "cancel", "cancelCall")
	if len(rivals) > 1 {
		stem := func(call *ast.CallExpr) string {
			if name := source.CalleeName(call); name != nil && strings.TrimSuffix(name.Name, "Context") != "" {
				return strings.TrimSuffix(name.Name, "Context")
			}
			return "Call"
		}
		alike := slices.DeleteFunc(rivals, func(other *ast.CallExpr) bool { return !strings.EqualFold(stem(other), stem(call)) })
		rank, word := slices.Index(alike, call), []rune(stem(call))
		d.ctx = e.numbered(call, rank, strings.ToLower(string(word[:1]))+string(word[1:])+"Ctx")
		if ownCancel {
			d.cancel = e.numbered(call, rank, "cancel"+strings.ToUpper(string(word[:1]))+string(word[1:]))
		}
	}
	s := e.At(call.Pos())
	d.code = d.ctx + ", " + d.cancel + " := " + s.Call("context.WithTimeout", c.parent, asArgument(s.Duration(e.timeout(call))))
	return d
}

// limitRequest gives a deadline to an HTTP request whose response is done with when its function returns.
func (e editor) limitRequest(call *ast.CallExpr) {
	req := e.argument(call, is("*net/http.Request"))
	if req == nil || e.loop(call) != nil || e.lifetime(call).escapes {
		return
	}
	built, _ := e.definition(req).(*ast.CallExpr)
	if built == nil || !e.buildsRequest(built) || e.Func(built).Node != e.Func(call).Node || len(e.rivals(call)) > 1 {
		e.addDeadline(call)
		return
	}
	stmt, c := e.step(built), e.carrier(built)
	if stmt != nil && e.Parent(stmt) == e.Parent(e.Stmt(call)) && (c.from == nil || e.Movable(c.from, stmt.Pos())) {
		d := e.deadline(call, c, false)
		e.Lead(timeoutLane, stmt, d.code+"\ndefer "+d.cancel+"()")
		e.Replace(c.place, c.with(d.ctx))
	}
}

// addDeadline gives a call a context of its own, and releases that once the call's results are done with.
func (e editor) addDeadline(call *ast.CallExpr) {
	stmt, c := e.step(call), e.carrier(call)
	if stmt == nil || c == nil || c.from != nil && !e.Movable(c.from, stmt.Pos()) {
		return
	}
	life, d := e.lifetime(call), e.deadline(call, c, false)
	list, first := e.siblings(stmt)
	last := life.lastUse(list, first)
	switch branch, isIf := stmt.(*ast.IfStmt); {
	case !life.escapes && (e.loop(call) == nil || isReturn(stmt)):
		d.code += "\ndefer " + d.cancel + "()"
	case !life.escapes && len(life.holders) == 0 && !hasBody(stmt):
		e.Trail(stmt, d.cancel+"()")
	case !life.escapes && len(life.holders) == 0 && isIf && e.canLiftInit(branch, call):
		e.Replace(source.Span(branch.If, branch.Init.Pos()), "")
		e.Replace(source.Span(branch.Init.End(), branch.Cond.Pos()), "\n"+d.cancel+"()\nif ")
	case !life.escapes && len(life.holders) == 0 && len(e.retriesOf(call)) > 0:
		return // the fixes of the retry add exits, which would skip a release in the branches
	case !life.escapes && last >= 0 && len(e.retriesOf(call)) == 0:
		d = e.deadline(call, c, true)
		e.releaseAtExits(list[first:last+1], life, d.cancel)
	default:
		s := e.At(stmt.Pos())
		d.code += "\n" + s.Call("time.AfterFunc", asArgument(s.Duration(e.timeout(call))), d.cancel) + " // not sooner: the result is still to be read"
	}
	e.Lead(timeoutLane, stmt, d.code)
	e.Replace(c.place, c.with(d.ctx))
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

// releaseAtExits calls cancel on every way out of some statements.
func (e editor) releaseAtExits(stmts []ast.Stmt, life lifetime, cancel string) {
	last := stmts[len(stmts)-1]
	span := source.Span(stmts[0].Pos(), last.End())
	for _, stmt := range stmts {
		for exit := range source.All[ast.Stmt](stmt) {
			if !e.leaves(exit, span) {
				continue
			}
			if life.usedIn(exit) {
				e.Before(exit, "defer "+cancel+"()")
			} else {
				e.Before(exit, cancel+"()")
			}
		}
	}
	if !e.endsInExit(last, span) {
		e.Trail(last, cancel+"()")
	}
}

// leaves reports whether stmt jumps out of span.
func (e editor) leaves(stmt ast.Stmt, span analysis.Range) bool {
	jump, ok := stmt.(*ast.BranchStmt)
	if !ok || jump.Tok == token.FALLTHROUGH {
		return isReturn(stmt)
	}
	if jump.Label != nil {
		return !declaredIn(e.Info.Uses[jump.Label], span)
	}
	for n := range e.Enclosing(jump) {
		switch n.(type) {
		case *ast.ForStmt, *ast.RangeStmt:
			return !source.Within(n, span)
		case *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt:
			if jump.Tok == token.BREAK {
				return !source.Within(n, span)
			}
		}
	}
	return true
}

func (e editor) endsInExit(stmt ast.Stmt, span analysis.Range) bool {
	switch s := stmt.(type) {
	case *ast.BlockStmt:
		return len(s.List) > 0 && e.endsInExit(s.List[len(s.List)-1], span)
	case *ast.IfStmt:
		return s.Else != nil && e.endsInExit(s.Body, span) && e.endsInExit(s.Else, span)
	}
	return e.leaves(stmt, span)
}

// wrapInDeadline moves a call into a function literal, for the places where no statement can go before it.
func (e editor) wrapInDeadline(call *ast.CallExpr) {
	c := e.carrier(call)
	if c == nil {
		return
	}
	header, returns := "func()", ""
	switch e.Parent(call).(type) {
	case *ast.GoStmt, *ast.DeferStmt:
		if slices.ContainsFunc(e.variables(call), func(v *types.Var) bool { return e.changesAfter(v, call) }) {
			return // the arguments would be evaluated too late
		}
	default:
		if readsLater(e.Info.TypeOf(call)) {
			return
		}
		var results []string
		for _, t := range source.Results(e.Info, call) {
			results, returns = append(results, e.At(call.Pos()).Type(t)), "return "
		}
		if list := strings.Join(results, ", "); len(results) > 1 {
			header += " (" + list + ")"
		} else if len(results) == 1 {
			header += " " + list
		}
	}
	d := e.deadline(call, c, false)
	e.Insert(call.Pos(), header+" {\n"+source.Nest(d.code+"\ndefer "+d.cancel+"()")+"\n\t"+returns)
	e.Replace(c.place, c.with(d.ctx))
	e.Insert(call.End(), "\n}()")
}

// changesAfter reports whether v may be assigned once n has run.
func (e editor) changesAfter(v *types.Var, n ast.Node) bool {
	if loop := e.loop(n); loop != nil && (!declaredIn(v, loop) || !e.AtLeast("go1.22")) && e.assignedIn(v, loop) {
		return true
	}
	return e.assignedIn(v, source.Span(n.End(), e.Func(n).Body.End()))
}
