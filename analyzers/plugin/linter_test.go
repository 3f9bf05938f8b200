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

func TestFixThatWouldMergeBadlyIsHeldBack(t *testing.T) {
	type fix = []analysis.TextEdit
	edit := func(pos, end token.Pos, text string) analysis.TextEdit {
		return analysis.TextEdit{Pos: pos, End: end, NewText: []byte(text)}
	}
	replace := fix{edit(10, 20, "a")}
	a, b := edit(5, 5, "a"), edit(5, 5, "b")
	imports := fix{edit(5, 5, "\t\"fmt\"\n"), edit(5, 5, "\tcryptorand \"crypto/rand\"\r\n")}
	for _, test := range []struct {
		name     string
		fixes    []fix
		lastKept bool
	}{
		{"identical", []fix{replace, replace}, true},
		{"adjacent", []fix{replace, {edit(20, 30, "b")}}, true},
		{"insertion before", []fix{replace, {edit(10, token.NoPos, "b")}}, true},
		{"insertion after", []fix{replace, {edit(20, 20, "b")}}, true},
		{"other text", []fix{replace, {edit(10, 20, "b")}}, false},
		{"overlapping", []fix{replace, {edit(5, 11, "b")}}, false},
		{"insertion inside", []fix{replace, {edit(15, token.NoPos, "b")}}, false},
		{"insertion shared with the last fix", []fix{{b}, {a}, {a}}, true},
		{"insertion shared with an earlier fix", []fix{{a}, {b}, {a}}, false},
		{"two shared insertions", []fix{{a, b}, {a, b}}, false},
		{"shared imports", []fix{imports, imports}, true},
	} {
		var rules []*analysis.Analyzer
		for _, edits := range test.fixes {
			rules = append(rules, reporting("rule", analysis.Diagnostic{SuggestedFixes: []analysis.SuggestedFix{{TextEdits: edits}}}))
		}
		got, err := lint(rules...)
		if err != nil || len(got) != len(rules) {
			t.Fatalf("%s: got %+v, %v; want %d reports", test.name, got, err, len(rules))
		}
		for i, d := range got {
			if kept, want := len(d.SuggestedFixes) > 0, test.lastKept || i < len(got)-1; kept != want {
				t.Errorf("%s: fix %d kept = %v, want %v", test.name, i, kept, want)
			}
		}
	}
}
