package flow

import (
	"github.com/retryvet/retryvet/internal/ir"
	"github.com/retryvet/retryvet/internal/reason"
)

// Limits on work. They count instructions run and conditions built, never time,
// so that a result does not depend on the machine.
const (
	followSteps    = 40_000    // after these an exploration follows only the calls that a cycle may repeat
	searchSteps    = 400_000   // and after these, none
	originSteps    = 3_000     // the same for the run of a function that sets a field
	setupSteps     = 200_000   // after these an injection starts again, with less of what leads to an attempt
	injectionSteps = 2_000_000 // and after these, gives up
	mostSteps      = 2_000_000 // after these an exploration does
	totalSteps     = 8_000_000 // after these, in all the injections of one function, the rest give up
	detailWork     = 18_000    // after building so many conditions, an exploration forgets the tests of its callees
	mostWork       = 2_000_000 // any run gives up after building so many
	deepest        = 100       // calls
)

func (m *machine) exhausted() bool {
	most := mostSteps
	if t := m.injection; t != nil && t.undisturbed && !t.cycle.skipSetup {
		most = setupSteps
	} else if t != nil {
		most = injectionSteps
	}
	return m.steps+m.Work > most || m.Spent() || m.total > totalSteps
}

// newRun starts the count of one run's work afresh.
func (m *machine) newRun() {
	m.total += m.steps + m.Work
	m.steps, m.Work = 0, 0
}

// tired reports whether an exploration has done too much to follow a call.
func (m *machine) tired(c *call, callee *ir.Symbol) bool {
	switch work := m.steps + m.Work; {
	case m.watcher != nil:
		return work > originSteps
	case c.f.depth == 0:
		return false
	case m.within.repeats() && callee.Reaches(ir.Sends):
		return work > searchSteps
	default:
		// Nothing here is repeated, so the callee's own exploration tells all that there is.
		return work > followSteps
	}
}

// limitOn returns the limit that keeps an exploration out of a function that sends, or "".
func (m *machine) limitOn(c *call) reason.Code {
	switch callee := m.targetOf(c.callee).symbol; {
	case !callee.Reaches(ir.Sends) || callee.Retries > 0 || callee.Module != m.Module:
		return "" // other modules are known by their summaries on purpose
	case callee.Func() == nil:
		return reason.SummaryLimit
	case c.f.depth >= deepest:
		return reason.DepthLimit
	case m.tired(c, callee):
		return reason.WorkLimit
	}
	return ""
}
