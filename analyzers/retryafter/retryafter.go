package retryafter

import "github.com/retryvet/retryvet/internal/rule"

// Analyzer is the retryafter rule.
var Analyzer = rule.New("retryafter", run)

func run(*rule.Pass) {}
