package nonidempotent

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/outcome"
	"github.com/retryvet/retryvet/internal/rule"
)

// Analyzer is the nonidempotent rule.
var Analyzer = rule.New("nonidempotent", run)

func run(p *rule.Pass) {
	for _, r := range p.Retries(model.Unkeyed) {
		for _, a := range r.Attempts {
			judgedHere := a.OwnsMethod || a.AnyMethod && r.OwnsAttempts
			if judgedHere && !r.Supervisor && !a.Idempotent && a.Writes.Meets(outcome.MaybeApplied) {
				check(p, r, a)
			}
		}
	}
}

func check(p *rule.Pass, r rule.Retry, a *model.Attempt) {
	isKey := func(k model.Key) bool {
		return catalog.IsKey(k.Name) || slices.ContainsFunc(p.Settings.IdempotencyHeaders, func(h string) bool { return strings.EqualFold(h, k.Name) })
	}
	if slices.ContainsFunc(a.Keys, func(k model.Key) bool { return !k.Fresh && (isKey(k) || catalog.IsRequestID(k.Name)) }) {
		return
	}
	fault := rule.Fault{Attempt: a, Harm: "the server can apply " + write(a) + " twice"}
	if i := slices.IndexFunc(a.Keys, isKey); i >= 0 {
		key := a.Keys[i]
		fault.Category, fault.Evidence = "fresh-key", []ast.Node{key.Value, a.Entry}
		fault.How = "and makes a new " + key.Name + " for each attempt"
		fault.Advice = "make the key once, before the first attempt"
		fault.Plan = func() (*rule.Fix, *rule.Refusal) { return p.Fixer.HoistKey(r.Site, a, key) }
	} else if !a.OnlyReads() {
		fault.Category, fault.Evidence = "no-key", []ast.Node{a.MethodExpr, a.Entry}
		fault.How = "with no idempotency key after " + failures(a)
		fault.Advice = "repeat a write only if it cannot have been processed or, if the server honours one, send an Idempotency-Key"
		fault.Note = harmless(p, r, a)
		fault.Plan = func() (*rule.Fix, *rule.Refusal) { return p.Fixer.AddKey(r.Site, a) }
	} else {
		return
	}

	f := r.Finding(fault)
	if r.Wired != nil {
		f.Plan = func() (*rule.Fix, *rule.Refusal) { return p.Fixer.WiredKey(r.Wired) }
	}
	f.Related = append(f.Related, rule.Related{Node: a.Closure, Message: "the function that is repeated"})
	repeater, sender := r.Repeater(), p.Function(f.At)
	if r.Wired != nil {
		repeater, sender = "as wired here, "+repeater, r.Wired.Sender.Name
		f.Cause = &rule.Cause{Key: fault.Category + " " + p.Key(r.Wired.At)}
	}
	c := f.Cause
	c.Fault = repeater + " retries writes " + fault.How + ", so the server can apply each twice"
	c.Place = strings.TrimPrefix(write(a), "the ") + " in " + sender
	c.Weight = int(catalog.EffectOf(a.Endpoint, sender)) * 2
	if a.Method != "PATCH" && !a.AnyMethod { // a PATCH mostly sets a state, and so costs less
		c.Weight++
	}
	p.Report(f)
}

// harmless says why a second write is unlikely to do harm, or returns "".
func harmless(p *rule.Pass, r rule.Retry, a *model.Attempt) string {
	effect, shared := r.Effect(a, p.Pkg), r.Form == model.Helper || r.Shared()
	switch id := r.OwnID(a); {
	case effect == catalog.MovesMoney:
	case a.Resent && a.OwnsBody:
		return "as it stands, the repeat goes without its body"
	case a.AnyMethod && !r.Failover(): // it serves any server, and its names say nothing of the writes
	case effect == catalog.SetsState:
		return "it is named like a write that sets a state, which a repeat leaves as it is"
	case effect == catalog.Reports:
		return "it is named like a delivery of telemetry, where a duplicate is better than a loss"
	case id != "":
		return "the data has its own " + id + ", by which the server can tell a repeat"
	case a.PicksFailures() && (shared || effect != catalog.Makes):
		return "the code picks the failures that it repeats"
	case shared && r.Wired == nil && model.IsLibrary(p.Pkg) && r.Configurable():
		return "the library's users choose whether it retries, and only its server could honour a key"
	}
	return ""
}

// write names the request, as in "the POST to /charges".
func write(a *model.Attempt) string {
	switch {
	case a.AnyMethod || a.Method == "":
		return "any POST or PATCH"
	case a.Endpoint != "":
		return "the " + a.Method + " to /" + a.Endpoint
	}
	return "the " + a.Method
}

// failures names the repeated failures that leave it open whether the write happened.
func failures(a *model.Attempt) string {
	set := a.Writes.Intersect(outcome.MaybeApplied)
	if without := set.Without(outcome.Of(408)); !without.Empty() { // the others say enough
		set = without
	}
	return rule.Failures(set)
}
