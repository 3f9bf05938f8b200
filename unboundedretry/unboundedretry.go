package unboundedretry

import "github.com/retryvet/retryvet/internal/rule"

// Analyzer is the unboundedretry rule.
var Analyzer = rule.New("unboundedretry", run)

func run(*rule.Pass) {}
