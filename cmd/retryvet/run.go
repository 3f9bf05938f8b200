package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"

	"github.com/fatih/color"
	"github.com/mattn/go-isatty"

	"github.com/retryvet/retryvet/internal/driver"
	"github.com/retryvet/retryvet/internal/fix"
	"github.com/retryvet/retryvet/internal/output"
)

// A status is an exit status. A greater one outranks a lesser.
type status int

const (
	clean status = iota
	reported
	failed
)

// A command is one invocation.
type command struct {
	*options
	print  *output.Printer
	driver *driver.Driver
}

func run(ctx context.Context, args []string) status {
	printer := &output.Printer{Out: color.Output, Err: color.Error, Terminal: isatty.IsTerminal(os.Stdout.Fd()), Colour: !color.NoColor}
	if len(args) > 0 && args[0] == "build" {
		return build(ctx, printer, args[1:])
	}
	o, err := parseOptions(args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		usage(os.Stdout)
		return clean
	case err != nil:
		printer.Errorf("%v\nrun \"retryvet -h\" for usage", err)
		return failed
	case o.version:
		fmt.Println("retryvet", version())
		return clean
	}
	c := &command{options: o, print: printer}
	s, err := c.run(ctx)
	if err != nil {
		printer.Errorf("%v", err)
		return failed
	}
	return s
}

func (c *command) run(ctx context.Context) (_ status, err error) {
	if c.print.Dir, err = os.Getwd(); err != nil {
		return failed, err
	}
	c.driver = &driver.Driver{Tags: c.tags, Settings: c.settings.JSON(), Log: c.print.Err}
	if c.driver.CacheDir, err = cacheDir(); err != nil {
		c.print.Errorf("warning: results will not be cached: %v; set RETRYVET_CACHE", err)
	}
	if isatty.IsTerminal(os.Stderr.Fd()) && os.Getenv("TERM") != "dumb" {
		c.driver.Progress = output.NewProgress(c.print.Err).Update
	}
	req := driver.Request{Patterns: c.patterns, Tests: c.settings.IncludeTests}
	if c.fix || c.diff {
		return c.mend(ctx, req)
	}
	result, err := c.driver.Analyze(ctx, req)
	if err != nil {
		return failed, err
	}
	s, err := c.report(result)
	if !c.json {
		c.print.Count(result)
	}
	return s, err
}

func (c *command) report(result *driver.Result) (s status, err error) {
	if c.json {
		err = c.print.JSON(result.Reports)
	} else if len(result.Reports) > 0 {
		s, err = reported, c.print.Text(result.Reports)
	}
	if c.print.Failures(result.Failures); len(result.Failures) > 0 {
		s = failed
	}
	return s, err
}

// mend applies or prints the fixes, then reports what they leave.
func (c *command) mend(ctx context.Context, req driver.Request) (s status, err error) {
	plan, err := fix.Prepare(ctx, c.driver.Analyze, req)
	if err != nil {
		return failed, err
	}
	if c.diff {
		if err = c.print.Diff(plan.Changes()); len(plan.Changes()) > 0 {
			s = reported
		}
		// Keep the diff apart from the reports, which are placed in code that is not on disk.
		c.print.Out, c.print.Terminal, c.print.Colour = c.print.Err, false, false
	} else {
		err = plan.Write(ctx)
	}
	if err != nil {
		return failed, err
	}
	left, err := c.report(plan.After)
	if c.print.Refusals(plan.Refusals()); len(plan.Refusals()) > 0 {
		s = failed
	}
	c.print.Summary(plan.Changes(), len(plan.After.Reports), !c.diff)
	return max(s, left), err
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

func version() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return "(unknown)"
	}
	return info.Main.Version + " built with " + info.GoVersion
}
