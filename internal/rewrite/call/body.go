package call

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/paths"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// RebuildBody gives each attempt the whole body.
func (f Fixer) RebuildBody(s *model.Site, a *model.Attempt) []analysis.TextEdit {
	return f.tryRetry(s, a, retry.moveReader, retry.renewReader, retry.rewindRequest)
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

func isReader(t types.Type) bool {
	read, ok := paths.Member(t, "Read").(*types.Func)
	return ok && read.Signature().Params().Len() == 1 && read.Signature().Results().Len() == 2
}

// readers returns the places where an attempt hands on a reader that all attempts share.
func (r retry) readers() (uses []ast.Expr) {
	if r.node == nil {
		return nil
	}
	for x := range source.All[ast.Expr](r.Func(r.path[0]).Body) {
		if !source.Within(x, r.region) || !r.outlives(r.root(x)) || r.Info.TypeOf(x) == nil || !isReader(r.Info.TypeOf(x)) || !r.isHandedOn(x) {
			continue
		}
		if x.Pos() < r.path[0].End() && !r.assignedIn(r.root(x), source.Span(r.region.Pos(), x.Pos())) && len(uses) == 0 ||
			len(uses) > 0 && r.Text(x) == r.Text(uses[0]) {
			uses = append(uses, x)
		}
	}
	return uses
}

// isHandedOn reports whether x is passed as an interface that only reads, and perhaps closes.
func (e editor) isHandedOn(x ast.Expr) bool {
	call, ok := e.Parent(x).(*ast.CallExpr)
	if !ok {
		return false
	}
	signature, ok := e.Info.TypeOf(call.Fun).(*types.Signature)
	i := slices.Index(call.Args, x)
	if !ok || i < 0 || i >= signature.Params().Len() {
		return false
	}
	_, isInterface := signature.Params().At(i).Type().Underlying().(*types.Interface)
	return isInterface && (isReader(signature.Params().At(i).Type()) || e.declaration(call) != nil)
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
	fresh := r.freshReader(use)

	for _, use := range uses {
		// The fix that adds a key rewrites the arguments of a Post, so those are left alone.
		call := r.Parent(use).(*ast.CallExpr)
		if r.isPost(call) && r.renewVariable(use, fresh) {
			continue
		}
		param := r.Info.TypeOf(call.Fun).(*types.Signature).Params().At(slices.Index(call.Args, use)).Type()
		switch iface := param.Underlying().(*types.Interface); {
		case iface.NumMethods() <= 1:
			r.Replace(use, fresh)
		case iface.NumMethods() == 2 && paths.Member(param, "Close") != nil:
			r.Replace(use, r.nopCloser(use, fresh))
		case iface.NumMethods() == 2 && paths.Member(param, "Seek") != nil:
			r.Replace(use, fresh)
		default:
			r.Abandon()
		}
	}
}

// renewVariable makes the name of a spent reader mean a fresh one, if it can.
func (r retry) renewVariable(use ast.Expr, fresh string) bool {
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
		r.Lead(bodyLane, stmt, v.Name()+" := *"+r.At(stmt.Pos()).Call("bytes.NewBuffer", v.Name()+".Bytes()"))
	default:
		return false
	}
	return true
}

// isMadeHere reports whether the reader is a local variable that nothing has read before the retry.
func (r retry) isMadeHere(reader ast.Expr) bool {
	if _, ok := r.definition(reader).(*ast.CallExpr); !ok {
		return false
	}
	return !slices.ContainsFunc(r.Uses(r.Syntax, r.Var(reader)), func(id *ast.Ident) bool {
		if id == reader || id.Pos() >= r.region.Pos() {
			return false
		}
		call := callOn(r.File, id)
		if call == nil {
			parent, _ := r.Parent(id).(*ast.CallExpr)
			return parent == nil || !r.buildsRequest(parent)
		}
		return !slices.Contains([]string{"Close", "Stat", "Name", "Len", "Size"}, source.CalleeName(call).Name)
	})
}

// freshReader spells a new reader of what is left in another, and prepares the bytes for it if need be.
func (r retry) freshReader(reader ast.Expr) string {
	s, text := r.At(r.path[0].Pos()), r.Text(reader)
	if source.Is(r.Info.TypeOf(reader), "*bytes.Buffer") {
		if address, ok := reader.(*ast.UnaryExpr); ok {
			text = r.Text(address.X)
		}
		return s.Call("bytes.NewReader", text+".Bytes()")
	}
	if opened := r.definition(reader); opened != nil && r.Callee(opened) == "os.Open" && r.isMadeHere(reader) {
		return r.section(reader)
	}

	start := r.once()
	if !r.Movable(reader, start.Pos()) {
		r.Abandon()
	}
	rank := 0
	if r.start != nil {
		rank = r.rank(r.start)
	}
	payload := r.numbered(start, rank, "payload", "bodyBytes")
	read := r.At(start.Pos()).Call(r.ioFunc("ReadAll"), text)
	var closing string
	if paths.Member(r.Info.TypeOf(reader), "Close") != nil {
		closing = "\n" + text + ".Close()" // as sending it did
	}
	if r.mayBeNil(reader) {
		r.Lead(bodyLane, start, "var "+payload+" []byte\n"+
			block("if "+text+" != nil", "var err error\n"+payload+", err = "+read+closing+"\n"+r.check(start, "err")))
	} else {
		err := r.errName(start, "bodyErr")
		r.Lead(bodyLane, start, payload+", "+err+" := "+read+closing+"\n"+r.check(start, err))
	}
	return s.Call("bytes.NewReader", payload)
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

// rewindRequest gives a request that all attempts share a new body for each.
func (r retry) rewindRequest() {
	if r.node == nil || r.once() == nil {
		return
	}
	send := r.request(r.path[0])
	if send == nil {
		return
	}
	shared, stmt := r.original(send), r.step(r.path[0])
	if stmt == nil || !r.outlives(r.root(shared)) || !source.Is(r.Info.TypeOf(shared), "*net/http.Request") ||
		!r.Movable(shared, r.once().Pos()) || !r.Movable(send, stmt.Pos()) {
		return
	}
	// A transport may still be reading the last attempt's request, so each has its own.
	name, clone := r.Text(send), ""
	if send == shared {
		clone = name + " = " + name + ".Clone(" + name + ".Context())\n"
	}
	if built, ok := r.construction(shared).(*ast.CallExpr); ok && r.buildsRequest(built) && !r.setsBody(shared) {
		body := built.Args[len(built.Args)-1]
		switch t := r.Info.TypeOf(body); {
		case source.Is(t, "*bytes.Buffer"), source.Is(t, "*bytes.Reader"), source.Is(t, "*strings.Reader"):
			r.Lead(bodyLane, stmt, clone+name+".Body, _ = "+name+".GetBody() // cannot fail for a body in memory")
			return
		case r.definition(body) != nil && r.Callee(r.definition(body)) == "os.Open" && r.isMadeHere(body) && r.Movable(body, stmt.Pos()):
			r.Lead(bodyLane, stmt, clone+name+".Body = "+r.nopCloser(stmt, r.section(body)))
			return
		}
	}
	rewind := clone + "var err error\n" + block("if "+name+".Body, err = "+name+".GetBody(); err != nil", r.fail(stmt, "err"))
	r.Lead(bodyLane, r.once(), r.ensureGetBody(shared))
	if calls := r.recursiveCalls(); calls != nil {
		for _, call := range calls {
			if again := r.step(call); again != nil && r.Movable(shared, again.Pos()) && send == shared {
				r.Lead(bodyLane, again, block("if "+name+".GetBody != nil", rewind))
			} else {
				r.Abandon()
			}
		}
		return
	}
	// The first attempt sends the body as it came, which closes it.
	if counter, first := r.counter(r.node); counter != nil && r.Visible(stmt.Pos(), counter) {
		r.Lead(bodyLane, stmt, block("if "+counter.Name()+" > "+strconv.FormatInt(first, 10)+" && "+name+".GetBody != nil", rewind))
		return
	}
	sent := r.numbered(r.start, r.rank(r.start), "sent", "bodySent")
	r.Lead(bodyLane, r.start, sent+" := false")
	r.Lead(bodyLane, stmt, block("if "+sent+" && "+name+".GetBody != nil", rewind)+"\n"+sent+" = true")
}

// setsBody reports whether the code gives a request another body than the one that it was built with.
func (e editor) setsBody(req ast.Expr) bool {
	return slices.ContainsFunc(e.Uses(e.Syntax, e.Var(req)), func(id *ast.Ident) bool {
		field, ok := e.Parent(id).(*ast.SelectorExpr)
		return ok && field.Sel.Name == "Body" && e.isAssigned(field)
	})
}

// ensureGetBody spells the statement that keeps a copy of a body which its request cannot make again.
func (r retry) ensureGetBody(req ast.Expr) string {
	start := r.once()
	s, name, payload := r.At(start.Pos()), r.Text(req), r.Fresh(start, "payload", "bodyBytes")
	fresh := r.nopCloser(start, s.Call("bytes.NewReader", payload))
	code := payload + ", err := " + s.Call(r.ioFunc("ReadAll"), name+".Body") + "\n" +
		name + ".Body.Close()\n" +
		r.check(start, "err") + "\n"
	if r.construction(req) == nil {
		code += name + " = " + name + ".Clone(" + name + ".Context())\n"
	}
	code += name + ".Body = " + fresh + "\n" +
		name + ".GetBody = func() (" + s.Ref("io.ReadCloser") + ", error) { return " + fresh + ", nil }"
	return block("if "+name+".Body != nil && "+name+".Body != "+s.Ref("net/http.NoBody")+" && "+name+".GetBody == nil", code)
}
