package nonidempotent

import (
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/outcome"
	"github.com/retryvet/retryvet/internal/rule"
)

// Analyzer is the nonidempotent rule.
var Analyzer = rule.New("nonidempotent", run)

// maybeApplied holds the failures after which the server may have done the work.
var maybeApplied = outcome.Error.Union(outcome.Range(500, 599)).Union(outcome.Of(408))

func run(p *rule.Pass) {
	for _, s := range p.Model.Sites() {
		for _, a := range s.Attempts {
			if !s.Supervisor && (a.OwnsMethod || a.AnyMethod && s.OwnsAttempts) && !a.Idempotent && a.Writes.Meets(maybeApplied) {
				check(p, s, a)
			}
		}
	}
}

func check(p *rule.Pass, s *model.Site, a *model.Attempt) {
	isKey := func(k model.Key) bool {
		return catalog.IsKey(k.Name) || slices.ContainsFunc(p.Settings.IdempotencyHeaders, func(h string) bool { return strings.EqualFold(h, k.Name) })
	}
	if slices.ContainsFunc(a.Keys, func(k model.Key) bool { return !k.Fresh && (isKey(k) || catalog.IsRequestID(k.Name)) }) {
		return
	}
	method := a.Method
	if a.AnyMethod {
		method = "POST"
	}
	f := rule.Finding{Operation: a.Name}
	if i := slices.IndexFunc(a.Keys, isKey); i >= 0 {
		key := a.Keys[i]
		f.Category, f.At, f.Fix = "fresh-key", p.Evidence(s, key.Value, a.Entry), p.Fixer.HoistKey(s, a, key)
		f.Message = rule.Subject(s, a.Name) + " makes a new " + key.Name + " for each attempt, so the server can apply the " + method + " twice"
		f.Advice = "make the key once, before the first attempt"
	} else if !a.OnlyReads() {
		f.Category, f.At, f.Fix = "no-key", p.Evidence(s, a.MethodExpr, a.Entry), p.Fixer.AddKey(s, a)
		f.Message = rule.Subject(s, a.Name) + " repeats a " + method + " with no idempotency key after " +
			rule.Failures(a.Writes.Intersect(maybeApplied).Without(outcome.Of(408))) + ", so the server can apply it twice"
		f.Advice = "send one Idempotency-Key header with all attempts"
	} else {
		return
	}
	f.Related = append(rule.Retry(s, f.At), rule.Related{Node: a.Closure, Message: "the function that is repeated"})
	p.Report(f)
}
