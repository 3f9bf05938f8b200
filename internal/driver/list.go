package driver

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"
)

// A goEnv holds the go command's settings that bear on a run.
type goEnv struct {
	GOARCH, GOVERSION            string
	CC, CGO_CFLAGS, CGO_CPPFLAGS string
	GOMODCACHE, GOWORK           string
}

func readGoEnv(ctx context.Context) (env goEnv, err error) {
	out, _, err := goCommand(ctx, append([]string{"env", "-json"}, fieldNames[goEnv]()...)...)
	if err != nil {
		return env, err
	}
	return env, json.Unmarshal(out, &env)
}

func fieldNames[T any]() (names []string) {
	for field := range reflect.TypeFor[T]().Fields() {
		names = append(names, field.Name)
	}
	return names
}

func goCommand(ctx context.Context, args ...string) (stdout []byte, stderr string, err error) {
	var messages strings.Builder
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Stderr = &messages
	cmd.WaitDelay = time.Second
	stdout, err = cmd.Output()
	if err != nil && messages.Len() > 0 {
		err = errors.New(strings.TrimSpace(messages.String()))
	}
	return stdout, messages.String(), err
}

// goList runs "go list" for the fields of T alone, which spares it much work.
func goList[T any](ctx context.Context, r *run, flags, patterns []string) (packages []T, stderr string, err error) {
	args := []string{"list", "-e", "-pgo=off", "-json=" + strings.Join(fieldNames[T](), ",")}
	if r.Tags != "" {
		args = append(args, "-tags="+r.Tags)
	}
	if len(r.standIns) > 0 {
		args = append(args, "-overlay="+r.overlayFile())
	}
	out, stderr, err := goCommand(ctx, slices.Concat(args, flags, []string{"--"}, patterns)...)
	if err != nil {
		return nil, "", err
	}
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var p T
		if err := decoder.Decode(&p); err != nil {
			return nil, "", fmt.Errorf("reading the output of go list: %w", err)
		}
		packages = append(packages, p)
	}
	return packages, stderr, nil
}

var noMatch = regexp.MustCompile(`^go: warning: "(.*)" matched no packages`)

// list returns the requested packages and all they import, imports first,
// and a failure for each pattern that matches nothing.
func (r *run) list(ctx context.Context) (units []*unit, unmatched []Failure, err error) {
	patterns, err := r.spanWorkspace(ctx)
	if err != nil {
		return nil, nil, err
	}
	listings, stderr, err := goList[listing](ctx, r, []string{"-deps", fmt.Sprint("-test=", r.Tests)}, patterns)
	if err != nil {
		return nil, nil, err
	}
	for line := range strings.Lines(stderr) {
		if m := noMatch.FindStringSubmatch(line); m != nil {
			unmatched = append(unmatched, Failure{Package: m[1], Message: "matches no packages"})
		} else {
			fmt.Fprint(r.Log, line)
		}
	}

	byID := make(map[string]*unit)
	for _, l := range listings {
		if l.Error == nil && !l.hasCode() {
			continue
		}
		u := &unit{listing: l, done: make(chan struct{})}
		u.err = u.link(byID)
		byID[u.ImportPath] = u
		units = append(units, u)
	}
	return units, unmatched, nil
}

// link finds the unit's imports among those listed before it. One that comes
// later is part of a cycle, so no unit ever waits for itself.
func (u *unit) link(earlier map[string]*unit) error {
	if u.Error != nil {
		return u.Error
	}
	for _, id := range u.Imports {
		switch dep := earlier[id]; {
		case dep != nil:
			u.deps = append(u.deps, dep)
		case id == "C":
			// The code that cgo writes has imports of its own.
			for _, id := range []string{"runtime/cgo", "syscall"} {
				if dep := earlier[id]; dep != nil && !slices.Contains(u.Imports, id) {
					u.deps = append(u.deps, dep)
				}
			}
		case id != "unsafe":
			return brokenImport(id)
		}
	}
	return nil
}

// cgoOutput returns the Go files that cgo makes of the unit's cgo files.
// It runs the C compiler, so it is asked for only when there is no cached result.
func (r *run) cgoOutput(ctx context.Context, u *unit) ([]string, error) {
	if len(u.CgoFiles) == 0 {
		return nil, nil
	}
	type compiled struct {
		CompiledGoFiles []string
		Error           *listError
	}
	packages, stderr, err := goList[compiled](ctx, r, []string{"-compiled"}, r.patternsFor(u))
	if err != nil {
		return nil, err
	}
	var output []string
	for _, p := range packages {
		if p.Error != nil {
			return nil, p.Error
		}
		// The package's own files are listed by their base names.
		output = append(output, slices.DeleteFunc(p.CompiledGoFiles, filepath.IsLocal)...)
	}
	if len(output) == 0 {
		return nil, fmt.Errorf("cgo failed: %s", strings.TrimSpace(stderr))
	}
	return output, nil
}

// patternsFor returns the arguments by which the go command knows the unit's package.
func (r *run) patternsFor(u *unit) []string {
	path := u.path()
	if u.asked() {
		path = cmp.Or(u.ForTest, path)
	}
	if path == "command-line-arguments" {
		return r.Patterns // a list of files
	}
	return []string{path}
}
