package fixtest

import (
	"fmt"
	"go/token"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/txtar"
)

// scripted obeys each comment of the form //fix | old | "new" ...: it reports the
// comment, with a fix that deletes it and replaces the first old by new. An old
// that begins with ^ stays, and has new inserted before it.
var scripted = &analysis.Analyzer{
	Name: "scripted",
	Doc:  "apply the fixes that comments describe",
	Run: func(pass *analysis.Pass) (any, error) {
		file := pass.Files[0]
		text, err := pass.ReadFile(pass.Fset.File(file.Pos()).Name())
		if err != nil {
			return nil, err
		}
		for _, group := range file.Comments {
			c := group.List[0]
			edits := []analysis.TextEdit{{Pos: c.Pos(), End: c.End()}}
			for pair := range slices.Chunk(strings.Split(c.Text, " | ")[1:], 2) {
				old, inserts := strings.CutPrefix(pair[0], "^")
				offset := strings.Index(string(text[:c.Pos()-file.FileStart]), old)
				if offset < 0 {
					continue // another fix has replaced it
				}
				start := file.FileStart + token.Pos(offset)
				if inserts {
					old = ""
				}
				replacement, err := strconv.Unquote(pair[1])
				if err != nil {
					return nil, err
				}
				edits = append(edits, analysis.TextEdit{Pos: start, End: start + token.Pos(len(old)), NewText: []byte(replacement)})
			}
			pass.Report(analysis.Diagnostic{Pos: c.Pos(), Message: "fix", SuggestedFixes: []analysis.SuggestedFix{{Message: "Fix", TextEdits: edits}}})
		}
		return nil, nil
	},
}

func TestFaultsAreFound(t *testing.T) {
	const program = `go: 1.21
-- p.go --
package p

func F() int {
	x := 1
	return x
}

%s
-- probe_test.go --
package p_test

import (
	"testing"

	p "cases/%s"
)

func TestProbe(t *testing.T) {
	if p.F() != 2 {
		t.Error("not two")
	}
}
`
	tests := []struct {
		name  string
		fixes []string
		fault string
	}{
		{"sound", []string{`1 | "2"`, `1 | "2"`}, ""},
		{"wrong", []string{`1 | "3"`}, "not two"},
		{"overlap", []string{`1 | "2"`, `:= 1 | ":= 2"`}, "overlap"},
		{"needs_other", []string{`1 | "y"`, `^x := | "y := 2\n\t"`}, "undefined: y"},
		{"too_new", []string{`1 | "0\n\tfor range 2 {\n\t\tx++\n\t}"`}, "requires go1.22"},
		{"unvetted", []string{`^return x | "return x + 1\n\t"`}, "go vet: unreachable"},
		{"unindented", []string{`^return x | "x++\n"`}, "gofmt would change"},
		{"unsettled", []string{`1 | "2 // again"`}, "reported afterwards"},
		{"repeated_insertion", []string{
			`^return | "y := 1\n\t" | ^return | "x += y\n\t"`,
			`^return | "y := 1\n\t" | ^return | "x *= y\n\t"`,
		}, "in golangci-lint: p.go:7:4: no new variables"},
	}
	var cases []*testCase
	for _, test := range tests {
		comments := "//fix | " + strings.Join(test.fixes, "\n\n//fix | ")
		cases = append(cases, newCase(test.name, txtar.Parse(fmt.Appendf(nil, program, comments, test.name))))
	}
	prove(t, cases, []*analysis.Analyzer{scripted})
	for i, test := range tests {
		faults := strings.Join(cases[i].faults, "\n")
		if !strings.Contains(faults, test.fault) || test.fault == "" && faults != "" {
			t.Errorf("%s: found %q, want %q", test.name, faults, test.fault)
		}
	}
}
