package guard

import (
	"fmt"
	"go/ast"
	"go/types"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/reason"
	"github.com/retryvet/retryvet/internal/rewrite/change"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// library returns a breaker that a file can import with no new module, or nil. One that the package imports comes first.
func (f Fixer) library(file *source.File) *catalog.BreakerRecipe {
	usable := slices.DeleteFunc(slices.Clone(catalog.BreakerRecipes), func(b catalog.BreakerRecipe) bool { return b.Generic && !file.AtLeast("go1.18") })
	for _, pkg := range f.Pass.Pkg.Imports() {
		// Older versions of failsafe-go have other names.
		i := slices.IndexFunc(usable, func(b catalog.BreakerRecipe) bool { return b.Path == pkg.Path() })
		if i >= 0 && (usable[i].Module != "" || pkg.Scope().Lookup("NewBuilder") != nil) {
			return &usable[i]
		}
	}
	required := f.Settings.Host.Env.ModuleOf(f.Pass).Requires
	if i := slices.IndexFunc(usable, func(b catalog.BreakerRecipe) bool { return slices.Contains(required, b.Module) }); i >= 0 {
		return &usable[i]
	}
	return nil
}

// Breaker sends a call through a breaker, which it shares with those of the others that call the same.
func (f Fixer) Breaker(call *ast.CallExpr, others []*ast.CallExpr) (*change.Fix, *reason.Reason) {
	unfit := reason.New(reason.NoPlace, call, "the call cannot be wrapped in a function that returns its error")
	file, name := source.Open(f.Pass, call), f.dependency(call)
	if name == "" {
		return nil, unfit
	}
	switch file.Parent(call).(type) {
	case *ast.GoStmt, *ast.DeferStmt:
		return nil, unfit
	}
	lib, results := f.library(file), source.Results(file.Info, call)
	if lib == nil {
		return nil, reason.New(reason.NoTarget, call, "no circuit breaker library is in use, and a fix adds no module")
	}
	sharers := slices.DeleteFunc(slices.Clone(others), func(other *ast.CallExpr) bool { return f.dependency(other) != name })
	if len(results) == 0 || !source.Is(results[len(results)-1], "error") || !types.Identical(file.Info.TypeOf(sharers[0]), file.Info.TypeOf(call)) {
		return nil, unfit
	}

	patch, guard, variable := file.Patch(), "guard"+title(name), name+"Breaker"
	if fn, ok := f.Pass.Pkg.Scope().Lookup(guard).(*types.Func); !ok || !guards(fn, file.Info.TypeOf(call)) || !file.Visible(call.Pos(), fn) {
		// Each fix must compile alone, so one in another file waits until the first has been applied.
		if file.FreshInPackage(guard) != guard || file.FreshInPackage(variable) != variable || !file.Holds(sharers[0]) {
			return nil, reason.New(reason.NoPlace, call, "the breaker cannot be declared in this file")
		}
		declare(patch, sharers[0], spell(lib, patch.At(file.Syntax.Name.End()), name, variable, guard, results))
	}
	patch.Wrap(call, guard+"(func()"+patch.At(call.Pos()).Results(results)+" {\n\treturn ", "\n})")
	return finish(patch, call, "Call through a shared circuit breaker", "check that only failures of the dependency come back as errors")
}

// declare puts declarations below the one that holds first.
func declare(patch *source.Patch, first ast.Node, code string) {
	end := patch.Decl(first).End()
	// Drivers repeat a shared insertion if another lies at the same place, but never a replacement.
	last := source.Span(end-1, patch.LineEnd(end))
	patch.Replace(last, patch.Text(last)+"\n\n"+source.Format(code))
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
		if decl, ok := file.Decl(call).(*ast.FuncDecl); ok {
			name = decl.Name.Name + title(source.CalleeName(call).Name)
		}
	}
	return source.Unexported(name)
}

// spell returns the declarations of the breaker, and of the function that runs a call through it.
func spell(b *catalog.BreakerRecipe, at source.Scope, name, variable, guard string, results []types.Type) string {
	names := []string{"err"}
	for i := len(results) - 2; i >= 0; i-- {
		names = slices.Insert(names, 0, "result"+strings.TrimPrefix(strconv.Itoa(i+1), "1"))
	}
	list, named := strings.Join(names, ", "), make([]string, len(results))
	for i, t := range results {
		named[i] = names[i] + " " + at.Type(t)
	}
	words := map[string]string{"name": strconv.Quote(name), "breaker": variable, "stmt": list + " = call()", "any": "any"}
	if !at.AtLeast("go1.18") {
		words["any"] = "interface{}"
	}
	expand := func(word string) string {
		if ast.IsExported(word) {
			word = b.Path + "." + word
		} else if words[word] != "" {
			return words[word]
		}
		return at.Ref(word)
	}
	return fmt.Sprintf("// %[1]s opens when calls keep failing, so that a dependency which is down can recover.\nvar %[1]s = %s\n\n"+
		"// %s makes a call, or fails at once while %[1]s is open.\nfunc %[3]s(call func()%s) (%s) {\n%s\nreturn %s\n}",
		variable, os.Expand(b.Make, expand), guard, at.Results(results), strings.Join(named, ", "), os.Expand(b.Run, expand), list)
}
