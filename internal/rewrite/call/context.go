package call

import (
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

// Context turns a call of the standard library into its sibling that takes a
// context. It also reports whether there was none to give it.
func (f Fixer) Context(call *ast.CallExpr) (edits []analysis.TextEdit, placeholder bool) {
	edits = f.try(call, func(e editor) {
		ctx := e.callersContext(call)
		if placeholder = ctx == ""; placeholder {
			ctx = e.At(call.Pos()).Call("context.TODO")
		}
		if len(call.Args) == 1 && source.IsTuple(e.Info.TypeOf(call.Args[0])) || !e.AtLeast("go1.17") && e.CalleePackage(call) == "crypto/tls" || !e.AtLeast("go1.13") {
			return
		}
		switch name := e.Callee(call); {
		case name == "net.Dial", name == "net.DialTimeout":
			e.dialWith(call, ctx)
		case name == "crypto/tls.Dial", name == "crypto/tls.DialWithDialer":
			e.dialTLSWith(call, ctx)
		case strings.HasPrefix(name, "net.Lookup"):
			e.lookUpWith(call, ctx)
		case e.CalleePackage(call) == "net/http" && name != "net/http.NewRequest":
			e.requestWith(call, ctx)
		case slices.ContainsFunc(e.exposedQueries(), func(c *model.Call) bool { return c.At == call }):
			// With a context and no deadline, a default check would report it.
			if e.others = e.exposedQueries(); !placeholder {
				e.parent = ctx
			}
			placeholder = false
			e.addDeadline(call)
		default:
			if c := e.carrier(call); c != nil && c.from == nil {
				e.Replace(c.place, c.with(ctx))
			}
		}
	})
	return edits, placeholder
}

// exposedQueries returns the calls to a networked database that need a deadline as well as a context.
func (e editor) exposedQueries() []*model.Call {
	return slices.DeleteFunc(slices.Clone(e.Model.Calls()), func(c *model.Call) bool {
		return c.Protocol != catalog.SQL || c.Context != model.NoContext || !c.Unlimited() || !e.Holds(c.At) ||
			e.callersContext(c.At) != "" && len(e.retriesOf(c.At)) == 0
	})
}

// callersContext spells the context of the work that a call is part of, or "".
// A call that is meant to run when that context has ended gets none.
func (e editor) callersContext(call *ast.CallExpr) string {
	fn := e.Func(call)
	if fn == nil {
		return ""
	}
	for n := range e.Enclosing(call) {
		if _, deferred := n.(*ast.DeferStmt); deferred {
			return ""
		} else if _, spawned := n.(*ast.GoStmt); spawned && !source.Within(fn.Node, n) {
			return ""
		}
	}
	// A literal shares the work of its function if a call waits for it, or it uses the context already.
	owner := fn
	for owner.Name == "" && e.Func(e.Parent(owner.Node)) != nil && e.isRetried(owner.Node) {
		owner = e.Func(e.Parent(owner.Node))
	}
	reaches := func(v *types.Var) bool { return declaredIn(v, owner.Node) || len(e.Uses(fn.Body, v)) > 0 }
	if v := e.Local(call.Pos(), func(v *types.Var) bool {
		return source.Is(v.Type(), "context.Context") && reaches(v) && e.isLive(v, call)
	}); v != nil {
		return v.Name()
	}
	if v := e.Local(call.Pos(), func(v *types.Var) bool {
		return v.Kind() == types.ParamVar && source.Is(v.Type(), "*net/http.Request") && declaredIn(v, owner.Node)
	}); v != nil {
		return v.Name() + ".Context()"
	}
	return ""
}

// isRetried reports whether a function is what a helper or a library repeats.
func (e editor) isRetried(fn ast.Node) bool {
	return slices.ContainsFunc(e.Model.Sites(), func(s *model.Site) bool {
		return slices.ContainsFunc(s.Attempts, func(a *model.Attempt) bool { return a.Closure == fn })
	})
}

// isLive reports whether nothing shows that a context has ended before a call, or will before its results are read.
func (e editor) isLive(ctx *types.Var, call *ast.CallExpr) bool {
	for _, use := range e.Uses(e.Func(call).Body, ctx) {
		method := callOn(e.File, use)
		if method == nil || use.Pos() > call.Pos() {
			continue
		}
		stmt := e.Stmt(method)
		_, waits := stmt.(*ast.ExprStmt)
		for n := range e.Enclosing(method) {
			clause, _ := n.(*ast.CommClause)
			test, _ := n.(*ast.IfStmt)
			if clause != nil && clause.Comm != nil && source.Within(method, clause.Comm) {
				waits = source.Within(call, clause) || !e.Leaves(clause)
			} else if test != nil && source.Within(method, test.Cond) {
				waits = source.Within(call, test.Body)
			}
		}
		if waits {
			return false
		}
	}
	for _, id := range e.assignments(ctx) {
		made := e.valueOf(id)
		if name := e.Callee(made); name == "context.Background" || name == "context.TODO" {
			return false
		}
		targets := e.targetsOf(made)
		if len(targets) != 2 || !source.Is(e.Info.TypeOf(targets[1]), "context.CancelFunc") {
			continue
		}
		if e.lifetime(call).escapes ||
			slices.ContainsFunc(e.Uses(e.Syntax, e.Var(targets[1])), func(use *ast.Ident) bool {
				_, deferred := e.Stmt(use).(*ast.DeferStmt)
				return !deferred
			}) {
			return false
		}
	}
	return true
}

// dialer spells a net.Dialer, with the timeout that a call has or lacks.
func (e editor) dialer(call *ast.CallExpr) string {
	var field string
	if e.Callee(call) == "net.DialTimeout" {
		field = "Timeout: " + source.Format(e.Text(call.Args[2]))
	} else if slices.ContainsFunc(e.unlimited(), func(c *model.Call) bool { return c.Innermost() == call }) {
		field = "Timeout: " + e.At(call.Pos()).Duration(e.timeout(call))
	}
	return "&" + e.At(call.Pos()).Ref("net.Dialer") + "{" + field + "}"
}

func (e editor) dialWith(call *ast.CallExpr, ctx string) {
	if len(e.Comments(call)) == 0 {
		e.Replace(call, "("+e.dialer(call)+").DialContext("+ctx+", "+e.Text(call.Args[0])+", "+e.Text(call.Args[1])+")")
	}
}

// dialTLSWith dials with a tls.Dialer, whose connection has a wider type.
func (e editor) dialTLSWith(call *ast.CallExpr, ctx string) {
	s, args, stmt := e.At(call.Pos()), call.Args, e.step(call)
	var fields []string
	if len(args) == 4 {
		fields, args = append(fields, "NetDialer: "+e.Block(args[0])), args[1:]
	} else if slices.ContainsFunc(e.unlimited(), func(c *model.Call) bool { return c.Innermost() == call }) {
		fields = append(fields, "NetDialer: "+e.dialer(call))
	}
	if !e.Info.Types[args[2]].IsNil() {
		fields = append(fields, "Config: "+e.Block(args[2]))
	}
	if stmt == nil || e.Parent(call) != stmt || len(e.Comments(call)) > 0 {
		return
	}
	dial := "(&" + s.Ref("crypto/tls.Dialer") + "{" + strings.Join(fields, ", ") + "}).DialContext(" + ctx + ", " + e.Text(args[0]) + ", " + e.Text(args[1]) + ")"
	var conn ast.Expr
	if targets := e.targetsOf(call); len(targets) > 0 {
		conn = targets[0]
	}
	switch {
	case isReturn(stmt) && source.Is(e.Func(call).Signature.Results().At(0).Type(), "net.Conn"),
		conn != nil && (e.Text(conn) == "_" || source.Is(e.Info.TypeOf(conn), "net.Conn")):
		e.Replace(call, dial)
	case conn == nil || !types.IsInterface(e.Info.TypeOf(conn)):
		earlier := 0
		for other := range source.All[*ast.CallExpr](e.Func(call).Body) {
			if other.Pos() < call.Pos() && strings.HasPrefix(e.Callee(other), "crypto/tls.Dial") {
				earlier++
			}
		}
		e.narrow(call, e.numbered(call, earlier, "netConn"), dial, "*"+s.Ref("crypto/tls.Conn"))
	}
}

func (e editor) lookUpWith(call *ast.CallExpr, ctx string) {
	name := source.CalleeName(call).Name
	if name == "LookupIP" {
		if ctx += `, "ip"`; !e.AtLeast("go1.15") {
			return
		}
	}
	e.Replace(source.Span(call.Pos(), call.Lparen+1), e.At(call.Pos()).Ref("net.DefaultResolver")+"."+name+"("+ctx+", ")
}

// requestWith turns a call of Get, Head, Post or PostForm into one of Do.
func (e editor) requestWith(call *ast.CallExpr, ctx string) {
	stmt := e.step(call)
	if stmt == nil {
		return
	}
	check := e.check
	if own := e.ownCheck(call, stmt); own != nil && len(e.retriesOf(call)) == 0 {
		check = func(_ ast.Stmt, err string) string {
			if err != "err" {
				return block("if err := "+err+"; err != nil", e.Block(own))
			}
			return block("if err != nil", e.Block(own))
		}
	} else if !isReturn(stmt) && (len(e.retriesOf(call)) == 0 || e.Func(call).ErrorResult() < 0) {
		e.requestInPlace(call, ctx)
		return
	}
	code, _ := e.spellOut(call, stmt, ctx, check)
	e.Lead(keyLane, stmt, strings.TrimSuffix(code, "\n"))
}

// ownCheck returns the statements with which the author leaves if a call fails, if they can be repeated before it.
func (e editor) ownCheck(call *ast.CallExpr, stmt ast.Stmt) analysis.Range {
	list, i := e.siblings(stmt)
	targets := e.targetsOf(call)
	if len(targets) != 2 || e.Text(targets[1]) != "err" || e.Parent(call) != stmt || i+1 == len(list) {
		return nil
	}
	next := list[i+1]
	elapsed := e.stopwatch(next)
	if elapsed != nil && i+2 < len(list) {
		next = list[i+2]
	}
	test, ok := next.(*ast.IfStmt)
	if !ok || test.Init != nil || e.Text(test.Cond) != "err != nil" || !e.Leaves(test.Body) || elapsed != nil && len(e.Uses(test.Body, elapsed)) > 0 {
		return nil
	}
	if ret, ok := test.Body.List[len(test.Body.List)-1].(*ast.ReturnStmt); ok && ret.Results == nil && e.Func(call).Signature.Results().Len() > 0 ||
		slices.Contains(e.variables(test.Body), e.Var(targets[0])) || source.IsBranch(test.Body.List[len(test.Body.List)-1], token.GOTO) {
		return nil
	}
	return source.Span(test.Body.List[0].Pos(), test.Body.List[len(test.Body.List)-1].End())
}

// stopwatch returns the variable that a statement declares, if all it does is read the clock.
func (e editor) stopwatch(stmt ast.Stmt) *types.Var {
	assign, ok := stmt.(*ast.AssignStmt)
	if !ok || assign.Tok != token.DEFINE || len(assign.Lhs) != 1 {
		return nil
	}
	for call := range source.All[*ast.CallExpr](assign) {
		if e.CalleePackage(call) != "time" {
			return nil
		}
	}
	return e.Var(assign.Lhs[0])
}

// requestInPlace builds the request in a literal, so that its error goes where that of the call did.
func (e editor) requestInPlace(call *ast.CallExpr, ctx string) {
	if slices.ContainsFunc(e.variables(call), func(v *types.Var) bool { return v.Name() == "err" }) {
		return
	}
	code, _ := e.spellOut(call, e.step(call), ctx, func(_ ast.Stmt, err string) string { return block("if "+err+" != nil", "return nil, "+err) })
	e.Insert(call.Pos(), "func() (*"+e.At(call.Pos()).Ref("net/http.Response")+", error) {\n"+source.Nest(strings.TrimSuffix(code, "\n"))+"\n\treturn ")
	e.Insert(call.End(), "\n}()")
}
