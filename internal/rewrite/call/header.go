package call

import (
	"go/ast"
	"strconv"
	"strings"
)

// setNewKey gives the request of a call a key of its own.
func (e editor) setNewKey(call *ast.CallExpr) {
	e.beforeSending(call, func(built ast.Expr, req string) string { return e.set(built, req, keyHeader, e.newKey(call)) })
}

// beforeSending puts statements about the request of a call before it. They may depend on how that is built.
func (e editor) beforeSending(call *ast.CallExpr, code func(built ast.Expr, req string) string) {
	stmt, req := e.step(call), e.request(call)
	switch {
	case req == nil:
		e.spellOut(call, "", func(name string) string { return code(nil, name) })
	case stmt == nil || !e.Movable(req, stmt.Pos()):
		e.Abandon()
	case e.root(req) == nil:
		name := e.Fresh(call, "req", "postReq")
		e.Lead(keyLane, stmt, name+" := "+e.Block(req)+"\n"+code(req, name))
		e.Replace(req, name)
	case e.assignedIn(e.root(req), stmt):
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

// set spells the statements that set a header. A request that is built as a literal may have none yet.
func (e editor) set(built ast.Expr, req, header, key string) string {
	code := req + ".Header.Set(" + strconv.Quote(header) + ", " + key + ")"
	if _, ok := withoutAddress(built).(*ast.CompositeLit); ok {
		return block("if "+req+".Header == nil", req+".Header = "+e.At(built.Pos()).Ref("net/http.Header")+"{}") + "\n" + code
	}
	return code
}
