package helper

import (
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/settings"
)

// Targets returns the team's retry helpers that the package of a pass may call, best first.
func Targets(pass *analysis.Pass, s settings.Settings) []settings.Target {
	module, own := s.Host.Env.ModuleOf(pass), pass.Pkg.Path()
	return slices.DeleteFunc(slices.Clone(s.Host.Env.Targets), func(t settings.Target) bool {
		dot := strings.LastIndexByte(t.Func, '.')
		path := t.Func[:dot]
		if path == own {
			return false
		}
		barred, reachable := module.Barred[path]
		return !reachable || slices.Contains(barred, own) || !mayImport(own, path)
	})
}

// mayImport applies the go command's rule for internal packages.
func mayImport(importer, path string) bool {
	i := strings.LastIndex(path+"/", "/internal/")
	return i < 0 || strings.HasPrefix(importer+"/", path[:i+1])
}
