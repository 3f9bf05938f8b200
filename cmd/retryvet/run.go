package main

import (
	"context"
	"os"
	"runtime/debug"

	"github.com/fatih/color"
	"github.com/mattn/go-isatty"

	"github.com/retryvet/retryvet/internal/output"
)

// A status is an exit status. A greater one outranks a lesser.
type status int

const (
	clean status = iota
	reported
	failed
)

// A subcommand is chosen by the first argument. With none, the command lints.
type subcommand struct {
	name, args, summary string
	run                 func(context.Context, *output.Printer, []string) status
}

var subcommands = []subcommand{
	{"map", "[flags] [packages]", "show how many requests each path sends", drawMap},
	{"why", "FILE:LINE", "say what is made of a line, and why", explainLine},
	{"explain", "[CHECK]", "list the checks, or describe one", explain},
	{"build", "golangci-lint|gopls", "build that program with retryvet in it", build},
}

func run(ctx context.Context, args []string) status {
	printer := &output.Printer{Out: color.Output, Err: color.Error, Terminal: isatty.IsTerminal(os.Stdout.Fd()), Colour: !color.NoColor}
	var err error
	if printer.Dir, err = os.Getwd(); err != nil {
		return conclude(printer, failed, err)
	}
	for _, sub := range subcommands {
		if len(args) > 0 && args[0] == sub.name {
			return sub.run(ctx, printer, args[1:])
		}
	}
	if len(args) == 1 && (args[0] == "help" || args[0] == "version") { // as the go command has them
		args = []string{"-" + args[0]}
	}
	return lint(ctx, printer, args)
}

// conclude returns s, unless there is an error to print.
func conclude(printer *output.Printer, s status, err error) status {
	if err != nil {
		printer.Errorf("%v", err)
		return failed
	}
	return s
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Main.Version
	}
	return "(unknown)"
}
