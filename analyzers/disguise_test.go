package analyzers_test

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/format"
	"go/printer"
	"go/scanner"
	"go/token"
	"go/types"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

// Renaming variables, reordering declarations and reformatting change no verdict.
func TestDisguisesChangeNoVerdict(t *testing.T) {
	dir := writeExamples(t)
	loaded := load(t, dir)
	want := lint(t, loaded)
	if len(want) == 0 {
		t.Fatal("there are no reports to compare")
	}
	for seed := range uint64(2) {
		random := rand.New(rand.NewPCG(seed, 0))
		for _, pkg := range loaded {
			rename(pkg, random)
			for _, file := range pkg.Syntax {
				// On disk, since rules read the text there.
				if err := os.WriteFile(pkg.Fset.File(file.FileStart).Name(), reformat(reorder(t, pkg.Fset, file, random), random), 0o666); err != nil {
					t.Fatal(err)
				}
			}
		}
		change := make(map[verdict]int)
		for _, v := range lint(t, load(t, dir)) {
			change[v]++
		}
		for _, v := range want {
			change[v]--
		}
		for v, n := range change {
			if n != 0 {
				t.Errorf("seed %d: %+d reports of %v", seed, n, v)
			}
		}
	}
}

// rename gives local variables names that mislead.
func rename(pkg *packages.Package, random *rand.Rand) {
	words := []string{"attempt", "retries", "err", "ctx", "backoff", "jitter", "timeout", "resp", "idempotencyKey", "x"}
	// By position, which the variables of a type switch share with its header.
	names := make(map[token.Pos]string)
	give := func(id *ast.Ident, declared token.Pos) {
		if names[declared] == "" {
			names[declared] = fmt.Sprint(words[random.IntN(len(words))], "_", len(names))
		}
		id.Name = names[declared]
	}
	for _, file := range pkg.Syntax {
		for n := range ast.Preorder(file) {
			id, ok := n.(*ast.Ident)
			if !ok || id.Name == "_" || id == file.Name {
				continue
			}
			switch obj := pkg.TypesInfo.ObjectOf(id).(type) {
			case nil:
				give(id, id.Pos())
			case *types.Var:
				if kind := obj.Kind(); kind != types.FieldVar && kind != types.PackageVar {
					give(id, obj.Pos())
				}
			}
		}
	}
}

// reorder prints the file with the declarations after its imports shuffled.
func reorder(t *testing.T, fset *token.FileSet, file *ast.File, random *rand.Rand) []byte {
	var texts []string
	for _, decl := range file.Decls {
		var text bytes.Buffer
		if err := format.Node(&text, fset, &printer.CommentedNode{Node: decl, Comments: file.Comments}); err != nil {
			t.Fatal(err)
		}
		texts = append(texts, text.String())
	}
	imports := slices.IndexFunc(texts, func(text string) bool { return !strings.HasPrefix(text, "import") })
	rest := texts[max(imports, 0):]
	random.Shuffle(len(rest), func(i, j int) { rest[i], rest[j] = rest[j], rest[i] })
	return fmt.Appendf(nil, "package %s\n\n%s\n", file.Name, strings.Join(texts, "\n\n"))
}

// reformat adds spaces and comments, and breaks lines wherever Go allows.
func reformat(src []byte, random *rand.Rand) []byte {
	var s scanner.Scanner
	file := token.NewFileSet().AddFile("", -1, len(src))
	s.Init(file, src, nil, 0)
	var out bytes.Buffer
	done := 0
	for pos, tok, _ := s.Scan(); tok != token.EOF; pos, tok, _ = s.Scan() {
		if tok == token.COMMA || tok == token.LPAREN || tok == token.DEFINE || tok.Precedence() > 0 {
			end := file.Offset(pos) + len(tok.String())
			out.Write(src[done:end])
			out.WriteString([]string{"", "  ", "\n", "\n\n", " /* retry */ "}[random.IntN(5)])
			done = end
		}
	}
	return append(out.Bytes(), src[done:]...)
}
