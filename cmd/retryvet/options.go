package main

import (
	"errors"
	"flag"
	"fmt"
	"io"

	"github.com/retryvet/retryvet/analyzers"
	"github.com/retryvet/retryvet/internal/checks"
	"github.com/retryvet/retryvet/internal/settings"
	"github.com/retryvet/retryvet/internal/spelling"
)

// The values of -format.
const (
	formatText   = "text"
	formatSARIF  = "sarif"
	formatGitHub = "github"
)

// options are what the command line asks for.
type options struct {
	json, fix, diff, version bool
	baselineFlag             bool // the baseline is named on the command line, not just in the settings
	tags, config, format     string
	writeBaseline            string
	settings                 settings.Settings
	patterns                 []string
}

func (o *options) flags() *flag.FlagSet {
	flags := flag.NewFlagSet("retryvet", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.BoolVar(&o.json, "json", false, "print reports and their fixes as JSON, and exit 0 even if there are some")
	flags.StringVar(&o.format, "format", formatText, "the `format` of reports: text, sarif or github")
	flags.BoolVar(&o.fix, "fix", false, "apply the fixes")
	flags.BoolVar(&o.diff, "diff", false, "print the fixes as a unified diff, and write nothing")
	flags.StringVar(&o.writeBaseline, "write-baseline", "", "record the reports in this `file`, and exit 0")
	flags.StringVar(&o.config, "config", "", "the settings `file` (default: the first .retryvet.yml from the module upwards)")
	flags.BoolVar(&o.version, "version", false, "print the version")
	flags.StringVar(&o.tags, "tags", "", "a comma-separated `list` of build tags")
	o.settings.Register(flags)
	flags.BoolVar(&o.settings.IncludeTests, "test", o.settings.IncludeTests, "short for -include-tests")
	return flags
}

// parseOptions reads the flags twice: to learn which settings file applies in dir, then to lay them over it.
func parseOptions(args []string, dir string) (o *options, err error) {
	if o, err = parseFlags(args, settings.Default()); err != nil || o.version {
		return o, err
	}
	s, err := o.readSettings(dir)
	if err != nil {
		return nil, err
	}
	if o, err = parseFlags(args, s); err != nil {
		return nil, err
	}
	return o, o.settings.Validate()
}

func (o *options) readSettings(dir string) (settings.Settings, error) {
	if o.config != "" {
		return settings.Load(o.config, dir)
	}
	return settings.Find(dir)
}

func parseFlags(args []string, base settings.Settings) (*options, error) {
	o := &options{settings: base}
	flags := o.flags()
	err := parseArgs(flags, args)
	flags.Visit(func(f *flag.Flag) { o.baselineFlag = o.baselineFlag || f.Name == "baseline" })
	if o.patterns = flags.Args(); len(o.patterns) == 0 {
		o.patterns = []string{"./..."}
	}
	if err == nil {
		err = o.validate()
	}
	if err != nil {
		return nil, fmt.Errorf("%w\nrun \"retryvet -h\" for usage", err)
	}
	return o, nil
}

func (o *options) validate() error {
	switch formatted := o.format != formatText; {
	case o.format == "json":
		return errors.New("for JSON, use -json")
	case o.json && o.diff, o.json && formatted, o.diff && formatted:
		return errors.New("-json, -format and -diff all print to standard output; choose one")
	case o.writeBaseline != "" && (o.json || formatted || o.fix || o.diff || o.baselineFlag):
		return errors.New("-write-baseline cannot be used with -baseline, -fix, -diff, -json or -format")
	}
	return spelling.Check("format", o.format, formatText, formatSARIF, formatGitHub)
}

func usage(w io.Writer) {
	fmt.Fprint(w, "retryvet finds retry and timeout faults in Go code, and fixes them.\n\nUsage: retryvet [flags] [packages]\n")
	for _, sub := range subcommands {
		fmt.Fprintf(w, "       retryvet %-28s%s\n", sub.name+" "+sub.args, sub.summary)
	}
	fmt.Fprint(w, "\nPackages are named as for the go command; the default is ./...\n\nAnalyzers:\n")
	for _, a := range analyzers.All() {
		fmt.Fprintf(w, "  %-16s%s\n", a.Name, checks.Of(a.Name).Summary)
	}
	fmt.Fprint(w, "\nFlags:\n")
	flags := (&options{settings: settings.Default()}).flags()
	flags.SetOutput(w)
	flags.PrintDefaults()
	fmt.Fprint(w, `
Environment:
  RETRYVET_CACHE  the cache folder (default: retryvet in the user's cache folder)
  NO_COLOR        turns colour off

Exit status: 0 clean, 1 reports, 2 could not analyse or bad usage.
`)
}
