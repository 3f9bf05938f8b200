package flow

import "math"

// A cond is the condition under which a path is taken: a binary decision
// diagram over the predicates that the code asks and that cannot be answered.
// Where both sides of a branch meet again, its predicate drops out.
type cond int32

const (
	never cond = iota
	always
)

// A predicate is a test whose answer is unknown.
type predicate struct {
	taint taint
	sends int // how many attempts had been made when it was first asked
	round int
	order bool    // it compares the size of numbers
	span  float64 // the largest figure that it involves
	event bool    // it is about a chance event, such as what arrives on a channel
	fixed bool    // one side is a constant
}

// A decision is a node of the diagram.
//
// The predicates of one function are ordered as they were asked, which keeps the
// diagram as small as the code. Those of a callee lie above them, so that it
// need not rebuild its callers' part for each branch.
type decision struct {
	level   int32 // lower is nearer the top; it ends with the number of the predicate
	no, yes cond
}

const (
	numberBits = 21
	mostConds  = 1<<numberBits - 1
	bottom     = math.MaxInt32
)

func (d decision) predicate() cond { return cond(d.level & mostConds) }

func pack(a, b, c cond) uint64 { return uint64(a)<<(2*numberBits) | uint64(b)<<numberBits | uint64(c) }

type conds struct {
	decisions  []decision
	heights    []int32 // the most predicates on a way through each
	unique     map[uint64]cond
	chosen     map[uint64]cond
	predicates []predicate
	asked      map[id]cond
	work       int
}

func newConds() conds {
	return conds{
		decisions: []decision{never: {level: bottom}, always: {level: bottom}},
		heights:   []int32{0, 0},
		unique:    make(map[uint64]cond), chosen: make(map[uint64]cond), asked: make(map[id]cond),
	}
}

func (cs *conds) spent() bool { return cs.work > mostWork || len(cs.decisions) > mostConds/2 }

// answer returns the condition that the predicate with this identity is answered
// yes. If it is new, it is asked at a depth of calls.
func (cs *conds) answer(key id, q predicate, depth int) cond {
	c, ok := cs.asked[key]
	if !ok {
		c = cs.decide(decision{int32((2*deepest-depth)<<numberBits | len(cs.predicates)), never, always})
		cs.predicates, cs.asked[key] = append(cs.predicates, q), c
	}
	return c
}

func (cs *conds) decide(d decision) cond {
	if d.no == d.yes {
		return d.no
	}
	key := pack(d.predicate(), d.no, d.yes)
	c, ok := cs.unique[key]
	if !ok {
		c = cond(len(cs.decisions))
		cs.decisions, cs.unique[key] = append(cs.decisions, d), c
		cs.heights = append(cs.heights, 1+max(cs.heights[d.no], cs.heights[d.yes]))
	}
	return c
}

func (cs *conds) and(a, b cond) cond { return cs.choose(max(a, b), min(a, b), never) }
func (cs *conds) or(a, b cond) cond  { return cs.choose(max(a, b), always, min(a, b)) }
func (cs *conds) not(a cond) cond    { return cs.choose(a, never, always) }

// choose returns the condition "if test then yes else no".
func (cs *conds) choose(test, yes, no cond) cond {
	if yes == test {
		yes = always
	}
	if no == test {
		no = never
	}
	switch {
	case test == always, yes == no:
		return yes
	case test == never, cs.spent():
		return no
	case yes == always && no == never:
		return test
	}
	key := pack(test, yes, no)
	c, ok := cs.chosen[key]
	if !ok {
		cs.work++
		top := min(cs.decisions[test].level, cs.decisions[yes].level, cs.decisions[no].level)
		t, y, n := cs.sides(test, top), cs.sides(yes, top), cs.sides(no, top)
		c = cs.decide(decision{top, cs.choose(t.no, y.no, n.no), cs.choose(t.yes, y.yes, n.yes)})
		cs.chosen[key] = c
	}
	return c
}

func (cs *conds) sides(c cond, level int32) decision {
	if d := cs.decisions[c]; d.level == level {
		return d
	}
	return decision{level, c, c}
}

// meet reports whether a and b can hold together. It builds nothing.
func (cs *conds) meet(a, b cond) bool {
	switch {
	case a == never || b == never:
		return false
	case a == always || b == always || a == b || cs.spent():
		return true
	}
	key := pack(mostConds, a, b)
	if _, apart := cs.chosen[key]; apart {
		return false
	}
	top := min(cs.decisions[a].level, cs.decisions[b].level)
	if x, y := cs.sides(a, top), cs.sides(b, top); cs.meet(x.no, y.no) || cs.meet(x.yes, y.yes) {
		return true
	}
	cs.work++
	cs.chosen[key] = never
	return false
}

// given returns a simple condition that agrees with c wherever known holds.
func (cs *conds) given(c, known cond) cond {
	switch {
	case c == known:
		return always
	case c <= always || known <= always || cs.spent():
		return c
	}
	key := pack(c, known, mostConds)
	r, ok := cs.chosen[key]
	if !ok {
		cs.work++
		top := min(cs.decisions[c].level, cs.decisions[known].level)
		switch d, k := cs.sides(c, top), cs.sides(known, top); {
		case k.no == never:
			r = cs.given(d.yes, k.yes)
		case k.yes == never:
			r = cs.given(d.no, k.no)
		case d.no == d.yes:
			r = cs.given(c, cs.or(k.no, k.yes))
		default:
			r = cs.decide(decision{top, cs.given(d.no, k.no), cs.given(d.yes, k.yes)})
		}
		cs.chosen[key] = r
	}
	return r
}

// project returns the condition that c holds for some answers to the predicates that are not kept.
func (cs *conds) project(c cond, keep func(predicate) bool) cond {
	done := map[cond]cond{never: never, always: always}
	var visit func(cond) cond
	visit = func(c cond) cond {
		r, ok := done[c]
		if !ok {
			d := cs.decisions[c]
			if no, yes := visit(d.no), visit(d.yes); keep(cs.predicates[d.predicate()]) {
				r = cs.decide(decision{d.level, no, yes})
			} else {
				r = cs.or(no, yes)
			}
			done[c] = r
		}
		return r
	}
	return visit(c)
}

// support returns the predicates on which c depends, perhaps more than once.
func (cs *conds) support(c cond) []predicate {
	var predicates []predicate
	seen := map[cond]bool{never: true, always: true}
	for next := []cond{c}; len(next) > 0; next = next[1:] {
		if c := next[0]; !seen[c] {
			seen[c] = true
			d := cs.decisions[c]
			predicates, next = append(predicates, cs.predicates[d.predicate()]), append(next, d.no, d.yes)
		}
	}
	return predicates
}
