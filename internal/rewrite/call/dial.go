package call

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// limitDial turns a dial into its sibling that takes a timeout.
func (e editor) limitDial(call *ast.CallExpr) {
	s := e.At(call.Pos())
	timeout := s.Duration(e.timeout(call))
	if len(call.Args) < 2 {
		return // the results of another call leave no room for one more argument
	}
	switch e.Callee(call) {
	case "net.Dial":
		e.Replace(source.CalleeName(call), "DialTimeout")
		e.Insert(call.Args[1].End(), ", "+asArgument(timeout))
	case "crypto/tls.Dial":
		e.Replace(source.CalleeName(call), "DialWithDialer")
		e.Insert(call.Args[0].Pos(), "&"+s.Ref("net.Dialer")+"{Timeout: "+timeout+"}, ")
	case "crypto/tls.DialWithDialer":
		if stmt, dialer := e.step(call), call.Args[0]; stmt != nil && e.Movable(dialer, stmt.Pos()) {
			name := e.numbered(call, slices.Index(e.rivals(call), call), "timedDialer")
			value := "*" + e.Text(dialer)
			if address, ok := dialer.(*ast.UnaryExpr); ok && address.Op == token.AND {
				value = e.Text(address.X)
			}
			e.Lead(timeoutLane, stmt, name+" := "+value+"\n"+name+".Timeout = "+timeout)
			e.Replace(dialer, "&"+name)
		}
	case "net.DialTCP":
		e.limitDialTCP(call, asArgument(timeout))
	}
}

// limitDialTCP dials by name, since no function takes both a TCPAddr and a timeout.
func (e editor) limitDialTCP(call *ast.CallExpr, timeout string) {
	s, stmt := e.At(call.Pos()), e.step(call)
	if stmt == nil || e.Parent(call) != stmt || !e.Info.Types[call.Args[1]].IsNil() {
		return
	}
	remote := e.Text(call.Args[2])
	if _, ok := call.Args[2].(*ast.UnaryExpr); ok {
		remote = "(" + remote + ")"
	}
	raw := e.numbered(call, slices.Index(e.rivals(call), call), "rawConn")
	e.narrow(call, raw, s.Call("net.DialTimeout", e.Text(call.Args[0]), remote+".String()", timeout), "*"+s.Ref("net.TCPConn"))
}

// narrow replaces a call by a dial that yields a net.Conn, which is called raw until it has its type back.
func (e editor) narrow(call *ast.CallExpr, raw, dial, typ string) {
	s, stmt, typed := e.At(call.Pos()), e.step(call), raw+".("+typ+")"
	if isReturn(stmt) {
		err := e.errName(stmt, "dialErr")
		e.Lead(timeoutLane, stmt, raw+", "+err+" := "+dial+"\n"+block("if "+err+" != nil", "return nil, "+err))
		e.Replace(call, typed+", nil")
	} else if assign, ok := stmt.(*ast.AssignStmt); ok && e.Text(assign.Lhs[0]) != "_" {
		conn, op := assign.Lhs[0], token.ASSIGN
		if id, ok := conn.(*ast.Ident); ok && e.Info.Defs[id] != nil {
			op = token.DEFINE
		} else if assign.Tok == token.ASSIGN {
			e.Lead(timeoutLane, stmt, "var "+raw+" "+s.Ref("net.Conn"))
		}
		e.Replace(conn, raw)
		e.Replace(call, dial)
		e.Trail(stmt, e.Text(conn)+", _ "+op.String()+" "+typed)
	}
}

func isReturn(stmt ast.Stmt) bool {
	_, ok := stmt.(*ast.ReturnStmt)
	return ok
}
