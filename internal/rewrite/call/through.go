package call

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/helper"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// The edits here limit one call, and keep the client that it goes through.

// client returns the operand that says which http.Client a call goes through, the
// client as a pointer or a value, and which of the two. It returns nil for any other call.
func (e editor) client(call *ast.CallExpr) (operand ast.Expr, client string, pointer bool) {
	selector, ok := call.Fun.(*ast.SelectorExpr)
	switch name := e.Callee(call); {
	case ok && slices.Contains([]string{"net/http.Get", "net/http.Head", "net/http.Post", "net/http.PostForm"}, name):
		return selector.X, e.Text(selector.X) + ".DefaultClient", true
	case !ok || !strings.HasPrefix(name, "(*net/http.Client)."):
		return nil, "", false
	}
	client, t := e.Text(selector.X), e.Info.TypeOf(selector.X)
	path := e.Info.Selections[selector].Index()
	for _, i := range path[:len(path)-1] { // through embedded fields
		if pointer, ok := t.Underlying().(*types.Pointer); ok {
			t = pointer.Elem()
		}
		field := t.Underlying().(*types.Struct).Field(i)
		if !field.Exported() && field.Pkg() != e.Fixer.Pass.Pkg {
			return nil, "", false
		}
		client, t = client+"."+field.Name(), field.Type()
	}
	_, pointer = t.Underlying().(*types.Pointer)
	return selector.X, client, pointer
}

// limitAnswer limits the wait for an answer where a transfer may follow, or no statement can go before the call.
func (e editor) limitAnswer(c *model.Call, call *ast.CallExpr) {
	limit := source.Compact(e.limit(call, catalog.HTTP, call))
	if selector, ok := call.Fun.(*ast.SelectorExpr); ok && selector.Sel.Name == "RoundTrip" {
		e.wrap(selector.X, "AnswerTimeout", limit)
		return
	}
	if operand, client, pointer := e.client(call); operand != nil && e.limitsAnswer(c, call) {
		if !pointer {
			client = "&" + client
		}
		e.Replace(operand, e.helper(call, "WithAnswerTimeout", client, limit))
	}
}

// limitsAnswer reports whether the whole must stay unlimited. A Timeout that is written is zero, and so says that.
func (e editor) limitsAnswer(c *model.Call, call *ast.CallExpr) bool {
	zero := c.Timeout != model.Yes && source.Field(source.Literal(c.Client), "Timeout") != nil
	return zero || e.Transfers(c) || e.Step(call) == nil
}

// copyClient sends a call through a copy of its client, which others may use as it is.
func (e editor) copyClient(c *model.Call, call *ast.CallExpr) {
	operand, client, pointer := e.client(call)
	if operand == nil || e.limitsAnswer(c, call) || !e.Movable(operand, e.Step(call).Pos()) {
		return
	}
	if pointer {
		client = "*" + client
	}
	stmt, rivals := e.Step(call), e.rivals(call)
	name := e.numbered(call, slices.Index(rivals, call), "client", "timedClient")
	e.Lead(timeoutLane, stmt, name+" := "+client+"\n"+name+".Timeout = "+e.limit(stmt, catalog.HTTP, call))
	e.Replace(operand, name)
}

// limitDial turns a dial into its sibling that takes a timeout.
func (e editor) limitDial(_ *model.Call, call *ast.CallExpr) {
	if len(call.Args) < 2 {
		return // the results of another call leave no room for one more argument
	}
	limit, last := e.limit(call, catalog.Connect, call), call.Args[len(call.Args)-1]
	switch e.Callee(call) {
	case "net.Dial":
		e.Replace(source.CalleeName(call), "DialTimeout")
		e.Insert(last.End(), ", "+source.Compact(limit))
	case "net.DialTCP":
		if e.Info.Types[call.Args[1]].IsNil() && e.root(last) != nil && e.needsOnlyConn(call) {
			e.Replace(source.CalleeName(call), "DialTimeout")
			e.Replace(source.Span(call.Args[1].Pos(), last.End()), e.Text(last)+".String(), "+source.Compact(limit))
			return
		}
		e.Replace(call.Fun, helper.Ref(e.At(call.Pos()), e.Settings, "DialTCPTimeout"))
		e.Insert(last.End(), ", "+source.Compact(limit))
	case "crypto/tls.Dial":
		e.Replace(source.CalleeName(call), "DialWithDialer")
		e.Insert(call.Args[0].Pos(), "&"+e.At(call.Pos()).Ref("net.Dialer")+"{Timeout: "+limit+"}, ")
	}
}

// needsOnlyConn reports whether the connection that a dial declares is used only as a net.Conn.
func (e editor) needsOnlyConn(dial *ast.CallExpr) bool {
	targets := targetsOf(e.File, dial)
	if len(targets) == 0 || e.Var(targets[0]) == nil || e.Var(targets[0]).Pos() != targets[0].Pos() {
		return false
	}
	conn := typeutil.Callee(e.Info, dial).Pkg().Scope().Lookup("Conn").Type()
	return !slices.ContainsFunc(e.Uses(e.Syntax, e.Var(targets[0])), func(use *ast.Ident) bool {
		var wanted []types.Type
		var given []ast.Expr
		switch parent := e.Parent(use).(type) {
		case *ast.SelectorExpr:
			return source.Member(conn, parent.Sel.Name) == nil
		case *ast.ReturnStmt:
			wanted, given = source.Types(e.Func(use).Signature.Results()), parent.Results
		case *ast.CallExpr:
			if signature, ok := e.Info.TypeOf(parent.Fun).(*types.Signature); ok {
				wanted, given = source.Types(signature.Params()), parent.Args
			}
		}
		i := slices.Index(given, ast.Expr(use))
		return i < 0 || i >= len(wanted) || !types.AssignableTo(conn, wanted[i])
	})
}
