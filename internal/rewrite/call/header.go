package call

import (
	"go/ast"
	"strconv"
	"strings"

	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// setNewKey gives the request of a call a key of its own.
func (e editor) setNewKey(call *ast.CallExpr) {
	e.beforeSending(call, func(built ast.Expr, req string) string { return e.set(built, req, e.newKey(call)) })
}

// beforeSending puts statements about the request of a call before it. They may depend on how that is built.
func (e editor) beforeSending(call *ast.CallExpr, code func(built ast.Expr, req string) string) {
	stmt, req := e.Step(call), e.request(call)
	switch {
	case req == nil:
		e.spellOut(call, "", func(name string) string { return code(nil, name) })
	case stmt == nil || !e.Movable(req, stmt.Pos()) || e.root(req) == nil || e.assignedIn(e.root(req), stmt):
		e.Abandon()
	default:
		// It reads best beside the other headers.
		text := code(e.construction(req), e.Text(req))
		if list, i := e.siblings(stmt); i > 0 && strings.HasPrefix(e.Text(list[i-1]), e.Text(req)+".Header.") && list[i] == stmt {
			e.Trail(list[i-1], text)
		} else {
			e.Lead(keyLane, stmt, text)
		}
	}
}

// set spells the statements that set the key. A request that is built as a literal may have none yet.
func (e editor) set(built ast.Expr, req, key string) string {
	code := req + ".Header.Set(" + strconv.Quote(keyHeader) + ", " + key + ")"
	if source.Literal(built) != nil {
		return source.Block("if "+req+".Header == nil", req+".Header = "+e.At(built.Pos()).Ref("net/http.Header")+"{}") + "\n" + code
	}
	return code
}
