package loop

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"time"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// limitGrowth keeps a delay that the author makes grow from overflowing, and
// under a ceiling. It returns any statements that must come before e.
func (p *plan) limitGrowth(at source.Scope, e ast.Expr) (setup string) {
	ceiling := at.Duration(p.ceiling(p.site.Delay.First))
	hasCeiling := p.site.Delay.Ceiling != model.No
	if hasCeiling {
		ceiling = p.authorsCeiling(e, at.Duration(time.Hour))
	}
	if p.limitVariable(e, ceiling) {
		return ""
	}
	cores := p.cores(e)
	if at.HasBuiltin("min") && len(cores) > 0 && p.limitExponents(e) {
		for _, core := range cores {
			if !hasCeiling {
				p.values[core] = "min(" + p.text(core) + ", " + ceiling + ")"
			}
		}
		return ""
	}

	// Whatever computes the delay, its result can be checked.
	if len(cores) == 1 && p.Stmt(cores[0]) == p.Stmt(e) {
		e = cores[0]
	}
	p.require(len(p.definitions(e)) <= 1 || !p.checksSign(e))
	name := p.local("backoff", "limit", "longest")
	defines, _ := p.Parent(e).(*ast.AssignStmt)
	if defines != nil && len(defines.Lhs) == 1 && p.Stmt(defines) == ast.Stmt(defines) && p.site.Delay.Jitter != model.No {
		name = p.Text(defines.Lhs[0])
	} else {
		defines = nil
	}
	cond, instead := name+" <= 0 || "+name+" > "+ceiling, ceiling
	if hasCeiling {
		cond, instead = name+" <= 0", p.authorsCeiling(e, at.Duration(p.policy.MaxDelay))
	}
	if p.site.Delay.Jitter != model.No && (p.hasJitter(e) || !p.IsPure(e) && !p.hasJitter(p.Stmt(e))) {
		seed, length := p.jitter(at, instead, true)
		instead = lines(seed, name+" = "+length)
	} else {
		instead = name + " = " + instead
	}
	if defines != nil {
		p.patch.Trail(defines, source.Format(when(cond, instead)))
		return ""
	}
	setup = lines(name+" := "+p.text(e), when(cond, instead))
	p.values[e] = name
	return setup
}

// checksSign reports whether the variable that e names is compared with zero, as after an earlier fix.
func (p *plan) checksSign(e ast.Expr) bool {
	return slices.ContainsFunc(p.Uses(p.fn.Body, p.Var(e)), func(id *ast.Ident) bool {
		test, ok := p.Parent(id).(*ast.BinaryExpr)
		return ok && test.Op == token.LEQ
	})
}

// authorsCeiling returns the duration that a call of min keeps e under.
func (p *plan) authorsCeiling(e ast.Expr, otherwise string) string {
	p.trace(e, func(n ast.Node) {
		for call := range source.All[*ast.CallExpr](n) {
			if i := slices.IndexFunc(call.Args, func(arg ast.Expr) bool {
				return isDuration(p.Info.TypeOf(arg)) && !p.varies(arg) && p.Movable(arg, p.round[0].Pos())
			}); i >= 0 && p.Callee(call) == "min" {
				otherwise = p.Text(call.Args[i])
			}
		}
	})
	return otherwise
}

// limitVariable puts a ceiling on the statements that make a duration grow, if
// e depends on nothing else that changes and does not scale it.
func (p *plan) limitVariable(e ast.Expr, ceiling string) bool {
	var growths []*ast.AssignStmt
	simple := true
	p.trace(e, func(n ast.Node) {
		simple = simple && !slices.ContainsFunc(p.variables(n), p.counts)
		assign, ok := n.(*ast.AssignStmt)
		if ok && len(assign.Lhs) == 1 && isDuration(p.Info.TypeOf(assign.Lhs[0])) && p.Var(assign.Lhs[0]).Pos() < p.round[0].Pos() &&
			(assign.Tok != token.ASSIGN && assign.Tok != token.DEFINE || slices.Contains(p.variables(assign.Rhs[0]), p.Var(assign.Lhs[0]))) {
			growths = append(growths, assign)
		}
		for product := range source.All[*ast.BinaryExpr](n) {
			x, _ := p.Int(product.X)
			y, _ := p.Int(product.Y)
			simple = simple && (product.Op != token.MUL || !p.varies(product) || time.Duration(max(x, y)) < time.Microsecond)
		}
	})
	if !simple || len(growths) == 0 || slices.ContainsFunc(growths, func(s *ast.AssignStmt) bool {
		return p.Callee(s.Rhs[0]) == "min" || !p.patch.At(s.Pos()).HasBuiltin("min") && p.Stmt(s) != ast.Stmt(s)
	}) {
		return false
	}
	for _, assign := range growths {
		name, value := p.Text(assign.Lhs[0]), p.Text(assign.Rhs[0])
		if assign.Tok != token.ASSIGN {
			if _, ok := assign.Rhs[0].(*ast.BinaryExpr); ok && assign.Tok != token.ADD_ASSIGN {
				value = "(" + value + ")"
			}
			op := assign.Tok.String()
			value = name + op[:len(op)-1] + value
		}
		if p.patch.At(assign.Pos()).HasBuiltin("min") {
			p.patch.Replace(assign, source.Format(fmt.Sprintf("%s = min(%s, %s)", name, value, ceiling)))
		} else {
			p.patch.Trail(assign, when(name+" > "+ceiling, name+" = "+ceiling))
		}
	}
	return true
}

// cores returns the largest durations within e, or behind its variables, that grow and have no jitter.
func (p *plan) cores(e ast.Expr) (cores []ast.Expr) {
	if values := p.definitions(e); len(values) == 1 {
		return p.cores(values[0])
	}
	if !p.varies(e) {
		return nil
	}
	if isDuration(p.Info.TypeOf(e)) && !p.hasJitter(e) {
		if product, ok := e.(*ast.BinaryExpr); !ok || product.Op != token.QUO {
			return []ast.Expr{e}
		}
	}
	for child := range p.Cursor(e).Children() {
		if inner, ok := child.Node().(ast.Expr); ok {
			cores = append(cores, p.cores(inner)...)
		}
	}
	return slices.Compact(cores)
}

// limitExponents keeps the shifts and powers behind e from overflowing, and
// reports whether nothing else can.
func (p *plan) limitExponents(e ast.Expr) bool {
	var exponents []ast.Expr
	opaque := false
	p.trace(e, func(n ast.Node) {
		for inner := range source.All[ast.Expr](n) {
			if shift, ok := inner.(*ast.BinaryExpr); ok && shift.Op == token.SHL {
				exponents = append(exponents, shift.Y)
			} else if call, ok := inner.(*ast.CallExpr); ok && (p.Callee(call) == "math.Pow" || p.Callee(call) == "math.Exp2") {
				exponents = append(exponents, call.Args[len(call.Args)-1])
			} else if ok && p.varies(call) && !p.IsPure(call) && !p.isRandom(call) && p.CalleePackage(call) != "math" {
				opaque = true
			}
		}
		assign, ok := n.(*ast.AssignStmt)
		opaque = opaque || ok && (assign.Tok == token.MUL_ASSIGN || assign.Tok == token.SHL_ASSIGN)
	})
	if most := p.mostRetries(); most > 0 && most <= maxDoublings {
		return true
	}
	if opaque || slices.ContainsFunc(exponents, func(e ast.Expr) bool { return p.Callee(e) == "min" }) {
		return false
	}
	for _, exponent := range exponents {
		if p.varies(exponent) {
			p.values[exponent] = fmt.Sprintf("min(%s, %d)", p.Text(ast.Unparen(exponent)), maxDoublings)
		}
	}
	return true
}
