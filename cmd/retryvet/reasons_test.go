package main

import (
	"bytes"
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"text/template"

	"golang.org/x/tools/txtar"
)

// TestWhyGivesEveryReason needs testdata/reasons/CODE.txtar for each reason.Code.
//
// The archive is a module, whose go.mod may be left out. "retryvet why" is asked about the
// line that ends in "// why?", and must give the code after the words in the archive's
// comment. A file called NAME.tmpl is a template for NAME, in which {{next N}} is N+1.
func TestWhyGivesEveryReason(t *testing.T) {
	cache := t.TempDir()
	for _, code := range reasonCodes(t) {
		t.Run(code, func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(filepath.Join("testdata", "reasons", code+".txtar"))
			if err != nil {
				t.Fatalf("the reason has no case: %v", err)
			}
			dir := t.TempDir()
			cmd := exec.Command("retryvet", "why", unpackCase(t, archive, dir))
			cmd.Dir = dir
			cmd.Env = append(cmd.Environ(), "RETRYVET_CACHE="+cache, "GOPROXY=off", "GOWORK=off")
			out, err := cmd.CombinedOutput()
			words := strings.TrimSpace(string(archive.Comment))
			gives := func(line string) bool { return strings.Contains(line, words) && strings.HasSuffix(line, "("+code+")") }
			if err != nil || words == "" || !slices.ContainsFunc(strings.Split(string(out), "\n"), gives) {
				t.Errorf("want a line with %q that ends in (%s); got %v:\n%s", words, code, err, out)
			}
		})
	}
}

// reasonCodes returns the values of the constants of package reason.
func reasonCodes(t *testing.T) (codes []string) {
	names, _ := filepath.Glob("../../internal/reason/*.go") // the pattern is valid
	for _, name := range names {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for n := range ast.Preorder(file) {
			if spec, ok := n.(*ast.ValueSpec); ok && fmt.Sprint(spec.Type) == "Code" {
				code, _ := strconv.Unquote(spec.Values[0].(*ast.BasicLit).Value) // it was parsed
				codes = append(codes, code)
			}
		}
	}
	if len(codes) == 0 {
		t.Fatal("found no codes")
	}
	return codes
}

// unpackCase writes a case to dir, and returns the line that it asks about.
func unpackCase(t *testing.T, archive *txtar.Archive, dir string) (line string) {
	functions := template.FuncMap{"next": func(n int) int { return n + 1 }}
	files := append([]txtar.File{{Name: "go.mod", Data: []byte("module example.com/m\n\ngo 1.26\n")}}, archive.Files...)
	for _, file := range files {
		name, isTemplate := strings.CutSuffix(file.Name, ".tmpl")
		if isTemplate {
			var text bytes.Buffer
			if err := template.Must(template.New(name).Funcs(functions).Parse(string(file.Data))).Execute(&text, nil); err != nil {
				t.Fatal(err)
			}
			file.Data = text.Bytes()
		}
		if before, _, marked := bytes.Cut(file.Data, []byte("// why?\n")); marked {
			line = fmt.Sprint(name, ":", bytes.Count(before, []byte("\n"))+1)
		}
		name = filepath.Join(dir, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, file.Data, 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	return line
}
