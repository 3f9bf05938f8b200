package baseline

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/checks"
	"github.com/retryvet/retryvet/internal/save"
)

const (
	headerStart = "# retryvet baseline, version "
	version     = "1"
	legend      = "# package function check operation"
)

// ErrEmpty is the error for a file with nothing in it.
var ErrEmpty = errors.New("the file is empty, so it is no baseline")

// Read reads a baseline.
func Read(file string) (Baseline, error) {
	content, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var b Baseline
	versioned := false
	for i, line := range strings.Split(strings.TrimPrefix(string(content), "\uFEFF"), "\n") {
		line = strings.TrimSpace(line)
		found, isHeader := strings.CutPrefix(line, headerStart)
		switch {
		case isHeader && found != version:
			err = fmt.Errorf("this retryvet reads baselines of version %s, not %q", version, found)
		case isHeader:
			versioned = true
		case line == "" || line[0] == '#':
		case strings.HasPrefix(line, "<<<<<<<"):
			err = errors.New("the baseline has a merge conflict; keep the lines of both sides")
		case !versioned:
			err = fmt.Errorf("this is no baseline: it must start with %q", headerStart+version)
		default:
			var e Entry
			e, err = parseEntry(line)
			b = append(b, e)
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", file, i+1, err)
		}
	}
	if !versioned {
		return nil, fmt.Errorf("%s: %w", file, ErrEmpty)
	}
	return b, nil
}

func parseEntry(line string) (Entry, error) {
	words := strings.Fields(line)
	if len(words) < 4 || !strings.Contains(words[2], "/") {
		return Entry{}, errors.New("a line of the baseline must hold a package, a function, a check and an operation")
	}
	return Entry{words[0], words[1], words[2], strings.Join(words[3:], " ")}, checks.Known(words[2])
}

// Write saves the baseline in one step.
func (b Baseline) Write(file string) error {
	var out bytes.Buffer
	fmt.Fprintf(&out, "%s%s\n%s\n", headerStart, version, legend)
	for _, e := range slices.SortedFunc(slices.Values(b), func(x, y Entry) int { return cmp.Compare(x.String(), y.String()) }) {
		fmt.Fprintln(&out, e)
	}
	return save.File(file, out.Bytes())
}
