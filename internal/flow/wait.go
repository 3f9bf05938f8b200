package flow

import (
	"cmp"
	"slices"
	"time"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/ir"
)

// A Wait is the time that passes between two attempts.
type Wait struct {
	// Places are the calls that set it. There are none if nothing was seen to wait.
	Places []StackPos
	// Low and High are the longest that it can be in nanoseconds, on the path
	// where that is least and most. They are typical figures unless it is Constant.
	Low, High float64
	Perhaps   bool // a call that cannot be seen, or a channel, may take time
	Sometimes bool // some paths do not wait
	Deaf      bool // nothing cuts it short
	Ticks     bool // some path waits for a ticker that was running before the cycle began

	id    id
	taint taint
}

// Seen reports whether some path waits.
func (w Wait) Seen() bool { return len(w.Places) > 0 }

// Same reports whether two waits are computed alike.
func (w Wait) Same(v Wait) bool { return w.id == v.id }

// Within reports whether v waits wherever w does.
func (w Wait) Within(v Wait) bool { return len(withPlaces(v.Places, w.Places...)) == len(v.Places) }

// Constant reports whether the code gives all the figures.
func (w Wait) Constant() bool { return w.taint&^(random|mixed) == 0 }

// Random reports whether it has jitter.
func (w Wait) Random() bool { return w.taint&random != 0 }

// Foreign reports whether it comes from the server, the clock or a call that cannot be seen.
func (w Wait) Foreign() bool { return w.taint&(volatile|answer|server|clock) != 0 }

// Answered reports whether it depends on what the operation returned.
func (w Wait) Answered() bool { return w.taint&(answer|server) != 0 }

// Overflowed reports whether the arithmetic behind it has wrapped around.
func (w Wait) Overflowed() bool { return w.taint&overflow != 0 }

// Counts reports whether it depends on the number of attempts.
func (w Wait) Counts() bool { return w.taint&counter != 0 }

// Duration returns the longest that it can be, or 0 if that is not a constant.
func (w Wait) Duration() time.Duration {
	if !w.Constant() {
		return 0
	}
	return time.Duration(min(w.High, 1<<62))
}

// or returns the wait of two paths that meet.
func (w Wait) or(v Wait) Wait {
	perhaps := w.Perhaps || v.Perhaps
	switch {
	case !w.Seen() && !v.Seen():
	case !w.Seen():
		w, w.Sometimes = v, true
	case !v.Seen():
		w.Sometimes = true
	default:
		w.id, w.taint, w.Places = max(w.id, v.id), w.taint|v.taint, withPlaces(w.Places, v.Places...)
		w.Low, w.High, w.Sometimes, w.Deaf = min(w.Low, v.Low), max(w.High, v.High), w.Sometimes || v.Sometimes, w.Deaf || v.Deaf
		w.Ticks = w.Ticks || v.Ticks
	}
	w.Perhaps = perhaps
	return w
}

func withPlaces(places []StackPos, more ...StackPos) []StackPos {
	for _, p := range more {
		if !slices.ContainsFunc(places, func(q StackPos) bool { return p.Node == q.Node && (p.Beside(q) || p.frame == q.frame) }) {
			places = append(slices.Clip(places), p)
		}
	}
	return places
}

// pause adds a wait, which was set at a place.
func (m *machine) pause(st *state, delay *value, at StackPos, deaf bool) {
	if m.injection == nil {
		return
	}
	m.consult(delay, delay)
	if delay = m.single(st, delay); delay.isNumber() && delay.high <= 0 {
		return
	}
	low, high := delay.figures(ir.Duration)
	w := &st.wait
	if places := withPlaces(w.Places, at); len(places) > len(w.Places) {
		w.id, w.Places = w.id+delay.id, places
	}
	// What is left of an interval, or a time and a margin, is as plain as the interval or the margin.
	if w.taint |= delay.taint &^ clock; delay.taint&clock != 0 && delay.kind == number && high > 0 {
		w.taint |= setting
	} else {
		w.taint |= delay.taint
	}
	w.Low, w.High, w.Sometimes, w.Deaf = w.Low+low, w.High+high, false, w.Deaf || deaf
}

// sleepUnseen accounts for a clock that is injected.
func (m *machine) sleepUnseen(st *state, c *call, delay *value) []result {
	if timerLike(c.callee) {
		return []result{{st, m.newTimer(st, c, catalog.After, delay)}}
	}
	ctx := c.operand(ir.Context)
	m.pause(st, delay, c.place(), ctx == nil && c.operand(ir.Signal) == nil)
	if len(c.callee.Results) == 0 {
		return []result{{st, nullValue}}
	}
	v := unknownValue(c.callee.Results[0], c.id, volatile)
	if ctx != nil {
		v = m.ending(st, ctx, v.class, c.id)
	}
	return []result{{st, v}}
}

func timerLike(c *ir.Callee) bool {
	return len(c.Results) == 1 && (c.Results[0] == ir.Timer || c.Results[0] == ir.Signal)
}

// delayField holds the length of a timer, which is also its own channel.
const delayField = "delay"

func (m *machine) newTimer(st *state, c *call, role catalog.Role, delay *value) *value {
	timer := &value{kind: object, class: ir.Timer, id: c.id, role: role, born: m.roundNumber()}
	st.put(&record{owner: timer, cells: []cell{{name: delayField, v: delay, at: c.place()}}})
	return timer
}

func (m *machine) now(st *state, c *call) *value {
	s := m.summarize(st, c.args)
	s.id, s.taint, s.born = s.id.with(c.id), s.taint|clock, min(s.born, m.roundNumber())
	if s.at = c.place(); len(c.args) == 0 {
		s.id = s.id.with(id(m.roundNumber()))
	}
	if ctx := c.operand(ir.Context); ctx != nil {
		return listValue(m.ending(st, ctx, ir.Other, s.id), m.ending(st, ctx, ir.Bool, c.id))
	}
	return s.value(c.callee.Results[0], 0)
}

// await waits for a channel.
func (m *machine) await(st *state, ch *value, deaf bool) {
	for _, ch := range m.possible(st, ch) {
		if c := st.record(ch).cell(delayField); c.v.kind != unset {
			m.pause(st, c.v, c.at, deaf)
			st.wait.Ticks = st.wait.Ticks || ch.born == 0 && (ch.role == catalog.NewTicker || ch.role == catalog.Tick)
			return
		}
	}
	st.wait.Perhaps = true
}

// receive returns what a channel yields, and whether it is open.
func (m *machine) receive(st *state, c *call) *value {
	if item := m.take(st, c); item != nil {
		return listValue(item, trueValue)
	}
	if c.in.Args[0] != 0 { // otherwise a select has waited already
		m.await(st, c.args[0], true)
	}
	if c.in.Class == ir.Channel && m.loops == 0 {
		st.events |= Received
	}
	open := unknownValue(ir.Bool, c.id, volatile)
	if m.undisturbed() && !m.widened {
		open = trueValue
	}
	return listValue(unknownValue(ir.Other, c.id.with(id(m.roundNumber())), volatile), open)
}

// selectCase runs a select statement. Its last resort is its default, or else a timer.
func (m *machine) selectCase(st *state, c *call) []jump {
	type arm struct {
		to   int
		ch   *value // nil for the default
		rank int
		predicate
	}
	// An item that goes back to its channel finds room there, and is taken in the end.
	if i := slices.IndexFunc(c.args, func(ch *value) bool { return m.isQueue(st, ch) }); i >= 0 && m.loops == 0 {
		return []jump{{c.in.Jumps[i], st}}
	}
	var arms []arm
	for i, to := range c.in.Jumps {
		if m.otherEvent(c, i) {
			continue
		}
		if i == len(c.args) {
			arms = append(arms, arm{to: to, rank: 3})
			continue
		}
		a := arm{to: to, ch: c.args[i], predicate: predicate{taint: volatile, event: true}}
		members := slices.DeleteFunc(m.possible(st, a.ch), (*value).isAbsent)
		if len(members) == 0 {
			continue
		}
		switch ch := members[0]; {
		case ch.kind == done:
			end := m.ending(st, ch.elems[0], ir.Bool, 0)
			if end.isNumber() {
				continue
			}
			a.taint, a.span = end.taint, end.high
		case ch.class == ir.Timer:
			a.taint, a.span, a.rank = clock, m.single(st, st.record(ch).get(delayField)).high, 2
			if ch.born == 0 && ch.role != catalog.NewTicker && ch.role != catalog.Tick {
				a.rank = 1
			}
		case ch.class == ir.Signal:
			a.taint = cancel
		}
		arms = append(arms, a)
	}
	// A timer that is set anew each time never beats a shorter one, or a default.
	length := func(a arm) (float64, bool) {
		if a.rank != 2 {
			return 0, false
		}
		delay := m.single(st, st.record(a.ch).get(delayField))
		return delay.high, delay.isNumber() || delay.kind == number && delay.taint == random
	}
	others := slices.Clone(arms)
	arms = slices.DeleteFunc(arms, func(a arm) bool {
		isFresh := a.rank == 2 && m.injection != nil && a.ch.born == m.injection.round && a.ch.role == catalog.After
		if hasDefault := len(c.args) < len(c.in.Jumps); isFresh && hasDefault {
			return true
		}
		long, known := length(a)
		return known && isFresh && m.single(st, st.record(a.ch).get(delayField)).isNumber() && m.loops == 0 &&
			slices.ContainsFunc(others, func(b arm) bool { short, known := length(b); return known && short < long })
	})
	slices.SortStableFunc(arms, func(a, b arm) int { return cmp.Compare(a.rank, b.rank) })

	var jumps []jump
	rest := []*state{st}
	for i, a := range arms {
		if len(rest) == 0 {
			break
		}
		v := certainly(true)
		if i < len(arms)-1 || a.taint == cancel && m.undisturbed() && !m.widened {
			v = m.ask(rest[0], c.id.with(id(a.to)), a.predicate)
		}
		var taken []*state
		taken, rest = m.fork(rest[0], v)
		for _, st := range taken {
			switch {
			case a.ch == nil:
			case a.ch.kind == done:
				st.set(a.ch.elems[0], cell{name: endedField, v: trueValue})
			case len(c.args) == len(c.in.Jumps) && (a.taint != cancel || i == len(arms)-1):
				m.await(st, a.ch, len(c.args) == 1)
			}
			jumps = append(jumps, jump{a.to, st})
		}
	}
	return jumps
}
