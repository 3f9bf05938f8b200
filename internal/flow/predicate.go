package flow

import "github.com/retryvet/retryvet/internal/flow/bdd"

// A cond is the condition under which a path is taken, over the tests that cannot be decided.
type cond = bdd.Cond

const never, always = bdd.Never, bdd.Always

// conds holds the conditions of one machine.
type conds = bdd.Table[id, predicate]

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
