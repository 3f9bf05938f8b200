package fix

import (
	"bytes"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/retryvet/retryvet/internal/driver"
)

// A hunk replaces the lines from start up to end, counted from 0.
type hunk struct {
	start, end int
	text       string
}

func diffLines(before, after string) (hunks []hunk) {
	offset, line := 0, 0
	lineAt := func(next int) int {
		line += strings.Count(before[offset:next], "\n")
		offset = next
		return line
	}
	for _, e := range udiff.Lines(before, after) {
		hunks = append(hunks, hunk{lineAt(e.Start), lineAt(e.End), e.New})
	}
	return hunks
}

// encodeLike undoes what formatting does to the way a file was saved. The
// byte-order mark comes back, unchanged lines get their own endings, and the
// others get the prevailing one.
func encodeLike(original, formatted []byte) []byte {
	const bom = "\uFEFF"
	var out bytes.Buffer
	text, marked := strings.CutPrefix(string(original), bom)
	if marked {
		out.WriteString(bom)
	}
	newline := "\n"
	if 2*strings.Count(text, "\r\n") > strings.Count(text, "\n") {
		newline = "\r\n"
	}
	if !strings.HasSuffix(text, "\n") {
		text += newline
	}
	lines, done := strings.SplitAfter(text, "\n"), 0
	for _, h := range diffLines(strings.ReplaceAll(text, "\r\n", "\n"), string(formatted)) {
		out.WriteString(strings.Join(lines[done:h.start], ""))
		out.WriteString(strings.ReplaceAll(h.text, "\n", newline))
		done = h.end
	}
	out.WriteString(strings.Join(lines[done:], ""))
	return out.Bytes()
}

// follow moves reports from their lines in before to those in after. One on a
// changed line goes to the start of what replaces it.
func follow(reports []driver.Report, before, after []byte) {
	hunks := diffLines(string(before), string(after))
	for i := range reports {
		line, shift := reports[i].Posn.Line-1, 0
		for _, h := range hunks {
			if line < h.end {
				line = min(line, h.start)
				break
			}
			shift += strings.Count(h.text, "\n") - (h.end - h.start)
		}
		reports[i].Posn.Line, reports[i].Posn.Column = line+shift+1, 0
	}
}
