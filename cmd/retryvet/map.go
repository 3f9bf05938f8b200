package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/retryvet/retryvet/internal/driver"
	"github.com/retryvet/retryvet/internal/output"
	"github.com/retryvet/retryvet/internal/retrymap"
	"github.com/retryvet/retryvet/internal/settings"
	"github.com/retryvet/retryvet/internal/spelling"
)

// mapOptions are what the command line of "retryvet map" asks for.
type mapOptions struct {
	options
	maxRequests int // 0 for no limit
}

func (o *mapOptions) flags() *flag.FlagSet {
	flags := flag.NewFlagSet("retryvet map", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	o.options.flags().VisitAll(func(f *flag.Flag) {
		if slices.Contains([]string{"config", "tags", "exclude", "inbound-retries", "outbound-retries"}, f.Name) {
			flags.Var(f.Value, f.Name, f.Usage)
		}
	})
	flags.StringVar(&o.format, "format", formatText, "the `format` of the map: text, json, mermaid or html")
	flags.Func("max-requests", "exit 1 if a path is unbounded, or sends more than this `number` of requests", func(text string) (err error) {
		if o.maxRequests, err = strconv.Atoi(text); err != nil || o.maxRequests < 1 {
			return errors.New("want a number of at least 1")
		}
		return nil
	})
	return flags
}

func parseMapFlags(args []string, base settings.Settings) (*mapOptions, error) {
	o := &mapOptions{options: options{settings: base}}
	flags := o.flags()
	err := flags.Parse(args)
	if o.patterns = flags.Args(); len(o.patterns) == 0 {
		o.patterns = []string{"./..."}
	}
	if i := slices.IndexFunc(o.patterns, func(p string) bool { return strings.HasPrefix(p, "-") }); i >= 0 && err == nil {
		err = fmt.Errorf("flag %s must come before the packages", o.patterns[i])
	}
	if err == nil {
		err = spelling.Check("format", o.format, formatText, "json", "mermaid", "html")
	}
	if err != nil {
		return nil, fmt.Errorf("%w\nrun \"retryvet map -h\" for usage", err)
	}
	return o, nil
}

// drawMap runs "retryvet map".
func drawMap(ctx context.Context, printer *output.Printer, args []string) status {
	o, err := parseMapFlags(args, settings.Default())
	if errors.Is(err, flag.ErrHelp) {
		fmt.Fprint(printer.Out, "Usage: retryvet map [flags] [packages]\n\nIt lists the paths from entry points to dependencies through retries, worst first.\n\nFlags:\n")
		flags := new(mapOptions).flags()
		flags.SetOutput(printer.Out)
		flags.PrintDefaults()
		return clean
	}
	if err == nil {
		printer.Settings, err = o.readSettings(printer.Dir)
	}
	if err == nil {
		o, err = parseMapFlags(args, printer.Settings)
	}
	if err != nil {
		return conclude(printer, failed, err)
	}
	s, err := o.run(ctx, printer)
	return conclude(printer, s, err)
}

func (o *mapOptions) run(ctx context.Context, printer *output.Printer) (status, error) {
	// The workers need no settings, so one cache serves them all.
	printer.Settings = settings.Default()
	printer.Settings.Host.WantsMap = true
	atlas, failures, err := survey(ctx, newDriver(printer, o.tags), o.patterns)
	if err != nil {
		return failed, err
	}
	m := atlas.Map(o.settings, printer.Dir)
	switch {
	case len(m.Paths) == 0 && len(failures) > 0: // an empty map would say that nothing retries
	case o.format == "json":
		err = m.JSON(printer.Out)
	case o.format == "mermaid":
		err = m.Mermaid(printer.Out)
	case o.format == "html":
		err = m.HTML(printer.Out)
	default:
		err = printer.Map(m)
	}
	for _, at := range m.Skipped {
		printer.Errorf("%v: notice: this function is too large to follow, so its paths are left out", at)
	}
	s := clean
	for _, p := range m.Paths {
		if o.maxRequests > 0 && p.Exceeds(o.maxRequests) {
			printer.Errorf("%v: %s may send %s through %s; the limit is %d", p.Entry.At, p.Entry.Name, p.Load(), p.Dependency.Name, o.maxRequests)
			s = reported
		}
	}
	if printer.Failures(failures); len(failures) > 0 {
		s = failed
	}
	return s, err
}

// survey analyses the packages, and then those of their modules that their paths run through.
func survey(ctx context.Context, d *driver.Driver, patterns []string) (*retrymap.Atlas, []driver.Failure, error) {
	atlas := retrymap.NewAtlas()
	var failures []driver.Failure
	for asked := true; len(patterns) > 0; patterns, asked = atlas.Missing(), false {
		result, err := d.Analyze(ctx, driver.Request{Patterns: patterns})
		if err != nil {
			return nil, nil, err
		}
		failures = append(failures, result.Failures...)
		for _, report := range result.Reports {
			if err := atlas.Add(report.Message, asked); err != nil {
				return nil, nil, err
			}
		}
	}
	return atlas, failures, nil
}
