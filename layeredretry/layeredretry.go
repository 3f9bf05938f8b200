package layeredretry

import (
	"cmp"
	"fmt"
	"go/ast"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rule"
)

// Analyzer is the layeredretry rule.
var Analyzer = rule.New("layeredretry", run)

func run(p *rule.Pass) {
	for _, r := range p.Retries(model.Layered) {
		i := slices.IndexFunc(r.Attempts, func(a *model.Attempt) bool { return len(a.Inner) > 0 })
		if i >= 0 && r.OwnsAttempts && !r.Supervisor {
			reportNested(p, r, r.Attempts[i])
		}
	}
	checkRedelivery(p)
}

func reportNested(p *rule.Pass, r rule.Retry, a *model.Attempt) {
	sum, total := arithmetic(p, layers(r, a))
	fault := rule.Fault{
		Category: "nested", Attempt: a, Evidence: []ast.Node{a.Entry},
		How: "on top of another retry", Harm: "one failure multiplies: " + sum,
		Advice: "keep one layer and switch the others off", Note: cmp.Or(r.StartNote(), r.FailoverNote()),
		Plan: func() (*rule.Fix, *rule.Refusal) { return p.Fixer.OneLayer(r.Site) },
	}
	if r.ServerPaced() {
		fault.Note = "the outer retry comes back only when the server says"
	}
	f := r.Finding(fault)
	if r.Wired == nil {
		for _, layer := range a.Inner {
			f.Related = append(f.Related, rule.Related{Node: layer.Node, Message: "the retry in " + p.Local(layer.Name)})
		}
		f.Cause = cause(p, r, a.Inner[0], f.Cause)
		f.Cause.Place = p.Place(r.Call(a), f.At)
		if f.Cause.Weight = total; total > 0 {
			f.Cause.Place += fmt.Sprintf(" (%d requests)", total)
		}
	}
	p.Report(f)
}

// cause returns the inner layer, which one edit can switch off for all the retries above it.
// Where that layer has no identity of its own, it is the outer one.
func cause(p *rule.Pass, r rule.Retry, inner model.Layer, outer *rule.Cause) *rule.Cause {
	user := r.UserOf(inner)
	c := &rule.Cause{Fault: p.Local(user) + " retries by itself and is retried again, so one failure multiplies"}
	switch {
	case inner.Library == nil || user != inner.Name:
		c.Key, _ = p.Locate(user)
	case inner.Library.Made != nil:
		c.Key = p.Key(inner.Library.Made)
	default:
		outer.Fault = r.Repeater() + " retries on top of other retries, so one failure multiplies"
		return outer
	}
	return c
}

// layers returns the retry and those beneath it, outermost first.
func layers(r rule.Retry, a *model.Attempt) []model.WiredLayer {
	if r.Wired != nil {
		return r.Wired.Layers
	}
	all := []model.WiredLayer{{Layer: model.Layer{Attempts: r.Bound.Attempts}}}
	for _, layer := range a.Inner {
		layer.Name = r.UserOf(layer)
		all = append(all, model.WiredLayer{Layer: layer})
	}
	return all
}

// arithmetic returns a sum such as "3 attempts × 5 in store.Get = 15 requests", and its total, or 0 if that is unknown.
func arithmetic(p *rule.Pass, layers []model.WiredLayer) (sum string, total int) {
	var factors []string
	total = 1
	for i, layer := range layers {
		total *= layer.Attempts
		count := ""
		if layer.Attempts > 0 {
			count = fmt.Sprint(layer.Attempts)
		}
		factor := cmp.Or(count, "the attempts") + " in " + p.Local(layer.Name)
		if i == 0 {
			factor = cmp.Or(count, "its") + " attempts"
		}
		if layer.Default != "" {
			factor += " (" + layer.Default + ")"
		}
		factors = append(factors, factor)
	}
	if sum = strings.Join(factors, " × "); total > 0 {
		sum += fmt.Sprint(" = ", total, " requests")
	}
	return sum, total
}
