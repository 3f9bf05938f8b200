package settings

import (
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Excludes reports whether the file of that absolute name is not reported on.
func (s Settings) Excludes(file string) bool {
	return slices.ContainsFunc(s.Exclude, func(pattern string) bool {
		// The suffix also matches nothing at all, so a pattern names a file or a folder.
		return doublestar.MatchUnvalidated(pattern+"/**", filepath.ToSlash(file))
	})
}

var wildcard = regexp.MustCompile(`[\\*?[\]{}]`)

// parsePattern reads a pattern as .gitignore would, and makes it absolute.
func parsePattern(dir, text string) (string, error) {
	pattern := strings.TrimSuffix(strings.ReplaceAll(text, `\`, "/"), "/")
	if pattern == "" || pattern[0] == '!' || !doublestar.ValidatePattern(pattern) {
		return "", fmt.Errorf("%q is not a path pattern such as internal/legacy or **/*_mock.go", text)
	}
	if !strings.Contains(pattern, "/") {
		pattern = "**/" + pattern
	}
	dir, err := filepath.Abs(dir)
	return path.Join(wildcard.ReplaceAllString(filepath.ToSlash(dir), `\$0`), strings.TrimSuffix(pattern, "/...")), err
}
