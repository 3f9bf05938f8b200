package loop

import (
	"cmp"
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

// A declaration is one that an answer has put in a block.
type declaration struct {
	block ast.Node
	code  string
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
func (p *plan) ask(q spell.Question, place paths.Place, attempts []*model.Attempt) (answers []spell.Answer) {
	name := p.local("statusErr", "respErr")
	p.require(!p.spell.Asked(q, p.site.Node))
	for _, a := range attempts {
		answer, ok := p.spell.Ask(q, p.graph, place, a, name)
		if p.statusType = cmp.Or(p.statusType, answer.Declare); answer.Declare != "" && answer.Declare != p.statusType {
			answer, ok = p.spell.Ask(q, p.graph, place, a, p.local("throttled", "throttledErr"))
		}
		if p.require(ok) && !slices.Contains(answers, answer) {
			answers = append(answers, answer)
		}
	}
	p.require(len(answers) <= 1 || !slices.ContainsFunc(answers, func(a spell.Answer) bool { return a.Declare != "" }))
	block := place.Node
	if place.At != paths.End && place.At != paths.Else {
		block = p.Parent(p.Stmt(block))
	}
	for i, answer := range answers {
		key := declaration{block, answer.Declare}
		if earlier, ok := p.declared[key]; ok && p.require(earlier <= place.Pos()) {
			answers[i].Declare = ""
		} else if answer.Declare != "" {
			p.declared[key] = place.Pos()
		}
	}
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
		answers = p.ask(spell.HowLong, c.place, askers)
	}
	if !p.caps && len(answers) == 0 && c.adds == nil && !p.grown[c.wait] {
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
	case p.caps:
		code = p.capped(c, &d, answers)
	case len(answers) > 0:
		code = p.throttled(c, &d, answers)
	default:
		code = lines(p.skipLastWait(c), d.setup)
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
	if answers[0].If != "" {
		code = lines("var "+asked+" "+at.Ref("time.Duration"), answers[0].Declare, when(answers[0].If, asked+" = "+answers[0].Value))
	}
	for _, answer := range answers[1:] {
		code = lines(code, raise(at, answer.If, asked, answer.Value))
	}

	exit, ok := p.giveUp(d.place, func(s *paths.Step) bool { return p.asking(s) != nil }, source.Failure{Format: "asked to wait %v", Args: []string{asked}})
	budget, last := at.Duration(p.policy.TotalBudget), p.skipLastWait(c)
	tooLong := asked + " > " + budget
	if !ok {
		exit = asked + " = " + budget
	} else if p.budgets() {
		tooLong = asked + " > 0 && " + asked + " > " + at.Call("time.Until", p.endOfBudget())
	}
	if last != "" && exit == "break" {
		last, tooLong = "", p.lastAttempt(c.place)+" || "+tooLong
	}
	code = lines(last, code, when(tooLong, exit))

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
	steps := paths.Only(p.graph.At(c.place), p.failing)
	setup, failure := p.cause(c.place, steps)
	exit, ok := p.fail(c.place, steps, failure.Prefixed(givingUp, p.count(offset)))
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
