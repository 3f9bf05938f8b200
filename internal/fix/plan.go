// Package fix applies the fixes that come with reports, and loses nothing in doing so.
//
// All the work is done in memory: fixes are merged, the result is analysed
// again, and so on until no fix is left. A fix after which some package would
// not type-check, its tests included, is withheld.
package fix

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/retryvet/retryvet/internal/checks"
	"github.com/retryvet/retryvet/internal/driver"
)

// Analyze is the signature of [driver.Driver.Analyze].
type Analyze func(context.Context, driver.Request) (*driver.Result, error)

// A Change is what the fixes make of one file.
type Change struct {
	File string
	// Old is nil for a file that does not exist yet.
	Old, New []byte
	// Fixed holds the reports whose fixes were applied, with Posn moved to their lines in New.
	Fixed []driver.Report
	// Helpers reports that the file only gains what the fixes in others call.
	Helpers bool

	pkg []string
}

// A Refusal says why a fix is withheld, or why a file or the package in a folder is left untouched.
type Refusal struct {
	// At has no line unless it is that of a report.
	At     driver.Position
	Reason string
	// Wanted reports that the user asked for it, so that it is no failure.
	Wanted bool
}

// A Plan holds fixed files that are ready to be written.
type Plan struct {
	// After is the analysis of the code as the plan leaves it.
	After *driver.Result

	analyze Analyze
	request driver.Request
	modules *Modules
	before  *driver.Result
	changes map[string]*Change // by file
	helpers []*Change          // what the changes need

	refused  map[string]Refusal // by file or folder
	withheld map[fixID]Refusal
	// postponed holds the fixes that sit out a round, so that a faulty one can be told from the others.
	postponed map[fixID]bool
	// hasty holds the fixes that have sat out a round for making a key beneath another retry.
	hasty map[fixID]bool
	// unsettled reports that some fix has never removed its report.
	unsettled bool
	// checksTests type-checks the tests in each round.
	checksTests bool
}

// Prepare fixes the requested packages in memory.
func Prepare(ctx context.Context, analyze Analyze, req driver.Request, modules *Modules) (*Plan, error) {
	p := &Plan{
		analyze: analyze, request: req, modules: modules, changes: make(map[string]*Change),
		refused: make(map[string]Refusal), withheld: make(map[fixID]Refusal), postponed: make(map[fixID]bool),
		hasty: make(map[fixID]bool),
	}
	if err := p.Refresh(ctx); err != nil {
		return nil, err
	}
	p.before = p.After
	if err := p.settle(ctx); err != nil {
		return nil, err
	}
	// A package that was given up on must not leave behind what its fixes did to others.
	if p.unsettled {
		if err := p.startOver(ctx); err != nil {
			return nil, err
		}
	}
	// Fixes rarely break a test, so tests are checked once, and in each round only after that fails.
	broken, err := p.brokenTests(ctx)
	if err != nil || len(broken) == 0 {
		return p, err
	}
	p.checksTests = true
	return p, p.startOver(ctx)
}

// startOver drops all changes and settles again. What has been refused stays so.
func (p *Plan) startOver(ctx context.Context) error {
	clear(p.changes)
	clear(p.hasty)
	p.After, p.helpers = p.before, nil
	return p.settle(ctx)
}

// Changes returns the changed files, sorted by name.
func (p *Plan) Changes() []*Change {
	all := maps.Clone(p.changes)
	for _, change := range p.helpers {
		all[change.File] = change
	}
	return slices.SortedFunc(maps.Values(all), func(a, b *Change) int { return cmp.Compare(a.File, b.File) })
}

// Refusals returns what has a fix but is left as it is, sorted by position.
func (p *Plan) Refusals() []Refusal {
	refusals := slices.AppendSeq(slices.Collect(maps.Values(p.refused)), maps.Values(p.withheld))
	slices.SortFunc(refusals, func(a, b Refusal) int {
		return cmp.Or(cmp.Compare(a.At.File, b.At.File), cmp.Compare(a.At.Line, b.At.Line), cmp.Compare(a.Reason, b.Reason))
	})
	return refusals
}

// NeedReview counts the fixes in After that need review. Several reports can share one.
func (p *Plan) NeedReview() int {
	fixes := make(map[string]bool)
	for _, r := range p.After.Reports {
		if p.After.Fixable(r) && checks.NeedsReview(r.Fixes[0].Title) {
			fixes[fmt.Sprint(r.Fixes[0])] = true
		}
	}
	return len(fixes)
}

// Refresh sets After anew.
func (p *Plan) Refresh(ctx context.Context) (err error) {
	if p.helpers, err = p.modules.helperFiles(p.changes); err != nil {
		return err
	}
	req := p.request
	req.Overlay = p.overlay()
	p.After, err = p.analyze(ctx, req)
	return err
}

func (p *Plan) overlay() map[string][]byte {
	overlay := make(map[string][]byte)
	for _, change := range p.Changes() {
		overlay[change.File] = change.New
	}
	return overlay
}

// refusePackage drops every change to the package of a file, and allows no more.
func (p *Plan) refusePackage(file, reason string) {
	dir := filepath.Dir(file)
	if _, known := p.refused[dir]; !known {
		p.refused[dir] = Refusal{At: driver.Position{File: dir}, Reason: reason}
	}
	maps.DeleteFunc(p.changes, func(name string, _ *Change) bool { return filepath.Dir(name) == dir })
}
