package helper

import (
	"go/ast"
	"go/types"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/outcome"
	"github.com/retryvet/retryvet/internal/rewrite/source"
	"github.com/retryvet/retryvet/internal/settings"
)

// Targets returns the team's retry helpers that the package of a pass may call, best first: the one that
// the settings name, those that the package declares or calls already, and those that the command found.
func Targets(pass *analysis.Pass, s settings.Settings) []settings.Target {
	targets := slices.Clone(source.Shared(pass, func() []settings.Target { return inSight(pass, s) }))
	module, own := s.Host.Env.ModuleOf(pass), pass.Pkg.Path()
	for _, t := range s.Host.Env.Targets {
		barred, reachable := module.Barred[t.Package()]
		known := slices.ContainsFunc(targets, func(u settings.Target) bool { return u.Func == t.Func })
		if reachable && !known && !slices.Contains(barred, own) && mayImport(own, t.Package()) {
			targets = append(targets, t)
		}
	}
	if i := slices.IndexFunc(targets, func(t settings.Target) bool { return t.Func == s.RetryHelper }); i > 0 {
		targets = slices.Concat(targets[i:i+1], targets[:i], targets[i+1:])
	}
	return targets
}

// Exported returns the targets that the package of a pass offers to others.
func Exported(pass *analysis.Pass, s settings.Settings) []settings.Target {
	// A fix names an import only if the path shows that it must.
	name := source.ImportName(pass.Pkg.Path())
	misleading := name == path.Base(pass.Pkg.Path()) && name != pass.Pkg.Name()
	return slices.DeleteFunc(inSight(pass, s), func(t settings.Target) bool {
		return misleading || t.Package() != pass.Pkg.Path() || !ast.IsExported(strings.TrimPrefix(t.Func, t.Package()+"."))
	})
}

// mayImport applies the go command's rule for internal packages.
func mayImport(importer, imported string) bool {
	i := strings.LastIndex(imported+"/", "/internal/")
	return i < 0 || strings.HasPrefix(importer+"/", imported[:i+1])
}

// inSight returns the targets that one pass shows. The one in the settings is taken on trust.
func inSight(pass *analysis.Pass, s settings.Settings) (targets []settings.Target) {
	add := func(obj types.Object) {
		if t, ok := describe(obj); ok && !slices.ContainsFunc(targets, func(u settings.Target) bool { return u.Func == t.Func }) {
			targets = append(targets, t)
		}
	}
	for _, pkg := range append([]*types.Package{pass.Pkg}, pass.Pkg.Imports()...) {
		if name, ok := strings.CutPrefix(s.RetryHelper, pkg.Path()+"."); ok {
			add(pkg.Scope().Lookup(name))
		}
	}
	m := pass.ResultOf[model.Analyzer].(*model.Model)
	for _, file := range pass.Files {
		if !source.AlwaysBuilt(pass.Fset, file) {
			continue
		}
		for _, decl := range file.Decls {
			fn, ok := decl.(*ast.FuncDecl)
			if !ok {
				continue
			}
			sites := m.SitesIn(fn)
			if len(sites) == 1 && sites[0].OwnsSchedule && isSound(sites[0]) && repeatsParameter(sites[0]) {
				add(pass.TypesInfo.Defs[fn.Name])
			}
			for _, site := range sites {
				if call, ok := site.Node.(*ast.CallExpr); ok && site.Form == model.Helper && site.Written == nil && isSound(site) {
					add(typeutil.Callee(pass.TypesInfo, call))
				}
			}
		}
	}
	return targets
}

// isSound reports whether a retry repeats any error, for a limited time, with a jittered wait that has a ceiling.
func isSound(s *model.Site) bool {
	repeatsAny := len(s.Attempts) > 0 && s.Attempts[0].MayRepeat.Meets(outcome.Error)
	paced := s.Delay.Immediate.Empty() && s.Delay.Jitter == model.Yes && !s.NoCeiling()
	return !s.Supervisor && repeatsAny && s.Bound.Limit >= model.Budgeted && paced
}

// repeatsParameter reports whether the retry only calls a function that it is given, and is seen to repeat its errors.
func repeatsParameter(s *model.Site) bool {
	return len(s.Attempts) == 1 && s.Attempts[0].Protocol == catalog.Opaque && s.Attempts[0].Repeats.Meets(outcome.Error)
}

// describe says how to call a function, if each of its parameters has a plain meaning.
func describe(obj types.Object) (t settings.Target, ok bool) {
	fn, isFunc := obj.(*types.Func)
	if !isFunc || fn.Signature().Recv() != nil || fn.Signature().TypeParams() != nil || !returnsError(fn.Signature()) {
		return t, false
	}
	params := slices.Collect(fn.Signature().Params().Variables())
	if fn.Signature().Variadic() {
		params = params[:len(params)-1] // options
	}
	t.Func = fn.Pkg().Path() + "." + fn.Name()
	operations := 0
	for _, param := range params {
		arg, ok := argument(param)
		if !ok || slices.Contains(t.Args, arg) {
			return t, false
		}
		if t.Args = append(t.Args, arg); arg.Kind == settings.OperationArg || arg.Kind == settings.ContextOperationArg {
			operations++
		}
	}
	t.Permanent = Mark(fn.Pkg(), !fn.Exported())
	return t, operations == 1
}

// Mark returns the function with which a package's retries are told that an error is final, or "".
func Mark(pkg *types.Package, unexportedToo bool) string {
	for _, name := range pkg.Scope().Names() {
		mark, ok := pkg.Scope().Lookup(name).(*types.Func)
		if !ok || !mark.Exported() && !unexportedToo || !catalog.MarksPermanent(name) {
			continue
		}
		if results := mark.Signature().Results(); takesOnly(mark.Signature(), "error") && results.Len() == 1 && source.IsError(results.At(0).Type()) {
			return pkg.Path() + "." + name
		}
	}
	return ""
}

func argument(param *types.Var) (_ settings.Arg, ok bool) {
	operation, _ := param.Type().Underlying().(*types.Signature)
	switch t := param.Type(); {
	case operation != nil && operation.Params().Len() == 0:
		return settings.Arg{Kind: settings.OperationArg}, returnsError(operation)
	case operation != nil:
		return settings.Arg{Kind: settings.ContextOperationArg}, returnsError(operation) && takesOnly(operation, "context.Context")
	case source.Is(t, "context.Context"):
		return settings.Arg{Kind: settings.ContextArg}, true
	case source.Is(t, "int"), source.Is(t, "uint"):
		return settings.Arg{Kind: settings.AttemptsArg}, catalog.CountsAttempts(param.Name())
	case source.Is(t, "time.Duration"):
		return settings.Arg{Kind: settings.DelayArg}, catalog.IsFirstDelay(param.Name())
	case source.Is(t, "string"):
		return settings.Arg{Kind: settings.LabelArg}, catalog.IsLabel(param.Name())
	}
	for _, name := range param.Pkg().Scope().Names() {
		preset, ok := param.Pkg().Scope().Lookup(name).(*types.Var)
		if ok && preset.Exported() && catalog.IsDefault(name) && types.Identical(preset.Type(), param.Type()) {
			return settings.Arg{Kind: settings.PresetArg, Name: param.Pkg().Path() + "." + name}, true
		}
	}
	return settings.Arg{}, false
}

func returnsError(s *types.Signature) bool {
	return s.Results().Len() == 1 && source.Is(s.Results().At(0).Type(), "error")
}

func takesOnly(s *types.Signature, name string) bool {
	return s.Params().Len() == 1 && source.Is(s.Params().At(0).Type(), name)
}

var exportedHeader = regexp.MustCompile(`(?m)^func \p{Lu}\w*\((.*\berror\)? \{|\s*$)`)

// MayHoldTarget spares the command from parsing most files.
func MayHoldTarget(text []byte) bool { return exportedHeader.Match(text) }

// MayBeTarget reports whether a declaration has the syntax of an exported target.
func MayBeTarget(decl ast.Decl) bool {
	fn, ok := decl.(*ast.FuncDecl)
	if !ok || fn.Recv != nil || !fn.Name.IsExported() || fn.Type.Results.NumFields() != 1 {
		return false
	}
	return slices.ContainsFunc(fn.Type.Params.List, func(param *ast.Field) bool {
		if operation, ok := param.Type.(*ast.FuncType); ok {
			return operation.Params.NumFields() <= 1 && operation.Results.NumFields() == 1
		}
		// It may be a named function type.
		return len(param.Names) == 1 && catalog.IsOperation(param.Names[0].Name)
	})
}
