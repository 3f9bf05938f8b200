package call

import (
	"go/ast"
	"go/types"
	"slices"
	"strconv"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/outcome"
	"github.com/retryvet/retryvet/internal/rewrite/paths"
	"github.com/retryvet/retryvet/internal/rewrite/source"
	"github.com/retryvet/retryvet/internal/rewrite/spell"
)

const keyHeader = "Idempotency-Key"

// AddKey sends one random key with all attempts of a call.
func (f Fixer) AddKey(s *model.Site, a *model.Attempt) []analysis.TextEdit {
	if lit := factory(s, a); lit != nil {
		return f.tryRetry(s, a, inFactory(lit, retry.keyBuiltRequest))
	}
	return f.tryRetry(s, a, retry.keyAboveRetry, retry.keySharedRequest,
		func(r retry) { r.keyEachRequest(keyHeader) },
		func(r retry) { r.keyAsArgument(model.Key{Name: keyHeader}) },
		func(r retry) { r.keyInAnyFile(keyHeader) },
		func(r retry) { r.whereWritten().keySharedRequest() },
		func(r retry) { r.whereWritten().keyInAnyFile(keyHeader) },
	)
}

// keyAboveRetry sets the key on a request that is then handed to whatever repeats it.
func (r retry) keyAboveRetry() {
	if i := slices.IndexFunc(r.above, r.takesHeaders); i >= 0 && r.Holds(r.above[i]) {
		r.setHeader(r.above[i], keyHeader, "", false)
	}
}

func (e editor) takesHeaders(call *ast.CallExpr) bool {
	return e.request(call) != nil || e.isPost(call)
}

// keySharedRequest sets the key, ahead of the first attempt, on the request that all attempts send.
func (r retry) keySharedRequest() {
	if r.node == nil || r.request(r.path[0]) == nil {
		return
	}
	req, start := r.original(r.request(r.path[0])), r.start
	if r.recursiveCalls() != nil {
		start = r.node.(*ast.FuncDecl).Body.List[0]
	}
	if v := r.Var(req); start != nil && r.outlives(v) && !r.isRebuilt(v) && r.Visible(start.Pos(), v) && r.successes() == nil {
		r.Lead(onceLane, start, r.header(start, req, keyHeader, "", false))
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
func (r retry) keyEachRequest(header string) {
	if i := slices.IndexFunc(r.path, r.takesHeaders); i >= 0 && r.Holds(r.path[i]) {
		r.keyInAnyFile(header)
	}
}

// keyInAnyFile is keyEachRequest for a request that is sent in any file that the fix may edit.
func (r retry) keyInAnyFile(header string) {
	i := slices.IndexFunc(r.path, r.takesHeaders)
	if r.node == nil || i < 0 {
		return
	}
	sender, ok := r.inFileOf(r.path[i])
	if !ok {
		return
	}
	key := r.declareKey(nil)
	key, optional := r.thread(key, `""`, r.path[:i], r.path[i])

	// Different writes of one attempt must not be taken for repeats of each other.
	var writes []*ast.CallExpr
	for _, a := range r.site.Attempts {
		if isWrite(a.Method) && !slices.Contains(writes, a.Innermost()) {
			writes = append(writes, a.Innermost())
		}
	}
	value := key
	if n := slices.Index(writes, r.attempt.Innermost()); n > 0 {
		value += "+" + strconv.Quote("-"+strconv.Itoa(n+1))
	}
	r.editor = sender
	r.setHeader(r.path[i], header, value, optional)
}

// newKey spells a random key, for the place before stmt.
func (e editor) newKey(stmt ast.Stmt) string {
	return spell.New(e.Patch, e.Model, e.Settings).RandomKey(e.At(stmt.Pos()))
}

// declareKey returns the name, for the code of an attempt, of a key that is
// made once: from the author's expression, or at random if that is nil.
func (r retry) declareKey(made ast.Expr) string {
	decl, named := r.node.(*ast.FuncDecl)
	place := r.start
	if r.recursiveCalls() != nil {
		place = decl.Body.List[0]
	}
	if place == nil || made != nil && !r.Movable(made, place.Pos()) {
		r.Abandon()
		return ""
	}
	value, t := "", "string"
	if made != nil {
		value, t = r.Block(made), r.At(place.Pos()).Type(types.Default(r.Info.TypeOf(made)))
	} else {
		value = r.newKey(place)
	}
	if calls := r.recursiveCalls(); calls != nil {
		key := r.keyParameter(decl)
		r.Split(decl, source.KeySlot, key+" "+t, value, calls...)
		for _, call := range calls {
			r.AddArgs(call, source.KeySlot, key)
		}
		return key
	}
	key := r.numbered(place, r.rank(r.start), "key", "idempotencyKey")
	r.Lead(onceLane, place, key+" := "+value)
	for _, place := range r.successes() {
		r.put(keyLane, place, key+" = "+value) // what follows is another write
	}
	if named {
		return r.bind(decl, key, t)
	}
	return key
}

func (e editor) keyParameter(decl *ast.FuncDecl) string {
	return e.Fresh(decl.Body, "key", "idempotencyKey")
}

// successes returns the places after which a loop goes on to its next piece of
// work, as a poll or a pagination does. It abandons the fix if they cannot be told.
func (r retry) successes() []paths.Place {
	if _, loops := r.node.(ast.Stmt); !loops {
		return nil
	}
	chain := r.attempt.Path[len(r.above):]
	graph := r.walk(chain)
	if graph == nil { // the callee has too many paths, and its results tell enough
		graph = r.walk(chain[:1])
	}
	if graph == nil {
		r.Abandon()
		return nil
	}
	succeeded := func(s *paths.Step) bool { return s.Entry != nil && !s.Failed }
	if !graph.Any(func(s *paths.Step) bool {
		return succeeded(s) && s.Repeats && s.Rounded && source.Within(s.Place.Node, r.region)
	}) {
		return nil
	}
	if graph.Any(func(s *paths.Step) bool {
		return succeeded(s) && s.Repeats && s.Outcome.Status >= 400 && r.attempt.MayRepeat.Meets(outcome.Of(s.Outcome.Status))
	}) {
		// The test of the status cannot be decided. A loop that counts its attempts is taken to end on a success.
		if r.site.Bound.Limit != model.Capped {
			r.Abandon()
		}
		return nil
	}
	places := graph.Places()
	slices.Reverse(places) // as late as possible, when nothing else can fail
	cover := graph.Cover(succeeded).Offer(places, func(p paths.Place) bool {
		failureRepeats := slices.ContainsFunc(graph.At(p), func(s *paths.Step) bool { return !succeeded(s) && s.Repeats })
		return p.At != paths.Else && p.Pos() > r.path[0].End() && p.Pos() <= r.region.End() && !failureRepeats
	})
	if !cover.Complete() {
		r.Abandon()
	}
	return cover.Places
}
