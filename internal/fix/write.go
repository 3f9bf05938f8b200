package fix

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/retryvet/retryvet/internal/save"
)

// Write saves the changes: of each package, all or none. Once begun, it does
// not stop for ctx. A package that cannot be saved becomes a [Refusal].
func (p *Plan) Write(ctx context.Context) error {
	// Nothing that calls a helper would compile without it.
	if err := writeAll(p.helpers); err != nil {
		return fmt.Errorf("wrote nothing: %w", err)
	}
	byDir := make(map[string][]*Change)
	for _, change := range p.Changes() {
		if dir := filepath.Dir(change.File); !slices.Contains(p.helpers, change) {
			byDir[dir] = append(byDir[dir], change)
		}
	}
	refusals := len(p.refused)
	for _, changes := range byDir {
		if err := writeAll(changes); err != nil {
			p.refusePackage(changes[0].File, err.Error())
		}
	}
	if len(p.refused) > refusals {
		return p.Refresh(ctx)
	}
	return nil
}

func writeAll(changes []*Change) error {
	for _, change := range changes {
		now, err := os.ReadFile(change.File)
		if err != nil && !errors.Is(err, fs.ErrNotExist) || !bytes.Equal(now, change.Old) {
			return fmt.Errorf("%s %w", filepath.Base(change.File), errChanged)
		}
	}
	for i, change := range changes {
		if err := change.write(); err != nil {
			for _, written := range changes[:i] {
				err = errors.Join(err, written.undo())
			}
			return err
		}
	}
	return nil
}

func (c *Change) write() error {
	if c.Old == nil {
		return save.NewFile(c.File, c.New)
	}
	return save.File(c.File, c.New)
}

func (c *Change) undo() error {
	if c.Old == nil {
		return os.Remove(c.File)
	}
	return save.File(c.File, c.Old)
}
