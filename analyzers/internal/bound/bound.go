// Package bound prepares the rules for hosts that pass no flags to analyzers.
package bound

import (
	"crypto/sha256"
	"fmt"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/analyzers"
	"github.com/retryvet/retryvet/internal/rule"
	"github.com/retryvet/retryvet/internal/settings"
)

// Rules returns every rule, bound to s.
func Rules(s settings.Settings) []*analysis.Analyzer {
	var rules []*analysis.Analyzer
	for _, a := range analyzers.All() {
		rules = append(rules, rule.With(a, s))
	}
	return rules
}

// Stamp returns an analyzer that does nothing, named after a digest of text.
// Hosts key their caches on the names of analyzers, so running it beside the
// rules keeps results apart that depend on different texts.
func Stamp(text []byte) *analysis.Analyzer {
	return &analysis.Analyzer{
		Name: fmt.Sprintf("retryvet_%.8x", sha256.Sum256(text)),
		Doc:  "put the settings of retryvet in the host's cache key",
		Run:  func(*analysis.Pass) (any, error) { return nil, nil },
	}
}
