package nontransient

import (
	"cmp"
	"go/ast"
	"go/types"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/outcome"
	"github.com/retryvet/retryvet/internal/rule"
)

// Analyzer is the nontransient rule.
var Analyzer = rule.New("nontransient", run)

// malformed holds 400 and InvalidArgument.
var malformed = outcome.Of(400, 3)

func run(p *rule.Pass) {
	for _, r := range p.Retries(model.RepeatsPermanent) {
		for _, a := range r.Attempts {
			if permanent := r.RetriedPermanent(a, p.Settings.RetryableStatuses); !permanent.Empty() {
				report(p, r, a, rule.Failures(permanent))
			}
		}
	}
}

func report(p *rule.Pass, r rule.Retry, a *model.Attempt, failures string) {
	fault := rule.Fault{
		Category: "status", Attempt: a, Evidence: []ast.Node{a.Entry},
		How: "even after " + failures, Harm: "a request that cannot succeed is sent " + rule.Times(r.Site),
		Advice: "keep the status in the error, and stop on it", Note: cmp.Or(r.StartNote(), r.FailoverNote()),
		Plan: func() (*rule.Fix, *rule.Refusal) { return p.Fixer.StopOnPermanent(r.Site) },
	}
	if fault.Note == "" && r.Bound.Attempts == 2 && len(a.Inner) == 0 {
		fault.Note = "it wastes only one request"
	}
	// The rest can pass, as when a token is renewed or a record appears, and the author has had them in mind.
	if fault.Note == "" && !a.MayRepeat.Meets(malformed) {
		fault.Note = "it does stop on a malformed request"
	}
	f := r.Finding(fault)
	if fn := hider(p, r, a); fn != nil {
		f.Cause = &rule.Cause{
			Key: fn.FullName(), Place: p.Function(f.At),
			Fault: r.Call(a) + " is retried even after " + failures + ", so a request that cannot succeed is sent again",
		}
	}
	p.Report(f)
}

// hider returns the package's function that turns the statuses of a retry's one call into errors.
// It must tell them apart before any retry of it can stop.
func hider(p *rule.Pass, r rule.Retry, a *model.Attempt) *types.Func {
	if r.Wired != nil || r.Form == model.Helper || r.Form == model.Client || len(r.Attempts) > 1 || a.Entry == nil || a.Protocol != catalog.HTTP {
		return nil
	}
	if fn := typeutil.StaticCallee(p.TypesInfo, a.Entry); fn != nil && fn.Pkg() == p.Pkg {
		return fn
	}
	return nil
}
