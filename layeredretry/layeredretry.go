package layeredretry

import "github.com/retryvet/retryvet/internal/rule"

// Analyzer is the layeredretry rule.
var Analyzer = rule.New("layeredretry", run)

func run(*rule.Pass) {}
