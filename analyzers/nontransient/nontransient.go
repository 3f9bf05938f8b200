package nontransient

import "github.com/retryvet/retryvet/internal/rule"

// Analyzer is the nontransient rule.
var Analyzer = rule.New("nontransient", run)

func run(*rule.Pass) {}
