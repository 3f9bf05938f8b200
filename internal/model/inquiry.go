package model

import (
	"go/ast"
	"slices"
	"time"

	"github.com/retryvet/retryvet/internal/flow"
	"github.com/retryvet/retryvet/internal/outcome"
)

// Rules hear only of what a function answers for. A person who asks about it hears of all.

// An Operation is a call that leaves the process or cannot be seen into, with its figures.
type Operation struct {
	*Call
	// ClientLimit and Deadline are 0 unless they are constants.
	ClientLimit, Deadline time.Duration
	TimeoutSource         Source
	// Unfollowed reports that it is a call of a function that sends, but was not looked into.
	Unfollowed bool
}

func newOperation(c *Call, op *flow.Op) Operation {
	return Operation{c, op.ClientLimit, op.Deadline, newSource(op.TimeoutSource), op.Unfollowed}
}

// Operations returns those that a declaration makes, or leads to.
func (m *Model) Operations(decl ast.Node) (found []Operation) {
	m.once.Do(m.build)
	fn := m.holder(decl)
	if fn == nil {
		return nil
	}
	for _, op := range m.thorough(fn).Ops {
		c := newCall(op)
		if i := slices.IndexFunc(found, func(o Operation) bool { return c.sameCall(o.Call) }); i >= 0 {
			found[i].agree(c)
		} else if c.At != nil {
			found = append(found, newOperation(c, op))
		}
	}
	return found
}

// Judges reports whether the timeout of a call is judged in this package.
func (m *Model) Judges(c *Call) bool { return slices.ContainsFunc(m.Calls(), c.sameCall) }

// OperationOf returns the operation of one of the site's attempts.
func (s *Site) OperationOf(a *Attempt) Operation {
	for _, c := range s.classifications() {
		if newCall(c.op).written == a.written {
			return newOperation(a.Call, c.op)
		}
	}
	return Operation{Call: a.Call}
}

// A Pause is what is known of the time between two attempts, where its length is not.
type Pause uint8

// The kinds of pause.
const (
	NoPause        Pause = iota // none is seen, or one whose length the code shows
	PossiblePause               // a call that cannot be seen into, or a channel, may take time
	PartialPause                // only some ways round wait
	ServerPause                 // its length comes from the response
	ForeignPause                // its length comes from a call that cannot be seen into
	RepairingPause              // the code does something about the failure instead
)

// Pauses returns the repeated failures by the pause that follows them.
func (s *Site) Pauses() map[Pause]outcome.Set {
	pauses := make(map[Pause]outcome.Set)
	for _, c := range s.classifications() {
		for _, path := range c.failures {
			pause := pauseOf(path)
			pauses[pause] = pauses[pause].Union(path.Outcomes)
		}
	}
	return pauses
}

func pauseOf(path flow.RetryPath) Pause {
	switch w := path.Wait; {
	case !w.Seen() && w.Perhaps:
		return PossiblePause
	case !w.Seen() && repaired(path):
		return RepairingPause
	case w.Sometimes:
		return PartialPause
	case w.Answered():
		return ServerPause
	case w.Foreign():
		return ForeignPause
	}
	return NoPause
}

// Figures returns the bound, the delay and where the cap comes from, even if they are judged elsewhere.
func (s *Site) Figures() (Bound, Delay, Source) {
	if len(s.classifications()) == 0 {
		return s.Bound, s.Delay, Source{}
	}
	b, d := s.Bound, s.Delay
	if !s.OwnsSchedule {
		b, d = bound(s.model.paced(s.classifications())), delay(s.model.paced(s.classifications()))
	}
	return b, d, attemptsSource(s.classifications()[0].cycle, b.Attempts)
}
