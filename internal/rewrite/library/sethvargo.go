package library

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

func init() {
	speak(dialect{makers: []string{"NewConstant", "NewExponential", "NewFibonacci"}, schedule: editor.scheduleSethvargo, off: editor.offSethvargo, hasBudget: true}, catalog.Sethvargo)
}

// A wrapper is one of the functions with which go-retry refines a policy. The policy is its last argument.
type wrapper struct{ name, arg string }

func (e editor) around(w wrapper, policy string) string {
	if w.arg == "" {
		return e.fn(w.name, policy)
	}
	return e.fn(w.name, w.arg, policy)
}

// scheduleSethvargo wraps the policy at the call: its limits are used up, so no two retries may share them.
func (e editor) scheduleSethvargo(p plan) {
	arg, made := e.argument("Backoff"), e.use.Made
	var core string // a new policy to wrap, in the place of the author's
	switch {
	case arg == nil && e.is(e.call, "Exponential", "Fibonacci", "Constant"):
		arg, core = e.call.Args[1], e.fn("NewExponential", e.Text(e.call.Args[1]))
		if e.is(e.call, "Fibonacci") || e.is(e.call, "Constant") && !p.delay {
			core = e.fn("New"+e.symbol(e.call), e.Text(arg))
		}
		e.Replace(source.CalleeName(e.call), "Do")
	case arg == nil:
		e.Abandon()
		return
	case p.ceiling && !p.cap && !p.timed && e.owns(made): // under the author's jitter, which a ceiling on top would cut off
		e.wrap(made, e.in(made).ref("WithCappedDuration")+"("+compact(e.in(made).ceiling(p))+", ", ")")
		return
	case !p.delay || e.grows():
	case e.owns(made) && e.is(made, "NewConstant") && e.Func(made) != nil && !e.escapes(made) && !e.reused(made):
		if source.Within(made, arg) {
			core = e.fn("NewExponential", e.base(p))
		} else {
			e.Replace(source.CalleeName(made.(*ast.CallExpr)), "NewExponential")
		}
	default:
		core = e.fn("NewExponential", e.base(p))
	}
	e.wrapPolicy(arg, core, e.wrappers(p, core != ""))
}

// reused reports whether the policy that is made at x serves more than one run of the retry.
func (e editor) reused(x ast.Expr) bool {
	_, decl := e.declaration(x)
	return source.Within(e.node, decl) && e.inLoop(e.node, x)
}

// wrappers lists what a policy lacks, innermost first. A new one also needs the author's limits.
func (e editor) wrappers(p plan, isNew bool) (list []wrapper) {
	if isNew && e.keepsCeiling(p) {
		list = append(list, wrapper{"WithCappedDuration", e.carried(catalog.Ceiling)})
	} else if x := e.value(catalog.Ceiling); p.delay && !isNew && x != nil && !e.keepsCeiling(p) {
		e.put(x, e.ceiling(p))
	} else if p.ceiling || p.delay && !e.keepsCeiling(p) {
		list = append(list, wrapper{"WithCappedDuration", e.ceiling(p)})
	}
	jitter := p.delay && (isNew || p.Delay.Jitter != model.Yes)
	if jitter {
		list = append(list, wrapper{"WithJitterPercent", "50"})
	}
	if isNew && p.Bound.Limit == model.Capped && !p.fewer {
		list = append(list, wrapper{"WithMaxRetries", e.carried(catalog.Retries)})
	}
	if isNew && e.use.Policy.Budget.On() {
		list = append(list, wrapper{"WithMaxDuration", e.carried(catalog.Budget)})
	}
	if x := e.value(catalog.Retries); p.fewer && !isNew && x != nil {
		e.put(x, e.retries())
	} else if p.cap {
		list = append(list, wrapper{"WithMaxRetries", e.retries()})
	}
	if budget := e.budget(p); budget != "" {
		list = append(list, wrapper{"WithMaxDuration", budget})
	}
	return list
}

// wrapPolicy wraps the argument, or a core that takes its place, in a statement for each wrapper.
func (e editor) wrapPolicy(arg ast.Expr, core string, wrappers []wrapper) {
	stmt := e.step(e.node)
	if core == "" && len(wrappers) == 0 {
		return
	}
	if stmt == nil || !e.Movable(arg, stmt.Pos()) {
		if core == "" {
			core = e.Text(arg)
		}
		for _, w := range wrappers {
			core = e.around(w, core)
		}
		if !e.expendable(arg, arg) {
			e.Abandon()
		}
		e.Replace(arg, core)
		return
	}
	var lines []string
	name, v := e.name("pace"), e.Var(arg)
	switch {
	case core != "":
		if comment, retired := e.retire(arg); retired {
			name = v.Name()
			lines = slices.DeleteFunc([]string{comment}, func(s string) bool { return s == "" })
		} else if !e.expendable(arg, e.use.Options[catalog.Base]) {
			e.Abandon()
		}
		lines = append(lines, name+" := "+core)
	case v != nil && v.Parent() == e.Pass.Pkg.Scope().Innermost(stmt.Pos()) && e.isLastUse(arg) && types.IsInterface(v.Type()):
		name = v.Name()
	default:
		lines, wrappers = append(lines, name+" := "+e.around(wrappers[0], e.Block(arg))), wrappers[1:]
	}
	for _, w := range wrappers {
		lines = append(lines, name+" = "+e.around(w, name))
	}
	e.lead(stmt, lines...)
	if name != e.Text(arg) {
		e.Replace(arg, name)
	}
}

func (e editor) isLastUse(x ast.Expr) bool {
	uses := e.Uses(e.Syntax, e.Var(x))
	return uses[len(uses)-1] == x
}

func (e editor) offSethvargo() {
	if x := e.value(catalog.Retries); x != nil {
		e.put(x, "0")
	} else if arg := e.argument("Backoff"); arg != nil {
		e.wrap(arg, e.ref("WithMaxRetries")+"(0, ", ")")
	} else {
		e.Abandon()
	}
}
