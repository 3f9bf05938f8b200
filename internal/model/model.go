// Package model describes the outbound calls and the retries of a package.
// It is the only pass with facts; the rules are questions to its result.
package model

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"sort"
	"sync"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/flow"
	"github.com/retryvet/retryvet/internal/ir"
)

// Analyzer yields a [*Model].
var Analyzer = &analysis.Analyzer{
	Name:       "retrymodel",
	Doc:        "describe outbound calls and retries",
	Run:        run,
	FactTypes:  []analysis.Fact{new(Summary)},
	ResultType: reflect.TypeFor[*Model](),
}

// A Model describes one package. It does its work when it is first asked, so
// that a dependency costs only its summary.
type Model struct {
	pkg  *ir.Package // nil if the catalog describes the package
	info *types.Info

	turn            sync.Mutex // see [Exclusively]
	once            sync.Once
	program         *flow.Program
	functions       []function
	listed          *directory
	classifications map[injectionKey]*classification
	// endsOnSuccess holds the calls whose success ends their cycle. That is plain from
	// outside, but easily lost among all that a call does with its reply.
	endsOnSuccess map[retriedCall]bool
	paths         map[*ir.Symbol]*FuncPaths
	sites         []*Site
	calls         []*Call
	marked        *marked // nil until a fix asks what reaches a statement
	unwired       []Incomplete
	wired         []*Wired
	incomplete    []Incomplete
}

// A function is one that may reach an operation.
type function struct {
	ir.Root
	cached bool              // its findings are in the cache
	full   *flow.Exploration // that follows every call, once asked for
}

func (m *Model) thorough(fn *function) *flow.Exploration {
	if fn.full == nil {
		fn.full = m.program.Explore(fn.Root, flow.Everywhere)
	}
	return fn.full
}

func run(pass *analysis.Pass) (any, error) {
	m := &Model{info: pass.TypesInfo}
	module := cmp.Or(pass.Module, new(analysis.Module))
	dependency := module.Version != ""
	if path := pass.Pkg.Path(); catalog.Standard(path) && (module.Path == "" || module.Path == "std") || dependency && catalog.Find(path) != nil {
		return m, nil
	}
	imports, err := importSummaries(pass)
	if err != nil {
		return nil, err
	}
	m.pkg = ir.NewPackage(pass.Fset, pass.Pkg, pass.TypesInfo, pass.Files, module.Path, imports)
	// A module that is replaced by a folder is being worked on, whatever version is required of it.
	inFolder := module.Replace != nil && module.Replace.Version == ""
	released := dependency && !inFolder
	if released {
		m.deriveRetriers()
	}
	return m, exportSummary(pass, m.pkg.Export(released))
}

// Exclusively wraps the Run function of an analyzer that asks the model. Analyzers run
// side by side, and a model works much out only when it is asked, so they take turns.
func Exclusively(run func(*analysis.Pass) (any, error)) func(*analysis.Pass) (any, error) {
	return func(pass *analysis.Pass) (any, error) {
		m := pass.ResultOf[Analyzer].(*Model)
		m.turn.Lock()
		defer m.turn.Unlock()
		return run(pass)
	}
}

// Sites returns the package's retries and supervisors, in source order.
func (m *Model) Sites() []*Site {
	m.once.Do(m.build)
	return m.sites
}

// SitesIn returns the sites that begin within n.
func (m *Model) SitesIn(n ast.Node) []*Site {
	sites := m.Sites()
	from := func(pos token.Pos) int {
		return sort.Search(len(sites), func(i int) bool { return sites[i].Node.Pos() >= pos })
	}
	return sites[from(n.Pos()):from(n.End())]
}

// Calls returns the outbound calls whose timeouts are judged in the package.
func (m *Model) Calls() []*Call {
	m.once.Do(m.build)
	return m.calls
}

// Skipped returns the declarations that were too large to analyse.
func (m *Model) Skipped() []ast.Node {
	var nodes []ast.Node
	for _, i := range m.Incomplete() {
		nodes = append(nodes, i.Node)
	}
	return nodes
}

func (m *Model) build() {
	if m.pkg == nil {
		return
	}
	m.examineAll()
	m.consultCallers()
	m.dropSwitchedOff()
	m.wire()
}

// examineAll finds what each function answers for by itself, unless that has been done.
func (m *Model) examineAll() {
	if m.program != nil {
		return
	}
	m.program, m.classifications, m.endsOnSuccess = flow.NewProgram(m.pkg), make(map[injectionKey]*classification), make(map[retriedCall]bool)
	for _, root := range m.pkg.Roots() {
		m.functions = append(m.functions, function{Root: root})
	}
	for i := range m.functions {
		if fn := &m.functions[i]; fn.Reaches(ir.Sends | ir.Configures | ir.SeesFailure | ir.Requeues | ir.Listens) {
			m.add(fn)
		}
	}
	slices.SortStableFunc(m.sites, func(a, b *Site) int { return cmp.Compare(a.Node.Pos(), b.Node.Pos()) })
}
