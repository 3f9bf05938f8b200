package missingbulkhead

import (
	"go/ast"
	"slices"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rule"
)

// Analyzer is the missingbulkhead rule.
var Analyzer = rule.New("missingbulkhead", run)

func run(p *rule.Pass) {
	if p.Enabled("fan-out") {
		checkSwarms(p)
	}
	if p.Enabled("server") {
		checkServers(p)
	}
}

func checkSwarms(p *rule.Pass) {
	var spawns []*ast.CallExpr
	for _, s := range p.Model.GoroutineLoops() {
		if slices.Contains(spawns, s.Spawn) {
			continue
		}
		p.Report(rule.Finding{
			Category: "fan-out", At: rule.Head(s.Spawn.Fun), Operation: s.Task(),
			Message: "a goroutine for each item retries " + s.Task() + " with no limit on how many run at once, so a large batch floods the dependency",
			Advice:  "limit them with errgroup's SetLimit or a semaphore",
			Related: []rule.Related{{Node: s.Loop, Message: "the loop"}},
			Plan:    func() (*rule.Fix, *rule.Refusal) { return p.Fixer.Limit(s, earlier(spawns, s)) },
		})
		spawns = append(spawns, s.Spawn)
	}
}

// earlier counts the spawns that are in the function from which a swarm is seen.
func earlier(spawns []*ast.CallExpr, s model.GoroutineLoop) (count int) {
	for _, spawn := range spawns {
		if s.Entry.Node.Pos() <= spawn.Pos() && spawn.End() <= s.Entry.Node.End() {
			count++
		}
	}
	return count
}

func checkServers(p *rule.Pass) {
	servers := slices.DeleteFunc(p.Model.Servers(p.Files), func(s *model.Server) bool { return s.Timeouts && s.Sheds })
	for _, s := range servers {
		fault := "has no timeouts and sheds no load"
		if s.Timeouts {
			fault = "sheds no load"
		} else if s.Sheds {
			fault = "has no timeouts"
		}
		var at ast.Node = s.Node
		if lit, ok := at.(*ast.CompositeLit); ok && lit.Type != nil {
			at = lit.Type
		}
		p.Report(rule.Finding{
			Category: "server", At: rule.Head(at), Operation: "http.Server",
			Message: "server in front of retried calls " + fault + ", so requests pile up while a dependency is slow",
			Advice:  "set its timeouts, and answer 503 above a limit of requests in flight",
			Plan:    func() (*rule.Fix, *rule.Refusal) { return p.Fixer.Protect(s, servers) },
		})
	}
}
