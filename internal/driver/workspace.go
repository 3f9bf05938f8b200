package driver

import (
	"context"
	"go/build"
	"path/filepath"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/folder"
)

// spanWorkspace makes a pattern such as ./... reach the workspace's modules
// below that folder. The go command would leave them out, and a gate would pass them.
func (r *run) spanWorkspace(ctx context.Context) ([]string, error) {
	if r.env.GOWORK == "" || r.env.GOWORK == "off" {
		return r.Patterns, nil
	}
	out, _, err := goCommand(ctx, "list", "-m", "-f={{.Dir}}")
	if err != nil {
		return nil, err
	}
	modules := strings.Split(strings.TrimSpace(string(out)), "\n")

	var patterns []string
	for _, pattern := range r.Patterns {
		var below []string
		inModule := false
		if dir, ok := strings.CutSuffix(filepath.ToSlash(pattern), "/..."); ok && (build.IsLocalImport(dir) || filepath.IsAbs(dir)) {
			if dir, err = filepath.Abs(dir); err != nil {
				return nil, err
			}
			inModule = slices.Contains(modules, folder.Module(dir))
			for _, module := range modules {
				if _, inside := folder.Below(dir, module); inside && module != dir {
					below = append(below, filepath.Join(module, "..."))
				}
			}
		}
		if inModule || len(below) == 0 {
			patterns = append(patterns, pattern)
		}
		patterns = append(patterns, below...)
	}
	return patterns, nil
}
