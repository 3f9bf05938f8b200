package loop

import (
	"go/ast"
	"go/token"
	"go/types"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/retryvet/retryvet/internal/rewrite/paths"
	"github.com/retryvet/retryvet/internal/rewrite/source"
	"github.com/retryvet/retryvet/internal/rewrite/spell"
)

// This file logs what a retry decides after each failure.

func unwell(s *paths.Step) bool { return s.Entry != nil && (s.Outcome.Err || s.Outcome.Status >= 400) }

// logsResponse reports whether some failure has an *http.Response at hand.
func (p *plan) logsResponse() bool {
	return slices.ContainsFunc(p.graph.Places(), func(place paths.Place) bool { return p.loggedResponse(place) != nil })
}

func (p *plan) loggedResponse(place paths.Place) *types.Var {
	resp := p.responseAt(place, paths.Only(p.graph.At(place), func(s *paths.Step) bool { return unwell(s) && s.Outcome.Status != 0 }))
	if resp == nil || !source.Is(resp.Type(), "*net/http.Response") {
		return nil
	}
	return resp
}

// log spells the call that logs a decision at a place, or "" if the plan does not log.
func (p *plan) log(decision string, place paths.Place, delay string) string {
	if !p.parts.Has(Log) {
		return ""
	}
	if p.logger == nil {
		p.logger = &spell.Log{Name: p.lasting("logRetry"), Site: p.site, Response: p.logsResponse()}
	}
	steps := paths.Only(p.graph.At(place), unwell)
	if len(steps) == 0 {
		steps = paths.Only(p.graph.At(place), p.failing)
	}
	resp, reason := p.loggedResponse(place), "nil"
	switch c, known := p.causeAt(place, steps); {
	case c.err != nil:
		reason = c.err.Name()
	case resp != nil:
	case known:
		reason = p.at(place).Error(c.status)
	case p.canName(place):
		_, failure := p.cause(place, steps)
		reason = failure.Args[0]
	default:
		reason = p.lastError()
	}
	if delay == "" {
		delay = "0"
	}
	args := []string{decision, p.attemptsAt(place), delay}
	if resp != nil {
		args = append(args, resp.Name())
	} else if p.logger.Response {
		args = append(args, "nil")
	}
	return p.logger.Name + "(" + strings.Join(append(args, reason), ", ") + ")"
}

// attemptsAt spells the number of attempts that have failed on the way to a place.
func (p *plan) attemptsAt(place paths.Place) string {
	steps := paths.Only(p.graph.At(place), func(s *paths.Step) bool { return s.Entry != nil })
	rounded := int64(0)
	if !slices.ContainsFunc(steps, func(s *paths.Step) bool { return !s.Rounded }) {
		rounded = 1
	}
	switch p.counter.kind {
	case header:
		return p.count(rounded)
	case rangeKey:
		return p.asInt(p.count(rounded-1), p.Info.TypeOf(p.loop.(*ast.RangeStmt).X))
	case tally:
		return p.count(max(p.least(place), rounded) - 1)
	case authors:
		// A test of the counter narrows it, so its value is taken from before any.
		least := int64(math.MaxInt64)
		for n := range p.Enclosing(place.Node) {
			for _, s := range slices.Concat(steps, p.graph.At(paths.Place{At: paths.Test, Node: n})) {
				if value := s.Of(p.counter.v); s.Entry != nil && (s.Rounded || rounded == 0) && (value.Kind == paths.Number || value.Kind == paths.AtLeast) {
					least = min(least, value.N)
				}
			}
		}
		if least == math.MaxInt64 {
			least = p.firstArgument(p.counter.v)
		}
		return p.asInt(p.count(least-1), p.counter.v.Type())
	}
	return p.count(0)
}

// firstArgument returns the constant with which the file begins a recursion that counts in v, or else 0.
func (p *plan) firstArgument(v *types.Var) int64 {
	i := slices.Index(slices.Collect(p.fn.Signature.Params().Variables()), v)
	for n := range ast.Preorder(p.Syntax) {
		if call, ok := n.(*ast.CallExpr); ok && 0 <= i && i < len(call.Args) && ast.Node(paths.Declaration(p.Pass, call)) == p.fn.Node {
			if first, ok := p.Int(call.Args[i]); ok {
				return first
			}
		}
	}
	return 0
}

func (p *plan) asInt(count string, t types.Type) string {
	if types.Identical(types.Default(t), types.Typ[types.Int]) {
		return count
	}
	return "int(" + count + ")"
}

// logCheckpoint spells the log of a checkpoint. If the wait is elsewhere, so is the log of a retry.
func (p *plan) logCheckpoint(c *checkpoint, d *delay) string {
	last := p.lastAttempt(c.place)
	if p.caps || c.breaks {
		last = ""
	}
	if last != "" && (d.length == "" || d.place != c.place) {
		p.put(c.place, counting, when(c.cond, when(last, p.log(spell.Escalate, c.place, ""))))
	}
	switch {
	case d.length == "" && p.logsAtWaits():
		return ""
	case d.length == "" && last != "":
		return when(strings.Replace(last, " == ", " != ", 1), p.log(spell.Retry, d.place, ""))
	case d.length == "":
		return p.log(spell.Retry, d.place, "")
	}
	setup, retry := p.settle(c, d), p.log(spell.Retry, d.place, d.length)
	if last != "" && d.place == c.place {
		retry = when(last, p.log(spell.Escalate, c.place, "")) + " else {\n" + retry + "\n}"
	}
	return lines(setup, retry)
}

// logsAtWaits reports whether each failure passes a wait that is at no checkpoint, and has a length.
func (p *plan) logsAtWaits() bool {
	var hosts []paths.Place
	for _, w := range p.waits {
		if w.length == nil || p.isShared(w) || !p.Movable(w.length, w.place().Pos()) {
			return false
		}
		hosts = append(hosts, before(w.host))
	}
	return len(hosts) > 0 && p.graph.Cover(p.failing, hosts...).Complete() &&
		!slices.ContainsFunc(p.checkpoints, func(c *checkpoint) bool { return c.wait != nil || c.adds != nil })
}

// logRest logs at the waits that no checkpoint has, and at the author's own exits.
func (p *plan) logRest() {
	p.require(p.complete)
	if p.logsAtWaits() {
		for _, w := range p.waits {
			d := delay{place: w.place(), length: p.text(w.length)}
			setup, last := p.settle(&checkpoint{wait: w}, &d), ""
			if w.host == w.stmt && !p.caps && !slices.ContainsFunc(p.checkpoints, func(c *checkpoint) bool { return c.breaks }) {
				last = strings.Replace(p.lastAttempt(d.place), " == ", " != ", 1)
			}
			p.put(d.place, waiting, setup, when(last, p.log(spell.Retry, d.place, d.length)))
			p.rewriteWait(w, d.length)
		}
	}
	waited := p.afterWaits()
	for _, place := range p.graph.Places() {
		steps := p.graph.At(place)
		if place.At != paths.Before || !p.exits(place.Node) || !source.Within(place.Node, p.span) || waited(place) ||
			!slices.ContainsFunc(steps, unwell) || slices.ContainsFunc(steps, func(s *paths.Step) bool { return s.Repeats || s.Entry == nil }) {
			continue
		}
		if p.returnsError(place) {
			p.put(place, opening, p.logExit(place))
		} else if cond, ok := p.onlyUnwell(place); ok {
			p.put(place, opening, when(cond, p.logExit(place)))
		}
	}
}

// returnsError reports whether the statement at a place always returns an error, whose cause is at hand.
func (p *plan) returnsError(place paths.Place) bool {
	exit, ok := place.Node.(*ast.ReturnStmt)
	if !ok || p.fn.ErrorResult() < 0 || len(exit.Results) != p.fn.Signature.Results().Len() {
		return false
	}
	err, steps := exit.Results[p.fn.ErrorResult()], p.graph.At(place)
	if _, known := p.causeAt(place, paths.Only(steps, unwell)); !known {
		return false
	}
	if call, ok := err.(*ast.CallExpr); ok {
		return p.MakesError(call)
	}
	return p.Var(err) != nil && !slices.ContainsFunc(steps, func(s *paths.Step) bool { return !s.Of(p.Var(err)).NonNil() })
}

// exits reports whether a statement leaves, other than by trying again.
func (p *plan) exits(n ast.Node) bool {
	_, returns := n.(*ast.ReturnStmt)
	return returns && !p.attemptsIn(n) || source.IsBranch(n, token.BREAK) && p.loop != nil && !p.needsLabel(before(n.(ast.Stmt))) ||
		source.IsBranch(n, token.BREAK) && n.(*ast.BranchStmt).Label != nil
}

// onlyUnwell returns the condition that holds at a place just for the attempts that have failed.
func (p *plan) onlyUnwell(place paths.Place) (cond string, ok bool) {
	steps := p.graph.At(place)
	well := paths.Only(steps, func(s *paths.Step) bool { return !unwell(s) })
	if len(well) == 0 {
		_, known := p.causeAt(place, steps)
		return "", known
	}
	err := p.errorAt(place, paths.Only(steps, func(s *paths.Step) bool { return s.Outcome.Err }))
	if err == nil || slices.ContainsFunc(well, func(s *paths.Step) bool { return s.Of(err).Kind != paths.Nil }) {
		return "", false
	}
	return err.Name() + " != nil", true
}

// logExit spells the log of an exit, which escalates if the count or the clock leads to it.
func (p *plan) logExit(place paths.Place) string {
	for _, test := range p.capTests() {
		op, leads := token.LOR, source.Within(place.Node, test.Body)
		if !test.leaves {
			after := p.graph.After(test.place())
			op, leads = token.LAND, !leads && place.Pos() > test.Pos() && slices.ContainsFunc(p.graph.At(place), func(s *paths.Step) bool { return after[s] })
		}
		if !leads {
			continue
		}
		var spent []string
		always := test.leaves && !p.parts.Has(Stop)
		for _, e := range operands(test.Cond, op) {
			if _, counts := p.compares(e); (counts || p.readsClock(e)) && p.Movable(e, place.Pos()) && (p.IsPure(e) || !counts) {
				spent = append(spent, p.text(e))
			} else if binary, ok := e.(*ast.BinaryExpr); !ok || !p.Info.Types[binary.Y].IsNil() {
				always = false
			}
		}
		escalate, stop := p.log(spell.Escalate, place, ""), p.log(spell.Stop, place, "")
		switch {
		case always || len(spent) == 0:
			return escalate
		case test.leaves:
			return when(strings.Join(spent, " || "), escalate) + " else {\n" + stop + "\n}"
		}
		return when(strings.Join(spent, " && "), stop) + " else {\n" + escalate + "\n}"
	}
	if test, ok := p.Parent(p.Parent(place.Node)).(*ast.IfStmt); ok && p.readsClock(test.Cond) {
		return p.log(spell.Escalate, place, "")
	}
	return p.log(spell.Stop, place, "")
}

func (r *retry) readsClock(e ast.Expr) bool {
	for call := range source.All[*ast.CallExpr](e) {
		if name := r.Callee(call); name == "time.Now" || name == "time.Since" || name == "time.Until" {
			return true
		}
	}
	return false
}

// declareLog declares the function that logs.
func (p *plan) declareLog() {
	stmt := p.start()
	if p.loop == nil {
		stmt = p.round[0]
	}
	if !p.require(p.logger != nil && stmt != nil) {
		return
	}
	budget := p.site.Total()
	if p.deadline != "" {
		budget = p.budget()
	}
	p.logger.Context, p.logger.Budget = p.context(before(stmt)), strconv.FormatInt(budget.Milliseconds(), 10)
	p.put(before(stmt), waiting, p.logger.Declare(p.patch, stmt))
}
