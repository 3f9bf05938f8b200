package call

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/paths"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// CloseResponse closes each failed response as soon as nothing more can read its body.
func (f Fixer) CloseResponse(s *model.Site, a *model.Attempt) []analysis.TextEdit {
	return f.tryRetry(s, a, func(r retry) {
		for i := range a.Path {
			r.closeAfter(a.Path[i:])
		}
		if a.Closure != nil && s.Written != nil && r.Holds(s.Written) { // the helper gets the response from the closure
			for call := range source.All[*ast.CallExpr](s.Written) {
				if v := r.Var(call.Fun); v != nil && v.Kind() == types.ParamVar {
					r.closeAfter(paths.Attempt{call})
				}
			}
		}
	})
}

// A closer finds where to close the response that one call yields.
type closer struct {
	retry
	life  lifetime
	graph *paths.Graph
	fn    *source.Func
	send  ast.Stmt // makes the call
	resp  *types.Var
	// closed holds the places where the fix closes it.
	closed map[paths.Place]bool
}

func (r retry) closeAfter(attempt paths.Attempt) {
	call := attempt[0]
	i := slices.IndexFunc(source.Results(r.Info, call), is("*net/http.Response"))
	var editable bool
	if r.editor, editable = r.inFileOf(call); i < 0 || !editable || len(r.targetsOf(call)) <= i {
		return
	}
	c := closer{r, r.lifetime(call), r.walk(attempt), r.Func(call), r.Stmt(call), r.Var(r.targetsOf(call)[i]), make(map[paths.Place]bool)}
	if c.resp == nil || c.graph == nil {
		return
	}
	places := c.graph.Places()
	after := slices.DeleteFunc(slices.Clone(places), func(p paths.Place) bool { return p.Pos() < call.End() })
	for _, place := range after {
		c.offer(place, "")
	}
	if r.node != nil && r.Holds(r.node) {
		c.closeUnlessLast(after)
	}
	// The last response is used after the retry, so each is closed once there is to be another.
	for _, place := range places[:len(places)-len(after)] {
		c.offer(place, "")
	}
	if c.isRetried() && r.outlives(c.resp) && len(c.closed) == 0 && r.declarationIsZero(c.resp) {
		name := c.resp.Name()
		r.Lead(bodyLane, c.fn.Body.List[0], block("if "+name+" != nil", name+".Body.Close() // that of the last attempt"))
	}
}

// declarationIsZero reports whether v holds nothing until an attempt assigns it.
func (r retry) declarationIsZero(v *types.Var) bool {
	fn := r.Func(r.site.Node)
	loop := r.loop(r.site.Node)
	return fn != nil && declaredIn(v, fn.Node) && (loop == nil || declaredIn(v, loop)) && v.Kind() != types.ParamVar &&
		!r.assignedIn(v, source.Span(v.Pos(), r.region.Pos()))
}

// offer closes the response at a place, if a failed one is still open there and none is read later.
func (c closer) offer(place paths.Place, more string) {
	steps := c.graph.At(place)
	if place.At == paths.Else || !c.Visible(place.Pos(), c.resp) || !slices.ContainsFunc(c.open(), func(s *paths.Step) bool { return s.Place == place && s.Failed }) {
		return
	}
	certain := true
	for _, step := range steps {
		if c.has(step) && (c.isReadFrom(step, more != "", make(map[*paths.Step]bool)) || !step.Failed && c.life.escapes && place.Pos() <= c.send.Pos()) {
			return
		}
		certain = certain && step.Of(c.resp).Kind == paths.Response
	}
	code := c.resp.Name() + ".Body.Close()"
	switch {
	case !certain && c.sortsOutcomes(place):
		return // its branches need no test of their own
	case !certain && more != "":
		code = block("if "+c.resp.Name()+" != nil && "+more, code)
	case !certain:
		code = block("if "+c.resp.Name()+" != nil", code)
	case more != "":
		code = block("if "+more, code)
	}
	c.closed[place] = true
	c.put(bodyLane, place, code)
}

// put inserts statements at a place, ahead of those that other fixes insert there.
func (e editor) put(lane source.Lane, place paths.Place, code string) {
	switch list := source.List(place.Node); {
	case place.At == paths.Before:
		e.Lead(lane, place.Node.(ast.Stmt), code)
	case len(list) > 0:
		e.Trail(list[len(list)-1], code)
	default:
		e.Prepend(place.Node, code)
	}
}

// isRetried reports whether the function that gets the response is the closure of a retry.
func (c closer) isRetried() bool { return c.closure && c.node == c.fn.Node }

func (c closer) sends(step *paths.Step) bool {
	return step.Place.At == paths.Before && unlabelled(step.Place.Node.(ast.Stmt)) == unlabelled(c.send)
}

func (c closer) has(step *paths.Step) bool {
	return step.Outcome.Status != 0 && step.Of(c.resp).Kind != paths.Nil
}

// open returns the steps at which the response is neither closed nor in other hands.
func (c closer) open() (open []*paths.Step) {
	seen := make(map[*paths.Step]bool)
	var queue []*paths.Step
	for _, step := range c.graph.Steps(c.sends) {
		queue = append(queue, step.Next()...)
	}
	for ; len(queue) > 0; queue = queue[1:] {
		step := queue[0]
		if seen[step] || !c.has(step) || step.Closed || c.closed[step.Place] {
			continue
		}
		seen[step], open = true, append(open, step)
		switch step.Place.Node.(type) {
		case *ast.DeferStmt, *ast.GoStmt, *ast.SendStmt:
			if c.reads(step) {
				continue
			}
		}
		if !c.sends(step) {
			queue = append(queue, step.Next()...)
		}
	}
	return open
}

// isReadFrom reports whether the body can be read at or after a step. If more
// is set, it is known that the loop will not run out of attempts first.
func (c closer) isReadFrom(step *paths.Step, more bool, seen map[*paths.Step]bool) bool {
	if seen[step] || more && step.Rounded && !source.Within(step.Place.Node, c.node) {
		return false
	}
	seen[step] = true
	if c.sends(step) {
		return false
	}
	if c.reads(step) {
		return true
	}
	if len(step.Next()) == 0 && !step.Repeats && !declaredIn(c.resp, c.fn.Node) {
		return true // the function that owns the variable may read it
	}
	return slices.ContainsFunc(step.Next(), func(next *paths.Step) bool { return c.isReadFrom(next, more, seen) })
}

// reads reports whether the statement at a step, other than the blocks in it, can read the body or hand it on.
func (c closer) reads(step *paths.Step) bool {
	if step.Place.At != paths.Before {
		return false
	}
	stmt := unlabelled(step.Place.Node.(ast.Stmt))
	if ret, ok := stmt.(*ast.ReturnStmt); ok {
		if !declaredIn(c.resp, c.fn.Node) || len(ret.Results) == 0 && c.resp.Kind() == types.ResultVar {
			return true
		}
		// A retry helper drops what its closure returns with an error.
		if n := len(ret.Results); c.isRetried() && n == 2 && c.Var(ret.Results[0]) == c.resp && c.graph.Eval(ret.Results[1], step.State).NonNil() {
			return c.mentionsBody(ret.Results[1])
		}
	}
	return c.mentionsBody(stmt)
}

func (c closer) mentionsBody(n ast.Node) bool {
	own := c.Stmt(n)
	for inner := range ast.Preorder(n) {
		id, ok := inner.(*ast.Ident)
		if !ok || c.Info.Defs[id] != nil || c.Var(id) != c.resp && !slices.Contains(c.life.holders, c.Var(id)) {
			continue
		}
		if (c.Stmt(id) == own || c.Func(id).Node != c.fn.Node) && c.reachesBody(id, true) {
			return true
		}
	}
	return false
}

// reachesBody reports whether a use of a response is more than a look at its status or headers.
func (e editor) reachesBody(use *ast.Ident, followCalls bool) bool {
	switch parent := e.Parent(use).(type) {
	case *ast.SelectorExpr:
		return !source.Is(e.Info.TypeOf(use), "*net/http.Response") || parent.Sel.Name == "Body" || parent.Sel.Name == "Write"
	case *ast.BinaryExpr:
		return false
	case *ast.CallExpr:
		decl, i := e.declaration(parent), slices.Index(parent.Args, ast.Expr(use))
		if decl != nil && followCalls && i >= 0 && !e.Func(decl).Signature.Variadic() {
			uses := e.Uses(decl.Body, e.Func(decl).Signature.Params().At(i))
			return slices.ContainsFunc(uses, func(id *ast.Ident) bool { return e.reachesBody(id, false) })
		}
	}
	return !e.isAssigned(use)
}

// sortsOutcomes reports whether a place is before a branch on the response or an error.
func (c closer) sortsOutcomes(place paths.Place) bool {
	var test ast.Node
	switch stmt := place.Node.(type) {
	case *ast.IfStmt:
		test = stmt.Cond
	case *ast.SwitchStmt:
		test = stmt
	}
	if test == nil || place.At != paths.Before {
		return false
	}
	return slices.ContainsFunc(c.variables(test), func(v *types.Var) bool { return v == c.resp || source.IsError(v.Type()) })
}

// closeUnlessLast closes the response before each wait, unless the loop is on
// its last attempt. Another fix may end the loop sooner, so it must have none.
func (c closer) closeUnlessLast(places []paths.Place) {
	s, a := c.site, c.attempt
	more := c.hasMoreAttempts()
	if more == "" || s.NoJitter() || s.NoDelay() || s.NoCeiling() || s.IgnoresRetryAfter(a) || !s.RetriedPermanent(a, nil).Empty() {
		return
	}
	for _, wait := range s.Delay.Waits {
		if !c.Holds(wait) {
			continue
		}
		if place := (paths.Place{At: paths.Before, Node: c.Stmt(wait)}); slices.Contains(places, place) {
			c.offer(place, more)
		}
	}
}

// hasMoreAttempts spells the condition that a counted loop will go round again, or returns "".
func (r retry) hasMoreAttempts() string {
	counter, _ := r.counter(r.node)
	if counter == nil {
		return ""
	}
	var limit ast.Expr
	next := counter.Name() + "+1 < "
	switch loop := r.node.(type) {
	case *ast.RangeStmt:
		limit = loop.X
	case *ast.ForStmt:
		cond, _ := loop.Cond.(*ast.BinaryExpr)
		if cond == nil || r.Var(cond.X) != counter || cond.Op != token.LSS && cond.Op != token.LEQ {
			return ""
		}
		if limit = cond.Y; cond.Op == token.LEQ {
			next = counter.Name() + " < "
		}
	}
	if r.root(limit) == nil && r.Info.Types[limit].Value == nil {
		return ""
	}
	return next + r.Text(limit)
}
