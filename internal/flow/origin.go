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
		if v := m.origin(in.Origin); v != nil && (v.kind != union || !in.Class.Scalar()) {
			return v
		}
		v = unknownValue(in.Class, key, setting)
		if in.Exported {
			v.taint |= public
		} else if in.Class == ir.Bool {
			v.taint |= volatile
		}
		return v
	})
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
		m.watcher = &watcher{origin: name, frozen: make(map[*record]*value)}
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
	return p.origins[name]
}

// A watcher collects what is stored in one field or variable.
type watcher struct {
	origin string
	stores []result
	frozen map[*record]*value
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
		if len(results) > 0 && m.and(st.cond, results[0].st.cond) != never {
			st = results[0].st.under(m.and(st.cond, results[0].st.cond))
		}
		for _, v := range m.possible(st, store.v) {
			if v.kind != null && !slices.ContainsFunc(members, v.same) {
				members = append(members, m.freeze(st, v, 0))
			}
		}
	}
	return members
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
	c.at.frame, c.elems = nil, each(v.elems)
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
	if v.lib == nil && v.typ != nil && !v.typ.Map {
		// The program may since have changed any number, and anything exported.
		r.open = true
		r.cells = slices.DeleteFunc(r.cells, func(c cell) bool {
			return c.v.class.Scalar() || c.v.kind == null || token.IsExported(c.name) && c.v.class == ir.Option
		})
	}
	for i, c := range r.cells {
		r.cells[i].v, r.cells[i].at.frame = m.freeze(st, c.v, depth+1), nil
	}
	return c
}
