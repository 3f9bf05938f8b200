package main

import (
	"flag"
	"fmt"
	"strings"

	"github.com/retryvet/retryvet/internal/spelling"
)

// parseArgs parses flags that packages follow. It refuses the slips that would
// otherwise do something else in silence, or fail far from their cause.
func parseArgs(flags *flag.FlagSet, args []string) error {
	if err := flags.Parse(args); err != nil {
		return suggestFlag(flags, err)
	}
	own := args[:len(args)-flags.NArg()]
	for i, arg := range own {
		name, value, joined := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		f := flags.Lookup(name)
		if f == nil || !strings.HasPrefix(arg, "-") {
			continue
		}
		if !joined && i+1 < len(args) {
			value = args[i+1]
		}
		if err := checkValue(f, value, joined); err != nil {
			return err
		}
	}
	for _, arg := range flags.Args() {
		if strings.HasPrefix(arg, "-") {
			return fmt.Errorf("flag %s must come before the packages", arg)
		}
		if strings.IndexAny(arg, "–—") == 0 { // as pasted from a word processor
			return fmt.Errorf("%s begins with a dash; a flag begins with a hyphen", arg)
		}
	}
	return nil
}

// checkValue judges what follows a flag, after an equals sign if joined is set.
func checkValue(f *flag.Flag, value string, joined bool) error {
	kind, _ := flag.UnquoteUsage(f)
	isPackages := value == "./..." || kind == "file" && strings.HasSuffix(value, "...")
	switch {
	case kind == "" && !joined && (value == "true" || value == "false"):
		return fmt.Errorf("write -%s=%s, or %[2]s is taken for a package", f.Name, value)
	case kind == "":
		return nil
	case isPackages:
		return fmt.Errorf("-%s needs its %s, and %s names packages; write -%[1]s %[4]s %[3]s", f.Name, kind, value, strings.ToUpper(kind))
	case !joined && strings.HasPrefix(value, "-") && value != "-": // which is standard input
		return fmt.Errorf("-%s needs its %s, and %s is another flag", f.Name, kind, value)
	}
	return nil
}

// suggestFlag adds the nearest name to the error for a flag that is not defined.
func suggestFlag(flags *flag.FlagSet, err error) error {
	name, undefined := strings.CutPrefix(err.Error(), "flag provided but not defined: ")
	if !undefined {
		return err
	}
	var names []string
	flags.VisitAll(func(f *flag.Flag) { names = append(names, "-"+f.Name) })
	return spelling.Check("flag", name, names...)
}
