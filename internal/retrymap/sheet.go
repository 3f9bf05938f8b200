package retrymap

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"
	"time"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/ir"
	"github.com/retryvet/retryvet/internal/model"
)

// Name is that of the analyzer.
const Name = "retrymap"

// NewAnalyzer returns the analyzer that, while *wanted is true, reports each package's [Sheet] in JSON.
func NewAnalyzer(wanted *bool) *analysis.Analyzer {
	return &analysis.Analyzer{
		Name:     Name,
		Doc:      `Gives "retryvet map" the paths of a package.`,
		Requires: []*analysis.Analyzer{model.Analyzer},
		Run: func(pass *analysis.Pass) (any, error) {
			if !*wanted || len(pass.Files) == 0 {
				return nil, nil
			}
			data, err := json.Marshal(newSheet(pass))
			pass.Reportf(pass.Files[0].Package, "%s", data)
			return nil, err
		},
	}
}

// A Sheet is one package's part of a map. Only its own code has positions in it.
type Sheet struct {
	Package string
	// ForTests reports that the package imports testing.
	ForTests bool
	Routes   []route
	// Entered holds, for each function or literal, all that it was seen to run.
	Entered map[string][]string
	// Spans holds the package's functions, loops and calls, by the keys of places.
	Spans map[string]Span
	// Quiet holds the functions that their callers take to send, though they do not, unless one of these callees does.
	Quiet map[string][]string
	// Skipped holds the functions that were too large to follow.
	Skipped []Span
}

// A Span is where a piece of code lies.
type Span struct {
	File                  string
	Line, Column, EndLine int
}

func (s Span) String() string {
	if s.File == "" {
		return ""
	}
	return fmt.Sprintf("%s:%d:%d", s.File, s.Line, s.Column)
}

// line returns the position without its column.
func (s Span) line() string { return strings.TrimSuffix(s.String(), fmt.Sprint(":", s.Column)) }

// A route is a [model.Path] as plain data.
type route struct {
	Func     string // the entry, as Entered names it
	Entry    place
	Name     string
	Kind     model.EntryKind
	Stages   []stage
	Guards   []guard
	Via      []string
	Call     place
	Callee   string
	Protocol catalog.Protocol
	Method   string
	Context  model.ContextKind
	// Timeout is the client's: 0 if it is not a constant, and -1 if there is none.
	Timeout time.Duration
	Beyond  string
	// Packages are those of the entry's module that it runs through.
	Packages []string
}

type stage struct {
	Kind     model.StageKind
	Name     string
	Library  string // that retries, if the code only configures it
	At       place
	Bound    model.Bound
	Waits    model.Waits
	Idle     bool
	Parallel bool
}

type guard struct {
	Kind catalog.Guard
	Name string
	At   place
}

// A place is a piece of code by its key. One in another module goes by the call that leads there, if it must.
type place struct{ Key, Departure string }

func key(s ir.CodeID) string { return fmt.Sprint(s.Func, "@", s.Instr) }

func newSheet(pass *analysis.Pass) Sheet {
	span := func(n ast.Node) Span {
		start := pass.Fset.Position(n.Pos())
		return Span{start.Filename, start.Line, start.Column, pass.Fset.Position(n.End()).Line}
	}
	s := Sheet{Package: pass.Pkg.Path(), Entered: make(map[string][]string), Quiet: make(map[string][]string), Spans: make(map[string]Span)}
	s.ForTests = slices.ContainsFunc(pass.Pkg.Imports(), func(p *types.Package) bool { return p.Path() == "testing" })
	m := pass.ResultOf[model.Analyzer].(*model.Model)
	for spot, node := range m.CodeNodes() {
		s.Spans[key(spot)] = span(node)
	}
	for _, chart := range m.Charts() {
		if chart.TooLarge {
			s.Skipped = append(s.Skipped, span(chart.Node))
		}
		if chart.Quiet {
			s.Quiet[chart.Symbol.Name] = chart.Unless
		}
		for _, call := range chart.Calls {
			s.Entered[call[1]] = append(s.Entered[call[1]], call[0])
		}
		for _, p := range chart.Paths {
			s.Routes = append(s.Routes, newRoute(p))
		}
	}
	return s
}

func newRoute(p *model.Path) route {
	var departure ir.CodeID
	var via, packages []string
	for _, call := range p.Calls {
		if via = append(via, call.Holder); call.Module == p.Entry.Module {
			departure, packages = call.CodeID, append(packages, call.Package)
		}
	}
	if p.Beyond.Func != "" {
		packages = append(packages, p.Beyond.Package)
	}
	locate := func(at model.Location) place {
		if at.Module == p.Entry.Module {
			packages = append(packages, at.Package)
			return place{Key: key(at.CodeID)}
		}
		return place{key(at.CodeID), key(departure)}
	}
	r := route{
		Func: p.Entry.Func, Entry: locate(p.Entry), Name: p.Entry.Holder, Kind: p.Kind, Via: slices.Compact(via),
		Call: locate(p.Calls[len(p.Calls)-1]), Callee: p.Operation, Protocol: p.Protocol, Method: p.Method,
		Context: p.Context, Timeout: p.Limit, Beyond: p.Beyond.Func,
	}
	if strings.Contains(r.Func, "$") {
		r.Name = "func in " + r.Name
	}
	if p.Timeout == model.No {
		r.Timeout = -1
	}
	for _, s := range p.Stages {
		name, library := s.Name, ""
		if s.Kind != model.TimeLimit && s.Name != s.Holder {
			name, library = s.Holder, s.Name
		}
		r.Stages = append(r.Stages, stage{s.Kind, name, library, locate(s.Location), s.Bound, s.Waits, s.Idle, s.Abreast})
	}
	for _, g := range p.Guards {
		r.Guards = append(r.Guards, guard{g.Kind, g.Name, locate(g.Location)})
	}
	r.Packages = slices.Compact(slices.Sorted(slices.Values(packages)))
	return r
}

func (r route) retried() bool {
	return slices.ContainsFunc(r.Stages, func(s stage) bool { return s.Kind == model.Retry })
}
