package flow

import (
	"cmp"
	"go/token"
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/ir"
	"github.com/retryvet/retryvet/internal/outcome"
)

// A Requeue cycle follows one item. A round is the handling of that item, and there is
// another only if it was handed back; whatever else the queue holds is left out.

// A Handback is the code that gives a failed item back, or calls its function again in a goroutine.
type Handback struct {
	At        StackPos // the send or the call; the handler, if its queue takes the item back unasked
	Throttled bool     // the queue works out the delay
}

// queue holds what is known of the item under injection.
var queue = unknownValue(ir.Other, nameID("queue"), setting)

// The fields of queue.
const (
	channelField = "channel" // that it came from
	itemField    = "item"
	returnsField = "returns" // how often it has come back
)

// openConsumer opens the cycle of a loop's items or, if l is nil, of a handler's.
func (m *machine) openConsumer(f *frame, l *ir.Loop, entry ...*state) (closed func()) {
	c := &Cycle{Form: Requeue, At: StackPos{f.fn.Node(), f}, Name: f.fn.Name, Queue: f.fn.Queue}
	first, last := 0, len(f.fn.Code)-1
	if l != nil {
		c.At.Node, c.Queue, first, last = l.Node(), l.Queue, l.Head, l.End
	}
	if c.Queue == nil || m.injection != nil || m.widened {
		return func() {}
	}
	c.id, c.Consumer = f.id.with(queue.id).with(id(first)), catalog.ConsumerNamed(c.Queue.Consumer)
	c.round = func(st *state) (again []*state) {
		for _, j := range m.run(f, first, last, []*state{st}) {
			goesOn := l != nil && j.to == l.Head
			if !goesOn && c.Consumer == nil { // nobody reads the channel any more
				j.st.handed = false
			}
			for _, st := range m.settle(j.st, c) {
				if !goesOn || l.Over != 0 {
					st.regs, st.defers = slices.Clone(c.entry[0].regs), nil
				}
				st.handed = false
				st.set(queue, cell{name: returnsField, v: m.binary(st, token.ADD, ir.Int, m.returns(st), numberValue(ir.Int, 1))})
				again = m.add(again, st, nil)
			}
		}
		return again
	}
	return m.open(c, copies(entry)...)
}

// settle ends the handling of an item, and returns the states in which it comes back.
func (m *machine) settle(st *state, c *Cycle) (again []*state) {
	t := m.injection
	if st.round != t.round {
		// An item that goes back untried is waiting for its time.
		for i := range t.paths {
			t.paths[i].Wait.Perhaps = t.paths[i].Wait.Perhaps || st.handed
		}
		return nil
	}
	unasked := c.Queue.ByError || c.Consumer != nil && c.Consumer.Ack != nil
	done := []*state{st}
	switch {
	case c.Queue.ByError:
		again, done = m.rejected(st, c)
	case st.handed != unasked:
		again, done = done, nil
	}
	for _, st := range done {
		m.leave(st)
	}
	for _, st := range again {
		if unasked {
			c.noteHandback(st, Handback{c.At, true})
		}
		st.wait.Perhaps = st.wait.Perhaps || c.Consumer != nil && !c.Consumer.Prompt
	}
	return again
}

// rejected divides a state by whether the results of a handler have it run again.
func (m *machine) rejected(st *state, c *Cycle) (again, done []*state) {
	fn := c.At.frame.fn
	count, returned := len(fn.Results), m.returned(st, fn)
	err := m.nth(st, returned, count-1, count)
	accepted, failed := m.isNil(st, err)
	for _, st := range failed {
		final, others := m.search(st, err, 0, func(st *state, err *value) (yes, no []*state) {
			// An error that unseen code has made may be marked as final.
			return m.fork(st, certainly(err.kind == unknown || err.kind == sentinel && c.Consumer.Lists(c.Consumer.Final, err.typ.Pkg, err.typ.Name)))
		})
		again, done = append(again, others...), append(done, statesOf(final)...)
	}
	for _, st := range accepted {
		asks := func(field string) bool {
			v := m.single(st, st.record(m.single(st, m.nth(st, returned, 0, count))).get(field))
			return !v.isAbsent() && !(v.isNumber() && v.high == 0)
		}
		// After a success, to run again is a schedule and no retry.
		if !st.outcomes.Meets(outcome.Success) && slices.ContainsFunc(c.Consumer.Again, asks) {
			again = append(again, st)
		} else {
			done = append(done, st)
		}
	}
	return again, done
}

func (c *Cycle) noteHandback(st *state, h Handback) {
	known := func(other Handback) bool { return other.At.Node == h.At.Node && other.At.Beside(h.At) }
	if st.outcomes.Meets(outcome.Failure) && !slices.ContainsFunc(c.Handbacks, known) {
		c.Handbacks = append(c.Handbacks, h)
	}
}

// requeuing reports whether the cycle under injection follows one item.
func (m *machine) requeuing() bool { return m.injection != nil && m.injection.cycle.Form == Requeue }

// mayHandBack reports whether a function has to be run, to see what becomes of an item that was just tried.
func (m *machine) mayHandBack(st *state, s *ir.Symbol) bool {
	return m.requeuing() && st.round == m.injection.round && s.Reaches(ir.Requeues)
}

func (m *machine) returns(st *state) *value {
	if count := st.record(queue).get(returnsField); count.kind != unset {
		return count
	}
	return zero(ir.Int)
}

// take returns the item under injection if a receive is the one that begins a round, or else nil.
func (m *machine) take(st *state, c *call) *value {
	if !m.requeuing() || c.in.Class != ir.Channel || m.loops > 0 || c.f.id != m.injection.cycle.At.frame.id || st.round == m.injection.round {
		return nil
	}
	if item := st.record(queue).get(itemField); item.kind != unset {
		return item
	}
	// What is loaded from a value inherits its place, which so tells what comes from the item.
	item := unknownValue(ir.Other, queue.id.with(c.id), setting)
	item.at = m.injection.cycle.At
	st.set(queue, cell{name: channelField, v: c.args[len(c.args)-1]})
	st.set(queue, cell{name: itemField, v: item})
	return item
}

// isQueue reports whether a channel is the one that the item under injection came from.
func (m *machine) isQueue(st *state, ch *value) bool {
	if !m.requeuing() || m.injection.cycle.Consumer != nil && st.round == m.injection.round {
		return false
	}
	return slices.ContainsFunc(m.possible(st, st.record(queue).get(channelField)), m.single(st, ch).same)
}

// channelIn returns a field that holds a channel. Unlike other fields, it is taken to outlast unseen calls.
func (m *machine) channelIn(st *state, base *value, in *ir.Instr) *value {
	owner := m.single(st, base)
	if r := st.record(owner); r.open && r.index(in.Sym) < 0 {
		return unknownValue(ir.Channel, cmp.Or(r.source, owner).id.with(nameID(in.Sym)), setting)
	}
	return m.load(st, base, in)
}

// sendOn runs a send statement.
func (m *machine) sendOn(st *state, c *call) {
	item := m.single(st, c.args[1])
	if !m.isQueue(st, c.args[0]) || !m.isItem(st, item) {
		m.escape(st, c.args[1], summary{taint: volatile})
		return
	}
	// Each copy has an id of its own, under which a count in it could not be seen to grow.
	if r := st.record(item); r.source != nil || item.kind == object {
		r, item = r.copy(), item.copy()
		item.id, item.at, r.owner = queue.id.with(nameID(itemField)), m.injection.cycle.At, item
		st.put(r)
	}
	st.set(queue, cell{name: itemField, v: item})
	m.handBack(st, Handback{At: c.place()})
}

// isItem reports whether v is the item under injection, or is made from it.
func (m *machine) isItem(st *state, v *value) bool {
	item := m.single(st, st.record(queue).get(itemField))
	fromItem := func(v *value) bool {
		return v.id == item.id || v.at.Node == item.at.Node && v.at.Beside(item.at) || slices.ContainsFunc(st.record(item).cells, func(c cell) bool { return c.v.taint != 0 && c.v.same(v) })
	}
	return fromItem(v) || v.kind == object && slices.ContainsFunc(st.record(v).cells, func(c cell) bool { return fromItem(m.single(st, c.v)) })
}

func (m *machine) handBack(st *state, h Handback) {
	st.handed, st.wait.Perhaps = true, st.wait.Perhaps || h.Throttled
	m.injection.progress++
	m.injection.cycle.noteHandback(st, h)
}

// consumer returns the queue or broker whose item is under injection, or nil.
func (m *machine) consumer() *catalog.Consumer {
	if m.injection == nil {
		return nil
	}
	return m.injection.cycle.Consumer
}

// counts reports whether a field tells how often the message under injection has come.
func (m *machine) counts(field string) bool {
	return m.consumer() != nil && slices.Contains(m.consumer().Counts, field)
}

// deliveries returns a value of a class that tells how often the item has come back.
func (m *machine) deliveries(st *state, class ir.Class) *value {
	switch returns := m.single(st, m.returns(st)); {
	case class == ir.Bool:
		return boolValue(!returns.isNumber() || returns.high > 0)
	case class.Numeric():
		return returns
	}
	return unknownValue(class, queue.id.with(id(m.roundNumber())), counter)
}

// callQueue runs a call of the queue whose item is under injection. It reports whether c is one.
func (m *machine) callQueue(st *state, c *call) ([]result, bool) {
	q, pkg, name := m.consumer(), c.callee.Pkg, c.callee.Name
	switch {
	case q == nil:
		return nil, false
	case q.Lists(q.Take, pkg, name):
		st.set(queue, cell{name: channelField, v: c.args[0]})
		return []result{{st, listValue(unknownValue(ir.Other, c.id, setting), falseValue)}}, true
	case q.Lists(q.Counts, pkg, name):
		return []result{{st, m.deliveries(st, c.callee.Results[0])}}, true
	case q.Lists(q.Ack, pkg, name):
		st.handed = true
		m.injection.progress++
		return []result{{st, m.results(st, c)}}, true
	case !q.Settles(pkg, name):
		return nil, false
	}
	back, dropped := []*state{st}, []*state(nil)
	if flag := m.single(st, c.args[len(c.args)-1]); c.callee.Params[len(c.args)-1] == ir.Bool && flag.taint == setting {
		back, dropped = nil, back // a caller decides
	} else if c.callee.Params[len(c.args)-1] == ir.Bool {
		back, dropped = m.isTrue(st, c.args[len(c.args)-1])
	}
	var results []result
	for _, st := range back {
		if delay := c.operand(ir.Duration); delay != nil {
			m.pause(st, delay, c.place(), false)
		}
		m.handBack(st, Handback{c.place(), q.Lists(q.Throttle, pkg, name)})
	}
	for _, st := range slices.Concat(back, dropped) {
		results = append(results, result{st, m.results(st, c)})
	}
	return results, true
}

// detaches reports whether a call runs in a goroutine of its own.
func (c *call) detaches() bool {
	return c.in.Op == ir.Go || c.in.Callee != nil && catalog.RunsLater(c.in.Callee.Pkg, c.in.Callee.Name)
}

// detachesFrom reports whether a goroutine begins on the way from f to the call.
func (c *call) detachesFrom(f *frame) bool {
	return c != nil && (c.detaches() || c.f.id != f.id && c.f.call.detachesFrom(f))
}

// followsGoroutines reports whether the cycle under injection may go round in one.
func (m *machine) followsGoroutines() bool {
	return m.requeuing() || m.injection != nil && m.injection.cycle.Detached
}

// inGoroutine runs a goroutine as if it were a call, provided that it takes the cycle
// under injection any further. Otherwise its waits would pass for those of the retry.
func (m *machine) inGoroutine(st *state, c *call, run func(*state) []result) []result {
	t := m.injection
	progress, recurs := t.progress, t.cycle.Form == Recursion
	results := run(st.copy())
	if t.progress == progress {
		return []result{{st, m.results(st, c)}}
	}
	if recurs {
		t.cycle.noteHandback(st, Handback{At: c.place()})
	}
	return results
}

// runLater runs time.AfterFunc.
func (m *machine) runLater(st *state, c *call) []result {
	fn := m.single(st, c.args[1])
	if m.followsGoroutines() {
		return m.inGoroutine(st, c, func(st *state) []result {
			m.pause(st, c.args[0], c.place(), false)
			results := m.invoke(st, c, fn, nil)
			for i, r := range results {
				results[i].v = m.results(r.st, c)
			}
			return results
		})
	}
	if m.injection == nil && !m.widened && (m.recursive || c.f.running(fn.fn)) {
		within := m.within
		m.within = nil
		m.invoke(st.copy(), c, fn, nil)
		m.within = within
	}
	return m.unseen(st, c)
}
