package rewrite

import (
	"go/ast"
	"slices"
	"strings"
	"time"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/outcome"
	"github.com/retryvet/retryvet/internal/reason"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// OneLayer leaves one retry where there were several.
func (f *Fixer) OneLayer(s *model.Site) (*Fix, *reason.Reason) {
	fix, _, why := f.oneLayer(s)
	return fix, why
}

// RemoveRetry leaves one attempt of a retry.
func (f *Fixer) RemoveRetry(s *model.Site) (*Fix, *reason.Reason) {
	if s.Requeue != nil {
		return nil, reason.New(reason.HoldsWork, s.Node, "an item that is not handed back is lost")
	}
	if s.Library != nil {
		return f.libraries.SwitchOff(s.Library, s.Node)
	}
	return f.loops.Remove(s)
}

func (f *Fixer) nested(s *model.Site) bool {
	return s.OwnsAttempts && !s.Supervisor && slices.ContainsFunc(s.Attempts, layered) && f.wants(s, "layeredretry/nested")
}

func layered(a *model.Attempt) bool { return len(a.Inner) > 0 }

// brief is the patience that is no loss to speak of.
const brief = 5 * time.Second

// oneLayer also returns the site that goes, if it is one. The layer goes whose loss leaves the same failures retried for
// about as long. Of two that will do, that is the outer one, since other callers may rely on the inner.
func (f *Fixer) oneLayer(s *model.Site) (fix *Fix, removed *model.Site, why *reason.Reason) {
	own, beneath := s.Patience()
	needed := f.whyOuterStays(s)
	outer := func() (*Fix, *model.Site, *reason.Reason) {
		if fix, why = f.RemoveRetry(s); fix == nil {
			return nil, nil, why
		}
		return fix, s, nil
	}
	if needed == nil && own <= 2*beneath {
		if fix, removed, why = outer(); fix != nil {
			return fix, removed, nil
		}
	}
	inner, whyNot := f.removeInner(s)
	switch {
	case inner != nil && (beneath <= max(4*own, 6*brief) || s.Unbounded()):
		return inner, nil, nil
	case needed != nil:
		return nil, nil, needed
	case own <= max(2*beneath, brief):
		return outer()
	case whyNot != nil:
		return nil, nil, whyNot
	}
	return nil, nil, reason.New(reason.PatientLayer, s.Node, "the outer retry lasts much longer than the inner one, which others use too; call the operation without the inner retry here")
}

// transient holds the failures that a fix must go on repeating.
var transient = outcome.Transport.Union(outcome.Of(429, 500, 502, 503, 504, 14))

// whyOuterStays returns what only the outer layer does, or nil.
func (f *Fixer) whyOuterStays(s *model.Site) *reason.Reason {
	stays := func(text string) *reason.Reason { return reason.New(reason.PatientLayer, s.Node, "%s", text) }
	if f.isOwner(s.Name, s.Library) || f.isOwner(f.pass.Pkg.Path(), nil) && s.Library == nil && s.Form != model.Helper && !f.ownsBeneath(s) {
		return stays("retry-owner names the outer retry, and others use the inner one")
	}
	if s.Unbounded() && s.LosesWork() {
		return stays("without the outer retry the work would be lost")
	}
	if s.Form == model.Loop && s.Bound.Limit == model.Budgeted && s.Bound.Total == 0 {
		return stays("the outer retry lasts for a time that can be set, and others use the inner one")
	}
	for _, a := range s.Attempts {
		unrepeated := a.Repeats.Intersect(transient)
		for _, layer := range a.Inner {
			if !f.optional(layer) && (layer.Library == nil || !layer.Library.Retry.Selective) {
				unrepeated = unrepeated.Without(layer.Repeats)
			}
		}
		if !unrepeated.Empty() {
			return stays("the outer retry repeats failures that the inner one does not, and other callers need the inner one; have the outer retry skip the failures that the inner one repeats")
		}
	}
	return nil
}

// isOwner reports whether the settings name a layer as the one that keeps its retry.
func (f *Fixer) isOwner(name string, use *model.LibraryUse) bool {
	owner := f.settings.RetryOwner
	short := owner[strings.LastIndexByte(owner, '/')+1:]
	named := name == owner || name == short || strings.HasPrefix(name, owner+".") || strings.HasPrefix(name, short+".")
	return owner != "" && (named || use != nil && (use.Name == owner || slices.Contains(use.Paths, owner)))
}

func (f *Fixer) ownsBeneath(s *model.Site) bool {
	return slices.ContainsFunc(s.Attempts, func(a *model.Attempt) bool {
		return slices.ContainsFunc(a.Inner, func(layer model.Layer) bool { return f.isOwner(layer.Name, layer.Library) })
	})
}

// removeInner returns the fix that does away with the one layer beneath a retry. It returns no reason if that is not the fix's to change.
func (f *Fixer) removeInner(s *model.Site) (*Fix, *reason.Reason) {
	a := s.Attempts[slices.IndexFunc(s.Attempts, layered)]
	layer := a.Inner[0]
	if len(a.Inner) > 1 || f.ownsBeneath(s) {
		return nil, nil
	}
	if layer.Library != nil {
		return f.libraries.SwitchOff(layer.Library, layer.Node)
	}
	for _, inner := range f.model.Sites() {
		if inner.Node == layer.Node && inner.Form == model.Loop && f.servesOnly(inner, a) {
			return f.loops.Remove(inner)
		}
	}
	return nil, nil
}

// servesOnly reports whether nothing but an attempt leads to a retry.
func (f *Fixer) servesOnly(inner *model.Site, a *model.Attempt) bool {
	for _, call := range a.Path[max(slices.Index(a.Path, a.Entry), 0):] {
		file := source.Open(f.pass, call)
		if file == nil || source.Within(call, inner.Node) {
			return file != nil
		}
		decl := source.Declaration(f.pass, call)
		if decl == nil || decl.Name.IsExported() || file.Occurrences(decl.Name.Name) != 2 {
			return false
		}
	}
	return false
}

// optional reports whether a layer is set up on only some paths through the function that makes it.
func (f *Fixer) optional(layer model.Layer) bool {
	if layer.Library == nil || layer.Library.Made == nil {
		return false
	}
	made := layer.Library.Made
	file := source.Open(f.pass, made)
	if file == nil || file.Stmt(made) == nil {
		return false
	}
	fn := file.Func(made)
	for ret := range source.All[*ast.ReturnStmt](fn.Body) {
		failed := fn.ErrorResult()
		fails := failed >= 0 && failed < len(ret.Results) && !file.Info.Types[ret.Results[failed]].IsNil()
		if ret.End() < made.Pos() && len(ret.Results) > 0 && !fails {
			return true
		}
	}
	return file.Parent(file.Stmt(made)) != ast.Node(fn.Body)
}
