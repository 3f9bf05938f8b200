package call

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// RebuildBody gives each attempt the whole body.
func (f Fixer) RebuildBody(s *model.Site, a *model.Attempt) []analysis.TextEdit {
	plans := []func(retry){retry.moveReader, retry.renewReader, retry.rewindRequest}
	for _, plan := range plans {
		plans = append(plans, func(r retry) { plan(r.inLocalFunction()) }, func(r retry) { plan(r.whereWritten()) })
	}
	return f.tryRetry(s, a, plans...)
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
	if decl, ok := r.node.(*ast.FuncDecl); ok {
		if r.recursiveCalls() == nil {
			return nil
		}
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
	stmt := r.step(use)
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
	return isCall && !slices.ContainsFunc(e.variables(x), func(v *types.Var) bool {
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
	use, stmt := uses[0], r.step(uses[0])
	t := r.Info.TypeOf(use)
	if len(uses) == 1 && stmt != nil && r.isMadeHere(use) && (source.Is(t, "*bytes.Reader") || source.Is(t, "*strings.Reader")) {
		s := r.At(stmt.Pos())
		r.Lead(bodyLane, stmt, block("if _, err := "+r.Text(use)+".Seek(0, "+s.Ref("io.SeekStart")+"); err != nil", r.fail(stmt, "err")))
		return
	}
	fresh, content := r.freshReader(use)

	for _, use := range uses {
		// The fix that adds a key rewrites the arguments of a Post, so those are left alone.
		call := r.Parent(use).(*ast.CallExpr)
		if r.isPost(call) && r.renewVariable(use, fresh, content) {
			continue
		}
		switch param := r.readerParameter(use); {
		case param.NumMethods() == 1, param.NumMethods() == 2 && source.Member(param, "Seek") != nil:
			r.Replace(use, fresh)
		case param.NumMethods() == 2 && source.Member(param, "Close") != nil:
			r.Replace(use, r.nopCloser(use, fresh))
		default:
			r.Abandon()
		}
	}
}

// renewVariable makes the name of a spent reader mean a fresh one, if it can.
func (r retry) renewVariable(use ast.Expr, fresh, content string) bool {
	stmt, v := r.step(use), r.root(use)
	if stmt == nil {
		return false
	}
	shadows := len(r.Uses(r.Parent(r.Stmt(stmt)), v)) == 1 && r.scopeOf(stmt).Lookup(v.Name()) == nil
	switch {
	case r.Var(use) != nil && source.Is(v.Type(), "io.Reader") && v.Kind() != types.PackageVar:
		r.Lead(bodyLane, stmt, v.Name()+" = "+fresh)
	case r.Var(use) != nil && shadows:
		r.Lead(bodyLane, stmt, v.Name()+" := "+fresh)
	case source.Is(v.Type(), "bytes.Buffer") && shadows:
		r.Lead(bodyLane, stmt, v.Name()+" := *"+r.At(stmt.Pos()).Call("bytes.NewBuffer", content))
	default:
		return false
	}
	return true
}

// freshReader spells a new reader of what is left in another, and the bytes that it reads, which it prepares if need be.
func (r retry) freshReader(reader ast.Expr) (fresh, content string) {
	s, text := r.At(r.path[0].Pos()), r.Text(reader)
	if source.Is(r.Info.TypeOf(reader), "*bytes.Buffer") && r.canStayFull(reader) {
		content = r.Text(withoutAddress(reader)) + ".Bytes()"
		return s.Call("bytes.NewReader", content), content
	}
	if opened := r.definition(reader); opened != nil && r.Callee(opened) == "os.Open" && r.isMadeHere(reader) {
		return r.section(reader), ""
	}

	start := r.once()
	refilled := slices.ContainsFunc(r.otherUses(reader), func(use ast.Expr) bool {
		_, compared := r.Parent(use).(*ast.BinaryExpr)
		return source.Within(use, r.region) && !compared
	})
	if refilled || !r.Movable(reader, start.Pos()) {
		r.Abandon()
	}
	rank := 0
	if r.start != nil {
		rank = r.rank(r.start)
	}
	payload := r.numbered(start, rank, "payload", "bodyBytes")
	read := r.At(start.Pos()).Call(r.ioFunc("ReadAll"), text)
	var closing string
	if source.Member(r.Info.TypeOf(reader), "Close") != nil {
		closing = "\n" + text + ".Close()" // as sending it did
	}
	if r.mayBeNil(reader) {
		r.Lead(bodyLane, start, "var "+payload+" []byte\n"+
			block("if "+text+" != nil", "var err error\n"+payload+", err = "+read+closing+"\n"+r.check(start, "err")))
	} else {
		err := r.errName(start, "bodyErr")
		r.Lead(bodyLane, start, payload+", "+err+" := "+read+closing+"\n"+r.check(start, err))
	}
	return s.Call("bytes.NewReader", payload), payload
}

// mayBeNil reports whether a reader can be the nil that stands for no body.
func (e editor) mayBeNil(reader ast.Expr) bool {
	_, made := e.definition(reader).(*ast.CallExpr)
	return !made && types.IsInterface(e.Info.TypeOf(reader))
}

// section spells a reader of a whole file, which unlike the file is not closed by being sent.
func (r retry) section(file ast.Expr) string {
	s, name, closed := r.At(r.path[0].Pos()), r.Text(file), false
	var size string
	for _, id := range r.Uses(r.Syntax, r.Var(file)) {
		switch call := callOn(r.File, id); {
		case call == nil:
		case source.CalleeName(call).Name == "Close":
			closed = true
		case source.CalleeName(call).Name == "Stat" && len(r.targetsOf(call)) > 0:
			if info := r.targetsOf(call)[0]; r.definition(info) == call && r.Visible(r.start.Pos(), r.Var(info)) && r.Visible(r.path[0].Pos(), r.Var(info)) {
				size = r.Text(info) + ".Size()"
			}
		}
	}
	if !closed {
		r.Lead(bodyLane, r.start, "defer "+name+".Close()")
	}
	if size == "" {
		size = s.Ref("math.MaxInt64")
	}
	return s.Call("io.NewSectionReader", name, "0", size)
}

func (e editor) ioFunc(name string) string {
	if e.AtLeast("go1.16") {
		return "io." + name
	}
	return "io/ioutil." + name
}

func (e editor) nopCloser(at ast.Node, reader string) string {
	return e.At(at.Pos()).Call(e.ioFunc("NopCloser"), reader)
}
