package missingtimeout

import (
	"cmp"
	"go/ast"
	"go/types"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rule"
)

// Analyzer is the missingtimeout rule.
var Analyzer = rule.New("missingtimeout", run)

func run(p *rule.Pass) {
	for _, c := range p.Model.Calls() {
		if c.Hangs() || c.StallsHandler() {
			p.Report(inPackage(p, c))
		}
	}
	for _, r := range p.Retries() {
		for _, a := range r.Attempts {
			if r.AttemptHangs(a) {
				f := inPackage(p, a.Call)
				f.Related = append(f.Related, r.Related()...)
				p.Report(f)
			}
		}
	}
	for _, w := range p.Model.Wired(model.NoTimeout) {
		f := finding(p, w.Call, p.Local(w.Call.Name))
		p.Wire(&f, w)
		if background, ok := w.Call.ContextExpr.(*ast.CallExpr); ok && f.Category == "none" {
			f.Note = shortForm(p, background)
		}
		ownDefault := w.Sender.Package == p.Pkg.Path() && model.IsLibrary(p.Pkg) && w.Call.Context == model.Background
		if f.Note == "" && ownDefault && p.Model.OffersContexts() {
			f.Note = "the library's users can pass a deadline, or a client of their own"
		}
		// One client may be wired in several places.
		f.Cause = &rule.Cause{Key: w.Sender.Package + " " + w.Call.ClientMaker + " " + f.Message, Fault: f.Message}
		f.Plan = func() (*rule.Fix, *rule.Refusal) { return p.Fixer.WiredTimeout(w) }
		p.Report(f)
	}
	checkUnits(p)
	if p.Enabled("no-context") {
		checkContexts(p)
	}
}

// finding says why a call that is known to have no timeout can hang.
func finding(p *rule.Pass, c *model.Call, name string) rule.Finding {
	f := rule.Finding{
		Category: "none", Operation: c.Name, Advice: "give the client a timeout, or the context a deadline",
		Plan: func() (*rule.Fix, *rule.Refusal) { return p.Fixer.Timeout(c) },
	}
	hang := "it can hang for ever"
	if onlyDials(p, c) {
		hang = "it can hang for minutes"
	}
	switch {
	case c.Hangs() && c.Context == model.Background:
		f.Message = name + " has no timeout and gets a background context, so " + hang
	case c.Hangs():
		f.Message = name + " has no timeout and no context, so " + hang
	case c.StallsHandler():
		f.Category, f.Message = "handler", name+" has no timeout and the request's context has no deadline, so a slow dependency piles up handlers"
	default:
		f.Category, f.Message = "attempt", name+" has no timeout for an attempt, so one that hangs stalls its retry and is never repeated"
	}
	return f
}

// onlyDials reports whether a call is a dial of package net, which the system ends in its own time. Nothing ends a handshake.
func onlyDials(p *rule.Pass, c *model.Call) bool {
	if c.Protocol != catalog.Connect || c.Innermost() == nil {
		return false
	}
	callee := typeutil.StaticCallee(p.TypesInfo, c.Innermost())
	return callee != nil && callee.Pkg() != nil && callee.Pkg().Path() == "net"
}

// shortForm returns the note for a call in a function that also exists with a context, or "".
func shortForm(p *rule.Pass, call *ast.CallExpr) string {
	if long := p.Model.ContextForm(call); long != "" {
		return "callers can pass a deadline to " + long
	}
	return ""
}

// inPackage returns the finding for a call that this package makes.
func inPackage(p *rule.Pass, c *model.Call) rule.Finding {
	name := p.Place(p.CallName(c, c.At), c.At)
	f := finding(p, c, name)
	f.At = rule.Head(c.At)
	if f.Category == "none" {
		f.Related = []rule.Related{{Node: c.Innermost(), Message: "the call"}}
		f.Note = shortForm(p, c.At)
		if c.Protocol == catalog.SQL && p.Function(c.At) == "main" {
			f.Note = "whoever runs the command can stop it"
		}
	}
	if f.Cause = client(p, c); f.Cause != nil {
		f.Cause.Place = name
	}
	return f
}

// client returns the client of a call as the cause of its report, or nil if it has none or that is unknown.
func client(p *rule.Pass, c *model.Call) *rule.Cause {
	harm := " has no timeout, so calls through it can hang for ever"
	if !c.Hangs() {
		harm = " has no timeout, so a call through it can hang until its context ends"
	}
	switch {
	case usesDefaultClient(p, c.Innermost()):
		// Nobody should change it, so the edit goes to the calls, and each file is mended by itself.
		return &rule.Cause{Key: p.Fset.File(c.At.Pos()).Name(), Fault: "http.DefaultClient" + harm}
	case c.Client != nil && c.Protocol == catalog.HTTP:
		return &rule.Cause{Key: p.Key(c.Client), At: c.Client, Fault: "the HTTP client in " + p.Function(c.Client) + harm}
	case c.Client != nil: // the edit is a deadline at each call
		return &rule.Cause{Key: p.Key(c.Client), Fault: "the connection made in " + p.Function(c.Client) + " has no timeout, so calls with no deadline can hang for ever"}
	case c.ClientMaker != "":
		key, _ := p.Locate(c.ClientMaker)
		return &rule.Cause{Key: key, Fault: "the client made in " + c.ClientMaker + harm}
	case c.Innermost() != c.At: // several callers reach one call
		inner := c.Innermost()
		return &rule.Cause{Key: p.Key(inner), Fault: p.Place(p.CallName(c, inner), inner) + " has no timeout, so callers that set no deadline can hang for ever"}
	case c.Protocol == catalog.Connect: // one dialer can serve a whole file
		return &rule.Cause{Key: "dial " + p.Fset.File(c.At.Pos()).Name(), Fault: "a dial with no timeout can hang for minutes or more"}
	}
	return nil
}

// usesDefaultClient reports whether a call is that of http.Get or the like, or of a method of http.DefaultClient.
func usesDefaultClient(p *rule.Pass, call *ast.CallExpr) bool {
	var used types.Object = typeutil.Callee(p.TypesInfo, call)
	if method, ok := call.Fun.(*ast.SelectorExpr); ok {
		if client, ok := method.X.(*ast.SelectorExpr); ok {
			used = cmp.Or(p.TypesInfo.Uses[client.Sel], used)
		}
	}
	return used != nil && used.Pkg() != nil && used.Pkg().Path() == "net/http" && used.Parent() == used.Pkg().Scope() && !strings.Contains(used.Name(), "Transport")
}
