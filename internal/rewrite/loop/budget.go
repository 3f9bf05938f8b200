package loop

import (
	"go/ast"
	"go/token"
	"go/types"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/paths"
	"github.com/retryvet/retryvet/internal/rewrite/source"
	"github.com/retryvet/retryvet/internal/rewrite/spell"
)

// This file tightens a schedule that is sound by the default checks.

// wantedStrictly returns the parts whose checks are off by default.
func (r *retry) wantedStrictly() (parts Parts) {
	s := r.site
	for _, c := range []struct {
		part  Parts
		check string
		fault func() bool
	}{
		{Fewer, "missingbudget/attempts", func() bool { return s.Exceeds(r.fixer.Settings.Policy.MaxAttempts) }},
		{Budget, "missingbudget/total", s.Untimed},
		{Restrain, "missingbudget/total", s.Obedient},
		{Grow, "missingbackoff/no-growth", s.NoGrowth},
		{Listen, "missingbudget/deaf-wait", s.DeafWait},
		{Log, "silentretry/unlogged", s.Unlogged},
		{Keep, "silentretry/swallowed", func() bool { return s.Dropped() != nil }},
	} {
		if r.fixer.Wants(s, c.check) && c.fault() {
			parts |= c.part
		}
	}
	return parts
}

// lowerCap changes the author's own figure to the policy's, and reports whether that was possible.
func (p *plan) lowerCap() bool {
	limit, ok := p.headerCap()
	if tests := p.capTests(); !ok && len(tests) > 0 {
		limit, ok = tests[0].comparison, true
	} else if loop, ranges := p.loop.(*ast.RangeStmt); !ok && ranges && isInteger(p.Info.TypeOf(loop.X)) {
		limit, ok = comparison{p.Var(loop.Key), token.LSS, loop.X}, true
	}
	if !ok || p.polls() || p.site.Bound.Attempts == 0 {
		return false
	}
	surplus := int64(p.site.Bound.Attempts - p.policy.MaxAttempts)
	figure, others := p.literal(limit.limit), []*ast.BasicLit(nil)
	if n, _ := p.Int(limit.limit); n <= 1 && len(p.assigns[limit.counter]) > 0 { // it counts down
		figure = p.literal(p.ValueOf(p.assigns[limit.counter][0], limit.counter))
	}
	if figure == nil {
		return false
	}
	// Whatever else knows the last attempt by its number must follow.
	most, _ := p.Int(figure)
	if most <= surplus {
		return false
	}
	for lit := range source.All[*ast.BasicLit](p.fn.Body) {
		test, _ := p.Parent(lit).(*ast.BinaryExpr)
		if n, _ := p.Int(lit); lit != figure && test != nil && slices.ContainsFunc(p.variables(test), p.counts) && test.Op.Precedence() == token.EQL.Precedence() && n > 1 {
			if n < most-1 || n > most+1 {
				return false
			}
			others = append(others, lit)
		}
	}
	for test := range source.All[*ast.BinaryExpr](p.fn.Body) {
		if c, ok := p.compares(test); ok && !slices.Contains(others, p.literal(c.limit)) && !p.follows(c.limit, figure) {
			if n, constant := p.Int(c.limit); !constant || n > 1 {
				return false
			}
		}
	}
	for _, lit := range append(others, figure) {
		n, _ := p.Int(lit)
		p.values[lit] = strconv.FormatInt(n-surplus, 10)
	}
	return true
}

// lastAttempt spells the test for the last attempt of a counted loop, whose figure the plan may have lowered.
func (p *plan) lastAttempt(place paths.Place) string {
	last := p.lastByHeader(place)
	counter, limit, _ := strings.Cut(last, " == ")
	n, err := strconv.Atoi(limit)
	switch {
	case last == "" || !p.parts.Has(Fewer):
		return last
	case p.caps:
		return ""
	case err == nil:
		return counter + " == " + strconv.Itoa(n-p.site.Bound.Attempts+p.policy.MaxAttempts)
	}
	p.require(!unicode.IsDigit(rune(limit[0]))) // a sum of figures, which is spelled as it was
	return last
}

// keptLimit returns the author's cap, unless it is the fault.
func (p *plan) keptLimit() (comparison, bool) {
	limit, ok := p.authorsLimit()
	return limit, ok && !p.parts.Has(Fewer)
}

// follows reports whether e changes with a figure.
func (r *retry) follows(e ast.Expr, figure *ast.BasicLit) bool {
	for inner := range source.All[ast.Expr](e) {
		if r.literal(inner) == figure {
			return true
		}
	}
	return false
}

// literal returns the number that e is, or that it names if nothing but this
// retry and its messages can depend on that name. It may be off by a constant.
func (r *retry) literal(e ast.Expr) *ast.BasicLit {
	switch e := e.(type) {
	case *ast.BasicLit:
		return e
	case *ast.BinaryExpr:
		if n, _ := r.Int(e.Y); n == 1 && (e.Op == token.ADD || e.Op == token.SUB) {
			return r.literal(e.X)
		}
	case *ast.Ident:
		obj := r.Info.Uses[e]
		if obj == nil || obj.Exported() || obj.Pkg() != r.Pass.Pkg {
			return nil
		}
		uses := r.Uses(r.fn.Body, obj)
		if obj.Parent() == r.Pass.Pkg.Scope() && r.Occurrences(e.Name) != len(uses)+1 || slices.ContainsFunc(uses, func(id *ast.Ident) bool {
			return !source.Within(id, r.span) && !slices.ContainsFunc(r.afterLoop(), func(s ast.Stmt) bool { return r.reports(s) && source.Within(id, s) })
		}) {
			return nil
		}
		if v, ok := obj.(*types.Var); ok && len(r.assigns[v]) == 1 && v.Pos() > r.fn.Body.Pos() {
			lit, _ := r.ValueOf(r.assigns[v][0], v).(*ast.BasicLit)
			return lit
		}
		for n := range ast.Preorder(r.Syntax) {
			if spec, ok := n.(*ast.ValueSpec); ok && len(spec.Values) == 1 && r.Info.Defs[spec.Names[0]] == obj && r.Info.Types[e].Value != nil {
				lit, _ := spec.Values[0].(*ast.BasicLit)
				return lit
			}
		}
	}
	return nil
}

// reports reports whether a statement returns, or only calls something.
func (r *retry) reports(stmt ast.Stmt) bool {
	switch stmt.(type) {
	case *ast.ReturnStmt, *ast.ExprStmt:
		return true
	}
	return false
}

// ownBudget returns the budget of a retry that its author has capped.
func (p *plan) ownBudget() time.Duration {
	waits := math.MaxInt
	if p.parts.Has(Fewer) {
		waits = p.policy.MaxAttempts - 1
	}
	return p.site.Budget(p.policy.TotalBudget, waits)
}

// budgetCheck spells the statement that gives up rather than wait beyond the budget.
func (p *plan) budgetCheck(c *checkpoint, d *delay) string {
	p.require(p.budgets() && !strings.Contains(p.Text(p.span), outOfTime))
	at := p.at(d.place)
	setup, spent := "", at.Call("time.Now")+".After("+p.endOfBudget()+")"
	if d.length != "" {
		setup = p.settle(c, d)
		spent = d.length + " > " + at.Call("time.Until", p.endOfBudget())
	}
	exit, ok := p.giveUp(d.place, p.failing, source.Failure{Format: outOfTime})
	p.require(ok)
	return lines(setup, when(spent, p.log(spell.Escalate, d.place, ""), exit))
}

const outOfTime = "out of time"

// settle spells the statement that names a delay whose setup is written, unless it can be read twice as it is.
func (p *plan) settle(c *checkpoint, d *delay) string {
	if token.IsIdentifier(d.length) || c.adds == nil && d.length == p.Text(c.wait.length) && p.Info.Types[c.wait.length].Value != nil {
		return ""
	}
	d.setup = ""
	return p.name(c, d)
}

// restrain puts a ceiling on the waits that the server has a say in, unless the budget does.
func (p *plan) restrain() {
	found := false
	for _, w := range p.waits {
		if w.length == nil || p.isOwn(w.length, 0) {
			continue
		}
		found = true
		if p.parts.Has(Budget) && !p.caps && slices.ContainsFunc(p.checkpoints, func(c *checkpoint) bool { return c.wait == w }) {
			continue
		}
		at, length := p.at(w.place()), p.text(w.length)
		most := at.Duration(max(p.policy.TotalBudget, p.site.Total()))
		if at.HasBuiltin("min") {
			p.values[w.length] = "min(" + length + ", " + most + ")"
		} else {
			name := p.local("bounded", "boundedWait")
			p.put(w.place(), computing, name+" := "+length, when(name+" > "+most, name+" = "+most))
			p.values[w.length] = name
		}
		p.grown[w] = true
	}
	p.require(found)
}

// grow doubles a wait that has jitter with each failure, up to the ceiling.
func (p *plan) grow() {
	doublings := unknownDoublings
	if first := p.site.Delay.First; first > 0 {
		for doublings = 1; first<<(doublings+1) <= p.ceiling(first) && doublings < maxDoublings; doublings++ {
		}
	}
	found := false
	for _, w := range p.waits {
		if w.length == nil || p.isShared(w) {
			continue
		}
		for _, e := range p.ownLengths(w.length) {
			place := before(p.Stmt(e))
			if e == w.length {
				place = w.place()
			}
			retries, limit := p.count(p.least(place)), strconv.Itoa(doublings)
			shift := "min(" + retries + ", " + limit + ")"
			if most := p.mostRetries(); 0 < most && most-2 <= doublings && p.lastAttempt(place) == "" && p.AtLeast("go1.13") {
				shift = parenthesized(retries)
			} else if !p.at(place).HasBuiltin("min") {
				shift = p.local("doublings", "shift")
				p.put(place, computing, shift+" := uint("+retries+")", when(shift+" > "+limit, shift+" = "+limit))
			}
			length := p.text(e)
			if _, compound := e.(*ast.BinaryExpr); compound {
				length = "(" + length + ")"
			}
			p.values[e], p.grown[w], found = length+" << "+shift, true, true
		}
	}
	p.require(found && p.site.Delay.Grows == model.No)
}

// listen makes the waits that nothing else has rewritten end with the context.
func (p *plan) listen() {
	p.require(len(p.waits) > 0)
	for _, w := range p.waits {
		stmt, ok := w.stmt.(*ast.ExprStmt)
		if _, selects := w.stmt.(*ast.SelectStmt); selects && len(w.stmt.(*ast.SelectStmt).Body.List) > 1 || p.patch.Removes(w.stmt) {
			continue
		}
		if !p.require(ok && len(p.Comments(stmt)) == 0 && p.context(w.place()) != "") {
			return
		}
		var code string
		if receive, ok := stmt.X.(*ast.UnaryExpr); ok {
			code = p.cancellable(w.place(), p.text(receive))
		} else if p.Callee(stmt.X) == "time.Sleep" {
			code = p.cancellableSleep(w.place(), p.text(w.length))
		}
		p.require(code != "")
		p.patch.Replace(stmt, source.Format(code))
	}
}
