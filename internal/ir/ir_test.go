package ir_test

import (
	"go/ast"
	"slices"
	"strings"
	"testing"

	"github.com/retryvet/retryvet/internal/ir"
	"github.com/retryvet/retryvet/internal/ir/irtest"
)

const f = irtest.Module + ".F"

func TestLoops(t *testing.T) {
	type shape struct {
		forever, items bool
		counters       int
	}
	for _, test := range []struct {
		body string
		want shape
	}{
		{`for { http.Get(urls[0]) }`, shape{forever: true}},
		{`for i := 0; i < 3; i++ { http.Get(urls[0]) }`, shape{counters: 1}},
		{`for _, u := range urls { http.Get(u) }`, shape{items: true, counters: 1}},
		{`again: if _, err := http.Get(urls[0]); err != nil { goto again }`, shape{forever: true}},
	} {
		fn := irtest.Package(t, "func F(urls []string) {"+test.body+"}").Symbol(f).Func()
		if len(fn.Loops) != 1 {
			t.Fatalf("%s: got %d loops", test.body, len(fn.Loops))
		}
		l := fn.Loops[0]
		if got := (shape{l.Forever, l.Items, len(l.Counters)}); got != test.want {
			t.Errorf("%s: got %+v, want %+v", test.body, got, test.want)
		}
		if !slices.ContainsFunc(fn.Code[l.Head:l.End], func(in ir.Instr) bool { return in.Op == ir.Call && in.Callee.Symbol() == "net/http.Get" }) {
			t.Errorf("%s: the call is outside the loop's interval", test.body)
		}
	}
}

func TestReachSpreadsToCallers(t *testing.T) {
	const asked = ir.Sends | ir.CallsOpaque | ir.Waits | ir.Repeats
	for body, want := range map[string]ir.Reach{
		`get()`:                   ir.Sends,
		`time.Sleep(time.Second)`: ir.Waits,
		`_ = op()`:                ir.CallsOpaque,
		`get(); F(op)`:            ir.Sends | ir.Repeats,
		`_ = errors.New("x")`:     0,
	} {
		pkg := irtest.Package(t, `func get() { http.Get("u") }; func F(op func() error) {`+body+`}`)
		if got := pkg.Symbol(f).Reach & asked; got != want {
			t.Errorf("%s: got %b, want %b", body, got, want)
		}
	}
}

func TestExportKeepsWhatBearsOnRetries(t *testing.T) {
	pkg := irtest.Package(t, `
		func F() error { return get() }
		func get() error { _, err := http.Get("u"); return err }
		func unused() error { _, err := http.Get("u"); return err }
		func Add(a, b float64) float64 { return a + b }`)
	var withCode []string
	for _, s := range pkg.Export(false) {
		if s.Code != nil {
			withCode = append(withCode, strings.TrimPrefix(s.Name, irtest.Module+"."))
		}
	}
	if want := []string{"F", "get"}; !slices.Equal(withCode, want) {
		t.Errorf("got the code of %v, want %v", withCode, want)
	}
}

const digested = `
type getter interface{ get() error }
type client struct{ http *http.Client }
func (c client) get() error { _, err := c.http.Get("u"); return err }
func newClient() client { return client{http: &http.Client{Timeout: time.Second}} }
func pause() { time.Sleep(time.Minute) }
func F() error { var g getter = client{}; pause(); return g.get() }
func other() int { return 1 }
`

func TestDigest(t *testing.T) {
	digest := func(src string) ir.Digest { return irtest.Package(t, src).Digest([]string{f}) }
	original := digest(digested)
	for _, edit := range []struct {
		what, old, new string
		matters        bool
	}{
		{"a moved line", "func pause", "\n\n// pause waits.\nfunc pause", false},
		{"another function", "return 1", "return 2", false},
		{"a callee", "time.Minute", "time.Hour", true},
		{"a method behind an interface", `"u"`, `"v"`, true},
		{"the writer of a field", "time.Second", "0", true},
		{"a new writer", "func other", "func (c *client) reset() { c.http = nil }\nfunc other", true},
		{"a directive", "func pause", "//retryvet:retries 2\nfunc pause", true},
	} {
		if changed := digest(strings.Replace(digested, edit.old, edit.new, 1)) != original; changed != edit.matters {
			t.Errorf("after %s, the digest has changed: %t", edit.what, changed)
		}
	}
}

func TestNodeIDsSurviveMovedLines(t *testing.T) {
	before, after := irtest.Package(t, digested), irtest.Package(t, strings.ReplaceAll(digested, "func ", "\n// It moved.\nfunc "))
	code := before.Symbol(f).Func().Code
	call := code[slices.IndexFunc(code, func(in ir.Instr) bool { return in.Op == ir.Call && in.Callee.Name == "pause" })]
	id, ok := before.NodeID(call.Node())
	if found, isCall := after.Node(id).(*ast.CallExpr); !ok || !isCall || ir.CalleeText(found.Fun) != "pause" {
		t.Errorf("%v, %t: got %#v", id, ok, after.Node(id))
	}
}
