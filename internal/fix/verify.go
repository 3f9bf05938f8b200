package fix

import (
	"context"
	"fmt"
	"slices"

	"github.com/retryvet/retryvet/internal/driver"
)

// refuseBroken refuses the packages whose changes caused a failure, and reports whether there were any.
func (p *Plan) refuseBroken(before, after *driver.Result) bool {
	var direct, indirect []driver.Failure
	for _, f := range after.Failures {
		switch {
		case len(f.Overlaid) == 0,
			slices.ContainsFunc(before.Failures, func(old driver.Failure) bool { return old.Package == f.Package }):
		case f.Indirect:
			indirect = append(indirect, f)
		default:
			direct = append(direct, f)
		}
	}
	// The importer of a broken package is innocent, unless its fixes added that import.
	blamed := direct
	if len(blamed) == 0 {
		blamed = indirect
	}
	for _, f := range blamed {
		for _, name := range f.Overlaid {
			p.refuse(name, fmt.Sprintf("its fixes would break %s: %s", f.Package, f.Message))
		}
	}
	return len(blamed) > 0
}

// checkTests refuses the packages whose tests would stop compiling, as they do
// when a fix declares a name that a test has too.
func (p *Plan) checkTests(ctx context.Context) (refused bool, err error) {
	if p.request.Tests || len(p.changes) == 0 {
		return false, nil
	}
	req := driver.Request{Tests: true, Overlay: p.overlay()}
	for _, change := range p.changes {
		req.Patterns = append(req.Patterns, change.pkg...)
	}
	slices.Sort(req.Patterns)
	req.Patterns = slices.Compact(req.Patterns)

	after, err := p.analyze(ctx, req)
	if err != nil || len(after.Failures) == 0 {
		return false, err
	}
	req.Overlay = nil
	before, err := p.analyze(ctx, req)
	return err == nil && p.refuseBroken(before, after), err
}
