package analyzers_test

import (
	"go/ast"
	"os"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/analysistest"

	"github.com/retryvet/retryvet/analyzers"
	"github.com/retryvet/retryvet/internal/detail"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/reason"
	"github.com/retryvet/retryvet/internal/rule"
	"github.com/retryvet/retryvet/internal/settings"
)

// TestKinds runs all default rules on each kind of retry. What is tested is which
// check reports, so a message is replaced by its category.
func TestKinds(t *testing.T) {
	s := settings.Default()
	s.Notes = true
	all := &analysis.Analyzer{Name: "all", Doc: "every rule", Requires: analyzers.All()[0].Requires}
	all.Run = func(pass *analysis.Pass) (any, error) {
		named := *pass
		named.Report = func(d analysis.Diagnostic) {
			if strings.HasPrefix(d.Message, detail.NotePrefix) {
				d.Category = detail.NotePrefix + d.Category
			}
			pass.Report(analysis.Diagnostic{Pos: d.Pos, Message: d.Category})
		}
		for _, a := range analyzers.All()[:8] {
			if _, err := rule.With(a, s).Run(&named); err != nil {
				return nil, err
			}
		}
		return nil, nil
	}
	analysistest.Run(t, "../testdata/reports/kinds", all, "./attempts", "./longlived", "./misread", "./requeue")
}

// TestReasons requires a case for each reason why code is no retry, or why something about a retry is unknown.
func TestReasons(t *testing.T) {
	seen := make(map[string]bool)
	explain := &analysis.Analyzer{Name: "explain", Doc: "give each reason", Requires: []*analysis.Analyzer{model.Analyzer}}
	explain.Run = func(pass *analysis.Pass) (any, error) {
		m := pass.ResultOf[model.Analyzer].(*model.Model)
		report := func(at ast.Node, reasons ...*reason.Reason) {
			for _, why := range reasons {
				if why == nil {
					continue
				}
				if seen[string(why.Code)] = true; why.Text == "" || strings.Contains(why.Text, "%") {
					t.Errorf("%s has the text %q", why.Code, why.Text)
				}
				pass.Reportf(at.Pos(), "%s", why.Code)
			}
		}
		for _, decl := range pass.Files[0].Decls {
			for _, n := range m.NonRetries(decl) {
				report(n.Node, n.Reason)
			}
		}
		for _, s := range m.Sites() {
			report(s.Node, s.UnknownBound(), s.UnknownWait(), s.Attempts[0].UnknownFailures())
		}
		return nil, nil
	}
	analysistest.Run(t, "../testdata/reports/kinds", explain, "./reasons")

	declared, err := os.ReadFile("../internal/reason/classify.go")
	if err != nil {
		t.Fatal(err)
	}
	for _, code := range regexp.MustCompile(`Code = "(.+?)"`).FindAllStringSubmatch(string(declared), -1) {
		if !seen[code[1]] {
			t.Errorf("%s has no case", code[1])
		}
	}
}
