package layeredretry

import (
	"fmt"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rule"
)

// Analyzer is the layeredretry rule.
var Analyzer = rule.New("layeredretry", run)

func run(p *rule.Pass) {
	checkNested(p)
	checkRedelivery(p)
}

func checkNested(p *rule.Pass) {
	for _, s := range p.Model.Sites() {
		i := slices.IndexFunc(s.Attempts, func(a *model.Attempt) bool { return len(a.Inner) > 0 })
		if i < 0 || !s.OwnsAttempts || s.Supervisor {
			continue
		}
		a := s.Attempts[i]
		at := p.Evidence(s, a.Entry)
		related := rule.Retry(s, at)
		for _, layer := range a.Inner {
			related = append(related, rule.Related{Node: layer.Node, Message: "the retry in " + layer.Name})
		}
		p.Report(rule.Finding{
			Category: "nested", At: at, Operation: a.Name, Related: related,
			Message: fmt.Sprintf("%s wraps another retry, so one failure multiplies: %s", rule.Subject(s, a.Name), arithmetic(s, a.Inner)),
			Advice:  "keep one layer and switch the others off",
			Fix:     p.Fixer.OneLayer(s, a),
		})
	}
}

// arithmetic returns a sum such as "3 attempts × 5 in store.Get = 15 requests".
func arithmetic(s *model.Site, inner []model.Layer) string {
	var b strings.Builder
	total := s.Bound.Attempts
	if total > 0 {
		fmt.Fprint(&b, total, " attempts")
	} else {
		b.WriteString("its attempts")
	}
	for _, layer := range inner {
		if total *= layer.Attempts; layer.Attempts > 0 {
			fmt.Fprint(&b, " × ", layer.Attempts, " in ", layer.Name)
		} else {
			fmt.Fprint(&b, " × those in ", layer.Name)
		}
	}
	if total > 0 {
		fmt.Fprint(&b, " = ", total, " requests")
	}
	return b.String()
}
