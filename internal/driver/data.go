package driver

import (
	"encoding/json"
	"os"
	"slices"

	"golang.org/x/tools/go/analysis"
)

// Data is the result of one of [Tool.Data] on one package.
type Data struct {
	Package string
	JSON    json.RawMessage
}

// results is what a worker prints before its diagnostics, by the name of the analyzer.
type results struct {
	Rules, Data map[string]json.RawMessage
}

const courierName = "results"

// courier returns an analyzer that prints the results of the tool's, which the go vet protocol would drop.
func (t Tool) courier() *analysis.Analyzer {
	return &analysis.Analyzer{
		Name:     courierName,
		Doc:      "print the results of the other analyzers",
		Requires: slices.Concat(t.Rules, t.Data),
		Run: func(pass *analysis.Pass) (_ any, err error) {
			var all results
			if all.Rules, err = encodeResults(pass, t.Rules); err != nil {
				return nil, err
			}
			if all.Data, err = encodeResults(pass, t.Data); err != nil {
				return nil, err
			}
			return nil, json.NewEncoder(os.Stdout).Encode(all)
		},
	}
}

func encodeResults(pass *analysis.Pass, analyzers []*analysis.Analyzer) (map[string]json.RawMessage, error) {
	encoded := make(map[string]json.RawMessage)
	for _, a := range analyzers {
		data, err := json.Marshal(pass.ResultOf[a])
		if err != nil {
			return nil, err
		}
		if string(data) != "null" {
			encoded[a.Name] = data
		}
	}
	return encoded, nil
}
