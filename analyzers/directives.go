package analyzers

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/checks"
	"github.com/retryvet/retryvet/internal/directive"
	"github.com/retryvet/retryvet/internal/rewrite"
	"github.com/retryvet/retryvet/internal/rule"
)

const directivesName = "retrydirective"

// directives lives here because it runs the other rules, which this package links in.
var directives = rule.New(directivesName, checkDirectives)

func checkDirectives(pass *rule.Pass) {
	var ignores []*directive.Directive
	for _, file := range pass.Files {
		for _, d := range pass.Directives(file) {
			if d.Err != nil {
				message := fmt.Sprintf("this directive has no effect: %v", d.Err)
				pass.Report(rule.Finding{Category: "malformed", At: d, Operation: d.Verb, Message: message})
			} else if d.Verb == directive.Ignore {
				ignores = append(ignores, d)
			}
		}
	}
	if !pass.Enabled("unused") {
		return
	}
	silenced := silencedBy(pass, ignores)
	for _, d := range ignores {
		idle := slices.DeleteFunc(slices.Clone(d.Names), func(name string) bool {
			return checks.Analyzer(name) == directivesName || name == directive.Map ||
				slices.ContainsFunc(silenced[d], func(check string) bool { return means(pass, name, check) })
		})
		if len(idle) == 0 {
			continue
		}
		names := strings.Join(idle, ",")
		f := rule.Finding{
			Category:  "unused",
			At:        d,
			Operation: names,
			Message:   fmt.Sprintf("this directive silences no report of %s, and would hide a new one", names),
			Advice:    "remove that name",
		}
		if len(idle) == len(d.Names) {
			f.Plan = func() (*rule.Fix, *rule.Refusal) { return removal(pass, d), nil }
		}
		pass.Report(f)
	}
}

// means reports whether a name in a directive stands for a check. That of an analyzer
// which runs by default is not kept alive by a further check that nobody has turned on.
func means(pass *rule.Pass, name, check string) bool {
	runs := slices.ContainsFunc(checks.Of(name).Checks, func(c checks.Check) bool { return !c.OffByDefault })
	return checks.Covers(name, check) && (!runs || !checks.Named(check).OffByDefault || pass.Settings.Enabled(check))
}

// silencedBy returns the checks that each directive silences, whether or not they are on.
func silencedBy(pass *rule.Pass, ignores []*directive.Directive) map[*directive.Directive][]string {
	silenced := make(map[*directive.Directive][]string)
	tried := map[string]bool{directivesName: true, directive.Map: true}
	for _, ignore := range ignores {
		for _, name := range ignore.Names {
			if analyzer := checks.Analyzer(name); !tried[analyzer] {
				tried[analyzer] = true
				pass.DryRun(analyzer, func(d *directive.Directive, check string) { silenced[d] = append(silenced[d], check) })
			}
		}
	}
	return silenced
}

// removal deletes a comment with the space before it, and its line if nothing else is there.
func removal(pass *rule.Pass, d *directive.Directive) *rewrite.Fix {
	file := pass.Fset.File(d.Pos())
	content, err := pass.ReadFile(file.Name())
	if err != nil || len(content) != file.Size() {
		return nil
	}
	before := bytes.TrimRight(content[:file.Offset(d.Pos())], " \t")
	before = bytes.TrimSuffix(bytes.TrimSuffix(before, []byte("\n")), []byte("\r"))
	return &rewrite.Fix{Title: "Remove the directive", Edits: []analysis.TextEdit{{Pos: file.Pos(len(before)), End: d.End()}}}
}
