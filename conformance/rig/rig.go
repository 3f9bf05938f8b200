// Package rig holds the catalog to the real libraries. It runs a program
// against a failing server on a virtual clock, has retryvet's model read the
// same program, and compares the two.
package rig

import (
	"go/ast"
	"reflect"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/packages"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/outcome"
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
func New(t *testing.T, buildFlags ...string) *Rig {
	pkgs, err := packages.Load(&packages.Config{Mode: packages.LoadAllSyntax | packages.NeedModule, BuildFlags: buildFlags}, ".")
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
				r.methods[fn.Recv.List[0].Type.(*ast.Ident).Name+"."+fn.Name.Name] = fn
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
					waits = append(waits, at.Sub(s.attempts[i]))
				}
				return waits
			}
			for _, failure := range failures {
				compare(t, r.site(r.methods[name]), failure, run)
			}
		})
	}
}

// site returns the retry that the model sees in a program, or nil.
func (r *Rig) site(program *ast.FuncDecl) *model.Site {
	for _, s := range r.model.Sites() {
		if program.Pos() <= s.Node.Pos() && s.Node.End() <= program.End() {
			return s
		}
	}
	return nil
}

func compare(t *testing.T, s *model.Site, failure int, run func(*Server) []time.Duration) {
	set, server := outcome.Of(failure), &Server{failure: failure}
	if failure == 0 {
		set = outcome.Error
	}
	repeats := s != nil && slices.ContainsFunc(s.Attempts, func(a *model.Attempt) bool { return a.Repeats.Meets(set) })
	waits := run(server)
	if repeats != (len(waits) > 0) {
		t.Errorf("failure %d: %d attempts, but the model's answer to whether it is repeated is %v", failure, len(waits)+1, repeats)
	}
	if !repeats || len(waits) == 0 {
		return
	}
	compareBound(t, s.Bound, waits)
	if immediate := waits[0] == 0; immediate != s.Delay.Immediate.Meets(set) {
		t.Errorf("failure %d: the first wait is %v, but the model's answer to whether there is none is %v", failure, waits[0], !immediate)
	}
	if s.Delay.Jitter != model.Unknown && waits[0] > 0 {
		same := func() bool { return slices.Equal(waits, run(&Server{failure: failure})) }
		if fixed := same() && same() && same(); fixed != (s.Delay.Jitter == model.No) {
			t.Errorf("failure %d: waits of %v; the model's answer to whether they have jitter is %v", failure, waits, fixed)
		}
	}
	if failure == 429 {
		const asked = 7 * time.Second
		wait := run(&Server{failure: failure, retryAfter: "7"})[0]
		if obeys := s.Attempts[0].RetryAfter != model.No; obeys != (wait >= asked) {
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
		if attempts == endless || bound.Total > 0 && (total > bound.Total+waits[0] || total < bound.Total/10) {
			t.Errorf("%d attempts in %v, but the model sees a budget of %v", attempts, total, bound.Total)
		}
	default:
		t.Errorf("%d attempts, but the model cannot tell what ends them", attempts)
	}
}
