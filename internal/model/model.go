// Package model describes the outbound calls and the retries of a package.
// It is the only pass with facts; the rules are questions to its result.
package model

import (
	"reflect"

	"golang.org/x/tools/go/analysis"
)

// Analyzer yields a [*Model].
var Analyzer = &analysis.Analyzer{
	Name:       "retrymodel",
	Doc:        "describe outbound calls and retries",
	Run:        run,
	FactTypes:  []analysis.Fact{new(Summary)},
	ResultType: reflect.TypeFor[*Model](),
}

// A Summary is what importers need to know about a package.
type Summary struct{ Names []string }

// AFact marks Summary as a fact.
func (*Summary) AFact() {}

// A Model describes one package.
type Model struct{}

// Sites returns the package's retries and supervisors, in source order.
func (m *Model) Sites() []*Site { return nil }

// Calls returns the outbound calls whose timeouts are judged in the package.
func (m *Model) Calls() []*Call { return nil }

func run(*analysis.Pass) (any, error) { return &Model{}, nil }
