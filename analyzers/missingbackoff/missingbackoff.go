package missingbackoff

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"time"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/reason"
	"github.com/retryvet/retryvet/internal/rule"
)

// Analyzer is the missingbackoff rule.
var Analyzer = rule.New("missingbackoff", run)

func run(p *rule.Pass) {
	for _, r := range p.Retries(model.Undelayed) {
		if r.NoDelay() {
			reportNoDelay(p, r)
		}
		if r.Wired != nil { // the rest is judged where it is written
			continue
		}
		if r.NoJitter() {
			reportNoJitter(p, r)
		}
		if r.NoCeiling() {
			reportNoCeiling(p, r)
		}
		if stale := r.StaleState(); stale != nil {
			reportStale(p, r, stale)
		}
		if p.Enabled("no-growth") && r.NoGrowth() {
			reportWait(p, r, rule.Fault{
				Category: "no-growth", How: "and waits no longer as failures go on", Harm: "it keeps up its load through an outage",
				Advice: "double the wait after each failure, up to a ceiling",
				Plan:   func() (*rule.Fix, *rule.Refusal) { return p.Fixer.Grow(r.Site) },
			})
		}
	}
}

func reportNoDelay(p *rule.Pass, r rule.Retry) {
	f := rule.Fault{
		Category: "no-delay", How: "at once after " + r.Failures(r.Delay.Immediate), Harm: "it adds load to a dependency that is already failing",
		Advice: "wait between attempts, longer each time and with jitter", Note: r.FailoverNote(), Plan: schedule(p, r),
	}
	if r.Bound.Limit == model.Capped {
		f.Harm = "one brief outage can use up all its attempts"
	}
	switch {
	case f.Note != "":
	case r.ConnectsWithCare():
		f.Note = "it does so only after it has connected"
	case !r.Floods():
		f.Note = "it is capped, and not seen to make many attempts"
	}
	if r.Delay.Undecoded != nil {
		f.How = "at once when " + types.ExprString(r.Delay.Undecoded.Fun) + " cannot read the reply"
	}
	if times := rule.KnownTimes(r.Site); times != "" {
		f.How += ", " + times
	}
	if r.Delay.Unitless {
		f.How, f.Advice = "at once, because its wait has no unit and counts nanoseconds", "multiply the wait by a unit such as time.Second"
	}
	found := r.Finding(f)
	if r.Worker && !r.Delay.Unitless {
		found.Message = fmt.Sprintf("the loop in %s calls %s again at once when it fails, so a lasting failure makes it spin", p.Function(r.Node), r.Call(r.Attempts[0]))
		found.Advice, found.Cause = "wait after a failure, or leave the loop", nil
	}
	found.Related = append(found.Related, rule.Related{Node: r.Delay.Bare, Message: "the number with no unit"})
	p.Report(found)
}

// lightWait is the shortest wait at which even clients in step are a light load.
const lightWait = time.Minute

func reportNoJitter(p *rule.Pass, r rule.Retry) {
	f := rule.Fault{
		Category: "no-jitter", How: "with " + waits(r.Site), Harm: "clients that fail together all retry together",
		Advice: "add a random part to the wait", Note: cmp.Or(r.StartNote(), r.FailoverNote()), Plan: schedule(p, r),
	}
	if times := rule.KnownTimes(r.Site); times != "" {
		f.How = times + ", " + f.How
	}
	switch {
	case f.Note != "":
	case !r.FormsHerd():
		f.Note = "it serves one operation, and is not seen to last long"
	case r.Delay.First >= lightWait:
		f.Note = "its attempts are far apart"
	}
	reportWait(p, r, f)
}

func reportNoCeiling(p *rule.Pass, r rule.Retry) {
	f := rule.Fault{
		Category: "no-ceiling", How: "with a wait that grows without a ceiling", Harm: "it can still be asleep long after an outage has ended",
		Advice: "stop the wait growing at a ceiling",
		Plan:   func() (*rule.Fix, *rule.Refusal) { return p.Fixer.Ceiling(r.Site) },
	}
	if r.Delay.Overflows {
		f.How, f.Harm = "with a wait that overflows before its ceiling applies", "a long outage ends all waiting"
		f.Advice = "limit the exponent before the wait is computed"
	} else if r.Bound.Budget {
		f.Note = "a deadline ends the waits"
	}
	reportWait(p, r, f)
}

func reportStale(p *rule.Pass, r rule.Retry, stale *model.Stale) {
	f := rule.Fault{
		Category: "stale-state", Evidence: []ast.Node{stale.At},
		How: "but never resets " + stale.Name + " after a success", Advice: "reset it once the operation has succeeded",
		Harm: "once it has run out, retries stop for good",
		Plan: func() (*rule.Fix, *rule.Refusal) { return p.Fixer.Refresh(r.Site, stale) },
	}
	if stale.AcrossCalls {
		f.How, f.Advice = "with "+stale.Name+", which all calls share and nothing resets", "give each call its own"
	}
	if stale.Raced {
		f.How, f.Harm = "with "+stale.Name+", which calls that run at once all step and reset", "each upsets the waits of the others"
		f.Plan = func() (*rule.Fix, *rule.Refusal) {
			return nil, reason.New(reason.NoPlace, stale.At, "%s is made where no call is in sight", stale.Name)
		}
	}
	if stale.Creeps {
		f.Harm = "after a few outages every reconnect waits as long as it can"
	}
	if stale.LosesWait {
		f.Harm = "once it has run out, retries lose their wait"
	}
	r.Report(f)
}

func schedule(p *rule.Pass, r rule.Retry) func() (*rule.Fix, *rule.Refusal) {
	return func() (*rule.Fix, *rule.Refusal) { return p.Fixer.Schedule(r.Site) }
}

// reportWait reports a fault at the code that sets the delay. Its category needs an entry in lacks.
func reportWait(p *rule.Pass, r rule.Retry, fault rule.Fault) {
	var wait ast.Node
	if r.Library != nil {
		wait = r.Library.Options[catalog.DelayFunc]
	} else if len(r.Delay.Waits) > 0 {
		wait = r.Delay.Waits[0]
	}
	fault.Evidence = []ast.Node{wait}
	f := r.Finding(fault)
	shared := delayFunc(p, wait)
	if shared == nil && fault.Category == "no-jitter" {
		shared = interval(p, wait)
	}
	if shared != nil {
		f.Cause = &rule.Cause{
			Key: fmt.Sprint(fault.Category, " ", shared.Pkg().Path(), " ", shared.Name(), " ", p.Fset.Position(shared.Pos()).Line), Place: p.Function(f.At),
			Fault: shared.Name() + " sets the waits of several retries " + lacks[fault.Category] + ", so " + fault.Harm,
		}
		f.Related = append(f.Related, rule.Related{Node: rule.At(shared.Pos()), Message: "the wait comes from here"})
	}
	p.Report(f)
}

// lacks says what is wrong with a function that computes waits, by category.
var lacks = map[string]string{"no-jitter": "with no jitter", "no-ceiling": "with no working ceiling", "no-growth": "that do not grow"}

// delayFunc returns the project's function that computes or makes a wait, and so does for any other retry that uses it.
func delayFunc(p *rule.Pass, wait ast.Node) types.Object {
	call, ok := wait.(*ast.CallExpr)
	if !ok {
		return nil
	}
	for n := range ast.Preorder(call) {
		inner, ok := n.(*ast.CallExpr)
		if !ok {
			continue
		}
		fn := typeutil.StaticCallee(p.TypesInfo, inner)
		if fn == nil || fn.Pkg() == nil || fn.Pkg() != p.Pkg && (catalog.Standard(fn.Pkg().Path()) || catalog.Find(fn.Pkg().Path()) != nil) {
			continue
		}
		// One that is told how long to sleep decides nothing.
		if hasDuration(fn.Signature().Results()) || inner == call && !hasDuration(fn.Signature().Params()) {
			return fn
		}
	}
	return nil
}

// interval returns the project's field, variable or constant that is the length of a wait, and so of any other that names it.
func interval(p *rule.Pass, wait ast.Node) types.Object {
	call, ok := wait.(*ast.CallExpr)
	if !ok {
		return nil
	}
	for n := range ast.Preorder(call) {
		id, _ := n.(*ast.Ident)
		used := p.TypesInfo.Uses[id]
		if used == nil || used.Pkg() == nil || used.Pkg().Path() == "time" {
			continue
		}
		_, isType := used.(*types.TypeName)
		basic, _ := used.Type().Underlying().(*types.Basic)
		local := used.Parent() != nil && used.Parent() != used.Pkg().Scope()
		if !isType && !local && basic != nil && basic.Info()&types.IsNumeric != 0 {
			return used
		}
	}
	return nil
}

func hasDuration(list *types.Tuple) bool {
	for v := range list.Variables() {
		if v.Type().String() == "time.Duration" {
			return true
		}
	}
	return false
}

// waits describes waits that have no jitter, and claims no more of them than the code shows.
func waits(s *model.Site) string {
	d, sources := s.Delay, len(s.Delay.Waits)
	if s.Library != nil && s.Library.Policy.Base.On() {
		sources++
	}
	// Of several waits, First is only the shortest.
	switch exact := d.First > 0 && sources <= 1; {
	case d.Grows == model.Yes && exact:
		return "waits that grow from " + d.First.String() + " and no jitter"
	case d.Grows == model.Yes:
		return "growing waits and no jitter"
	case d.Grows == model.No && exact:
		return "a fixed " + d.First.String() + " wait and no jitter"
	}
	return "no jitter in its waits"
}
