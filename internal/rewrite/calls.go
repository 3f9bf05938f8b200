package rewrite

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/outcome"
	"github.com/retryvet/retryvet/internal/reason"
	"github.com/retryvet/retryvet/internal/rewrite/change"
	"github.com/retryvet/retryvet/internal/rewrite/helper"
	"github.com/retryvet/retryvet/internal/rewrite/loop"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// Timeout limits each attempt of a call.
func (f *Fixer) Timeout(c *model.Call) (*Fix, *reason.Reason) {
	if why := f.calls.TakesLong(c); why != nil {
		return nil, why
	}
	// A library's setting limits the whole. Its own responses are read by the time that they are returned.
	handsOnBody := c.Library == catalog.RetryableHTTP || c.Library == catalog.NetHTTP
	if !handsOnBody || !f.calls.Transfers(c) {
		if fix, why := f.libraries.Timeout(c); fix != nil || why != nil && why.Code == reason.SideEffect {
			return fix, why
		}
	}
	return f.calls.Timeout(c)
}

// AddKey sends one idempotency key with all attempts. A transport or a shared client stops repeating the write instead.
func (f *Fixer) AddKey(s *model.Site, a *model.Attempt) (*Fix, *reason.Reason) {
	// Other people's retries may lie above a published package, and their servers beneath it.
	if source.Published(f.pass) && !s.Transport {
		return nil, reason.New(reason.SharedClient, s.Node, "only the API's own documents can say whether it honours a key, or which writes are safe to repeat")
	}
	fix, why := f.libraries.AddKey(s, a)
	if fix == nil {
		fix, why = f.calls.AddKey(s, a)
	}
	if fix != nil {
		return fix, nil
	}
	switch shared := s.Form == model.Helper && a.Closure == nil; {
	case shared && s.Written == nil:
		fix = f.writeOnceElsewhere(s)
	case shared && f.written(s) != nil:
		fix = f.writeOnce(f.written(s))
	case why.Code == reason.SharedClient:
		fix = f.writeOnce(s)
	}
	if fix == nil {
		return nil, why
	}
	return fix, nil
}

var writeOnceFix = Fix{
	Title:  "Stop repeating a write that may have been processed",
	Review: "check that callers handle the failure, or send an Idempotency-Key", Effects: change.NewFailure,
}

// writeOnce gives up on a write after a failure that leaves it open whether it happened. It returns nil if it cannot.
func (f *Fixer) writeOnce(s *model.Site) *Fix {
	// A function in between may flatten the error. A failed dial, which wrote nothing, would then lose its retries.
	indirect := func(a *model.Attempt) bool { return a.Entry != a.Innermost() }
	if s.Form > model.Library || len(s.Attempts) == 0 || slices.ContainsFunc(s.Attempts, indirect) {
		return nil
	}
	spell := func(at source.Scope, resp, err string) string {
		resp, err = results(at, s.Attempts[0].Entry, resp, err)
		applied := helper.Call(at, f.settings, "MayHaveApplied", resp, err)
		if req := at.Local(at.Pos(), func(v *types.Var) bool { return source.Is(v.Type(), "*net/http.Request") }); req != nil {
			return helper.Call(at, f.settings, "MayHaveWritten", req.Name(), resp, err)
		}
		if method := at.Local(at.Pos(), func(v *types.Var) bool { return source.Is(v.Type(), "string") && catalog.IsMethod(v.Name()) }); method != nil {
			return helper.Call(at, f.settings, "IsWrite", method.Name()) + " && " + applied
		}
		at.Abandon()
		return applied
	}
	job := loop.Job{Site: s, Parts: change.Stop, When: &loop.Condition{Failures: outcome.MaybeApplied, Spell: spell}}
	write := f.loops.Step
	if s.Form > model.Recursion {
		write = f.loops.Call
	}
	fix, _ := write(job)
	if fix != nil {
		fix.Title, fix.Review = writeOnceFix.Title, writeOnceFix.Review
	}
	return fix
}

// results names the response and the error of a call where either may tell of its failure, and so neither is sure to.
func results(at source.Scope, call *ast.CallExpr, resp, err string) (string, string) {
	if call == nil || !at.Holds(call) {
		return resp, err
	}
	for _, v := range at.Assigned(at.Parent(call)) {
		switch {
		case !at.Sees(v):
		case resp == "nil" && source.Is(v.Type(), "*net/http.Response"):
			resp = v.Name()
		case err == "nil" && source.Is(v.Type(), "error"):
			err = v.Name()
		}
	}
	return resp, err
}

// RebuildBody gives each attempt a body of its own.
func (f *Fixer) RebuildBody(s *model.Site, a *model.Attempt) (*Fix, *reason.Reason) {
	if fix, _ := f.libraries.RebuildBody(s, a); fix != nil {
		return fix, nil
	}
	return f.calls.RebuildBody(s, a)
}
