package directive

import (
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strings"
	"testing"

	"github.com/retryvet/retryvet/internal/checks"
)

var comments = []struct{ text, verb, names, err string }{
	{"//retryvet:ignore spentbody it is empty", Ignore, "spentbody", ""},
	{"//retryvet:ignore spentbody/resent,retryafter -- see 4711", Ignore, "spentbody/resent retryafter", ""},
	{"//retryvet:ignore\tspentbody, retryafter: 理由", Ignore, "spentbody retryafter", ""},
	{"//retryvet:ignore", Ignore, "", "needs a check and a reason"},
	{"//retryvet:ignore spentbody", Ignore, "", "needs a reason"},
	{"//retryvet:ignore spentbody // ", Ignore, "", "needs a reason"},
	{"//retryvet:ignore spentbodi why", Ignore, "", `did you mean "spentbody"?`},
	{"//retryvet:ignore resent why", Ignore, "", `did you mean "spentbody/resent"?`},
	{"// retryvet:ignore spentbody why", Ignore, "", "with no spaces"},
	{"//retryvet: ignore spentbody why", Ignore, "", "with no spaces"},
	{"/* retryvet:ignore spentbody why */", Ignore, "", "with no spaces"},
	{"//retryvet:ignor spentbody why", "ignor", "", `did you mean "ignore"?`},
	{"//retryvet:idempotent the server keys on the order", Idempotent, "", ""},
	{"//retryvet:retries 3", Retries, "", ""},
	{"//retryvet:retries", Retries, "", "needs a number"},
	{"//retryvet:retries 0", Retries, "", "needs a number"},
	{"//retryvet:retries three", Retries, "", "needs a number"},
	{"//retryvet:retries 99999999999999999999", Retries, "", "needs a number"},
	{"//nolint:retryvet", Nolint, "", ""},
	{"//nolint:errcheck, retryvet // why", Nolint, "", ""},
	{"//nolint:errcheck // not retryvet", "", "", ""},
	{"//nolint:retryvetting", "", "", ""},
	{"// retryvet: a linter", "", "", ""},
	{"//\t//retryvet:ignore CHECK reason", "", "", ""},
}

func TestParse(t *testing.T) {
	for _, c := range comments {
		verb, names, err := parse(c.text)
		if verb != c.verb || strings.Join(names, " ") != c.names || (err == nil) != (c.err == "") || err != nil && !strings.Contains(err.Error(), c.err) {
			t.Errorf("%q: got %q, %q, %v; want %+v", c.text, verb, names, err, c)
		}
	}
}

// FuzzRead holds that no comment crashes the reader, and that only a sound ignore or a nolint silences anything.
func FuzzRead(f *testing.F) {
	for _, c := range comments {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, comment string) {
		fset := token.NewFileSet()
		file, err := parser.ParseFile(fset, "a.go", "package a\n\n"+comment+"\nfunc f() {}", parser.ParseComments)
		if err != nil {
			t.Skip()
		}
		for _, d := range Read(fset, file) {
			sound := d.Err == nil && (d.Verb == Nolint || d.Verb == Ignore && len(strings.Fields(d.Text)) > 2)
			silences := slices.ContainsFunc(checks.All(), func(c checks.Check) bool { return d.Silences(c.Name, file.FileStart, file.FileEnd) })
			if sound != silences {
				t.Errorf("%q: sound is %t, silences is %t", d.Text, sound, silences)
			}
		}
	})
}

// Each identifier called in must be covered, and each called out must not.
const covering = `package a

// F is documented.
//
//retryvet:ignore spentbody doc comment
//go:noinline
func F() { in }

func G() {
	out
	in(in) //retryvet:ignore spentbody end of a line
	out
	//retryvet:ignore spentbody above a statement,
	// with more to say

label:
	for {
		in
	}
	out
	for in { //nolint:retryvet
		in
	}
	if out {
		out
		//retryvet:ignore spentbody end of a block
	}
	out
	_ = T{
		out: out,
		//retryvet:ignore spentbody above a field
		in: in,
		out: out,
	}
	switch {
//line other.y:1
	//retryvet:ignore spentbody above a case
	case in:
		in
	case out:
		out //retryvet:ignore retryafter another check
		out //retryvet:ignore spentbody
	}
}

var (
	//retryvet:ignore spentbody/resent above a variable
	in = in
	out = out
)
`

func read(t *testing.T, src string) (*token.FileSet, *ast.File, []*Directive) {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "a.go", src, parser.ParseComments)
	if err != nil {
		t.Fatal(err)
	}
	return fset, file, Read(fset, file)
}

func TestCoveredCode(t *testing.T) {
	const wholeFile = "//retryvet:ignore spentbody the whole file\npackage a\n\nfunc F() { in }\n"
	for _, src := range []string{covering, strings.ReplaceAll(covering, "\n", "\r\n"), wholeFile} {
		fset, file, directives := read(t, src)
		for n := range ast.Preorder(file) {
			if id, ok := n.(*ast.Ident); ok && (id.Name == "in" || id.Name == "out") {
				covered := slices.ContainsFunc(directives, func(d *Directive) bool { return d.Silences("spentbody/resent", id.Pos(), id.Pos()) })
				if covered != (id.Name == "in") {
					t.Errorf("%v: covered is %t", fset.PositionFor(id.Pos(), false), covered)
				}
			}
		}
	}
}

func TestPlaceOfDirectivesForTheModel(t *testing.T) {
	_, _, directives := read(t, `package a

//retryvet:idempotent right
func F() {
	//retryvet:retries 3 wrong
	F()
}

//retryvet:retries 3 wrong
type I interface {
	//retryvet:retries 3 right
	M()
	N() //retryvet:idempotent wrong
}

//retryvet:idempotent wrong

func G() {}
`)
	if len(directives) != 6 {
		t.Fatalf("got %d directives, want 6", len(directives))
	}
	for _, d := range directives {
		if (d.Err == nil) != strings.HasSuffix(d.Text, "right") {
			t.Errorf("%s: %v", d.Text, d.Err)
		}
	}
}
