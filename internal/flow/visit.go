package flow

import (
	"go/types"
	"slices"

	"github.com/retryvet/retryvet/internal/ir"
	"github.com/retryvet/retryvet/internal/outcome"
)

// A Visit is the paths that pass a marked point after an attempt has ended in some ways.
type Visit struct {
	Point    *ir.Point
	Outcomes outcome.Set
	Later    bool // the cycle has gone round since
	Repeats  bool // some of the paths go on to another attempt
	Closed   bool // the response has been closed or given away
	Wait     Wait // so far

	// Errors hold a failure on all the paths, and Responses the attempt's response.
	Errors, Responses []*types.Var

	cond cond
}

// Visits lets an operation end in every way, and tells where the code goes before the
// next attempt. It finds nothing unless the program was made of [ir.Package.WithPoints].
func (c *Cycle) Visits(op *Op) []Visit {
	m := c.m
	m.visits = nil
	paths := c.InjectFaults(op).Paths
	if m.exhausted() {
		return nil
	}
	visits := m.visits
	for i, v := range visits {
		visits[i].Repeats = slices.ContainsFunc(paths, func(path RetryPath) bool {
			return path.Outcomes.Meets(v.Outcomes) && m.Meet(path.cond, v.cond)
		})
	}
	return visits
}

// visit notes a state that passes an instruction, if that is a point.
func (m *machine) visit(st *state, in *ir.Instr) {
	point, ok := in.Node().(*ir.Point)
	if !ok || m.injection == nil || st.sends == 0 {
		return
	}
	v := Visit{
		Point: point, Outcomes: st.outcomes, Later: st.round < m.injection.round,
		Closed: st.events&Closed != 0, Wait: st.wait, cond: st.cond,
	}
	for i, variable := range point.Vars {
		held := st.reg(in.Args[i])
		if ir.IsError(variable.Type()) {
			if unset, _ := m.isNil(st.copy(), held); len(unset) == 0 {
				v.Errors = append(v.Errors, variable)
			}
		} else if !slices.ContainsFunc(m.possible(st, held), func(member *value) bool { return !member.response }) {
			v.Responses = append(v.Responses, variable)
		}
	}
	m.visits = append(m.visits, v)
}
