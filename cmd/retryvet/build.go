package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/hosts"
	"github.com/retryvet/retryvet/internal/output"
)

// buildOptions are what "retryvet build" is asked for.
type buildOptions struct{ output, src, version string }

func (o *buildOptions) flags() *flag.FlagSet {
	var pinned []string
	for _, h := range hosts.All {
		pinned = append(pinned, h.Name+" "+h.Version)
	}
	flags := flag.NewFlagSet("retryvet build", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&o.output, "o", "", "the `file` to write, or its folder (default: the host's name, in the current folder)")
	flags.StringVar(&o.src, "src", "", "the `folder` of a checkout of retryvet (default: the current folder if it is one, else this program's version)")
	flags.StringVar(&o.version, "version", "", "the host's `version` (default: "+strings.Join(pinned, ", ")+")")
	return flags
}

// build runs "retryvet build".
func build(ctx context.Context, printer *output.Printer, args []string) status {
	b, err := parseBuild(args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		buildUsage(printer.Out)
		return clean
	case err != nil:
		printer.Errorf("%v\nrun \"retryvet build -h\" for usage", err)
		return failed
	}
	b.Progress = printer.Err
	if err := b.Run(ctx); err != nil {
		printer.Errorf("%v", err)
		return failed
	}
	fmt.Fprintf(printer.Err, "Built %s\n%s\n", b.Output, b.Host.Next)
	return clean
}

func parseBuild(args []string) (b hosts.Build, err error) {
	// Flags may stand on either side of the host.
	var o buildOptions
	var names []string
	for flags := o.flags(); len(args) > 0; {
		if err := flags.Parse(args); err != nil {
			return b, err
		}
		if args = flags.Args(); len(args) > 0 {
			names, args = append(names, args[0]), args[1:]
		}
	}
	if len(names) != 1 {
		return b, errors.New("name one host: golangci-lint or gopls")
	}
	i := slices.IndexFunc(hosts.All, func(h hosts.Host) bool { return h.Name == names[0] })
	if i < 0 {
		return b, fmt.Errorf("unknown host %q: want golangci-lint or gopls", names[0])
	}
	b.Host = hosts.All[i]
	b.Version = cmp.Or(o.version, b.Host.Version)
	if b.Output, err = o.program(b.Host.Name); err != nil {
		return b, err
	}
	b.Source, err = o.source()
	return b, err
}

// program returns the absolute name of the file to write.
func (o *buildOptions) program(name string) (string, error) {
	file := cmp.Or(o.output, ".")
	if info, err := os.Stat(file); err == nil && info.IsDir() || os.IsPathSeparator(file[len(file)-1]) {
		if file = filepath.Join(file, name); runtime.GOOS == "windows" {
			file += ".exe"
		}
	}
	if info, err := os.Stat(file); err == nil && info.IsDir() {
		return "", fmt.Errorf("%s is a folder; name another file with -o", file)
	}
	return filepath.Abs(file)
}

func (o *buildOptions) source() (hosts.Source, error) {
	if o.src != "" {
		return hosts.Checkout(o.src)
	}
	var own string
	if info, ok := debug.ReadBuildInfo(); ok {
		own = info.Main.Version
	}
	return hosts.DefaultSource(own)
}

func buildUsage(w io.Writer) {
	fmt.Fprint(w, `Build golangci-lint or gopls with retryvet inside. It needs only Go and its module proxy.

Usage: retryvet build golangci-lint|gopls [flags]

Flags:
`)
	flags := new(buildOptions).flags()
	flags.SetOutput(w)
	flags.PrintDefaults()
}
