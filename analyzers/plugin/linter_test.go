package plugin

import (
	"errors"
	"go/token"
	"reflect"
	"testing"

	"golang.org/x/tools/go/analysis"
)

func reporting(name string, d analysis.Diagnostic) *analysis.Analyzer {
	return &analysis.Analyzer{Name: name, Run: func(pass *analysis.Pass) (any, error) {
		pass.Report(d)
		return nil, nil
	}}
}

func lint(rules ...*analysis.Analyzer) (got []analysis.Diagnostic, err error) {
	_, err = linter(rules).Run(&analysis.Pass{Report: func(d analysis.Diagnostic) { got = append(got, d) }})
	return got, err
}

func TestOneReportIsOneIssue(t *testing.T) {
	got, err := lint(reporting("rule", analysis.Diagnostic{Pos: 1, Category: "kind", Message: "text", Related: []analysis.RelatedInformation{{Pos: 2}}}))
	want := []analysis.Diagnostic{{Pos: 1, Category: "kind", Message: "rule/kind: text"}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
}

func TestErrorOfRuleEndsTheRun(t *testing.T) {
	want := errors.New("broken")
	if _, err := lint(&analysis.Analyzer{Run: func(*analysis.Pass) (any, error) { return nil, want }}); err != want {
		t.Errorf("got %v, want %v", err, want)
	}
}

func TestClashingFixIsHeldBack(t *testing.T) {
	fixing := func(pos, end token.Pos, text string) *analysis.Analyzer {
		edit := analysis.TextEdit{Pos: pos, End: end, NewText: []byte(text)}
		return reporting("rule", analysis.Diagnostic{SuggestedFixes: []analysis.SuggestedFix{{TextEdits: []analysis.TextEdit{edit}}}})
	}
	for _, test := range []struct {
		name   string
		second *analysis.Analyzer
		fixes  int
	}{
		{"identical", fixing(10, 20, "a"), 1},
		{"adjacent", fixing(20, 30, "b"), 1},
		{"insertion before", fixing(10, token.NoPos, "b"), 1},
		{"insertion after", fixing(20, 20, "b"), 1},
		{"other text", fixing(10, 20, "b"), 0},
		{"overlapping", fixing(5, 11, "b"), 0},
		{"insertion inside", fixing(15, token.NoPos, "b"), 0},
	} {
		got, err := lint(fixing(10, 20, "a"), test.second)
		if err != nil || len(got) != 2 || len(got[0].SuggestedFixes) != 1 || len(got[1].SuggestedFixes) != test.fixes {
			t.Errorf("%s: got %+v, %v; want %d fixes on the second report", test.name, got, err, test.fixes)
		}
	}
}
