package call

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/outcome"
	"github.com/retryvet/retryvet/internal/reason"
	"github.com/retryvet/retryvet/internal/rewrite/change"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

const keyHeader = "Idempotency-Key"

// AddKey sends one random key with all attempts of a call, made above every retry of it in the package.
func (f Fixer) AddKey(s *model.Site, a *model.Attempt) (*change.Fix, *reason.Reason) {
	outer, b := f.outermost(s, a)
	if b.AnyMethod {
		return nil, sharedClient(outer.Node)
	}
	if outer.KeepsConnection() {
		return nil, reason.New(reason.SideEffect, outer.Node, "one key would cover a whole outage, and a server may replay its first refusal for as long; take the write out of the connect loop")
	}
	return f.tryRetry(change.Key, outer, b, "the retry has no way to pass a key to the request",
		retry.keyAboveRetry, retry.keySharedRequest,
		func(r retry) {
			r.unsplit = true
			r.keyEachRequest()
		},
		func(r retry) {
			if r.keyInContext(); outer != s && r.Holds(s.Node) {
				r.retry(s, a).markContext() // for its other callers
			}
		},
		retry.keyEachRequest,
		func(r retry) { r.whereWritten().keyEachRequest() })
}

func sharedClient(at ast.Node) *reason.Reason {
	return reason.New(reason.SharedClient, at, "a key made in a shared client could differ for each of a caller's own attempts")
}

// outermost returns the last retry in the package that lies around an attempt, with that attempt as it sees it.
func (f Fixer) outermost(s *model.Site, a *model.Attempt) (*model.Site, *model.Attempt) {
	for _, t := range f.census().retries[a.Innermost()] {
		for _, b := range t.Attempts {
			extra := len(b.Path) - len(a.Path)
			if t == s || t.Supervisor || len(a.Path) == 0 || extra < 0 || !slices.Equal(b.Path[extra:], a.Path) {
				continue
			}
			isInner := func(l model.Layer) bool { return l.Node == s.Node || l.Node == s.Written }
			encloses := t.Node != s.Node && source.Within(s.Node, t.Node)
			if encloses || extra > 0 && (t.Written != s.Node || slices.ContainsFunc(b.Inner, isInner)) {
				return f.outermost(t, b)
			}
		}
	}
	return s, a
}

// keyAboveRetry sets the key on a request that is then handed to whatever repeats it.
func (r retry) keyAboveRetry() {
	if i := slices.IndexFunc(r.above, r.takesHeaders); i >= 0 && r.Holds(r.above[i]) && r.choosesMethod(r.above[i]) {
		r.setNewKey(r.above[i])
	}
}

func (e editor) takesHeaders(call *ast.CallExpr) bool {
	return e.request(call) != nil || e.isPost(call)
}

// choosesMethod reports whether the method is chosen by the function of n, one that it calls, or its only caller.
// Otherwise it is a shared client, whose callers may have retries of their own, and the fix is refused.
func (r retry) choosesMethod(n ast.Node) bool {
	decl, _ := r.Decl(n).(*ast.FuncDecl)
	private := decl != nil && !decl.Name.IsExported() && r.Occurrences(decl.Name.Name) == 2
	chosen := r.attempt.MethodExpr != nil && source.Within(r.attempt.MethodExpr, r.Decl(n)) ||
		r.attempt.OwnsMethod && (private || source.Within(r.site.Node, r.Decl(n)))
	if chosen = chosen && !r.postsAnywhere(decl); !chosen {
		r.Refuse(sharedClient(n))
	}
	return chosen
}

// manyCallers is the number of callers from which a function that is given its URL is a client of a whole API.
const manyCallers = 5

func (r retry) postsAnywhere(decl *ast.FuncDecl) bool {
	return decl != nil && r.attempt.Endpoint == "" && len(r.Callers(r.Func(decl))) >= manyCallers
}

// keySharedRequest sets the key, ahead of the first attempt, on the request that all attempts send.
func (r retry) keySharedRequest() {
	if r.start == nil || r.request(r.path[0]) == nil {
		return
	}
	req := r.original(r.request(r.path[0]))
	if v := r.Var(req); r.outlives(v) && !r.isRebuilt(v) && r.Visible(r.start.Pos(), v) && r.renewals() == nil && r.choosesMethod(r.start) {
		r.Lead(onceLane, r.start, r.set(r.construction(req), r.Text(req), r.newKey(r.start)))
	}
}

// isRebuilt reports whether an attempt puts another request in req, other than a copy of it.
func (r retry) isRebuilt(req *types.Var) bool {
	return slices.ContainsFunc(r.assignments(req), func(id *ast.Ident) bool {
		value := r.valueOf(id)
		return source.Within(id, r.region) && value != nil && r.derivedFrom(value) == nil
	})
}

// keyEachRequest makes a key ahead of the first attempt, and sets it on the request of each.
func (r retry) keyEachRequest() {
	i := slices.IndexFunc(r.path, r.takesHeaders)
	if r.once() == nil || i < 0 || !r.choosesMethod(r.once()) || r.sendsMany(r.path[:i+1]) {
		return
	}
	name, optional := r.thread(r.declareKey(nil), `""`, r.path[:i], r.path[i])
	key := name

	// Different writes of one attempt must not be taken for repeats of each other.
	var writes []*ast.CallExpr
	for _, a := range r.site.Attempts {
		if isWrite(a.Method) && !slices.Contains(writes, a.Innermost()) {
			writes = append(writes, a.Innermost())
		}
	}
	if n := slices.Index(writes, r.attempt.Innermost()); n > 0 {
		key += "+" + strconv.Quote("-"+strconv.Itoa(n+1))
	}
	sender, _ := r.inFileOf(r.path[i]) // sendsMany has tried that
	sender.beforeSending(r.path[i], func(built ast.Expr, req string) string {
		if optional {
			return source.Block("if "+name+` != ""`, sender.set(built, req, key))
		}
		return sender.set(built, req, key)
	})
}

// sendsMany reports whether one attempt may make some calls for each of many items.
func (r retry) sendsMany(calls []*ast.CallExpr) bool {
	return slices.ContainsFunc(calls, func(call *ast.CallExpr) bool {
		e, ok := r.inFileOf(call)
		return !ok || slices.ContainsFunc(slices.Collect(e.Enclosing(call)), func(n ast.Node) bool {
			isRetry := slices.ContainsFunc(r.Model.SitesIn(n), func(s *model.Site) bool { return s.Node == n })
			return isLoop(n) && !isRetry && !source.Within(r.node, n)
		})
	})
}

// newKey spells a random key, for the place of n.
func (e editor) newKey(n ast.Node) string {
	const uuid = "github.com/google/uuid"
	if e.Imports(uuid) {
		return e.At(n.Pos()).Call(uuid+".New") + ".String()"
	} else if e.AtLeast("go1.24") {
		return e.At(n.Pos()).Call("crypto/rand.Text")
	}
	return e.helper(n, "NewKey")
}

// declareKey returns the name of a key that is made ahead of the retry: from the author's expression, or at random if that is nil.
func (r retry) declareKey(made ast.Expr) string {
	value := r.newKey(r.once())
	if made != nil {
		if value = r.Block(made); !r.Movable(made, r.once().Pos()) {
			r.Abandon()
		}
	}
	if decl := r.recursion(); decl != nil {
		return r.keyRecursion(decl, value)
	}
	key := r.numbered(r.start, r.rank(r.start), "key", "idempotencyKey")
	r.Lead(onceLane, r.start, key+" := "+value)
	for _, last := range r.renewals() {
		if source.IsBranch(last, token.CONTINUE) {
			r.Lead(keyLane, last, key+" = "+value)
		} else {
			r.Trail(last, key+" = "+value)
		}
	}
	return key
}

// renewals returns the statements with which a loop goes on to its next write, as a poll or a
// pagination does. It refuses the fix if a failure takes the same way.
func (r retry) renewals() (ends []ast.Stmt) {
	var body *ast.BlockStmt
	switch loop := r.node.(type) {
	case *ast.ForStmt:
		body = loop.Body
	case *ast.RangeStmt:
		body = loop.Body
	default:
		return nil
	}
	for stmt := range source.All[ast.Stmt](body) {
		var states []model.State
		if source.IsBranch(stmt, token.CONTINUE) {
			states = r.site.StatesBefore(stmt)
		} else if stmt != body && stmt == body.List[len(body.List)-1] {
			states = r.site.StatesAfter(stmt)
		}
		var successes outcome.Set
		failed := false
		for _, state := range states {
			if state.Repeats && !state.Later && state.Attempt == r.attempt {
				failed = failed || state.Outcomes.Meets(r.attempt.MayRepeat)
				if len(state.Errors) == 0 {
					successes = successes.Union(state.Outcomes.Intersect(outcome.Success))
				}
			}
		}
		// Beside failures, some successes are only statuses that the author did not expect.
		// A loop that counts its attempts is taken to end on a success.
		switch {
		case !failed && successes.Meets(outcome.Of(200, 201)):
			ends = append(ends, stmt)
		case successes == outcome.Success && r.site.Bound.Limit != model.Capped:
			r.Refuse(reason.New(reason.TangledRetry, stmt, "the next write and the next attempt begin in the same place, so no key could tell them apart"))
		}
	}
	return ends
}
