package call

import (
	"go/ast"
	"go/constant"
	"go/token"

	"github.com/retryvet/retryvet/internal/reason"
	"github.com/retryvet/retryvet/internal/rewrite/change"
)

// Unit makes a bare number seconds, or milliseconds from 1000 up.
func (f Fixer) Unit(number ast.Expr) (*change.Fix, *reason.Reason) {
	fix := change.Fix{Title: "Give the timeout a unit", Review: "check that it is the one that was meant", Effects: change.NewTimeout}
	return f.try(fix, number, "package time cannot be named here", func(e editor) {
		unit := "time.Second"
		if constant.Compare(e.Info.Types[number].Value, token.GEQ, constant.MakeInt64(1000)) {
			unit = "time.Millisecond"
		}
		text := e.Text(number)
		switch x := number.(type) {
		case *ast.BinaryExpr:
			if x.Op != token.MUL {
				text = "(" + text + ")"
			}
		case *ast.CallExpr: // time.Duration(30)
			if literal, ok := x.Args[0].(*ast.BasicLit); ok && e.Info.Types[x.Fun].IsType() {
				text = literal.Value
			}
		}
		times := " * "
		for n := range e.Enclosing(number) {
			if _, ok := n.(*ast.CompositeLit); ok {
				break
			} else if call, ok := n.(*ast.CallExpr); ok && len(call.Args) > 1 && n.End() <= e.LineEnd(number.End()) {
				times = "*" // as gofmt has it among several arguments
			}
		}
		e.Replace(number, text+times+e.At(number.Pos()).Ref(unit))
	})
}
