package plugin

import (
	"flag"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/golangci/plugin-module-register/register"
	"go.yaml.in/yaml/v3"
	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/hosts"
	"github.com/retryvet/retryvet/internal/settings"
)

// load does what golangci-lint does with the linter's settings.
func load(t *testing.T, overrides map[string]any) (names []string, err error) {
	t.Helper()
	newPlugin, err := register.GetPlugin("retryvet")
	if err != nil {
		t.Fatal(err)
	}
	p, err := newPlugin(overrides)
	if err != nil {
		return nil, err
	}
	analyzers, err := p.BuildAnalyzers()
	if err != nil {
		t.Fatal(err)
	}
	for _, a := range analyzers {
		names = append(names, a.Name)
	}
	return names, analysis.Validate(analyzers)
}

func readYAML[T any](t *testing.T, name string, edit func([]byte) []byte) (v T) {
	t.Helper()
	data, err := os.ReadFile(name)
	if err == nil {
		err = yaml.Unmarshal(edit(data), &v)
	}
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestBadSettingIsRefusedByName(t *testing.T) {
	for key, value := range map[string]any{"max-atempts": 3, "max-attempts": 1, "disable": []any{"nosuch"}, "base-delay": "1h"} {
		if _, err := load(t, map[string]any{key: value}); err == nil || !strings.Contains(err.Error(), key) || strings.Contains(err.Error(), "line") {
			t.Errorf("%s: got %v, want an error with its name and no line", key, err)
		}
	}
}

// golangci-lint's cache knows nothing of .retryvet.yml but these names.
func TestNamesFollowTheSettingsFile(t *testing.T) {
	t.Chdir(t.TempDir())
	namesWith := func(text string) []string {
		if err := os.WriteFile(".retryvet.yml", []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		names, err := load(t, nil)
		if err != nil {
			t.Fatal(err)
		}
		return names
	}
	first, same, other := namesWith("strict: true"), namesWith("strict: yes # why not"), namesWith("strict: false")
	if !slices.Equal(first, same) || slices.Equal(first, other) {
		t.Errorf("first %v, same settings %v, other settings %v", first, same, other)
	}
}

func TestExampleShowsEverySetting(t *testing.T) {
	uncomment := func(data []byte) []byte {
		return regexp.MustCompile(`(?m)^( +)# ([a-z-]+: )`).ReplaceAll(data, []byte("$1$2"))
	}
	type custom map[string]struct{ Settings map[string]any }
	type config struct {
		Linters struct{ Settings struct{ Custom custom } }
	}
	shown := readYAML[config](t, "../../.golangci.example.yml", uncomment).Linters.Settings.Custom["retryvet"].Settings
	if _, err := load(t, shown); err != nil {
		t.Error(err)
	}
	var flags flag.FlagSet
	new(settings.Settings).Register(&flags)
	flags.VisitAll(func(f *flag.Flag) {
		if _, ok := shown[f.Name]; !ok && !slices.Contains(commandOnly, f.Name) {
			t.Errorf("the example lacks %s", f.Name)
		}
	})
}

// commandOnly are the settings that have no effect in golangci-lint.
var commandOnly = []string{"fail-on", "baseline", "inbound-retries", "outbound-retries", "max-requests", "mesh", "set", "services", "stored-map"}

func TestCustomBuildUsesTheTestedRelease(t *testing.T) {
	got := readYAML[struct{ Version string }](t, "../../.custom-gcl.yml", slices.Clone).Version
	if !slices.ContainsFunc(hosts.All, func(h hosts.Host) bool { return h.Name == "golangci-lint" && h.Version == got }) {
		t.Errorf(".custom-gcl.yml names %s, which is not the release that retryvet builds", got)
	}
}
