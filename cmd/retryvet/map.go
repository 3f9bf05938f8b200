package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/baseline"
	"github.com/retryvet/retryvet/internal/driver"
	"github.com/retryvet/retryvet/internal/mesh"
	"github.com/retryvet/retryvet/internal/output"
	"github.com/retryvet/retryvet/internal/retrymap"
	"github.com/retryvet/retryvet/internal/settings"
	"github.com/retryvet/retryvet/internal/spelling"
)

// mapOptions are what the command line of "retryvet map" asks for.
type mapOptions struct {
	options
	writeMap string
}

// mapFlags are those that it shares with linting.
var mapFlags = []string{
	"config", "tags", "exclude", "baseline", "retry-helper", "retry-owner",
	"set", "mesh", "services", "inbound-retries", "outbound-retries", "max-requests", "stored-map",
}

func (o *mapOptions) flags() *flag.FlagSet {
	flags := flag.NewFlagSet("retryvet map", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	o.options.flags().VisitAll(func(f *flag.Flag) {
		if slices.Contains(mapFlags, f.Name) {
			flags.Var(f.Value, f.Name, strings.TrimPrefix(f.Usage, "for the map, "))
		}
	})
	flags.StringVar(&o.format, "format", formatText, "the `format` of the map: text, json, markdown, mermaid or html")
	flags.StringVar(&o.writeMap, "write-map", "", "store each entry point's figures in this `file`, and exit 0")
	return flags
}

func parseMapFlags(args []string, base settings.Settings) (*mapOptions, error) {
	o := &mapOptions{options: options{settings: base}}
	flags := o.flags()
	err := parseArgs(flags, args)
	if o.patterns = flags.Args(); len(o.patterns) == 0 {
		o.patterns = []string{"./..."}
	}
	if err == nil {
		err = spelling.Check("format", o.format, formatText, "json", "markdown", "mermaid", "html")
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
	// The files come first, so that a bad one costs no analysis.
	in, err := o.readInputs(printer)
	if err != nil {
		return failed, err
	}
	stored, err := o.readStored()
	if err != nil {
		return failed, err
	}
	builder, result, err := o.survey(ctx, printer)
	if err != nil {
		return failed, err
	}
	m, err := builder.Map(in)
	if err != nil {
		return failed, err
	}
	for _, name := range m.Untaken {
		printer.Errorf("warning: set: %q changes nothing: no setting of that name and kind of value was seen", name+"="+o.settings.Values[name])
	}
	covered, rest := stored.Split(result.Covers)
	if o.writeMap != "" {
		return o.store(printer, m, rest, result.Failures)
	}

	verdict := retrymap.Verdict{Compared: stored != nil, Unanalysed: len(result.Failures)}
	if verdict.Compared {
		verdict.Changes = covered.Compare(m.Stored())
	}
	if o.settings.MaxRequests > 0 {
		verdict.Breaches = m.Over(o.settings.MaxRequests)
	}
	err = o.print(printer, m, verdict)
	for _, fn := range m.Skipped {
		printer.Errorf("%v: notice: this function is too large to follow, so its paths are left out", fn.At)
	}
	printer.MapVerdict(verdict)
	switch printer.Failures(result.Failures); {
	case len(result.Failures) > 0:
		return failed, err
	case verdict.Fails():
		return reported, err
	}
	return clean, err
}

func (o *mapOptions) readInputs(printer *output.Printer) (in retrymap.Inputs, err error) {
	in = retrymap.Inputs{Settings: o.settings, Dir: printer.Dir}
	paths := slices.Clone(o.settings.Mesh)
	for i, path := range paths {
		if filepath.Base(path) == mesh.Stdin { // the settings have made it absolute
			paths[i] = mesh.Stdin
		}
	}
	if in.Mesh, err = mesh.Read(paths, os.Stdin); err != nil {
		return in, fmt.Errorf("mesh: %w", err)
	}
	if len(paths) > 0 && in.Mesh.Empty() {
		printer.Errorf("warning: mesh: found no Istio, Envoy or Gateway API route in %s", strings.Join(paths, ", "))
	}
	for _, s := range in.Mesh.Unread {
		printer.Errorf("%s:%d: warning: %q may set retries in a way that is not read, so they are not counted", s.File, s.Line, s.Resource)
	}
	if o.settings.Baseline != "" {
		in.Baseline, err = baseline.Read(o.settings.Baseline)
	}
	return in, err
}

// readStored returns the map to compare with or to update, or nil if there is none.
func (o *mapOptions) readStored() (retrymap.Stored, error) {
	if o.writeMap != "" {
		stored, err := retrymap.ReadStored(o.writeMap)
		if err == nil || errors.Is(err, fs.ErrNotExist) || errors.Is(err, retrymap.ErrEmpty) {
			return stored, nil
		}
		return nil, fmt.Errorf("%w\nto start afresh, remove the file", err)
	}
	if o.settings.StoredMap == "" {
		return nil, nil
	}
	return retrymap.ReadStored(o.settings.StoredMap)
}

// store writes the map, with what was stored for the packages outside this run.
func (o *mapOptions) store(printer *output.Printer, m *retrymap.Map, rest retrymap.Stored, failures []driver.Failure) (status, error) {
	if printer.Failures(failures); len(failures) > 0 {
		return failed, fmt.Errorf("did not write %s, because it would be incomplete", o.writeMap)
	}
	next := m.Stored()
	maps.Copy(next, rest)
	if err := next.Write(o.writeMap); err != nil {
		return failed, err
	}
	printer.Errorf("wrote %s: %s", o.writeMap, m.Summary())
	return clean, nil
}

func (o *mapOptions) print(printer *output.Printer, m *retrymap.Map, verdict retrymap.Verdict) error {
	switch {
	case o.format == "markdown":
		return m.Markdown(printer.Out, verdict)
	case len(m.Paths) == 0 && verdict.Unanalysed > 0: // an empty map would say that nothing retries
		return nil
	case o.format == "json":
		return m.JSON(printer.Out)
	case o.format == "mermaid":
		return m.Mermaid(printer.Out)
	case o.format == "html":
		return m.HTML(printer.Out)
	}
	return printer.Map(m)
}

// survey also returns the result for the packages that were asked for, with the failures of all.
func (o *mapOptions) survey(ctx context.Context, printer *output.Printer) (b *retrymap.Builder, asked *driver.Result, err error) {
	printer.Settings = o.settings
	d := newDriver(printer, o.tags)
	b, err = retrymap.Survey(func(patterns []string, values map[string]string) (found []*retrymap.PackagePaths, err error) {
		// The workers need only the values, so one cache serves all other settings.
		s := settings.Default()
		s.Host.WantsMap, s.Values = true, values
		d.Settings = forWorkers(s)
		result, err := d.Analyze(ctx, driver.Request{Patterns: patterns})
		if err != nil {
			return nil, err
		}
		if asked == nil {
			asked = result
		} else {
			asked.Failures = append(asked.Failures, result.Failures...)
		}
		for _, data := range result.Data[retrymap.Name] {
			paths := new(retrymap.PackagePaths)
			if err := json.Unmarshal(data.JSON, paths); err != nil {
				return nil, err
			}
			found = append(found, paths)
		}
		return found, nil
	}, o.patterns, o.settings.Values)
	return b, asked, err
}
