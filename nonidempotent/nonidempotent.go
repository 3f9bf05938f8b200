package nonidempotent

import "github.com/retryvet/retryvet/internal/rule"

// Analyzer is the nonidempotent rule.
var Analyzer = rule.New("nonidempotent", run)

func run(*rule.Pass) {}
