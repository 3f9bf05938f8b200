package missingbackoff

import "github.com/retryvet/retryvet/internal/rule"

// Analyzer is the missingbackoff rule.
var Analyzer = rule.New("missingbackoff", run)

func run(*rule.Pass) {}
