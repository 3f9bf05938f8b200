package model

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/outcome"
)

// The questions below tell a fault that can do harm from one that is only worth a note.

// AwaitsStart reports whether the retry is a readiness wait that a cap or a context ends,
// or that tells of each failure, so that whoever started the program sees what it waits for.
func (s *Site) AwaitsStart() bool {
	return !s.Supervisor && s.Readiness() && (s.Bound.Limit > Endless || s.paced() && !s.IsWired() && s.conduct().told)
}

// paced reports whether a wait follows each failure.
func (s *Site) paced() bool { return s.Delay.Immediate.Empty() && s.Bound.Skips.Empty() }

// Persists reports whether the retry is meant never to give up: it has nobody to tell of a failure, it
// pauses, and it either connects or can be stopped. Only its waits can then be at fault.
func (s *Site) Persists() bool {
	return s.Form != Requeue && s.paced() && s.LosesWork() && (s.connects || s.Bound.Limit == CancelOnly)
}

// burstAttempts is the highest cap under which attempts with no wait between them are no flood.
const burstAttempts = 4

// Floods reports whether the code shows harm in repeating at once: nothing keeps the attempts few,
// the author meant to wait, or an overloaded server gets them, from all over the program or in unknown number.
func (s *Site) Floods() bool {
	b, d := s.Bound, s.Delay
	if b.Limit != Capped || b.Attempts > burstAttempts || b.Many || d.Unitless || len(d.Waits) > 0 && !s.Failover() {
		return true
	}
	return d.Immediate.Meets(outcome.Of(429, 503, 8, 14)) && (b.Attempts == 0 || s.Shared())
}

// ConnectsWithCare reports whether a supervisor begins each round with a connect that is not seen to be repeated at once.
// What it repeats at once is then a session, and that takes a server which is up.
func (s *Site) ConnectsWithCare() bool {
	if !s.Supervisor || s.Bound.Limit == Capped || len(s.Attempts) < 2 {
		return false
	}
	first := s.Attempts[0]
	return first.Protocol == catalog.Connect && (len(first.Inner) > 0 || first.Repeats.Empty())
}

// Shared reports whether many operations go through the retry.
func (s *Site) Shared() bool { return s.Transport || s.Form == Client || s.servesSeveral() }

// herdAttempts is the highest cap under which the clients of one operation do not stay in step for long.
const herdAttempts = 10

// FormsHerd reports whether many clients can be in the retry at once, or for long.
func (s *Site) FormsHerd() bool {
	b := s.Bound
	lasts := s.Supervisor && s.Form != Requeue || b.Limit <= CancelOnly || b.Attempts > herdAttempts || b.Many
	connects := s.connects || slices.ContainsFunc(s.Attempts, func(a *Attempt) bool { return catalog.Connects(a.Name) })
	// Whoever sets both the count and a fixed wait has not asked for a backoff.
	configured := s.Configurable() && s.Delay.First == 0 && s.Delay.Grows == No
	return lasts || connects && b.Limit == UnknownLimit || s.Shared() && !configured
}

// servesSeveral reports whether the retry is in a helper to which several callers hand their operations.
func (s *Site) servesSeveral() bool {
	m, fn := s.model, s.model.holder(s.Node)
	fixedURL := slices.ContainsFunc(s.Attempts, func(a *Attempt) bool { return a.Endpoint != "" })
	overHTTP := slices.ContainsFunc(s.Attempts, func(a *Attempt) bool { return a.Protocol == catalog.HTTP })
	for seen := []*function(nil); fn != nil && !slices.Contains(seen, fn); seen = append(seen, fn) {
		decl, ok := fn.Node.(*ast.FuncDecl)
		if !ok {
			return false
		}
		takesOperation, takesURL := m.takesOperation(decl) || s.runsField(), overHTTP && !fixedURL && m.takes(decl, isText)
		refs, _ := m.references(fn)
		switch {
		case takesOperation && decl.Name.IsExported(): // its callers are out of sight
			return true
		case !takesOperation && !takesURL || len(refs) == 0:
			return false
		case len(refs) > 1:
			return true
		}
		fn = refs[0].in // which may itself be the helper that all use
	}
	return false
}

// runsField reports whether the retry repeats whatever function its users put in an exported field.
func (s *Site) runsField() bool {
	return slices.ContainsFunc(s.Attempts, func(a *Attempt) bool {
		if a.Entry == nil {
			return false
		}
		field, ok := typeutil.Callee(s.model.info, a.Entry).(*types.Var)
		// One that is given data is the injected form of a single operation.
		takesData := slices.ContainsFunc(a.Entry.Args, func(arg ast.Expr) bool { return s.model.info.TypeOf(arg).String() != "context.Context" })
		return ok && field.IsField() && field.Exported() && !takesData
	})
}

// takesOperation reports whether a function is given what to run or to send.
func (m *Model) takesOperation(decl *ast.FuncDecl) bool {
	// The request of a handler is the one that it answers.
	handler := m.takes(decl, func(v *types.Var) bool { return v.Type().String() == "net/http.ResponseWriter" })
	return m.takes(decl, func(v *types.Var) bool {
		fn, isFunc := v.Type().Underlying().(*types.Signature)
		return isFunc && fn.Results().Len() > 0 || !handler && v.Type().String() == "*net/http.Request" || isText(v) && catalog.NamesMethod(v.Name())
	})
}

func (m *Model) takes(decl *ast.FuncDecl, is func(*types.Var) bool) bool {
	return slices.ContainsFunc(slices.Collect(m.info.Defs[decl.Name].(*types.Func).Signature().Params().Variables()), is)
}

func isText(v *types.Var) bool {
	return v.Type().Underlying() == types.Typ[types.String] || v.Type().String() == "*net/url.URL"
}

// Patient reports whether a retry that never gives up is right not to: the
// server sets its pace, or it keeps work that would be lost, at a low rate.
func (s *Site) Patient() (serverPaced, keepsWork bool) {
	return s.Bound.Limit == CancelOnly && s.ServerPaced(), s.LosesWork() && s.BacksOff()
}

// ContextForm returns the name of the function that does what the one which
// holds the call does, but with a context. It is "" unless a library offers both.
func (m *Model) ContextForm(call *ast.CallExpr) string { return m.contextForm(m.holder(call)) }

func (m *Model) contextForm(fn *function) string {
	if fn == nil {
		return ""
	}
	decl, ok := fn.Node.(*ast.FuncDecl)
	if !ok || !decl.Name.IsExported() || m.takes(decl, isContext) {
		return ""
	}
	short := m.info.Defs[decl.Name].(*types.Func)
	// The callers of a command or an internal package are the project's own, and they get the hang.
	private := !IsLibrary(short.Pkg())
	// But a method of a hidden type that nothing here calls is only there to satisfy an interface.
	if private {
		refs, _ := m.references(fn)
		if decl.Recv == nil || len(refs) > 0 || ast.IsExported(strings.TrimPrefix(receiverOf(short), short.Pkg().Path()+".")) {
			return ""
		}
	}
	for _, other := range m.functions {
		twin, ok := other.Node.(*ast.FuncDecl)
		if !ok || !twin.Name.IsExported() {
			continue
		}
		long := m.info.Defs[twin.Name].(*types.Func)
		named := catalog.IsContextForm(long.Name(), short.Name()) && receiverOf(long) == receiverOf(short)
		if (named || m.onlyForwards(decl, long)) && m.takes(twin, isContext) {
			return long.Name()
		}
	}
	return ""
}

// OffersContexts reports whether some functions of the package come in two forms, with a context and without.
func (m *Model) OffersContexts() bool {
	return slices.ContainsFunc(m.functions, func(fn function) bool { return m.contextForm(&fn) != "" })
}

// IsLibrary reports whether other projects can import a package.
func IsLibrary(pkg *types.Package) bool {
	return pkg.Name() != "main" && !slices.Contains(strings.Split(pkg.Path(), "/"), "internal")
}

// onlyForwards reports whether all that a function does is to hand its own parameters, and a context, to callee.
func (m *Model) onlyForwards(decl *ast.FuncDecl, callee *types.Func) bool {
	if len(decl.Body.List) != 1 {
		return false
	}
	ret, ok := decl.Body.List[0].(*ast.ReturnStmt)
	if !ok || len(ret.Results) != 1 {
		return false
	}
	call, ok := ret.Results[0].(*ast.CallExpr)
	if !ok || typeutil.StaticCallee(m.info, call) != callee || len(call.Args) != decl.Type.Params.NumFields()+1 {
		return false
	}
	return all(call.Args[1:], func(arg ast.Expr) bool { v := m.variable(arg); return v != nil && v.Kind() == types.ParamVar })
}

func isContext(v *types.Var) bool { return v.Type().String() == "context.Context" }

// receiverOf returns the name of a method's type, or "" for a function.
func receiverOf(fn *types.Func) string {
	if recv := fn.Signature().Recv(); recv != nil {
		return strings.TrimPrefix(recv.Type().String(), "*")
	}
	return ""
}
