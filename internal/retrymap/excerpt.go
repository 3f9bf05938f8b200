package retrymap

import (
	"os"
	"path/filepath"
	"strings"
)

// An excerpt is the source of a node, with a little around it.
type excerpt struct {
	Number int
	Lines  []line
	Cut    int // how many lines are left out at its end
}

type line struct {
	Number int
	Text   string
	Marked bool
}

// sources collects excerpts, each once.
type sources struct {
	dir      string
	files    map[string][]string
	numbers  map[Span]int
	excerpts []excerpt
}

func newSources(dir string) *sources {
	return &sources{dir: dir, files: make(map[string][]string), numbers: make(map[Span]int)}
}

// number returns that of a span's excerpt, or 0 if its source cannot be read.
func (s *sources) number(at Span) int {
	const around, longest = 2, 80
	lines := s.lines(at.File)
	if n, ok := s.numbers[at]; ok || at.Line < 1 || at.Line > len(lines) {
		return n
	}
	last := min(max(at.Line, at.EndLine)+around, len(lines))
	e := excerpt{Number: len(s.excerpts) + 1, Cut: max(last-at.Line-longest, 0)}
	for n := max(at.Line-around, 1); n <= last-e.Cut; n++ {
		e.Lines = append(e.Lines, line{n, strings.TrimSuffix(lines[n-1], "\r"), n == at.Line})
	}
	s.excerpts, s.numbers[at] = append(s.excerpts, e), e.Number
	return e.Number
}

func (s *sources) lines(name string) []string {
	// A page is made to be passed on, but a //line directive can name any file, and a mesh's files may hold secrets.
	if _, ok := s.files[name]; !ok && filepath.Ext(name) == ".go" {
		path := name
		if !filepath.IsAbs(path) {
			path = filepath.Join(s.dir, path)
		}
		s.files[name] = nil
		if content, err := os.ReadFile(path); err == nil {
			s.files[name] = strings.Split(strings.TrimSuffix(strings.ToValidUTF8(string(content), "\uFFFD"), "\n"), "\n")
		}
	}
	return s.files[name]
}
