package why

import (
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/outcome"
	"github.com/retryvet/retryvet/internal/rule"
)

// These functions decide nothing. Each names the fact that keeps an analyzer
// silent, and is heard only if the analyzer was. Each returns "" if it knows of none.

// silent records why an analyzer may have nothing to report.
func (q *inquiry) silent(analyzer, cause string) {
	if causes := q.answer.Silence[analyzer]; cause != "" && !slices.Contains(causes, cause) {
		q.answer.Silence[analyzer] = append(causes, cause)
	}
}

// byAttempt holds the analyzers that judge what a retry repeats.
var byAttempt = map[string]func(*inquiry, *model.Site, *model.Attempt) string{
	"nontransient":  (*inquiry).transient,
	"nonidempotent": (*inquiry).idempotent,
	"layeredretry":  (*inquiry).single,
	"retryafter":    (*inquiry).obedient,
	"spentbody":     (*inquiry).tidy,
}

func (q *inquiry) explainSilence(s *model.Site) {
	q.silent("unboundedretry", q.bounded(s))
	q.silent("missingbackoff", q.patient(s))
	for _, a := range telling(s) {
		op := s.OperationOf(a)
		q.answer.Open = q.answer.Open || a.Protocol == catalog.Opaque || s.Transport
		q.silent("missingtimeout", limited(op, a.OwnsTimeout || q.Model.Judges(a.Call), !s.Supervisor))
		for analyzer, cause := range byAttempt {
			switch {
			case s.Supervisor:
				q.silent(analyzer, "it applies only to retries")
			case unseen(op) && !(hasStatus(a) && (analyzer == "nontransient" || analyzer == "retryafter")):
				q.silent(analyzer, "what it repeats is unknown here")
			default:
				q.silent(analyzer, cause(q, s, a))
			}
		}
	}
}

func (q *inquiry) elsewhere(s *model.Site) string {
	return "that is judged once, where " + q.Retry(s).Repeater() + " is written or set up"
}

const judgedAtSender = "that is judged where the repeated function or request is made"

func (q *inquiry) bounded(s *model.Site) string {
	switch {
	case s.Supervisor:
		return "it is meant to run for the life of the process"
	case !s.OwnsSchedule:
		return q.elsewhere(s)
	case s.Bound.Limit == model.Capped:
		return "its attempts are counted"
	case s.Bound.Limit == model.Budgeted:
		return "a deadline or timer ends it"
	case s.Bound.Limit == model.UnknownLimit:
		return "a way out that is unknown may be its limit"
	}
	return ""
}

func (q *inquiry) patient(s *model.Site) string {
	switch {
	case !s.OwnsSchedule:
		return q.elsewhere(s)
	case s.Bound.Attempts == 2:
		return "a single repeat needs no backoff"
	case !s.Delay.Immediate.Empty():
		return ""
	case s.Worker:
		return "no lasting failure sends it round without a wait"
	case s.Delay.Jitter == model.Yes:
		return "it waits, with jitter"
	case s.Delay.Jitter == model.Unknown && len(pauses(s)) > 0:
		return strings.Join(pauses(s), "; ")
	case s.Delay.Jitter == model.Unknown && s.Library != nil && s.Library.Policy.Stock.On() && s.Library.Policy.Jitter.Off():
		return "its waits have no jitter, but they come from the default delay of " + s.Library.Name + ", which is left alone"
	case s.Delay.Jitter == model.Unknown && s.Library != nil:
		return "the waits are those of " + s.Library.Name + ", or are set where they cannot be seen"
	case s.Delay.Jitter == model.Unknown:
		return "whether its waits have jitter is unknown"
	case !slices.ContainsFunc(s.Attempts, func(a *model.Attempt) bool { return !a.Loopback }):
		return "calls to this machine form no herd"
	}
	return ""
}

// limited is for the timeout of a call, which this function may not answer for.
func limited(op model.Operation, judged, retried bool) string {
	switch {
	case unseen(op):
		return "whether the call has a timeout is unknown here"
	case op.Timeout == model.Yes:
		return "the client has a timeout"
	case op.Context == model.Deadline:
		return "the context has a deadline"
	case op.Loopback:
		return "the call stays on this machine, or needs no answer"
	case op.Streaming:
		return "the call is meant to stay open"
	case op.Timeout == model.Unknown:
		return "the client may have a timeout"
	case !judged:
		return "that is judged in the function that makes the call, or its context"
	case op.Context == model.Cancellable:
		return "the code can cancel the call"
	case op.Context == model.UnknownContext, op.Context == model.Inherited && !retried:
		return "the context may have a deadline"
	case op.Context == model.NoContext && op.Protocol == catalog.SQL:
		return "a database call with no context is left to missingtimeout/no-context"
	}
	return ""
}

func hasStatus(a *model.Attempt) bool {
	return a.Protocol == catalog.HTTP || a.Protocol == catalog.GRPC || a.MayRepeat.Meets(outcome.Statuses)
}

func (q *inquiry) transient(s *model.Site, a *model.Attempt) string {
	repeated, open := a.Repeats.Intersect(outcome.Permanent), a.MayRepeat.Without(a.Repeats).Intersect(outcome.Permanent)
	switch {
	case !s.OwnsAttempts:
		return judgedAtSender
	case !hasStatus(a):
		return "only HTTP statuses and gRPC codes show that a failure is permanent"
	case !repeated.Intersect(a.Named).Empty():
		return "it singles out " + rule.Failures(repeated.Intersect(a.Named)) + " to repeat"
	case !repeated.Empty() && s.RetriedPermanent(a, q.Settings.RetryableStatuses).Empty():
		return "retryable-statuses lists " + rule.Failures(repeated)
	case !repeated.Empty():
		return ""
	case !open.Empty():
		return "whether it repeats a permanent failure is unknown"
	}
	return "it repeats no permanent failure"
}

func (q *inquiry) idempotent(_ *model.Site, a *model.Attempt) string {
	isKey := func(k model.Key) bool { return !k.Fresh }
	switch {
	case a.Protocol != catalog.HTTP:
		return "it judges only HTTP requests"
	case a.Writes.Empty() && a.Method == "":
		return "no POST or PATCH is seen to be repeated here; each is judged where its method is chosen"
	case a.Method != "" && a.Method != "POST" && a.Method != "PATCH":
		return a.Method + " is safe to repeat"
	case a.Idempotent:
		return "a directive, or all its callers, show that it is safe to repeat"
	case a.OnlyReads():
		return "its path or function is named like one that only reads"
	case a.Repeats.Empty():
		return "whether it repeats the " + a.Method + " is unknown"
	case a.Writes.Without(outcome.Dial).Without(outcome.Range(400, 499).Without(outcome.Of(408))).Empty():
		return "it repeats the write only when it was not processed"
	case !a.OwnsMethod && !a.AnyMethod:
		return "that is judged where the method is chosen"
	case slices.ContainsFunc(a.Keys, isKey):
		return "all attempts carry one key"
	}
	return ""
}

func (q *inquiry) single(s *model.Site, a *model.Attempt) string {
	switch {
	case !s.OwnsAttempts:
		return judgedAtSender
	case len(a.Inner) == 0:
		return "no retry beneath it is seen to repeat the same failures"
	}
	return ""
}

func (q *inquiry) obedient(s *model.Site, a *model.Attempt) string {
	switch throttled := outcome.Of(429); {
	case !s.OwnsAttempts:
		return judgedAtSender
	case !a.MayRepeat.Meets(throttled):
		return "it does not repeat a 429"
	case !a.Repeats.Meets(throttled):
		return "whether it repeats a 429 is unknown"
	case a.RetryAfter == model.Yes:
		return "it reads Retry-After"
	case a.RetryAfter == model.Unknown:
		return "code that is not in sight may read Retry-After"
	case !s.RetriedPermanent(a, q.Settings.RetryableStatuses).Empty():
		return "nontransient reports this retry, and its fix also obeys Retry-After"
	}
	return ""
}

func (q *inquiry) tidy(s *model.Site, a *model.Attempt) string {
	switch {
	case a.Protocol != catalog.HTTP:
		return "it judges only HTTP requests"
	case !a.Resent && a.Unclosed.Empty():
		return "no consumed body is seen to be sent again, nor a response to be left open"
	case a.Resent && !a.OwnsBody, !s.OwnsAttempts:
		return judgedAtSender
	}
	return ""
}
