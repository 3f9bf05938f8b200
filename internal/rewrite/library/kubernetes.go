package library

import (
	"go/ast"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/paths"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

func init() {
	speak(dialect{makers: []string{"Backoff"}, schedule: editor.scheduleWait, stop: editor.stopWait, off: editor.offSteps}, catalog.KubernetesWait)
	speak(dialect{makers: []string{"Backoff"}, schedule: editor.scheduleSteps, off: editor.offSteps}, catalog.KubernetesRetry)
}

func (e editor) stopWait(s *model.Site, _ *model.Attempt) { e.schedule(e.plan(s)) }

// scheduleWait mends a condition that answers "not yet" to a failure. Its
// guards and its limit share the same returns, so all are one edit.
//
// The limit is put in the condition, which alone knows the last error, and can
// tell a failure from a state that it is right to keep polling for.
func (e editor) scheduleWait(p plan) {
	i := slices.IndexFunc(p.Attempts, func(a *model.Attempt) bool { return a.Closure != nil })
	var c *closure
	ok := false
	if i >= 0 {
		c, ok = e.open(p, p.Attempts[i].Closure)
	}
	polls := e.argument("Backoff") == nil
	if !ok || c.op.Name != "" || p.fewer && !polls {
		e.scheduleSteps(p)
		return
	}
	if !polls {
		steps := p
		steps.cap, steps.ceiling = false, p.ceiling && !p.cap
		e.scheduleSteps(steps)
	}
	if !p.cap && !(polls && p.delay) {
		c.guard(func(*exit) []string { return nil })
		return
	}
	failures := e.name("failures")
	e.lead(c.start(), failures+" := 0")
	c.guard(func(x *exit) []string { return c.countFailure(x, failures, polls) })
	c.resetOnProgress(failures)
}

// countFailure spells what an exit does about a failure before it asks for another attempt.
func (c *closure) countFailure(x *exit, failures string, polls bool) []string {
	e := c.in(x.stmt)
	lines := []string{failures + "++"}
	if c.cap {
		cause := x.err
		if cause == "" {
			cause = c.statusError(x, c.Attempts[0])
		}
		err := e.Error(source.Because(cause).Prefixed("giving up after %d attempts", failures))
		lines = append(lines, block("if "+failures+" >= "+c.attempts(), "return false, "+err))
	}
	if polls && c.delay {
		lines = append(lines, c.sleep(e, e.fn("Jitter", e.doubled(c.plan, failures+"-1"), "1")))
	}
	switch {
	case !x.mixed:
		return lines
	case x.err == "":
		c.Abandon()
	}
	failure := block("if "+x.err+" != nil", lines...)
	if slices.ContainsFunc(c.graph.Returns(c.op.Signature), func(ret paths.Return) bool {
		return ret.Stmt == x.stmt && !ret.Outcome.Err && c.repeats(ret)
	}) {
		failure += block(" else", failures+" = 0")
	}
	return []string{failure}
}

// resetOnProgress makes the count one of failures in a row, if the condition also waits for a state.
func (c *closure) resetOnProgress(failures string) {
	exits := c.exits()
	var pending []ast.Stmt
	for _, ret := range c.graph.Returns(c.op.Signature) {
		counts := slices.ContainsFunc(exits, func(x *exit) bool { return x.stmt == ret.Stmt })
		if ret.Entry != nil && !counts && c.repeats(ret) && !slices.Contains(pending, ast.Stmt(ret.Stmt)) {
			pending = append(pending, ret.Stmt)
			c.lead(ret.Stmt, failures+" = 0")
		}
	}
}

// scheduleSteps mends a wait.Backoff.
func (e editor) scheduleSteps(p plan) {
	var changes []change
	steps := e.use.Policy.Attempts
	if p.cap {
		changes = append(changes, change{catalog.Attempts, "Steps", e.attempts()})
	}
	if p.fewer || p.Unbounded() && (p.cap || !p.ceiling) {
		steps = catalog.Number(float64(e.settings.Policy.MaxAttempts))
	}
	if p.delay && e.use.Policy.Base.Off() {
		changes = append(changes, change{catalog.Base, "Duration", e.base(p)})
	}
	if p.delay && !e.grows() && e.use.Policy.Ceiling.Off() || p.ceiling {
		changes = append(changes, e.growth(p, steps)...)
	}
	if p.delay && e.use.Policy.Jitter.Off() {
		changes = append(changes, change{catalog.Jitter, "Jitter", "1"})
	}
	e.setBackoff(changes)
}

// growth returns a factor that keeps all the steps under the ceiling: a Cap that is reached would end the loop.
func (e editor) growth(p plan, steps catalog.Setting) []change {
	first := e.first(p)
	if steps.State != catalog.Constant || first == 0 {
		if p.ceiling {
			return []change{{catalog.Ceiling, "Cap", e.ceiling(p)}}
		}
		return nil
	}
	ceiling := max(e.settings.Policy.MaxDelay, 8*first)
	factor := math.Floor(1000*math.Pow(float64(ceiling)/float64(first), 1/max(steps.Number-1, 1))) / 1000
	if steps.Number <= 10 && first<<max(int(steps.Number)-2, 0) <= ceiling {
		return []change{{catalog.Factor, "Factor", "2"}}
	}
	if factor > 1.1 {
		factor = math.Floor(10*factor) / 10
	}
	return []change{
		{catalog.Factor, "Factor", strconv.FormatFloat(min(factor, 2), 'f', -1, 64)},
		{catalog.Ceiling, "Cap", e.Duration(ceiling)},
	}
}

// setBackoff changes the author's wait.Backoff, or else a copy of one that others use too.
func (e editor) setBackoff(changes []change) {
	arg := e.argument("Backoff")
	switch {
	case len(changes) == 0:
	case e.owns(e.use.Made) && literal(e.use.Made) != nil:
		e.setFields(changes)
	case arg == nil || e.step(e.node) == nil || !e.Movable(arg, e.step(e.node).Pos()):
		e.Abandon()
	default:
		name := e.name("backoff")
		lines := []string{name + " := " + e.Block(arg)}
		for _, c := range changes {
			lines = append(lines, name+"."+c.name+" = "+c.value)
		}
		e.Lead(source.SecondLane, e.step(e.node), strings.Join(lines, "\n"))
		e.Replace(arg, name)
	}
}

func (e editor) offSteps() { e.setBackoff([]change{{catalog.Attempts, "Steps", "1"}}) }
