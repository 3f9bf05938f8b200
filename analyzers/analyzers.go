// Package analyzers lists the rules of retryvet.
package analyzers

import (
	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/analyzers/missingbackoff"
	"github.com/retryvet/retryvet/analyzers/missingbreaker"
	"github.com/retryvet/retryvet/analyzers/missingbudget"
	"github.com/retryvet/retryvet/analyzers/missingbulkhead"
	"github.com/retryvet/retryvet/analyzers/nontransient"
	"github.com/retryvet/retryvet/analyzers/retryafter"
	"github.com/retryvet/retryvet/analyzers/silentretry"
	"github.com/retryvet/retryvet/analyzers/spentbody"
	"github.com/retryvet/retryvet/layeredretry"
	"github.com/retryvet/retryvet/missingtimeout"
	"github.com/retryvet/retryvet/nonidempotent"
	"github.com/retryvet/retryvet/unboundedretry"
)

// All returns every analyzer, including those whose checks are off by default.
func All() []*analysis.Analyzer {
	return []*analysis.Analyzer{
		unboundedretry.Analyzer,
		missingtimeout.Analyzer,
		nontransient.Analyzer,
		nonidempotent.Analyzer,
		layeredretry.Analyzer,
		missingbackoff.Analyzer,
		retryafter.Analyzer,
		spentbody.Analyzer,
		missingbudget.Analyzer,
		silentretry.Analyzer,
		missingbreaker.Analyzer,
		missingbulkhead.Analyzer,
		incomplete,
		directives,
	}
}
