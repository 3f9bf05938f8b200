package output

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/retryvet/retryvet/internal/driver"
	"github.com/retryvet/retryvet/internal/folder"
)

var (
	githubText     = strings.NewReplacer("%", "%25")
	githubProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// GitHub prints the workflow commands by which GitHub Actions annotates a pull request.
func (p *Printer) GitHub(result *driver.Result) error {
	root := folder.Checkout(p.Dir)
	inCheckout := func(pos driver.Position) driver.Position {
		name, _ := folder.Below(root, pos.File)
		pos.File = filepath.ToSlash(name)
		return pos
	}
	var b strings.Builder
	for _, r := range result.Reports {
		pos := inCheckout(r.Posn)
		where := fmt.Sprintf("file=%s,line=%d", githubProperty.Replace(printable(pos.File)), pos.Line)
		if pos.Column > 0 {
			where += fmt.Sprintf(",col=%d", pos.Column)
		}
		lines := []string{r.Message}
		for _, related := range r.Related {
			lines = append(lines, fmt.Sprintf("%s: %s", inCheckout(related.Posn), related.Message))
		}
		if result.Fixable(r) {
			lines = append(lines, "retryvet -fix: "+r.Fixes[0].Title)
		}
		fmt.Fprintf(&b, "::%s %s,title=%s::%s\n", p.Settings.Level(r.Check()), where, r.Check(), githubMessage(lines))
	}
	for _, f := range result.Failures {
		fmt.Fprintf(&b, "::error title=retryvet::%s\n", githubMessage(strings.Split(p.describe(f), "\n")))
	}
	_, err := fmt.Fprint(p.Out, b.String())
	return err
}

func githubMessage(lines []string) string {
	for i, line := range lines {
		lines[i] = githubText.Replace(printable(line))
	}
	return strings.Join(lines, "%0A")
}
