package fix

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/retryvet/retryvet/internal/driver"
)

// verify analyses the code as it is now. It returns, by folder, the harm that the changes do.
func (p *Plan) verify(ctx context.Context) (broken map[string]string, err error) {
	if err := p.Refresh(ctx); err != nil {
		return nil, err
	}
	if broken = blame(p.before, p.After); len(broken) > 0 || !p.checksTests {
		return broken, nil
	}
	return p.brokenTests(ctx)
}

// blame returns the new failures, by the folders whose changes may have caused them.
func blame(before, after *driver.Result) map[string]string {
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
	broken := make(map[string]string)
	for _, f := range slices.Backward(blamed) {
		for _, name := range f.Overlaid {
			broken[filepath.Dir(name)] = fmt.Sprintf("it would break %s: %s", f.Package, f.Message)
		}
	}
	return broken
}

// brokenTests is [blame] for the tests of the changed packages, which stop
// compiling when a fix declares a name that a test has too.
func (p *Plan) brokenTests(ctx context.Context) (broken map[string]string, err error) {
	if p.request.Tests || len(p.changes) == 0 {
		return nil, nil
	}
	req := driver.Request{Tests: true, Overlay: p.overlay()}
	for _, change := range p.changes {
		req.Patterns = append(req.Patterns, change.pkg...)
	}
	slices.Sort(req.Patterns)
	req.Patterns = slices.Compact(req.Patterns)

	after, err := p.analyze(ctx, req)
	if err != nil || len(after.Failures) == 0 {
		return nil, err
	}
	req.Overlay = nil
	before, err := p.analyze(ctx, req)
	if err != nil {
		return nil, err
	}
	return blame(before, after), nil
}
