package fixtest

import (
	"fmt"
	"go/format"
	"maps"
	"slices"
	"strings"
)

// A variant is a case after some of its fixes.
type variant struct {
	dir     string
	host    string
	applied []report
	sources sources
}

// combine applies all fixes, each alone and each pair, in both orders and as each host does.
func (c *testCase) combine() {
	fixable := slices.DeleteFunc(slices.Clone(c.reports), report.lacksFix)
	if c.fixed = c.vary(fixable); c.fixed != nil {
		c.variants[0].dir = c.name // where the probe looks for it
	}
	for i, first := range fixable {
		c.vary([]report{first})
		for _, second := range fixable[i+1:] {
			c.vary([]report{first, second})
		}
	}
}

// vary records the variants that some fixes can give. It returns the first, or
// nil if that does not merge.
func (c *testCase) vary(applied []report) (first sources) {
	reversed := slices.Clone(applied)
	slices.Reverse(reversed)
	for _, host := range hosts {
		for _, order := range [][]report{applied, reversed} {
			v := &variant{dir: fmt.Sprintf("%s--%d", c.name, len(c.variants)), host: host.name, applied: order}
			var err error
			if v.sources, err = apply(c.sources, order, host.merge); err != nil {
				c.faultf("%v: %v", v, err)
				return first
			}
			if first == nil {
				first = v.sources
			}
			if !slices.ContainsFunc(c.variants, func(w *variant) bool { return maps.Equal(v.sources, w.sources) }) {
				c.variants = append(c.variants, v)
			}
		}
	}
	return first
}

// apply returns the sources after the fixes of some reports, formatted.
func apply(written sources, reports []report, merge mergeFunc) (sources, error) {
	fixes := map[string][][]edit{}
	for _, r := range reports {
		for file, edits := range r.edits {
			fixes[file] = append(fixes[file], edits)
		}
	}
	fixed := maps.Clone(written)
	for file, fixes := range fixes {
		text, err := splice(written[file], merge(fixes))
		if err != nil {
			return nil, err
		}
		formatted, err := format.Source([]byte(text))
		if err != nil {
			return nil, fmt.Errorf("%w in\n%s", err, text)
		}
		fixed[file] = string(formatted)
		// An editor applies one fix, and may not format the result.
		if line, ok := misindented(text, fixed[file]); ok && len(reports) == 1 {
			return nil, fmt.Errorf("gofmt would change the line %q", line)
		}
	}
	return fixed, nil
}

// misindented returns a line of text that formatting changes by more than alignment.
func misindented(text, formatted string) (string, bool) {
	shape := func(line string) string {
		code := strings.TrimLeft(line, " \t")
		return line[:len(line)-len(code)] + strings.Join(strings.Fields(code), "")
	}
	shapes := map[string]bool{}
	for line := range strings.Lines(formatted) {
		shapes[shape(line)] = true
	}
	for line := range strings.Lines(text) {
		if !shapes[shape(line)] {
			return line, true
		}
	}
	return "", false
}

// judge records what is wrong with a variant, given what linting it found.
func (c *testCase) judge(v *variant, found findings) {
	if len(found.errors) > 0 {
		c.faultf("%v: %s\n%s", v, strings.Join(found.errors, "\n"), c.diff(v.sources))
		return
	}
	allowed := map[string]int{}
	for _, r := range c.reports {
		allowed[r.check]++
	}
	for _, r := range v.applied {
		allowed[r.check]--
	}
	for _, r := range found.reports {
		if r.note && r.lacksFix() {
			continue // a retry that holds work is slowed down, and stays endless
		}
		if allowed[r.check]--; allowed[r.check] < 0 {
			c.faultf("%v: reported afterwards: %v\n%s", v, r, c.diff(v.sources))
			return
		}
	}
}

func (v *variant) String() string {
	var checks []string
	for _, r := range v.applied {
		checks = append(checks, fmt.Sprintf("%s at line %d", r.check, r.line))
	}
	return fmt.Sprintf("fixing %s in %s", strings.Join(checks, " + "), v.host)
}

func (c *testCase) faultf(format string, args ...any) {
	c.faults = append(c.faults, fmt.Sprintf(format, args...))
}
