// Package plugin registers retryvet as a module plugin of golangci-lint v2.
// Import it for that effect, or name it in .custom-gcl.yml.
package plugin

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/golangci/plugin-module-register/register"
	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/analyzers/internal/bound"
	"github.com/retryvet/retryvet/internal/folder"
	"github.com/retryvet/retryvet/internal/settings"
)

const name = "retryvet"

func init() { register.Plugin(name, configure) }

type plugin struct{ settings settings.Settings }

// configure lays the linter's settings in .golangci.yml over those in .retryvet.yml.
func configure(overrides any) (register.LinterPlugin, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	s, err := settings.Find(dir)
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(overrides) // JSON is YAML
	if err != nil {
		return nil, err
	}
	s.Host.AppliesNolint = true
	if err := s.Decode(text, folder.Module(dir)); err != nil {
		if at, ok := errors.AsType[*settings.Error](err); ok {
			err = at.Err // its line is not one of the user's
		}
		return nil, fmt.Errorf("linters.settings.custom.%s.settings: %w", name, err)
	}
	return plugin{s}, nil
}

func (p plugin) BuildAnalyzers() ([]*analysis.Analyzer, error) {
	return []*analysis.Analyzer{linter(bound.Rules(p.settings)), bound.Stamp(p.settings.JSON())}, nil
}

func (plugin) GetLoadMode() string { return register.LoadModeTypesInfo }
