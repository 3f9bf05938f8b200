package layeredretry

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite"
	"github.com/retryvet/retryvet/internal/rewrite/paths"
	"github.com/retryvet/retryvet/internal/rewrite/source"
	"github.com/retryvet/retryvet/internal/rule"
)

// A retry is one that a handler runs.
type retry struct {
	name    string
	at      ast.Node        // the loop or call in the handler
	entries []*ast.CallExpr // the calls in the handler that fail when it does
	site    *model.Site     // nil unless it can be removed without a change for others
}

// checkRedelivery reports the retries in handlers whose failure is delivered again.
func checkRedelivery(p *rule.Pass) {
	for _, h := range handlers(p) {
		for _, r := range retriesIn(p, h) {
			again := h.redelivers(r)
			if again == nil {
				continue
			}
			var fix *rewrite.Fix
			if r.site != nil && h.Holds(r.site.Node) {
				if fix = p.Fixer.RemoveRetry(r.site); fix != nil {
					fix.Title, fix.Review = "Leave the repeating to "+h.Name, "check that its limit and delays suit this work"
				}
			}
			p.Report(rule.Finding{
				Category: "redelivery", At: rule.Head(r.at), Operation: r.name,
				Message: fmt.Sprintf("retry of %s runs in a handler whose failure %s delivers again, so each delivery repeats all its attempts", r.name, h.Name),
				Advice:  "make one attempt here, or mark the failure as final",
				Related: []rule.Related{{Node: again, Message: "the failure goes back to " + h.Name}},
				Fix:     fix,
			})
		}
	}
}

func retriesIn(p *rule.Pass, h handler) (retries []retry) {
	for _, s := range p.Model.Sites() {
		if s.Form != model.Loop && s.Form != model.Goto || s.Supervisor || s.Node == h.node || !source.Within(s.Node, h.body) {
			continue
		}
		r := retry{name: rule.Operation(s), at: s.Node, site: s}
		for _, a := range s.Attempts {
			r.entries = append(r.entries, a.Entry)
		}
		retries = append(retries, r)
	}
	for call := range source.All[*ast.CallExpr](h.body) {
		if slices.ContainsFunc(retries, func(r retry) bool { return source.Within(call, r.at) }) {
			continue
		}
		layers := slices.DeleteFunc(p.Model.RetriesUnder(call), comesWithSDK)
		if len(layers) > 0 {
			name := types.ExprString(call.Fun)
			site := removable(p, h, call, layers[0])
			if site != nil {
				name = rule.Operation(site)
			}
			retries = append(retries, retry{name, call, []*ast.CallExpr{call}, site})
		}
	}
	return retries
}

// comesWithSDK reports whether a layer is one that nobody chose: nearly every handler calls some SDK.
func comesWithSDK(layer model.Layer) bool {
	return layer.Library != nil && layer.Library.Protocol == catalog.Remote
}

// removable returns the site of a layer, if nothing but the call leads to it.
func removable(p *rule.Pass, h handler, call *ast.CallExpr, layer model.Layer) *model.Site {
	for _, s := range p.Model.Sites() {
		if s.Node == call && s.Form != model.Client {
			return s
		}
		if s.Node != layer.Node || !s.OwnsSchedule {
			continue
		}
		decl := paths.Declaration(p.Pass, call)
		private := decl != nil && source.Within(s.Node, decl) && !decl.Name.IsExported() && h.Occurrences(decl.Name.Name) == 2
		if private || source.Within(s.Node, h.body) {
			return s
		}
	}
	return nil
}
