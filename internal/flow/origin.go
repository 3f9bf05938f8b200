package flow

import (
	"go/token"
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/ir"
)

// global returns a package variable.
func (m *machine) global(st *state, c *call) *value {
	in := c.in
	return m.lift(st, st.record(globals).get(in.Sym), func(v *value) *value {
		if v.kind != unset {
			return v
		}
		key := nameID(in.Sym)
		if in.Class == ir.Error {
			return &value{kind: sentinel, class: ir.Error, id: key, text: in.Sym, typ: in.Type}
		}
		if lib := catalog.Find(in.Type.Pkg); lib != nil {
			if row := lib.Rows[in.Type.Name]; row.Role == catalog.Make && !(row.Shared && c.f.fn.OwnDefault) {
				return libraryVariable(key, in.Type, lib, row)
			}
		}
		if v := m.variableOrigin(in); v != nil && m.holds(in, v) {
			if v.source != nil || v.frozen != nil {
				return m.linked(v, c.place())
			}
			return v
		}
		if v = unknownValue(in.Class, key, setting); in.Class.Numeric() && m.forMap() {
			return m.unwired(in, v)
		}
		if in.Exported {
			v.taint |= public
		} else if in.Class == ir.Bool {
			v.taint |= volatile
		}
		return v
	})
}

// variableOrigin returns the origin of a package variable, unless it is plain that other packages may change it.
func (m *machine) variableOrigin(in *ir.Instr) *value {
	if s := m.Symbol(in.Origin); in.Exported && in.Class != ir.Function && m.settings == nil && (s == nil || !s.Fixed || in.Class != ir.Struct) {
		return nil
	}
	return m.origin(in.Origin)
}

// holds reports whether a package variable can be taken to hold its origin.
func (m *machine) holds(in *ir.Instr, v *value) bool {
	switch {
	case in.Class.Scalar() && v.kind == union:
		return false
	case !in.Exported || in.Class == ir.Function:
		return true
	}
	// Any package may replace an exported one, so only what is meant as a default counts.
	isFlag := v.frozen != nil && v.frozen.get(ir.Deref).source != nil
	return v.source != nil || isFlag || v.text == containerKey || v.frozen != nil && v.lib == nil && in.Class == ir.Struct && !m.isPart(v)
}

// mostWriters bounds the functions that are run to find an origin.
const mostWriters = 24

// origin returns all that a field or package variable may hold, or nil if that is unknown.
// It runs every function that sets or changes it.
func (p *Program) origin(name string) *value {
	if name == "" {
		return nil
	}
	if v, ok := p.origins[name]; ok {
		return v
	}
	p.origins[name] = nil
	symbol := p.Symbol(name)
	if symbol == nil || len(symbol.Writers) > mostWriters {
		return nil
	}
	var members []*value
	for _, writer := range symbol.Writers {
		m := p.newMachine()
		m.watcher = &watcher{origin: name, frozen: make(map[*record]*value), fixed: symbol.Fixed, whole: symbol.Whole}
		results := m.start(p.Symbol(writer))
		m.runUncalled()
		if p.Symbol(writer).Func() == nil || m.exhausted() {
			p.origins[name] = nil
			return nil
		}
		members = m.harvest(members, results)
		if len(members) > 0 {
			p.origins[name] = anyOf(members)
		}
	}
	if p.settings != nil && symbol.Variable {
		p.origins[name] = p.variableDefault(symbol, members)
	}
	return p.origins[name]
}

// variableDefault returns what a package variable holds in a wired program, given all that is stored in it.
func (p *Program) variableDefault(s *ir.Symbol, members []*value) *value {
	read := slices.DeleteFunc(slices.Clone(members), func(v *value) bool { return v.source == nil || !v.source.read })
	switch {
	case len(read) == 1 && len(s.Writers) <= 2: // the flag that it is bound to replaces its initializer
		return read[0]
	case len(members) == 1 && s.Fixed:
		return p.variable(s, members[0])
	}
	return p.origins[s.Name]
}

// A watcher collects what is stored in one field or variable.
type watcher struct {
	origin string
	stores []result
	frozen map[*record]*value
	// fixed reports that it is a variable that nothing changes, and whole that what it leaves out is zero.
	fixed, whole bool
}

func (w *watcher) see(st *state, origin string, v *value) {
	if w != nil && origin == w.origin {
		w.stores = append(w.stores, result{st.copy(), v})
	}
}

// harvest adds what a writer has stored to members, and updates those that it has changed.
func (m *machine) harvest(members []*value, results []result) []*value {
	if len(results) > 0 {
		for i, v := range members {
			members[i] = m.freeze(results[0].st, v, 0)
		}
	}
	for _, store := range m.watcher.stores {
		st := store.st
		if len(results) > 0 && m.And(st.cond, results[0].st.cond) != never {
			st = results[0].st.under(m.And(st.cond, results[0].st.cond))
		}
		for _, v := range m.possible(st, store.v) {
			if v.kind != null && !slices.ContainsFunc(members, v.same) {
				members = append(members, m.freezeStored(st, v))
			}
		}
	}
	return members
}

// freezeStored is freeze for the value of the watched field or variable itself.
func (m *machine) freezeStored(st *state, v *value) *value {
	if m.watcher.fixed {
		m.fix(st, v, 0)
	}
	return m.freeze(st, v, 0)
}

// fix marks a struct that nothing changes, and those that are nested in it.
func (m *machine) fix(st *state, v *value, depth int) {
	const deepest = 3
	if v.kind != object || v.lib != nil || v.class != ir.Struct || v.frozen != nil || m.isPart(v) || depth > deepest {
		return
	}
	r := st.record(v).copy()
	r.age, r.open = fixed, r.open || !m.watcher.whole
	st.put(r)
	for _, c := range r.cells {
		m.fix(st, c.v, depth+1)
	}
}

// anyOf returns the union of members, under no conditions.
func anyOf(members []*value) *value {
	if len(members) == 1 || len(members) > widest {
		return blend(members)
	}
	u := &value{kind: union, elems: slices.Clone(members)}
	for _, v := range members {
		u.id, u.taint, u.class, u.guards = u.id+v.id, u.taint|v.taint, max(u.class, v.class), append(u.guards, always)
	}
	return u
}

// freeze returns a value that means the same outside the run that made it.
func (m *machine) freeze(st *state, v *value, depth int) *value {
	const deepest = 8
	each := func(values []*value) []*value {
		frozen := make([]*value, len(values))
		for i, v := range values {
			frozen[i] = m.freeze(st, v, depth+1)
		}
		return frozen
	}
	m.steps++
	switch {
	case v.isAbsent():
		return v
	case depth > deepest || v.native != nil || m.exhausted():
		return unknownValue(v.class, v.id, setting)
	case v.kind == union:
		return anyOf(each(m.possible(st, v)))
	}
	c := v.copy()
	c.at.frame, c.link, c.elems = nil, nil, each(v.elems)
	if c.taint != 0 {
		c.taint = c.taint&(random|public) | setting
	}
	if v.kind != object {
		return c
	}
	r := st.record(v)
	if known := m.watcher.frozen[r]; known != nil {
		return known
	}
	if r == v.frozen {
		return v
	}
	m.watcher.frozen[r], r = c, r.copy()
	c.frozen, r.owner = r, c
	if v.lib == nil && v.typ != nil && !v.typ.Map && r.age != fixed {
		// The program may since have changed anything exported. Of the rest, each load asks whether it is outdated.
		r.open, r.age = true, shared
		r.cells = slices.DeleteFunc(r.cells, func(c cell) bool {
			isFigure := c.v.class.Numeric() && c.v.taint == 0 && !token.IsExported(c.name) || c.v.source != nil && c.v.source.read
			return c.v.class.Scalar() && !isFigure || c.v.kind == null || token.IsExported(c.name) && c.v.class == ir.Option
		})
	}
	for i, c := range r.cells {
		r.cells[i].v, r.cells[i].at.frame, r.cells[i].aged = m.freeze(st, c.v, depth+1), nil, true
	}
	return c
}
