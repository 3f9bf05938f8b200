// Package conformance tests retryvet against the real libraries.
//
// Each file under testdata is a table of small programs. Its header lists the
// imports that they may use. The title of a program names it, lists the checks
// that must report on it and, after a semicolon, what the fixed code must do:
//
//	-- constant: unboundedretry/endless missingbackoff/no-jitter; GivesUp BacksOff --
//
// Those words are methods of faults.Subject, which runs the program's function
// Call. A status among them is the failure to try; the default is an error.
// "adds=1s,2s" gives the author's first waits, to which the fix may only add jitter.
package conformance

import (
	"fmt"
	"go/format"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/retryvet/retryvet/analyzers"
	"github.com/retryvet/retryvet/internal/fixtest"
)

func TestLight(t *testing.T) { prove(t, "testdata/light") }

func TestStrict(t *testing.T) { prove(t, "testdata/strict", "all") }

func TestBreakers(t *testing.T) { prove(t, "testdata/breakers", "missingbreaker") }

func TestSDK(t *testing.T) { prove(t, "testdata/sdk") }

// prove runs the tables in dir, with some further checks turned on.
func prove(t *testing.T, dir string, enable ...string) {
	tables, err := filepath.Glob(filepath.Join(dir, "*.txtar"))
	if err != nil || len(tables) == 0 {
		t.Fatalf("no tables in %s: %v", dir, err)
	}
	cases := make(map[string]*txtar.Archive)
	for _, file := range tables {
		table, err := txtar.ParseFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, program := range table.Files {
			name, rest, _ := strings.Cut(program.Name, ":")
			checks, behaviour, _ := strings.Cut(rest, ";")
			name = strings.TrimSuffix(filepath.Base(file), ".txtar") + "_" + name
			source, err := complete(string(program.Data), string(table.Comment))
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			c := &txtar.Archive{Comment: []byte("report:" + checks + "\n"), Files: []txtar.File{{Name: "p.go", Data: source}}}
			if enable != nil {
				c.Comment = fmt.Appendln(c.Comment, "enable:", strings.Join(enable, " "))
			}
			if behaviour != "" {
				c.Files = append(c.Files, txtar.File{Name: "probe_test.go", Data: probe(name, strings.Fields(behaviour))})
			}
			cases[name] = c
		}
	}
	fixtest.Settle(t, cases, analyzers.All())
}

// common holds the declarations that a program gets if it names them.
var common = map[string]string{
	"Dependency": `type Dependency interface {
		DoContext(ctx context.Context) error
		Do() error
		Client() *http.Client
		http.RoundTripper
	}`,
	"target": `const target = "https://shop.example/orders"`,
}

var standard = strings.Fields("bytes context errors fmt io log math net/http net/url os strings time")

// complete makes a file of a program.
func complete(program, imports string) ([]byte, error) {
	mentions := func(pattern string) bool { return regexp.MustCompile(`(^|[^.\w])` + pattern).MatchString(program) }
	for _, name := range slices.Sorted(maps.Keys(common)) {
		if mentions(name + `\b`) {
			program = common[name] + "\n\n" + program
		}
	}
	var std, others string
	for _, p := range standard {
		if mentions(path.Base(p) + `\.[A-Z]`) {
			std += strconv.Quote(p) + "\n"
		}
	}
	for line := range strings.Lines(imports) {
		if name, _, _ := strings.Cut(line, " "); name != "#" && mentions(name+`\.[A-Z]`) {
			others += line
		}
	}
	return format.Source(fmt.Appendf(nil, "package p\n\nimport (\n%s\n%s)\n\n%s", std, others, program))
}

func probe(name string, words []string) []byte {
	var steps, checks string
	for _, word := range words {
		if _, err := strconv.Atoi(word); err == nil {
			steps += "{Status: " + word + "},"
		} else if body, ok := strings.CutPrefix(word, "body="); ok {
			checks += "s.Body = " + strconv.Quote(body) + "\n"
		} else if waits, ok := strings.CutPrefix(word, "adds="); ok {
			checks += "s.OnlyAdds(t, " + strconv.Quote(waits) + ")\n"
		} else {
			checks += "s." + word + "(t)\n"
		}
	}
	return fmt.Appendf(nil, `package p_test

import (
	"context"
	"testing"

	"cases/faults"
	p "cases/%s"
)

func TestProbe(t *testing.T) {
	s := faults.Subject{Fails: []faults.Step{%s}}
	s.Call = func(ctx context.Context, d *faults.Dependency) (any, error) { return nil, p.Call(ctx, d) }
	%s}
`, name, steps, checks)
}
