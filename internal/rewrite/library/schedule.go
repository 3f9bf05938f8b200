package library

import (
	"go/ast"
	"go/types"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/directive"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/source"
	"github.com/retryvet/retryvet/internal/settings"
)

// faults says what is wrong with a retry, less what its author has chosen to keep.
type faults struct {
	cap        bool // set the cap
	fewer      bool // in the place of a higher one
	timed      bool // add a budget
	listen     bool // end the waits with the context
	delay      bool // install a delay that grows, with jitter and a ceiling
	ceiling    bool // the delay is otherwise sound
	log        bool // log each decision, along with a new cap
	retryAfter bool // only for a client, whose delay function must read it
}

// A plan is what a dialect is asked to do. It depends on the site alone, so that all rules attach the same edits.
type plan struct {
	faults
	*model.Site
}

func (f *Fixer) plan(s *model.Site) plan {
	limit := "unboundedretry/endless"
	if s.Bound.Limit == model.CancelOnly {
		limit = "unboundedretry/cancel-only"
	}
	p := plan{Site: s}
	p.cap = s.Unbounded() && f.wants(s, limit) && f.settings.Fixes != settings.SafeFixes
	p.delay = s.NoDelay() && f.wants(s, "missingbackoff/no-delay") || s.NoJitter() && f.wants(s, "missingbackoff/no-jitter")
	p.ceiling = !p.delay && s.NoCeiling() && f.wants(s, "missingbackoff/no-ceiling")
	p.retryAfter = f.wants(s, "retryafter/ignored") && slices.ContainsFunc(s.Attempts, func(a *model.Attempt) bool {
		return a.Closure == nil && s.IgnoresRetryAfter(a)
	})
	f.tighten(&p)
	return p
}

// wants reports whether a check is on for a site.
func (f *Fixer) wants(s *model.Site, check string) bool {
	silences := func(d *directive.Directive) bool { return d.Silences(check, s.Node.Pos(), s.Node.End()) }
	return f.settings.Enabled(check) && !slices.ContainsFunc(f.pass.Files, func(file *ast.File) bool {
		return source.Within(s.Node, file) && slices.ContainsFunc(directive.Read(f.pass.Fset, file), silences)
	})
}

func (e editor) schedule(p plan) {
	if e.mustTell(p) {
		defer e.tell()
	}
	if mend := dialects[e.use.Library].schedule; mend != nil {
		mend(e, p)
	} else {
		e.lowerCount(p)
	}
}

func (p plan) title() (title, review string) {
	var parts []string
	if p.cap {
		parts, review = append(parts, "limit attempts"), "check that callers can do without this call when it gives up"
	} else if p.timed {
		parts, review = append(parts, "limit the total time"), "check that callers can do without a success after it"
	}
	if p.listen {
		parts = append(parts, "end the wait with the context")
	}
	if p.delay {
		parts = append(parts, "back off with jitter")
		if review == "" && !p.NoDelay() { // a library's own jitter may subtract
			review = "check that the attempts may come sooner"
		}
	}
	if p.ceiling {
		parts = append(parts, "put a ceiling on the delay")
	}
	if p.retryAfter {
		parts = append(parts, "obey Retry-After")
	}
	if p.log {
		parts = append(parts, "log each decision")
	}
	title = strings.Join(parts, " and ")
	return strings.ToUpper(title[:1]) + title[1:], review
}

func number(n int) string { return strconv.Itoa(n) }

func (e editor) attempts() string { return number(e.settings.Policy.MaxAttempts) }
func (e editor) retries() string  { return number(e.settings.Policy.MaxAttempts - 1) }

// first returns the first wait of the new schedule, or 0 if that is known only at run time.
func (e editor) first(p plan) time.Duration {
	switch base := e.use.Policy.Base; {
	case base.State == catalog.Variable:
		return 0
	case p.Delay.First > 0 && p.delay:
		return p.Delay.First
	case base.On():
		return time.Duration(base.Number)
	}
	return e.settings.Policy.BaseDelay
}

// base spells the first wait. The author's own expression stays where it means the same.
func (e editor) base(p plan) string {
	x := e.use.Options[catalog.Base]
	if x != nil && e.Holds(x) && e.Movable(x, e.pos) && source.Is(types.Default(e.Info.TypeOf(x)), "time.Duration") && e.duration(x) != 0 {
		return e.Text(x)
	}
	if e.first(p) == 0 {
		e.Abandon()
	}
	return e.Duration(e.first(p))
}

// keepsCeiling reports whether the author's ceiling leaves the delay room to grow.
func (e editor) keepsCeiling(p plan) bool {
	ceiling := e.use.Policy.Ceiling
	return ceiling.State == catalog.Variable || ceiling.On() && time.Duration(ceiling.Number) > e.first(p)
}

// ceiling spells the longest wait, which leaves a long first wait room to double.
func (e editor) ceiling(p plan) string {
	longest := e.settings.Policy.MaxDelay
	if first := e.first(p); first > 0 {
		return e.Duration(max(longest, 2*first))
	}
	x := e.use.Options[catalog.Base]
	if !isName(x) || !e.Holds(x) || !e.Movable(x, e.pos) {
		return e.Duration(longest)
	}
	if e.HasBuiltin("max") {
		return method("max", e.Duration(longest), "2 * "+e.Text(x))
	}
	return "8 * " + e.Text(x)
}

// doubled spells the wait after some retries, up to the ceiling.
func (e editor) doubled(p plan, retries string) string {
	if !e.HasBuiltin("min") {
		e.Abandon()
	}
	return method("min", compact(e.base(p))+"<<min("+retries+", 10)", e.ceiling(p))
}

// isName reports whether x is a variable or a field, which can be read twice.
func isName(x ast.Expr) bool {
	if selector, ok := x.(*ast.SelectorExpr); ok {
		return isName(selector.X)
	}
	_, ok := x.(*ast.Ident)
	return ok
}

// budget spells the time budget that comes with a new cap. It grows to hold the
// author's waits, and is "" if they are not known, since it must not cost an attempt.
func (e editor) budget(p plan) string {
	wait, factor := float64(e.first(p)), 2.0
	if f := e.use.Policy.Factor; f.State == catalog.Variable || !p.timed {
		return ""
	} else if f.Number > factor {
		factor = f.Number
	}
	var waits time.Duration
	for range e.settings.Policy.MaxAttempts - 1 {
		waits, wait = waits+2*time.Duration(wait), wait*factor // jitter may double a wait
	}
	if !p.cap && waits > 0 { // the author's own cap stays
		waits = max(waits, p.Budget(e.settings.Policy.TotalBudget, 0), time.Duration(p.Bound.Attempts-1)*e.first(p))
	}
	if waits <= 0 {
		return ""
	}
	unit := e.settings.Policy.TotalBudget
	return e.Duration((waits + unit - 1) / unit * unit)
}

// context returns the variable that holds the context of the attempts, if the
// retry itself is not given one and could be. Otherwise it returns "".
func (e editor) context(p plan) string {
	if p.Bound.Cancellable || e.use.Options[catalog.Context] != nil {
		return ""
	}
	v := e.Local(e.node.Pos(), func(v *types.Var) bool { return source.Is(v.Type(), "context.Context") })
	// Code that passes its attempts another context means them to outlive this one.
	if v == nil || !slices.ContainsFunc(p.Attempts, func(a *model.Attempt) bool { return a.Closure != nil && len(e.Uses(a.Closure, v)) > 0 }) {
		return ""
	}
	return v.Name()
}

// grows reports whether the author's delay has a factor.
func (e editor) grows() bool {
	f := e.use.Policy.Factor
	return f.State == catalog.Variable || f.Number > 1
}

// A change gives a knob a new value.
type change struct {
	knob  catalog.ConfigKey
	name  string // of the option, field or setter
	value string
}

// apply makes the changes whose knobs the author has set, and returns the others.
func (e editor) apply(changes []change) (rest []change) {
	for _, c := range changes {
		if x := e.value(c.knob); x != nil {
			e.put(x, c.value)
		} else {
			rest = append(rest, c)
		}
	}
	return rest
}

// options spells changes as the library's options.
func (e editor) options(changes []change) (options []string) {
	for _, c := range changes {
		options = append(options, e.fn(c.name, c.value))
	}
	return options
}

// setFields makes changes to the fields of the policy or client: in its literal,
// or else by assignments after the statement that gives it a name.
func (e editor) setFields(changes []change) {
	if changes = e.apply(changes); len(changes) == 0 {
		return
	}
	made := e.use.Made
	if !e.owns(made) || slices.ContainsFunc(changes, func(c change) bool { return e.isWritten(c.knob) }) {
		e.Abandon()
		return
	}
	var fields, assignments []string
	holder, stmt := e.holder(made)
	for _, c := range changes {
		fields = append(fields, c.name+": "+c.value)
		assignments = append(assignments, holder+"."+c.name+" = "+c.value)
	}
	if lit := literal(made); lit != nil || holder == "" {
		e.addFields(lit, fields...)
	} else {
		e.After(stmt, strings.Join(assignments, "\n"))
	}
}

// isWritten reports whether the author set a knob apart from the constructor, which a default would not override.
func (e editor) isWritten(k catalog.ConfigKey) bool {
	x := e.use.Options[k]
	return x != nil && !slices.Contains(slices.Collect(maps.Values(e.use.Makers)), x)
}

// holder returns the variable or field that a statement of its own sets to x, with that statement.
func (e editor) holder(x ast.Expr) (string, ast.Stmt) {
	assign, ok := e.Parent(x).(*ast.AssignStmt)
	if !ok || len(assign.Lhs) != 1 || !isName(assign.Lhs[0]) || e.Stmt(x) != assign || !types.Identical(e.Info.TypeOf(assign.Lhs[0]), e.Info.TypeOf(x)) {
		return "", nil
	}
	return e.Text(assign.Lhs[0]), assign
}
