package retrymap

import (
	"fmt"
	"go/ast"
	"go/types"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/directive"
	"github.com/retryvet/retryvet/internal/ir"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/outcome"
	"github.com/retryvet/retryvet/internal/settings"
)

// Name is that of the analyzer, and stands in a directive for the gates.
const Name = directive.Map

// NewAnalyzer returns the analyzer whose result is a package's [PackagePaths], if the settings want the map.
func NewAnalyzer(s *settings.Settings) *analysis.Analyzer {
	return &analysis.Analyzer{
		Name:       Name,
		Doc:        `Gives "retryvet map" the paths of a package.`,
		Requires:   []*analysis.Analyzer{model.Analyzer},
		ResultType: reflect.TypeFor[*PackagePaths](),
		Run: model.Exclusively(func(pass *analysis.Pass) (any, error) {
			if !s.Host.WantsMap || len(pass.Files) == 0 {
				return (*PackagePaths)(nil), nil
			}
			return newPackagePaths(pass, s.Values), nil
		}),
	}
}

// PackagePaths is one package's part of a map, as plain data. Only its own code has positions in it.
type PackagePaths struct {
	Package, Dir string
	Imports      []string
	// Command reports that it is a main package, and ForTests that it imports testing.
	Command, ForTests bool

	Segments []segment
	// Entered holds, for each function or literal, all that it was seen to run.
	Entered map[string][]string
	// Quiet holds the functions that their callers take to send, though they do not, unless one of these callees does.
	Quiet map[string][]string
	// Taken holds the names of the given values that it has read.
	Taken []string
	// Skipped holds the functions that were too large to follow.
	Skipped []string

	// Funcs holds its functions and literals, but for those of the kind model.Function.
	Funcs     map[string]function
	Endpoints []model.Endpoint
	Inflows   inflows
	// Consumes holds the topics whose messages are passed to a function of any package.
	Consumes map[string][]catalog.Topic

	// Spans holds its functions, loops and calls by the keys of places.
	Spans map[string]Span
	// Silenced holds, by the same keys, those of the waivable checks that a directive covers.
	Silenced map[string][]string
}

type function struct {
	Kind    model.EntryKind
	Package string
	Answers outcome.Set `json:",omitzero"` // of a handler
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

// short returns the position without its folder and its column.
func (s Span) short() string {
	if s.File == "" {
		return ""
	}
	return fmt.Sprint(filepath.Base(s.File), ":", s.Line)
}

// A segment is the part of a path that lies in one process: a [model.Path] as plain data.
type segment struct {
	Func    string // the entry, as Entered names it
	Package string // of the entry
	Name    string
	Entry   place
	// Root is the declaration that was run to find it: the entry's own, or one that wires the entry.
	Root string

	Stages []stage
	Guards []guard
	Via    []string
	Calls  []place // the last is the operation

	Callee   string
	Protocol catalog.Protocol
	Context  model.ContextKind
	// Timeout is the client's: 0 if it is not a constant, and -1 if there is none.
	Timeout       time.Duration
	TimeoutSource model.Source `json:",omitzero"`

	Method, Host, URLPath string
	Publishes             *catalog.Topic  `json:",omitzero"`
	Consumes              []catalog.Topic `json:",omitzero"`

	Beyond string
	// Packages are those of the root's module that it runs through.
	Packages []string
}

type stage struct {
	Kind     model.StageKind
	Name     string
	Library  string // that retries, if the code only configures it
	At       place
	Bound    model.Bound
	Waits    model.Waits
	Source   model.Source `json:",omitzero"`
	Repeats  outcome.Set
	Parallel bool
}

type guard struct {
	Kind catalog.Guard
	Name string
	At   place
}

// A place is a piece of code by its key. One in another module goes by the call that leads there, if it must.
type place struct {
	Key       string
	Departure string `json:",omitzero"`
}

func key(s ir.CodeID) string { return fmt.Sprint(s.Func, "@", s.Instr) }

func wholeFunction(fn string) place { return place{Key: key(ir.CodeID{Func: fn, Instr: ir.Whole})} }

// literalPrefix begins the name of an entry point that has none of its own.
const literalPrefix = "func in "

// declaration returns the function that a literal is written in.
func declaration(fn string) string {
	fn, _, _ = strings.Cut(fn, "$")
	return fn
}

func newPackagePaths(pass *analysis.Pass, values map[string]string) *PackagePaths {
	span := func(n ast.Node) Span {
		start := pass.Fset.Position(n.Pos())
		return Span{start.Filename, start.Line, start.Column, pass.Fset.Position(n.End()).Line}
	}
	m := pass.ResultOf[model.Analyzer].(*model.Model)
	p := &PackagePaths{
		Package: pass.Pkg.Path(), Dir: filepath.Dir(span(pass.Files[0]).File), Command: pass.Pkg.Name() == "main",
		ForTests: slices.ContainsFunc(pass.Pkg.Imports(), func(p *types.Package) bool { return p.Path() == "testing" }),
		Entered:  make(map[string][]string), Quiet: make(map[string][]string), Spans: make(map[string]Span),
		Funcs: make(map[string]function), Consumes: make(map[string][]catalog.Topic), Silenced: make(map[string][]string),
	}
	for _, imported := range pass.Pkg.Imports() {
		p.Imports = append(p.Imports, imported.Path())
	}
	var funcs []*model.FuncPaths
	funcs, p.Taken = m.AllPaths(values)
	for _, fn := range funcs {
		if fn.TooLarge {
			p.Skipped = append(p.Skipped, fn.Symbol.Name)
		}
		p.addFunc(fn)
	}
	p.Endpoints, p.Inflows = m.Endpoints(pass.Files), readInflows(pass)

	var ignores []*directive.Directive
	for _, file := range pass.Files {
		ignores = append(ignores, directive.Read(pass.Fset, file)...)
	}
	for id, node := range m.CodeNodes() {
		p.Spans[key(id)] = span(node)
		if checks := silencedAt(node.Pos(), ignores); checks != nil {
			p.Silenced[key(id)] = checks
		}
		if id.Instr != ir.Whole {
			continue
		}
		if kind := m.EntryKind(node); kind.Serves() {
			p.Funcs[id.Func] = function{kind, p.Package, m.Answers(node)}
		} else if kind != model.Function {
			p.Funcs[id.Func] = function{Kind: kind, Package: p.Package}
		}
	}
	return p
}

func (p *PackagePaths) addFunc(fn *model.FuncPaths) {
	if fn.Quiet {
		p.Quiet[fn.Symbol.Name] = fn.Unless
	}
	for _, call := range fn.Calls {
		p.Entered[call[1]] = append(p.Entered[call[1]], call[0])
	}
	for handler, topics := range fn.Consumes {
		p.Consumes[handler] = append(p.Consumes[handler], topics...)
	}
	for _, path := range fn.Paths {
		p.Segments = append(p.Segments, newSegment(path, fn.Symbol))
	}
}

func newSegment(p *model.Path, root *ir.Symbol) segment {
	s := segment{
		Func: p.Entry.Func, Package: p.Entry.Package, Name: p.Entry.Holder, Root: root.Name,
		Callee: p.Operation, Protocol: p.Protocol, Context: p.Context, Timeout: p.Limit, TimeoutSource: p.LimitSource,
		Method: p.Method, Host: p.Host, URLPath: p.URLPath, Publishes: p.Publishes, Consumes: p.Consumes, Beyond: p.Beyond.Func,
	}
	departure := ir.CodeID{Func: root.Name, Instr: ir.Whole}
	for _, call := range p.Calls {
		if s.Via = append(s.Via, call.Holder); call.Module == root.Module {
			departure = call.CodeID
		}
	}
	locate := func(at model.Location) place {
		if at.Module != root.Module {
			return place{key(at.CodeID), key(departure)}
		}
		s.Packages = append(s.Packages, at.Package)
		return place{Key: key(at.CodeID)}
	}
	s.Entry = locate(p.Entry)
	locate(p.Beyond)
	for _, call := range p.Calls {
		s.Calls = append(s.Calls, locate(call))
	}
	if s.Func != declaration(s.Func) {
		s.Name = literalPrefix + s.Name
	}
	if p.Timeout == model.No {
		s.Timeout = -1
	}
	for _, stage := range p.Stages {
		s.Stages = append(s.Stages, newStage(stage, locate(stage.Location), p.Protocol))
	}
	for _, g := range p.Guards {
		s.Guards = append(s.Guards, guard{g.Kind, g.Name, locate(g.Location)})
	}
	s.Via, s.Packages = slices.Compact(s.Via), slices.Compact(slices.Sorted(slices.Values(s.Packages)))
	return s
}

func newStage(s model.Stage, at place, protocol catalog.Protocol) stage {
	name, library := s.Name, ""
	if s.Kind != model.TimeLimit && s.Name != s.Holder {
		name, library = s.Holder, s.Name
	}
	// A plain error stands for any failure of what lies behind the call.
	if protocol != catalog.HTTP && protocol != catalog.GRPC && !s.Repeats.Empty() {
		s.Repeats = outcome.Failure
	}
	return stage{s.Kind, name, library, at, s.Bound, s.Waits, s.Source, s.Repeats, s.Abreast}
}

func (s segment) call() place { return s.Calls[len(s.Calls)-1] }

// caller returns the function from which the segment enters fn, after so many earlier times.
func (s segment) caller(fn string, earlier int) string {
	for i, call := range s.Calls[1:] {
		if from := s.Calls[i].function(); call.function() == fn && from != fn {
			if earlier--; earlier < 0 {
				return from
			}
		}
	}
	return ""
}

func (s segment) retried() bool {
	return slices.ContainsFunc(s.Stages, func(s stage) bool { return s.Kind.Retries() })
}

// function returns the declaration that holds the place.
func (p place) function() string { return declaration(p.Key[:strings.LastIndex(p.Key, "@")]) }
