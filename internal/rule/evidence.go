package rule

import (
	"fmt"
	"go/ast"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/outcome"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// Evidence returns the first of nodes that is in the file of the retry, where
// the fix will be, or else the retry itself.
func (p *Pass) Evidence(s *model.Site, nodes ...ast.Node) analysis.Range {
	for _, n := range nodes {
		if !isNil(n) && p.Fset.File(n.Pos()) == p.Fset.File(s.Node.Pos()) {
			return Head(n)
		}
	}
	return Head(s.Node)
}

// Head returns the part of n that an editor should underline: not a body, nor a function that is passed.
func Head(n ast.Node) analysis.Range {
	switch n := n.(type) {
	case *ast.ForStmt:
		return source.Span(n.Pos(), n.Body.Lbrace+1)
	case *ast.RangeStmt:
		return source.Span(n.Pos(), n.Body.Lbrace+1)
	case *ast.LabeledStmt:
		return n.Label
	case *ast.FuncDecl:
		return n.Name
	case *ast.FuncLit:
		return n.Type
	case *ast.CallExpr:
		if slices.ContainsFunc(n.Args, func(arg ast.Expr) bool { _, ok := arg.(*ast.FuncLit); return ok }) {
			return n.Fun
		}
	}
	return n
}

// Retry points at the retry that a finding is about, unless the finding is there
// already, and at the code of a helper that repeats for it.
func Retry(s *model.Site, at analysis.Range) []Related {
	helper := Related{s.Written, "repeated here"}
	if at.Pos() == Head(s.Node).Pos() {
		return []Related{helper}
	}
	return []Related{{s.Node, "the retry"}, helper}
}

// Operation names what a retry repeats.
func Operation(s *model.Site) string {
	if len(s.Attempts) == 0 {
		return s.Name
	}
	return s.Attempts[0].Name
}

// Subject is how a message begins that is about a retry of an operation.
func Subject(s *model.Site, operation string) string {
	switch {
	case s.Form == model.Client && operation == s.Name:
		return "retry in this " + s.Name + " client"
	case s.Form == model.Client:
		return s.Name + "'s retry of " + operation
	case s.Supervisor:
		return "supervisor of " + operation
	}
	return "retry of " + operation
}

// Failures names a set of failures briefly, such as "400, 404 and 422".
func Failures(set outcome.Set) string {
	var names []string
	switch {
	case set.Meets(outcome.Error):
		names = append(names, "an error")
	case set.Meets(outcome.Dial):
		names = append(names, "a failed dial")
	}
	const many = 50
	for _, class := range []struct {
		name string
		set  outcome.Set
	}{{"4xx", outcome.Range(400, 499)}, {"5xx", outcome.Range(500, 599)}, {"", outcome.Codes}} {
		numbers := slices.Collect(set.Intersect(class.set).Numbers())
		if len(numbers) > many {
			names = append(names, class.name)
			continue
		}
		for _, n := range numbers {
			names = append(names, outcome.Name(n))
		}
	}
	const longest = 4
	if len(names) > longest+1 {
		names = append(names[:longest], fmt.Sprint(len(names)-longest, " more"))
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " or " + names[last]
	}
	return strings.Join(names, "")
}
