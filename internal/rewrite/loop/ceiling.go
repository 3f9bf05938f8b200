package loop

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"time"

	"github.com/retryvet/retryvet/internal/rewrite/change"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// pacedDelay is the ceiling of a retry that may go on for the life of the process.
const pacedDelay = time.Minute

// maxDelay returns the ceiling for the waits, which leaves the author's first one room to grow.
func (r *retry) maxDelay() time.Duration {
	ceiling := r.settings.Policy.MaxDelay
	if r.Site.Supervisor && !r.Site.Worker || r.Site.Unbounded() && r.Site.LosesWork() && !r.Site.Readiness() {
		ceiling = max(ceiling, pacedDelay)
	}
	if first := r.Site.Delay.First; 2*first > ceiling {
		ceiling = max(pacedDelay, 2*first.Round(time.Second))
	}
	return ceiling
}

// withCeilings returns the length of a wait with a ceiling on all that grows in it. The ceiling goes
// where the growth is, in the variables and functions that lead to it too, since that is where it overflows.
func (r *retry) withCeilings(length ast.Expr) string {
	if !r.Parts.Has(change.Ceiling) {
		return r.Text(length)
	}
	text, done := "", length.Pos()
	growths := r.growths(length)
	for _, e := range growths {
		text, done = text+r.Text(source.Span(done, e.Pos()))+r.capped(e, r.Text(e)), e.End()
	}
	if text += r.Text(source.Span(done, length.End())); !r.capSources(length, make(map[ast.Node]bool)) && len(growths) == 0 {
		return r.capped(length, text)
	}
	return text
}

// capSources puts ceilings on the assignments and functions that e depends on, and reports whether there were any.
func (r *retry) capSources(e ast.Node, seen map[ast.Node]bool) (found bool) {
	var sources []ast.Node
	for _, v := range r.Variables(e) {
		sources = append(sources, slices.DeleteFunc(r.Writes(r.fn.Body, v), func(n ast.Node) bool { return !r.inRound(n) })...)
	}
	for call := range source.All[*ast.CallExpr](e) {
		if decl := source.Declaration(r.Pass, call); decl != nil && r.Holds(decl) && isDuration(r.Info.TypeOf(call)) && decl != r.fn.Node {
			sources = append(sources, decl.Body)
		}
	}
	for _, n := range sources {
		if _, ranges := n.(*ast.RangeStmt); ranges || seen[n] {
			continue
		}
		seen[n] = true
		assign, _ := n.(*ast.AssignStmt)
		if assign != nil && (assign.Tok == token.MUL_ASSIGN || assign.Tok == token.SHL_ASSIGN) && isDuration(r.Info.TypeOf(assign.Lhs[0])) {
			name, factor := r.Text(assign.Lhs[0]), r.Text(assign.Rhs[0])
			if _, compound := assign.Rhs[0].(*ast.BinaryExpr); compound {
				factor = "(" + factor + ")"
			}
			op := map[token.Token]string{token.MUL_ASSIGN: "*", token.SHL_ASSIGN: "<<"}[assign.Tok]
			r.Replace(assign, source.Format(name+" = "+r.capped(assign, name+op+factor)))
			found = true
			continue
		}
		for _, growth := range r.growths(n) {
			r.Replace(growth, source.Format(r.capped(growth, r.Text(growth))))
			found = true
		}
		found = r.capSources(n, seen) || found
	}
	return found
}

// growths returns the products in n that are durations and grow exponentially.
func (r *retry) growths(n ast.Node) (products []ast.Expr) {
	for e := range source.All[ast.Expr](n) {
		shift, _ := e.(*ast.BinaryExpr)
		power := slices.Contains([]string{"math.Pow", "math.Exp2", "math.Exp"}, r.Callee(e))
		if !power && (shift == nil || shift.Op != token.SHL || r.Info.Types[shift.Y].Value != nil) {
			continue
		}
		for e != n && r.scales(r.Parent(e)) {
			e = r.Parent(e).(ast.Expr)
		}
		if isDuration(r.Info.TypeOf(e)) && !slices.ContainsFunc(products, func(p ast.Expr) bool { return source.Within(e, p) }) {
			products = append(products, e)
		}
	}
	return products
}

// scales reports whether n only multiplies or converts its operand.
func (r *retry) scales(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.ParenExpr:
		return true
	case *ast.BinaryExpr:
		return n.Op == token.MUL || n.Op == token.QUO || n.Op == token.SHL
	case *ast.CallExpr:
		// A duration that is converted is on its way to something that cannot take an overflow.
		return r.Info.Types[n.Fun].IsType() && (!isDuration(r.Info.TypeOf(n.Args[0])) || source.Is(r.Info.TypeOf(n), "float64"))
	}
	return false
}

func (r *retry) capped(at ast.Node, length string) string {
	return r.call(at.Pos(), "CapDelay", length, r.ceilingAt(at))
}

// ceilingAt spells the author's ceiling, if the fault is that it comes too late, or else the policy's.
func (r *retry) ceilingAt(growth ast.Node) string {
	fixed := func(e ast.Expr) bool {
		changes := func(v *types.Var) bool { return len(r.Writes(r.Func(growth).Body, v)) > 1 || r.inRound(v) }
		return isDuration(r.Info.TypeOf(e)) && r.Text(e) != "0" && len(r.growths(e)) == 0 && r.IsPure(e) &&
			r.Movable(e, growth.Pos()) && !slices.ContainsFunc(r.Variables(e), changes)
	}
	for e := range source.All[ast.Expr](r.Func(growth).Body) {
		var sides []ast.Expr
		if test, ok := e.(*ast.BinaryExpr); ok && (test.Op == token.GTR || test.Op == token.GEQ || test.Op == token.LSS) {
			sides = []ast.Expr{test.Y, test.X}
		} else if r.Callee(e) == "min" {
			sides = ast.Unparen(e).(*ast.CallExpr).Args
		}
		if i := slices.IndexFunc(sides, fixed); i >= 0 && r.Site.Delay.Overflows && e.End() > growth.Pos() {
			return r.Text(sides[i])
		}
	}
	return r.At(growth.Pos()).Duration(r.maxDelay())
}
