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

	"github.com/retryvet/retryvet/internal/driver"
	"github.com/retryvet/retryvet/internal/rewrite"
	"github.com/retryvet/retryvet/internal/settings"
)

const (
	// maxRounds stops a fix that never removes its report. Others need a round for
	// each fix that they overlap or uncover.
	maxRounds = 10
	// maxSetbacks is how many rounds that break a package earn another.
	maxSetbacks = 100
)

var errChanged = errors.New("changed since it was analysed")

// A fixID names a fix by what it writes, which other fixes do not move.
type fixID string

func idOf(r driver.Report) fixID {
	id := r.Function
	for _, e := range r.Fixes[0].Edits {
		id += fmt.Sprintf(" %q %d %q", e.File, e.End-e.Start, e.New)
	}
	return fixID(id)
}

// settle applies fixes, round after round, until none is left.
func (p *Plan) settle(ctx context.Context) error {
	for rounds, setbacks := 0, 0; ; {
		batch, edits := p.pick()
		changes, helpers, after := maps.Clone(p.changes), p.helpers, p.After
		changed, broken := p.apply(batch, edits, rounds >= maxRounds+min(setbacks, maxSetbacks))
		if changed && len(broken) == 0 {
			var err error
			if broken, err = p.verify(ctx); err != nil {
				return err
			}
		}
		switch {
		case len(broken) > 0 && len(batch) > 0:
			p.changes, p.helpers, p.After = changes, helpers, after
			p.narrow(batch, broken)
			setbacks++
		case changed && p.postponeKeys(batch):
			p.changes, p.helpers, p.After = changes, helpers, after
		case !changed && len(p.postponed) == 0:
			return nil
		default:
			clear(p.postponed)
			rounds++
		}
	}
}

// pick returns the reports whose fixes can be applied together, and their edits.
// A fix that overlaps an earlier one comes up again in the next round.
func (p *Plan) pick() (batch []driver.Report, edits patches) {
	// A fix that spans packages has seen more, such as a retry above the place where another would make a key.
	spanning := slices.DeleteFunc(slices.Clone(p.After.Reports), func(r driver.Report) bool { return len(r.Elsewhere) == 0 })
	if batch, edits = p.merge(spanning); len(batch) > 0 {
		return batch, edits
	}
	return p.merge(p.After.Reports)
}

func (p *Plan) merge(reports []driver.Report) (batch []driver.Report, edits patches) {
	edits = make(patches)
	for _, report := range reports {
		if !p.After.Fixable(report) {
			continue
		}
		_, withheld := p.withheld[idOf(report)]
		barred := slices.ContainsFunc(report.Fixes[0].Edits, func(e driver.Edit) bool { return !p.mayEdit(e.File) })
		if !withheld && !barred && !p.postponed[idOf(report)] && edits.add(report.Fixes[0]) {
			batch = append(batch, report)
		}
	}
	return batch, edits
}

// postponeKeys postpones, once, each fix that turns out to have made a key beneath another retry, and reports
// whether there is one. After the other fixes, that retry may be reported itself, and then it names the operation.
func (p *Plan) postponeKeys(batch []driver.Report) (found bool) {
	for _, fixed := range batch {
		take := settings.Request{Package: fixed.PackagePath(), Func: fixed.Function, Edit: rewrite.TakeKey}
		isAbove := func(r driver.Report) bool { return slices.Contains(r.Elsewhere, take) }
		if id := idOf(fixed); fixed.Check() == "nonidempotent/no-key" && !p.hasty[id] && slices.ContainsFunc(p.After.Reports, isAbove) {
			p.postponed[id], p.hasty[id], found = true, true, true
		}
	}
	return found
}

// mayEdit goes by a file's mode, since a rename or the superuser could write it regardless.
func (p *Plan) mayEdit(name string) bool {
	if isReadOnly(name) {
		p.refused[name] = Refusal{At: driver.Position{File: name}, Reason: "it is read-only", Wanted: true}
		return false
	}
	_, refused := p.refused[filepath.Dir(name)]
	return !refused
}

func isReadOnly(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode()&0o222 == 0
}

// narrow halves the fixes that may have broken each folder, and withholds one that is left alone.
func (p *Plan) narrow(batch []driver.Report, broken map[string]string) {
	for _, dir := range slices.Sorted(maps.Keys(broken)) {
		imports := p.modules.reached(p.modules.packages[dir])
		suspects := slices.DeleteFunc(slices.Clone(batch), func(r driver.Report) bool {
			return !slices.ContainsFunc(r.Fixes[0].Edits, func(e driver.Edit) bool {
				return filepath.Dir(e.File) == dir || slices.Contains(imports, p.modules.packages[filepath.Dir(e.File)])
			})
		})
		if len(suspects) == 0 { // outside a module, its imports are not known
			suspects = slices.Clone(batch)
		}
		slices.SortStableFunc(suspects, func(a, b driver.Report) int { return cmp.Compare(idOf(a), idOf(b)) })
		suspects = slices.CompactFunc(suspects, func(a, b driver.Report) bool { return idOf(a) == idOf(b) })
		if len(suspects) == 1 {
			p.withheld[idOf(suspects[0])] = Refusal{At: suspects[0].Posn, Reason: broken[dir]}
			continue
		}
		slices.SortStableFunc(suspects, func(a, b driver.Report) int { return cmp.Compare(a.Posn.File, b.Posn.File) })
		for _, report := range suspects[len(suspects)/2:] {
			p.postponed[idOf(report)] = true
		}
	}
}

// apply makes the edits of a round. It returns, by folder, why those that do not parse do not.
func (p *Plan) apply(batch []driver.Report, edits patches, overdue bool) (changed bool, broken map[string]string) {
	mended := make(map[string][]driver.Report)
	checks := make(map[string]string) // one that edits each file
	for _, report := range batch {
		home := report.Fixes[0].Edits[0].File
		for name := range report.Fixes[0].ByFile() {
			checks[name] = cmp.Or(checks[name], report.Check())
			if name == report.Posn.File {
				home = name
			}
		}
		mended[home] = append(mended[home], report)
	}
	broken = make(map[string]string)
	for _, name := range slices.Sorted(maps.Keys(edits)) {
		if !p.mayEdit(name) {
			continue
		}
		edited, err := p.fixFile(name, edits[name], mended[name])
		switch base := filepath.Base(name); {
		case errors.Is(err, errChanged):
			p.refusePackage(name, fmt.Sprintf("%s %v", base, err))
		case err != nil:
			broken[filepath.Dir(name)] = fmt.Sprintf("it would break %s: %v", base, err)
		case edited && overdue:
			p.unsettled = true
			p.refusePackage(name, fmt.Sprintf("%s still has a fix for %s after %d rounds", base, checks[name], maxRounds))
		}
		changed = changed || edited || err != nil
	}
	return changed, broken
}

// fixFile applies the edits to a file, and records the reports that they mend.
func (p *Plan) fixFile(name string, edits patch, reports []driver.Report) (edited bool, err error) {
	file := p.After.Files[name]
	change, err := p.current(name)
	if err != nil || !file.Holds(change.New) {
		return false, errChanged
	}
	src, err := edits.apply(change.New)
	if err == nil {
		src, err = tidy(name, src, file.ImportNames)
	}
	if err == nil {
		src, err = regroup(change.New, src, p.modules.holds)
	}
	if err != nil {
		return false, err
	}
	if src = keepAsSaved(change.Old, src); bytes.Equal(src, change.New) {
		return false, nil
	}
	change.Fixed = slices.Concat(change.Fixed, reports)
	follow(change.Fixed, name, change.New, src)
	change.New, change.pkg = src, file.Package
	p.changes[name] = &change
	return true, nil
}

// current returns a copy of the change so far to a file.
func (p *Plan) current(name string) (Change, error) {
	for _, change := range p.Changes() {
		if change.File == name {
			return *change, nil
		}
	}
	content, err := os.ReadFile(name)
	return Change{File: name, Old: content, New: content}, err
}
