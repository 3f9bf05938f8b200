package source_test

import (
	"go/ast"
	"go/format"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/rewrite/source"
)

var (
	fset = token.NewFileSet()
	std  = importer.ForCompiler(fset, "gc", nil)
)

func open(t *testing.T, text string) *source.File {
	t.Helper()
	file, err := parser.ParseFile(fset, t.TempDir()+"/p.go", text, parser.ParseComments)
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	info := &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
		Implicits: map[ast.Node]types.Object{}, Scopes: map[ast.Node]*types.Scope{}, FileVersions: map[*ast.File]string{},
	}
	pkg, err := (&types.Config{Importer: std, GoVersion: "go1.26"}).Check("p", fset, []*ast.File{file}, info)
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	read := func(string) ([]byte, error) { return []byte(text), nil }
	index, _ := source.Analyzer.Run(nil)
	return source.Open(&analysis.Pass{Fset: fset, Files: []*ast.File{file}, Pkg: pkg, TypesInfo: info, ReadFile: read, ResultOf: map[*analysis.Analyzer]any{source.Analyzer: index}}, file.Name)
}

// apply returns text after an edit to the call of println, or "" if there is no
// correct one. The result must compile, and need no formatting.
func apply(t *testing.T, text string, edit func(at source.Scope, mark ast.Stmt)) string {
	t.Helper()
	file := open(t, text)
	patch := file.Patch()
	for call := range source.All[*ast.CallExpr](file.Syntax) {
		if file.Text(call.Fun) == "println" {
			edit(patch.At(call.Pos()), file.Stmt(call))
		}
	}
	edits := patch.Edits()
	if edits == nil {
		return ""
	}
	for _, e := range slices.Backward(edits) {
		text = text[:e.Pos-file.Syntax.FileStart] + string(e.NewText) + text[e.End-file.Syntax.FileStart:]
	}
	open(t, text)
	if formatted, _ := format.Source([]byte(text)); string(formatted) != strings.ReplaceAll(text, "\r\n", "\n") {
		t.Errorf("gofmt would change\n%s", text)
	}
	return text
}

func TestImports(t *testing.T) {
	const plain = "func f() {\n\tprintln()\n}\n"
	for _, test := range []struct{ name, text, want string }{
		{"none", plain, "import (\n\t\"time\"\n)\n\nfunc f() {\n\ttime.Sleep(1)"},
		{"lone", "import \"os\"\n\nvar _ = os.Args\n\n" + plain, "import (\n\t\"os\"\n\t\"time\"\n)"},
		{"sorted", "import (\n\t\"os\"\n\t\"unsafe\"\n)\n\nvar _ = unsafe.Sizeof(os.Args)\n\n" + plain, "\"os\"\n\t\"time\"\n\t\"unsafe\""},
		{"renamed", "import clock \"time\"\n\nvar _ clock.Time\n\n" + plain, "clock.Sleep(1)"},
		{"dot", "import . \"time\"\n\nvar _ Time\n\n" + plain, "\tSleep(1)"},
		{"shadowed", "func f(time int) {\n\tprintln()\n}\n", "stdtime.Sleep(1)"},
		{"orphaned", "import \"os\"\n\nfunc f() {\n\tprintln(os.Args)\n}\n", "import (\n\t\"time\"\n)"},
	} {
		for _, ending := range []string{"\n", "\r\n"} {
			got := apply(t, strings.ReplaceAll("package p\n\n"+test.text, "\n", ending), func(at source.Scope, mark ast.Stmt) {
				at.Replace(mark, at.Call("time.Sleep", "1"))
			})
			if want := strings.ReplaceAll(test.want, "\n", ending); !strings.Contains(got, want) {
				t.Errorf("%s: want %q in %q", test.name, want, got)
			}
		}
	}
}

func TestFail(t *testing.T) {
	for _, test := range []struct{ header, end, want string }{
		{"f(err error) error", "return nil", "return err"},
		{"f(err error) (struct{}, [2]int, string, error)", "panic(0)", `return struct{}{}, [2]int{}, "", err`},
		{"f[T any](err error) (T, error)", "panic(0)", "return *new(T), err"},
		{"f(err error) (int, bool)", "return 1, true", ""},
		{"f(err error) *int", "return new(int)", ""},
	} {
		got := apply(t, "package p\n\nfunc "+test.header+" {\n\tprintln()\n\t"+test.end+"\n}\n", func(at source.Scope, mark ast.Stmt) {
			at.Replace(mark, at.Fail(at.Func(mark), source.Because("err")))
		})
		if !strings.Contains(got, test.want) || test.want == "" && got != "" {
			t.Errorf("func %s: want %q in %q", test.header, test.want, got)
		}
	}
}

func TestEdits(t *testing.T) {
	for _, test := range []struct {
		name, body string
		edit       func(source.Scope, ast.Stmt)
		want       string // "" for no edit
	}{
		{"comments stay with their statement", "// above\n\tprintln() // beside", func(at source.Scope, mark ast.Stmt) {
			at.Before(mark, "print(1)")
			at.After(mark, "print(2)")
		}, "print(1)\n\t// above\n\tprintln() // beside\n\tprint(2)"},
		{"raw strings are not indented", "println()", func(at source.Scope, mark ast.Stmt) {
			at.Replace(mark, "if true {\n\tprint(`a\nb`)\n}")
		}, "if true {\n\t\tprint(`a\nb`)\n\t}"},
		{"overlapping edits are none", "println(1)", func(at source.Scope, mark ast.Stmt) {
			at.Replace(mark, "print()")
			at.Insert(mark.Pos()+1, "x")
		}, ""},
		{"unread variables go", "a := 1\n\tb := a\n\tb++\n\tprintln(b)", func(at source.Scope, mark ast.Stmt) {
			at.Replace(mark, "print()")
			at.DropUnused(at.Func(mark))
		}, "{\n\tprint()\n}"},
		{"a call is not dropped with its variable", "a := recover()\n\tprintln(a)", func(at source.Scope, mark ast.Stmt) {
			at.Replace(mark, "print()")
			at.DropUnused(at.Func(mark))
		}, ""},
		{"a fresh name hides nothing", "println()\n\twait := 1\n\tprint(wait)", func(at source.Scope, mark ast.Stmt) {
			at.Replace(mark, "print(`"+at.Fresh(mark, "wait", "f")+"`)")
		}, "`wait2`"},
	} {
		got := apply(t, "package p\n\nfunc f() {\n\t"+test.body+"\n}\n", test.edit)
		if !strings.Contains(got, test.want) || test.want == "" && got != "" {
			t.Errorf("%s: want %q in %q", test.name, test.want, got)
		}
	}
}

func TestUnexported(t *testing.T) {
	for name, want := range map[string]string{"Get": "get", "get": "get", "URLFor": "urlFor", "ID": "id", "Écrire": "écrire"} {
		if got := source.Unexported(name); got != want {
			t.Errorf("Unexported(%q) = %q, want %q", name, got, want)
		}
	}
}
