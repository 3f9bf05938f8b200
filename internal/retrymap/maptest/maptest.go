// Package maptest proves the figures of the map: it runs programs in virtual
// time against a dependency that always fails.
package maptest

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"reflect"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/packages"

	"github.com/retryvet/retryvet/internal/mesh"
	"github.com/retryvet/retryvet/internal/retrymap"
	"github.com/retryvet/retryvet/internal/settings"
)

// Draw returns the map of the packages that a pattern names.
func Draw(t *testing.T, pattern string) *retrymap.Map {
	t.Helper()
	builder, err := retrymap.Survey(analyze, []string{pattern}, nil)
	if err != nil {
		t.Fatal(err)
	}
	m, err := builder.Map(retrymap.Inputs{Settings: settings.Default(), Mesh: new(mesh.Config), Dir: "."})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func analyze(patterns []string, values map[string]string) (found []*retrymap.PackagePaths, err error) {
	loaded, err := packages.Load(&packages.Config{Mode: packages.LoadAllSyntax | packages.NeedModule}, patterns...)
	if err != nil || packages.PrintErrors(loaded) > 0 {
		return nil, fmt.Errorf("cannot load %s: %v", patterns, err)
	}
	s := &settings.Settings{Values: values, Host: settings.Host{WantsMap: true}}
	graph, err := checker.Analyze([]*analysis.Analyzer{retrymap.NewAnalyzer(s)}, loaded, nil)
	if err != nil {
		return nil, err
	}
	for _, action := range graph.Roots {
		if action.Err != nil {
			return nil, action.Err
		}
		found = append(found, action.Result.(*retrymap.PackagePaths))
	}
	return found, nil
}

// A Program has one path, which ends in [http.DefaultTransport].
type Program struct {
	Run func(context.Context) error
	// Want is the headline of the path: "12 requests, 30s".
	Want string
}

// Prove checks that each program sends, in the worst of several outages, just the requests
// that the map predicts, and never takes longer.
func Prove(t *testing.T, m *retrymap.Map, programs []Program) {
	for _, program := range programs {
		name := path.Base(runtime.FuncForPC(reflect.ValueOf(program.Run).Pointer()).Name())
		t.Run(name, func(t *testing.T) {
			paths := slices.DeleteFunc(slices.Clone(m.Paths), func(p *retrymap.Path) bool { return p.Entry.Name != name })
			if len(paths) != 1 {
				t.Fatalf("the map has %d paths from it, want 1", len(paths))
			}
			p := paths[0]
			requests, took := worst(t, program.Run)
			t.Logf("predicted %s; counted %d in %v", p.Headline(), requests, took)
			if p.Headline() != program.Want {
				t.Errorf("want %s", program.Want)
			}
			if p.Requests != (retrymap.Figure{N: float64(requests)}) {
				t.Error("the requests differ")
			}
			const rounding = 1e-9
			if p.Seconds.State == retrymap.Known && took.Seconds() > p.Seconds.N+rounding {
				t.Error("it took longer than predicted")
			}
		})
	}
}

// worst returns the most requests that a program sends, and the longest that it takes.
func worst(t *testing.T, run func(context.Context) error) (requests int64, took time.Duration) {
	const draws = 20 // of any jitter
	defer func(real http.RoundTripper) { http.DefaultTransport = real }(http.DefaultTransport)
	for _, way := range slices.Repeat(failures, draws) {
		synctest.Test(t, func(t *testing.T) {
			dependency, start := &outage{failure: way}, time.Now()
			http.DefaultTransport = dependency
			if run(context.Background()) == nil && way.status == 0 {
				t.Fatal("it succeeded")
			}
			took = max(took, time.Since(start))
			time.Sleep(patience) // for the goroutines that it left behind
			requests = max(requests, dependency.requests.Load())
		})
	}
	return requests, took
}

// A failure is one way for a dependency to fail.
type failure struct {
	status int  // 0 for an error
	slow   bool // it answers just as the caller's time runs out
}

var failures = []failure{{0, false}, {0, true}, {503, false}, {503, true}, {429, false}}

// patience is how long a slow dependency holds a request that has no deadline.
const patience = 24 * time.Hour

// An outage is a transport that fails every request in one way.
type outage struct {
	failure
	requests atomic.Int64
}

func (o *outage) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx := req.Context()
	deadline, limited := ctx.Deadline()
	if !limited {
		deadline = time.Now().Add(patience)
	} else if time.Until(deadline) <= 0 {
		return nil, context.DeadlineExceeded
	}
	o.requests.Add(1)
	switch {
	case o.slow && o.status == 0:
		time.Sleep(time.Until(deadline))
		return nil, context.DeadlineExceeded
	case o.slow:
		time.Sleep(time.Until(deadline) - time.Microsecond)
	case o.status == 0:
		return nil, errors.New("connection reset")
	}
	w := httptest.NewRecorder()
	w.WriteHeader(o.status)
	resp := w.Result()
	resp.Request = req
	return resp, nil
}
