// Package spelling words the error for a misspelt name.
package spelling

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Check returns nil if name is valid, or else an error that suggests the
// nearest name that is. kind says what is named, such as "setting".
func Check(kind, name string, valid ...string) error {
	if slices.Contains(valid, name) {
		return nil
	}
	// People also write just the part after the slash.
	distance := func(candidate string) int {
		typed := strings.ToLower(name)
		return min(levenshtein.ComputeDistance(typed, candidate), levenshtein.ComputeDistance(typed, path.Base(candidate)))
	}
	nearest := slices.MinFunc(valid, func(a, b string) int { return cmp.Compare(distance(a), distance(b)) })
	return fmt.Errorf("unknown %s %q; did you mean %q?", kind, name, nearest)
}
