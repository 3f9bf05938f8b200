package fixtest

import (
	"cmp"
	"flag"
	"fmt"
	"go/token"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/analysis/passes/copylock"
	"golang.org/x/tools/go/analysis/passes/httpresponse"
	"golang.org/x/tools/go/analysis/passes/loopclosure"
	"golang.org/x/tools/go/analysis/passes/lostcancel"
	"golang.org/x/tools/go/analysis/passes/printf"
	"golang.org/x/tools/go/analysis/passes/stdversion"
	"golang.org/x/tools/go/analysis/passes/unreachable"
	"golang.org/x/tools/go/packages"

	"github.com/retryvet/retryvet/internal/detail"
	"github.com/retryvet/retryvet/internal/rule"
	"github.com/retryvet/retryvet/internal/settings"
)

// vet holds the checks of go vet that a fix could offend.
var vet = []*analysis.Analyzer{
	copylock.Analyzer, httpresponse.Analyzer, loopclosure.Analyzer, lostcancel.Analyzer,
	printf.Analyzer, stdversion.Analyzer, unreachable.Analyzer,
}

// findings are what linting one program found.
type findings struct {
	errors  []string // from the compiler, go vet or a broken rule
	reports []report
}

// A report is a diagnostic and its fix.
type report struct {
	file  string
	line  int
	check string
	title string
	note  bool
	edits map[string][]edit // by file
}

func (r report) lacksFix() bool { return len(r.edits) == 0 }

func (r report) String() string {
	return fmt.Sprintf("%s:%d: %s: %s", r.file, r.line, r.check, cmp.Or(r.title, "no fix"))
}

// lint type-checks, vets and analyses the programs, and returns the findings by folder.
func (m *module) lint(analyzers []*analysis.Analyzer) map[string]findings {
	m.seal()
	loaded, err := packages.Load(&packages.Config{Mode: packages.LoadAllSyntax | packages.NeedModule, Dir: m.root}, modulePath+"/...")
	must(m.t, err)
	found := map[string]findings{}
	var sound []*packages.Package
	for _, pkg := range loaded {
		dir, f := folder(pkg), found[folder(pkg)]
		for _, err := range pkg.Errors {
			f.errors = append(f.errors, strings.TrimPrefix(err.Error(), filepath.Join(m.root, dir)+string(filepath.Separator)))
		}
		found[dir] = f
		dependency := strings.Count(pkg.Module.Path, "/") > 1
		if !pkg.IllTyped && dir != "faults" && dir != helpers && !dependency {
			sound = append(sound, pkg)
		}
	}
	graph, err := checker.Analyze(slices.Concat(m.configure(analyzers), vet), sound, nil)
	must(m.t, err)
	for _, action := range graph.Roots {
		dir, f := folder(action.Package), found[folder(action.Package)]
		f.add(action, filepath.Join(m.root, dir), m.cases[dir] != nil && m.cases[dir].across)
		found[dir] = f
	}
	for _, f := range found {
		slices.SortStableFunc(f.reports, func(a, b report) int {
			return cmp.Or(cmp.Compare(a.file, b.file), cmp.Compare(a.line, b.line), cmp.Compare(a.check, b.check))
		})
	}
	return found
}

// configure returns analyzers that turn on, in each program, the checks that its case enables.
func (m *module) configure(analyzers []*analysis.Analyzer) (configured []*analysis.Analyzer) {
	for _, a := range analyzers {
		if a.URL == "" { // it is no rule, and has no settings
			configured = append(configured, a)
			continue
		}
		b := *a
		b.Run = func(pass *analysis.Pass) (any, error) {
			_, dir, _ := strings.Cut(pass.Pkg.Path(), modulePath+"/")
			dir, _, _ = strings.Cut(dir, "/")
			c := cmp.Or(m.cases[dir], new(testCase))
			s, flags := settings.Default().OfferingAll(), new(flag.FlagSet)
			s.Register(flags)
			s.Host.EditsAcrossFiles, s.RetryHelper = c.across, strings.Replace(c.helper, c.name, dir, 1)
			if c.safe {
				s.Fixes, s.Host.OffersAll, s.Notes = settings.SafeFixes, false, true
			}
			if !c.alone {
				s.Host.Env.Modules = []settings.Module{{Path: pass.Module.Path, Helpers: modulePath + "/" + helpers}}
			}
			if err := flags.Set("enable", strings.Join(c.enabled, ",")); err != nil && c.enabled != nil {
				return nil, err
			}
			return rule.With(a, s).Run(pass)
		}
		configured = append(configured, &b)
	}
	return configured
}

func folder(pkg *packages.Package) string { return strings.Split(pkg.PkgPath, "/")[1] }

// add records what one analyzer found in a package of the program in dir.
func (f *findings) add(action *checker.Action, dir string, across bool) {
	locate := func(pos token.Pos) (*token.File, string) {
		file := action.Package.Fset.File(pos)
		return file, filepath.ToSlash(file.Name()[len(dir)+1:])
	}
	if action.Err != nil {
		f.errors = append(f.errors, fmt.Sprintf("%s: %v", action.Analyzer, action.Err))
	}
	for _, d := range action.Diagnostics {
		file, name := locate(d.Pos)
		r := report{file: name, line: file.Line(d.Pos), check: action.Analyzer.Name + "/" + d.Category, note: strings.HasPrefix(d.Message, detail.NotePrefix)}
		if slices.Contains(vet, action.Analyzer) {
			f.errors = append(f.errors, fmt.Sprintf("%s:%d: go vet: %s", r.file, r.line, d.Message))
			continue
		}
		if err := r.setFix(d.SuggestedFixes, locate, across); err != nil {
			f.errors = append(f.errors, fmt.Sprintf("%v: %v", r, err))
		}
		f.reports = append(f.reports, r)
	}
}

// setFix takes over the fix of a diagnostic if the host can apply it.
func (r *report) setFix(fixes []analysis.SuggestedFix, locate func(token.Pos) (*token.File, string), across bool) error {
	if len(fixes) > 1 {
		return fmt.Errorf("%d fixes for one report", len(fixes))
	}
	for _, fix := range fixes {
		r.title, r.edits = fix.Message, map[string][]edit{}
		for _, e := range fix.TextEdits {
			file, name := locate(e.Pos)
			if name != r.file && !across {
				return fmt.Errorf("the edit %q is in another file", e.NewText)
			}
			r.edits[name] = append(r.edits[name], edit{file.Offset(e.Pos), file.Offset(max(e.Pos, e.End)), string(e.NewText)})
		}
	}
	for _, edits := range r.edits {
		slices.SortStableFunc(edits, byPosition)
	}
	return nil
}
