package model

import (
	"go/ast"

	"github.com/retryvet/retryvet/internal/flow"
	"github.com/retryvet/retryvet/internal/reason"
)

// An Incomplete is a declaration whose analysis a limit on work cut short.
type Incomplete struct {
	Node   ast.Node
	Reason *reason.Reason
}

// Incomplete returns the declarations that may hold a fault which no rule can see.
func (m *Model) Incomplete() []Incomplete {
	m.once.Do(m.build)
	return m.incomplete
}

// cutShort returns why the sites of an exploration may not tell everything, or nil.
func (m *Model) cutShort(e *flow.Exploration) *reason.Reason {
	if e.TooLarge() {
		return reason.New(reason.WorkLimit, nil, "it has more paths than the limit on work allows")
	}
	for _, c := range e.Cycles {
		for _, op := range c.Ops {
			// What lies under a call matters only if the call is retried.
			if s := m.classifications[injectionKey{c, op}]; op.Cutoff != "" && s != nil && s.kind != notRetry {
				return reason.New(op.Cutoff, op.At.OwnCall().Node, cutoffs[op.Cutoff], op.Name)
			}
		}
	}
	return nil
}

var cutoffs = map[reason.Code]string{
	reason.WorkLimit:    "the limit on work was reached before its retry was followed into %s",
	reason.DepthLimit:   "its retry reaches %s through too long a chain of calls",
	reason.SummaryLimit: "its retry reaches %s, whose package has too much code to pass on to importers",
}
