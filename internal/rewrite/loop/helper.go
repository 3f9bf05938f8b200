package loop

import (
	"cmp"
	"go/ast"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/paths"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// helperOf returns the retry in the same file that a call of a helper leads
// to, if that can be taught about statuses without a change for other callers.
func (f Fixer) helperOf(file *source.File, call *model.Site) *model.Site {
	if call.Form != model.Helper || call.Library != nil || call.Written == nil || !file.Holds(call.Written) || !file.Holds(call.Node) {
		return nil
	}
	i := slices.IndexFunc(f.Model.Sites(), func(s *model.Site) bool { return s.Node == call.Written && s.Form <= model.Recursion })
	if i < 0 {
		return nil
	}
	helper := f.Model.Sites()[i]
	if len(helper.Attempts) != 1 || helper.Attempts[0].Protocol != catalog.Opaque || helper.Attempts[0].Entry == nil {
		return nil
	}
	// Any error may have a gRPC code, so all callers must want the same.
	grpc := func(a *model.Attempt) bool { return a.Protocol == catalog.GRPC }
	if slices.ContainsFunc(call.Attempts, grpc) && (ast.IsExported(file.Func(helper.Node).Name) || slices.ContainsFunc(f.Model.Sites(), func(s *model.Site) bool {
		return s.Written == call.Written && slices.ContainsFunc(s.Attempts, func(a *model.Attempt) bool {
			return grpc(a) && (!a.Named.Empty() || !f.Wants(s, "nontransient/status"))
		})
	})) {
		return nil
	}
	return helper
}

// judgeOf returns the retry that a call of a helper leads to, if that gets the responses and is reported for them itself.
func (f Fixer) judgeOf(file *source.File, call *model.Site) *model.Site {
	if call.Form != model.Helper || call.Written == nil || file.Patch().In(call.Written, f.Settings) == nil {
		return nil
	}
	for _, s := range f.Model.Sites() {
		if s.Node == call.Written && s.Form <= model.Recursion && len(s.Attempts) == 1 && s.Attempts[0].Protocol == catalog.HTTP {
			return s
		}
	}
	return nil
}

// mendHelperCall mends what a helper repeats: in the helper if it is at hand, and otherwise in the closure.
func (f Fixer) mendHelperCall(file *source.File, s *model.Site) (Parts, []analysis.TextEdit) {
	var faults statusFaults
	for _, a := range s.Attempts {
		faults.add(f, s, a, a)
	}
	if helper := cmp.Or(f.helperOf(file, s), f.judgeOf(file, s)); helper != nil {
		if parts, edits := f.Mend(helper); parts&faults.parts() == faults.parts() {
			return parts, edits
		}
	}
	c := &closure{File: file, statusFaults: faults, fixer: f, site: s}
	var wanted Parts
	if c.follow() {
		wanted = faults.parts()
	}
	if s.NoDelay() && f.Wants(s, "missingbackoff/no-delay") || s.NoJitter() && f.Wants(s, "missingbackoff/no-jitter") {
		wanted |= Backoff
	}
	return most(wanted, c.mend)
}

// follow finds the function whose statuses are mishandled, and reports whether its paths can be followed.
func (c *closure) follow() bool {
	s, file, attempts := c.site, c.File, slices.Concat(c.futile, c.deaf)
	if len(attempts) == 0 || attempts[0].Closure == nil {
		return false
	}
	home := source.Open(c.Pass, attempts[0].Closure)
	if home == nil {
		return false
	}
	c.fn = home.Func(attempts[0].Closure)
	c.value, _ = c.fn.Node.(ast.Expr)
	if call, ok := s.Node.(*ast.CallExpr); ok && c.isNamed() {
		c.value = file.Naming(call, c.fn.Node.(*ast.FuncDecl))
	}
	if c.value == nil || !file.Holds(c.value) || c.fn.ErrorResult() < 0 {
		return false
	}
	var chains []paths.Attempt
	for _, a := range s.Attempts {
		if chain := chainOf(home, c.fn, a); chain != nil {
			chains = append(chains, chain)
		}
	}
	c.graph = paths.Walk(home, paths.Region{Stmts: c.fn.Body.List, Attempts: chains, ReturnRepeats: true})
	return c.graph != nil
}
