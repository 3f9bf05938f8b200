package flow

import (
	"strings"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/ir"
	"github.com/retryvet/retryvet/internal/outcome"
)

// spellsFailure reports whether a call asks an error for its text, after the attempt of this round has failed.
func (m *machine) spellsFailure(st *state, c *call) bool {
	return len(c.args) == 1 && c.callee.Is(ir.Method) && c.callee.Method() == "Error" &&
		st.round == m.roundNumber() && st.outcomes.Meets(outcome.Failure)
}

// searchText is a function such as strings.Contains. Code that keeps no status in its errors sorts them this way.
func (m *machine) searchText(st *state, c *call) []result {
	text, sought := m.single(st, c.args[0]), m.single(st, c.args[1])
	if text.role == catalog.ErrorText && sought.isText() && !st.outcomes.Meets(outcome.Transport) {
		if statuses, known := catalog.StatusesOf(sought.text); known {
			return truth(forkOutcomes(st, statuses))
		}
	}
	return []result{{st, m.guess(st, c)}}
}

// recase is strings.ToUpper or ToLower. A text that is unknown is much the same in either case.
func (m *machine) recase(st *state, c *call) *value {
	change := strings.ToLower
	if c.callee.Name == "ToUpper" {
		change = strings.ToUpper
	}
	return m.lift(st, c.args[0], func(v *value) *value {
		if v.isText() {
			return textValue(change(v.text), v.at)
		}
		return v
	})
}
