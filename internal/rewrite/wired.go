package rewrite

import (
	"bytes"
	"go/ast"
	"go/types"
	"slices"
	"strconv"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/reason"
	"github.com/retryvet/retryvet/internal/rewrite/change"
	"github.com/retryvet/retryvet/internal/rewrite/loop"
	"github.com/retryvet/retryvet/internal/rewrite/source"
	"github.com/retryvet/retryvet/internal/settings"
)

// The edits that the fix for a wired retry can ask of another package.
const (
	stopOnCarried = "stop-on-permanent"
	dropRetry     = "drop-retry"
	switchOff     = "switch-off"
)

// Wired fixes a fault of a retry that only the wiring shows.
func (f *Fixer) Wired(w *model.Wired) (*Fix, *reason.Reason) {
	file := source.Open(f.pass, w.At)
	switch {
	case file == nil:
		return nil, reason.New(reason.NotEditable, w.At, "the wiring is in a generated file")
	case w.Kind == model.Layered:
		return f.oneWiredLayer(file, w)
	case w.Kind == model.RepeatsPermanent && w.Call.Protocol == catalog.HTTP:
		return f.elsewhere(w.At, *statusParts.Fix(), request(w.Sender, loop.CarryEdit), request(w.Layers[0].Func, stopOnCarried))
	case w.Kind != model.Unbounded && w.Kind != model.Undelayed:
		return nil, reason.New(reason.NotEditable, w.At, "it needs edits in several packages")
	case w.Figure == nil || !file.Holds(w.Figure) || file.Info.Types[w.Figure].Value == nil:
		return nil, reason.New(reason.NotEditable, w.At, "the value is not a constant in this file")
	}
	if n, _ := file.Int(w.Figure); n < 0 && w.Site.Bound.Limit == model.CancelOnly {
		return nil, reason.New(reason.HoldsWork, w.Figure, "the caller asks to go on until it is cancelled; pass a count, or say that it is meant in a //retryvet:ignore comment")
	}
	patch, fix := file.Patch(), change.Cap.Fix()
	switch at, policy := patch.At(w.Figure.Pos()), f.settings.Policy; {
	case w.Kind == model.Undelayed && source.Is(file.Info.TypeOf(w.Figure), "time.Duration"):
		fix = &Fix{Title: "Wait between attempts"}
		patch.Replace(w.Figure, at.Duration(policy.BaseDelay))
	case w.Kind == model.Unbounded && source.Is(file.Info.TypeOf(w.Figure), "time.Duration"):
		patch.Replace(w.Figure, at.Duration(policy.TotalBudget))
	case w.Kind == model.Unbounded:
		patch.Replace(w.Figure, strconv.Itoa(policy.MaxAttempts))
	default:
		return nil, reason.New(reason.NotEditable, w.Figure, "the unit of the value is not known")
	}
	fix.Edits = patch.Edits()
	return fix, nil
}

// keeper returns the index of the layer that keeps its retry: that of the settings, else an endless one, such
// as a queue that holds the item, else the one with the most attempts, and of equals the inner one.
func (f *Fixer) keeper(w *model.Wired) (kept int) {
	owns := func(l model.WiredLayer) bool {
		return f.isOwner(l.Name, l.Library) || f.isOwner(l.Func.Package+"."+l.Func.Name, nil)
	}
	if i := slices.IndexFunc(w.Layers, owns); i >= 0 || w.Site.Bound.Limit <= model.CancelOnly {
		return max(i, 0)
	}
	for i, layer := range w.Layers {
		if layer.Attempts >= w.Layers[kept].Attempts {
			kept = i
		}
	}
	return kept
}

// oneWiredLayer switches off all layers but one: by a number or an option in the wiring, or else where each is written.
func (f *Fixer) oneWiredLayer(file *source.File, w *model.Wired) (*Fix, *reason.Reason) {
	kept, patch := f.keeper(w), file.Patch()
	fix := Fix{Title: "Leave the repeating to " + w.Layers[kept].Name}
	fix.Ask("it makes enough attempts, and that nothing else relies on the retries that go")
	repeated := w.Layers[kept].Repeats
	if kept == 0 {
		repeated = repeated.Union(w.Attempt.MayRepeat) // a queue's layer lists none
	}
	var requests []settings.Request
	for i, layer := range w.Layers {
		count, constant := file.Int(layer.Count)
		switch {
		case i == kept:
		case !layer.Repeats.Intersect(transient).Without(repeated).Empty():
			return nil, reason.New(reason.PatientLayer, w.At, "only %s repeats some of the failures", layer.Name)
		case constant && file.Holds(layer.Count):
			patch.Replace(layer.Count, strconv.Itoa(int(count)-layer.Attempts+1))
		case addOffOption(patch, file.Func(w.At).Body, layer.Func.Package):
		case i < kept:
			requests = append(requests, request(layer.Func, dropRetry))
		default:
			requests = append(requests, request(w.Sender, switchOff))
		}
	}
	if fix.Edits = patch.Edits(); len(requests) == 0 {
		return &fix, nil
	}
	return f.elsewhere(w.At, fix, requests...)
}

// addOffOption adds an option for no retries to the one call in some code that makes a client, and reports
// whether there is such a call. If path is not "", the call must be of a function in that package.
func addOffOption(patch *source.Patch, code ast.Node, path string) bool {
	var calls []*ast.CallExpr
	var option string
	for n := range ast.Preorder(code) {
		call, ok := n.(*ast.CallExpr)
		if !ok || call.Ellipsis.IsValid() {
			continue
		}
		callee := typeutil.StaticCallee(patch.Info, call)
		if callee == nil || !callee.Signature().Variadic() || path != "" && callee.Pkg().Path() != path {
			continue
		}
		params := callee.Signature().Params()
		for _, name := range callee.Pkg().Scope().Names() {
			with, ok := callee.Pkg().Scope().Lookup(name).(*types.Func)
			retries, attempts := catalog.CountOption(name)
			if !ok || !with.Exported() || !retries && !attempts || with.Signature().Params().Len() != 1 || with.Signature().Results().Len() != 1 {
				continue
			}
			isOption := types.Identical(types.NewSlice(with.Signature().Results().At(0).Type()), params.At(params.Len()-1).Type())
			if isOption && source.Is(with.Signature().Params().At(0).Type(), "int") {
				calls, option = append(calls, call), patch.At(call.Pos()).Call(with.FullName(), map[bool]string{true: "0", false: "1"}[retries])
			}
		}
	}
	if len(calls) != 1 {
		return false
	}
	patch.Extend(calls[0].Args, calls[0].Rparen, option)
	return true
}

// switchOffIn switches off the retries of the client that the file of a function makes for itself.
func (f *Fixer) switchOffIn(decl *ast.FuncDecl) (*Fix, *reason.Reason) {
	for _, s := range f.model.SitesIn(decl) {
		if s.Form <= model.Library && s.OwnsSchedule || s.Library != nil && !s.Transport {
			return f.RemoveRetry(s)
		}
	}
	if file := source.Open(f.pass, decl); file != nil {
		if patch := file.Patch(); addOffOption(patch, file.Syntax, "") {
			return &Fix{Edits: patch.Edits()}, nil
		}
	}
	return nil, reason.New(reason.PatientLayer, decl, "nothing in sight switches off the retry beneath %s", decl.Name.Name)
}

func (f *Fixer) dropRetryIn(decl *ast.FuncDecl) (*Fix, *reason.Reason) {
	if sites := f.model.SitesIn(decl); len(sites) == 1 {
		return f.RemoveRetry(sites[0])
	}
	return nil, reason.New(reason.TangledRetry, decl, "%s does not have just one retry", decl.Name.Name)
}

// stopOnCarriedIn has the retries of a function heed the responses that their errors carry. Other errors go round as before.
func (f *Fixer) stopOnCarriedIn(decl *ast.FuncDecl) (*Fix, *reason.Reason) {
	all := new(Fix)
	for _, s := range f.model.SitesIn(decl) {
		if s.Requeue != nil {
			return nil, reason.New(reason.HoldsWork, s.Node, "an item that is not handed back is lost; send those that cannot succeed to a dead-letter queue")
		}
		job, write := loop.Job{Site: s, Parts: statusParts, Carried: true}, f.loops.Call
		if s.Form <= model.Recursion {
			write = f.loops.Step
		}
		fix, why := write(job)
		if fix == nil {
			return nil, why
		}
		all.Edits = union(all.Edits, fix.Edits)
	}
	if len(all.Edits) == 0 {
		return nil, reason.New(reason.TangledRetry, decl, "no retry is in sight in %s", decl.Name.Name)
	}
	return all, nil
}

// union appends the edits that are not there yet. Patches to one file can share some, such as those of its imports.
func union(edits, more []analysis.TextEdit) []analysis.TextEdit {
	for _, e := range more {
		if !slices.ContainsFunc(edits, func(d analysis.TextEdit) bool { return d.Pos == e.Pos && bytes.Equal(d.NewText, e.NewText) }) {
			edits = append(edits, e)
		}
	}
	return edits
}
