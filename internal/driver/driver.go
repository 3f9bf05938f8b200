// Package driver runs analyzers over Go packages without compiling them.
//
// It asks the go command for the package graph, then starts the running
// executable once for each package, imports first. The executable must hand
// those starts to [Serve]. Each result is cached under a hash of its inputs.
// The package knows nothing of what the analyzers look for.
package driver

import (
	"context"
	"errors"
	"io"
	"os"
	"runtime"
	"sync"
)

// A Driver analyses the packages that the go command finds from the current folder, and from each module below it.
type Driver struct {
	// Tags is a comma-separated list of build tags.
	Tags string
	// Settings, in JSON, go to the workers of the packages that were asked for.
	Settings []byte
	// CacheDir holds results from one run to the next. Empty means no cache.
	CacheDir string
	// Log receives warnings, and what the go command says of its downloads.
	Log io.Writer
	// Progress, if set, is called as each package is finished.
	Progress func(done, total int)
	// Excludes, if set, tells the files and folders that are not reported on. A nested module among them is not listed.
	Excludes func(name string) bool

	cache    *store // opened by the first run
	notified []string
	// modules holds the folders of the modules that requests have led to, by
	// path, and searched is set once those below the current folder are among them.
	modules  map[string]string
	searched bool
}

func (d *Driver) excludes(name string) bool { return d.Excludes != nil && d.Excludes(name) }

// A Request says what to analyse.
type Request struct {
	Patterns []string
	// Tests adds the packages' test files.
	Tests bool
	// Overlay holds, by file name, contents to analyse in place of those on disk.
	Overlay map[string][]byte
}

// A run is the state of one call of Analyze.
type run struct {
	*Driver
	Request
	env        goEnv
	executable string
	// scratch is a folder that is removed when the run ends.
	scratch string
	// standIns maps each overlaid file to the scratch file that holds its contents.
	standIns map[string]string
	std      *stdChecker
	// slots limits how many packages are worked on at once.
	slots chan struct{}
}

// Analyze analyses the requested packages. One that cannot be analysed is a
// [Failure] in the result; an error means that there is no result at all.
// Calls must not overlap.
func (d *Driver) Analyze(ctx context.Context, req Request) (*Result, error) {
	scratch, err := os.MkdirTemp("", "retryvet-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)

	if d.modules == nil {
		d.modules = make(map[string]string)
	}
	r := &run{Driver: d, Request: req, scratch: scratch, slots: make(chan struct{}, runtime.GOMAXPROCS(0))}
	result, err := r.analyze(ctx)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return result, err
}

func (r *run) analyze(ctx context.Context) (_ *Result, err error) {
	if r.executable, err = os.Executable(); err != nil {
		return nil, err
	}
	if r.env, err = readGoEnv(ctx); err != nil {
		return nil, err
	}
	if err := r.writeOverlay(); err != nil {
		return nil, err
	}
	units, unlisted, err := r.list(ctx)
	if err != nil {
		return nil, err
	}
	if r.cache == nil {
		if r.cache, err = openStore(r.CacheDir, r.executable, r.Log); err != nil {
			return nil, err
		}
	}
	defer r.cache.trim()

	r.std = newStdChecker(r, units)
	r.schedule(ctx, units)
	if err := r.checkAge(units); err != nil {
		return nil, err
	}
	result := r.collect(units)
	result.Failures = append(unlisted, result.Failures...)
	return result, nil
}

// errImport marks a package that was skipped because of one of its imports.
var errImport = errors.New("not analysed")

// schedule works on every unit as soon as its imports are done.
func (r *run) schedule(ctx context.Context, units []*unit) {
	var wg sync.WaitGroup
	var mu sync.Mutex
	done := 0
	for _, u := range units {
		wg.Go(func() {
			defer close(u.done)
			if u.err == nil {
				u.err = r.process(ctx, u)
			}
			mu.Lock()
			defer mu.Unlock()
			if done++; r.Progress != nil {
				r.Progress(done, len(units))
			}
		})
	}
	wg.Wait()
}

func (r *run) process(ctx context.Context, u *unit) (err error) {
	for _, dep := range u.deps {
		if <-dep.done; dep.err != nil {
			return brokenImport(dep.ImportPath)
		}
	}
	r.slots <- struct{}{}
	defer func() { <-r.slots }()
	if err := ctx.Err(); err != nil {
		return err
	}

	if u.digests, err = r.digestSources(u); err != nil {
		return err
	}
	if !u.typesOnly() {
		u.vetx, err = r.work(ctx, u)
		return err
	}
	if err = r.std.describe(u); err == nil && u.asked() {
		_, err = r.work(ctx, u)
	}
	return err
}
