package missingbudget

import (
	"fmt"
	"go/ast"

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
			report(rule.Fault{
				Category: "attempts", Evidence: []ast.Node{count(r.Site)},
				How: "and makes " + attempts(r.Bound) + " attempts", Harm: fmt.Sprint(multiplies, most), Advice: lowerCap,
			})
		}
		for _, a := range r.Attempts {
			if p.Enabled("starved") && r.Starved(a) {
				reportStarved(p, r, a)
			}
		}
	}
	if p.Enabled("attempts") {
		for _, c := range p.Model.WiredCaps() {
			if c.Attempts > most {
				reportWiredCap(p, c, most)
			}
		}
	}
	if p.Enabled("bypass") && p.Settings.RetryHelper != "" {
		checkBypasses(p)
	}
}

const (
	multiplies = "an outage multiplies its load by more than "
	lowerCap   = "lower the cap, or raise max-attempts"
)

func attempts(b model.Bound) string {
	if b.Attempts == 0 {
		return "a great many"
	}
	return fmt.Sprint("up to ", b.Attempts)
}

func reportWiredCap(p *rule.Pass, c model.WiredCap, most int) {
	how := "as it is set here"
	if c.Default != "" {
		how = "going by the " + c.Default
	}
	f := rule.Finding{
		Category: "attempts", At: rule.Head(c.At), Operation: c.Retry, Advice: lowerCap,
		Message: fmt.Sprintf("%s makes up to %d attempts, %s, so %s%d", p.Local(c.Retry), c.Attempts, how, multiplies, most),
	}
	if c.Default != "" {
		f.Cause = &rule.Cause{Key: fmt.Sprint(c.Attempts, " ", c.Default), Fault: f.Message, Place: p.Function(c.At)}
	}
	if literal, ok := c.At.(*ast.BasicLit); ok {
		f.Plan = func() (*rule.Fix, *rule.Refusal) { return p.Fixer.LowerCap(literal, c.Attempts) }
	}
	p.Report(f)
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
