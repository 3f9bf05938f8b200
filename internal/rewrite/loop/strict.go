package loop

import (
	"go/ast"
	"go/token"
	"slices"
	"strconv"
	"strings"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/reason"
	"github.com/retryvet/retryvet/internal/rewrite/change"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// lowerLimit changes the author's cap to that of the policy: where it is declared, if only the retry uses it.
func (r *retry) lowerLimit() {
	limit, attempts := r.limit(), int64(r.Site.Bound.Attempts)
	n, _ := r.Int(limit)
	if attempts == 0 {
		attempts = n
	}
	if limit == nil || n < attempts-2 || n > attempts+1 {
		r.Refuse(tangled(r.Site.Node, "its cap is not written in the retry"))
		return
	}
	lowered := func(n int64) string { return strconv.FormatInt(n-attempts+int64(r.settings.Policy.MaxAttempts), 10) }
	for id := range source.All[*ast.Ident](limit) {
		obj := r.Info.Uses[id]
		if obj.Exported() || r.Occurrences(id.Name) != len(r.Uses(r.fn.Node, obj))+1 {
			break
		}
		for spec := range ast.Preorder(r.Syntax) {
			if spec, ok := spec.(*ast.ValueSpec); ok && len(spec.Values) == 1 && r.Info.Defs[spec.Names[0]] == obj {
				value, _ := r.Int(spec.Values[0])
				r.Replace(spec.Values[0], lowered(value))
				return
			}
		}
	}
	// Any other test of the last attempt moves with it.
	for test := range each[*ast.BinaryExpr](r) {
		if other, ok := r.Int(test.Y); ok && r.limits(test) && other >= n-1 {
			r.Replace(test.Y, lowered(other))
		}
	}
	r.Replace(limit, lowered(n))
}

// restrained spells a wait with a ceiling that no server can raise.
func (r *retry) restrained(pos token.Pos, length string) string {
	at := r.At(pos)
	if at.HasBuiltin("min") {
		return "min(" + length + ", " + at.Duration(r.settings.Policy.TotalBudget) + ")"
	}
	return r.call(pos, "CapDelay", length, at.Duration(r.settings.Policy.TotalBudget))
}

func (r *retry) logAt(t *turn) string {
	lacksExit := r.Parts.Has(change.Keep) && r.Site.Dropped().Exit == nil
	if !r.Parts.Has(change.Log) && !lacksExit || t.passesOn {
		return ""
	}
	return r.At(t.pos()).Log(r.fn, r.failureAt(t).Prefixed("attempt failed"))
}

// keepError makes the author's exit tell of the last error. It returns what each turn must do for that.
func (r *retry) keepError() (keep func(*turn) string) {
	keep = func(*turn) string { return "" }
	if !r.Parts.Has(change.Keep) || r.Site.Dropped().Exit == nil {
		return keep
	}
	drop := r.Site.Dropped()
	exit := drop.Exit.Results[len(drop.Exit.Results)-1]
	var name string
	if i := slices.IndexFunc(r.turns, func(t *turn) bool {
		test := r.capTestOf(t)
		return test != nil && source.Within(drop.Exit, r.Parent(r.Stmt(test.IfStmt)))
	}); i >= 0 {
		name = r.causeAt(&turn{stmt: drop.Exit, failures: r.turns[i].failures})
	} else if r.loop != nil && !r.inRound(drop.Exit) && !r.JumpsOver(r.Stmt(r.loop)) {
		name = r.Fresh(r.loop, "lastErr"+r.rank())
		r.Before(r.Stmt(r.loop), "var "+name+" error")
		for _, stmt := range r.stmts {
			if drop.Shared && r.jumps(stmt, token.BREAK) && r.succeedsAt(stmt) {
				r.Before(stmt, name+" = nil")
			}
		}
		keep = func(t *turn) string {
			cause := r.causeAt(t)
			if cause == "" {
				r.Refuse(tangled(t.anchor(), "no variable holds the error where the next attempt begins"))
			}
			return name + " = " + cause
		}
	}
	if name == "" {
		r.Refuse(tangled(drop.Exit, "no variable holds the error where the retry gives up"))
	}

	failure := source.Because(name)
	call, _ := exit.(*ast.CallExpr)
	switch {
	case r.Info.Types[exit].IsNil():
	case call == nil || r.String(call.Args[0]) == "" || !r.MakesError(call):
		failure = failure.Prefixed("%w", r.Text(exit))
	case r.Callee(call) == "errors.New":
		failure = failure.Prefixed(strings.ReplaceAll(r.String(call.Args[0]), "%", "%%"))
	default:
		var args []string
		for _, arg := range call.Args[1:] {
			args = append(args, r.Text(arg))
		}
		failure = failure.Prefixed(r.String(call.Args[0]), args...)
	}
	r.Replace(exit, r.At(exit.Pos()).Error(failure))
	return keep
}

// LogUnread returns the fix that logs the error of a retry whose results a statement ignores.
func (f Fixer) LogUnread(s *model.Site, stmt ast.Stmt) (*change.Fix, *reason.Reason) {
	r, why := f.open(Job{Site: s})
	if why != nil {
		return nil, why
	}
	call := s.Node.(*ast.CallExpr)
	if len(r.Assigned(stmt)) > 0 || r.Stmt(stmt) != stmt {
		return nil, tangled(stmt, "its other results are in use")
	}
	blanks := strings.Repeat("_, ", len(source.Results(r.Info, call))-1)
	r.Replace(source.Span(stmt.Pos(), call.Pos()), "if "+blanks+"err := ")
	r.Replace(source.Span(call.Rparen, call.End()), source.Block("); err != nil", r.At(stmt.Pos()).Log(r.fn, source.Because("err").Prefixed("giving up"))))
	fix := &change.Fix{Title: "Log the last error"}
	fix.Ask("it should not be returned instead")
	return r.finish(fix)
}
