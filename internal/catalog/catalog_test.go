package catalog

import (
	"os"
	"strings"
	"testing"
)

// The manual says at which version each library that retries was checked.
func TestManualHasEachVersion(t *testing.T) {
	manual, err := os.ReadFile("../../docs/libraries.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, lib := range byPath {
		if lib.Retry != nil && (lib.Version == "" || !strings.Contains(string(manual), strings.TrimSuffix(lib.Version, "+incompatible"))) {
			t.Errorf("%s: the manual lacks the version %q", lib.Paths[0], lib.Version)
		}
	}
}
