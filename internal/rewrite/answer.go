package rewrite

import (
	"reflect"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/helper"
	"github.com/retryvet/retryvet/internal/rewrite/source"
	"github.com/retryvet/retryvet/internal/settings"
)

// An Answer is what one package has for the fixes of others.
type Answer struct {
	Targets []settings.Target
}

// AnswerName is the name of the analyzer that answers.
const AnswerName = "retryanswer"

// NewAnswerer returns the analyzer whose result is the [Answer] to the questions in the settings' Env, or nil.
func NewAnswerer(s *settings.Settings) *analysis.Analyzer {
	return &analysis.Analyzer{
		Name:       AnswerName,
		Doc:        "give the command what the fixes of other packages need",
		Requires:   []*analysis.Analyzer{model.Analyzer, source.Analyzer},
		ResultType: reflect.TypeFor[*Answer](),
		Run: model.Exclusively(func(pass *analysis.Pass) (any, error) {
			if !s.Host.Env.WantsTargets {
				return (*Answer)(nil), nil
			}
			return &Answer{Targets: helper.Exported(pass, *s)}, nil
		}),
	}
}
