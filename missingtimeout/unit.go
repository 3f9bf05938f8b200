package missingtimeout

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"time"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/types/typeutil"
	"honnef.co/go/tools/analysis/code"
	"honnef.co/go/tools/pattern"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/rule"
)

var (
	deadlineQ = pattern.MustParse(`
		(CallExpr (SelectorExpr (CallExpr (Symbol "time.Now") []) (Ident "Add")) [duration])`)
	scaledQ = pattern.MustParse(`(Or (BinaryExpr x "*" y) (AssignStmt x "*=" y))`)
)

// A store gives a duration to a field, variable or parameter.
type store struct {
	to      *types.Var
	name    string // as a message calls it
	value   ast.Expr
	timeout bool // a library is known to use it as one
}

// checkUnits reports timeouts that were meant as seconds or milliseconds, but count nanoseconds.
func checkUnits(p *rule.Pass) {
	stores, scaled := durations(p.Pass)

	// A variable of this package is a timeout if it is stored in one as it is.
	timeouts := make(map[*types.Var]bool)
	for grown := true; grown; {
		grown = false
		for _, s := range stores {
			v := variable(p.TypesInfo, s.value)
			if (s.timeout || timeouts[s.to]) && v != nil && v.Pkg() == p.Pkg && !scaled[v] && !timeouts[v] {
				timeouts[v], grown = true, true
			}
		}
	}
	for _, s := range stores {
		n, constant := code.ExprToInt(p.Pass, s.value)
		length := time.Duration(n)
		if !constant || length <= 0 || length >= time.Millisecond || !s.timeout && !timeouts[s.to] || hasUnit(p.Pass, s.value) {
			continue
		}
		p.Report(rule.Finding{
			Category:  "unit",
			At:        s.value,
			Operation: s.name,
			Message:   fmt.Sprintf("%s is given %s with no unit, which is %v, so it expires before any answer can arrive", s.name, types.ExprString(s.value), length),
			Advice:    "multiply it by a unit such as time.Second",
			Plan:      func() (*rule.Fix, *rule.Refusal) { return p.Fixer.Unit(s.value) },
		})
	}
}

// durations returns the stores of durations in a package, and the variables that it multiplies.
func durations(pass *analysis.Pass) (stores []store, scaled map[*types.Var]bool) {
	info, scaled := pass.TypesInfo, make(map[*types.Var]bool)
	add := func(targets, values []ast.Expr) {
		for i, target := range targets {
			if v := variable(info, target); v != nil && isDuration(v.Type()) && len(targets) == len(values) {
				stores = append(stores, store{v, v.Name(), values[i], isLibrary(v) && mentions(v, "timeout")})
			}
		}
	}
	for _, file := range pass.Files {
		for n := range ast.Preorder(file) {
			switch n := n.(type) {
			case *ast.KeyValueExpr:
				add([]ast.Expr{n.Key}, []ast.Expr{n.Value})
			case *ast.ValueSpec:
				var names []ast.Expr
				for _, name := range n.Names {
					names = append(names, name)
				}
				add(names, n.Values)
			case *ast.CallExpr:
				stores = append(stores, arguments(pass, n)...)
			case *ast.AssignStmt:
				if n.Tok == token.ASSIGN || n.Tok == token.DEFINE {
					add(n.Lhs, n.Rhs)
				} else {
					noteScaled(pass, n, scaled)
				}
			case *ast.BinaryExpr:
				noteScaled(pass, n, scaled)
			}
		}
	}
	return stores, scaled
}

// arguments returns the durations that a call passes, also as deadlines counted from now.
func arguments(pass *analysis.Pass, call *ast.CallExpr) (stores []store) {
	callee, ok := typeutil.Callee(pass.TypesInfo, call).(*types.Func)
	if !ok {
		return nil
	}
	params := callee.Signature().Params()
	for i, arg := range call.Args[:min(len(call.Args), params.Len())] {
		param := params.At(i)
		if isDuration(param.Type()) {
			timeout := isLibrary(callee) && (mentions(callee, "timeout") || mentions(param, "timeout"))
			stores = append(stores, store{param, callee.Name(), arg, timeout})
		} else if isLibrary(callee) && mentions(callee, "deadline") {
			if m, ok := code.Match(pass, deadlineQ, arg); ok {
				stores = append(stores, store{param, callee.Name(), m.State["duration"].(ast.Expr), true})
			}
		}
	}
	return stores
}

func noteScaled(pass *analysis.Pass, n ast.Node, scaled map[*types.Var]bool) {
	m, ok := code.Match(pass, scaledQ, n)
	if !ok {
		return
	}
	for _, operand := range m.State {
		if list, ok := operand.([]ast.Expr); ok {
			operand = list[0]
		}
		scaled[variable(pass.TypesInfo, operand.(ast.Expr))] = true
	}
}

// hasUnit reports whether a constant is built on a duration of another package, such as time.Nanosecond.
func hasUnit(pass *analysis.Pass, e ast.Expr) bool {
	for n := range ast.Preorder(e) {
		id, _ := n.(*ast.Ident)
		c, ok := pass.TypesInfo.Uses[id].(*types.Const)
		if !ok || !isDuration(c.Type()) {
			continue
		}
		if value := valueOf(pass, c); value == nil || hasUnit(pass, value) {
			return true
		}
	}
	return false
}

// valueOf returns the expression that defines a constant, if this package spells one out.
func valueOf(pass *analysis.Pass, c *types.Const) ast.Expr {
	for _, file := range pass.Files {
		for n := range ast.Preorder(file) {
			if spec, ok := n.(*ast.ValueSpec); ok && spec.Values != nil {
				if i := slices.IndexFunc(spec.Names, func(id *ast.Ident) bool { return pass.TypesInfo.Defs[id] == c }); i >= 0 {
					return spec.Values[i]
				}
			}
		}
	}
	return nil
}

// variable returns the variable or field that e names, or nil.
func variable(info *types.Info, e ast.Expr) *types.Var {
	e = ast.Unparen(e)
	if selector, ok := e.(*ast.SelectorExpr); ok {
		e = selector.Sel
	}
	id, _ := e.(*ast.Ident)
	v, _ := info.ObjectOf(id).(*types.Var)
	return v
}

func isDuration(t types.Type) bool { return types.TypeString(types.Unalias(t), nil) == "time.Duration" }

// isLibrary reports whether obj belongs to a package that is known to take durations as they are.
func isLibrary(obj types.Object) bool {
	return obj.Pkg() != nil && (catalog.Standard(obj.Pkg().Path()) || catalog.Find(obj.Pkg().Path()) != nil)
}

func mentions(obj types.Object, word string) bool {
	return strings.Contains(strings.ToLower(obj.Name()), word)
}
