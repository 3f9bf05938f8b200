package loop

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/outcome"
	"github.com/retryvet/retryvet/internal/rewrite/paths"
	"github.com/retryvet/retryvet/internal/rewrite/source"
	"github.com/retryvet/retryvet/internal/rewrite/spell"
)

// check writes the code of a checkpoint.
func (p *plan) check(c *checkpoint) {
	place := c.place
	if c.wait != nil {
		place = c.wait.place()
	}
	var answers []spell.Answer
	if askers := p.askers(c.place); len(askers) > 0 {
		answers = p.ask(spell.HowLong, c.place, askers)
	}
	if !p.caps && len(answers) == 0 && c.adds == nil && !p.grown[c.wait] && !p.parts.Has(Budget|Log) {
		return
	}

	d := delay{place: place}
	if c.adds != nil {
		d.setup, d.length = p.backoff(p.at(place), *c.adds, p.least(place))
	} else if c.wait != nil {
		d.length = p.text(c.wait.length)
	}
	var code string
	switch {
	case p.caps && !p.keepsOwnCap(c):
		code = p.capped(c, &d, answers)
	case len(answers) > 0:
		code = p.throttled(c, &d, answers)
	default:
		code = lines(p.skipLastWait(c), d.setup)
	}
	if p.parts.Has(Budget) && !p.caps {
		code = lines(code, p.budgetCheck(c, &d))
	}
	if p.parts.Has(Log) {
		code = lines(code, p.logCheckpoint(c, &d))
	}
	if c.adds != nil {
		code = lines(code, p.sleep(place, d.length))
	} else if c.wait != nil {
		p.rewriteWait(c.wait, d.length)
	}
	if place == c.place {
		c.body = code
	} else {
		p.put(place, waiting, code)
	}
}

// keepsOwnCap reports whether the failures at a checkpoint have a cap of the author's, which the policy's must not override.
func (p *plan) keepsOwnCap(c *checkpoint) bool {
	skips := p.site.Bound.Skips
	if _, shared := p.authorsLimit(); shared || skips.Empty() || skips.Meets(outcome.Transport) {
		return false
	}
	own := func(c *checkpoint) bool {
		return !slices.ContainsFunc(p.graph.At(c.place), func(s *paths.Step) bool {
			return p.failing(s) && (s.Outcome.Status == 0 || skips.Meets(outcome.Of(s.Outcome.Status)))
		})
	}
	return own(c) && slices.ContainsFunc(p.checkpoints, func(other *checkpoint) bool { return !own(other) })
}

// A delay is the wait of a checkpoint, as its code takes shape.
type delay struct {
	place  paths.Place
	setup  string // statements that must come before length
	length string // "" if the wait is elsewhere
}

// name gives the length of a delay a variable, and spells the statements that set it.
func (p *plan) name(c *checkpoint, d *delay) string {
	if c.adds == nil {
		e := c.wait.length
		if d.length == p.Text(e) && len(p.definitions(e)) > 0 {
			return d.setup
		}
		p.require(p.Movable(e, d.place.Pos()))
		if d.length == p.Text(e) && p.IsUntyped(e) {
			d.length = p.at(d.place).Call("time.Duration", d.length)
		}
	}
	name := p.local("wait", "delay", "pause")
	code := lines(d.setup, name+" := "+d.length)
	d.length = name
	return code
}

// capped spells a checkpoint that gives up when the attempts or the time have run out.
func (p *plan) capped(c *checkpoint, d *delay, answers []spell.Answer) string {
	if d.length == "" || !p.budgets() {
		return lines(p.capCheck(c, ""), p.throttled(c, d, answers))
	}
	if len(answers) == 0 && c.adds == nil && !p.grown[c.wait] {
		return p.capCheck(c, "")
	}
	at := p.at(d.place)
	if len(answers) == 1 && answers[0].If == "" && at.HasBuiltin("max") {
		d.length, answers = "max("+d.length+", "+answers[0].Value+")", nil
	}
	code := p.name(c, d)
	for _, answer := range answers {
		code = lines(code, answer.Declare, raise(at, answer.If, d.length, answer.Value))
	}
	return lines(code, p.capCheck(c, d.length))
}

// raise spells the statement that makes a variable at least some value, if cond holds.
func raise(at source.Scope, cond, variable, value string) string {
	if at.HasBuiltin("max") {
		return when(cond, variable+" = max("+variable+", "+value+")")
	}
	return when(strings.TrimPrefix(cond+" && ", " && ")+value+" > "+variable, variable+" = "+value)
}

// throttled spells a checkpoint that waits as long as the server asks, if the
// budget allows. The budget binds the server, not the author's own schedule.
func (p *plan) throttled(c *checkpoint, d *delay, answers []spell.Answer) string {
	if len(answers) == 0 {
		return d.setup
	}
	at, asked := p.at(d.place), p.local("asked", "serverWait")
	code := asked + " := " + answers[0].Value
	if token.IsIdentifier(answers[0].Value) {
		asked, code = answers[0].Value, ""
	} else if answers[0].If != "" {
		code = lines("var "+asked+" "+at.Ref("time.Duration"), answers[0].Declare, when(answers[0].If, asked+" = "+answers[0].Value))
	}
	for _, answer := range answers[1:] {
		code = lines(code, raise(at, answer.If, asked, answer.Value))
	}

	exit, ok := p.giveUp(d.place, func(s *paths.Step) bool { return p.asking(s) != nil }, source.Failure{Format: "asked to wait %v", Args: []string{asked}})
	budget, last := at.Duration(p.policy.TotalBudget), p.skipLastWait(c)
	tooLong := asked + " > " + budget
	if !ok || p.site.Bound.Limit <= model.CancelOnly && !p.caps { // a retry that stays endless gets no way to fail
		exit = asked + " = " + budget
	} else if exit = lines(p.log(spell.Escalate, d.place, ""), exit); p.budgets() {
		tooLong = asked + " > 0 && " + asked + " > " + at.Call("time.Until", p.endOfBudget())
	}
	if last != "" && exit == "break" {
		last, tooLong = "", p.lastAttempt(c.place)+" || "+tooLong
	}
	if code = lines(last, code); !p.parts.Has(Budget) || p.caps || d.length == "" || !strings.HasPrefix(tooLong, asked) {
		code = lines(code, when(tooLong, exit)) // else the budget is held against the whole wait
	}

	switch {
	case d.length == "":
		return lines(code, when(asked+" > 0", p.sleep(d.place, asked)))
	case at.HasBuiltin("max"):
		d.length = "max(" + d.length + ", " + asked + ")"
		return lines(code, d.setup)
	}
	code = lines(code, p.name(c, d))
	return lines(code, raise(at, "", d.length, asked))
}

// writeCheckpoint puts the code of a checkpoint in its place.
func (p *plan) writeCheckpoint(c *checkpoint) {
	switch {
	case c.cond == "":
		p.put(c.place, counting, c.count)
		p.put(c.place, waiting, c.body)
	case c.otherwise != "":
		p.put(c.place, counting, when(c.cond, c.count, c.body)+" else {\n\t"+c.otherwise+"\n}")
	case c.count+c.body != "":
		p.put(c.place, counting, when(c.cond, c.count, c.body))
	}
}

// skipLastWait spells the statement that leaves a counted loop rather than wait for an attempt that will not come.
func (p *plan) skipLastWait(c *checkpoint) string {
	last := p.lastAttempt(c.place)
	if last == "" || p.caps || c.wait != nil && c.wait.host != c.wait.stmt || !p.canBreak(c.place) || p.needsLabel(c.place) {
		return ""
	}
	if c.breaks {
		return ""
	}
	c.breaks = true
	return when(last, p.log(spell.Escalate, c.place, ""), "break")
}

// budgets reports whether the retry can have a deadline. A poll may rightly go
// on for hours, and a recursion has one only if it gets a cap too.
func (p *plan) budgets() bool {
	return !p.polls() && (p.loop != nil || p.caps && p.counter.kind == parameter || p.parts.Has(Budget) && p.fn.Name != "")
}

// capCheck spells the statement that gives up when the attempts or the time have run out.
func (p *plan) capCheck(c *checkpoint, wait string) string {
	p.require(!strings.Contains(p.Text(p.span), givingUp))
	at := p.at(c.place)
	offset := p.least(c.place) - 1
	cond := fmt.Sprintf("%s >= %d", p.count(0), int64(p.policy.MaxAttempts)+offset)
	limit, kept := p.keptLimit()
	switch {
	case kept && (limit.op == token.LEQ || limit.op == token.GTR):
		cond = p.count(offset) + " > " + p.asCount(at, limit.limit)
	case kept:
		cond = p.count(offset) + " >= " + p.asCount(at, limit.limit)
	case p.budgets() && wait != "":
		cond += " || " + wait + " > " + at.Call("time.Until", p.endOfBudget())
	case p.budgets():
		cond += " || " + at.Call("time.Now") + ".After(" + p.endOfBudget() + ")"
	}
	steps := paths.Only(p.graph.At(c.place), p.failing)
	setup, failure := p.cause(c.place, steps)
	exit, ok := p.fail(c.place, steps, failure.Prefixed(givingUp, p.count(offset)))
	p.require(ok)
	return when(cond, setup, p.log(spell.Escalate, c.place, ""), exit)
}

const givingUp = "giving up after %d attempts"

// asCount spells a limit in the type of the counter.
func (p *plan) asCount(at source.Scope, limit ast.Expr) string {
	var t types.Type = types.Typ[types.Int]
	if p.counter.v != nil {
		t = p.counter.v.Type()
	}
	if p.IsUntyped(limit) || types.Identical(p.Info.TypeOf(limit), t) {
		return p.Text(limit)
	}
	return at.Type(t) + "(" + p.Text(limit) + ")"
}
