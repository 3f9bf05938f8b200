package driver

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/folder"
)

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
	packages, stderr, err := goList[compiled](ctx, r, &query{u.query.root, u.patterns()}, nil, "-compiled")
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

// needCgo returns the files that a query would add to its listings if cgo were on.
// It asks anew, since a package that has no other files is not listed at all.
func (r *run) needCgo(ctx context.Context, q *query, listings []listing) (names []string, err error) {
	type sources struct {
		Dir               string
		GoFiles, CgoFiles []string
	}
	packages, _, err := goList[sources](ctx, r, q, []string{"CGO_ENABLED=1"}, "-find")
	built := make(map[string][]string)
	for _, l := range listings {
		built[l.Dir] = append(built[l.Dir], l.GoFiles...)
	}
	for _, p := range packages {
		for _, base := range slices.Concat(p.GoFiles, p.CgoFiles) {
			if name := filepath.Join(p.Dir, base); !slices.Contains(built[p.Dir], base) && !r.excludes(name) {
				names = append(names, name)
			}
		}
	}
	return names, err
}

func (r *run) warnOfCgo(names []string) {
	cwd, _ := os.Getwd() // then the names stay absolute
	for _, name := range names {
		name, _ = folder.Below(cwd, name)
		r.notify(fmt.Sprintf("retryvet: warning: %q is not analysed, because it needs cgo; set CGO_ENABLED=1\n", name))
	}
}
