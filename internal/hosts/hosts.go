// Package hosts builds golangci-lint and gopls with retryvet inside.
//
// Neither loads analyzers at run time. So a build copies the host's module,
// adds the files under _glue, requires retryvet, and compiles the result.
package hosts

import (
	"embed"
	"strings"
)

//go:embed all:_glue
var glue embed.FS

// A Host is a program that can run retryvet's analyzers.
type Host struct {
	Name string
	// Version is the release with which retryvet is tested.
	Version string
	// Next tells the user what to do with the program once it is built.
	Next string

	module, main string
	// pins are the modules that must stay at the versions that the host requires.
	pins    []string
	patches []patch
	// variables returns what the linker must set, given a digest of all that is linked.
	variables func(version, digest string) []string
}

// A patch replaces text that occurs once in a file of the host.
type patch struct{ file, old, new string }

// All lists the hosts.
var All = []Host{golangciLint, gopls}

const manual = "https://github.com/retryvet/retryvet/blob/main/docs/hosts.md"

var golangciLint = Host{
	Name:    "golangci-lint",
	Version: "v2.15.0",
	Next:    "Enable retryvet in .golangci.yml: " + manual + "#golangci-lint",
	module:  "github.com/golangci/golangci-lint/v2",
	main:    "./cmd/golangci-lint",
	variables: func(version, digest string) []string {
		// The version salts golangci-lint's cache, so it must change with
		// retryvet. It is ignored unless the date is set too.
		return []string{"main.version=" + strings.TrimPrefix(version, "v") + "+retryvet." + digest, "main.date=(unknown)"}
	},
}

var gopls = Host{
	Name:    "gopls",
	Version: "v0.23.0",
	Next:    "Point your editor at it: " + manual + "#gopls",
	module:  "golang.org/x/tools/gopls",
	main:    ".",
	pins:    []string{"golang.org/x/tools"}, // gopls uses its internals
	patches: []patch{
		// Ask for the analyzers anew each time, since the settings may have changed.
		{"internal/cache/analysis.go", "range settings.AllAnalyzers {", "range settings.WithRetryvet(s.projectDir()) {"},
		// For the same reason, do not remember the cache keys of open packages.
		{"internal/cache/analysis.go", "keys = s.fullAnalysisKeys", "keys = new(persistent.Map[PackageID, file.Hash])"},
		// gopls gives all reports of an analyzer one severity.
		{"internal/cache/errors.go", "Severity: srcAnalyzer.Severity(),", "Severity: srcAnalyzer.SeverityOf(gobDiag.Message),"},
	},
	variables: func(version, _ string) []string { return []string{"main.version=" + version} },
}
