package call

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/reason"
	"github.com/retryvet/retryvet/internal/rewrite/change"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// Where no parameter can carry a key, the retry names its operation in the context, and the request takes its key from that.

func (r retry) keyInContext() {
	call := r.attempt.Innermost()
	if call == nil || r.attempt.Context == model.NoContext || r.attempt.Context == model.Background {
		return
	}
	if r.node != nil && !r.choosesMethod(r.node) || !r.choosesMethod(r.site.Node) {
		return
	}
	if sender, ok := r.inFileOf(call); ok {
		r.markContext()
		sender.takeKey(call)
	}
}

// markContext names an operation in the context that a retry passes to its attempts.
func (r retry) markContext() {
	start, id := r.once(), ""
	if r.site.Form == model.Requeue && r.attempt.Entry != nil && r.Holds(r.attempt.Entry) {
		start, r.node = r.Step(r.attempt.Entry), r.attempt.Entry
		id = r.messageID(r.attempt.Entry)
	} else if _, declared := r.node.(*ast.FuncDecl); declared && r.closure { // the helper passes the context on
		start, r.node = r.Step(r.site.Node), r.site.Node
		id = r.newKey(r.node)
	} else if start != nil && r.renewals() == nil {
		id = r.newKey(start) // a later attempt of a recursion keeps the name that the first gave
	}
	if start == nil || id == "" {
		r.Abandon()
		return
	}
	v := r.Local(start.Pos(), func(v *types.Var) bool {
		carries := source.Is(v.Type(), "context.Context") || source.Is(v.Type(), "*net/http.Request") && v.Kind() == types.ParamVar
		return carries && len(r.Uses(start, v))+len(r.Uses(r.node, v)) > 0
	})
	if v == nil {
		r.Abandon()
		return
	}
	value := r.helper(start, "WithKey", v.Name(), id)
	if isRequest(v.Type()) {
		value = v.Name() + ".WithContext(" + r.helper(start, "WithKey", v.Name()+".Context()", id) + ")"
	}
	// The next round of a loop around the retry is another operation, so an outer variable is left as it is.
	if v.Parent() == r.scopeOf(start) {
		r.Lead(onceLane, start, v.Name()+" = "+value)
	} else {
		r.Lead(onceLane, start, v.Name()+" := "+value)
	}
}

// messageID spells what names the item in hand on each of its deliveries, or returns "".
func (e editor) messageID(at ast.Node) (id string) {
	e.Local(at.Pos(), func(v *types.Var) bool {
		for _, name := range catalog.MessageIDs {
			if field, ok := source.Member(v.Type(), name).(*types.Var); ok && source.Is(field.Type(), "string") {
				id = v.Name() + "." + name
			}
		}
		return false
	})
	return id
}

// takeKey has the request of a call take a key from its context.
func (e editor) takeKey(call *ast.CallExpr) {
	// A context that the call itself gives would come too late.
	if req := e.request(call); req == nil || !source.Is(e.Info.TypeOf(req), "*net/http.Request") || strings.Contains(e.Text(call), ".WithContext(") {
		e.Abandon()
		return
	}
	e.beforeSending(call, func(_ ast.Expr, req string) string { return e.helper(call, "SetKey", req) })
}

// NameOperation names an operation in the context of the first retry in a function, for a key that another package sets.
func (f Fixer) NameOperation(decl *ast.FuncDecl) (*change.Fix, *reason.Reason) {
	sites := slices.DeleteFunc(slices.Clone(f.Model.SitesIn(decl)), func(s *model.Site) bool { return len(s.Attempts) == 0 || s.Supervisor })
	if len(sites) == 0 {
		return nil, reason.New(reason.NoPlace, decl, "the retry in %s has no place for a key", decl.Name.Name)
	}
	return f.tryRetry(change.Key, sites[0], sites[0].Attempts[0], "the retry in "+decl.Name.Name+" passes no context that could carry a key", retry.markContext)
}

// SendKey gives the write that a function makes a key: that of its context, or else a new one.
func (f Fixer) SendKey(decl *ast.FuncDecl, fromContext bool) (*change.Fix, *reason.Reason) {
	return f.try(change.Key, decl, decl.Name.Name+" has no request to put a key on", func(e editor) {
		sends := slices.DeleteFunc(slices.Collect(source.All[*ast.CallExpr](decl.Body)), func(call *ast.CallExpr) bool {
			return !e.takesHeaders(call) || !slices.ContainsFunc(source.Results(e.Info, call), source.IsError)
		})
		switch own := e.setting(decl.Body, keyHeader); {
		case len(sends) != 1:
		case !fromContext:
			e.setNewKey(sends[0])
		case own == nil:
			e.takeKey(sends[0])
		case e.request(sends[0]) != nil && source.Is(e.Info.TypeOf(e.request(sends[0])), "*net/http.Request"):
			// Its own key still serves the callers that name no operation.
			req := e.Text(e.request(sends[0]))
			named := e.helper(own, "WithKey", req+".Context()", e.Text(own.Args[1]))
			e.Replace(own, req+" = "+req+".WithContext("+named+")\n"+e.helper(own, "SetKey", req))
		}
	})
}

// WiredTimeout limits the calls through a client where the program is wired.
func (f Fixer) WiredTimeout(w *model.Wired) (*change.Fix, *reason.Reason) {
	// The client may serve transfers too, so only the wait for an answer is limited.
	return f.try(answerFix, w.At, "no *http.Client is passed here", func(e editor) {
		for n := range e.Enclosing(w.At) {
			client, ok := n.(ast.Expr)
			if !ok || !source.Is(e.Info.TypeOf(client), "*net/http.Client") {
				continue
			}
			if made := e.definition(client); made != nil && source.Is(e.Info.TypeOf(made), "*net/http.Client") && len(e.Uses(e.Syntax, e.Var(client))) == 1+len(w.Also) {
				client = made // all its uses lack a timeout
			}
			e.wrap(client, "WithAnswerTimeout", source.Compact(e.At(client.Pos()).Duration(f.Settings.Policy.TotalBudget)))
			return
		}
	})
}
