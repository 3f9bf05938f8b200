package missingbudget

import (
	"fmt"
	"go/ast"

	"honnef.co/go/tools/analysis/code"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rule"
)

// Analyzer is the missingbudget rule.
var Analyzer = rule.New("missingbudget", run)

func run(p *rule.Pass) {
	most := p.Settings.Policy.MaxAttempts
	for _, r := range p.Retries() {
		report := func(f rule.Fault) {
			f.Plan = func() (*rule.Fix, *rule.Refusal) { return p.Fixer.Tighten(r.Site, f.Category) }
			r.Report(f)
		}
		switch {
		case !p.Enabled("total"):
		case r.Obedient():
			report(rule.Fault{
				Category: "total", How: "and obeys Retry-After with no ceiling", Harm: "the server can hold it for any length of time",
				Advice: "give up if the server asks for more time than is left",
			})
		case r.Untimed():
			report(rule.Fault{
				Category: "total", How: "and caps its attempts but not its total time", Harm: "slow failures add up",
				Advice: "give all attempts one deadline",
			})
		}
		if p.Enabled("deaf-wait") && r.DeafWait() {
			report(rule.Fault{
				Category: "deaf-wait", Evidence: []ast.Node{wait(r.Site)},
				How: "and waits without regard to its context", Harm: "it goes on after the caller has left",
				Advice: "end the wait when the context is done",
			})
		}
		if r.Exceeds(most) {
			report(tooMany(r.Bound.Attempts, most, count(r.Site)))
		} else if p.Enabled("attempts") {
			checkGivenCap(p, r)
		}
		for _, a := range r.Attempts {
			if p.Enabled("starved") && r.Starved(a) {
				reportStarved(p, r, a)
			}
		}
	}
	if p.Enabled("bypass") && p.Settings.RetryHelper != "" {
		checkBypasses(p)
	}
}

func tooMany(attempts, most int, count ast.Node) rule.Fault {
	made := "a great many"
	if attempts > 0 {
		made = fmt.Sprint("up to ", attempts)
	}
	return rule.Fault{
		Category: "attempts", Evidence: []ast.Node{count},
		How: "and makes " + made + " attempts", Harm: fmt.Sprint("an outage multiplies its load by more than ", most),
		Advice: "lower the cap, or raise max-attempts",
	}
}

// checkGivenCap reports a call that has a helper make too many attempts.
func checkGivenCap(p *rule.Pass, r rule.Retry) {
	given, most := r.GivenCap(), p.Settings.Policy.MaxAttempts
	if given <= most {
		return
	}
	literal := argument(p, r.Node, given)
	fault := tooMany(given, most, literal)
	f := r.Finding(fault)
	if literal == nil { // a default or a named figure, which other callers share
		key, _ := p.Locate(r.Holder())
		f.Cause = &rule.Cause{
			Key: fmt.Sprint("attempts ", given, " ", key), Place: p.Function(f.At),
			Fault: fmt.Sprintf("%s is set to make up to %d attempts, so %s", r.Repeater(), given, fault.Harm),
		}
	} else {
		f.Plan = func() (*rule.Fix, *rule.Refusal) { return p.Fixer.LowerCap(literal.(*ast.BasicLit), given) }
	}
	p.Report(f)
}

// argument returns the literal in a call that counts so many attempts, or the retries among them. It may be nil.
func argument(p *rule.Pass, call ast.Node, attempts int) (found ast.Node) {
	ast.Inspect(call, func(n ast.Node) bool {
		if literal, ok := n.(*ast.BasicLit); ok && found == nil {
			if value, ok := code.ExprToInt(p.Pass, literal); ok && (int(value) == attempts || int(value) == attempts-1) {
				found = literal
			}
		}
		_, isFunc := n.(*ast.FuncLit)
		return !isFunc
	})
	return found
}

func reportStarved(p *rule.Pass, r rule.Retry, a *model.Attempt) {
	one := "no less"
	if a.Limit > 0 {
		one = a.Limit.String()
	}
	f := r.Finding(rule.Fault{
		Category: "starved", Attempt: a,
		How: fmt.Sprintf("and has %v in all and %s for one attempt", r.Total(), one), Harm: "an attempt that hangs is never retried",
		Advice: "give each attempt a fraction of the total",
		Plan:   func() (*rule.Fix, *rule.Refusal) { return p.Fixer.Share(r.Site, a) },
	})
	f.At = rule.Head(a.At)
	p.Report(f)
}

func wait(s *model.Site) ast.Node {
	if len(s.Delay.Waits) != 1 {
		return nil
	}
	return s.Delay.Waits[0]
}

// count returns the setting of a library that caps the attempts, or nil.
func count(s *model.Site) ast.Node {
	if s.Library == nil {
		return nil
	} else if x := s.Library.Options[catalog.Attempts]; x != nil {
		return x
	}
	return s.Library.Options[catalog.Retries]
}
