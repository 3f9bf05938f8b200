package model

import (
	"iter"
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/flow"
	"github.com/retryvet/retryvet/internal/ir"
	"github.com/retryvet/retryvet/internal/outcome"
)

// A fault is something wrong with an operation, as one run shows it.
type fault struct {
	key   faultKey
	judge *Model
	op    *flow.Op
	// retry and attempt are nil for a call that is not retried.
	retry   *classification
	attempt *Attempt

	parts  []flow.Part // that bring it about, the likeliest to blame first
	figure *flow.Part  // that takes a limit or a wait away

	outer    *fault // whose report would tell of this one too
	reported bool
}

// A faultKey names a fault by its code, and so alike in every run.
type faultKey struct {
	kind        WiredKind
	op          *ir.Instr
	cycle, task *ir.Func
}

// retriesOf yields each operation of an exploration with the retries and supervisors around it,
// outermost first. It leaves out those whose way is in seen, if that is not nil, and adds the rest.
func (m *Model) retriesOf(e *flow.Exploration, seen map[uint64]bool) iter.Seq2[*flow.Op, []*classification] {
	return func(yield func(*flow.Op, []*classification) bool) {
		ops, tried := slices.Clone(e.Ops), make(map[injectionKey]bool)
		for _, c := range e.Cycles {
			if !m.program.MayRetry(c) {
				continue
			}
			for _, op := range candidates(c) {
				if tried[injectionKey{c, op}] = true; op.Synthetic && seen == nil {
					ops = append(ops, op)
				}
			}
		}
		for _, op := range ops {
			if seen != nil {
				if seen[op.Way()] {
					continue
				}
				seen[op.Way()] = true
			}
			cycles := slices.DeleteFunc(op.Within(nil), func(c *flow.Cycle) bool { return !tried[injectionKey{c, op}] })
			if seen != nil && len(cycles) > 0 && !op.OwesToWiring(cycles) {
				cycles = nil
			}
			var retries []*classification
			for _, c := range cycles {
				if m.classify(c, op).kind != notRetry && !leftToQueue(c) {
					retries = append(retries, m.classify(c, op))
				}
			}
			if !yield(op, retries) {
				return
			}
		}
	}
}

// faultsOf returns the faults of an operation. In a wired run they are those that have a part
// to blame. In a plain one they are those that the explored function answers for.
func (m *Model) faultsOf(e *flow.Exploration, op *flow.Op, retries []*classification, wired bool) []*fault {
	j := &inspection{Model: m, op: op, wired: wired}
	for _, s := range retries {
		j.schedule(s)
		if s.kind == retry {
			j.retries = append(j.retries, s)
		}
	}
	j.layered()
	j.unkeyed()
	j.permanent()
	// A call whose client or context may be either of two has no timeout only if neither has.
	limited := func(other *flow.Op) bool {
		return other.Instr() == op.Instr() && (!other.Unlimited && other.At.Beside(op.At) || other.Context == Deadline && other.Client == op.Client)
	}
	if op.Unlimited && !slices.ContainsFunc(e.Ops, limited) {
		j.timeout()
	}
	return j.faults
}

// An inspection finds the faults of one operation.
type inspection struct {
	*Model
	op       *flow.Op
	wired    bool
	retries  []*classification // outermost first
	attempts map[*classification]*Attempt
	faults   []*fault
}

func (j *inspection) attemptOf(s *classification) *Attempt {
	if j.attempts[s] == nil {
		if j.attempts == nil {
			j.attempts = make(map[*classification]*Attempt)
		}
		j.attempts[s] = j.attempt(s, ownership{outcomes: true, method: true, timeout: true})
	}
	return j.attempts[s]
}

// owned tells what the function of a plain run answers for.
func (j *inspection) owned(s *classification) ownership {
	if j.wired {
		return ownership{}
	}
	return j.owns(s.cycle, j.op)
}

// found adds a fault, unless it is not this run's to tell. The retry may be nil.
func (j *inspection) found(key faultKey, s *classification, owned bool, parts ...[]flow.Part) *fault {
	f := &fault{key: key, judge: j.Model, op: j.op, retry: s, parts: slices.Concat(parts...)}
	if j.wired {
		// A constructor may complete a fault by what it does unless it is told otherwise.
		holders, _ := j.op.Between(nil)
		f.parts = append(f.parts, backward(holders)...)
	}
	if j.wired && len(f.parts) > 0 || !j.wired && owned {
		if j.faults = append(j.faults, f); s != nil {
			f.attempt = j.attemptOf(s)
		}
	}
	return f
}

func backward(parts []flow.Part) []flow.Part {
	parts = slices.Clone(parts)
	slices.Reverse(parts)
	return parts
}

// keyOf names a retry and the function that it is handed.
func (j *inspection) keyOf(kind WiredKind, s *classification) faultKey {
	function, _ := s.cycle.Supplier(j.op)
	return faultKey{kind: kind, cycle: s.cycle.At.Code(), task: function.Code()}
}

func (j *inspection) layered() {
	var outer *fault
	for i, s := range j.retries {
		if i == len(j.retries)-1 && j.op.Retries == 0 || len(j.attemptOf(s).Inner) == 0 {
			continue
		}
		key := j.keyOf(Layered, s)
		if key.op = j.op.Instr(); s.cycle.Form == flow.Client { // which is judged where it is set up, for all its calls
			key = faultKey{kind: Layered, cycle: s.cycle.Use.Made.Code()}
		}
		senders, beneath := j.op.Between(s.cycle)
		// A count may be all that switches a layer on.
		var counts []flow.Part
		for _, s := range j.retries[i:] {
			if figure, ok := s.cycle.Cap(bound(j.paced([]*classification{s})).Attempts); ok {
				counts = append(counts, figure)
			}
		}
		if j.wired && !isSupplied(s.cycle, slices.Concat(senders, beneath)) && !slices.ContainsFunc(counts, isDefault) {
			continue
		}
		f := j.found(key, s, j.owned(s).outcomes, senders, beneath, counts)
		f.outer, outer = outer, f
	}
}

// isSupplied reports whether any of the parts beneath a cycle comes from the wiring. One that the cycle
// makes does not, nor does a function that its maker hands to the cycle, since a plain run shows those.
func isSupplied(c *flow.Cycle, parts []flow.Part) bool {
	return slices.ContainsFunc(parts, func(p flow.Part) bool {
		return !c.Holds(p.Made()) && !(p.IsFunc() && c.At.LeadingFrom(p.Made()).Known())
	})
}

func isDefault(figure flow.Part) bool { return defaultOf(figure) != "" }

// unkeyed finds a write that is repeated without one key. A key has to be made above the outermost retry.
func (j *inspection) unkeyed() {
	if !isWrite(j.op) {
		return
	}
	stable := func(k Key) bool { return !k.Fresh && (catalog.IsKey(k.Name) || catalog.IsRequestID(k.Name)) }
	for _, s := range j.retries {
		a := j.attemptOf(s)
		// A transport of this module is reported where it is written.
		shared := s.cycle.Transport.Known() && s.cycle.Module == j.pkg.Module
		if shared || !a.Writes.Meets(outcome.MaybeApplied) || a.Idempotent || a.OnlyReads() || slices.ContainsFunc(a.Keys, stable) {
			continue
		}
		senders, beneath := j.op.Between(s.cycle)
		key := faultKey{kind: Unkeyed, op: j.op.Instr(), task: j.op.MethodAt.Code()}
		if j.found(key, s, j.owned(s).method, backward(senders), beneath); j.wired {
			return
		}
	}
}

// permanent finds the innermost retry that repeats what cannot succeed.
func (j *inspection) permanent() {
	for _, s := range slices.Backward(j.retries) {
		// What a client or a transport repeats does not depend on what it is wired to.
		if s.cycle.Form == flow.Client || s.cycle.Transport.Known() || !s.Repeats.Meets(outcome.Permanent) {
			continue
		}
		if a := j.attemptOf(s); !a.Repeats.Intersect(outcome.Permanent).Without(a.Named).Empty() {
			senders, beneath := j.op.Between(s.cycle)
			// Unless the wiring chooses what is called, the retry's own function shows it.
			if !j.wired || len(senders) > 0 {
				j.found(j.keyOf(RepeatsPermanent, s), s, j.owned(s).outcomes, backward(senders), beneath)
			}
			return
		}
	}
}

func (j *inspection) timeout() {
	op := j.op
	if op.Unfollowed || op.Synthetic || op.Protocol == catalog.Opaque {
		return
	}
	c, key := newCall(op), faultKey{kind: NoTimeout, op: op.Instr()}
	if op.Undated {
		c.Context = Background
	}
	// Far from where it is made, a Background context is simply the context of the program.
	near := c.Context != Background || op.ContextKept() || op.ContextAt.Known() && op.At.Depth()-op.ContextAt.Depth() <= farthest
	var s *classification
	owned := !j.wired && ownsCall(op)
	switch {
	case !c.Unlimited():
		return
	case c.Hangs() && near, c.StallsHandler():
	case len(j.retries) > 0 && (c.Context == Inherited || c.Context == Handler || c.Context == Background):
		s = j.retries[len(j.retries)-1]
		owned = j.owned(s).timeout
	default:
		return
	}
	var senders []flow.Part
	if s != nil {
		senders, _ = op.Between(s.cycle)
	}
	f := j.found(key, s, owned, op.Limits(), backward(senders))
	if figures := op.Timeout(); len(figures) > 0 {
		f.figure = &figures[0]
	}
}

// schedule finds a retry whose cap or wait a figure or a policy takes away.
func (j *inspection) schedule(s *classification) {
	c := s.cycle
	counts, durations := c.Zeros()
	policy := c.Policy()
	if j.wired && len(counts)+len(durations)+len(policy) == 0 {
		return
	}
	key := faultKey{cycle: c.At.Code()}
	if c.Form == flow.Client {
		key.cycle = c.Use.Made.Code()
	}
	site := &Site{OwnsSchedule: true, Supervisor: s.kind == supervisor}
	site.Bound, site.Delay = bound(j.paced([]*classification{s})), delay(j.paced([]*classification{s}))
	blame := func(kind WiredKind, figures []flow.Part) {
		if key.kind = kind; j.wired && len(figures)+len(policy) == 0 {
			return
		}
		if f := j.found(key, s, !j.wired && j.ownsSchedule(c), figures, policy); len(figures) > 0 {
			f.figure = &figures[0]
		}
	}
	// A connect loop beneath a supervisor is endless by design.
	supervised := j.op.Connects && len(j.op.Within(nil)) > len(j.op.Within(c))+1
	if site.Unbounded() && !supervised {
		blame(Unbounded, append(counts, durations...))
	}
	if site.NoDelay() {
		blame(Undelayed, durations)
	}
}
