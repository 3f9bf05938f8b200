package flow

import (
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/ir"
	"github.com/retryvet/retryvet/internal/outcome"
)

// An attempt that timed out has taken its time, so a retry of nothing else needs no wait of its own.

// slowFailures are the answers that tell of a timeout.
var slowFailures = outcome.Of(408, 504, 4)

// testsTimeout reports whether an unseen call asks if the failure under injection is a timeout.
func (m *machine) testsTimeout(st *state, c *call) bool {
	if m.injection == nil || !st.outcomes.Meets(outcome.Transport) || len(c.args) == 0 || !slices.Equal(c.callee.Results, []ir.Class{ir.Bool}) {
		return false
	}
	subject := c.callee.Name
	if c.callee.Pkg == "strings" { // it searches the error's text
		subject = m.single(st, c.args[len(c.args)-1]).text
	}
	return c.args[0].taint&answer != 0 && catalog.MeansTimeout(subject)
}

// isTimeout is such a call.
func (m *machine) isTimeout(st *state) []result {
	st.events |= Noticed
	return truth(m.fork(st, m.ask(st, nameID("timeout"), predicate{taint: answer | variety, timeout: true})))
}

// slow reports whether only a timeout takes a retry path.
func (m *machine) slow(path RetryPath) bool {
	return path.Outcomes.Without(slowFailures).Empty() || m.Denying(path.cond, func(q predicate) bool { return q.timeout }) == never
}
