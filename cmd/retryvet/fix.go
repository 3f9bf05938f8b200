package main

import (
	"context"
	"encoding/json"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/driver"
	"github.com/retryvet/retryvet/internal/fix"
	"github.com/retryvet/retryvet/internal/rewrite"
	"github.com/retryvet/retryvet/internal/rule"
	"github.com/retryvet/retryvet/internal/settings"
)

// fixData are the analyzers whose results [linter.ask] reads.
var fixData = []*analysis.Analyzer{rewrite.NewAnswerer(&rule.Settings)}

// applyFixes writes or prints the fixes, then reports what they leave.
func (l *linter) applyFixes(ctx context.Context, req driver.Request) (s status, err error) {
	modules := fix.Survey(ctx, l.print.Dir, l.settings)
	l.modules = modules
	if l.settings.Fixes == settings.AllFixes { // no safe fix calls a team's helper
		if err := modules.FindTargets(ctx, l.ask); err != nil {
			return failed, err
		}
	}
	prepare := func() (*fix.Plan, error) {
		l.settings.Host.Env = modules.Env()
		l.driver.Settings = forWorkers(l.settings)
		return fix.Prepare(ctx, l.analyzeWhole, req, modules)
	}
	plan, err := prepare()
	if err == nil && plan.KeepLocal() {
		plan, err = prepare()
	}
	if err != nil {
		return failed, err
	}
	heldBack := 0
	if l.settings.Fixes == settings.SafeFixes && len(plan.After.Reports) > 0 {
		// The reports that remain are shown with the fixes that were held back.
		l.driver.Settings = forWorkers(l.settings.OfferingAll())
		if err := plan.Refresh(ctx); err != nil {
			return failed, err
		}
		heldBack = plan.NeedReview()
	}
	if l.diff {
		if err = l.print.Diff(plan.Changes()); len(plan.Changes()) > 0 {
			s = reported
		}
		// Keep the diff apart from the reports, which are placed in code that is not on disk.
		l.print.Out, l.print.Terminal, l.print.Colour = l.print.Err, false, false
	} else {
		err = plan.Write(ctx)
	}
	if err != nil {
		return failed, err
	}
	left, err := l.report(plan.After)
	l.print.Refusals(plan.Refusals())
	if slices.ContainsFunc(plan.Refusals(), func(r fix.Refusal) bool { return !r.Wanted }) {
		s = failed
	}
	l.print.Summary(plan.Changes(), len(plan.After.Reports), !l.diff)
	l.print.HeldBack(heldBack)
	return max(s, left), err
}

// analyzeWhole is [linter.analyze], with the edits that fixes need in other packages.
func (l *linter) analyzeWhole(ctx context.Context, req driver.Request) (*driver.Result, error) {
	result, err := l.analyze(ctx, req)
	if err != nil || !slices.ContainsFunc(result.Reports, func(r driver.Report) bool { return len(r.Elsewhere) > 0 }) {
		return result, err
	}
	if l.modules == nil {
		l.modules = fix.Survey(ctx, l.print.Dir, l.settings)
	}
	return result, l.modules.Complete(ctx, l.ask, req, l.settings.Host.Env, result)
}

// ask is the command's [fix.Ask].
func (l *linter) ask(ctx context.Context, req driver.Request, env settings.Env) ([]rewrite.Answer, *driver.Result, error) {
	defer func(usual []byte) { l.driver.Settings = usual }(l.driver.Settings)
	s := l.settings.OfferingAll()
	s.Host.Env = env
	l.driver.Settings = forWorkers(s)
	result, err := l.driver.Analyze(ctx, req)
	if err != nil {
		return nil, nil, err
	}
	answers := make([]rewrite.Answer, len(result.Data[rewrite.AnswerName]))
	for i, data := range result.Data[rewrite.AnswerName] {
		if err := json.Unmarshal(data.JSON, &answers[i]); err != nil {
			return nil, nil, err
		}
	}
	return answers, result, nil
}
