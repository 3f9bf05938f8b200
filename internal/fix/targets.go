package fix

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/retryvet/retryvet/internal/driver"
	"github.com/retryvet/retryvet/internal/settings"
)

// FindTargets has the packages that may hold a retry helper analysed. The one
// that the settings name comes first, and then those that most packages import.
func (m *Modules) FindTargets(ctx context.Context, ask Ask) error {
	named := settings.Target{Func: m.settings.RetryHelper}
	patterns := slices.Clone(m.candidates)
	if named.Func != "" {
		if named.Package() == "" {
			return fmt.Errorf("retry-helper: %q is not of the form import/path.Func", named.Func)
		}
		patterns = append(patterns, named.Package())
	}
	if len(patterns) == 0 {
		return nil
	}
	answers, result, err := ask(ctx, driver.Request{Patterns: patterns}, settings.Env{WantsTargets: true})
	if err != nil {
		return err
	}
	for _, answer := range answers {
		m.targets = append(m.targets, answer.Targets...)
	}
	if named.Func != "" && !slices.ContainsFunc(m.targets, func(t settings.Target) bool { return t.Func == named.Func }) {
		if i := slices.IndexFunc(result.Failures, func(f driver.Failure) bool { return f.Package == named.Package() }); i >= 0 {
			return fmt.Errorf("retry-helper: %s", result.Failures[i].Message)
		}
		return fmt.Errorf("retry-helper: %s is no function that a fix can call: it must return an error, take a func() error or a "+
			"func(context.Context) error, and otherwise only a context, a count, a delay, a label or a policy that has a default", named.Func)
	}
	rank := func(t settings.Target) (importers int) {
		for _, imports := range m.imports {
			if t.Func == named.Func || slices.Contains(imports, t.Package()) {
				importers++
			}
		}
		return importers
	}
	slices.SortStableFunc(m.targets, func(a, b settings.Target) int { return cmp.Compare(rank(b), rank(a)) })
	return nil
}
