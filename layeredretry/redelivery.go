package layeredretry

import (
	"fmt"
	"go/ast"
	"go/types"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/source"
	"github.com/retryvet/retryvet/internal/rule"
)

// checkRedelivery reports the retries in handlers whose failure is delivered again.
func checkRedelivery(p *rule.Pass) {
	for _, s := range p.Model.Sites() {
		if s.Form != model.Requeue {
			continue
		}
		for _, r := range s.Requeue.Retries {
			reportRedelivered(p, s, r)
		}
	}
}

func reportRedelivered(p *rule.Pass, requeue *model.Site, r model.Redelivered) {
	via, name := requeue.Requeue.Via, rule.Operation(requeue)
	f := rule.Finding{
		Category: "redelivery", At: rule.Head(r.At),
		Advice:  "make one attempt here, or mark the failure as final",
		Related: []rule.Related{{Node: requeue.Node, Message: "the failure goes back to " + via}},
	}
	retries := "retries " + name
	if site := removable(p, requeue.Requeue.Scope, r); site != nil {
		name = rule.Operation(site)
		retries = "retries " + name
		f.Plan = func() (*rule.Fix, *rule.Refusal) {
			fix, why := p.Fixer.RemoveRetry(site)
			if fix != nil {
				fix.Title, fix.Review = "Leave the repeating to "+via, "check that its limit and delays suit this work"
			}
			return fix, why
		}
	} else if call, ok := r.At.(*ast.CallExpr); ok {
		name = types.ExprString(call.Fun)
		retries = "calls " + name + ", which retries"
	}
	attempts := "all its attempts"
	if r.Attempts > 0 {
		attempts = fmt.Sprint("all ", r.Attempts, " attempts")
	}
	f.Operation = name
	f.Message = fmt.Sprintf("%s %s, and %s delivers its failure again, so each delivery repeats %s", p.Function(r.At), retries, via, attempts)
	p.Report(f)
}

// removable returns the site of a retry, if it is in the handler's file and nothing but the handler leads to it.
func removable(p *rule.Pass, handler ast.Node, r model.Redelivered) *model.Site {
	file := source.Open(p.Pass, handler)
	call, _ := r.At.(*ast.CallExpr)
	for _, s := range p.Model.Sites() {
		switch {
		case file == nil || !file.Holds(s.Node) || s.Form == model.Requeue:
		case s.Node == r.At && s.Form != model.Client:
			return s
		case s.Node != r.Node || !s.OwnsSchedule || call == nil:
		case source.Within(s.Node, handler):
			return s
		default:
			decl := source.Declaration(p.Pass, call)
			if decl != nil && source.Within(s.Node, decl) && !decl.Name.IsExported() && file.Occurrences(decl.Name.Name) == 2 {
				return s
			}
		}
	}
	return nil
}
