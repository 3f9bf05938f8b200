package loop

import (
	"go/ast"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/rewrite/paths"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// cleanup spells what must be released before a jump from a place out of a
// block. It fails if a channel was to carry a result from there, unless that
// can be the error that err spells.
func (p *plan) cleanup(place paths.Place, block ast.Node, err string) (string, bool) {
	earlier, later := p.around(place, block)
	code := p.unlocks(earlier)
	for ret := range source.All[*ast.ReturnStmt](p.site.Node) {
		if block == ast.Node(p.fn.Body) && p.Parent(ret) != block {
			later = append(later, source.List(p.Parent(ret))...)
		}
	}
	for _, stmt := range later {
		line := ""
		switch stmt := stmt.(type) {
		case *ast.SendStmt:
			if p.fn.Signature.Results().Len() > 0 || sends(code, p.Text(stmt.Chan)) {
				continue
			}
			result := p.failedResult(place, p.Info.TypeOf(stmt.Chan).Underlying().(*types.Chan).Elem(), err)
			if result == "" || !p.Movable(stmt.Chan, place.Pos()) {
				return "", false
			}
			line = p.Text(stmt.Chan) + " <- " + result
		case *ast.SelectStmt:
			send := p.errorSend(stmt)
			if send == nil || err == "" || p.fn.Signature.Results().Len() > 0 || sends(code, p.Text(send.Chan)) {
				continue
			}
			if line = p.offer(stmt, send, place, err); line == "" {
				return "", false
			}
		case *ast.ExprStmt:
			if p.Callee(stmt.X) == "close" && p.fn.Signature.Results().Len() == 0 {
				return "", false
			}
			done := slices.ContainsFunc(earlier, func(s ast.Stmt) bool { return p.Text(s) == p.Text(stmt) })
			if p.releases(stmt.X) && p.Movable(stmt, place.Pos()) && !done {
				line = p.Text(stmt)
			}
		}
		if !slices.Contains(code, line) {
			code = append(code, line)
		}
	}
	return lines(code...), true
}

func sends(code []string, channel string) bool {
	return slices.ContainsFunc(code, func(line string) bool {
		return strings.HasPrefix(line, channel+" <- ") || strings.Contains(line, "case "+channel+" <- ")
	})
}

// errorSend returns the case of a select that sends an error, or nil.
func (r *retry) errorSend(stmt *ast.SelectStmt) *ast.SendStmt {
	for _, clause := range stmt.Body.List {
		send, ok := clause.(*ast.CommClause).Comm.(*ast.SendStmt)
		if ok && source.Is(r.Info.TypeOf(send.Chan).Underlying().(*types.Chan).Elem(), "error") {
			return send
		}
	}
	return nil
}

// offer spells a select like the author's that sends err, or returns "" if theirs does more than send or drop it.
func (r *retry) offer(stmt *ast.SelectStmt, send *ast.SendStmt, place paths.Place, err string) string {
	code := "select {"
	for _, clause := range stmt.Body.List {
		switch clause := clause.(*ast.CommClause); {
		case len(clause.Body) > 0:
			return ""
		case clause.Comm == nil:
			code = lines(code, "default:")
		case clause.Comm == send && r.Movable(send.Chan, place.Pos()):
			code = lines(code, "case "+r.Text(send.Chan)+" <- "+err+":")
		case clause.Comm != send && r.Movable(clause.Comm, place.Pos()):
			code = lines(code, "case "+r.Text(clause.Comm)+":")
		default:
			return ""
		}
	}
	return lines(code, "}")
}

// failedResult spells the value of type t that tells of an error, or returns "" if it has none.
// A struct must have just one other field, since a second may say which work the result is of.
func (p *plan) failedResult(place paths.Place, t types.Type, err string) string {
	if err == "" || source.Is(t, "error") {
		return err
	}
	if fields, ok := t.Underlying().(*types.Struct); ok && fields.NumFields() == 2 {
		for field := range fields.Fields() {
			if source.Is(field.Type(), "error") && field.Pkg() == p.Pass.Pkg {
				return p.at(place).Type(t) + "{" + field.Name() + ": " + err + "}"
			}
		}
	}
	return ""
}

// around returns the statements that come before and after a place in the blocks around it, up to block.
func (r *retry) around(place paths.Place, block ast.Node) (earlier, later []ast.Stmt) {
	for n := range r.Enclosing(place.Node) {
		var prefix []ast.Stmt
		for _, stmt := range source.List(n) {
			if stmt.End() <= place.Pos() {
				prefix = append(prefix, stmt)
			} else if stmt.Pos() >= place.Pos() {
				later = append(later, stmt)
			}
		}
		if earlier = append(prefix, earlier...); n == block {
			break
		}
	}
	return earlier, later
}

// unlocks returns the calls that release the locks which some statements leave held.
func (r *retry) unlocks(stmts []ast.Stmt) []string {
	held := make(map[string]bool)
	for _, stmt := range stmts {
		_, calls := stmt.(*ast.ExprStmt)
		if _, defers := stmt.(*ast.DeferStmt); !calls && !defers {
			continue
		}
		for n := range ast.Preorder(stmt) {
			if call, ok := n.(*ast.CallExpr); ok && r.CalleePackage(call) == "sync" {
				if text := r.Text(call); strings.HasSuffix(text, "Unlock()") {
					delete(held, text)
				} else if mutex, ok := strings.CutSuffix(text, "Lock()"); ok && calls && !strings.HasSuffix(mutex, "Try") {
					held[mutex+"Unlock()"] = true
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(held))
}

// releases reports whether a call tells that work has ended, however it went.
func (r *retry) releases(e ast.Expr) bool {
	call, ok := e.(*ast.CallExpr)
	return ok && (source.Is(r.Info.TypeOf(call.Fun), "context.CancelFunc") ||
		slices.Contains([]string{"(*sync.WaitGroup).Done", "(*time.Ticker).Stop"}, r.Callee(call)))
}
