package model

import (
	"fmt"
	"strings"
	"testing"

	"github.com/retryvet/retryvet/internal/ir/irtest"
	"github.com/retryvet/retryvet/internal/outcome"
	"github.com/retryvet/retryvet/internal/reason"
)

func modelOf(t testing.TB, decls string) *Model {
	t.Helper()
	m, err := Analyzer.Run(irtest.Pass(t, decls))
	if err != nil {
		t.Fatal(err)
	}
	return m.(*Model)
}

const get = "func get(url string) error { _, err := http.Get(url); return err }\n"

func TestWhatEndsARetry(t *testing.T) {
	type verdict struct {
		form     Form
		limit    Limit
		attempts int
	}
	for body, want := range map[string]verdict{
		`for get("u") != nil {}`:                                                  {Loop, Endless, 0},
		`for range 5 { if get("u") == nil { break } }`:                            {Loop, Capped, 5},
		`for range n { if get("u") == nil { break } }`:                            {Loop, Capped, 0},
		`for get("u") != nil && ctx.Err() == nil {}`:                              {Loop, CancelOnly, 0},
		`for t := time.Now(); get("u") != nil && time.Since(t) < time.Minute; {}`: {Loop, Budgeted, 0},
		`again: if get("u") != nil { goto again }`:                                {Goto, Endless, 0},
		`if get("u") != nil { F(ctx, n) }`:                                        {Recursion, Endless, 0},
	} {
		sites := modelOf(t, get+"func F(ctx context.Context, n int) {"+body+"}").Sites()
		if len(sites) != 1 {
			t.Fatalf("%s: got %d sites", body, len(sites))
		}
		if got := (verdict{sites[0].Form, sites[0].Bound.Limit, sites[0].Bound.Attempts}); got != want {
			t.Errorf("%s: got %+v, want %+v", body, got, want)
		}
	}
}

func TestWhatIsNoRetry(t *testing.T) {
	for _, body := range []string{
		`for _, u := range urls { if get(u) != nil { continue } }`,
		`for i := 0; i < len(urls); i++ { if get(urls[i]) == nil { break } }`,
		`for get("u") == nil {}`,
		`for { if get("u") != nil { println("failed") }; time.Sleep(time.Minute) }`,
	} {
		if sites := modelOf(t, get+"func F(urls []string) {"+body+"}").Sites(); len(sites) > 0 {
			t.Errorf("%s: got the site %+v", body, sites[0])
		}
	}
}

func TestAHelperAnswersForItsScheduleAndItsCallerForTheAttempt(t *testing.T) {
	sites := modelOf(t, `
		func retry(op func() error) (err error) { for range 3 { if err = op(); err == nil { break } }; return err }
		func F() error { return retry(func() error { _, err := http.Post("https://pay.example/charges", "", nil); return err }) }`).Sites()
	if len(sites) != 2 {
		t.Fatalf("got %d sites", len(sites))
	}
	helper, caller := sites[0], sites[1]
	if !helper.OwnsSchedule || caller.OwnsSchedule || caller.Form != Helper || caller.Written != helper.Node {
		t.Errorf("got %+v and %+v", helper, caller)
	}
	if a := caller.Attempts[0]; !a.OwnsMethod || a.Writes != outcome.Transport || a.Timeout != No {
		t.Errorf("got the attempt %+v of %+v", a, a.Call)
	}
}

// chain returns a retry of a POST that lies so many calls down.
func chain(depth int) string {
	var src strings.Builder
	src.WriteString(`func c0() error { _, err := http.Post("https://pay.example/charges", "", nil); return err }` + "\n")
	for i := range depth {
		fmt.Fprintf(&src, "func c%d() error { return c%d() }\n", i+1, i)
	}
	fmt.Fprintf(&src, "func F() { for range 3 { if c%d() == nil { return } } }", depth)
	return src.String()
}

func TestALimitHidesNothingInSilence(t *testing.T) {
	m := modelOf(t, chain(60))
	if len(m.Incomplete()) > 0 || m.Sites()[0].Attempts[0].Writes.Empty() {
		t.Errorf("within the limit, got %v and %+v", m.Incomplete(), m.Sites()[0].Attempts[0])
	}
	if got := modelOf(t, chain(120)).Incomplete(); len(got) != 1 || got[0].Reason.Code != reason.DepthLimit {
		t.Errorf("past the limit, got %v", got)
	}
}

func TestARetryIsSeenInOneCaseOfAnEventLoop(t *testing.T) {
	src := get + "func F(events [20]chan int, due <-chan time.Time) { for { select {\n"
	for i := range 20 {
		src += fmt.Sprintf("case <-events[%d]: get(\"event\")\n", i)
	}
	src += "case <-due: if _, err := http.Get(\"u\"); err == nil { return }\n} } }"
	if sites := modelOf(t, src).Sites(); len(sites) != 1 || len(sites[0].Attempts) != 1 || sites[0].Attempts[0].Name != "http.Get" {
		t.Errorf("got %+v, want the one retry of http.Get", sites)
	}
}

// Each pair doubles the condition of the way out, since all the first halves are tested before any second.
func TestAConditionTooLargeToKeepEndsNoAnalysis(t *testing.T) {
	const pairs = 30
	var first, later string
	for i := range pairs {
		first += fmt.Sprintf("a%d := ask(%[1]d); if a%[1]d { println() }\n", i)
		later += fmt.Sprintf("if a%d && ask(-%[1]d-1) { return }\n", i)
	}
	m := modelOf(t, get+"func F(ask func(int) bool) { for get(\"u\") != nil {\n"+first+later+"} }")
	if sites := m.Sites(); len(m.Incomplete()) > 0 || len(sites) != 1 || sites[0].Bound.Limit != UnknownLimit {
		t.Errorf("got %v and %+v, want one retry whose limit is unknown", m.Incomplete(), sites)
	}
}

func TestWhatALibraryMadeIsNoErrorOfAType(t *testing.T) {
	const src = `func F(n int) {
		for {
			req, _ := http.NewRequest("GET", "u", nil)
			_, err := http.DefaultClient.Do(req)
			var cause any = req
			if n > 0 { cause = err }
			if err == nil || errors.Is(fmt.Errorf("%w", cause), io.EOF) { return }
		}
	}`
	if sites := modelOf(t, src).Sites(); len(sites) != 1 {
		t.Errorf("got %d sites, want 1", len(sites))
	}
}

func TestThePathOfAPollHasItsRetry(t *testing.T) {
	const src = `func F() { for { if r, err := http.Get("u"); err == nil && r.ContentLength > 0 { return } } }`
	all, _ := modelOf(t, src).AllPaths(nil)
	if len(all) != 1 || len(all[0].Paths) != 1 || !all[0].Paths[0].Retried() {
		t.Errorf("got %+v, want one path through a retry", all)
	}
}

func TestOnlyASettingNamedLikeACapIsGivenAsOne(t *testing.T) {
	for field, want := range map[string]string{"Max": "C.Max", "Status": ""} {
		src := "type C struct{ " + field + " int }\nfunc F(c *C) { for i := 0; i < c." + field + "; i++ { if get(\"u\") == nil { return } } }"
		all, _ := modelOf(t, get+src).AllPaths(nil)
		if got := all[len(all)-1].Paths[0].Stages[0].Source.Setting; got != want {
			t.Errorf("with the field %s, the cap is set by %q, want %q", field, got, want)
		}
	}
}
