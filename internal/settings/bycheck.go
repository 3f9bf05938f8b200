package settings

import (
	"fmt"
	"maps"

	"github.com/retryvet/retryvet/internal/checks"
)

// everyCheck is the name that stands for all checks.
const everyCheck = "all"

// ByCheck holds choices by the name of a check, of an analyzer, or "all". The most precise name counts.
type ByCheck[T comparable] map[string]T

func (m ByCheck[T]) get(check string, otherwise T) T {
	for _, name := range []string{check, checks.Analyzer(check), everyCheck} {
		if choice, ok := m[name]; ok {
			return choice
		}
	}
	return otherwise
}

// layer returns a function that records the choices of one source, such as the
// flags. They replace those of earlier sources, however precise those were.
func (m *ByCheck[T]) layer() func(name string, choice T) error {
	own := make(map[string]T)
	return func(name string, choice T) error {
		if err := checks.Known(name); err != nil && name != everyCheck {
			return err
		}
		if earlier, ok := own[name]; ok && earlier != choice {
			return fmt.Errorf("%s is named twice, with different choices", name)
		}
		own[name] = choice

		next := make(ByCheck[T])
		for old, choice := range *m {
			if name != everyCheck && !checks.Covers(name, old) {
				next[old] = choice
			}
		}
		maps.Copy(next, own)
		*m = next
		return nil
	}
}
