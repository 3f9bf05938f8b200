package flow

import (
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/ir"
	"github.com/retryvet/retryvet/internal/outcome"
)

// A Spin is a way round a loop that a lasting failure takes again and again, on which nothing takes time.
type Spin struct {
	Outcomes outcome.Set
	// Undecoded is the call that notices the failure, if that is one which cannot decode the reply.
	Undecoded StackPos
}

// A spinning is the search for a Spin that is in progress.
type spinning struct {
	hurried   bool // the paths that may take time are dropped
	undecoded StackPos
}

// Spin looks for a spin after some failures of an operation. A retry path cannot show
// one, since it is all the paths of an outcome in one, and waits if any of them does.
func (c *Cycle) Spin(op *Op, failures outcome.Set) (spin Spin) {
	m := c.m
	c.spinning = &spinning{hurried: true}
	defer func() { c.spinning = nil }()
	hurried, ok := c.failOnce(op, failures)
	if !ok {
		return Spin{}
	}
	// Whatever was changed after the failure may be what a later test reads, or may mend the connection.
	mutable := func(q predicate) bool { return q.taint&(volatile|mixed|blurred|cancel) != 0 }
	if hurried.Has(Changed) && (op.Reads || slices.ContainsFunc(m.Support(hurried.cond), mutable)) {
		return Spin{}
	}
	// The failure alone must lead to it, not a setting that turns the wait off.
	c.spinning.hurried = false
	all, _ := c.failOnce(op, failures)
	given := func(q predicate) bool { return hurried.Has(Changed) || q.taint&(volatile|mixed|blurred) == 0 }
	if fast := m.Project(hurried.cond, given); m.exhausted() || m.Or(fast, m.Project(all.cond, given)) != fast {
		return Spin{}
	}
	c.spinning.hurried = true
	if limits := c.Limits(op, hurried); limits.Counted || limits.Timed || m.exhausted() {
		return Spin{}
	}
	return Spin{hurried.Outcomes, c.spinning.undecoded}
}

// failOnce returns, as one, the retry paths of the failures that are of no sort which the code tests for.
func (c *Cycle) failOnce(op *Op, failures outcome.Set) (all RetryPath, ok bool) {
	m, t := c.m, c.begin(op, failures)
	t.undisturbed, t.last = true, 1
	for states := copies(c.entry); len(states) > 0; {
		states = c.advance(states)
	}
	for _, path := range t.paths {
		plain := m.Denying(path.cond, func(q predicate) bool { return q.taint&answer != 0 })
		if plain != never && path.Has(Noticed) && !path.Moved && !path.Named {
			all.Outcomes, all.Events, all.cond = all.Outcomes.Union(path.Outcomes), all.Events|path.Events, m.Or(all.cond, plain)
		}
	}
	return all, all.cond != never && !m.exhausted()
}

func (m *machine) spinning() *spinning {
	if m.injection == nil {
		return nil
	}
	return m.injection.cycle.spinning
}

// lingers reports whether a path is of no use to the search for a spin, since it may have taken time.
func (m *machine) lingers(st *state) bool {
	s := m.spinning()
	return s != nil && s.hurried && st.sends > 0 && (st.wait.Seen() || st.wait.Perhaps || st.events&Received != 0)
}

// mayBlock notes something that is no backoff, but that a spin cannot pass either.
func (m *machine) mayBlock(st *state) {
	st.wait.Perhaps = st.wait.Perhaps || m.spinning() != nil
}

// fetched reports whether an attempt is given what an unseen call has yielded, which may be the next item
// and may have taken any time. Deep in a client, such calls only build the request.
func (m *machine) fetched(st *state, s *sending, now *sent) bool {
	given := now.subject
	for f := s.f; m.preparing(st, f.depth); f = f.parent {
		given = []summary{m.summarize(st, f.args)}
	}
	return slices.ContainsFunc(given, func(s summary) bool { return s.taint&volatile != 0 })
}

// noteChange notes an instruction that may alter the program's state after a failure.
// Only the functions that lead to the operation count, since any callee of theirs does.
func (m *machine) noteChange(st *state, f *frame, in *ir.Instr) {
	if m.spinning() == nil || st.round != m.injection.round || !m.injection.frames[f.id] {
		return
	}
	switch in.Op {
	case ir.Store, ir.SetIndex:
		if st.reg(in.Args[0]).kind != object {
			st.events |= Changed
		}
	case ir.Call, ir.Go:
		if !onlyTells(in.Callee) && !slices.ContainsFunc(in.Args[:min(1, len(in.Args))], func(r ir.Reg) bool { return st.reg(r).taint&answer != 0 }) {
			st.events |= Changed
		}
	case ir.SetGlobal:
		st.events |= Changed
	}
}

// onlyTells reports whether a callee seems to log, count or compute, and to leave the program as it is.
func onlyTells(c *ir.Callee) bool {
	if c.Is(ir.Std) {
		return c.Pkg != "sync/atomic" && !c.Is(ir.Local)
	}
	return c.Is(ir.Logs) || catalog.Observes(c.Pkg) || catalog.Records(c.Text)
}

// garbles reports whether a call fails to decode a reply. Only the search for a spin supposes so:
// a 5xx mostly comes with a page of text, which code that has not looked at the status takes for an answer.
func (m *machine) garbles(st *state, c *call, operands summary) bool {
	s := m.spinning()
	if s == nil || st.round != m.injection.round || !st.outcomes.Meets(outcome.Statuses) || operands.taint&answer == 0 || !catalog.Decodes(c.callee.Name) {
		return false
	}
	if st.events&Noticed == 0 || !s.undecoded.Known() {
		s.undecoded = c.place()
	}
	return true
}

// listen treats a read from a connection as an operation, if it is in an endless loop of the explored function.
// It is one only for that loop, and only in the search for a spin. It reports whether the read has ended.
func (m *machine) listen(st *state, c *call) ([]result, bool) {
	switch loop := m.within; {
	case m.injection != nil && m.injection.op.Reads && m.injection.op.id == c.id:
		return m.operate(st, &sending{call: c}), true
	case m.injection == nil && !m.widened && m.tracer == nil && m.watcher == nil && c.callee.Listens() &&
		loop != nil && loop.Form == Loop && loop.Forever && loop.At.frame == c.f && loop.At.Own():
		op := m.describe(st, &sending{call: c})
		op.Reads, op.Unfollowed = true, false
		loop.Reads = append(loop.Reads, op)
		if len(loop.Reads) == 1 {
			m.listeners = append(m.listeners, loop)
		}
	}
	return nil, false
}

// notePolicy notes a call that asks a library's policy for a wait, if that policy runs out unless it is reset.
func (m *machine) notePolicy(st *state, c *call) {
	if m.injection == nil || !c.callee.Is(ir.Method) || c.place().Call() == nil {
		return
	}
	endless := slices.ContainsFunc(m.possible(st, c.args[0]), func(policy *value) bool {
		config := m.config(st, st.record(policy))
		return policy.lib == nil || !config(catalog.Budget).On() && !config(catalog.Retries).On()
	})
	if cycle := m.injection.cycle; !endless && !slices.Contains(cycle.Expiring, c.place().Call()) {
		cycle.Expiring = append(cycle.Expiring, c.place().Call())
	}
}
