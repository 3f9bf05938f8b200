package fix

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/retryvet/retryvet/internal/save"
)

// Write saves the changes: of each package, all or none. Once begun, it does
// not stop for ctx. A package that cannot be saved becomes a [Refusal].
func (p *Plan) Write(ctx context.Context) error {
	byDir := make(map[string][]*Change)
	for _, change := range p.Changes() {
		dir := filepath.Dir(change.File)
		byDir[dir] = append(byDir[dir], change)
	}
	refusals := len(p.refused)
	for _, changes := range byDir {
		if err := writeAll(changes); err != nil {
			p.refuse(changes[0].File, err.Error())
		}
	}
	if len(p.refused) > refusals {
		return p.Refresh(ctx)
	}
	return nil
}

func writeAll(changes []*Change) error {
	for _, change := range changes {
		if now, err := os.ReadFile(change.File); err != nil || !bytes.Equal(now, change.Old) {
			return fmt.Errorf("%s %w", filepath.Base(change.File), errChanged)
		}
	}
	for i, change := range changes {
		if err := save.File(change.File, change.New); err != nil {
			for _, written := range changes[:i] {
				err = errors.Join(err, save.File(written.File, written.Old))
			}
			return err
		}
	}
	return nil
}
