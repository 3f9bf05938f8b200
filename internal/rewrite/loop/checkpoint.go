package loop

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/paths"
	"github.com/retryvet/retryvet/internal/rewrite/source"
	"github.com/retryvet/retryvet/internal/rewrite/spell"
)

// A checkpoint is where a failure is counted, and where the retry decides
// whether to go on and how long to wait. Each failure passes one, as late as
// can be, so that the author's logs and exits come first.
type checkpoint struct {
	place paths.Place
	cond  string // tells the failures from what else passes; "" if nothing does
	wait  *wait  // the author's, if it is here

	adds  *step // the first step of a wait that is added here
	bumps bool  // the author's counter is incremented here

	count, body, otherwise string // its code
}

func (p *plan) placeCheckpoints() {
	wanted := p.failing
	if !p.caps && !p.parts.Has(Backoff) {
		wanted = func(s *paths.Step) bool { return p.failing(s) && p.asking(s) != nil }
	}
	waitAt := make(map[paths.Place]*wait)
	var waits []paths.Place
	for _, w := range p.waits {
		if !p.isShared(w) {
			waitAt[before(w.host)] = w
			waits = append(waits, before(w.host))
		}
	}
	latest := p.latest()
	waited := p.afterWaits()

	var cover *paths.Cover
	for _, needsCause := range []bool{p.caps, false} {
		suits := func(pure bool) func(paths.Place) bool {
			return func(place paths.Place) bool {
				cond, ok := p.tells(place)
				return ok && (cond == "" || !pure) && p.canAsk(place) && (!needsCause || p.knowsCause(place))
			}
		}
		unwaited := slices.DeleteFunc(slices.Clone(latest), waited)
		for _, pure := range []bool{true, false} {
			cover = p.graph.Cover(wanted).Offer(waits, suits(true)).Offer(unwaited, suits(pure)).Offer(latest, suits(pure))
			if p.complete = cover.Complete(); p.complete {
				break
			}
		}
		if p.complete {
			break
		}
	}
	p.require(p.complete || !p.caps && !p.parts.Has(RetryAfter))
	for _, place := range cover.Places {
		c := &checkpoint{place: place, wait: waitAt[place]}
		c.cond, _ = p.tells(place)
		if c.wait != nil && (c.cond != "" || c.wait.length == nil || c.wait.host != c.wait.stmt && p.caps) {
			c.wait = nil
		}
		p.checkpoints = append(p.checkpoints, c)
	}
}

// latest returns the places of the retry, last first.
func (r *retry) latest() []paths.Place {
	places := slices.DeleteFunc(r.graph.Places(), func(place paths.Place) bool { return place.Pos() < r.round[0].Pos() })
	slices.Reverse(places)
	return places
}

// afterWaits returns a test for the places that some path reaches only after it has waited.
func (r *retry) afterWaits() func(paths.Place) bool {
	waited := make(map[paths.Place]bool)
	for _, w := range r.waits {
		for s := range r.graph.After(w.place()) {
			waited[s.Place] = waited[s.Place] || !s.Rounded && s.Entry != nil && (s.Place != w.place() || w.host != w.stmt)
		}
	}
	return func(place paths.Place) bool { return waited[place] }
}

// tells returns the condition that holds at a place for the failures that go round, and for nothing else.
func (r *retry) tells(place paths.Place) (cond string, ok bool) {
	steps := r.graph.At(place)
	failures := paths.Only(steps, r.failing)
	others := paths.Only(steps, func(s *paths.Step) bool { return !r.failing(s) })
	if !slices.ContainsFunc(failures, func(s *paths.Step) bool { return !s.Rounded }) {
		return "", false
	}
	if len(others) == 0 {
		return "", true
	}
	if slices.ContainsFunc(others, func(s *paths.Step) bool { return s.Failed || s.Entry == nil }) {
		return "", false
	}
	errs := paths.Only(failures, func(s *paths.Step) bool { return s.Outcome.Status == 0 })
	err := r.errorAt(place, failures)
	if err == nil {
		err = r.errorAt(place, errs)
	}
	if err == nil || slices.ContainsFunc(others, func(s *paths.Step) bool { return s.Of(err).Kind != paths.Nil }) {
		return "", false
	}
	rest := paths.Only(failures, func(s *paths.Step) bool { return !s.Of(err).NonNil() })
	if len(rest) == 0 {
		return err.Name() + " != nil", true
	}
	resp := r.responseAt(place, append(rest, others...))
	if resp == nil || !source.Is(resp.Type(), "*net/http.Response") {
		return "", false
	}
	return fmt.Sprintf("%s != nil || %s.StatusCode >= 400", err.Name(), resp.Name()), true
}

// asking returns the attempt whose Retry-After matters on a step, or nil.
func (p *plan) asking(s *paths.Step) *model.Attempt {
	for _, a := range p.deaf {
		if p.parts.Has(RetryAfter) && s.Repeats && p.concerns(spell.HowLong, a)(s) {
			return a
		}
	}
	return nil
}

func (p *plan) concerns(q spell.Question, a *model.Attempt) func(*paths.Step) bool {
	key := question{q, a}
	if p.concerned[key] == nil {
		p.concerned[key] = p.spell.Concerns(q, p.graph, a)
	}
	return p.concerned[key]
}

type question struct {
	spell.Question
	*model.Attempt
}

// askers returns the attempts whose Retry-After matters at a place.
func (p *plan) askers(place paths.Place) (attempts []*model.Attempt) {
	for _, s := range p.graph.At(place) {
		if a := p.asking(s); a != nil && !slices.Contains(attempts, a) {
			attempts = append(attempts, a)
		}
	}
	return attempts
}

func (p *plan) canAsk(place paths.Place) bool {
	return !slices.ContainsFunc(p.askers(place), func(a *model.Attempt) bool { return !p.spell.CanAsk(spell.HowLong, p.graph, place, a) })
}

// ask returns the distinct answers to a question about some attempts.
func (p *plan) ask(q spell.Question, place paths.Place, attempts []*model.Attempt, name string) (answers []spell.Answer) {
	p.require(!p.spell.Asked(q, p.site.Node))
	for _, a := range attempts {
		answer, ok := p.spell.Ask(q, p.graph, place, a, name)
		if p.require(ok) && !slices.Contains(answers, answer) {
			answers = append(answers, answer)
		}
	}
	p.require(len(answers) <= 1 || !slices.ContainsFunc(answers, func(a spell.Answer) bool { return a.Declare != "" }))
	return answers
}

// check writes the code of a checkpoint.
func (p *plan) check(c *checkpoint) {
	place := c.place
	if c.wait != nil {
		place = c.wait.place()
	}
	var answers []spell.Answer
	if askers := p.askers(c.place); len(askers) > 0 {
		answers = p.ask(spell.HowLong, c.place, askers, p.local("throttled", "throttledErr"))
	}
	if !p.caps && len(answers) == 0 && c.adds == nil && !p.grown[c.wait] {
		return
	}

	var code []string
	if c.wait == nil || c.wait.host == c.wait.stmt {
		code = append(code, p.skipLastWait(c))
	}
	var length string
	if c.adds != nil {
		var setup string
		setup, length = p.backoff(p.at(place), *c.adds, p.retries(place))
		code = append(code, setup)
	} else if c.wait != nil {
		length = p.text(c.wait.length)
	}

	// The wait needs a name if the server may change it, or the budget must allow for it.
	name := ""
	if length != "" && (len(answers) > 0 || p.caps && p.budgets() && (c.adds != nil || p.grown[c.wait])) {
		name = p.local("wait", "delay", "pause")
		if c.adds == nil && len(p.definitions(c.wait.length)) > 0 && isDuration(p.Info.TypeOf(c.wait.length)) && p.values[c.wait.length] == "" {
			name = length
		} else if p.require(c.adds != nil || p.Movable(c.wait.length, place.Pos())) {
			if len(answers) == 1 && answers[0].If == "" && p.caps && p.at(place).HasBuiltin("max") {
				length, answers = "max("+length+", "+answers[0].Value+")", nil
			} else if c.adds == nil && p.values[c.wait.length] == "" && p.IsUntyped(c.wait.length) {
				length = p.at(place).Call("time.Duration", length)
			}
			code = append(code, name+" := "+length)
		}
		length = name
	}

	if name != "" {
		for _, answer := range answers {
			code = append(code, p.lengthen(c, place, name, answer))
		}
	}
	if p.caps {
		code = append(code, p.capCheck(c, name))
	}
	if name == "" {
		for _, answer := range answers {
			code = append(code, p.extraWait(c, answer))
		}
	}
	if c.adds != nil {
		code = append(code, p.sleep(place, length))
	} else if c.wait != nil && (name != "" || p.caps) {
		p.rewriteWait(c.wait, name)
	}
	if place == c.place {
		c.body = lines(code...)
	} else {
		p.put(place, waiting, code...)
	}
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
	if last == "" || !p.canBreak(c.place) || p.needsLabel(c.place) {
		return ""
	}
	return when(last, "break")
}

// budgets reports whether the retry can have a deadline. A poll may rightly go
// on for hours, and a recursion has one only if it gets a cap too.
func (p *plan) budgets() bool {
	return !p.polls() && (p.loop != nil || p.caps && p.counter.kind == parameter)
}

// capCheck spells the statement that gives up when the attempts or the time have run out.
func (p *plan) capCheck(c *checkpoint, wait string) string {
	p.require(!strings.Contains(p.Text(p.span), givingUp))
	at := p.at(c.place)
	offset := p.least(c.place) - 1
	cond := fmt.Sprintf("%s >= %d", p.count(0), int64(p.policy.MaxAttempts)+offset)
	limit, kept := p.authorsLimit()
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
	setup, failure := p.cause(c.place, p.failing)
	exit, ok := p.fail(c.place, failure.Prefixed(givingUp, p.count(offset)))
	p.require(ok)
	return when(cond, setup, exit)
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

// lengthen spells the statements that make a wait as long as the server asks.
func (p *plan) lengthen(c *checkpoint, place paths.Place, wait string, answer spell.Answer) string {
	asked, refusal := answer.Value, ""
	if !p.caps || !p.budgets() {
		asked, refusal = p.withinBudget(c, place, wait, answer)
	}
	at := p.at(place)
	if refusal == "" && at.HasBuiltin("max") {
		return lines(answer.Declare, when(answer.If, wait+" = max("+wait+", "+asked+")"))
	}
	if answer.If != "" {
		return lines(answer.Declare, when(answer.If+" && "+asked+" > "+wait, wait+" = "+asked, refusal))
	}
	name := p.local("asked", "serverWait")
	return when(name+" := "+asked+"; "+name+" > "+wait, wait+" = "+name, refusal)
}

// extraWait spells a wait for as long as the server asks, besides the author's elsewhere.
func (p *plan) extraWait(c *checkpoint, answer spell.Answer) string {
	name := p.local("asked", "serverWait")
	asked, refusal := p.withinBudget(c, c.place, name, answer)
	return lines(answer.Declare, when(answer.If, when(name+" := "+asked+"; "+name+" > 0", refusal, p.sleep(c.place, name))))
}

// withinBudget keeps the server's wait, which the variable wait will hold,
// within the budget: by a statement that gives up, or else by cutting it short.
func (p *plan) withinBudget(c *checkpoint, place paths.Place, wait string, answer spell.Answer) (asked, refusal string) {
	at := p.at(place)
	setup, failure := p.cause(c.place, func(s *paths.Step) bool { return p.asking(s) != nil })
	exit, ok := p.giveUp(place, setup, failure.Prefixed("asked to wait %v", wait), false)
	switch {
	case ok && p.budgets():
		return answer.Value, when(wait+" > "+at.Call("time.Until", p.endOfBudget()), exit)
	case ok:
		return answer.Value, when(wait+" > "+at.Duration(p.policy.TotalBudget), exit)
	case at.HasBuiltin("min"):
		return "min(" + answer.Value + ", " + at.Duration(p.policy.TotalBudget) + ")", ""
	}
	return answer.Value, when(wait+" > "+at.Duration(p.policy.TotalBudget), wait+" = "+at.Duration(p.policy.TotalBudget))
}
