package flow

import (
	"cmp"
	"slices"

	"github.com/retryvet/retryvet/internal/ir"
	"github.com/retryvet/retryvet/internal/outcome"
)

// A state is the paths that reach one place after the same outcome.
type state struct {
	cond   cond
	regs   []*value // of the running function
	defers []*call  // those that may change its results
	heap   *heap

	// The rest is about the operation under injection.
	phase
	events Events
	wait   Wait
	sent   *sent
	route  id // the tests passed since a summarized call made the attempt; 0 if none made it
}

// A phase keeps states apart.
type phase struct {
	sends    int // attempts so far
	round    int // of the last attempt
	outcomes outcome.Set
	handed   bool // the item went back to its queue or, where that is the default, was acknowledged
	named    bool // the code has singled out this outcome
}

func (st *state) copy() *state {
	c := *st
	c.regs = slices.Clone(st.regs)
	return &c
}

// under returns a copy of the state for the paths on which c holds.
func (st *state) under(c cond) *state {
	st = st.copy()
	st.cond = c
	return st
}

func (st *state) reg(r ir.Reg) *value {
	if v := st.regs[r]; v != nil {
		return v
	}
	return unknownValue(ir.Other, 0, volatile)
}

func (st *state) record(v *value) *record {
	if r := st.heap.find(v.id); r != nil {
		return r
	}
	return initial(v)
}

func (st *state) put(r *record) { st.heap = st.heap.with(r, 0) }

func (st *state) set(owner *value, c cell) {
	r := st.record(owner).copy()
	r.set(c)
	st.put(r)
}

// settle makes the variables that hold a union hold one of its members. The
// condition of the state does not suffice, since guards may overlap.
func (st *state) settle(u, member *value) {
	if u.kind != union {
		return
	}
	for r, v := range st.regs {
		if v == u {
			st.regs[r] = member
		}
	}
	if u.variable != nil && st.record(u.variable).get(ir.Deref).id == u.id {
		st.set(u.variable, cell{name: ir.Deref, v: member})
	}
}

// split runs f once for each thing that v may be.
func (m *machine) split(st *state, v *value, f func(*state, *value) []result) []result {
	if v.kind != union {
		return f(st, v)
	}
	var results []result
	for _, c := range m.choices(st.cond, v) {
		results = append(results, f(st.under(c.when), c.value)...)
	}
	return results
}

// add merges st into the one of states that has its phase. If live is not nil,
// other registers are dropped.
func (m *machine) add(states []*state, st *state, live ir.RegSet) []*state {
	i := slices.IndexFunc(states, func(s *state) bool { return s.phase == st.phase })
	if i < 0 {
		return append(states, st)
	}
	into := states[i]
	m.steps += 1 + len(st.regs)/16
	both := m.join(into, st)
	first, second := m.Given(into.cond, both), m.Given(st.cond, both)
	unions := 0
	for r, v := range st.regs {
		switch old := into.regs[r]; {
		case old == v:
		case live != nil && !live.Has(ir.Reg(r)):
			into.regs[r] = nil
		case old == nil:
			into.regs[r] = v
		case v != nil:
			into.regs[r] = m.either(first, m.narrow(into, old), second, m.narrow(st, v))
		}
		if u := into.regs[r]; u != nil && u.kind == union {
			if unions++; unions > mostUnions {
				into.regs[r] = m.asSetting(u)
			}
		}
	}
	into.heap = zip(into.heap, st.heap, 0, func(a, b *record) *record { return m.mergeRecords(first, a, second, b) })
	if len(st.defers) > len(into.defers) {
		into.defers = st.defers
	}
	into.cond, into.events, into.wait = both, into.events.or(st.events), into.wait.or(st.wait)
	into.route = joinRoutes(into.route, st.route)
	return states
}

// mostUnions is how many variables of one function remember the paths that set them.
// Conditions can double with each, as when many flags are set first and tested later.
const mostUnions = 6

// asSetting returns a flag that only settings decide as a setting of its own. Any other union stays as it is.
func (m *machine) asSetting(u *value) *value {
	key := u.id
	for i, guard := range u.guards {
		varies := slices.ContainsFunc(m.Support(guard), func(q predicate) bool { return q.taint != setting })
		if flag := u.elems[i]; varies || guard == always || u.class != ir.Bool || flag.taint&^setting != 0 {
			return u
		}
		key = key.with(id(guard))
	}
	return unknownValue(ir.Bool, key, setting)
}

// narrow drops the members of a union that a state rules out.
func (m *machine) narrow(st *state, v *value) *value {
	return m.lift(st, v, func(v *value) *value { return v })
}

func (m *machine) either(ca cond, a *value, cb cond, b *value) *value {
	if a.same(b) {
		return a
	}
	m.steps++
	return m.unite([]choice{{ca, a}, {cb, b}})
}

func (m *machine) mergeRecords(ca cond, a *record, cb cond, b *record) *record {
	m.steps++
	if a == nil {
		ca, a, cb, b = cb, b, ca, a
	}
	if b == nil {
		if a.owner.kind == object && a.owner.frozen == nil {
			return a // made on one path only
		}
		b = initial(a.owner)
	}
	r := a.copy()
	if b.open {
		r.open, r.touched = true, summary{id: max(a.touched.id, b.touched.id), taint: a.touched.taint | b.touched.taint, told: a.touched.told || b.touched.told}
	}
	for i, c := range r.cells {
		r.cells[i].v = m.either(ca, c.v, cb, b.get(c.name))
	}
	for _, c := range b.cells {
		if a.index(c.name) < 0 {
			c.v = m.either(ca, unsetValue, cb, c.v)
			r.cells = append(r.cells, c)
		}
	}
	return r
}

// widen makes unknown whatever has counted up or down since an earlier state, and reports whether anything has.
func (m *machine) widen(before, st *state, by taint) (changed bool) {
	change := func(old, v *value) *value {
		if old == nil || v == nil || old.same(v) {
			return v
		}
		old, now := m.single(before, old), m.single(st, v)
		counts := now.class.Numeric() || now.class == ir.Slice || now.class == ir.String
		if old.id == now.id || !counts || now.kind == status || now.class != ir.Duration && now.taint&(answer|clock|random) != 0 && now.kind != list {
			return v
		}
		changed = true
		return loosened(now, by)
	}
	for r, v := range st.regs {
		st.regs[r] = change(before.regs[r], v)
	}
	st.heap = zip(before.heap, st.heap, 0, func(old, r *record) *record {
		if old == nil || r == nil {
			return cmp.Or(r, old)
		}
		r = r.copy()
		for i, c := range r.cells {
			r.cells[i].v = change(old.get(c.name), c.v)
		}
		return r
	})
	return changed
}

func loosened(v *value, by taint) *value {
	d := v.taint&^mixed | by
	if v.kind == list { // only its length has changed
		d = by
	}
	return unknownValue(v.class, v.id.with(id(by)), d)
}
