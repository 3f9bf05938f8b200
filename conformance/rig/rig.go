// Package rig holds the catalog to the real libraries. It runs a program
// against a failing server on a virtual clock, has retryvet's model read the
// same program, and compares the two.
package rig

import (
	"go/ast"
	"go/types"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/packages"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/outcome"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// The failures that each kind of program is tried on.
var (
	Errors   = []int{0}
	Statuses = []int{0, 400, 404, 408, 409, 429, 500, 501, 503}
	Codes    = []int{3, 5, 8, 13, 14}
)

// A Rig holds what the model reads in the package under test.
type Rig struct {
	model   *model.Model
	methods map[string]*ast.FuncDecl
}

// New analyses the package in the current folder.
func New(t *testing.T) *Rig {
	pkgs, err := packages.Load(&packages.Config{Mode: packages.LoadAllSyntax | packages.NeedModule}, ".")
	if err != nil || packages.PrintErrors(pkgs) > 0 {
		t.Fatal("cannot load the programs: ", err)
	}
	graph, err := checker.Analyze([]*analysis.Analyzer{model.Analyzer}, pkgs, nil)
	if err != nil {
		t.Fatal(err)
	}
	if err := graph.Roots[0].Err; err != nil {
		t.Fatal(err)
	}
	r := &Rig{graph.Roots[0].Result.(*model.Model), make(map[string]*ast.FuncDecl)}
	for _, file := range pkgs[0].Syntax {
		for _, decl := range file.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && fn.Recv != nil {
				r.methods[types.ExprString(fn.Recv.List[0].Type)+"."+fn.Name.Name] = fn
			}
		}
	}
	return r
}

// Check tries each method of Programs on each failure. A method's argument is what connect returns.
func Check[Programs, Arg any](t *testing.T, r *Rig, failures []int, connect func(*Server) Arg) {
	programs := reflect.TypeFor[Programs]()
	for method := range programs.Methods() {
		name := programs.Name() + "." + method.Name
		t.Run(name, func(t *testing.T) {
			run := func(s *Server) (waits []time.Duration) {
				synctest.Test(t, func(t *testing.T) {
					time.Sleep(rand.N(time.Second)) // some libraries seed their jitter from the clock
					method.Func.Call([]reflect.Value{reflect.Zero(programs), reflect.ValueOf(connect(s))})
					for _, stop := range s.stop {
						stop()
					}
					time.Sleep(time.Hour) // lets a library's goroutines run out
				})
				if len(s.attempts) == 0 {
					t.Fatal("the program made no attempt")
				}
				for i, at := range s.attempts[1:] {
					waits = append(waits, at.Sub(s.attempts[i])-latency)
				}
				return waits
			}
			layer, site := r.read(r.methods[name])
			for _, failure := range failures {
				compare(t, layer, site, failure, run)
			}
		})
	}
}

// read returns the retry that the model sees a program run, and its schedule if it is judged there.
func (r *Rig) read(program *ast.FuncDecl) (layer model.Layer, site *model.Site) {
	for call := range source.All[*ast.CallExpr](program.Body) {
		if layers := r.model.RetriesUnder(call); len(layers) > 0 {
			layer = layers[0]
		}
	}
	for _, s := range r.model.Sites() {
		if site == nil && s.OwnsSchedule && source.Within(s.Node, program) {
			site = s
		}
	}
	return layer, site
}

func compare(t *testing.T, layer model.Layer, s *model.Site, failure int, run func(*Server) []time.Duration) {
	set, server := outcome.Of(failure), &Server{failure: failure}
	if failure == 0 {
		set = outcome.Error
	}
	if use := layer.Library; use != nil && use.Protocol == catalog.Remote {
		layer.Repeats = use.Policy.Repeats // its caller sees only an error
		if use.Library == catalog.KubernetesClient {
			server.retryAfter = "1" // it repeats no status without it
		}
	}
	waits := run(server)
	if repeats := layer.Repeats.Meets(set); repeats != (len(waits) > 0) {
		t.Errorf("failure %d: %d attempts, but the model's answer to whether it is repeated is %v", failure, len(waits)+1, repeats)
	} else if repeats && layer.Attempts > 0 && layer.Attempts != len(waits)+1 {
		t.Errorf("failure %d: %d attempts, but the model counts %d", failure, len(waits)+1, layer.Attempts)
	} else if use := layer.Library; repeats && use != nil && use.Policy.Attempts.State == catalog.Absent && use.Policy.Budget.Off() && s == nil {
		compareBound(t, model.Bound{Limit: model.Endless}, waits)
	}
	if s == nil || len(waits) == 0 {
		return
	}
	compareBound(t, s.Bound, waits)
	if immediate := waits[0] <= 0; immediate != s.Delay.Immediate.Meets(set) {
		t.Errorf("failure %d: the first wait is %v, but the model's answer to whether there is none is %v", failure, waits[0], !immediate)
	}
	if s.Delay.Jitter != model.Unknown && waits[0] > 0 {
		fixed := true
		for range 3 { // coarse jitter can draw the same waits twice
			fixed = fixed && slices.Equal(waits[:2], run(&Server{failure: failure})[:2])
		}
		if fixed != (s.Delay.Jitter == model.No) {
			t.Errorf("failure %d: waits of %v; the model's answer to whether they have jitter is %v", failure, waits, fixed)
		}
	}
	if failure == 429 {
		const asked = 7 * time.Second
		wait := run(&Server{failure: failure, retryAfter: "7"})[0]
		if obeys := s.Attempts[0].RetryAfter != model.No; obeys && wait < asked || !obeys && wait == asked {
			t.Errorf("waited %v when asked for %v, but the model's answer to whether it obeys is %v", wait, asked, obeys)
		}
	}
}

func compareBound(t *testing.T, bound model.Bound, waits []time.Duration) {
	attempts, total := len(waits)+1, time.Duration(0)
	for _, wait := range waits {
		total += wait
	}
	switch bound.Limit {
	case model.Endless, model.CancelOnly:
		if attempts != endless {
			t.Errorf("%d attempts, but the model sees no limit", attempts)
		}
	case model.Capped:
		if attempts != bound.Attempts {
			t.Errorf("%d attempts, but the model counts %d", attempts, bound.Attempts)
		}
	case model.Budgeted:
		if attempts == endless || bound.Total > 0 && (total > bound.Total+2*slices.Max(waits) || total < bound.Total/10) {
			t.Errorf("%d attempts in %v, but the model sees a budget of %v", attempts, total, bound.Total)
		}
	default:
		t.Errorf("%d attempts, but the model cannot tell what ends them", attempts)
	}
}
