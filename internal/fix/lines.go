package fix

import (
	"bytes"
	"fmt"
	"go/format"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/aymanbagabas/go-udiff/lcs"
	"github.com/rogpeppe/go-internal/diff"

	"github.com/retryvet/retryvet/internal/driver"
)

// A hunk replaces the lines from start up to end, counted from 0.
type hunk struct {
	start, end int
	lines      []string
}

// diffLines returns the least hunks that make after of before. An exact search
// gives up on a file with many changes, so it is run only between unique lines.
func diffLines(before, after string) (hunks []hunk) {
	lines := strings.SplitAfter(before, "\n")
	for _, h := range diffByUniqueLines(before, after) {
		for _, d := range lcs.DiffLines(lines[h.start:h.end], h.lines) {
			hunks = append(hunks, hunk{h.start + d.Start, h.start + d.End, h.lines[d.ReplStart:d.ReplEnd]})
		}
	}
	return hunks
}

func diffByUniqueLines(before, after string) (hunks []hunk) {
	line := 0
	_, body, _ := strings.Cut(string(diff.Diff("", []byte(before), "", []byte(after))), "\n@@")
	for text := range strings.Lines("@@" + body) {
		switch text[0] {
		case '@':
			fmt.Sscanf(text, "@@ -%d", &line)
			line = max(line-1, 0)
		case ' ':
			line++
		case '-', '+':
			if len(hunks) == 0 || hunks[len(hunks)-1].end < line {
				hunks = append(hunks, hunk{start: line, end: line})
			}
			h := &hunks[len(hunks)-1]
			if text[0] == '+' {
				h.lines = append(h.lines, text[1:])
			} else {
				line++
				h.end = line
			}
		}
	}
	return hunks
}

// Unified returns the change as a unified diff of the file with that label.
func (c *Change) Unified(label string) (string, error) {
	offsets := []int{0}
	for line := range bytes.Lines(c.Old) {
		offsets = append(offsets, offsets[len(offsets)-1]+len(line))
	}
	var edits []udiff.Edit
	for _, h := range diffLines(string(c.Old), string(c.New)) {
		edits = append(edits, udiff.Edit{Start: offsets[h.start], End: offsets[h.end], New: strings.Join(h.lines, "")})
	}
	old := "a/" + label
	if c.Old == nil {
		old = "/dev/null"
	}
	return udiff.ToUnified(old, "b/"+label, string(c.Old), edits, udiff.DefaultContextLines)
}

// keepAsSaved undoes what formatting did to a file beyond its fixes. The
// byte-order mark comes back, so does the layout of lines that no fix is near,
// and each line ends as it did or, if it is new, as most do.
func keepAsSaved(original, formatted []byte) []byte {
	if original == nil {
		return formatted
	}
	text, _ := strings.CutPrefix(string(original), "\uFEFF")
	mark := original[:len(original)-len(text)]
	newline := "\n"
	if 2*strings.Count(text, "\r\n") > strings.Count(text, "\n") {
		newline = "\r\n"
	}
	if !strings.HasSuffix(text, "\n") {
		text += newline
	}
	plain := strings.ReplaceAll(text, "\r\n", "\n")
	hunks := withoutLayout(plain, formatted)
	return slices.Concat(mark, applyHunks(text, hunks, newline))
}

// withoutLayout returns the hunks from before to after, less the changes of spacing and comments that gofmt alone would make.
func withoutLayout(before string, after []byte) []hunk {
	hunks := diffLines(before, string(after))
	tidied, err := format.Source([]byte(before))
	if err != nil {
		return hunks
	}
	lines, layout := strings.SplitAfter(before, "\n"), make(map[int]hunk)
	for _, h := range diffLines(before, string(tidied)) {
		isCode := func(line string) bool { return !strings.HasPrefix(line, "//") }
		if old := lines[h.start:h.end]; squeeze(old) == squeeze(h.lines) || !slices.ContainsFunc(slices.Concat(old, h.lines), isCode) {
			layout[h.start] = h
		}
	}
	return slices.DeleteFunc(hunks, func(h hunk) bool {
		l, ok := layout[h.start]
		return ok && l.end == h.end && slices.Equal(l.lines, h.lines)
	})
}

func squeeze(lines []string) string {
	return strings.Join(strings.Fields(strings.Join(lines, "")), "")
}

func applyHunks(text string, hunks []hunk, newline string) []byte {
	var out bytes.Buffer
	lines, done := strings.SplitAfter(text, "\n"), 0
	for _, h := range hunks {
		out.WriteString(strings.Join(lines[done:h.start], ""))
		out.WriteString(strings.ReplaceAll(strings.Join(h.lines, ""), "\n", newline))
		done = h.end
	}
	out.WriteString(strings.Join(lines[done:], ""))
	return out.Bytes()
}

// follow moves reports from their lines in before to those in after. One on a
// changed line goes to the start of what replaces it.
func follow(reports []driver.Report, file string, before, after []byte) {
	hunks := diffLines(string(before), string(after))
	for i := range reports {
		if reports[i].Posn.File != file {
			continue
		}
		line, shift := reports[i].Posn.Line-1, 0
		for _, h := range hunks {
			if line < h.end {
				line = min(line, h.start)
				break
			}
			shift += len(h.lines) - (h.end - h.start)
		}
		reports[i].Posn.Line, reports[i].Posn.Column = line+shift+1, 0
	}
}
