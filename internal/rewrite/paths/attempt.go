package paths

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// An Attempt lists the calls of this package that lead to an operation,
// outermost first. The first is in the region.
type Attempt []*ast.CallExpr

// usualStatuses are followed in every region, besides those that it names.
var usualStatuses = []int{200, 201, 202, 204, 400, 401, 403, 404, 408, 409, 412, 422, 429, 500, 502, 503, 504}

func statusesFor(file *source.File, stmts []ast.Stmt) []int {
	statuses := slices.Clone(usualStatuses)
	for _, stmt := range stmts {
		for e := range source.All[ast.Expr](stmt) {
			if n, ok := file.Int(e); ok && 300 <= n && n < 600 && !slices.Contains(statuses, int(n)) {
				statuses = append(statuses, int(n))
			}
		}
	}
	return statuses
}

// An ending is what a call returns for one outcome.
type ending struct {
	Outcome
	results []Value
	closed  bool
}

// endings returns the ways in which a call that begins some attempts can end.
func (w *walker) endings(call *ast.CallExpr) []ending {
	if endings, ok := w.known[call]; ok {
		return endings
	}
	var deeper []Attempt
	for _, attempt := range w.Attempts {
		if attempt[0] == call && len(attempt) > 1 {
			deeper = append(deeper, attempt[1:])
		}
	}
	var endings []ending
	for _, attempt := range deeper {
		endings = w.through(call, attempt[0], deeper, endings)
	}
	hasStatus := slices.ContainsFunc(endings, func(e ending) bool { return e.Status != 0 })
	if len(endings) == 0 || !hasStatus && slices.ContainsFunc(Results(w.Info, call), IsResponse) {
		endings = w.assumed(call)
	}
	w.known[call] = endings
	return endings
}

// assumed returns the endings of a call that cannot be looked into.
func (w *walker) assumed(call *ast.CallExpr) []ending {
	results := Results(w.Info, call)
	outcomes := []Outcome{{Err: true}, {}}
	if slices.ContainsFunc(results, IsResponse) {
		outcomes = outcomes[:1]
		for _, status := range w.statuses {
			outcomes = append(outcomes, Outcome{Status: status})
		}
	}
	var endings []ending
	for _, outcome := range outcomes {
		values := make([]Value, len(results))
		for i, t := range results {
			switch {
			case IsError(t) && outcome.Err:
				values[i].Kind = Cause
			case IsError(t), IsResponse(t) && outcome.Err && w.CalleePackage(call) == "net/http":
				values[i].Kind = Nil
			case IsResponse(t) && !outcome.Err:
				values[i].Kind = Response
			}
		}
		endings = append(endings, ending{Outcome: outcome, results: values})
	}
	return endings
}

// through adds the endings of a call of this package, by a walk of the function
// that it runs. That holds the call inner, and perhaps others of the attempts.
func (w *walker) through(call, inner *ast.CallExpr, attempts []Attempt, endings []ending) []ending {
	results := Results(w.Info, call)
	body, signature := w.holder(inner)
	if body == nil || signature.Results().Len() != len(results) || source.Within(call, body) || w.depth >= maxDepth {
		return endings
	}
	callee := w.fork(Region{Attempts: attempts})
	callee.run(body.List, State{})
	returns := callee.graph.Returns(signature)
	for _, ret := range returns {
		if ret.Entry == nil || ret.erred && !ret.Outcome.Err || rejectsSuccess(ret, returns, results) {
			continue // like any other error, which has an ending already
		}
		ret.Values = slices.Clone(ret.Values)
		for i, t := range results {
			v := &ret.Values[i]
			alwaysFails := func() bool {
				return !slices.ContainsFunc(returns, func(r Return) bool { return r.Stmt == ret.Stmt && !r.Values[i].NonNil() })
			}
			if IsError(t) && v.made == nil && ret.Outcome.Status != 0 && len(ret.Stmt.Results) == len(results) && alwaysFails() {
				v.made = ret.Stmt.Results[i]
			}
			switch {
			case !IsError(t):
			case v.Kind == Unknown && ret.Outcome.Status != 0 && slices.Contains(ret.Values, Value{Kind: Number, N: int64(ret.Outcome.Status)}):
				v.Kind = Nil // it leaves the status to its caller
			case v.NonNil(), v.Kind != Nil && ret.Outcome.failure():
				v.Kind = Cause
			default:
				v.Kind = Nil
			}
		}
		same := func(e ending) bool { return e.Outcome == ret.Outcome && slices.Equal(e.results, ret.Values) }
		if !slices.ContainsFunc(endings, same) {
			endings = append(endings, ending{ret.Outcome, ret.Values, ret.Closed})
		}
	}
	return endings
}

// rejectsSuccess reports whether a return makes an error, such as "not found", of an outcome that is otherwise a success.
func rejectsSuccess(ret Return, returns []Return, results []types.Type) bool {
	i := slices.IndexFunc(results, IsError)
	return i >= 0 && !ret.Outcome.failure() && ret.Values[i].NonNil() && slices.ContainsFunc(returns, func(other Return) bool {
		return other.Entry == ret.Entry && other.Outcome == ret.Outcome && !other.Values[i].NonNil()
	}) && slices.ContainsFunc(returns, func(other Return) bool { return other.Outcome.Err && other.Values[i].NonNil() })
}

// holder returns the innermost function of the package that holds n.
func (w *walker) holder(n ast.Node) (body *ast.BlockStmt, signature *types.Signature) {
	for _, file := range w.Pass.Files {
		ast.Inspect(file, func(outer ast.Node) bool {
			if outer == nil || !source.Within(n, outer) {
				return false
			}
			switch fn := outer.(type) {
			case *ast.FuncDecl:
				body, signature = fn.Body, w.Info.Defs[fn.Name].Type().(*types.Signature)
			case *ast.FuncLit:
				body, signature = fn.Body, w.Info.TypeOf(fn).(*types.Signature)
			}
			return true
		})
	}
	return body, signature
}

// attempt splits each path by the endings of the attempt that n makes, if it
// makes one. The paths that n hands over to another attempt end here.
func (w *walker) attempt(n ast.Node, in []path) []path {
	if slices.ContainsFunc(w.Reentries, func(call *ast.CallExpr) bool { return source.Within(call, n) }) {
		for _, p := range in {
			p.repeat()
		}
		return nil
	}
	for call := range source.All[*ast.CallExpr](n) {
		if slices.ContainsFunc(w.Attempts, func(a Attempt) bool { return a[0] == call }) {
			return w.split(call, in)
		}
	}
	return in
}

func (w *walker) split(call *ast.CallExpr, in []path) (out []path) {
	for _, p := range in {
		switch {
		case p.Rounded:
			p.repeat()
		case p.Outcome.failure() && p.Entry != call: // a repair does not undo the failure
			out = append(out, p)
		default:
			for i, e := range w.endings(call) {
				state := State{Entry: call, Outcome: e.Outcome, Closed: e.closed, ending: i, vars: p.vars}
				out = append(out, path{state.anyRound(w.Counters), p.from})
			}
		}
	}
	return out
}
