package model

import (
	"cmp"
	"slices"
	"time"

	"github.com/retryvet/retryvet/internal/flow"
	"github.com/retryvet/retryvet/internal/ir"
	"github.com/retryvet/retryvet/internal/outcome"
)

// A StageKind says what a stage does to the operation beneath it.
type StageKind string

// The kinds of stage.
const (
	Retry StageKind = "retry"
	// Redelivery is a retry by a queue, to which a consumer hands back a message that has failed.
	Redelivery StageKind = "redelivery"
	FanOut     StageKind = "fan-out"  // a loop that runs it for each item, whether or not it fails
	Sequence   StageKind = "sequence" // calls that are written one after the other, and go on after a failure
	Service    StageKind = "service"  // a loop that runs it for the life of the process, or of a queue
	TimeLimit  StageKind = "deadline" // of its context, or of a client around a transport; the length is Bound.Total
)

// Retries reports whether it runs the operation again because it failed.
func (k StageKind) Retries() bool { return k == Retry || k == Redelivery }

// A Stage is one of the things on a path that bear on its requests or its time.
type Stage struct {
	Kind StageKind
	Name string
	Location
	// Bound.Attempts is also the number of items of a FanOut, or of calls in a Sequence.
	Bound Bound
	Waits Waits
	// Source is where Bound.Attempts comes from, or the length of a TimeLimit.
	Source Source
	// Repeats holds the failures after which it goes on.
	Repeats outcome.Set

	// Spawn is the call with which a FanOut or Service starts a goroutine in each round, if it does.
	Spawn *Location
	// Limited says whether anything limits how many of those run at once.
	Limited Answer
	// Abreast reports that no round is seen to wait for another.
	Abreast bool

	// One of these tells it from another run of the same code.
	scope    *flow.Scope
	deadline flow.StackPos
}

// Waits are the longest that a stage can wait while the operation fails.
type Waits struct {
	Total, Longest time.Duration
	Unknown        bool // they may be longer
	Deaf           bool // the end of the context does not cut them short
	Jitter         bool
}

func (c pathFinder) stages(r *flow.Route) []Stage {
	var stages []Stage
	for i := 0; i <= len(r.Scopes); i++ {
		for _, limit := range slices.Backward(r.Deadlines) {
			if limit.Under == i {
				stages = append(stages, c.deadline(limit))
			}
		}
		if i == len(r.Scopes) || r.Scopes[i].Cycle == nil {
			continue
		}
		if s := c.stage(r, r.Scopes[i], r.Scopes[i+1:]); s.Kind != "" {
			stages = append(stages, s)
		}
	}
	if retriesInside(r) {
		stages = append(stages, c.innerRetry(r))
	}
	return stages
}

// retriesInside reports whether the last call of a route repeats itself, in code that is not run.
func retriesInside(r *flow.Route) bool { return r.Retries > 0 || r.RetriesUnknown }

func (c pathFinder) innerRetry(r *flow.Route) Stage {
	s := Stage{
		Kind: Retry, Name: r.Name, Location: c.place(r.Calls[len(r.Calls)-1]),
		Bound: Bound{Limit: Capped, Attempts: r.Retries + 1}, Waits: Waits{Unknown: true}, Repeats: outcome.Failure,
		Source: Source{Text: "//retryvet:retries"},
	}
	switch {
	case r.RetriesUnknown:
		s.Bound, s.Source = Bound{Limit: UnknownLimit}, DependencySource
	case r.Derived:
		s.Source = DependencySource
	}
	return s
}

func (c pathFinder) deadline(limit flow.Limit) Stage {
	s := Stage{Kind: TimeLimit, Name: "deadline", Bound: Bound{Total: limit.Length}, deadline: limit.StackPos}
	if limit.Client {
		s.Name = "client timeout"
	}
	if limit.Known() {
		s.Location = c.place(limit.Step)
	}
	return s
}

// stage describes one scope of a route. It has no kind if the operation runs only once in it.
func (c pathFinder) stage(r *flow.Route, scope *flow.Scope, inner []*flow.Scope) Stage {
	cycle := scope.Cycle
	s := Stage{Name: cycle.Name, Location: c.place(scope.Step), scope: scope}
	spawn := slices.IndexFunc(inner, func(s *flow.Scope) bool { return s.Cycle == nil })
	var paths []flow.RetryPath
	switch {
	case cycle.Form == flow.Requeue && (!slices.Contains(r.Within(nil), cycle) || !c.retries(cycle, r.Op)):
		return Stage{} // a failed item is not handed back
	case spawn >= 0 && cycle.Form != flow.Requeue: // nothing tells the scope of the failure
		at := c.place(inner[spawn].Step)
		s.Spawn, s.Limited, s.Repeats = &at, c.limited(r, s.Node), outcome.Failure
		s.Waits.Unknown = s.Node == nil || c.pauses(s.Node, r)
		// A callee that starts a goroutine may also wait for it.
		s.Abreast = at.Func == s.Func && s.Limited == No && !s.Waits.Unknown && !c.queues(r, scope)
	case cycle.Detours(r.Op):
		return Stage{}
	case !slices.Contains(r.Within(nil), cycle), !c.mayRetry(cycle):
		paths = c.rounds(r, scope)
	case c.retries(cycle, r.Op):
		tried := c.classify(cycle, r.Op)
		s.Kind, s.Repeats = Retry, outcomes(tried.failures)
		s.Bound, s.Waits = c.figures(s.CodeID, tried)
		s.Source = attemptsSource(cycle, s.Bound.Attempts)
		if cycle.Form == flow.Requeue {
			s.Kind = Redelivery
		}
		return s
	case c.classify(cycle, r.Op).kind == supervisor:
		s.Kind = Service
		return s
	default:
		paths = c.classify(cycle, r.Op).Paths
	}

	var wait flow.Wait
	for _, path := range paths {
		if s.Repeats = s.Repeats.Union(path.Outcomes.Intersect(outcome.Failure)); path.Wait.High >= wait.High {
			wait = path.Wait
		}
	}
	switch {
	case s.Repeats.Empty():
	case scope.Serves() || c.overMessages(s.Node):
		s.Kind, s.Repeats = Service, outcome.Set{}
	default:
		s.Kind, s.Bound = FanOut, Bound{Limit: Capped, Attempts: items(scope, r.Op, paths)}
		if use := cycle.Use; use != nil {
			s.Bound, s.Waits.Unknown = policyBound(use), true
		}
		if s.Bound.Attempts == 1 {
			return Stage{}
		}
		s.Waits.add(wait, s.Bound.Attempts)
	}
	return s
}

// A loopCall is a loop over items, and the call in it that leads to some operations.
type loopCall struct{ loop, call ir.CodeID }

// A loopSample holds the ways round that the costly injections under one call have shown.
type loopSample struct {
	injections int
	paths      []flow.RetryPath
}

// rounds returns the ways round a loop over items. Hundreds of operations may lie under one
// call in it, whose failure the loop treats alike, so a few that are costly stand for the rest.
func (c pathFinder) rounds(r *flow.Route, scope *flow.Scope) []flow.RetryPath {
	const enough = 2
	call := slices.IndexFunc(r.Calls, func(s flow.Step) bool { return s.Code == scope.Step.Code })
	if !c.forMap() || call < 0 || scope.Trips() > 0 {
		return scope.Cycle.InjectFaults(r.Op).Paths
	}
	key := loopCall{c.place(scope.Step).CodeID, c.place(r.Calls[call]).CodeID}
	sample := c.samples[key]
	if sample.injections >= enough {
		return sample.paths
	}
	injection := scope.Cycle.InjectFaults(r.Op)
	if injection.Cost > costly {
		for _, path := range injection.Paths {
			path.Wait.Places = nil // which would keep the whole run alive
			sample.paths = append(sample.paths, flow.RetryPath{Outcomes: path.Outcomes, Wait: path.Wait})
		}
		c.samples[key] = loopSample{sample.injections + 1, sample.paths}
	}
	return injection.Paths
}

// items returns how many rounds of a loop reach an operation that keeps failing, or 0 if that is not a constant.
func items(scope *flow.Scope, op *flow.Op, paths []flow.RetryPath) int {
	trips, most := scope.Trips(), 0
	for _, path := range paths {
		if trips == 0 || most >= trips || !path.Outcomes.Meets(outcome.Failure) {
			continue
		}
		// Its body may skip some of the rounds that its header allows, or leave early.
		most = max(most, cmp.Or(scope.Cycle.Unroll(op, path, 0).Attempts, trips))
	}
	return min(trips, cmp.Or(most, trips))
}

// add accounts for a wait that happens so many times.
func (w *Waits) add(wait flow.Wait, times int) {
	w.lengthen(float64(wait.Duration()), times)
	w.Unknown, w.Deaf = w.Unknown || wait.Perhaps && !wait.Seen() || !wait.Constant(), w.Deaf || wait.Deaf
	w.Jitter = w.Jitter || wait.Random()
}

func (w *Waits) lengthen(wait float64, times int) {
	const forever = 1 << 62
	w.Total, w.Longest = time.Duration(min(float64(w.Total)+wait*float64(times), forever)), max(w.Longest, time.Duration(min(wait, forever)))
}

// waits returns those of a retry, after the failure that has the longest.
func waits(s *classification, attempts int) Waits {
	var most Waits
	for _, schedule := range s.followed() {
		var w Waits
		for _, wait := range schedule.Besides {
			if wait.Seen() {
				w.add(wait, 1)
			}
		}
		own := schedule.Waits
		if use := s.cycle.Use; use != nil && use.OwnDelay && attempts > 0 && len(own) == attempts && len(own[0].Places) == 1 {
			own = own[:attempts-1] // a library does not wait after its last attempt
		}
		for _, wait := range own {
			w.add(wait, 1)
		}
		if len(own) > 0 && len(own) < attempts-1 { // the schedule was not followed to its end
			w.add(own[len(own)-1], attempts-1-len(own))
			w.Unknown = w.Unknown || schedule.Grows
		}
		w.Unknown = w.Unknown || attempts == 0 && schedule.Grows && !schedule.Clamped || s.cycle.Iterator != nil
		most = Waits{max(most.Total, w.Total), max(most.Longest, w.Longest), most.Unknown || w.Unknown, most.Deaf || w.Deaf, most.Jitter || w.Jitter}
	}
	if use := s.cycle.Use; use != nil && !use.OwnDelay {
		const many = 100 // enough to reach any ceiling
		for n := range min(max(attempts-1, 0), 100_000) {
			wait, _ := use.Policy.LongestWait(n)
			most.lengthen(wait, 1)
		}
		last, known := use.Policy.LongestWait(many)
		if attempts == 0 {
			most.lengthen(last, 0)
		}
		most.Unknown = most.Unknown || !known || !use.Policy.RetryAfter.Off() || attempts > 100_000
		most.Jitter = most.Jitter || use.Policy.Jitter.On()
		most.Deaf = most.Deaf || s.cycle.Form != flow.Client && use.Context != Deadline
	}
	return most
}
