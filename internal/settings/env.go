package settings

import (
	"slices"

	"golang.org/x/tools/go/analysis"
)

// An Env is what the command has found out for fixes, which an analyzer cannot see from
// one package. It travels with the settings, so it is part of every key of a cache.
// The zero value works everywhere.
type Env struct {
	Modules []Module
	// Targets are the team's own retry helpers, best first.
	Targets []Target
	// TakesRequests reports that the host completes a fix with edits in other packages.
	TakesRequests bool

	// The rest are questions, which each package answers with data.

	// WantsTargets asks for the retry helpers that it exports.
	WantsTargets bool
	// Requests are the edits that fixes in other packages depend on.
	Requests []Request
}

// A Module is one of the user's own.
type Module struct {
	Path string
	// Helpers is the import path of the package to which the command writes the
	// helpers that fixes call. If it is empty, each fix must bring its own.
	Helpers string
	// Requires holds the paths of the modules that can be imported with no change to go.mod.
	Requires []string
	// Barred has an entry for each package with a target that this module can import: the
	// packages that it imports in turn, even indirectly, and that so cannot call it.
	Barred map[string][]string
}

// A Request asks for an edit to a function of another package.
type Request struct {
	Package string
	Func    string // "Do", or "Client.Do"
	Edit    string // its kind
}

// ModuleOf returns the module of a pass, or the zero Module.
func (e Env) ModuleOf(pass *analysis.Pass) Module {
	if i := slices.IndexFunc(e.Modules, func(m Module) bool { return pass.Module != nil && m.Path == pass.Module.Path }); i >= 0 {
		return e.Modules[i]
	}
	return Module{}
}
