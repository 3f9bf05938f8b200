package rule

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/retryvet/retryvet/internal/catalog"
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
	if text := types.ExprString(at.Fun); len(text) <= longest && !strings.ContainsAny(text, "([{ ") {
		return text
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
	return alternatives(names)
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
	return []string{name + " such as " + alternatives(examples)}
}

func namesOf(set outcome.Set) (names []string) {
	for n := range set.Numbers() {
		names = append(names, outcome.Name(n))
	}
	return names
}

func alternatives(names []string) string {
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " or " + names[last]
	}
	return strings.Join(names, "")
}

// Times says how often a retry sends one request, such as "up to 5 times".
func Times(s *model.Site) string {
	switch b := s.Bound; {
	case b.Attempts == 2:
		return "twice"
	case b.Attempts > 0:
		return fmt.Sprint("up to ", b.Attempts, " times")
	case s.Supervisor || b.Limit <= model.CancelOnly && b.Skips.Empty():
		return "without end"
	case b.Total > 0:
		return fmt.Sprint("for up to ", b.Total)
	}
	return "again and again"
}
