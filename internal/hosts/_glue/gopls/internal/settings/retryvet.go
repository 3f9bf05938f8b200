package settings

import (
	"slices"

	retryvet "github.com/retryvet/retryvet/analyzers/gopls"
	"golang.org/x/tools/gopls/internal/protocol"
)

// A change to a workspace file makes gopls analyse the open files again.
func init() {
	DefaultOptions() // sets defaultOptions
	defaultOptions.WorkspaceFiles = append(defaultOptions.WorkspaceFiles, "**/.retryvet.{yml,yaml}")
}

// SeverityOf returns the severity of one diagnostic: a note of retryvet is a hint.
func (a *Analyzer) SeverityOf(message string) protocol.DiagnosticSeverity {
	if retryvet.IsNote(a.analyzer, message) {
		return protocol.SeverityHint
	}
	return a.Severity()
}

// WithRetryvet returns the analyzers of gopls, and those of retryvet for the project in dir.
func WithRetryvet(dir string) []*Analyzer {
	all := slices.Clone(AllAnalyzers)
	for _, a := range retryvet.Analyzers(dir) {
		all = append(all, &Analyzer{analyzer: a})
	}
	return all
}
