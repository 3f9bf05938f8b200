// Package fix applies the fixes that come with reports, and loses nothing in doing so.
//
// All the work is done in memory: fixes are merged, the result is analysed
// again, and so on until no fix is left. Only a package that still type-checks
// at the end, its tests included, is written.
package fix

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/retryvet/retryvet/internal/checks"
	"github.com/retryvet/retryvet/internal/driver"
)

// maxRounds stops a fix that never removes its report. Others need a round for
// each fix that they overlap or uncover.
const maxRounds = 10

var errChanged = errors.New("changed since it was analysed")

// Analyze is the signature of [driver.Driver.Analyze].
type Analyze func(context.Context, driver.Request) (*driver.Result, error)

// A Change is what the fixes make of one file.
type Change struct {
	File     string
	Old, New []byte
	// Fixed holds the reports whose fixes were applied, with Posn moved to their lines in New.
	Fixed []driver.Report

	pkg []string
}

// A Refusal says why the package in a folder is left untouched.
type Refusal struct {
	Dir    string
	Reason string
}

// A Plan holds fixed files that are ready to be written.
type Plan struct {
	// After is the analysis of the code as the plan leaves it.
	After *driver.Result

	analyze Analyze
	request driver.Request
	before  *driver.Result
	changes map[string]*Change // by file
	refused map[string]string  // reasons, by folder
}

// Prepare fixes the requested packages in memory.
func Prepare(ctx context.Context, analyze Analyze, req driver.Request) (*Plan, error) {
	p := &Plan{analyze: analyze, request: req, changes: make(map[string]*Change), refused: make(map[string]string)}
	if err := p.Refresh(ctx); err != nil {
		return nil, err
	}
	p.before = p.After
	for round := 1; ; round++ {
		changed := p.refuseBroken(p.before, p.After) || p.applyRound(round > maxRounds)
		if !changed {
			if refused, err := p.checkTests(ctx); err != nil || !refused {
				return p, err
			}
		}
		if err := p.Refresh(ctx); err != nil {
			return nil, err
		}
	}
}

// Changes returns the changed files, sorted by name.
func (p *Plan) Changes() (changes []*Change) {
	for _, name := range slices.Sorted(maps.Keys(p.changes)) {
		changes = append(changes, p.changes[name])
	}
	return changes
}

// Refusals returns the packages that have fixes but are left untouched, sorted by folder.
func (p *Plan) Refusals() (refusals []Refusal) {
	for _, dir := range slices.Sorted(maps.Keys(p.refused)) {
		refusals = append(refusals, Refusal{dir, p.refused[dir]})
	}
	return refusals
}

func (p *Plan) overlay() map[string][]byte {
	overlay := make(map[string][]byte)
	for name, change := range p.changes {
		overlay[name] = change.New
	}
	return overlay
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
	req := p.request
	req.Overlay = p.overlay()
	p.After, err = p.analyze(ctx, req)
	return err
}

// refuse drops every change to the package of a file, and allows no more.
func (p *Plan) refuse(file, reason string) {
	dir := filepath.Dir(file)
	if p.refused[dir] == "" {
		p.refused[dir] = reason
	}
	maps.DeleteFunc(p.changes, func(name string, _ *Change) bool { return filepath.Dir(name) == dir })
}

// applyRound applies the fixes of the latest analysis, and reports whether another is needed.
// A fix that overlaps an earlier one comes up again in the next round.
func (p *Plan) applyRound(overdue bool) (changed bool) {
	edits, applied := make(patches), make(map[string][]driver.Report)
	checks := make(map[string]string) // one that edits each file
	for _, report := range p.After.Reports {
		if !p.After.Fixable(report) || !edits.add(report.Fixes[0]) {
			continue
		}
		home := report.Fixes[0].Edits[0].File
		for name := range report.Fixes[0].ByFile() {
			checks[name] = cmp.Or(checks[name], report.Check())
			if name == report.Posn.File {
				home = name
			}
		}
		applied[home] = append(applied[home], report)
	}
	for _, name := range slices.Sorted(maps.Keys(edits)) {
		if p.refused[filepath.Dir(name)] != "" {
			continue
		}
		edited, err := p.fixFile(name, edits[name], applied[name])
		if edited && overdue {
			err = fmt.Errorf("still has a fix for %s after %d rounds", checks[name], maxRounds)
		}
		if err != nil {
			p.refuse(name, fmt.Sprintf("%s %v", filepath.Base(name), err))
		}
		changed = changed || edited || err != nil
	}
	return changed
}

// fixFile applies the edits to a file, and records the reports that they mend.
func (p *Plan) fixFile(name string, edits patch, reports []driver.Report) (edited bool, err error) {
	file, change := p.After.Files[name], p.changes[name]
	if change == nil {
		content, err := os.ReadFile(name)
		if err != nil || !file.Holds(content) {
			return false, errChanged
		}
		change = &Change{File: name, Old: content, New: content, pkg: file.Package}
	}

	src, err := edits.apply(change.New)
	if err == nil {
		src, err = tidy(name, src, file.ImportNames)
	}
	if err != nil {
		return false, fmt.Errorf("would be broken by its fixes: %w", err)
	}
	if src = keepAsSaved(change.Old, src); bytes.Equal(src, change.New) {
		return false, nil
	}
	change.Fixed = append(change.Fixed, reports...)
	follow(change.Fixed, name, change.New, src)
	change.New = src
	p.changes[name] = change
	return true, nil
}
