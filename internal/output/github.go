package output

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/checks"
	"github.com/retryvet/retryvet/internal/driver"
	"github.com/retryvet/retryvet/internal/folder"
)

var (
	githubText     = strings.NewReplacer("%", "%25")
	githubProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// githubShows is how many annotations of each level GitHub shows for one step. It drops the rest without a word.
const githubShows = 10

var githubCommands = map[checks.Level]string{checks.Error: "error", checks.Warning: "warning", checks.Note: "notice"}

// GitHub prints the workflow commands by which GitHub Actions annotates a pull request, the gravest first.
func (p *Printer) GitHub(result *driver.Result) error {
	var b strings.Builder
	printed := map[checks.Level]int{checks.Error: len(result.Failures)}
	for _, f := range result.Failures {
		fmt.Fprintf(&b, "::error title=retryvet::%s\n", githubMessage(strings.Split(p.describe(f), "\n")))
	}
	root := folder.Checkout(p.Dir)
	gravest := func(a, b driver.Report) int { return b.Level.Compare(a.Level) }
	for _, r := range slices.SortedStableFunc(slices.Values(p.shown(result.Reports)), gravest) {
		printed[r.Level]++
		b.WriteString(annotation(r, result.Fixable(r), root))
	}
	_, err := fmt.Fprint(p.Out, overflow(printed), b.String())
	return err
}

// overflow returns a notice of how many annotations GitHub will not show, or "".
func overflow(printed map[checks.Level]int) string {
	beyond := func(level checks.Level, room int) int { return max(printed[level]-room, 0) }
	hidden := beyond(checks.Error, githubShows) + beyond(checks.Warning, githubShows)
	if hidden+beyond(checks.Note, githubShows) == 0 {
		return ""
	}
	hidden += beyond(checks.Note, githubShows-1) // this notice takes a place too
	return fmt.Sprintf("::notice title=retryvet::GitHub shows only %d annotations of each level; see the log for the other %d\n", githubShows, hidden)
}

func annotation(r driver.Report, fixable bool, root string) string {
	inCheckout := func(pos driver.Position) driver.Position {
		name, _ := folder.Below(root, pos.File)
		pos.File = filepath.ToSlash(name)
		return pos
	}
	pos := inCheckout(r.Posn)
	where := fmt.Sprintf("file=%s,line=%d", githubProperty.Replace(printable(pos.File)), pos.Line)
	if pos.Column > 0 {
		where += fmt.Sprintf(",col=%d", pos.Column)
	}
	lines := append([]string{r.Message}, relatedLines(r, func(pos driver.Position) string { return inCheckout(pos).String() })...)
	if fixable {
		command := "retryvet -fix"
		if !inBulk(r) {
			command += " -fixes=all"
		}
		lines = append(lines, command+": "+r.Fixes[0].Title)
	}
	return fmt.Sprintf("::%s %s,title=%s::%s\n", githubCommands[r.Level], where, r.Check(), githubMessage(lines))
}

func githubMessage(lines []string) string {
	for i, line := range lines {
		lines[i] = githubText.Replace(printable(line))
	}
	return strings.Join(lines, "%0A")
}
