// Package bdd holds path conditions as binary decision diagrams. Where both
// sides of a branch meet again, its predicate drops out.
package bdd

import (
	"maps"
	"math"
	"slices"
)

// A Cond is a formula over the predicates of one [Table]. Equal formulas are equal Conds.
type Cond int32

// The constant conditions.
const (
	Never Cond = iota
	Always
)

// A decision is a node of the diagram.
//
// The predicates of one function are ordered as they were asked, which keeps the
// diagram as small as the code. Those of a callee lie above them, so that it
// need not rebuild its callers' part for each branch.
type decision struct {
	level   int32 // lower is nearer the top; it ends with the number of the predicate
	no, yes Cond
}

const (
	numberBits = 21
	mostConds  = 1<<numberBits - 1
	bottom     = math.MaxInt32
)

func (d decision) predicate() Cond { return Cond(d.level & mostConds) }

func pack(a, b, c Cond) uint64 { return uint64(a)<<(2*numberBits) | uint64(b)<<numberBits | uint64(c) }

// MostDepth is the deepest call at which a predicate can be asked.
const MostDepth = 200

// A Table builds conditions over predicates, which it knows by keys of type K and describes by a P.
// Once it is [Table.Spent], its answers mean nothing.
type Table[K, P comparable] struct {
	// Work counts the conditions that it has built. Its owner may reset it.
	Work     int
	mostWork int

	decisions  []node
	buckets    []Cond // the latest node with each hash
	memo       memo
	predicates []P
	asked      map[K]int32 // the level of each
}

// New returns a table that is spent after so much work.
func New[K, P comparable](mostWork int) Table[K, P] {
	return Table[K, P]{
		mostWork:  mostWork,
		decisions: []node{Never: {decision: decision{level: bottom}}, Always: {decision: decision{level: bottom}}},
		asked:     make(map[K]int32),
	}
}

// Clone returns a table that has the same conditions, and can grow apart from t.
func (t *Table[K, P]) Clone() Table[K, P] {
	c := New[K, P](t.mostWork)
	c.decisions, c.predicates = slices.Clone(t.decisions), slices.Clip(t.predicates)
	c.buckets, c.asked = slices.Clone(t.buckets), maps.Clone(t.asked)
	return c
}

// Shrink frees what only saves work.
func (t *Table[K, P]) Shrink() { t.memo = memo{} }

// Spent reports whether the table has done all the work that it may.
func (t *Table[K, P]) Spent() bool { return t.Work > t.mostWork || len(t.decisions) > mostConds/2 }

// Predicates returns all that have been asked, in that order.
func (t *Table[K, P]) Predicates() []P { return t.predicates }

// Height returns the most predicates on one way through c.
func (t *Table[K, P]) Height(c Cond) int { return int(t.decisions[c].height) }

// Holds returns the condition that the predicate with this key is true.
// If it is new, it is asked at a depth of calls.
func (t *Table[K, P]) Holds(key K, q P, depth int) Cond {
	level, ok := t.asked[key]
	if !ok {
		level = int32((MostDepth-depth)<<numberBits | len(t.predicates))
		t.predicates, t.asked[key] = append(t.predicates, q), level
	}
	return t.decide(decision{level, Never, Always})
}

// And returns the condition that both hold.
func (t *Table[K, P]) And(a, b Cond) Cond { return t.choose(max(a, b), min(a, b), Never) }

// Or returns the condition that either holds.
func (t *Table[K, P]) Or(a, b Cond) Cond { return t.choose(max(a, b), Always, min(a, b)) }

// Not returns the opposite of a.
func (t *Table[K, P]) Not(a Cond) Cond { return t.choose(a, Never, Always) }

// choose returns the condition "if test then yes else no".
func (t *Table[K, P]) choose(test, yes, no Cond) Cond {
	if yes == test {
		yes = Always
	}
	if no == test {
		no = Never
	}
	switch {
	case test == Always, yes == no:
		return yes
	case test == Never, t.Spent():
		return no
	case yes == Always && no == Never:
		return test
	}
	key := pack(test, yes, no)
	c, ok := t.memo.get(key)
	if !ok {
		t.Work++
		top := min(t.decisions[test].level, t.decisions[yes].level, t.decisions[no].level)
		q, y, n := t.sides(test, top), t.sides(yes, top), t.sides(no, top)
		c = t.decide(decision{top, t.choose(q.no, y.no, n.no), t.choose(q.yes, y.yes, n.yes)})
		t.memo.put(key, c)
	}
	return c
}

func (t *Table[K, P]) sides(c Cond, level int32) decision {
	if d := &t.decisions[c]; d.level == level {
		return d.decision
	}
	return decision{level, c, c}
}

// Meet reports whether a and b can hold together. It builds nothing.
func (t *Table[K, P]) Meet(a, b Cond) bool {
	switch {
	case a == Never || b == Never:
		return false
	case a == Always || b == Always || a == b || t.Spent():
		return true
	}
	key := pack(mostConds, a, b)
	if _, apart := t.memo.get(key); apart {
		return false
	}
	top := min(t.decisions[a].level, t.decisions[b].level)
	if x, y := t.sides(a, top), t.sides(b, top); t.Meet(x.no, y.no) || t.Meet(x.yes, y.yes) {
		return true
	}
	t.Work++
	t.memo.put(key, Never)
	return false
}

// Given returns a simple condition that agrees with c wherever known holds.
func (t *Table[K, P]) Given(c, known Cond) Cond {
	switch {
	case c == known:
		return Always
	case c <= Always || known <= Always || t.Spent():
		return c
	}
	key := pack(c, known, mostConds)
	r, ok := t.memo.get(key)
	if !ok {
		t.Work++
		top := min(t.decisions[c].level, t.decisions[known].level)
		switch d, k := t.sides(c, top), t.sides(known, top); {
		case k.no == Never:
			r = t.Given(d.yes, k.yes)
		case k.yes == Never:
			r = t.Given(d.no, k.no)
		case d.no == d.yes:
			r = t.Given(c, t.Or(k.no, k.yes))
		default:
			r = t.decide(decision{top, t.Given(d.no, k.no), t.Given(d.yes, k.yes)})
		}
		t.memo.put(key, r)
	}
	return r
}

// Project returns the condition that c holds for some answers to the predicates that are not kept.
func (t *Table[K, P]) Project(c Cond, keep func(P) bool) Cond {
	return t.rebuild(c, func(d decision, visit func(Cond) Cond) Cond {
		no, yes := visit(d.no), visit(d.yes)
		if keep(t.predicates[d.predicate()]) {
			return t.decide(decision{d.level, no, yes})
		}
		return t.Or(no, yes)
	})
}

// Denying returns what is left of c when some predicates are answered no.
func (t *Table[K, P]) Denying(c Cond, denied func(P) bool) Cond {
	return t.rebuild(c, func(d decision, visit func(Cond) Cond) Cond {
		no := visit(d.no)
		if denied(t.predicates[d.predicate()]) {
			return no
		}
		return t.decide(decision{d.level, no, visit(d.yes)})
	})
}

// rebuild replaces each decision of c once. replace calls visit for the sides that it needs.
func (t *Table[K, P]) rebuild(c Cond, replace func(d decision, visit func(Cond) Cond) Cond) Cond {
	done := map[Cond]Cond{Never: Never, Always: Always}
	var visit func(Cond) Cond
	visit = func(c Cond) Cond {
		r, ok := done[c]
		if !ok {
			r = replace(t.decisions[c].decision, visit)
			done[c] = r
		}
		return r
	}
	return visit(c)
}

// Support returns the predicates on which c depends, perhaps more than once.
func (t *Table[K, P]) Support(c Cond) []P {
	var predicates []P
	seen := map[Cond]bool{Never: true, Always: true}
	for next := []Cond{c}; len(next) > 0; next = next[1:] {
		if c := next[0]; !seen[c] {
			seen[c] = true
			d := t.decisions[c]
			predicates, next = append(predicates, t.predicates[d.predicate()]), append(next, d.no, d.yes)
		}
	}
	return predicates
}
