package model

import (
	"cmp"
	"go/ast"
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/flow"
	"github.com/retryvet/retryvet/internal/outcome"
)

func (m *Model) attempt(s *classification, o ownership) *Attempt {
	function, _ := s.cycle.Supplier(s.op)
	a := &Attempt{
		Call: newCall(s.op), Entry: s.op.Last.LeadingFrom(function).Call(),
		Repeats: s.Repeats, MayRepeat: outcomes(s.failures), AnyError: s.repeatsAnyError(),
		OwnsMethod: o.method, OwnsBody: o.body, Inner: m.layers(s, function),
	}
	for _, op := range s.cycle.Ops {
		if other := newCall(op); other.sameCall(a.Call) {
			a.agree(other)
		}
	}
	a.Limit, a.SharesContext = s.attemptLimit()
	if function != s.cycle.At {
		a.Closure = function.Node
	}
	if s.cycle.Form != flow.Client && s.cycle.At.Own() {
		a.At = cmp.Or(a.Entry, a.At)
	}
	if s.cycle.Form != flow.Client {
		a.rename(a.Entry)
	}
	var beneath outcome.Set // what an inner retry repeats, and so answers for
	for _, c := range s.op.Within(s.cycle) {
		if inner := m.classify(c, s.op); inner.kind == retry {
			beneath = beneath.Union(outcomes(inner.failures))
		}
	}
	a.OwnsTimeout = o.timeout && beneath.Empty()

	// The statuses of an unseen operation are unknown, other than one that the code itself looks for.
	throttled := s.Throttled && s.op.Protocol != catalog.HTTP && s.op.Protocol != catalog.GRPC &&
		!slices.ContainsFunc(s.failures, func(p flow.RetryPath) bool { return p.Wait.Answered() })
	if throttled {
		a.Repeats = a.Repeats.Union(outcome.Of(429))
	}
	var closed, unnamed, labelled outcome.Set
	for _, path := range s.failures {
		if !path.Named {
			unnamed = unnamed.Union(path.Outcomes)
		}
		if path.Has(flow.Labelled) && !path.Has(flow.Repaired) {
			labelled = labelled.Union(path.Outcomes)
		}
		if path.Has(flow.Drained) {
			a.Drained = a.Drained.Union(path.Outcomes)
		}
		if path.Has(flow.Closed) {
			closed = closed.Union(path.Outcomes)
		}
		if path.Writes || path.AnyMethod && s.cycle.Transport.Known() {
			a.Writes, a.AnyMethod = a.Writes.Union(path.Outcomes.Intersect(s.Repeats)), path.AnyMethod
		} else if path.AnyMethod {
			a.writesIfAny = a.writesIfAny.Union(path.Outcomes.Intersect(s.Repeats))
		}
		if path.Outcomes.Meets(outcome.Of(429)) || throttled && path.Outcomes.Meets(outcome.Error) {
			hidden := path.Wait.Answered() || path.Wait.Perhaps && !path.Wait.Seen() || path.Has(flow.Shown|flow.Layered)
			unheeded := !hidden && s.dropsRetryAfter(path)
			a.Unheeded = a.Unheeded || unheeded
			a.RetryAfter = max(a.RetryAfter, answer(path.Has(flow.AskedServer) && !unheeded, !hidden))
		}
		// A failed dial reads nothing, though it closes the body.
		a.Resent = a.Resent || path.Resent && path.Outcomes != outcome.Dial
		for _, key := range path.Keys {
			a.addKey(key)
		}
	}
	if isCatalogue(labelled) {
		unnamed = unnamed.Union(labelled)
	}
	a.Named = a.MayRepeat.Without(unnamed).Union(s.Invited)
	if s.op.Responds {
		a.Unclosed = a.MayRepeat.Intersect(outcome.Statuses).Without(closed).Without(beneath)
	}
	if s.cycle.Form == flow.Client && !s.cycle.Use.Retry.SpendsBody { // it rewinds the body, or else does not repeat the request
		a.Resent = false
	}
	// A request that a caller built may have no body, unless all requests pass this way.
	if s.op.Body == s.op.Request && !s.cycle.Transport.Known() {
		a.Resent, a.resentIfAny = false, a.Resent
	}
	return a
}

// dropsRetryAfter reports whether a retry path reads the header, and then waits for a time that plainly owes nothing to it.
func (s *classification) dropsRetryAfter(path flow.RetryPath) bool {
	ownWait := s.cycle.Use == nil && path.Wait.Seen() && !path.Wait.Foreign()
	return path.Has(flow.AskedServer) && ownWait && !path.Has(flow.Restrained) && !path.Outcomes.Meets(s.Invited)
}

// isCatalogue reports whether statuses that were each given an error are too many, and too hopeless,
// to have been named in order to repeat them. One or two may be: a 404 that is waited out, say.
func isCatalogue(labelled outcome.Set) bool {
	const several = 3
	return labelled.Meets(outcome.Of(400, 422)) && len(slices.Collect(labelled.Intersect(outcome.Permanent).Numbers())) >= several
}

// suspect reports whether a rule may find fault with the attempt.
func (a *Attempt) suspect() bool {
	return a.Repeats.Meets(outcome.Permanent.Union(outcome.Of(429))) || !a.Writes.Empty() ||
		a.Resent || !a.Unclosed.Empty() || a.Timeout == No
}

func (a *Attempt) addKey(key flow.Key) {
	if i := slices.IndexFunc(a.Keys, func(k Key) bool { return k.Name == key.Name }); i >= 0 {
		a.Keys[i].Fresh = a.Keys[i].Fresh || key.Fresh
	} else {
		a.Keys = append(a.Keys, Key{key.Name, key.Fresh, key.Made.Expr(), key.Field, key.Made.InTransit()})
	}
}

// addAttempt adds an attempt, as one with any that is the same call.
func (s *Site) addAttempt(a *Attempt) {
	i := slices.IndexFunc(s.Attempts, func(b *Attempt) bool { return a.sameCall(b.Call) && a.Entry == b.Entry && a.Method == b.Method })
	if i < 0 {
		s.Attempts = append(s.Attempts, a)
		return
	}
	b := s.Attempts[i]
	b.agree(a.Call)
	b.Repeats, b.MayRepeat, b.Writes = b.Repeats.Union(a.Repeats), b.MayRepeat.Union(a.MayRepeat), b.Writes.Union(a.Writes)
	b.OwnsTimeout, b.AnyError = b.OwnsTimeout && a.OwnsTimeout, b.AnyError || a.AnyError
	if len(a.Inner) > len(b.Inner) {
		b.Inner = a.Inner
	}
}

// layers returns the retries beneath the function that the studied one runs, if they repeat the same failures.
func (m *Model) layers(outer *classification, function flow.StackPos) []Layer {
	var layers []Layer
	// An error that is singled out, such as redis.Nil, is not one that a client repeats.
	singledOut := all(outer.failures, func(l flow.RetryPath) bool { return l.Named }) && !outer.seeksOverload()
	for _, c := range outer.op.Within(outer.cycle) {
		if !c.At.LeadingFrom(function).Known() {
			continue // the helper itself has two layers
		}
		if c.Form == flow.Client && outer.op.Protocol == catalog.Remote && singledOut {
			continue
		}
		if layer := m.layer(c, outer.op); layer.Repeats.Meets(outer.Repeats) {
			layer.Repeats = layer.Repeats.Intersect(outer.Repeats)
			layers = append(layers, layer)
		}
	}
	if op := outer.op; op.Retries > 0 && !(op.Derived && singledOut) {
		layers = append(layers, declaredLayer(op))
	}
	return layers
}

// layer describes a cycle around an operation. It repeats nothing if it is no retry.
func (m *Model) layer(c *flow.Cycle, op *flow.Op) Layer {
	if c.Form == flow.Requeue {
		return Layer{} // its failures go to the queue, not to a caller
	}
	s := m.classify(c, op)
	if s.kind != retry || c.Detours(op) {
		return Layer{}
	}
	layer := Layer{Name: c.Name, Node: c.At.Node, Repeats: s.Repeats, Library: libraryUse(c.Use), Attempts: bound(m.paced([]*classification{s})).Attempts}
	if c.Form == flow.Client && c.Use.Made.Node != nil {
		layer.Node = c.Use.Made.Node
	}
	if path := c.At.Path(); layer.Node == nil && len(path) > 0 {
		layer.Node = path[len(path)-1]
	}
	return layer
}

// declaredLayer is the retry that a directive tells of.
func declaredLayer(op *flow.Op) Layer {
	return Layer{Name: op.Name, Attempts: op.Retries + 1, Node: op.At.OwnCall().Node, Repeats: outcome.Error}
}

// RetriesUnder returns the retries that a call leads to, or is. They are the
// outermost on each path to an operation, and are no supervisors.
func (m *Model) RetriesUnder(call *ast.CallExpr) []Layer {
	m.once.Do(m.build)
	fn := m.holder(call)
	if fn == nil {
		return nil
	}
	var layers []Layer
	for _, op := range m.thorough(fn).Ops {
		var layer Layer
		if op.Retries > 0 && slices.Contains(op.At.Path(), call) {
			layer = declaredLayer(op)
		}
		for _, c := range slices.Backward(op.Within(nil)) {
			if !slices.Contains(c.At.Path(), call) {
				break
			}
			if inner := m.layer(c, op); !inner.Repeats.Empty() {
				layer = inner
			}
		}
		if !layer.Repeats.Empty() && !slices.ContainsFunc(layers, func(l Layer) bool { return l.Name == layer.Name && l.Node == layer.Node }) {
			layers = append(layers, layer)
		}
	}
	return layers
}
