package output

import (
	"os"
	"sort"
	"strings"
	"unicode/utf16"

	"github.com/retryvet/retryvet/internal/driver"
)

// A sourceFile holds the file last read, since reports come sorted by file.
type sourceFile struct {
	name   string
	lines  []string
	starts []int    // the offset of each line
	hashes []string // of each line, once asked for
}

// open leaves the file empty if it cannot be read, as when a //line directive names no real file.
func (s *sourceFile) open(name string) {
	if s.name == name && s.lines != nil {
		return
	}
	content, _ := os.ReadFile(name)
	*s = sourceFile{name: name, lines: strings.SplitAfter(string(content), "\n")}
	offset := 0
	for _, line := range s.lines {
		s.starts = append(s.starts, offset)
		offset += len(line)
	}
}

// line returns the line of pos with its ending, or "".
func (s *sourceFile) line(pos driver.Position) string {
	if s.open(pos.File); pos.Line < 1 || pos.Line > len(s.lines) {
		return ""
	}
	return s.lines[pos.Line-1]
}

// lineHash returns GitHub's fingerprint of the line of pos, or "" if there is no such line.
func (s *sourceFile) lineHash(pos driver.Position) string {
	if s.line(pos) == "" {
		return ""
	}
	if s.hashes == nil {
		s.hashes = lineHashes(strings.Join(s.lines, ""))
	}
	return s.hashes[pos.Line-1]
}

func (s *sourceFile) position(name string, offset int) driver.Position {
	s.open(name)
	line := sort.SearchInts(s.starts, offset+1)
	return driver.Position{File: name, Line: line, Column: offset - s.starts[line-1] + 1}
}

// utf16Column returns the column of pos as editors count it, or 1 if it is unknown.
func (s *sourceFile) utf16Column(pos driver.Position) int {
	line := s.line(pos)
	before := line[:min(max(pos.Column-1, 0), len(line))]
	return len(utf16.Encode([]rune(strings.TrimPrefix(before, "\uFEFF")))) + 1
}
