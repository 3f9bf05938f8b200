package spentbody

import "github.com/retryvet/retryvet/internal/rule"

// Analyzer is the spentbody rule.
var Analyzer = rule.New("spentbody", run)

func run(*rule.Pass) {}
