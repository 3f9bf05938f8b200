package missingtimeout

import "github.com/retryvet/retryvet/internal/rule"

// Analyzer is the missingtimeout rule.
var Analyzer = rule.New("missingtimeout", run)

func run(p *rule.Pass) { checkUnits(p) }
