package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/analyzers"
	"github.com/retryvet/retryvet/internal/baseline"
	"github.com/retryvet/retryvet/internal/checks"
	"github.com/retryvet/retryvet/internal/driver"
	"github.com/retryvet/retryvet/internal/output"
	"github.com/retryvet/retryvet/internal/settings"
	"github.com/retryvet/retryvet/internal/why"
)

const whyUsage = `Usage: retryvet why [flags] FILE:LINE [packages]

It says whether the code at a line is a retry, what its figures are and where they
come from, what is unknown, what each check concludes, and why there is no fix.
Name packages, such as ./..., to add the reports that they make about that code.

The flags are -config, -tags and the settings that "retryvet -h" lists.
`

// A question is one run of "retryvet why".
type question struct {
	options
	print *output.Printer
	line  settings.Line
	// syntax is the head of the file.
	syntax *ast.File
}

// explainLine runs "retryvet why".
func explainLine(ctx context.Context, printer *output.Printer, args []string) status {
	q := &question{options: options{settings: settings.Default()}, print: printer}
	// The flags are read twice: to learn which settings file applies, then to lay them over it.
	err := q.parse(args)
	if errors.Is(err, flag.ErrHelp) {
		fmt.Fprint(printer.Out, whyUsage)
		return clean
	}
	if err == nil {
		q.settings, err = q.readSettings(printer.Dir)
	}
	if err == nil {
		err = cmp.Or(q.parse(args), q.settings.Validate(), q.read())
	}
	if err != nil {
		return conclude(printer, failed, err)
	}
	s, err := q.run(ctx)
	return conclude(printer, s, err)
}

func (q *question) parse(args []string) error {
	flags := flag.NewFlagSet("retryvet why", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	q.flags().VisitAll(func(f *flag.Flag) {
		if !slices.Contains([]string{"json", "format", "fix", "diff", "write-baseline", "version"}, f.Name) {
			flags.Var(f.Value, f.Name, f.Usage)
		}
	})
	if err := parseArgs(flags, args); err != nil {
		return err
	}
	// A position is often pasted from a report, with its column and a colon.
	var at driver.Position
	if err := at.UnmarshalText([]byte(strings.TrimSuffix(flags.Arg(0), ":"))); err != nil || at.Line == 0 || filepath.Ext(at.File) != ".go" {
		return errors.New("name a line of a Go file, as in: retryvet why client.go:42")
	}
	file, err := filepath.Abs(at.File)
	q.line, q.patterns = settings.Line{File: file, Line: at.Line}, append([]string{filepath.Dir(file)}, flags.Args()[1:]...)
	return err
}

// read checks that the line exists.
func (q *question) read() error {
	text, err := os.ReadFile(q.line.File)
	if err != nil {
		return err
	}
	if lines := len(slices.Collect(strings.Lines(string(text)))); q.line.Line > lines {
		return fmt.Errorf("%s ends at line %d", filepath.Base(q.line.File), lines)
	}
	q.syntax, err = parser.ParseFile(token.NewFileSet(), q.line.File, text, parser.PackageClauseOnly|parser.ParseComments)
	return err
}

func (q *question) isTest() bool { return strings.HasSuffix(q.line.File, "_test.go") }

func (q *question) analyze(ctx context.Context, s settings.Settings) (*driver.Result, error) {
	q.print.Settings = s
	return newDriver(q.print, q.tags).Analyze(ctx, driver.Request{Patterns: q.patterns, Tests: q.isTest() || s.IncludeTests})
}

func (q *question) run(ctx context.Context) (status, error) {
	asking := q.settings.OfferingAll()
	asking.Host.Asked = q.line
	result, err := q.analyze(ctx, asking)
	if err != nil {
		return failed, err
	}
	q.print.Failures(result.Failures)
	place := fmt.Sprint(q.line.File, ":", q.line.Line)
	switch answers := result.Data[why.Name]; {
	case len(answers) > 0:
		var answer why.Answer
		if err := json.Unmarshal(answers[0].JSON, &answer); err != nil {
			return failed, err
		}
		return clean, q.tell(ctx, place, answer, result)
	case len(result.Failures) > 0:
		return failed, nil
	}
	q.print.Sentence("%s is not analysed, because this build leaves its file out; set -tags, GOOS, GOARCH or CGO_ENABLED to match it.", place)
	return clean, nil
}

func (q *question) tell(ctx context.Context, place string, answer why.Answer, result *driver.Result) error {
	switch {
	case answer.Function == "":
		return fmt.Errorf("line %d of %s is in no function or variable", q.line.Line, filepath.Base(q.line.File))
	case len(answer.Topics) == 0:
		q.print.Sentence("%s is in %s, which has no loop, and no call that is seen to leave the process.", place, answer.Function)
	case answer.Widened:
		q.print.Sentence("%s is no retry or call. This is about all of %s.", place, answer.Function)
	default:
		q.print.Sentence("%s is in %s.", place, answer.Function)
	}
	q.print.Topics(answer.Topics)
	if cause := q.unreported(); cause != "" {
		q.print.Sentence("")
		q.print.Sentence("No check reports here, because %s.", cause)
		return nil
	}
	conclusions, err := q.conclusions(answer, result)
	if err != nil {
		return err
	}
	q.print.Conclusions(conclusions, result)
	if answer.Open && len(q.patterns) == 1 {
		q.print.Sentence("")
		q.print.Sentence("The code that calls or wires it may show more. Add ./... to see the reports that are made there.")
	}
	return q.tellOfChecksOff(ctx, answer)
}

// unreported says why the file gets no reports, or returns "".
func (q *question) unreported() string {
	switch {
	case ast.IsGenerated(q.syntax):
		return "the file is generated"
	case q.settings.Excludes(q.line.File):
		return "the settings exclude the file"
	case q.isTest() && !q.settings.IncludeTests:
		return "the file is a test, and include-tests is off"
	}
	return ""
}

func (q *question) conclusions(answer why.Answer, result *driver.Result) (all []output.Conclusion, err error) {
	var accepted baseline.Baseline
	if q.settings.Baseline != "" {
		if accepted, err = baseline.Read(q.settings.Baseline); err != nil {
			return nil, err
		}
	}
	fresh := accepted.Judge(result, q.settings.Enabled).New
	reports := about(answer, slices.Concat(result.Reports, result.Silenced))
	for _, a := range analyzers.All() {
		c := output.Conclusion{Analyzer: a.Name, Silence: strings.Join(answer.Silence[a.Name], "; ")}
		if len(answer.Silence) > 0 && q.turnedOff(a.Name) {
			c.Silence = "the settings turn it off"
		}
		for _, r := range reports {
			switch {
			case r.Analyzer != a.Name:
			case r.Silenced:
				c.Silenced = append(c.Silenced, r)
			case slices.ContainsFunc(fresh, func(f driver.Report) bool { return f.Posn == r.Posn && f.Check() == r.Check() }):
				c.Reports = append(c.Reports, r)
			default:
				c.Accepted = append(c.Accepted, r)
			}
		}
		all = append(all, c)
	}
	return all, nil
}

// turnedOff reports whether the settings have turned off all of an analyzer that is on by default.
func (q *question) turnedOff(analyzer string) bool {
	runs := func(s settings.Settings) bool {
		return slices.ContainsFunc(checks.Of(analyzer).Checks, func(c checks.Check) bool { return s.Enabled(c.Name) })
	}
	return runs(settings.Default()) && !runs(q.settings)
}

// tellOfChecksOff takes a run of its own, since the checks that are on bear on the fixes.
func (q *question) tellOfChecksOff(ctx context.Context, answer why.Answer) error {
	everything := q.settings
	everything.Switches, everything.Strict = nil, true
	result, err := q.analyze(ctx, everything)
	if err != nil {
		return err
	}
	var names []string
	for _, r := range about(answer, result.Reports) {
		if !q.settings.Enabled(r.Check()) {
			names = append(names, r.Check())
		}
	}
	if slices.Sort(names); len(names) > 0 {
		q.print.Sentence("")
		q.print.Sentence("Off, but would report: %s.", strings.Join(slices.Compact(names), ", "))
	}
	return nil
}

// about keeps the reports that are in the code of an answer, or point at it.
func about(answer why.Answer, reports []driver.Report) []driver.Report {
	within := func(at driver.Position) bool {
		return slices.ContainsFunc(answer.Spans, func(s why.Span) bool { return s.Holds(at.File, at.Line) })
	}
	return slices.DeleteFunc(reports, func(r driver.Report) bool {
		return !within(r.Posn) && !slices.ContainsFunc(r.Related, func(related driver.Related) bool { return within(related.Posn) })
	})
}
