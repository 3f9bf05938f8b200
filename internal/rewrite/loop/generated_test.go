package loop_test

import (
	"flag"
	"fmt"
	"go/format"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
	"pgregory.net/rapid"

	"github.com/retryvet/retryvet/analyzers"
	"github.com/retryvet/retryvet/internal/fixtest"
)

var (
	firstSeed = flag.Int("seed", 1, "seed of the first generated retry")
	programs  = flag.Int("programs", 32, "how many retries to generate")
)

// TestGeneratedRetries checks that whatever is reported in a generated retry has
// a fix that compiles and settles, that the fixed code behaves, and that every way
// out of it unlocks. Each third retry gets only its safe fixes, and must then
// succeed wherever it did before.
//
// It draws all its examples first, since they share one build.
func TestGeneratedRetries(t *testing.T) {
	archives := make(map[string]*txtar.Archive)
	for seed := *firstSeed; seed < *firstSeed+*programs; seed++ {
		name := fmt.Sprintf("seed%d", seed)
		archives[name] = retries.Example(seed).archive(t, name, seed%3 == 0)
	}
	fixtest.Settle(t, archives, analyzers.All())
}

// A retry is a combination of the ways in which people write one.
type retry struct {
	form    string // for, goto, recursion or helper
	bound   string // none, context, header or body
	delay   string
	status  string
	request string // which further faults it has
	result  string
	layout  string // what the if statement after the attempt is for
	clashes []string
	version string
}

var retries = rapid.Custom(func(t *rapid.T) retry {
	oneOf := func(label string, choices ...string) string { return rapid.SampledFrom(choices).Draw(t, label) }
	r := retry{
		form:    oneOf("form", "for", "for", "goto", "recursion", "helper"),
		bound:   oneOf("bound", "none", "body", "header", "context"),
		delay:   oneOf("delay", "fixed", "none", "linear", "doubling", "select", "jittered"),
		status:  oneOf("status", "opaque", "any", "busy", "flattened"),
		request: oneOf("request", "sound", "sound", "untimed", "unkeyed", "unclosed"),
		result:  oneOf("result", "error", "value", "named", "bool", "nothing"),
		layout:  oneOf("layout", "success", "failure", "both"),
		version: oneOf("version", "", "1.21", "1.18"),
		clashes: rapid.SliceOfDistinct(rapid.SampledFrom(strings.Fields(
			"attempt retries attempts final result rand min retryutil",
		)), rapid.ID).Draw(t, "clashes"),
	}
	if r.form == "helper" {
		r.result, r.status = "error", strings.NewReplacer("any", "flattened", "busy", "opaque").Replace(r.status)
	}
	if r.request == "unclosed" && (r.status != "any" && r.status != "busy" || r.layout == "both") {
		r.request = "sound"
	}
	if r.bound == "header" && r.form != "for" && r.form != "helper" {
		r.bound = "body"
	}
	if r.result == "bool" && !r.capped() {
		r.result = "error" // false might be an answer, so there would be no way to stop
	}
	if r.delay == "doubling" && r.form == "recursion" {
		r.delay = "linear"
	}
	if r.delay == "jittered" && slices.Contains(r.clashes, "rand") {
		r.delay = "fixed"
	}
	return r
})

func (r retry) capped() bool { return r.bound == "body" || r.bound == "header" }

// results spells the result list of the function, and how it succeeds and fails.
func (r retry) results() (list, succeed, fail string) {
	switch r.result {
	case "value":
		return "(time.Time, error)", "return time.Now(), nil", "return time.Time{}, errGaveUp"
	case "named":
		return "(ok bool, failure error)", "ok = true\nreturn", "failure = errGaveUp\nreturn"
	case "bool":
		return "bool", "return true", "return false"
	case "nothing":
		return "", "return", "return"
	}
	return "error", "return nil", "return errGaveUp"
}

func (r retry) send() string {
	switch r.request {
	case "untimed":
		return "http.Get(url)"
	case "unkeyed":
		return `client.Post(url, "text/plain", nil)`
	}
	return "client.Get(url)"
}

// attempt spells one attempt, and the conditions that it has succeeded and failed.
func (r retry) attempt() (code, succeeded, failed string) {
	get := "resp, err := " + r.send()
	if r.request != "unclosed" {
		get += "\nif err == nil {\nresp.Body.Close()\n}"
	}
	switch {
	case r.status == "any":
		return get, "err == nil && resp.StatusCode == 200", "err != nil || resp.StatusCode != 200"
	case r.status == "busy":
		return get, "err == nil && resp.StatusCode != 429 && resp.StatusCode < 500", "err != nil || resp.StatusCode == 429 || resp.StatusCode >= 500"
	case r.status == "flattened" && r.form != "helper":
		return "err := get(client, url)", "err == nil", "err != nil"
	}
	return "err := op()", "err == nil", "err != nil"
}

// afterFailure spells the bound and the wait.
func (r retry) afterFailure(fail string) (code string) {
	cancelled := strings.ReplaceAll(fail, "errGaveUp", "ctx.Err()")
	switch r.bound {
	case "body":
		code = "if n >= 4 {\n" + fail + "\n}\n"
	case "context":
		code = "if ctx.Err() != nil {\n" + cancelled + "\n}\n"
	}
	code += "log.Print(n, err)\n"
	return code + map[string]string{
		"fixed":    "time.Sleep(time.Second)\n",
		"linear":   "time.Sleep(time.Duration(n+1) * 200 * time.Millisecond)\n",
		"doubling": "time.Sleep(pause)\npause *= 2\n",
		"select":   "select {\ncase <-ctx.Done():\n" + cancelled + "\ncase <-time.After(time.Second):\n}\n",
		"jittered": "time.Sleep(time.Duration(rand.Int63n(int64(time.Second))))\n",
	}[r.delay]
}

func (r retry) function() string {
	const params, args = "ctx context.Context, client *http.Client, url string, op func() error, done func()", "ctx, client, url, op, done"
	list, succeed, fail := r.results()
	attempt, succeeded, failed := r.attempt()
	succeed = "done()\n" + succeed
	var body string
	if r.form != "recursion" {
		body, succeed, fail = "Mu.Lock()\n", "Mu.Unlock()\n"+succeed, "Mu.Unlock()\n"+fail
	}
	if r.request == "unclosed" {
		succeed = "resp.Body.Close()\n" + succeed
	}
	returning := func(call string) string {
		if list == "" {
			return call + "\nreturn"
		}
		return "return " + call
	}

	again := map[string]string{"goto": "n++\ngoto again", "recursion": returning("try(" + args + ", n+1)")}[r.form]
	loops := again == ""
	var round string
	switch next := r.afterFailure(fail); {
	case r.layout == "failure" && loops:
		round = fmt.Sprintf("if %s {\n%scontinue\n}\n%s", failed, next, succeed)
	case r.layout == "failure":
		round = fmt.Sprintf("if %s {\n%s%s\n}\n%s", failed, next, again, succeed)
	case r.layout == "both" && loops && r.bound != "header":
		round = fmt.Sprintf("if %s {\n%s} else {\nbreak\n}", failed, next)
	default:
		round = fmt.Sprintf("if %s {\n%s\n}\n%s%s", succeeded, succeed, next, again)
	}
	round = attempt + "\n" + strings.TrimSpace(round)

	for _, name := range r.clashes {
		body += name + " := url\nlog.Print(" + name + ")\n"
	}
	if r.delay == "doubling" {
		body += "pause := 100 * time.Millisecond\n"
	}
	switch {
	case r.form == "goto":
		body += "n := 0\nagain:\n" + round
	case r.form == "recursion":
		return fmt.Sprintf("func Do(%s) %s {\n%s\n}\n\nfunc try(%[1]s, n int) %[2]s {\n%[4]s\n}\n", params, list, returning("try("+args+", 0)"), body+round)
	case r.bound == "header":
		body += "for n := 0; n < 5; n++ {\n" + round + "\n}\n" + fail
	case r.layout == "both":
		body += "for n := 0; ; n++ {\n" + round + "\n}\n" + succeed
	default:
		body += "for n := 0; ; n++ {\n" + round + "\n}"
	}
	if r.form == "helper" && r.status == "flattened" {
		return fmt.Sprintf("func Do(%s) error {\nreturn repeat(ctx, url, func() error { return get(client, url) }, done)\n}\n\n"+
			"func repeat(ctx context.Context, url string, op func() error, done func()) error {\n%s\n}\n", params, body)
	}
	return fmt.Sprintf("func Do(%s) %s {\n%s\n}\n", params, list, body)
}

const declarations = `
var errGaveUp = errors.New("gave up")

var Mu sync.Mutex

func get(client *http.Client, url string) error {
	resp, err := %s
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return errors.New(resp.Status)
	}
	return nil
}
`

// The probe learns of a success from done, whatever the results are, and checks that they agree.
const probe = `package p_test

import (
	"context"
	"errors"
	"testing"

	"cases/faults"
	p "cases/%s"
)

func TestProbe(t *testing.T) {
	s := faults.Subject{
		Call: func(ctx context.Context, d *faults.Dependency) (any, error) {
			done := false
			%s p.Do(ctx, d.Client(), "https://api.example/", d.Do, func() { done = true })
			if done != (%s) {
				panic("the result does not tell whether the operation was done")
			}
			if !p.Mu.TryLock() {
				t.Error("the lock is still held")
			}
			p.Mu.Unlock()
			if attempts := d.Attempts(); !done {
				return nil, errors.Join(errors.New("not done"), attempts[len(attempts)-1].Err)
			}
			return nil, nil
		},
		Fails: []faults.Step{%s},
		Flat:  %t,
	}
	%s
}
`

// safeProbe runs the code as it was, which is in package old, and as it is, through the same outages.
const safeProbe = `package p_test

import (
	"context"
	"net/http"
	"testing"
	"time"

	"cases/faults"
	p "cases/%[1]s"
	old "cases/%[1]s/old"
)

// outage fails in one way until its time is up.
type outage struct {
	end        time.Time
	down, well *faults.Dependency
}

func (o outage) now() *faults.Dependency {
	if time.Now().Before(o.end) && len(o.down.Attempts()) < 100 {
		return o.down
	}
	return o.well
}

func (o outage) RoundTrip(req *http.Request) (*http.Response, error) { return o.now().RoundTrip(req) }

func TestProbe(t *testing.T) {
	faults.Run(t, "succeeds as before", func(t *testing.T) {
		for _, fail := range []faults.Step{%[2]s, {Status: 404}} {
			for _, length := range []time.Duration{%[3]s} {
				var done [2]bool
				for i := range done {
					o := outage{time.Now().Add(length), faults.New(t, fail), faults.New(t, faults.Step{})}
					http.DefaultTransport = o
					do := p.Do
					if i == 0 {
						do = old.Do
					}
					do(context.Background(), &http.Client{Transport: o}, "https://api.example/", func() error { return o.now().Do() }, func() { done[i] = true })
				}
				if done[0] && !done[1] {
					t.Errorf("%%v for %%v no longer ends in a success", fail, length)
				}
			}
		}
	})
}
`

func (r retry) archive(t *testing.T, name string, safe bool) *txtar.Archive {
	code := r.function() + fmt.Sprintf(declarations, r.send())
	var imports string
	for _, path := range []string{"context", "errors", "log", "math/rand", "net/http", "sync", "time"} {
		if regexp.MustCompile(`\b` + strings.TrimPrefix(strings.TrimPrefix(path, "math/"), "net/") + `\.[A-Z]`).MatchString(code) {
			imports += fmt.Sprintf("%q\n", path)
		}
	}
	source, err := format.Source([]byte("package p\n\nimport (\n" + imports + ")\n\n" + code))
	if err != nil {
		t.Fatalf("%+v: %v\n%s", r, err, code)
	}

	results := map[string][2]string{
		"error": {"err :=", "err == nil"}, "value": {"_, err :=", "err == nil"}, "named": {"_, err :=", "err == nil"},
		"bool": {"ok :=", "ok"}, "nothing": {"", "done"},
	}[r.result]
	// With nobody to tell of a failure, an endless retry stays so.
	ends := r.capped() || r.result != "nothing"
	fails, checks := "faults.Down", "s.Recovers(t)"
	add := func(check string, wanted bool) {
		if wanted {
			checks += "; s." + check + "(t)"
		}
	}
	if r.status != "opaque" {
		fails = "faults.Down, faults.Unavailable, faults.Throttled"
	}
	add("GivesUp", ends)
	add("HonoursRetryAfter", ends && r.status != "opaque")
	add("StopsOn", r.status == "any" || r.status == "flattened")
	add("BacksOff", ends && r.delay != "jittered")
	header := fmt.Sprintf("%+v\n", r)
	if r.version != "" {
		header += "go: " + r.version + "\n"
	}
	flat := r.capped() && (r.delay == "fixed" || r.delay == "select" || r.delay == "none")
	files := []txtar.File{{Name: "p.go", Data: source}, {Name: "probe_test.go", Data: fmt.Appendf(nil, probe, name, results[0], results[1], fails, flat, checks)}}
	if safe {
		lengths := "0, time.Millisecond, time.Second, 3900 * time.Millisecond, time.Minute"
		if r.delay == "jittered" && r.capped() {
			lengths = "0" // the two runs draw other waits
		}
		header += "fixes: safe\n"
		files[1].Data = fmt.Appendf(nil, safeProbe, name, fails, lengths)
		files = append(files, txtar.File{Name: "old/p.go", Data: append([]byte("// Code generated as a copy. DO NOT EDIT.\n\n"), source...)})
	}
	return &txtar.Archive{Comment: []byte(header), Files: files}
}
