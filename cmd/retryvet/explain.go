package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/retryvet/retryvet/internal/checks"
	"github.com/retryvet/retryvet/internal/output"
	"github.com/retryvet/retryvet/internal/settings"
)

// explain runs "retryvet explain".
func explain(_ context.Context, printer *output.Printer, args []string) status {
	const usage = "usage: retryvet explain [CHECK]"
	var err error
	switch {
	case len(args) == 0:
		if printer.Settings, err = settings.Find(printer.Dir); err == nil {
			err = printer.Checks()
		}
	case args[0] == "-h" || args[0] == "-help" || args[0] == "--help":
		fmt.Fprintln(printer.Out, usage)
	case len(args) > 1 || strings.HasPrefix(args[0], "-"):
		err = errors.New(usage)
	default:
		if err = checks.Known(args[0]); err == nil {
			err = printer.Explain(args[0])
		}
	}
	return conclude(printer, clean, err)
}
