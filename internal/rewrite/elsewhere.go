package rewrite

import (
	"go/ast"
	"path"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/reason"
	"github.com/retryvet/retryvet/internal/rewrite/change"
	"github.com/retryvet/retryvet/internal/rewrite/source"
	"github.com/retryvet/retryvet/internal/settings"
)

// The edits that the fix for a call can ask of another package.
const (
	nameOperation = "name-operation"
	makeKey       = "make-key"
	writeOnce     = "write-once"
	limitCall     = "limit-call"
)

// TakeKey is the request that a function take its key from a retry above it.
const TakeKey = "take-key"

func request(d model.Declaration, edit string) settings.Request {
	return settings.Request{Package: d.Package, Func: d.Name, Edit: edit}
}

// elsewhere returns a fix whose edits are all in other packages, if the host can make them.
func (f *Fixer) elsewhere(at ast.Node, fix Fix, requests ...settings.Request) (*Fix, *reason.Reason) {
	if !f.settings.Host.Env.TakesRequests {
		return nil, reason.New(reason.NotEditable, at, "the edit is in package %s, which only the retryvet command can reach from here", path.Base(requests[0].Package))
	}
	fix.Elsewhere = requests
	return &fix, nil
}

// WiredKey has the outermost retry of a write name its operation, and the function that sends it set a key from that.
func (f *Fixer) WiredKey(w *model.Wired) (*Fix, *reason.Reason) {
	fix := change.Key
	if w.Site.Transport || w.Site.Form == model.Client { // the request is made above the only retry
		if slices.ContainsFunc(w.Attempt.Keys, func(k model.Key) bool { return k.Fresh && catalog.IsKey(k.Name) }) {
			return nil, reason.New(reason.SharedClient, w.At, "a transport makes the key beneath the retry; have it keep a key that the request has")
		}
		return f.elsewhere(w.At, fix, request(w.Sender, makeKey))
	}
	return f.elsewhere(w.At, fix, request(w.Layers[0].Func, nameOperation), request(w.Sender, TakeKey))
}

// WiredTimeout limits a call that only its wiring leaves unlimited.
func (f *Fixer) WiredTimeout(w *model.Wired) (*Fix, *reason.Reason) {
	if background, ok := w.Call.ContextExpr.(*ast.CallExpr); ok {
		if why := f.calls.ShortForm(background); why != nil {
			return nil, why
		}
	}
	if fix, _ := f.calls.WiredTimeout(w); fix != nil {
		return fix, nil
	}
	return f.elsewhere(w.At, change.Timeout, request(w.Sender, limitCall))
}

// limitCallIn limits the one call that a function makes.
func (f *Fixer) limitCallIn(decl *ast.FuncDecl) (*Fix, *reason.Reason) {
	calls := slices.DeleteFunc(slices.Clone(f.model.Calls()), func(c *model.Call) bool { return !source.Within(c.At, decl) })
	if len(calls) != 1 {
		return nil, reason.New(reason.NoPlace, decl, "%s makes several calls", decl.Name.Name)
	}
	return f.Timeout(calls[0])
}

// writeOnceElsewhere has the shared client of another package stop repeating writes. It returns nil if that is out of reach.
func (f *Fixer) writeOnceElsewhere(s *model.Site) *Fix {
	call, ok := s.Node.(*ast.CallExpr)
	if !ok {
		return nil
	}
	pkg, name, _ := strings.Cut(s.Holder(), ".")
	callee := typeutil.StaticCallee(f.pass.TypesInfo, call)
	if callee == nil || callee.Pkg().Name() != pkg {
		return nil
	}
	fix, _ := f.elsewhere(call, writeOnceFix, request(model.Declaration{Package: callee.Pkg().Path(), Name: name}, writeOnce))
	return fix
}

func (f *Fixer) writeOnceIn(decl *ast.FuncDecl) (*Fix, *reason.Reason) {
	for _, s := range f.model.SitesIn(decl) {
		if fix := f.writeOnce(s); fix != nil {
			return fix, nil
		}
	}
	return nil, reason.New(reason.SharedClient, decl, "%s repeats the requests of all its callers, and cannot tell which are writes", decl.Name.Name)
}
