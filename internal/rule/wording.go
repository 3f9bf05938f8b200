package rule

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/detail"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/outcome"
)

// Local drops this package's name from that of a function, as its own code would.
func (p *Pass) Local(name string) string { return strings.TrimPrefix(name, p.Pkg.Name()+".") }

// CallName names an operation as the reader sees it at a call, which may be nil.
func (p *Pass) CallName(c *model.Call, at *ast.CallExpr) string {
	if at == nil {
		return p.Local(c.Name)
	}
	// A name such as "inv" or "fn" says nothing by itself.
	if v, ok := typeutil.Callee(p.TypesInfo, at).(*types.Var); ok && v.Kind() == types.ParamVar {
		if c.Protocol == catalog.GRPC {
			return "the gRPC call behind " + v.Name()
		}
		return "the function passed as " + v.Name()
	}
	// The model's "http.Do" for c.http.Do would read as a function of net/http.
	const longest = 40
	text := types.ExprString(at.Fun)
	if plain := !strings.ContainsAny(strings.ReplaceAll(text, "()", ""), "([{ "); plain && len(text) <= longest {
		if !strings.Contains(text, ".") { // a bare name would read as a word of the sentence
			text += "()"
		}
		return text
	}
	if method, ok := typeutil.Callee(p.TypesInfo, at).(*types.Func); ok && method.Signature().Recv() != nil {
		if owner, ok := pointee(method.Signature().Recv().Type()).(*types.Named); ok {
			return owner.Obj().Name() + "." + method.Name()
		}
	}
	return c.Name
}

// Failures names a set of failures briefly, such as "an error, 429 or a 5xx answer".
func Failures(set outcome.Set) string {
	var names []string
	switch {
	case set.Meets(outcome.Error):
		names = append(names, "an error")
		set = set.Without(outcome.Codes) // they are errors too
	case set.Meets(outcome.Dial):
		names = append(names, "a failed dial")
	}
	if set.Meets(outcome.Error) && outcome.Statuses.Without(set).Empty() {
		return "any failure"
	}
	names = append(names, nameClass(set, outcome.Range(400, 499), "a 4xx answer", outcome.Of(400, 404))...)
	names = append(names, nameClass(set, outcome.Range(500, 599), "a 5xx answer", outcome.Of(500, 503))...)
	names = append(names, nameClass(set, outcome.Codes, "a gRPC error", outcome.Of(3, 5))...)
	return strings.Replace(detail.List(names, "or"), "a 4xx answer or a 5xx answer", "a 4xx or 5xx answer", 1)
}

// Failures is [Failures] for those of the retry. A call that connects and then does more has only
// one way to fail in the model, which must not be called a failed dial.
func (r Retry) Failures(set outcome.Set) string {
	if set == outcome.Dial && !slices.ContainsFunc(r.Attempts, func(a *model.Attempt) bool { return a.Protocol == catalog.HTTP }) {
		set = outcome.Error
	}
	return Failures(set)
}

// nameClass lists the few failures of a class that are in set, or else names the class with its best known members.
func nameClass(set, class outcome.Set, name string, known outcome.Set) []string {
	const few, most = 4, 50
	set = set.Intersect(class)
	names := namesOf(set)
	switch {
	case len(names) <= few:
		return names
	case len(names) > most:
		return []string{name}
	}
	examples := slices.Concat(namesOf(set.Intersect(known)), namesOf(set.Without(known)))[:2]
	return []string{name + " such as " + detail.List(examples, "or")}
}

func namesOf(set outcome.Set) (names []string) {
	for n := range set.Numbers() {
		names = append(names, outcome.Name(n))
	}
	return names
}

// Times says how often a retry sends one request, such as "up to 5 times".
func Times(s *model.Site) string { return cmp.Or(KnownTimes(s), "repeatedly") }

// KnownTimes is [Times], or "" if the code does not show how often.
func KnownTimes(s *model.Site) string {
	switch b := s.Bound; {
	case b.Attempts == 2:
		return "twice"
	case b.Attempts > 0:
		return fmt.Sprint("up to ", b.Attempts, " times")
	case s.Supervisor && b.Limit < model.Budgeted || b.Limit == model.Endless && b.Skips.Empty():
		return "without end"
	case b.Limit == model.CancelOnly && b.Skips.Empty():
		return "until it is cancelled"
	case b.Total > s.Delay.First && !s.Supervisor && s.Form != model.Requeue: // their timers mostly serve something else
		return fmt.Sprint("for up to ", b.Total)
	}
	return ""
}

// Handback says how a failed item comes round again, such as "handing the item back to RabbitMQ".
func Handback(h *model.Handback) string {
	switch h.Via {
	case "go":
		return "starting a new goroutine"
	case "time.AfterFunc":
		return "calling time.AfterFunc"
	}
	return "handing the item back to " + h.Via
}
