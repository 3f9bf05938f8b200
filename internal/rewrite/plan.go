package rewrite

import (
	"go/ast"
	"go/types"
	"net/http"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/outcome"
	"github.com/retryvet/retryvet/internal/reason"
	"github.com/retryvet/retryvet/internal/rewrite/change"
	"github.com/retryvet/retryvet/internal/rewrite/helper"
	"github.com/retryvet/retryvet/internal/rewrite/library"
	"github.com/retryvet/retryvet/internal/rewrite/loop"
	"github.com/retryvet/retryvet/internal/rewrite/source"
	"github.com/retryvet/retryvet/internal/settings"
)

// Cap limits the attempts and the time of a retry or, where giving up would lose work, its rate.
func (f *Fixer) Cap(s *model.Site) (*Fix, *reason.Reason) {
	if why := f.whyUncapped(s); why != nil {
		return nil, why
	}
	return f.plan(s, bound(s))
}

// whyUncapped returns why an endless retry must be left so, or nil.
func (f *Fixer) whyUncapped(s *model.Site) *reason.Reason {
	switch file := source.Open(f.pass, s.Node); {
	case bound(s) == change.Pace && s.BacksOff():
		return reason.New(reason.HoldsWork, s.Node, "giving up would lose work with nobody told; keep the work somewhere before giving up")
	case s.AwaitsStart():
		return reason.New(reason.Readiness, s.Node, "only whoever starts the wait knows how long it may take; give it a deadline there")
	case bound(s) == change.Cap && source.IsSDK(f.pass) && onlyThrottled(s):
		return reason.New(reason.SideEffect, s.Node, "users of this library count on it to wait out a rate limit; give them an option for the longest wait")
	case bound(s) == change.Cap && s.Failover():
		return reason.New(reason.SideEffect, s.Node, "each try goes to another server, so a fixed cap may leave some untried; cap it at a multiple of their number")
	case bound(s) == change.Cap && file != nil && isMeantEndless(file, s.Node):
		return reason.New(reason.HoldsWork, s.Node, "a comment or a name says that it is meant never to give up; choose a limit, or say so in a //retryvet:ignore comment")
	}
	return nil
}

// onlyThrottled reports whether 429 is all that a retry repeats without end.
func onlyThrottled(s *model.Site) bool {
	endless := s.Bound.Skips
	for _, a := range s.Attempts {
		if s.Bound.Skips.Empty() {
			endless = endless.Union(a.Repeats)
		}
	}
	return endless == outcome.Of(429)
}

func isMeantEndless(file *source.File, retry ast.Node) bool {
	return slices.ContainsFunc(file.CommentsOn(retry), func(c *ast.Comment) bool { return catalog.SaysEndless(c.Text) }) ||
		slices.ContainsFunc(file.Variables(retry), func(v *types.Var) bool { return catalog.NamesEndless(v.Name()) })
}

// Schedule gives a retry a wait, with jitter.
func (f *Fixer) Schedule(s *model.Site) (*Fix, *reason.Reason) { return f.plan(s, change.Backoff) }

// Ceiling stops the waits of a retry from growing without end.
func (f *Fixer) Ceiling(s *model.Site) (*Fix, *reason.Reason) { return f.plan(s, change.Ceiling) }

// StopOnPermanent ends a retry on the statuses that will not change.
func (f *Fixer) StopOnPermanent(s *model.Site) (*Fix, *reason.Reason) {
	if why := f.whyUnstopped(s); why != nil {
		return nil, why
	}
	return f.plan(s, change.Stop)
}

// whyUnstopped returns why a retry must go on after any status, or nil.
func (f *Fixer) whyUnstopped(s *model.Site) *reason.Reason {
	var tested bool
	for _, a := range s.Attempts {
		for status := range s.RetriedPermanent(a, f.settings.RetryableStatuses).Intersect(outcome.Statuses).Numbers() {
			tested = tested || source.RetryTestsUse(f.pass, "Status"+strings.ReplaceAll(http.StatusText(status), " ", ""))
		}
	}
	switch {
	case tested:
		return reason.New(reason.SideEffect, s.Node, "a test of the retry answers with such a status, and may expect it to be repeated; stop on it, and let the test answer 503")
	case s.Readiness():
		return reason.New(reason.Readiness, s.Node, "the status may be the very thing that the retry is waiting out; stop on those that cannot be")
	case s.KeepsConnection():
		return reason.New(reason.HoldsWork, s.Node, "to stop would leave the program running without its connection; tell someone of such a status, or wait longer after it")
	case s.Failover():
		return reason.New(reason.SideEffect, s.Node, "the next try goes to another server, which may accept what this one refused; stop on the statuses that all would give")
	}
	return nil
}

// ObeyRetryAfter makes a retry wait as long as the server asks.
func (f *Fixer) ObeyRetryAfter(s *model.Site) (*Fix, *reason.Reason) {
	return f.plan(s, change.RetryAfter)
}

// statusParts are those that depend on what an attempt was answered.
const statusParts = change.Stop | change.RetryAfter

// plan returns the fix for one part of a retry. The parts share a count, a wait and a way out, so
// the fix holds every other part that is wanted and can be had too, and all reports carry the same edits.
func (f *Fixer) plan(s *model.Site, asked change.Parts) (*Fix, *reason.Reason) {
	// Whatever applies only safe fixes must get the safe parts alone.
	safe := change.Safe.Has(asked) && f.settings.Fixes != settings.AllFixes
	if !safe && f.nested(s) {
		if fix, removed, _ := f.oneLayer(s); removed == s {
			return fix, nil
		}
	}
	wanted := f.wanted(s, safe) | asked
	if s.Requeue != nil && asked.Has(change.Pace|change.Backoff) {
		return f.loops.Requeue(s)
	} else if s.Requeue != nil {
		return nil, reason.New(reason.HoldsWork, s.Node, "an item that is not handed back is lost; send those that cannot succeed to a dead-letter queue")
	}
	if s.Form <= model.Recursion {
		return f.inLoop(s, asked, safe)
	}

	write := func(parts change.Parts) (*Fix, *reason.Reason) {
		return f.loops.Call(loop.Job{Site: s, Parts: parts})
	}
	switch inClosure := asked.Has(statusParts) && (s.Library == nil || !library.Decides(s)); {
	case inClosure:
		written := f.written(s)
		if written != nil && (f.wanted(written, safe).Has(asked) || !f.loops.Marks(s) && f.teaches(written, s, wanted&statusParts)) {
			return f.inLoop(written, asked, safe)
		}
		return f.inClosure(s, asked, wanted&statusParts, write)
	case s.Library == nil:
		return most(asked, wanted&^statusParts, write)
	case !library.Decides(s):
		wanted &^= statusParts
	}
	return most(asked, wanted, func(parts change.Parts) (*Fix, *reason.Reason) { return f.libraries.Fix(s, parts) })
}

type writer func(change.Parts) (*Fix, *reason.Reason)

// inClosure also has a predicate respect the closure's mark, where the library lets it override that.
func (f *Fixer) inClosure(s *model.Site, asked, wanted change.Parts, write writer) (*Fix, *reason.Reason) {
	fix, why := most(asked, wanted, write)
	if fix == nil || !wanted.Has(change.Stop) || s.Library == nil || !s.Library.Retry.PredicateRules || s.Library.Options[catalog.Predicate] == nil {
		return fix, why
	}
	predicate, why := f.libraries.Fix(s, change.Stop)
	if predicate == nil {
		return nil, why
	}
	fix.Edits = union(fix.Edits, predicate.Edits)
	return fix, nil
}

// inLoop returns the fix for a retry that is written by hand, and for the closures that only it can stop.
func (f *Fixer) inLoop(s *model.Site, asked change.Parts, safe bool) (*Fix, *reason.Reason) {
	job := loop.Job{Site: s, Parts: f.wanted(s, safe) | asked}
	for _, caller := range f.model.Sites() {
		if caller.Form != model.Helper || caller.Written != s.Node {
			continue
		}
		parts := f.wanted(caller, safe) & statusParts
		if parts != 0 && !f.loops.Marks(caller) && f.teaches(s, caller, parts) {
			job.Callers, job.Parts = append(job.Callers, caller), job.Parts|parts
		}
	}
	bypasses := f.settings.RetryHelper != "" && f.wants(s, "missingbudget/bypass") && !job.Parts.Has(change.Pace) && !s.Supervisor
	if !safe && (job.Parts.Has(change.Cap) || bypasses) && !s.Readiness() && len(job.Callers) == 0 {
		if fix, _ := f.wrap(job, bypasses); fix != nil {
			return fix, nil
		}
	}
	return most(asked, job.Parts, func(parts change.Parts) (*Fix, *reason.Reason) {
		fix, why := f.loops.Step(loop.Job{Site: s, Parts: parts, Callers: job.Callers})
		if fix != nil && safe && !fix.Safe() && parts != asked {
			return nil, nil // another part has made it unsafe
		}
		return fix, why
	})
}

// teaches reports whether a helper can learn of the statuses behind one caller's errors.
func (f *Fixer) teaches(written, caller *model.Site, parts change.Parts) bool {
	// Any error may have a gRPC code, so callers that are out of sight would be affected.
	grpc := slices.ContainsFunc(caller.Attempts, func(a *model.Attempt) bool { return a.Protocol == catalog.GRPC })
	if file := source.Open(f.pass, written.Node); file == nil || grpc && ast.IsExported(file.Func(written.Node).Name) {
		return false
	}
	fix, _ := f.loops.Step(loop.Job{Site: written, Parts: parts, Callers: []*model.Site{caller}})
	return fix != nil && (f.settings.Host.EditsAcrossFiles || f.pass.Fset.File(written.Node.Pos()) == f.pass.Fset.File(caller.Node.Pos()))
}

// wrap hands a loop to the team's own helper, or else to a library that is in use. If named is set, only that of the settings will do.
func (f *Fixer) wrap(job loop.Job, named bool) (fix *Fix, why *reason.Reason) {
	why = reason.New(reason.NoTarget, job.Site.Node, "this package cannot call the retry helper")
	for _, target := range append(helper.Targets(f.pass, f.settings), loop.Libraries(f.pass)...) {
		if target.Func == f.settings.RetryHelper {
			return f.loops.Wrap(job, target)
		}
		// A function that merely retries what it is given, such as Export(send), is nobody's helper.
		if !named && catalog.NamesRetry(target.Func) {
			if fix, why = f.loops.Wrap(job, target); fix != nil {
				break
			}
		}
	}
	return fix, why
}

// written returns the retry that a call of a helper leads to, if that is written by hand in this package.
func (f *Fixer) written(call *model.Site) *model.Site {
	for _, s := range f.model.Sites() {
		if call.Form == model.Helper && s.Node == call.Written && s.Form <= model.Recursion {
			return s
		}
	}
	return nil
}

// most returns the fix for as many of the wanted parts as can be had together, if the one that was asked for is among them.
func most(asked, wanted change.Parts, write writer) (fix *Fix, why *reason.Reason) {
	if fix, _ = write(wanted); fix != nil {
		return fix, nil
	}
	var parts change.Parts
	for part := change.Parts(1); part <= wanted && part != 0; part <<= 1 {
		with := part & wanted
		if part == change.Stop {
			// Stopping alone would uncover the report that Retry-After is ignored.
			with |= wanted & change.RetryAfter
		}
		if !wanted.Has(part) || parts.Has(part) {
			continue
		}
		if more, refusal := write(parts | with); more != nil {
			fix, parts = more, parts|with
		} else if asked.Has(part) {
			why = refusal
		}
	}
	if !parts.Has(asked) {
		return nil, why
	}
	return fix, nil
}

// bound returns the part that ends or tames an endless retry.
func bound(s *model.Site) change.Parts {
	if s.LosesWork() {
		return change.Pace
	}
	return change.Cap
}

// wanted returns the parts for all the faults of a retry that the user has not turned off or silenced.
func (f *Fixer) wanted(s *model.Site, safe bool) (parts change.Parts) {
	add := func(part change.Parts, check string, faulty func() bool) {
		if (!safe || change.Safe.Has(part)) && f.settings.Enabled(check) && faulty() && f.wants(s, check) {
			parts |= part
		}
	}
	some := func(faulty func(*model.Attempt) bool) func() bool {
		return func() bool { return slices.ContainsFunc(s.Attempts, faulty) }
	}
	futile := func(a *model.Attempt) bool { return !s.RetriedPermanent(a, f.settings.RetryableStatuses).Empty() }

	if s.Unbounded() && f.whyUncapped(s) == nil {
		add(bound(s), "unboundedretry/endless", func() bool { return s.Bound.Limit == model.Endless })
		add(bound(s), "unboundedretry/cancel-only", func() bool { return s.Bound.Limit == model.CancelOnly })
	}
	add(change.Backoff, "missingbackoff/no-delay", s.NoDelay)
	add(change.Backoff, "missingbackoff/no-jitter", s.NoJitter)
	if s.Worker {
		return parts
	}
	add(change.Ceiling, "missingbackoff/no-ceiling", s.NoCeiling)
	add(change.Stop, "nontransient/status", func() bool { return some(futile)() && f.whyUnstopped(s) == nil })
	add(change.RetryAfter, "retryafter/ignored", some(func(a *model.Attempt) bool {
		return s.IgnoresRetryAfter(a) && (parts.Has(change.Stop) || !futile(a) || !f.wants(s, "nontransient/status"))
	}))

	add(change.Fewer, "missingbudget/attempts", func() bool { return s.Exceeds(f.settings.Policy.MaxAttempts) })
	add(change.Budget, "missingbudget/total", s.Untimed)
	add(change.Restrain, "missingbudget/total", s.Obedient)
	add(change.Grow, "missingbackoff/no-growth", func() bool {
		return s.NoGrowth() || parts.Has(change.Backoff) && s.Delay.Grows == model.No
	})
	add(change.Listen, "missingbudget/deaf-wait", s.DeafWait)
	add(change.Keep, "silentretry/swallowed", func() bool { return s.Dropped() != nil && s.Dropped().Unread == nil })
	add(change.Log, "silentretry/unlogged", s.Unlogged)
	return parts
}

// wants reports whether a check is on, and not silenced anywhere in a retry.
func (f *Fixer) wants(s *model.Site, check string) bool {
	file := source.Open(f.pass, s.Node)
	return f.settings.Enabled(check) && file != nil && !file.Silences(check, s.Node)
}
