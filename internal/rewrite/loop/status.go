package loop

import (
	"cmp"
	"go/ast"
	"net/http"
	"strings"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/outcome"
	"github.com/retryvet/retryvet/internal/reason"
	"github.com/retryvet/retryvet/internal/rewrite/change"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// permanentAt spells the condition that a failure at a turn will not pass, or returns "" if none is wanted.
func (r *retry) permanentAt(t *turn) string {
	if r.When != nil {
		return r.When.at(r, t)
	}
	if !r.Parts.Has(change.Stop) {
		return ""
	}
	var futile, kept outcome.Set
	add := func(s *model.Site, a *model.Attempt, arriving outcome.Set) {
		futile = futile.Union(s.RetriedPermanent(a, r.settings.RetryableStatuses).Intersect(arriving))
		kept = kept.Union(a.Named.Union(outcome.Of(r.settings.RetryableStatuses...)).Intersect(outcome.Permanent).Intersect(arriving))
	}
	if r.Carried {
		futile, kept = outcome.Permanent.Intersect(outcome.Statuses), outcome.Of(r.settings.RetryableStatuses...).Intersect(outcome.Permanent)
	}
	for _, s := range t.failures {
		add(r.Site, s.Attempt, s.Outcomes)
	}
	for _, caller := range r.Callers {
		for _, a := range caller.Attempts {
			add(caller, a, a.MayRepeat)
		}
	}
	if test := r.capTestOf(t); test != nil && !futile.Empty() {
		// The condition may go there, where the statuses that the author has singled out since still pass.
		for _, a := range r.Site.Attempts {
			add(r.Site, a, outcomesOf(r.Site.StatesBefore(r.Stmt(test.IfStmt))).Intersect(a.Named))
		}
	}

	at := r.At(t.pos())
	var conds []string
	if futile.Meets(outcome.Statuses) {
		resp := r.statusAt(t)
		cond := r.call(t.pos(), "IsPermanent", resp)
		for n := range kept.Intersect(outcome.Statuses).Numbers() {
			cond += " && " + resp + ".StatusCode != " + at.Ref("net/http.Status"+strings.ReplaceAll(http.StatusText(n), " ", ""))
		}
		conds = append(conds, cond)
	}
	if futile.Meets(outcome.Codes) {
		err := r.mustError(t, t.failures)
		cond := r.call(t.pos(), "IsPermanentCode", err)
		for n := range kept.Intersect(outcome.Codes).Numbers() {
			cond += " && " + at.Call("google.golang.org/grpc/status.Code", err) + " != " + at.Ref("google.golang.org/grpc/codes."+outcome.Name(n))
		}
		conds = append(conds, cond)
	}
	return strings.Join(conds, " || ")
}

func (r *retry) mustError(t *turn, states []model.State) string {
	if t.err != "" {
		return t.err
	}
	err := r.errorAt(t, states)
	if err == "" {
		r.Refuse(statusLost(t.anchor(), "no variable holds the response or its error where the next attempt begins"))
	}
	return err
}

func statusLost(at ast.Node, text string) *reason.Reason {
	return reason.New(reason.StatusLost, at, "%s", text)
}

// statusAt spells the response of the failed attempt. If that is out of sight, the error has to carry it.
func (r *retry) statusAt(t *turn) string {
	if resp := r.responseAt(t); resp != "" {
		return resp
	}
	states := only(t.failures, func(s model.State) bool { return s.Outcomes.Meets(outcome.Statuses) })
	for _, s := range states {
		r.carry(r.Site, s.Attempt)
	}
	if r.Carried || len(r.Callers) > 0 {
		states = t.failures
	}
	for _, caller := range r.Callers {
		for _, a := range caller.Attempts {
			if a.Protocol == catalog.HTTP {
				r.carry(caller, a)
			}
		}
	}
	return r.call(t.pos(), "ResponseOf", r.mustError(t, states))
}

// A Condition says when to give up, in place of a permanent failure.
type Condition struct {
	Failures outcome.Set
	// Spell is given the response and the error, either of which may be "nil".
	Spell func(at source.Scope, resp, err string) string
}

func (c *Condition) at(r *retry, t *turn) string {
	if !t.outcomes().Meets(c.Failures) {
		return ""
	}
	lost := only(t.failures, func(s model.State) bool { return !responded(s) })
	return c.Spell(r.At(t.pos()), cmp.Or(r.responseAt(t), "nil"), cmp.Or(t.err, r.errorAt(t, lost), "nil"))
}
