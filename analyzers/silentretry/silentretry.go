package silentretry

import (
	"go/ast"

	"github.com/retryvet/retryvet/internal/rule"
)

// Analyzer is the silentretry rule.
var Analyzer = rule.New("silentretry", run)

func run(p *rule.Pass) {
	for _, r := range p.Retries() {
		if p.Enabled("unlogged") && r.Unlogged() {
			r.Report(rule.Fault{
				Category: "unlogged", How: "and leaves no log, metric or hook", Harm: "nobody sees a dependency begin to fail",
				Advice: "log each failed attempt, with its reason and what happens next",
				Plan:   func() (*rule.Fix, *rule.Refusal) { return p.Fixer.Log(r.Site) },
			})
		}
		if !p.Enabled("swallowed") {
			continue
		}
		if drop := r.Dropped(); drop != nil {
			r.Report(rule.Fault{
				Category: "swallowed", Evidence: []ast.Node{drop.Exit},
				How: "but then gives up and drops the last error", Harm: "its caller cannot tell what went wrong",
				Advice: "return the last error, wrapped",
				Plan:   func() (*rule.Fix, *rule.Refusal) { return p.Fixer.KeepError(r.Site, drop) },
			})
		}
	}
}
