package flow

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/ir"
)

// A library's client, request, policy or option is an object whose fields are knobs.

func (r *record) knob(k catalog.Knob) *value { return r.get(string(k)) }

func (r *record) preset(values catalog.Values, at Place) {
	for _, k := range slices.Sorted(maps.Keys(values)) {
		r.set(cell{name: string(k), v: numberValue(ir.Float, values[k]), at: at})
	}
}

// libraryOf returns the library whose knobs a literal of the type holds, or nil.
func libraryOf(t *ir.Type) *catalog.Library {
	if lib := catalog.Find(t.Pkg); lib != nil && lib.Rows[t.Name].Role == catalog.Make {
		return cmp.Or(lib.Rows[t.Name].Makes, lib)
	}
	return nil
}

// makeLiteral completes a new object if its type is a library's.
func (m *machine) makeLiteral(st *state, v *value) {
	if v.lib = libraryOf(v.typ); v.lib != nil {
		r := &record{owner: v}
		r.preset(catalog.Find(v.typ.Pkg).Rows[v.typ.Name].Set, v.at)
		m.keep(st, r, v.at)
	}
}

func libraryVariable(key id, lib *catalog.Library, row catalog.Row) *value {
	v := &value{kind: object, class: ir.Option, id: key, lib: cmp.Or(row.Makes, lib)}
	v.frozen = &record{owner: v}
	v.frozen.preset(row.Set, Place{})
	return v
}

// make is a function with the role Make.
func (m *machine) make(st *state, c *call, t *target) *value {
	r := m.gather(st, c, t)
	r.owner = &value{kind: object, class: ir.Option, id: c.id, at: c.place(), lib: cmp.Or(t.row.Makes, t.lib)}
	if len(c.callee.Results) > 0 && c.callee.Results[0] == ir.Request {
		r.owner.class = ir.Request
		if c.callee.Is(ir.Method) { // a copy is still the request that was built
			r.owner.at = m.single(st, c.args[0]).at
		}
	}
	m.keep(st, r, c.place())
	return r.owner
}

// configure is a method with the role Set.
func (m *machine) configure(st *state, c *call, t *target) *value {
	for _, receiver := range m.possible(st, c.args[0]) {
		if receiver.kind != null {
			r := m.gather(st, c.to(c.callee, slices.Concat([]*value{receiver}, c.args[1:])...), t)
			r.owner = receiver
			m.keep(st, r, c.place())
		}
	}
	return c.args[0]
}

// turn stores to a field of a library's object.
func (m *machine) turn(st *state, owner *value, c cell) {
	r := st.record(owner).copy()
	if c.name == string(catalog.Inherit) {
		m.inherit(st, r, c.v)
	} else {
		r.set(c)
	}
	m.keep(st, r, c.at)
}

// gather returns the knobs that a call of a catalogued function is given.
func (m *machine) gather(st *state, c *call, t *target) *record {
	r, first := &record{}, 0
	if c.callee.Is(ir.Method) {
		first = 1
		m.fill(st, r, cmp.Or(t.row.Receiver, catalog.Inherit), c.args[0], c.place())
	}
	r.preset(t.row.Set, c.place())
	knobs := t.row.Args
	if knobs == nil {
		for _, class := range c.callee.Params[first:] {
			knobs = append(knobs, map[ir.Class]catalog.Knob{ir.Context: catalog.Context, ir.Option: catalog.Inherit}[class])
		}
		for i, arg := range c.args[first:] {
			if i < len(knobs) && arg.lib != nil {
				knobs[i] = catalog.Inherit
			}
		}
	}
	// What is inherited comes first, so that a wrapper overrides what it wraps.
	for _, inherited := range []bool{true, false} {
		for i, k := range knobs[:min(len(knobs), len(c.args)-first)] {
			if at := (Place{c.in.Expr(first + i), c.f}); k == catalog.HeaderValue && !inherited {
				m.setHeader(st, nullValue, r.knob(catalog.HeaderName), c.args[first+i])
			} else if (k == catalog.Inherit) == inherited {
				m.fill(st, r, k, c.args[first+i], at)
			}
		}
	}
	return r
}

// fill gives a knob of a new record its value.
func (m *machine) fill(st *state, r *record, k catalog.Knob, v *value, at Place) {
	switch {
	case k == catalog.Ignored:
	case k == catalog.Inherit:
		m.inherit(st, r, v)
	case k.Accumulates():
		r.set(cell{name: string(k), v: listValue(slices.Concat(m.flatten(st, r.knob(k)), m.flatten(st, v))...), at: at})
	default:
		r.set(cell{name: string(k), v: v, at: at})
	}
}

// flatten returns all that a list, or a single value, may hold.
func (m *machine) flatten(st *state, v *value) []*value {
	var all []*value
	for _, v := range m.possible(st, v) {
		if v.kind == list {
			for _, e := range v.elems {
				all = append(all, m.flatten(st, e)...)
			}
		} else if !v.isAbsent() {
			all = append(all, v)
		}
	}
	return all
}

// inherit lays the knobs of an option, or a list of options, over a new record.
func (m *machine) inherit(st *state, r *record, v *value) {
	switch {
	case v.isAbsent():
	case v.kind == union:
		var merged *record
		var when cond
		for _, c := range m.choices(st.cond, v) {
			one := r.copy()
			m.inherit(st, one, c.value)
			if merged == nil {
				merged, when = one, c.when
			} else {
				merged, when = m.mergeRecords(when, merged, c.when, one), m.or(when, c.when)
			}
		}
		*r = *merged
	case v.kind == list, v.class == ir.Slice && v.elems != nil:
		for _, e := range v.elems {
			m.inherit(st, r, e)
		}
	case v.callee != nil && m.targetOf(v.callee).row.Role == catalog.Delay:
		r.preset(m.targetOf(v.callee).row.Set, v.at)
	case v.kind == object && v.lib == nil:
		r.open = true // the user's own implementation
	default:
		from := st.record(v)
		if r.open = r.open || from.open; from.open {
			r.source = cmp.Or(from.source, v)
		}
		for _, c := range from.cells {
			m.fill(st, r, catalog.Knob(c.name), c.v, c.at)
		}
		m.configured = slices.DeleteFunc(m.configured, func(c configured) bool { return c.v.id == v.id && !c.v.sends() })
	}
}

// knobs reads a record in the catalog's terms.
func (m *machine) knobs(st *state, r *record) catalog.Knobs {
	if delay := m.single(st, r.knob(catalog.DelayFunc)); delay.lib != nil || delay.callee != nil && m.targetOf(delay.callee).lib != nil {
		r = r.copy()
		r.set(cell{name: string(catalog.DelayFunc), v: unsetValue})
		m.inherit(st, r, delay)
	}
	return func(k catalog.Knob) catalog.Setting {
		switch v := m.single(st, r.knob(k)); {
		case v.kind == unset && r.open:
			return catalog.Setting{State: catalog.Hidden}
		case v.kind == unset, v.kind == list && len(v.elems) == 0:
			return catalog.Setting{}
		case v.isNumber(), v.isText():
			return catalog.Setting{State: catalog.Constant, Number: v.high, Text: v.text}
		case v.callee != nil:
			return catalog.Setting{State: catalog.Constant, Number: 1, Text: v.callee.Name}
		}
		return catalog.Setting{State: catalog.Variable}
	}
}

// libraryDelay is a library's delay function, called by the user's code.
func libraryDelay(st *state, c *call, row catalog.Row) *value {
	delay := &value{kind: number, class: ir.Duration, id: c.id, deps: setting, low: float64(time.Second), high: float64(time.Second)}
	if row.Set[catalog.Jitter] != 0 {
		delay.deps |= random
	}
	if row.Set[catalog.Stock] != 0 || c.callee.Is(ir.Method) {
		delay.deps |= volatile
	}
	if row.Set[catalog.RetryAfter] != 0 {
		st.marks |= AskedServer
	}
	return delay
}

// A configured is a client whose knobs the surveyed function turns, as it last left them.
type configured struct {
	v  *value
	st *state
	at Place
}

// sends reports whether v is a client, not just an option for one.
func (v *value) sends() bool { return v.lib != nil && v.lib.Protocol == catalog.HTTP }

// keep puts a library's record in the heap, after code at a place has changed it.
func (m *machine) keep(st *state, r *record, at Place) {
	st.put(r)
	v := r.owner
	if m.trial != nil || m.watcher != nil || m.hasty || v.lib == nil || v.lib.Retry == nil || v.lib.Protocol == catalog.Opaque {
		return
	}
	if i := slices.IndexFunc(m.configured, func(c configured) bool { return c.v.id == v.id }); i >= 0 {
		m.configured[i].st = st.copy()
	} else if at.Own() {
		m.configured = append(m.configured, configured{v, st.copy(), at})
	}
}

// sendThroughConfigured imagines a call through each client that the surveyed
// function sets up, so that it can be judged even if it is only handed on.
func (m *machine) sendThroughConfigured() {
	for _, client := range slices.Clone(m.configured) {
		r, lib := client.st.record(client.v), client.v.lib
		if !slices.ContainsFunc(r.cells, func(c cell) bool { return c.at.Own() && schedules(catalog.Knob(c.name)) }) {
			continue
		}
		callee := &ir.Callee{Text: lib.Name, Results: []ir.Class{ir.Other, ir.Error}}
		if lib.Protocol == catalog.HTTP {
			callee.Results[0] = ir.Response
		}
		c := &call{f: client.at.frame, in: &ir.Instr{}, id: client.v.id.with(0), callee: callee}
		s := &sending{call: c, protocol: lib.Protocol, lib: lib, client: client.v, request: unknownValue(ir.Other, c.id, volatile), imagined: true}
		m.through(client.st, s, lib, r)
	}
}

// schedules reports whether a knob bears on when or what a library repeats.
func schedules(k catalog.Knob) bool {
	return !slices.Contains([]catalog.Knob{
		catalog.Request, catalog.Method, catalog.URL, catalog.BaseURL, catalog.Body, catalog.Header, catalog.HeaderName,
		catalog.Context, catalog.Timeout, catalog.Transport, catalog.Operation, catalog.Notify,
	}, k) && k[0] != '.'
}
