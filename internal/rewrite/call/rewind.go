package call

import (
	"go/ast"
	"slices"
	"strconv"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/rewrite/source"
)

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
		r.setsBody(shared, r.region) || !r.Movable(shared, r.once().Pos()) || !r.Movable(send, stmt.Pos()) {
		return
	}
	// A transport may still be reading the last attempt's request, so each has its own.
	name, clone := r.Text(send), ""
	if send == shared {
		clone = name + " = " + name + ".Clone(" + name + ".Context())\n"
	}
	if built, ok := r.construction(shared).(*ast.CallExpr); ok && r.buildsRequest(built) && !r.setsBody(shared, r.Syntax) {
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
func (e editor) setsBody(req ast.Expr, in analysis.Range) bool {
	return slices.ContainsFunc(e.Uses(e.Syntax, e.Var(req)), func(id *ast.Ident) bool {
		field, ok := e.Parent(id).(*ast.SelectorExpr)
		return ok && source.Within(id, in) && field.Sel.Name == "Body" && e.isAssigned(field)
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
