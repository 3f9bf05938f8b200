package call

import (
	"go/ast"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// setHeader gives the request of a call a key: the one in a variable, which may
// be optional, or else a new one.
func (r retry) setHeader(call *ast.CallExpr, header, key string, optional bool) {
	stmt, req := r.step(call), r.request(call)
	switch {
	case stmt == nil:
		r.Abandon()
	case req == nil:
		code, name := r.spellOut(call, stmt, "", r.check)
		r.Lead(keyLane, stmt, code+r.set(stmt, name, header, key, optional))
	case r.root(req) != nil && r.Movable(req, stmt.Pos()) && !r.assignedIn(r.root(req), stmt):
		code := r.header(stmt, req, header, key, optional)
		if last := r.lastHeader(stmt, req); last != nil && !strings.Contains(code, "\n") {
			r.Trail(last, code)
		} else {
			r.Lead(keyLane, stmt, code)
		}
	case r.root(req) == nil && r.Movable(req, stmt.Pos()):
		name := r.Fresh(call, "req", "postReq")
		r.Lead(keyLane, stmt, name+" := "+r.Block(req)+"\n"+r.allocateHeader(req, name)+r.set(stmt, name, header, key, optional))
		r.Replace(req, name)
	default:
		r.Abandon()
	}
}

// lastHeader returns the statement just before stmt, if that sets a header of req.
func (e editor) lastHeader(stmt ast.Stmt, req ast.Expr) ast.Stmt {
	if list, i := e.siblings(stmt); i > 0 && list[i] == stmt && strings.HasPrefix(e.Text(list[i-1]), e.Text(req)+".Header.") {
		return list[i-1]
	}
	return nil
}

// header spells the statements, for the place before stmt, that set a key on req if it is a write.
func (r retry) header(stmt ast.Stmt, req ast.Expr, header, key string, optional bool) string {
	s, name := r.At(stmt.Pos()), r.Text(req)
	code := r.allocateHeader(r.construction(req), name) + r.set(stmt, name, header, key, optional)
	if r.hasFixedMethod(req, r.attempt) {
		return code
	}
	// The caller's request is not ours to change: sent again, it is another write.
	if v := r.Var(req); v != nil && v.Kind() == types.ParamVar && source.Is(v.Type(), "*net/http.Request") {
		code = name + " = " + name + ".Clone(" + name + ".Context())\n" + code
	}
	writes := name + ".Method == " + s.Ref("net/http.MethodPost") + " || " + name + ".Method == " + s.Ref("net/http.MethodPatch")
	if header == keyHeader && r.mayHaveKey(req) {
		writes = "(" + writes + ") && " + name + ".Header.Get(" + strconv.Quote(header) + `) == ""`
	}
	return block("if "+writes, code)
}

// mayHaveKey reports whether some callers may have given req a key of their own.
func (e editor) mayHaveKey(req ast.Expr) bool {
	if built := e.construction(req); built == nil || !e.buildsRequest(built) {
		return true
	}
	return slices.ContainsFunc(e.Uses(e.Syntax, e.Var(req)), func(use *ast.Ident) bool {
		field, ok := e.Parent(use).(*ast.SelectorExpr)
		if !ok || field.Sel.Name != "Header" {
			return !ok && use.Pos() < req.Pos() // handed to a function
		}
		set := callOn(e.File, field)
		return set == nil || len(set.Args) > 0 && e.String(set.Args[0]) == ""
	})
}

// allocateHeader spells the statement that a request needs if it is a literal with no Header.
func (e editor) allocateHeader(built ast.Expr, name string) string {
	if _, ok := withoutAddress(built).(*ast.CompositeLit); !ok {
		return ""
	}
	return block("if "+name+".Header == nil", name+".Header = "+e.At(built.Pos()).Ref("net/http.Header")+"{}") + "\n"
}

func (e editor) set(stmt ast.Stmt, req, header, key string, optional bool) string {
	if key == "" {
		key = e.newKey(stmt)
	}
	code := req + ".Header.Set(" + strconv.Quote(header) + ", " + key + ")"
	if optional {
		return block("if "+key+` != ""`, code)
	}
	return code
}
