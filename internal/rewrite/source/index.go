package source

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"sort"
	"strings"
	"sync"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/directive"
)

// Analyzer must be required by a pass that calls [Open]. Its result lets all the
// fixes of a package share one walk of it, made when the first needs it, so
// that a fix costs no more in a large file than in a small one.
var Analyzer = &analysis.Analyzer{
	Name:       "retrysource",
	Doc:        "index the source that fixes edit",
	Run:        func(*analysis.Pass) (any, error) { return new(index), nil },
	ResultType: reflect.TypeFor[*index](),
}

type index struct {
	once  sync.Once
	files []func() *File // as in the pass, less their Pass; nil if not editable
	// These are in order of position.
	uses   map[types.Object][]*ast.Ident
	writes map[*types.Var][]ast.Node
	names  map[string]int // how many identifiers have each
	// unbuilt holds the top-level names of the tests and other platforms' files that are not in the pass.
	unbuilt map[string]bool
	// tested holds the names that the package's tests of retries use.
	tested map[string]bool
	funcs  map[token.Pos]*ast.FuncDecl // by the position of their names
	shared sync.Map                    // see [Shared]
}

func indexOf(pass *analysis.Pass) *index {
	x := pass.ResultOf[Analyzer].(*index)
	x.once.Do(func() { x.build(pass) })
	return x
}

func (x *index) build(pass *analysis.Pass) {
	x.uses, x.writes, x.names = make(map[types.Object][]*ast.Ident), make(map[*types.Var][]ast.Node), make(map[string]int)
	x.funcs = make(map[token.Pos]*ast.FuncDecl)
	x.tested = make(map[string]bool)
	typed := &File{Info: pass.TypesInfo}
	for _, file := range pass.Files {
		x.addTests(file)
		x.files = append(x.files, sync.OnceValue(func() *File { return read(pass, file, x) }))
		for n := range ast.Preorder(file) {
			if id, ok := n.(*ast.Ident); ok {
				x.names[id.Name]++
				if obj := pass.TypesInfo.Uses[id]; obj != nil {
					x.uses[obj] = append(x.uses[obj], id)
				}
			}
			if fn, ok := n.(*ast.FuncDecl); ok && fn.Body != nil {
				x.funcs[fn.Name.Pos()] = fn
			}
			for _, v := range typed.Assigned(n) {
				x.writes[v] = append(x.writes[v], n)
			}
		}
	}
	x.unbuilt = make(map[string]bool)
	for _, name := range pass.IgnoredFiles {
		x.addUnbuilt(pass, name)
	}
	// A host may have parsed the files in any order.
	for _, ids := range x.uses {
		slices.SortStableFunc(ids, byPosition)
	}
	for v, nodes := range x.writes {
		slices.SortStableFunc(nodes, byPosition)
		x.writes[v] = slices.Compact(nodes)
	}
}

func (x *index) addUnbuilt(pass *analysis.Pass, name string) {
	text, _ := pass.ReadFile(name) // one that cannot be read cannot be built either
	// What does not parse, such as assembly, declares nothing.
	file, _ := parser.ParseFile(token.NewFileSet(), name, append([]byte{}, text...), parser.SkipObjectResolution)
	for n := range ast.Preorder(file) {
		if id, ok := n.(*ast.Ident); ok {
			x.names[id.Name]++
		}
	}
	if x.addTests(file); file.Name.Name != pass.Pkg.Name() {
		return
	}
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.File, *ast.GenDecl:
			return true
		case *ast.FuncDecl:
			x.unbuilt[n.Name.Name] = x.unbuilt[n.Name.Name] || n.Recv == nil
		case *ast.TypeSpec:
			x.unbuilt[n.Name.Name] = true
		case *ast.ValueSpec:
			for _, id := range n.Names {
				x.unbuilt[id.Name] = true
			}
		}
		return false
	})
}

func (x *index) addTests(file *ast.File) {
	for _, decl := range file.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok && strings.HasPrefix(fn.Name.Name, "Test") && catalog.NamesRetry(fn.Name.Name) {
			for n := range ast.Preorder(fn) {
				if id, ok := n.(*ast.Ident); ok {
					x.tested[id.Name] = true
				}
			}
		}
	}
}

// RetryTestsUse reports whether a test that is named for retrying uses a name.
func RetryTestsUse(pass *analysis.Pass, name string) bool { return indexOf(pass).tested[name] }

func byPosition[N ast.Node](a, b N) int { return int(a.Pos() - b.Pos()) }

func read(pass *analysis.Pass, syntax *ast.File, x *index) *File {
	file := pass.Fset.File(syntax.FileStart)
	content, err := pass.ReadFile(file.Name())
	if err != nil || len(content) != file.Size() || ast.IsGenerated(syntax) {
		return nil
	}
	cursors := make(map[ast.Node]inspector.Cursor)
	for cur := range inspector.New([]*ast.File{syntax}).Root().Preorder() {
		cursors[cur.Node()] = cur
	}
	scopes := slices.SortedFunc(pass.TypesInfo.Scopes[syntax].Children(), func(a, b *types.Scope) int { return int(a.Pos() - b.Pos()) })
	var comments []*ast.Comment
	for _, group := range syntax.Comments {
		comments = append(comments, group.List...)
	}
	f := &File{
		Info: pass.TypesInfo, Syntax: syntax, cursors: cursors, scopes: scopes, comments: comments,
		token: file, content: content, crlf: bytes.Contains(content, []byte("\r\n")), index: x,
		directives: directive.Read(pass.Fset, syntax), alwaysBuilt: AlwaysBuilt(pass.Fset, syntax),
		lasting: lastingImports(pass.TypesInfo, syntax), taken: make(map[ast.Decl]func() map[string]bool),
	}
	for _, decl := range syntax.Decls {
		f.taken[decl] = sync.OnceValue(func() map[string]bool { return f.namesIn(decl) })
	}
	return f
}

// inside returns a copy of those of the sorted nodes that lie in root.
func inside[N ast.Node](root analysis.Range, nodes []N) (found []N) {
	from := sort.Search(len(nodes), func(i int) bool { return nodes[i].Pos() >= root.Pos() })
	for _, n := range nodes[from:] {
		if n.Pos() >= root.End() {
			break
		}
		if n.End() <= root.End() {
			found = append(found, n)
		}
	}
	return found
}

// Shared returns the one T of a package, which the first fix to need it computes for all.
func Shared[T any](pass *analysis.Pass, compute func() T) T {
	once, _ := indexOf(pass).shared.LoadOrStore(reflect.TypeFor[T](), sync.OnceValue(compute))
	return once.(func() T)()
}
