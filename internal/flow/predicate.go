package flow

import "github.com/retryvet/retryvet/internal/flow/bdd"

// A cond is the condition under which a path is taken, over the tests that cannot be decided.
type cond = bdd.Cond

const never, always = bdd.Never, bdd.Always

// conds holds the conditions of one machine.
type conds = bdd.Table[id, predicate]

// mostDecisions is the size above which the condition of merged paths is simplified.
const mostDecisions = 400

// join returns the condition that either of two states holds. Some code makes that double with
// each branch. The states then forget all tests but those that a retry turns on, and in their
// place depend on a chance event, so that no rule takes a forgotten way out for none.
func (m *machine) join(a, b *state) cond {
	work := m.Work
	both := m.Or(a.cond, b.cond)
	if m.Work-work < mostDecisions/8 || len(m.Support(both)) <= mostDecisions {
		return both
	}
	decisive := func(q predicate) bool {
		return q.taint&(counter|clock|cancel|method|server) != 0 || q.taint&(answer|volatile|mixed) == answer
	}
	round := m.roundNumber()
	forgotten := m.Holds(nameID("forgotten").with(id(round)).with(id(a.sends)), predicate{taint: volatile, event: true, sends: a.sends, round: round}, 0)
	a.cond, b.cond = m.And(m.Project(a.cond, decisive), forgotten), m.And(m.Project(b.cond, decisive), forgotten)
	return m.Or(a.cond, b.cond)
}

// A predicate is a test whose answer is unknown.
type predicate struct {
	taint taint
	sends int // how many attempts had been made when it was first asked
	round int
	order bool    // it compares the size of numbers
	span  float64 // the largest figure that it involves
	event bool    // it is about a chance event, such as what arrives on a channel
	fixed bool    // one side is a constant

	timeout bool // it asks whether the failure is one
}
