package spell

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/outcome"
	"github.com/retryvet/retryvet/internal/rewrite/paths"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// A Question is what a fix wants to know about a failure.
type Question uint8

// The questions.
const (
	IsPermanent Question = iota // the answer is a condition
	HowLong                     // the answer is the time.Duration of Retry-After
)

// An Answer is code that answers a Question.
type Answer struct {
	Declare string // a statement that must come first, or ""
	If      string // the condition without which Value must not be evaluated, or ""
	Value   string
}

// Cond returns the whole condition of an answer to [IsPermanent].
func (a Answer) Cond() string {
	if a.If == "" {
		return a.Value
	}
	return a.If + " && " + a.Value
}

// Concerns reports whether a step of an attempt is one that the question is about.
func (s Speller) Concerns(q Question, g *paths.Graph, a *model.Attempt) func(*paths.Step) bool {
	statuses := outcome.Of(429, 503)
	if q == IsPermanent {
		statuses = s.Stops(a)
	}
	// Unless statuses are seen to go round, the error stands for them.
	seen := g.Any(func(step *paths.Step) bool {
		return leadsTo(step.Entry, a) && step.Failed && step.Repeats && statuses.Meets(outcome.Of(step.Outcome.Status))
	})
	return func(step *paths.Step) bool {
		if !leadsTo(step.Entry, a) {
			return false
		}
		return seen && statuses.Meets(outcome.Of(step.Outcome.Status)) || !seen && step.Outcome.Err
	}
}

func leadsTo(entry *ast.CallExpr, a *model.Attempt) bool {
	return entry != nil && a.Entry != nil && source.Within(a.Entry, entry)
}

// Asked reports whether an earlier fix has asked the question in n. If the
// report is still there, asking again will not help.
func (s Speller) Asked(q Question, n ast.Node) bool {
	if q == HowLong {
		return s.called(n, retryAfter)
	}
	return s.called(n, isPermanent, isPermanentCode)
}

// CanAsk reports whether [Speller.Ask] has an answer. It changes nothing.
func (s Speller) CanAsk(q Question, g *paths.Graph, place paths.Place, a *model.Attempt) bool {
	s.Patch = s.File.Patch()
	_, ok := s.Ask(q, g, place, a, "e")
	return ok
}

// Ask spells a question about the failures of an attempt that reach a place.
// If only an error reaches it, Ask may change the function that made the
// error, and name is that of the variable that the answer declares.
func (s Speller) Ask(q Question, g *paths.Graph, place paths.Place, a *model.Attempt, name string) (Answer, bool) {
	steps := paths.Only(g.At(place), s.Concerns(q, g, a))
	if answer, ok := s.askResult(q, g, place, steps, a); ok {
		return answer, true
	}
	err := g.Holder(place, steps, func(v *types.Var, step *paths.Step) bool {
		return paths.IsError(v.Type()) && step.Of(v).Kind == paths.Cause
	})
	if err == nil && q == HowLong {
		return s.askCallee(place, a)
	} else if err == nil {
		return Answer{}, false
	}
	var origins []ast.Expr
	for _, step := range steps {
		origins = append(origins, g.Origins(step.Of(err))...)
	}
	return s.AskError(q, err.Name(), origins, a, s.At(place.Pos()), name)
}

// AskError puts a question to the variable err, whose errors come from origins.
func (s Speller) AskError(q Question, err string, origins []ast.Expr, a *model.Attempt, at source.Scope, name string) (Answer, bool) {
	origins = slices.DeleteFunc(slices.Clone(origins), s.rewrap)
	if a.Protocol == catalog.GRPC {
		kept := !slices.ContainsFunc(origins, func(e ast.Expr) bool { return e != nil && s.MakesError(e) })
		return Answer{Value: s.PermanentCode(err, a)}, kept && q == IsPermanent
	}
	if len(origins) == 0 {
		return Answer{}, false
	}
	carrier, ok := s.carrier(q, origins, a, at)
	if !ok {
		return Answer{}, false
	}
	answer := Answer{Declare: "var " + name + " " + carrier.typ, If: at.Call("errors.As", err, "&"+name)}
	switch {
	case q == IsPermanent && carrier.status != "":
		answer.Value = s.Permanent(strings.ReplaceAll(carrier.status, "$", name), a)
	case q == IsPermanent:
		answer.Value = s.Permanent(name+"."+carrier.response+".StatusCode", a)
		if carrier.nullable {
			answer.If += " && " + name + "." + carrier.response + " != nil"
		}
	case carrier.response != "":
		answer.Value = s.RetryAfter(name + "." + carrier.response)
	case carrier.header != "":
		answer.Value = s.RetryAfter("&" + at.Ref("net/http.Response") + "{Header: " + name + "." + carrier.header + "}")
	default:
		answer.Value = name + "." + carrier.wait
	}
	return answer, true
}

// askResult puts the question to a variable that holds the response or its status.
func (s Speller) askResult(q Question, g *paths.Graph, place paths.Place, steps []*paths.Step, a *model.Attempt) (Answer, bool) {
	resp := g.Holder(place, steps, func(v *types.Var, step *paths.Step) bool { return step.Of(v).Kind == paths.Response })
	if resp == nil {
		status := g.Holder(place, steps, func(v *types.Var, step *paths.Step) bool { return step.HoldsStatus(v) })
		if status == nil || q == HowLong {
			return Answer{}, false
		}
		return Answer{Value: s.Permanent(status.Name(), a)}, true
	}

	var answer Answer
	if slices.ContainsFunc(g.At(place), func(step *paths.Step) bool { return !step.Of(resp).NonNil() }) {
		answer.If = resp.Name() + " != nil"
	}
	inner := field(resp.Type(), s.Pass.Pkg, func(f *types.Var) bool { return source.Is(f.Type(), "*net/http.Response") })
	switch _, method := paths.Member(resp.Type(), "StatusCode").(*types.Func); {
	case q == IsPermanent && method:
		answer.Value = s.Permanent(resp.Name()+".StatusCode()", a)
	case q == IsPermanent:
		answer.Value = s.Permanent(resp.Name()+".StatusCode", a)
	case source.Is(resp.Type(), "*net/http.Response"):
		answer = Answer{Value: s.RetryAfter(resp.Name())}
	case inner != "":
		answer.Value = s.RetryAfter(resp.Name() + "." + inner)
	default:
		return Answer{}, false
	}
	return answer, true
}
