package analyzers_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/packages"

	"github.com/retryvet/retryvet/analyzers"
	"github.com/retryvet/retryvet/internal/checks"
	"github.com/retryvet/retryvet/internal/detail"
	"github.com/retryvet/retryvet/internal/rule"
	"github.com/retryvet/retryvet/internal/settings"
)

func TestEveryPageHasItsAnalyzer(t *testing.T) {
	var pages, rules []string
	for _, page := range checks.Pages() {
		pages = append(pages, page.Name)
	}
	for _, a := range analyzers.All() {
		rules = append(rules, a.Name)
	}
	if slices.Sort(rules); !slices.Equal(pages, rules) {
		t.Errorf("the pages are %v, but the analyzers %v", pages, rules)
	}
}

// A bad example must get its report, and a good one neither that nor any default report.
func TestExamples(t *testing.T) {
	found := make(map[string][]string)
	for _, v := range lint(t, load(t, writeExamples(t))) {
		found[v.pkg] = append(found[v.pkg], v.check)
	}
	for _, c := range checks.All() {
		if got := found["example/"+c.Name+"/bad"]; !slices.Contains(got, c.Name) && c.Example != "" {
			t.Errorf("the bad example of %s is reported as %v", c.Name, got)
		}
		for _, got := range found["example/"+c.Name+"/good"] {
			if got == c.Name || !checks.Named(got).OffByDefault {
				t.Errorf("the good example of %s is reported as %s", c.Name, got)
			}
		}
	}
}

// writeExamples returns a module with a package for each example of the manual.
func writeExamples(t *testing.T) string {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}
	for _, c := range checks.All() {
		write(t, filepath.Join(dir, c.Name, "bad"), side(c.Example, "+"))
		write(t, filepath.Join(dir, c.Name, "good"), side(c.Example, "-"))
	}
	return dir
}

// side returns the code of a diff without the lines that have the other mark.
func side(diff, other string) string {
	var code strings.Builder
	for line := range strings.Lines(diff) {
		if !strings.HasPrefix(line, other) {
			code.WriteString(strings.TrimLeft(line, "+- "))
		}
	}
	return code.String()
}

// imports holds, by name, the packages that examples use without importing them.
// Those from outside the standard library have stubs in testdata.
var imports = map[string]string{
	"asynq": "github.com/hibiken/asynq", "bytes": "bytes", "context": "context", "cryptorand": "crypto/rand",
	"errors": "errors", "fmt": "fmt", "gobreaker": "github.com/sony/gobreaker",
	"http": "net/http", "io": "io", "json": "encoding/json", "net": "net",
	"rand": "math/rand/v2", "slog": "log/slog", "strconv": "strconv", "strings": "strings", "sync": "sync", "time": "time",
}

func write(t *testing.T, dir, example string) {
	var src strings.Builder
	src.WriteString("package example\n")
	for name, path := range imports {
		if regexp.MustCompile(`\b` + name + `\.[A-Z]`).MatchString(example) {
			fmt.Fprintf(&src, "import %s %q\n", name, path)
		}
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "example.go"), []byte(src.String()+"\n"+example), 0o666); err != nil {
		t.Fatal(err)
	}
}

func load(t *testing.T, dir string) []*packages.Package {
	loaded, err := packages.Load(&packages.Config{Mode: packages.LoadAllSyntax | packages.NeedModule, Dir: dir}, "./...")
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatal("the code does not compile: ", err)
	}
	return loaded
}

// A verdict is a report, less all that names and layout bear on.
type verdict struct{ pkg, function, check string }

// lint runs every check.
func lint(t *testing.T, loaded []*packages.Package) (verdicts []verdict) {
	strict := settings.Default()
	strict.Strict, strict.Host.ReadsDetails = true, true
	var rules []*analysis.Analyzer
	for _, a := range analyzers.All() {
		rules = append(rules, rule.With(a, strict))
	}
	graph, err := checker.Analyze(rules, loaded, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, action := range graph.Roots {
		if action.Err != nil {
			t.Fatal(action.Err)
		}
		for i, d := range action.Result.([]detail.Detail) {
			if !d.Silenced {
				verdicts = append(verdicts, verdict{action.Package.PkgPath, d.Function, action.Analyzer.Name + "/" + action.Diagnostics[i].Category})
			}
		}
	}
	return verdicts
}
