package loop

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/paths"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// A counter counts the failures in a row.
type counter struct {
	kind counterKind
	name string
	v    *types.Var // if it is the author's
	used bool
}

type counterKind uint8

const (
	authors   counterKind = iota
	header                // for attempt := 1; ; attempt++
	rangeKey              // for attempt := range n
	parameter             // of a recursion, from 1
	tally                 // declared before the retry, and incremented at each checkpoint
	opener                // the same, but incremented at the start of each round
)

// healthyFor is how long a supervised connection must last for the next wait to be short again.
const healthyFor = time.Minute

func (p *plan) chooseCounter() {
	if v := p.authorsCounter(); v != nil {
		p.counter = counter{kind: authors, name: v.Name(), v: v}
		return
	}
	p.counter = counter{kind: tally, name: p.lasting("failures")}
	name := p.local("attempt", "try", "attemptNumber")
	switch node := p.site.Node.(type) {
	case *ast.FuncDecl:
		p.counter = counter{kind: parameter, name: name}
	case *ast.ForStmt:
		if node.Init == nil && node.Post == nil && !p.polls() {
			p.counter = counter{kind: header, name: name}
		}
	case *ast.RangeStmt:
		if node.Key == nil && p.rangesOverIndices(node) && !p.polls() {
			p.counter = counter{kind: rangeKey, name: name}
		}
	}
}

// authorsCounter returns a variable that counts every failure and nothing else, or nil.
func (p *plan) authorsCounter() *types.Var {
	if p.polls() || p.needsTimedReset() {
		return nil
	}
	rounded := paths.Only(p.graph.At(p.top()), func(s *paths.Step) bool { return s.Rounded })
	bumps := slices.ContainsFunc(p.checkpoints, func(c *checkpoint) bool { return c.bumps })
	all := p.variables(p.fn.Body)
	return p.Local(p.round[0].Pos(), func(v *types.Var) bool {
		if !p.counts(v) || slices.ContainsFunc(all, func(other *types.Var) bool { return other != v && other.Name() == v.Name() && p.inside(other) }) {
			return false
		}
		if next := p.passedOn(v); next != nil {
			step, _ := p.Int(next.Y)
			return !p.caps && next.Op == token.ADD && step == 1
		}
		if c, _ := p.headerCap(); bumps {
			return c.counter == v
		}
		first := p.counters[v]
		return first.Kind == paths.Number && len(rounded) > 0 && !slices.ContainsFunc(rounded, func(s *paths.Step) bool { return s.Of(v).N <= first.N })
	})
}

// least returns the lowest value that the counter has at a place.
func (p *plan) least(place paths.Place) int64 {
	i := slices.IndexFunc(p.checkpoints, func(c *checkpoint) bool { return c.place == place || c.wait != nil && c.wait.place() == place })
	switch p.counter.kind {
	case header, parameter:
		return 1
	case tally:
		if i >= 0 || p.followsCheckpoint(place) {
			return 1
		}
	case authors:
		least := int64(math.MaxInt64)
		for _, s := range p.graph.At(place) {
			if s.Repeats {
				least = min(least, s.Of(p.counter.v).N)
			}
		}
		if least == math.MaxInt64 {
			return p.counters[p.counter.v].N
		} else if i >= 0 && p.checkpoints[i].bumps {
			return least + 1
		}
		return least
	}
	return 0
}

// followsCheckpoint reports whether only failures that have been counted reach a place.
func (p *plan) followsCheckpoint(place paths.Place) bool {
	var places []paths.Place
	for _, c := range p.checkpoints {
		places = append(places, c.place)
	}
	counted := p.graph.After(places...)
	return !p.polls() && !p.site.Supervisor && !slices.ContainsFunc(p.graph.At(place), func(s *paths.Step) bool { return !counted[s] })
}

// count spells the counter less some number.
func (p *plan) count(less int64) string {
	p.counter.used = true
	if less == 0 {
		return p.counter.name
	}
	return fmt.Sprintf("%s%+d", p.counter.name, -less)
}

// mostRetries returns a limit on the number of waits, or 0 if there is none.
func (p *plan) mostRetries() int {
	if p.caps || p.parts.Has(Fewer) {
		if _, kept := p.keptLimit(); !kept {
			return p.policy.MaxAttempts
		}
	}
	if p.site.Bound.Limit == model.Capped && p.site.Bound.Skips.Empty() {
		return p.site.Bound.Attempts
	}
	return 0
}

// endOfBudget returns the name of the time after which the retry gives up.
func (p *plan) endOfBudget() string {
	if p.deadline == "" {
		p.deadline = p.lasting("deadline")
	}
	return p.deadline
}

// declareState declares the counter and the deadline, if they are used, and keeps count.
func (p *plan) declareState() {
	if p.counter.kind == parameter || p.loop == nil && p.deadline != "" {
		p.passState()
		return
	}
	if p.counter.used && p.counter.kind != authors && !p.require(p.counter.kind == header || p.counter.kind == rangeKey || p.start() != nil) {
		return
	}
	if p.deadline != "" && p.require(p.start() != nil) {
		p.put(before(p.start()), waiting, p.deadline+" := "+p.budgetFromNow(p.at(before(p.start()))))
	}
	p.writeHeader()
	if !p.counter.used {
		return
	}
	name, first := p.counter.name, "1"
	switch p.counter.kind {
	case rangeKey:
		p.patch.Replace(source.Span(p.loop.Pos(), p.loop.(*ast.RangeStmt).Range), "for "+name+" := ")
	case opener:
		p.put(before(p.start()), waiting, name+" := 0")
	case tally:
		first = "0"
		p.require(p.complete)
		p.put(before(p.start()), waiting, name+" := 0")
		for _, c := range p.checkpoints {
			c.count = name + "++"
		}
	}
	p.reset(name + " = " + first)
}

// writeHeader puts the counter in the header of a for statement, and moves a call out of it to name its error.
func (p *plan) writeHeader() {
	loop, ok := p.loop.(*ast.ForStmt)
	counts := p.counter.used && p.counter.kind == header
	call := p.unnamed()
	lifts := ok && p.namedError != "" && p.Parent(call) == ast.Node(loop.Cond)
	init, post := "for ", " "
	if counts {
		init, post = fmt.Sprintf("for %s := 1; ", p.counter.name), fmt.Sprintf("; %s++ ", p.counter.name)
	} else if lifts {
		init = "for"
	}
	switch {
	case lifts:
		p.patch.Replace(source.Span(loop.Pos(), call.Pos()), init+post+"{\n\t"+p.namedError+" := ")
		p.patch.Replace(source.Span(call.End(), loop.Body.Lbrace+1), "\n"+source.Nest(when(p.namedError+" == nil", "break")))
	case counts && loop.Cond == nil:
		p.patch.Replace(source.Span(loop.Pos(), loop.Body.Lbrace), init+post)
	case counts:
		p.patch.Replace(source.Span(loop.Pos(), loop.Cond.Pos()), init)
		p.patch.Replace(source.Span(loop.Cond.End(), loop.Body.Lbrace), post)
	}
	if p.namedError != "" && !lifts {
		test := p.Parent(p.Parent(call)).(*ast.IfStmt)
		p.patch.Replace(source.Span(test.Pos(), call.Pos()), "if "+p.namedError+" := ")
		p.patch.Replace(source.Span(call.End(), call.End()+1), "; "+p.namedError+" ")
	}
}

// passState makes parameters of the counter and the deadline of a recursion.
func (p *plan) passState() {
	counts := p.counter.used && p.counter.kind == parameter
	if !counts && p.deadline == "" {
		return
	}
	decl := p.fn.Node.(*ast.FuncDecl)
	at := p.patch.At(decl.Body.Lbrace)
	params, first, next := p.counter.name+" int", "1", p.counter.name+"+1"
	if p.deadline != "" {
		params += ", " + p.deadline + " " + p.patch.At(decl.Pos()).Ref("time.Time")
		first += ", " + source.Format(p.budgetFromNow(at))
		next += ", " + p.deadline
	}
	if !counts {
		_, params, _ = strings.Cut(params, ", ")
		_, first, _ = strings.Cut(first, ", ")
		next = p.deadline
	}
	for _, call := range p.reentries {
		if !p.require(paths.Declaration(p.Pass, call) == decl) {
			return
		}
		p.patch.AddArgs(call, source.ScheduleSlot, next)
	}
	p.patch.Split(decl, source.ScheduleSlot, params, first, p.reentries...)
}

// budgetFromNow spells the end of the budget.
func (p *plan) budgetFromNow(at source.Scope) string {
	return at.Call("time.Now") + ".Add(" + at.Duration(p.budget()) + ")"
}

// budget leaves room for the author's waits where the policy's would not.
func (p *plan) budget() time.Duration {
	if p.parts.Has(Budget) {
		return p.ownBudget()
	}
	var waits time.Duration
	first := p.site.Delay.First
	for n := range min(p.policy.MaxAttempts-1, maxDoublings) {
		waits += min(first<<n, p.ceiling(first))
	}
	budget := max(p.policy.TotalBudget, p.site.Bound.Total)
	if waits >= budget {
		budget += waits
	}
	return budget
}
