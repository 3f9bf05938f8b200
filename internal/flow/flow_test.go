package flow_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/retryvet/retryvet/internal/flow"
	"github.com/retryvet/retryvet/internal/ir"
	"github.com/retryvet/retryvet/internal/ir/irtest"
	"github.com/retryvet/retryvet/internal/outcome"
)

// explore runs the function F of some declarations.
func explore(t *testing.T, decls string) *flow.Exploration {
	t.Helper()
	pkg := irtest.Package(t, decls)
	roots := pkg.Roots()
	i := slices.IndexFunc(roots, func(root ir.Root) bool { return root.Name == irtest.Module+".F" })
	return flow.NewProgram(pkg).Explore(roots[i], flow.Everywhere)
}

// outermost returns the first operation of F, and the outermost cycle around it.
func outermost(t *testing.T, decls string) (*flow.Cycle, *flow.Op) {
	t.Helper()
	op := explore(t, decls).Ops[0]
	return op.Within(nil)[0], op
}

func TestExploreDescribesOperations(t *testing.T) {
	ops := explore(t, `
		func post(c *http.Client, path string) { c.Post("https://pay.example/"+path, "", nil) }
		func F(given *http.Client) {
			post(&http.Client{Timeout: 5 * time.Second}, "charges")
			http.Get("http://localhost/health")
			given.Head("https://pay.example/status?all")
		}`).Ops
	var got []string
	for _, op := range ops {
		got = append(got, fmt.Sprintf("%s %q limit=%v unlimited=%t local=%t", op.Method, op.Endpoint, op.Limit, op.Unlimited, op.Local))
	}
	want := []string{
		`POST "charges" limit=5s unlimited=false local=false`,
		`GET "health" limit=0s unlimited=true local=true`,
		`HEAD "status" limit=0s unlimited=false local=false`,
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestInjectFaultsTellsWhatComesRound(t *testing.T) {
	for stop, want := range map[string]outcome.Set{
		`err == nil`:                           outcome.Transport,
		`err == nil && resp.StatusCode < 500`:  outcome.Transport.Union(outcome.Range(500, 599)),
		`err != nil || resp.StatusCode != 429`: outcome.Of(429),
		`!transient(resp, err)`:                outcome.Of(502, 503),
	} {
		cycle, op := outermost(t, `
			func transient(resp *http.Response, err error) bool {
				again := false
				if err == nil {
					switch resp.StatusCode {
					case 502, 503:
						again = true
					}
				}
				return again
			}
			func F() { for { if resp, err := http.Get("u"); `+stop+` { _ = resp; return } } }`)
		if got := cycle.InjectFaults(op); got.Repeats != want || !got.SuccessEnds {
			t.Errorf("%s: %v come round, want %v; a success ends it: %t", stop, got.Repeats, want, got.SuccessEnds)
		}
	}
}

func TestInjectFaultsSeesAnotherSubject(t *testing.T) {
	for url, want := range map[string]bool{`urls[0]`: false, `urls[i]`: true} {
		cycle, op := outermost(t, `func F(urls []string) { for i := 0; i < 3; i++ { if _, err := http.Get(`+url+`); err == nil { return } } }`)
		if paths := cycle.InjectFaults(op).Paths; len(paths) == 0 || paths[0].Moved != want {
			t.Errorf("%s: got %+v, want Moved to be %t", url, paths, want)
		}
	}
}

func TestUnrollCountsAttemptsAndWaits(t *testing.T) {
	type ends struct {
		attempts                  int
		counted, timed, cancelled bool
	}
	for _, test := range []struct {
		header, wait string
		want         ends
		waits        []time.Duration
	}{
		{`i := range 4`, `time.Sleep(time.Second << i)`, ends{attempts: 4, counted: true}, []time.Duration{time.Second, 2 * time.Second, 4 * time.Second}},
		{`range most`, `time.Sleep(time.Second)`, ends{counted: true}, []time.Duration{time.Second, time.Second}},
		{`end := time.Now().Add(time.Minute); time.Now().Before(end);`, ``, ends{timed: true}, []time.Duration{0}},
		{`ctx.Err() == nil`, ``, ends{cancelled: true}, []time.Duration{0}},
		{``, ``, ends{}, []time.Duration{0}},
	} {
		cycle, op := outermost(t, `func F(ctx context.Context, most int) {
			for `+test.header+` { if _, err := http.Get("u"); err == nil { return }; `+test.wait+` } }`)
		s := cycle.Unroll(op, cycle.InjectFaults(op).Paths[0], 0)
		if got := (ends{s.Attempts, s.Counted, s.Timed, s.Cancelled}); got != test.want {
			t.Errorf("for %s: got %+v, want %+v", test.header, got, test.want)
		}
		for i, want := range test.waits {
			if got := s.Waits[i].Duration(); got != want {
				t.Errorf("for %s: wait %d is %v, want %v", test.header, i, got, want)
			}
		}
	}
}

// Each test returns the source of a retry that has n of something.
var growing = map[string]func(n int) string{
	"flags": func(n int) string {
		var params, set, use string
		for i := range n {
			params += fmt.Sprintf("o%d bool, ", i)
			set += fmt.Sprintf("f%d := false; if o%[1]d { f%[1]d = true }\n", i)
			use += fmt.Sprintf("if f%d { println(%[1]d) }\n", i)
		}
		return `func F(` + params + `) { for range 3 {` + set + `if _, err := http.Get("u"); err == nil { return }` + "\n" + use + `} }`
	},
	"counters": func(n int) string {
		var declare, count string
		for i := range n {
			declare += fmt.Sprintf("c%d := 0\n", i)
			count += fmt.Sprintf("if o[%d] { c%[1]d++ }\n", i)
		}
		return `func F(o []bool) {` + declare + `for range 3 { if _, err := http.Get("u"); err == nil { return }` + "\n" + count + `} }`
	},
	"layers": func(n int) string {
		src := `func l0() error { _, err := http.Get("u"); return err }; func F() { for range 3 { if l` + fmt.Sprint(n) + `() == nil { return } } }`
		for i := range n {
			src += fmt.Sprintf("\nfunc l%d() (err error) { for range 3 { if err = l%d(); err == nil { break } }; return err }", i+1, i)
		}
		return src
	},
}

// The cost is counted in steps, so it is the same on every machine.
func TestCostGrowsWithTheCodeAndNotItsPaths(t *testing.T) {
	for name, source := range growing {
		cost := func(n int) int {
			cycle, op := outermost(t, source(n))
			injection := cycle.InjectFaults(op)
			if injection.Repeats != outcome.Transport {
				t.Errorf("with %d %s, %v come round", n, name, injection.Repeats)
			}
			return injection.Cost
		}
		if few, many := cost(25), cost(50); many > 4*few {
			t.Errorf("50 %s cost %d steps, and 25 cost %d", name, many, few)
		}
	}
}
