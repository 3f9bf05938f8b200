package gopls

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/analyzers"
)

func TestAnalyzersFollowTheSettingsFile(t *testing.T) {
	dir := t.TempDir()
	with := func(text string) []*analysis.Analyzer {
		if err := os.WriteFile(filepath.Join(dir, ".retryvet.yml"), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		suite := Analyzers(dir)
		if err := analysis.Validate(suite); err != nil {
			t.Fatal(err)
		}
		return suite
	}
	sameName := func(a, b *analysis.Analyzer) bool { return a.Name == b.Name }

	first := with("strict: true")
	if rules := analyzers.All(); len(first) < len(rules) || !slices.EqualFunc(first[:len(rules)], rules, sameName) {
		t.Errorf("got %v, want all of %v", first, rules)
	}
	if again := with("strict: true # the same"); !slices.Equal(first, again) {
		t.Error("the same settings give new analyzers, which gopls would keep for ever")
	}
	if other := with("strict: false"); slices.EqualFunc(first, other, sameName) {
		t.Errorf("other settings give the same names: %v", other)
	}
	if a, b := with("strikt: true"), with("stricked: true"); a[0].Name != "retryvet" || slices.EqualFunc(a, b, sameName) {
		t.Errorf("two faulty files give %v and %v, want a complaint under different names", a, b)
	}
}
