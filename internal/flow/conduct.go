package flow

import (
	"strings"

	"github.com/retryvet/retryvet/internal/ir"
)

// Limits returns all that can end the cycle after a retry path, and whether its wait
// grows. [Cycle.Unroll] does not ask where a small cap ends the schedule first.
func (c *Cycle) Limits(op *Op, path RetryPath) Schedule {
	states, next := c.repeatPath(op, path, 0)
	var before []*state
	for range 2 {
		further := next(copies(states))
		if len(further) == 0 {
			break
		}
		before, states = states, further
	}
	if len(before) == 0 {
		return Schedule{Obscure: true}
	}
	schedule := c.limits(before, states)
	schedule.Obscure = schedule.Obscure || c.m.exhausted()
	return schedule
}

// Asked reports whether the server has a say in it.
func (w Wait) Asked() bool { return w.taint&server != 0 }

// restrains reports whether x is a limit that the server's wait y is held against.
func restrains(x, y *value) bool {
	return y.taint&server != 0 && x.taint&(server|random|counter) == 0 && !(x.isNumber() && x.high <= 1)
}

// tells reports whether an unseen call may be a log, a metric or a hook.
func tells(c *call) bool {
	callee := c.callee
	if !callee.Is(ir.Std) {
		hook := (callee.Name == "" || callee.Is(ir.Dynamic)) && c.operand(ir.Error) != nil && callee.Fails()
		return hook || (len(callee.Results) == 0 || callee.Is(ir.Unchecked)) && !strings.HasSuffix(callee.Name, ".Close")
	}
	switch callee.Pkg {
	case "log", "log/slog", "log/syslog", "expvar", "runtime/trace":
		return true
	case "sync/atomic":
		return strings.Contains(callee.Name, "Add")
	case "fmt":
		return strings.HasPrefix(callee.Name, "Print") || strings.HasPrefix(callee.Name, "Fprint")
	}
	return callee.Name == "Writer.Write" || strings.HasPrefix(callee.Name, "File.Write")
}
