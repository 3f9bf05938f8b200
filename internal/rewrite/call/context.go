package call

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/reason"
	"github.com/retryvet/retryvet/internal/rewrite/change"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// Context turns a call of the standard library into its sibling that takes a context.
func (f Fixer) Context(call *ast.CallExpr) (*change.Fix, *reason.Reason) {
	placeholder := false
	fix := change.Fix{Title: "Pass a context", Review: "check that the call may end when the context does", Effects: change.NewTimeout}
	passed, why := f.try(fix, call, "the call cannot be turned into its sibling here", func(e editor) {
		ctx := e.callersContext(call)
		if placeholder = ctx == ""; placeholder {
			ctx = e.At(call.Pos()).Call("context.TODO")
		}
		if len(call.Args) == 1 && source.IsTuple(e.Info.TypeOf(call.Args[0])) || !e.AtLeast("go1.15") {
			return
		}
		queries := e.exposedQueries()
		query := slices.IndexFunc(queries, func(c *model.Call) bool { return c.At == call })
		switch name := e.Callee(call); {
		case name == "net.Dial", name == "net.DialTimeout":
			e.replaceCall(call, "("+e.dialer(call)+").DialContext("+ctx+", "+e.Text(call.Args[0])+", "+e.Text(call.Args[1])+")")
		case name == "crypto/tls.Dial":
			e.Replace(source.Span(call.Pos(), call.Lparen+1), strings.TrimSuffix(e.helper(call, "DialTLS", ctx, e.dialer(call)), ")")+", ")
		case name == "crypto/tls.DialWithDialer":
			e.Replace(source.Span(call.Pos(), call.Lparen+1), strings.TrimSuffix(e.helper(call, "DialTLS", ctx), ")")+", ")
		case strings.HasPrefix(name, "net.Lookup"):
			if name == "net.LookupIP" {
				ctx += `, "ip"`
			}
			e.Replace(source.Span(call.Pos(), call.Lparen+1), e.At(call.Pos()).Ref("net.DefaultResolver")+strings.TrimPrefix(name, "net")+"("+ctx+", ")
		case e.CalleePackage(call) == "net/http" && name != "net/http.NewRequest":
			e.spellOut(call, ctx, nil)
		case query >= 0:
			// With a context and no deadline, a default check would report it.
			if e.others = queries; !placeholder {
				e.parent = ctx
			}
			if placeholder = false; e.TakesLong(queries[query]) == nil {
				e.addDeadline(queries[query], call)
			}
		default:
			if arg := e.contextArg(call); arg != nil && arg.from == nil {
				e.Replace(arg.place, arg.with(ctx))
			}
		}
	})
	if passed != nil && placeholder {
		passed.Title, passed.Review = "Pass context.TODO", "check whether the function can take its caller's context instead"
	}
	return passed, why
}

// exposedQueries returns the calls to a networked database that need a deadline as well as a context.
func (e editor) exposedQueries() []*model.Call {
	return slices.DeleteFunc(slices.Clone(e.Model.Calls()), func(c *model.Call) bool {
		return c.Protocol != catalog.SQL || c.Context != model.NoContext || !c.Unlimited() || !e.Holds(c.At) ||
			e.callersContext(c.At) != "" && len(e.census().retries[c.At]) == 0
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
		// A test that leaves once the context has ended lets only a live one through.
		if method := callOn(e.File, use); method != nil && use.Pos() < call.Pos() && source.CalleeName(method).Name != "Value" {
			var branch ast.Node = e.Stmt(method)
			if test, ok := branch.(*ast.IfStmt); ok {
				branch = test.Body
			} else if clause, ok := e.Parent(e.Parent(e.Parent(method))).(*ast.CommClause); ok {
				branch = clause
			}
			if _, returned := branch.(*ast.ReturnStmt); !returned && (source.Within(call, branch) || !e.Leaves(branch)) {
				return false
			}
		}
	}
	return !slices.ContainsFunc(e.assignments(ctx), func(id *ast.Ident) bool {
		made := e.valueOf(id)
		if targets := targetsOf(e.File, made); len(targets) == 2 && source.Is(e.Info.TypeOf(targets[1]), "context.CancelFunc") {
			return e.usage(call).escapes || len(e.usage(call).returns) > 0 || slices.ContainsFunc(e.Uses(e.Syntax, e.Var(targets[1])), func(use *ast.Ident) bool {
				_, deferred := e.Stmt(use).(*ast.DeferStmt)
				return !deferred
			})
		}
		return e.Callee(made) == "context.Background" || e.Callee(made) == "context.TODO"
	})
}

// dialer spells a net.Dialer, with the timeout that a call has or lacks.
func (e editor) dialer(call *ast.CallExpr) string {
	var field string
	if e.Callee(call) == "net.DialTimeout" {
		field = "Timeout: " + source.Format(e.Text(call.Args[2]))
	} else if len(e.unlimited(call)) > 0 {
		field = "Timeout: " + e.limit(call, catalog.Connect, call)
	}
	return "&" + e.At(call.Pos()).Ref("net.Dialer") + "{" + field + "}"
}

func (e editor) replaceCall(call *ast.CallExpr, code string) {
	if len(e.Comments(call)) == 0 {
		e.Replace(call, code)
	}
}
