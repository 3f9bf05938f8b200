package model

import (
	"bytes"
	"encoding/gob"
	"fmt"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/ir"
)

// A Summary is what importers need to know about a package.
type Summary struct {
	// Symbols are encoded, which parts them from their syntax in the hosts that hand a fact
	// on as it is, and spares the others from decoding those of indirect imports.
	Symbols []byte
}

// AFact marks Summary as a fact.
func (*Summary) AFact() {}

func (s *Summary) String() string { return fmt.Sprintf("%d bytes of symbols", len(s.Symbols)) }

func exportSummary(pass *analysis.Pass, symbols []ir.Symbol) error {
	if len(symbols) == 0 {
		return nil
	}
	var wire bytes.Buffer
	if err := gob.NewEncoder(&wire).Encode(symbols); err != nil {
		return err
	}
	pass.ExportPackageFact(&Summary{wire.Bytes()})
	return nil
}

func importSummaries(pass *analysis.Pass) (imports [][]ir.Symbol, err error) {
	for _, imported := range pass.Pkg.Imports() {
		var summary Summary
		if !pass.ImportPackageFact(imported, &summary) {
			continue
		}
		var symbols []ir.Symbol
		if err := gob.NewDecoder(bytes.NewReader(summary.Symbols)).Decode(&symbols); err != nil {
			return nil, fmt.Errorf("reading the summary of %s: %w", imported.Path(), err)
		}
		imports = append(imports, symbols)
	}
	return imports, nil
}
