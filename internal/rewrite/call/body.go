package call

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/reason"
	"github.com/retryvet/retryvet/internal/rewrite/change"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// RebuildBody gives each attempt the whole body.
func (f Fixer) RebuildBody(s *model.Site, a *model.Attempt) (*change.Fix, *reason.Reason) {
	plans := []func(retry){retry.moveReader, retry.renewReader, retry.regainBody, retry.rewindRequest}
	for _, plan := range plans {
		plans = append(plans, func(r retry) { plan(r.inLocalFunction()) }, func(r retry) { plan(r.whereWritten()) })
	}
	return f.tryRetry(change.Body, s, a, "the request is repeated in code that this fix cannot edit, or its body has other uses", plans...)
}

// inLocalFunction returns the retry of the function literal, declared ahead of it, that an attempt calls.
func (r retry) inLocalFunction() retry {
	if r.node == nil {
		return r
	}
	literal, ok := r.definition(r.path[0].Fun).(*ast.FuncLit)
	if !ok {
		return r
	}
	r.closure = true
	r = r.in(literal)
	r.start = r.Stmt(literal)
	return r
}

// once returns the statement before which the body can be prepared for all attempts, or nil.
func (r retry) once() ast.Stmt {
	if decl := r.recursion(); decl != nil {
		return decl.Body.List[0] // again for each attempt, which is passed what the last one prepared
	}
	return r.start
}

// moveReader makes the reader where it is used, if that is all that its variable is for.
func (r retry) moveReader() {
	uses := r.readers()
	if len(uses) != 1 {
		return
	}
	use, made := uses[0], r.definition(uses[0])
	stmt := r.Step(use)
	if made == nil || stmt == nil || len(r.Uses(r.Syntax, r.Var(use))) > 1 || !r.isRepeatable(made) || !r.Movable(made, stmt.Pos()) {
		return
	}
	decl, ok := r.Parent(made).(*ast.AssignStmt)
	if !ok || len(decl.Lhs) > 1 || decl.Tok != token.DEFINE || r.Stmt(decl) != decl || r.scopeOf(stmt).Lookup(r.Var(use).Name()) != nil && r.scopeOf(stmt) != r.scopeOf(decl) {
		return
	}
	r.Lead(bodyLane, stmt, r.Cut(decl))
}

// isRepeatable reports whether x makes a reader of the same bytes whenever it is evaluated after its own place.
func (e editor) isRepeatable(x ast.Expr) bool {
	for n := range ast.Preorder(x) {
		switch n := n.(type) {
		case *ast.UnaryExpr, *ast.FuncLit:
			return false
		case *ast.CallExpr:
			if !e.Info.Types[n.Fun].IsType() && !slices.Contains(pureMakers, e.Callee(n)) {
				return false
			}
		}
	}
	_, isCall := x.(*ast.CallExpr)
	return isCall && !slices.ContainsFunc(e.Variables(x), func(v *types.Var) bool {
		return e.assignedIn(v, source.Span(x.End(), e.Func(x).Body.End()))
	})
}

var pureMakers = []string{
	"bytes.NewReader", "bytes.NewBuffer", "bytes.NewBufferString", "strings.NewReader", "io.NopCloser", "io/ioutil.NopCloser",
	"(net/url.Values).Encode", "(*bytes.Buffer).Bytes", "(*bytes.Buffer).String", "(*strings.Builder).String", "fmt.Sprintf",
}

// renewReader hands each attempt a new reader of the same bytes.
func (r retry) renewReader() {
	uses := r.readers()
	if len(uses) == 0 || r.once() == nil {
		return
	}
	use, stmt := uses[0], r.Step(uses[0])
	t := r.Info.TypeOf(use)
	if len(uses) == 1 && stmt != nil && r.isMadeHere(use) && (source.Is(t, "*bytes.Reader") || source.Is(t, "*strings.Reader")) {
		r.Lead(bodyLane, stmt, "_, _ = "+r.Text(use)+".Seek(0, "+r.At(stmt.Pos()).Ref("io.SeekStart")+") // cannot fail in memory")
		return
	}
	fresh := r.freshReader(use)
	for _, use := range uses {
		// The fix that adds a key rewrites the arguments of a Post, so those are left alone.
		call := r.Parent(use).(*ast.CallExpr)
		if r.isPost(call) && r.renewVariable(use, fresh) {
			continue
		}
		switch param := r.readerParameter(use); {
		case param.NumMethods() == 1:
			r.Replace(use, fresh)
		case param.NumMethods() == 2 && source.Member(param, "Close") != nil:
			r.Replace(use, r.At(use.Pos()).Call(r.ioFunc("NopCloser"), fresh))
		default:
			r.Abandon()
		}
	}
}

// renewVariable makes the name of a spent reader mean a fresh one, if it can.
func (r retry) renewVariable(use ast.Expr, fresh string) bool {
	stmt, v := r.Step(use), r.Var(use)
	if stmt == nil || v == nil {
		return false
	}
	assigns := source.Is(v.Type(), "io.Reader") && v.Kind() != types.PackageVar
	shadows := len(r.Uses(r.Parent(r.Stmt(stmt)), v)) == 1 && r.scopeOf(stmt).Lookup(v.Name()) == nil
	if assigns {
		r.Lead(bodyLane, stmt, v.Name()+" = "+fresh)
	} else if shadows {
		r.Lead(bodyLane, stmt, v.Name()+" := "+fresh)
	}
	return assigns || shadows
}

// freshReader spells a new reader of what is left in another, which it prepares if need be.
func (r retry) freshReader(reader ast.Expr) string {
	if source.Is(r.Info.TypeOf(reader), "*bytes.Buffer") && r.canStayFull(reader) {
		return r.At(r.path[0].Pos()).Call("bytes.NewReader", r.Text(source.WithoutAddress(reader))+".Bytes()")
	}
	if opened := r.definition(reader); opened != nil && r.Callee(opened) == "os.Open" && r.isMadeHere(reader) && r.start != nil {
		return r.section(reader)
	}
	start := r.once()
	refilled := slices.ContainsFunc(r.otherUses(reader), func(use ast.Expr) bool {
		_, compared := r.Parent(use).(*ast.BinaryExpr)
		return source.Within(use, r.region) && !compared
	})
	if refilled || !r.Movable(reader, start.Pos()) {
		r.Abandon()
	}
	name := r.numbered(start, r.rank(start), "newBody")
	r.Lead(bodyLane, start, name+" := "+r.helper(start, "Replay", r.Text(reader)))
	return name + "()"
}

// section spells a reader of a whole file, which unlike the file is not closed by being sent.
func (r retry) section(file ast.Expr) string {
	s, name := r.At(r.path[0].Pos()), r.Text(file)
	if !slices.ContainsFunc(r.Uses(r.Syntax, r.Var(file)), func(id *ast.Ident) bool {
		call := callOn(r.File, id)
		return call != nil && source.CalleeName(call).Name == "Close"
	}) {
		r.Lead(bodyLane, r.start, "defer "+name+".Close()")
	}
	return s.Call("io.NewSectionReader", name, "0", s.Ref("math.MaxInt64"))
}

func (e editor) ioFunc(name string) string {
	if e.AtLeast("go1.16") {
		return "io." + name
	}
	return "io/ioutil." + name
}

// regainBody has a request make its body again, which needs no helper if the package builds every request from bytes.
func (r retry) regainBody() {
	if r.node == nil || r.site.Transport || !r.buildsFromBytes() {
		return
	}
	for _, call := range r.path {
		e, editable := r.inFileOf(call)
		if !editable || e.request(call) == nil || e.Step(call) == nil {
			continue
		}
		req := e.request(call)
		v, fn := e.root(req), e.Func(call)
		// A copy has a body of its own, and a request from another package may have any.
		if v == nil || e.original(req) != req || e.construction(req) != nil || v.Kind() == types.ParamVar && e.Callers(fn) == nil {
			return
		}
		if name := e.Text(req); source.Is(e.Info.TypeOf(req), "*net/http.Request") && e.Movable(req, e.Step(call).Pos()) {
			e.Lead(bodyLane, e.Step(call), source.Block("if "+name+".GetBody != nil", name+".Body, _ = "+name+".GetBody() // cannot fail for a body in memory"))
		}
		return
	}
}

// buildsFromBytes reports whether the package builds requests, and gives none a body that is not in memory.
func (f Fixer) buildsFromBytes() bool {
	type inMemory bool
	return bool(source.Shared(f.Pass, func() (all inMemory) {
		for _, file := range f.Pass.Files {
			for n := range ast.Preorder(file) {
				switch n := n.(type) {
				case *ast.CallExpr:
					if callee := typeutil.StaticCallee(f.Pass.TypesInfo, n); callee != nil && strings.HasPrefix(callee.FullName(), "net/http.NewRequest") {
						body := n.Args[len(n.Args)-1]
						if all = true; !f.holdsBytes(body) {
							return false
						}
					}
				case *ast.AssignStmt:
					if field, ok := n.Lhs[0].(*ast.SelectorExpr); ok && field.Sel.Name == "Body" && isRequest(f.Pass.TypesInfo.TypeOf(field.X)) {
						return false
					}
				}
			}
		}
		return all
	}))
}

// rewindRequest gives a request that all attempts share a new body for each.
func (r retry) rewindRequest() {
	if r.node == nil || r.request(r.path[0]) == nil {
		return
	}
	send := r.request(r.path[0])
	shared, stmt := r.original(send), r.Step(r.path[0])
	if send != shared {
		stmt = r.Step(r.definition(send)) // the copy must be made of the rewound request
	}
	v := r.root(shared)
	if stmt == nil || !source.Within(stmt, r.region) || !r.outlives(v) || v.Kind() == types.PackageVar ||
		!source.Is(r.Info.TypeOf(shared), "*net/http.Request") || !r.Movable(shared, stmt.Pos()) {
		return
	}
	name := r.Text(shared)
	code := name + " = " + r.helper(stmt, "Rewind", name)
	if built, ok := r.construction(shared).(*ast.CallExpr); ok && r.buildsRequest(built) && !r.setsBody(shared) {
		// A transport may still be reading the last attempt's request, so each has its own.
		clone := name + " = " + name + ".Clone(" + name + ".Context())\n"
		switch body := built.Args[len(built.Args)-1]; {
		case isInMemory(r.Info.TypeOf(body)):
			code = clone + name + ".Body, _ = " + name + ".GetBody() // cannot fail for a body in memory"
		case r.definition(body) != nil && r.Callee(r.definition(body)) == "os.Open" && r.isMadeHere(body) && r.start != nil && r.Movable(body, stmt.Pos()):
			code = clone + name + ".Body = " + r.At(stmt.Pos()).Call(r.ioFunc("NopCloser"), r.section(body))
		}
	}
	r.Lead(bodyLane, stmt, code)
}

// setsBody reports whether the code gives a request another body than the one that it was built with.
func (e editor) setsBody(req ast.Expr) bool {
	return slices.ContainsFunc(e.Uses(e.Syntax, e.Var(req)), func(id *ast.Ident) bool {
		field, ok := e.Parent(id).(*ast.SelectorExpr)
		return ok && field.Sel.Name == "Body" && isAssigned(e.File, field)
	})
}
