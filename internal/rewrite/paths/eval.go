package paths

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// maxDepth is how many calls deep a predicate or a check of the status is followed.
const maxDepth = 6

func truth(b bool) Value {
	if b {
		return Value{Kind: Bool, N: 1}
	}
	return Value{Kind: Bool}
}

func (w *walker) eval(e ast.Expr, s State) Value {
	switch tv := w.Info.Types[e]; {
	case tv.IsNil():
		return Value{Kind: Nil}
	case tv.Value != nil && tv.Value.Kind() == constant.Bool:
		return truth(constant.BoolVal(tv.Value))
	case tv.Value != nil && tv.Value.Kind() == constant.Int:
		n, _ := constant.Int64Val(tv.Value) // one that does not fit is no status either way
		return Value{Kind: Number, N: n}
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return w.variable(e, e, s)
	case *ast.SelectorExpr:
		if e.Sel.Name == "StatusCode" && w.eval(e.X, s).Kind == Response {
			return Value{Kind: Number, N: int64(s.Outcome.Status)}
		}
		return w.variable(e.Sel, e, s)
	case *ast.CompositeLit:
		return Value{Kind: Other, made: e}
	case *ast.UnaryExpr:
		x := w.eval(e.X, s)
		if e.Op == token.AND {
			return Value{Kind: Other, made: e}
		} else if e.Op == token.NOT && x.Kind == Bool {
			return truth(x.N == 0)
		}
	case *ast.BinaryExpr:
		return binary(w.eval(e.X, s), e.Op, w.eval(e.Y, s))
	case *ast.CallExpr:
		if results := w.call(e, s); len(results) == 1 {
			return results[0]
		}
	}
	return Value{}
}

func (w *walker) variable(id *ast.Ident, whole ast.Expr, s State) Value {
	v := w.Var(id)
	if v != nil && v.Kind() == types.PackageVar && IsError(v.Type()) && s.Of(v).Kind == Unknown {
		return Value{Kind: Other, made: whole} // a sentinel
	}
	return s.Of(v)
}

func binary(x Value, op token.Token, y Value) Value {
	switch {
	case op == token.LAND || op == token.LOR:
		if decides := truth(op == token.LOR); x == decides || y == decides {
			return decides
		} else if x == y {
			return x
		}
	case x.Kind == AtLeast && y.Kind == Number:
		if x.N > y.N && op != token.QUO || x.N == y.N && (op == token.GEQ || op == token.LSS) {
			return arithmetic(x.N, op, y.N)
		}
	case op != token.EQL && op != token.NEQ:
		if x.Kind == Number && y.Kind == Number {
			return arithmetic(x.N, op, y.N)
		}
	case x.Kind == y.Kind && (x.Kind == Nil || x.Kind == Number || x.Kind == Bool):
		return truth((x.N == y.N) == (op == token.EQL))
	case x.Kind == Nil && y.NonNil(), y.Kind == Nil && x.NonNil():
		return truth(op == token.NEQ)
	}
	return Value{}
}

func arithmetic(x int64, op token.Token, y int64) Value {
	switch op {
	case token.EQL, token.NEQ, token.LSS, token.LEQ, token.GTR, token.GEQ:
		return truth(constant.Compare(constant.MakeInt64(x), op, constant.MakeInt64(y)))
	case token.QUO:
		if y != 0 {
			return Value{Kind: Number, N: x / y}
		}
	}
	return Value{}
}

// call returns the results of a call, or nil if nothing is known of them.
func (w *walker) call(call *ast.CallExpr, s State) []Value {
	if call == s.Entry {
		return w.known[call][s.ending].results
	}
	var args []Value
	for _, arg := range call.Args {
		args = append(args, w.eval(arg, s))
	}
	if w.Info.Types[call.Fun].IsType() {
		return args
	}
	wrapped := Value{Kind: Other, made: call}
	for i, arg := range args {
		if arg.NonNil() && IsError(w.Info.TypeOf(call.Args[i])) && (arg.Kind == Cause || arg.made != nil && !w.IsSentinel(arg.made)) {
			wrapped = arg
		}
	}
	switch name := w.Callee(call); {
	case (name == "errors.Is" || name == "errors.As" || name == "errors.AsType") && args[0].Kind == Nil:
		return []Value{{Kind: Nil}, truth(false)}[2-len(Results(w.Info, call)):]
	case name == "fmt.Errorf" && strings.Contains(w.String(call.Args[0]), "%w"):
		return []Value{wrapped}
	case w.MakesError(call):
		if wrapped.Kind == Cause && !slices.Contains(w.also[call], wrapped.made) {
			w.also[call] = append(w.also[call], wrapped.made)
		}
		return []Value{{Kind: Other, made: call}}
	case strings.HasSuffix(name, ").StatusCode"):
		return []Value{w.eval(call.Fun, s)}
	case strings.HasSuffix(name, "Response).IsError") && s.Outcome.Status != 0:
		return []Value{truth(s.Outcome.Status >= 400)}
	case strings.HasSuffix(name, "Response).IsSuccess") && s.Outcome.Status != 0:
		return []Value{truth(s.Outcome.Status/100 == 2)}
	}
	given := slices.ContainsFunc(args, func(v Value) bool { return v.Kind == Response })
	if results := w.follow(call, args, s); results != nil {
		if !given && wrapped.made == call && len(results) == 1 {
			results[0].made = nil // where it was made, the response is out of reach
		}
		return results
	}
	if IsError(w.Info.TypeOf(call)) && wrapped.made != call {
		return []Value{wrapped}
	}
	if IsError(w.Info.TypeOf(call)) && s.Outcome.failure() && given {
		return []Value{{Kind: Verdict}}
	}
	return nil
}

// follow returns what a function of this package always returns for arguments that tell of the outcome.
func (w *walker) follow(call *ast.CallExpr, args []Value, s State) []Value {
	decl := Declaration(w.Pass, call)
	if decl == nil || w.depth >= maxDepth || !w.judges(call, s) {
		return nil
	}
	signature := w.Info.Defs[decl.Name].Type().(*types.Signature)
	inner := State{Outcome: s.Outcome}
	for i, arg := range args[:min(len(args), signature.Params().Len())] {
		inner = inner.with(signature.Params().At(i), arg)
	}
	callee := w.fork(Region{})
	callee.run(decl.Body.List, inner)
	var joined []Value
	for _, ret := range callee.graph.Returns(signature) {
		if joined == nil {
			joined = ret.Values
		}
		for i, v := range ret.Values {
			joined[i] = w.join(joined[i], v)
		}
	}
	return joined
}

func (w *walker) join(a, b Value) Value {
	switch {
	case a == b:
		return a
	case a.NonNil() && b.NonNil():
		if !slices.Contains(w.also[a.made], b.made) {
			w.also[a.made] = append(w.also[a.made], b.made)
		}
		return Value{Kind: max(a.Kind, b.Kind), made: a.made}
	}
	return Value{}
}

// judges reports whether a call is given the response, the status or an error whose value is known.
func (w *walker) judges(call *ast.CallExpr, s State) bool {
	operands := call.Args
	if method, ok := call.Fun.(*ast.SelectorExpr); ok {
		operands = append(slices.Clip(operands), method.X)
	}
	return slices.ContainsFunc(operands, func(e ast.Expr) bool {
		v := w.eval(e, s)
		constant := w.Info.Types[e].Value != nil
		return v.Kind == Response || v.Kind == Number && v.N >= 100 && !constant || v.Kind != Unknown && IsError(w.Info.TypeOf(e))
	})
}
