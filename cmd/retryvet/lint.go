package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/mattn/go-isatty"

	"github.com/retryvet/retryvet/internal/baseline"
	"github.com/retryvet/retryvet/internal/driver"
	"github.com/retryvet/retryvet/internal/fix"
	"github.com/retryvet/retryvet/internal/output"
	"github.com/retryvet/retryvet/internal/settings"
)

// A linter is one run of the main job.
type linter struct {
	*options
	print    *output.Printer
	driver   *driver.Driver
	modules  *fix.Modules // nil until a fix needs them
	accepted baseline.Baseline
	// verdict is the baseline's, on the latest analysis.
	verdict baseline.Verdict
}

func lint(ctx context.Context, printer *output.Printer, args []string) status {
	o, err := parseOptions(args, printer.Dir)
	switch {
	case errors.Is(err, flag.ErrHelp):
		usage(printer.Out)
		return clean
	case err != nil:
		return conclude(printer, failed, err)
	case o.version:
		fmt.Fprintln(printer.Out, "retryvet", version(), "built with", runtime.Version())
		return clean
	}
	printer.Settings = o.settings
	if !o.fix && !o.diff {
		printer.Settings = o.settings.OfferingAll()
	}
	l := &linter{options: o, print: printer, driver: newDriver(printer, o.tags)}
	s, err := l.run(ctx, driver.Request{Patterns: o.patterns, Tests: o.settings.IncludeTests})
	return conclude(printer, s, err)
}

func newDriver(printer *output.Printer, tags string) *driver.Driver {
	d := &driver.Driver{Tags: tags, Settings: forWorkers(printer.Settings), Log: printer.Err, Excludes: printer.Settings.Excludes}
	var err error
	if d.CacheDir, err = cacheDir(); err != nil {
		printer.Errorf("warning: results will not be cached: %v; set RETRYVET_CACHE", err)
	}
	if isatty.IsTerminal(os.Stderr.Fd()) && os.Getenv("TERM") != "dumb" {
		d.Progress = output.NewProgress(printer.Err).Update
	}
	return d
}

// forWorkers returns the settings as the command's workers get them.
func forWorkers(s settings.Settings) []byte {
	s.Host.ReadsDetails, s.Host.EditsAcrossFiles, s.Host.Env.TakesRequests = true, true, true
	return s.JSON()
}

func cacheDir() (string, error) {
	if dir := os.Getenv("RETRYVET_CACHE"); dir != "" {
		return filepath.Abs(dir)
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	return filepath.Join(dir, "retryvet"), nil
}

func (l *linter) run(ctx context.Context, req driver.Request) (_ status, err error) {
	if l.writeBaseline != "" {
		return l.record(ctx, req)
	}
	if l.settings.Baseline != "" {
		if l.accepted, err = baseline.Read(l.settings.Baseline); err != nil {
			return failed, err
		}
	}
	if l.fix || l.diff {
		return l.applyFixes(ctx, req)
	}
	result, err := l.analyzeWhole(ctx, req)
	if err != nil {
		return failed, err
	}
	s, err := l.report(result)
	l.print.Verdict(l.settings.Baseline, l.verdict)
	if !l.json && l.format == formatText {
		l.print.Count(result.Merged())
	}
	return s, err
}

// analyze leaves out the reports that the baseline accepts, so that they are not fixed either.
func (l *linter) analyze(ctx context.Context, req driver.Request) (*driver.Result, error) {
	result, err := l.driver.Analyze(ctx, req)
	if err == nil {
		l.verdict = l.accepted.Judge(result, l.settings.Enabled)
		result.Reports = l.verdict.New
	}
	return result, err
}

// warnOfUnreadSettings names the settings files of a workspace's modules that the run passes over.
func (l *linter) warnOfUnreadSettings(result *driver.Result) {
	for _, dir := range result.ModuleDirs() {
		if file := settings.FileFor(dir); l.config == "" && file != "" && file != settings.FileFor(l.print.Dir) {
			l.print.Errorf("warning: %s is not read from this folder; run in its module, or name it with -config", file)
		}
	}
}

func (l *linter) report(result *driver.Result) (s status, err error) {
	l.warnOfUnreadSettings(result)
	result = result.Merged()
	switch {
	case l.json:
		err = l.print.JSON(result)
	case l.format == formatSARIF:
		err = l.print.SARIF(result, version())
	case l.format == formatGitHub:
		err = l.print.GitHub(result)
	default:
		err = l.print.Text(result.Reports)
	}
	if !l.json && l.format != formatSARIF {
		l.print.Notes(result.Reports)
	}
	switch l.print.Failures(result.Failures); {
	case len(result.Failures) > 0:
		return failed, err
	case !l.json && slices.ContainsFunc(result.Reports, func(r driver.Report) bool { return l.settings.Fails(r.Level) }):
		return reported, err
	}
	return clean, err
}

// record writes the baseline, unless that would lose a file or leave out a package.
func (l *linter) record(ctx context.Context, req driver.Request) (status, error) {
	old, err := baseline.Read(l.writeBaseline)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, baseline.ErrEmpty) {
		return failed, fmt.Errorf("%w\nto start afresh, remove the file", err)
	}
	result, err := l.driver.Analyze(ctx, req)
	if err != nil {
		return failed, err
	}
	if l.print.Failures(result.Failures); len(result.Failures) > 0 {
		return failed, fmt.Errorf("did not write %s, because it would be incomplete", l.writeBaseline)
	}
	next := old.Updated(result)
	if err := next.Write(l.writeBaseline); err != nil {
		return failed, err
	}
	l.print.Recorded(l.writeBaseline, next)
	return clean, nil
}
