package silentretry

import (
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rule"
)

// Analyzer is the silentretry rule.
var Analyzer = rule.New("silentretry", run)

func run(p *rule.Pass) {
	for _, s := range p.Model.Sites() {
		operation := rule.Operation(s)
		if p.Enabled("unlogged") && s.Unlogged() {
			p.Report(rule.Finding{
				Category: "unlogged", At: rule.Head(s.Node), Operation: operation,
				Message: rule.Subject(s, operation) + " leaves no log, metric or hook, so nobody sees a dependency begin to fail",
				Advice:  "log each failed attempt, with its reason and what happens next", Fix: p.Fixer.Log(s),
			})
		}
		if p.Enabled("swallowed") {
			checkDrop(p, s, s.Dropped())
		}
	}
}

func checkDrop(p *rule.Pass, s *model.Site, drop *model.Drop) {
	if drop == nil {
		return
	}
	at, operation := p.Evidence(s, drop.Exit), rule.Operation(s)
	p.Report(rule.Finding{
		Category: "swallowed", At: at, Operation: operation, Related: rule.Retry(s, at),
		Message: rule.Subject(s, operation) + " gives up and drops the last error, so its caller cannot tell what went wrong",
		Advice:  "return the last error, wrapped", Fix: p.Fixer.KeepError(s, drop),
	})
}
