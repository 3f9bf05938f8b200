package loop

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/constant"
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

const (
	// maxDoublings keeps a shift from overflowing for any first step up to an hour.
	maxDoublings = 20
	// unknownDoublings limits the growth of a first step that is not a constant.
	unknownDoublings = 3
)

// A step is the first wait of a schedule.
type step struct {
	code    string        // "" to spell the length
	length  time.Duration // 0 if it is not a constant
	ceiling time.Duration
}

// ceiling returns the policy's, unless that leaves a first step no room to grow.
func (p *plan) ceiling(first time.Duration) time.Duration {
	if first+first/2 > p.policy.MaxDelay && first != p.policy.BaseDelay {
		return 2 * first
	}
	return p.policy.MaxDelay
}

func (p *plan) defaultStep() step {
	return step{length: p.policy.BaseDelay, ceiling: p.policy.MaxDelay}
}

// backOff gives the author's waits what they lack, and adds one where failures have none.
func (p *plan) backOff() {
	var mended, hosts []paths.Place
	for _, w := range p.waits {
		hosts = append(hosts, before(w.host))
		if p.mendWait(w) {
			mended = append(mended, before(w.host))
		}
	}
	switch {
	case p.site.NoDelay() && p.graph.Cover(p.failing, hosts...).Complete():
		p.addWaits(mended, p.defaultStep()) // the calls that can wait do not always
	case p.site.NoDelay():
		p.addWaits(hosts, p.defaultStep())
	case p.site.NoJitter() && !p.graph.Cover(p.failing, mended...).Complete() && (len(p.grown) == 0 || len(mended) < len(hosts)):
		// The author's wait must stay, so the jitter and the growth come on top of it.
		first := cmp.Or(p.site.Delay.First, p.policy.BaseDelay)
		p.require(!p.isRandom(p.site.Node))
		p.addWaits(mended, step{length: first, ceiling: max(p.policy.MaxDelay, 4*first)})
	default:
		p.require(len(p.grown) > 0)
	}
}

// addWaits adds a wait for the failures that pass none of the given places.
func (p *plan) addWaits(waits []paths.Place, first step) {
	if len(p.waits) == 0 && p.waitsAtTop() {
		if p.counter.kind == tally {
			p.counter = counter{kind: opener, name: p.lasting("attempts")}
			defer p.put(p.top(), waiting, p.counter.name+"++")
		}
		p.waitsFirst = true
		least := p.least(p.top())
		setup, length := p.backoff(p.at(p.top()), first, least+1)
		p.put(p.top(), waiting, when(fmt.Sprintf("%s > %d", p.count(0), least), setup, p.sleep(p.top(), length)))
		return
	}
	added := false
	for _, c := range p.checkpoints {
		if !p.graph.Cover(p.failing, waits...).Guards(c.place) {
			c.adds, added = &first, true
		}
	}
	p.require(added && p.complete)
}

// waitsAtTop reports whether a new wait is best put before every attempt but the first.
func (p *plan) waitsAtTop() bool {
	if p.loop == nil || p.polls() || p.caps || p.site.Supervisor || p.parts.Has(RetryAfter|Budget|Log) ||
		slices.ContainsFunc(p.entries, func(call *ast.CallExpr) bool { return call.Pos() < p.round[0].Pos() }) ||
		slices.ContainsFunc(p.checkpoints, func(c *checkpoint) bool { return c.bumps }) {
		return false
	}
	if p.counter.kind == authors && p.counters[p.counter.v].N != p.least(p.top()) {
		return false
	}
	return len(p.checkpoints) != 1 || !p.complete || len(p.capTests()) == 0
}

// mendWait gives a wait what it lacks, and reports whether it then has jitter.
func (p *plan) mendWait(w *wait) bool {
	if w.length == nil || p.isShared(w) {
		return false
	}
	lengths := p.ownLengths(w.length)
	if len(lengths) == 0 && p.site.NoJitter() && !p.hasJitter(w.length) {
		return p.stretch(w)
	}
	for _, e := range lengths {
		_, fixed := p.Int(e)
		bare := !p.hasJitter(w.length) && (p.site.Delay.Jitter == model.No || fixed)
		place := before(p.Stmt(e))
		if e == w.length {
			place = w.place()
		}
		at := p.at(place)
		var setup string
		if first, ok := p.firstStep(at, e); ok && bare {
			setup, p.values[e] = p.backoff(at, first, p.least(place))
			p.grown[w] = true
		} else {
			bounded := p.site.Delay.Ceiling == model.Yes && !p.site.Delay.Overflows || 0 < p.mostRetries() && p.mostRetries() <= maxDoublings
			if p.runsAway() {
				setup, bounded = p.limitGrowth(at, e), true
				p.grown[w] = true
			}
			if bare {
				seed, length := p.jitter(at, p.text(e), bounded && p.isPositive(e, 0) || setup != "")
				setup, p.values[e] = lines(setup, seed), length
				p.grown[w] = true
			}
		}
		p.put(place, computing, setup)
	}
	return len(lengths) > 0 || !p.isOwn(w.length, 0)
}

// stretch adds jitter to a growing wait that another function works out. That
// may be the server's, so it never becomes shorter.
func (p *plan) stretch(w *wait) bool {
	if p.site.Delay.Grows != model.Yes || p.Var(w.length) == nil {
		return false
	}
	setup, extra := p.random(p.at(w.place()), p.text(w.length), false)
	p.put(w.place(), computing, setup)
	p.values[w.length], p.grown[w] = p.text(w.length)+" + "+extra, true
	return true
}

// runsAway reports whether the author's delay needs a ceiling, or would be minutes long within its cap.
func (p *plan) runsAway() bool {
	longest := float64(p.site.Delay.First) * math.Exp2(float64(p.mostRetries()-2))
	return p.site.NoCeiling() || p.site.Delay.Ceiling == model.No && longest > float64(time.Minute)
}

// isPositive reports whether e is above zero unless it overflows.
func (p *plan) isPositive(e ast.Expr, depth int) bool {
	all := func(list ...ast.Expr) bool {
		return !slices.ContainsFunc(list, func(e ast.Expr) bool { return e == nil || !p.isPositive(e, depth+1) })
	}
	if value := p.Info.Types[e].Value; value != nil {
		return constant.Compare(value, token.GEQ, constant.MakeInt64(1))
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.BinaryExpr:
		return e.Op == token.SHL && all(e.X) || (e.Op == token.MUL || e.Op == token.ADD) && all(e.X, e.Y)
	case *ast.CallExpr:
		name := p.Callee(e)
		return name == "math.Pow" && all(e.Args[0]) || (name == "min" || name == "max" || p.Info.Types[e.Fun].IsType()) && all(e.Args...)
	case *ast.Ident:
		v := p.Var(e)
		if v == nil || v.Kind() != types.LocalVar || v.Pos() < p.fn.Body.Pos() {
			return false
		}
		// So deep, the variable is being traced through itself.
		return depth > 2*maxDefinitions || !slices.ContainsFunc(p.assigns[v], func(write ast.Node) bool {
			if assign, ok := write.(*ast.AssignStmt); ok && (assign.Tok == token.MUL_ASSIGN || assign.Tok == token.ADD_ASSIGN) {
				return !all(assign.Rhs[0])
			}
			return !increments(write) && !all(p.ValueOf(write, v))
		})
	}
	return false
}

// firstStep returns the first step of a fixed or linear delay.
func (p *plan) firstStep(at source.Scope, e ast.Expr) (first step, ok bool) {
	factors := []ast.Expr{e}
	if p.varies(e) {
		all := p.factors(e)
		factors = slices.DeleteFunc(slices.Clone(all), p.isCount)
		if len(factors) != len(all)-1 || len(factors) == 0 || slices.ContainsFunc(factors, p.varies) {
			return step{}, false
		}
	} else if p.site.Delay.Grows == model.Yes && !p.IsPure(e) {
		return step{}, false
	}
	first.length = 1
	var codes []string
	for _, factor := range factors {
		n, _ := p.Int(factor)
		first.length *= time.Duration(n)
		code := p.Text(factor)
		if binary, ok := factor.(*ast.BinaryExpr); !p.IsUntyped(factor) && !isDuration(p.Info.TypeOf(factor)) {
			code = at.Call("time.Duration", code)
		} else if ok && binary.Op.Precedence() < token.MUL.Precedence() {
			code = "(" + code + ")"
		}
		codes = append(codes, code)
	}
	if fixed := !slices.ContainsFunc(factors, func(e ast.Expr) bool { return p.Info.Types[e].Value == nil }); fixed && first.length < time.Millisecond {
		return p.defaultStep(), true
	}
	if len(factors) == 1 && first.length == 0 {
		first.length = p.constantLocal(factors[0])
	}
	first.code, first.ceiling = strings.Join(codes, " * "), p.ceiling(first.length)
	return first, true
}

// constantLocal returns the value of the variable that e names, if that is only ever given a constant.
func (p *plan) constantLocal(e ast.Expr) time.Duration {
	if v := p.Var(e); v != nil && v.Pos() > p.fn.Body.Pos() && v.Pos() < p.fn.Body.End() {
		if writes := p.assigns[v]; len(writes) == 1 && p.ValueOf(writes[0], v) != nil {
			n, _ := p.Int(p.ValueOf(writes[0], v))
			return time.Duration(max(n, 0))
		}
	}
	return 0
}

// factors returns the integers whose product e is, looking through conversions.
func (p *plan) factors(e ast.Expr) (factors []ast.Expr) {
	for _, operand := range operands(e, token.MUL) {
		call, ok := ast.Unparen(operand).(*ast.CallExpr)
		if ok && p.Info.Types[call.Fun].IsType() && isInteger(p.Info.TypeOf(call.Args[0])) && p.varies(operand) {
			factors = append(factors, p.factors(call.Args[0])...)
		} else {
			factors = append(factors, operand)
		}
	}
	return factors
}

// isCount reports whether e is a counter, give or take a constant.
func (p *plan) isCount(e ast.Expr) bool {
	terms := slices.DeleteFunc(operands(e, token.ADD), func(e ast.Expr) bool { return p.Info.Types[e].Value != nil })
	if len(terms) != 1 {
		return false
	}
	_, counts := p.counters[p.Var(terms[0])]
	return counts || p.counter.v != nil && p.Var(terms[0]) == p.counter.v
}
