package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"strings"

	"github.com/retryvet/retryvet/analyzers"
	"github.com/retryvet/retryvet/internal/settings"
)

// options are what the command line asks for.
type options struct {
	json, fix, diff, version bool
	tags                     string
	settings                 settings.Settings
	patterns                 []string
}

func (o *options) flags() *flag.FlagSet {
	flags := flag.NewFlagSet("retryvet", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.BoolVar(&o.json, "json", false, "print reports and their fixes as JSON, and exit 0 even if there are some")
	flags.BoolVar(&o.fix, "fix", false, "apply the fixes")
	flags.BoolVar(&o.diff, "diff", false, "print the fixes as a unified diff, and write nothing")
	flags.BoolVar(&o.version, "version", false, "print the version")
	flags.StringVar(&o.tags, "tags", "", "a comma-separated `list` of build tags")
	o.settings = settings.Default()
	o.settings.Register(flags)
	flags.BoolVar(&o.settings.IncludeTests, "test", false, "short for -include-tests")
	return flags
}

func parseOptions(args []string) (*options, error) {
	o := new(options)
	flags := o.flags()
	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	if o.patterns = flags.Args(); len(o.patterns) == 0 {
		o.patterns = []string{"./..."}
	}
	for _, pattern := range o.patterns {
		if strings.HasPrefix(pattern, "-") {
			return nil, fmt.Errorf("flag %s must come before the packages", pattern)
		}
	}
	if o.json && o.diff {
		return nil, errors.New("-json and -diff both print to standard output; choose one")
	}
	return o, o.settings.Validate()
}

func usage(w io.Writer) {
	fmt.Fprint(w, `retryvet finds retry and timeout faults in Go code, and fixes them.

Usage: retryvet [flags] [packages]

Packages are named as for the go command; the default is ./...

Analyzers:
`)
	for _, a := range analyzers.All() {
		summary, _, _ := strings.Cut(a.Doc, "\n")
		fmt.Fprintf(w, "  %-16s%s\n", a.Name, summary)
	}
	fmt.Fprint(w, "\nFlags:\n")
	flags := new(options).flags()
	flags.SetOutput(w)
	flags.PrintDefaults()
	fmt.Fprint(w, `
Environment:
  RETRYVET_CACHE  the cache folder (default: retryvet in the user's cache folder)
  NO_COLOR        turns colour off

Exit status: 0 clean, 1 reports, 2 could not analyse or bad usage.
`)
}
