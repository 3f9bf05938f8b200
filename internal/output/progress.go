package output

import (
	"fmt"
	"io"
	"time"
)

// A Progress keeps one line of a terminal up to date during a long run.
type Progress struct {
	terminal io.Writer
	next     time.Time // when to draw again
	drawn    bool
}

// NewProgress returns a Progress that shows nothing in its first second.
func NewProgress(terminal io.Writer) *Progress {
	return &Progress{terminal: terminal, next: time.Now().Add(time.Second)}
}

// Update shows how many packages are done, and wipes the line once all are.
func (p *Progress) Update(done, total int) {
	const wipe = "\r\x1b[K"
	switch now := time.Now(); {
	case done == total && p.drawn:
		fmt.Fprint(p.terminal, wipe)
		p.drawn = false
	case done < total && !now.Before(p.next):
		fmt.Fprintf(p.terminal, "%sanalysed %d of %d packages", wipe, done, total)
		p.drawn, p.next = true, now.Add(100*time.Millisecond)
	}
}
