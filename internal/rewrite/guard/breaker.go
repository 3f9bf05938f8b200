package guard

import (
	"fmt"
	"go/ast"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/folder"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// A breaker is a library's circuit breaker. Each opens on the sixth failure,
// and lets a call through again after a minute.
type breaker struct {
	path string
	// module is the requirement that is enough to import it; "" if it needs others too.
	module  string
	generic bool
	make    func(at source.Scope, name string) string
	// run spells the statement that passes another, which sets err, through the breaker.
	run func(at source.Scope, breaker, stmt string) string
}

const (
	gobreaker  = "github.com/sony/gobreaker"
	resiliency = "github.com/eapache/go-resiliency"
	failsafe   = "github.com/failsafe-go/failsafe-go"
)

var breakers = []breaker{
	{gobreaker + "/v2", gobreaker + "/v2", true, func(at source.Scope, name string) string {
		return at.Ref(gobreaker+"/v2.NewCircuitBreaker") + "[any](" + at.Ref(gobreaker+"/v2.Settings") + "{Name: " + strconv.Quote(name) + "})"
	}, execute},
	{gobreaker, gobreaker, false, func(at source.Scope, name string) string {
		return at.Call(gobreaker+".NewCircuitBreaker", at.Ref(gobreaker+".Settings")+"{Name: "+strconv.Quote(name)+"}")
	}, execute},
	{resiliency + "/breaker", resiliency, false, func(at source.Scope, _ string) string {
		return at.Call(resiliency+"/breaker.New", "6", "1", at.Ref("time.Minute"))
	}, run},
	{failsafe + "/circuitbreaker", "", true, func(at source.Scope, _ string) string {
		return at.Ref(failsafe+"/circuitbreaker.NewBuilder") + "[any]().WithFailureThreshold(6).WithDelay(" + at.Ref("time.Minute") + ").Build()"
	}, func(at source.Scope, breaker, stmt string) string {
		return run(at, at.Ref(failsafe+".With")+"[any]("+breaker+")", stmt)
	}},
}

func execute(at source.Scope, breaker, stmt string) string {
	anything := "any"
	if !at.AtLeast("go1.18") {
		anything = "interface{}"
	}
	return "_, err = " + breaker + ".Execute(func() (" + anything + ", error) {\n" + stmt + "\nreturn nil, err\n})"
}

func run(_ source.Scope, breaker, stmt string) string {
	return "err = " + breaker + ".Run(func() error {\n" + stmt + "\nreturn err\n})"
}

// library returns a breaker that a file can import with no new module, or nil. One that the package imports comes first.
func (f Fixer) library(file *source.File) *breaker {
	usable := slices.DeleteFunc(slices.Clone(breakers), func(b breaker) bool { return b.generic && !file.AtLeast("go1.18") })
	for _, pkg := range f.Pass.Pkg.Imports() {
		// Older versions of failsafe-go have other names.
		i := slices.IndexFunc(usable, func(b breaker) bool { return b.path == pkg.Path() })
		if i >= 0 && (usable[i].module != "" || pkg.Scope().Lookup("NewBuilder") != nil) {
			return &usable[i]
		}
	}
	required := requirements(filepath.Dir(f.Pass.Fset.File(file.Syntax.Pos()).Name()))
	if i := slices.IndexFunc(usable, func(b breaker) bool { return slices.Contains(required, b.module) }); i >= 0 {
		return &usable[i]
	}
	return nil
}

// requirements returns the modules that the one around dir requires itself. A vendored one may lack any package of them.
func requirements(dir string) (modules []string) {
	name := folder.Nearest(dir, "go.mod")
	text, err := os.ReadFile(name)
	if _, unvendored := os.Stat(filepath.Join(filepath.Dir(name), "vendor")); err != nil || unvendored == nil {
		return nil
	}
	file, err := modfile.ParseLax(name, text, nil)
	if err != nil {
		return nil
	}
	for _, r := range file.Require {
		if !r.Indirect {
			modules = append(modules, r.Mod.Path)
		}
	}
	return modules
}

// Breaker sends a call through a breaker, which it shares with those of the others that call the same.
func (f Fixer) Breaker(call *ast.CallExpr, others []*ast.CallExpr) []analysis.TextEdit {
	file := source.Open(f.Pass, call)
	if f.dependency(call) == "" {
		return nil
	}
	lib, results := f.library(file), source.Results(file.Info, call)
	switch file.Parent(call).(type) {
	case *ast.GoStmt, *ast.DeferStmt:
		return nil
	}
	if lib == nil || len(results) == 0 || !source.Is(results[len(results)-1], "error") {
		return nil
	}
	sharers := slices.DeleteFunc(slices.Clone(others), func(other *ast.CallExpr) bool { return f.dependency(other) != f.dependency(call) })
	if !types.Identical(file.Info.TypeOf(sharers[0]), file.Info.TypeOf(call)) {
		return nil
	}

	patch, name := file.Patch(), f.dependency(call)
	guard, variable := "guard"+title(name), name+"Breaker"
	if fn, ok := f.Pass.Pkg.Scope().Lookup(guard).(*types.Func); !ok || !guards(fn, file.Info.TypeOf(call)) || !file.Visible(call.Pos(), fn) {
		if file.FreshInPackage(guard) != guard || file.FreshInPackage(variable) != variable {
			return nil
		}
		declare(patch, sharers[0], len(sharers) > 1, func(at source.Scope) string { return lib.spell(at, name, variable, guard, results) })
	}
	patch.Insert(call.Pos(), guard+"(func() "+resultList(patch.At(call.Pos()), results, nil)+" {\n\treturn ")
	patch.Insert(call.End(), "\n})")
	return patch.Edits()
}

// guards reports whether fn is one that an earlier fix wrote for calls with some results.
func guards(fn *types.Func, results types.Type) bool {
	params, own := fn.Signature().Params(), types.Type(fn.Signature().Results())
	if fn.Signature().Results().Len() == 1 {
		own = fn.Signature().Results().At(0).Type()
	}
	return params.Len() == 1 && types.Identical(own, results) &&
		types.Identical(params.At(0).Type(), types.NewSignatureType(nil, nil, nil, nil, fn.Signature().Results(), false))
}

// dependency names what a call reaches: "storeGet" for s.store.Get. A call that
// could reach any host is named after its function. It returns "" if there is no name.
func (f Fixer) dependency(call *ast.CallExpr) string {
	file := source.Open(f.Pass, call)
	if file == nil || source.CalleeName(call) == nil {
		return ""
	}
	name := source.CalleeName(call).Name
	if method, ok := call.Fun.(*ast.SelectorExpr); ok && isName(method.X) {
		words := strings.Split(file.Text(method.X), ".")
		if owner := words[len(words)-1]; len(owner) > 2 {
			name = owner + title(name)
		}
	}
	if slices.ContainsFunc(source.Results(file.Info, call), source.IsResponse) {
		for n := range file.Enclosing(call) {
			if decl, ok := n.(*ast.FuncDecl); ok {
				name = decl.Name.Name + title(source.CalleeName(call).Name)
			}
		}
	}
	return source.Unexported(name)
}

// spell returns the declarations of the breaker, and of the function that runs a call through it.
func (b *breaker) spell(at source.Scope, name, variable, guard string, results []types.Type) string {
	names := []string{"err"}
	for i := len(results) - 2; i >= 0; i-- {
		names = slices.Insert(names, 0, "result"+strings.TrimPrefix(strconv.Itoa(i+1), "1"))
	}
	list := strings.Join(names, ", ")
	return fmt.Sprintf("// %[1]s opens when calls keep failing, so that a dependency which is down can recover.\nvar %[1]s = %s\n\n"+
		"// %s makes a call, or fails at once while %[1]s is open.\nfunc %[3]s(call func() %s) %s {\n%s\nreturn %s\n}",
		variable, b.make(at, name), guard, resultList(at, results, nil), resultList(at, results, names), b.run(at, variable, list+" = call()"), list)
}

func resultList(at source.Scope, results []types.Type, names []string) string {
	var list []string
	for i, t := range results {
		if list = append(list, at.Type(t)); names != nil {
			list[i] = names[i] + " " + list[i]
		}
	}
	if len(list) == 1 && names == nil {
		return list[0]
	}
	return "(" + strings.Join(list, ", ") + ")"
}
