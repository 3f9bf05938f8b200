package model

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
)

// A library's function that repeats whatever request it is given is as good as a transport:
// its callers are out of sight, so it answers for their bodies and their writes.

// openGateway gives such a retry the faults that some request would have, unless a caller in the package shows them.
func (m *Model) openGateway(s *Site, a *Attempt) {
	fn := m.holder(s.Node)
	if !s.OwnsAttempts || s.Transport || !a.resentIfAny && a.writesIfAny.Empty() || !m.takesAnyRequest(fn, nil) {
		return
	}
	shown := func(has func(*Attempt) bool) bool {
		return slices.ContainsFunc(m.sites, func(t *Site) bool { return t.Written == s.Node && slices.ContainsFunc(t.Attempts, has) })
	}
	refs, _ := m.references(fn)
	bodies, keys := m.requestHabits()
	if a.resentIfAny && (bodies || len(refs) == 0) && !shown(func(b *Attempt) bool { return b.Resent }) {
		a.Resent, s.Transport = true, true
	}
	if !a.writesIfAny.Empty() && bodies && !keys && !shown(func(b *Attempt) bool { return !b.Writes.Empty() }) {
		a.Writes, a.AnyMethod, s.Transport = a.writesIfAny, true, true
	}
}

// takesAnyRequest reports whether other modules can hand a function a request or a method, directly or through others that take one.
func (m *Model) takesAnyRequest(fn *function, seen []*function) bool {
	if fn == nil || slices.Contains(seen, fn) {
		return false
	}
	decl, ok := fn.Node.(*ast.FuncDecl)
	isRequest := func(v *types.Var) bool {
		return v.Type().String() == "*net/http.Request" || isText(v) && catalog.NamesMethod(v.Name())
	}
	if !ok || !m.takes(decl, isRequest) || m.EntryKind(decl).Serves() {
		return false
	}
	refs, _ := m.references(fn)
	return decl.Name.IsExported() && IsLibrary(m.info.Defs[decl.Name].Pkg()) || slices.ContainsFunc(refs, func(ref reference) bool { return m.takesAnyRequest(ref.in, append(seen, fn)) })
}

// requestHabits reports whether the package deals with the bodies of requests, and with idempotency keys.
func (m *Model) requestHabits() (bodies, keys bool) {
	for _, fn := range m.functions {
		if fn.Test {
			continue
		}
		for n := range ast.Preorder(fn.Node) {
			switch n := n.(type) {
			case *ast.CallExpr:
				bodies = bodies || m.givesBody(n)
			case *ast.Ident:
				bodies, keys = bodies || n.Name == "GetBody", keys || catalog.IsKey(n.Name)
			case *ast.BasicLit:
				keys = keys || catalog.IsKey(n.Value)
			}
		}
	}
	return bodies, keys
}
