package flow

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/ir"
)

// A library's client, request, policy or option is an object whose fields are config.

func (r *record) configKey(k catalog.ConfigKey) *value { return r.get(string(k)) }

func (r *record) preset(values catalog.Values, at StackPos) {
	for _, k := range slices.Sorted(maps.Keys(values)) {
		r.set(cell{name: string(k), v: numberValue(ir.Float, values[k]), at: at})
	}
}

// makerPrefix begins the name of a cell that tells where one of a library's functions or literals had a part in the value.
const makerPrefix = ".by "

func (r *record) madeBy(symbol string, at StackPos) {
	r.set(cell{name: makerPrefix + symbol, v: trueValue, at: at})
}

// libraryOf returns the library whose config a literal of the type holds, or nil.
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
		if v.lib != catalog.NetHTTP {
			r.madeBy(v.typ.Name, v.at)
		}
		m.keep(st, r, v.at)
	}
}

func libraryVariable(key id, name *ir.Type, lib *catalog.Library, row catalog.Row) *value {
	v := &value{kind: object, class: ir.Option, id: key, lib: cmp.Or(row.Makes, lib)}
	if row.Shared { // DefaultClient is a Client
		v.typ = &ir.Type{Pkg: name.Pkg, Name: strings.TrimPrefix(name.Name, "Default")}
	}
	v.frozen = &record{owner: v}
	v.frozen.preset(row.Set, StackPos{})
	return v
}

// make is a function with the role Make.
func (m *machine) make(st *state, c *call, t *target) *value {
	r := m.gather(st, c, t)
	r.owner = &value{kind: object, class: ir.Option, id: c.id, at: c.place(), lib: cmp.Or(t.row.Makes, t.lib)}
	if !c.callee.Is(ir.Std | ir.Method) {
		r.madeBy(c.callee.Name, c.place())
	}
	if len(c.callee.Results) > 0 && c.callee.Results[0] == ir.Request {
		r.owner.class = ir.Request
		if c.callee.Is(ir.Method) { // a copy is still the request that was built
			r.owner.at = m.single(st, c.args[0]).at
		}
	}
	if !c.callee.Is(ir.Std) && c.callee.Is(ir.Method) { // what a client hands out is still that client
		if client := m.single(st, c.args[0]); client.lib == r.owner.lib && client.kind == object {
			r.owner.at = client.at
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

// gather returns the config that a call of a catalogued function is given.
func (m *machine) gather(st *state, c *call, t *target) *record {
	r, first := &record{}, 0
	if c.callee.Is(ir.Method) {
		first = 1
		m.fill(st, r, cmp.Or(t.row.Receiver, catalog.Inherit), c.args[0], c.place())
	}
	r.preset(t.row.Set, c.place())
	config := t.row.Args
	if config == nil {
		config = m.optionsByType(st, c, t)[first:]
	}
	// What is inherited comes first, so that a wrapper overrides what it wraps.
	for _, inherited := range []bool{true, false} {
		for i, k := range config[:min(len(config), len(c.args)-first)] {
			at := c.place() // a variadic list has no expression of its own
			if arg := c.in.Expr(first + i); arg != nil {
				at.Node = arg
			}
			if k == catalog.HeaderValue && !inherited {
				m.setHeader(st, nullValue, r.configKey(catalog.HeaderName), c.args[first+i])
			} else if (k == catalog.Inherit) == inherited {
				m.fill(st, r, k, c.args[first+i], at)
			}
		}
	}
	m.runOptions(st, c, t, r)
	return r
}

// optionsByType matches the arguments of a call to config by what they are.
func (m *machine) optionsByType(st *state, c *call, t *target) []catalog.ConfigKey {
	config := make([]catalog.ConfigKey, len(c.callee.Params))
	for i, class := range c.callee.Params[:min(len(config), len(c.args))] {
		arg := m.single(st, c.args[i])
		// An SDK's parameters are of its own types too, but only its options come in a list.
		options := i == len(config)-1 && (class == ir.Option || class == ir.Slice) && arg.kind == list &&
			slices.ContainsFunc(m.flatten(st, arg), func(v *value) bool { return v.lib != nil || v.fn != nil })
		switch {
		case class == ir.Context:
			config[i] = catalog.Context
		case arg.lib != nil, options, class == ir.Option && t.row.Role != catalog.Send:
			config[i] = catalog.Inherit
		}
	}
	return config
}

// optionsField holds the options that are functions of the user's, until a call can run them.
const optionsField = ".options"

// runOptions applies those: one changes the settings that it is given, and one returns some.
func (m *machine) runOptions(st *state, c *call, t *target, r *record) {
	const deepest = 4
	for range deepest {
		options := m.flatten(st, r.get(optionsField))
		if len(options) == 0 {
			return
		}
		r.set(cell{name: optionsField, v: unsetValue})
		for _, fn := range options {
			params, results, _ := fn.signature()
			settings := &value{kind: object, class: ir.Option, id: c.id.with(fn.id), lib: t.lib}
			inner := st.copy()
			inner.put(&record{owner: settings})
			ends := m.invoke(inner, c, fn, results, slices.Repeat([]*value{settings}, len(params))...)
			if len(ends) != 1 || m.widened {
				r.open = true
			} else if len(params) == 0 {
				m.inherit(ends[0].st, r, ends[0].v)
			} else {
				m.inherit(ends[0].st, r, settings)
			}
		}
	}
}

func (v *value) isOption() bool {
	params, results, ok := v.signature()
	return ok && (len(params) == 1 && len(results) <= 1 || len(params) == 0 && len(results) == 1)
}

// fill gives a config key of a new record its value.
func (m *machine) fill(st *state, r *record, k catalog.ConfigKey, v *value, at StackPos) {
	switch {
	case k == catalog.Ignored:
	case k == catalog.Inherit:
		m.inherit(st, r, v)
	case k.Accumulates(), k == optionsField:
		r.set(cell{name: string(k), v: listValue(slices.Concat(m.flatten(st, r.configKey(k)), m.flatten(st, v))...), at: at})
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

// inherit lays the config of an option, or a list of options, over a new record.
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
				merged, when = m.mergeRecords(when, merged, c.when, one), m.Or(when, c.when)
			}
		}
		*r = *merged
	case v.kind == list && len(v.elems) > 0 && v.elems[0].class == ir.Duration: // a retry for each wait
		r.set(cell{name: string(catalog.Retries), v: numberValue(ir.Int, float64(len(v.elems)))})
		r.set(cell{name: string(catalog.Base), v: v.elems[len(v.elems)-1]})
	case v.kind == list, v.class == ir.Slice && v.elems != nil:
		for _, e := range v.elems {
			m.inherit(st, r, e)
		}
	case v.callee != nil && m.targetOf(v.callee).row.Role == catalog.Delay:
		r.preset(m.targetOf(v.callee).row.Set, v.at)
	case v.isOption():
		m.fill(st, r, optionsField, v, v.at)
	case v.kind == object && v.lib == nil:
		r.open = true // the user's own implementation
	default:
		from := st.record(v)
		if r.open = r.open || from.open; from.open {
			r.source = cmp.Or(from.source, v)
		}
		for _, c := range from.cells {
			m.fill(st, r, catalog.ConfigKey(c.name), c.v, c.at)
		}
		m.configured = slices.DeleteFunc(m.configured, func(c configured) bool { return c.v.id == v.id && !c.v.sends() })
	}
}

// config reads a record in the catalog's terms.
func (m *machine) config(st *state, r *record) catalog.Options {
	if delay := m.single(st, r.configKey(catalog.DelayFunc)); delay.lib != nil || delay.callee != nil && m.targetOf(delay.callee).lib != nil {
		r = r.copy()
		r.set(cell{name: string(catalog.DelayFunc), v: unsetValue})
		m.inherit(st, r, delay)
	}
	return func(k catalog.ConfigKey) catalog.Setting {
		switch v := m.single(st, r.configKey(k)); {
		case k == catalog.Jitter && m.single(st, r.configKey(catalog.Base)).taint&random != 0: // the author drew the first wait at random
			return catalog.Setting{State: catalog.Variable}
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
func (m *machine) libraryDelay(st *state, c *call, t *target) *value {
	delay := &value{kind: number, class: ir.Duration, id: c.id, taint: setting, low: float64(time.Second), high: float64(time.Second)}
	if t.row.Set[catalog.Jitter] != 0 {
		delay.taint |= random
	}
	if t.row.Set[catalog.Stock] != 0 || c.callee.Is(ir.Method) && !m.steady(st, c.args[0]) {
		delay.taint |= volatile
	}
	if c.callee.Is(ir.Method) && m.single(st, st.record(c.args[0]).configKey(catalog.Factor)).high > 1 {
		delay.taint |= counter
	}
	if t.row.Set[catalog.RetryAfter] != 0 {
		st.events, delay.taint = st.events|AskedServer, delay.taint|answer
	}
	if c.callee.Is(ir.Method) { // it counts its own steps
		m.store(st, c.args[0], cell{name: string(catalog.Attempts), v: unknownValue(ir.Int, c.id.with(id(m.roundNumber())), volatile)}, "")
	}
	return delay
}

// steady reports whether a policy is seen to have no jitter, and no way to say stop.
func (m *machine) steady(st *state, policy *value) bool {
	return !slices.ContainsFunc(m.possible(st, policy), func(v *value) bool {
		r := st.record(v).copy()
		r.open = r.source != nil // its own methods leave its settings alone
		config := m.config(st, r)
		return v.kind != object || v.lib == nil || !config(catalog.Jitter).Off() || !config(catalog.Budget).Off() || !config(catalog.Base).On() ||
			config(catalog.Retries).State != catalog.Absent || config(catalog.Context).State != catalog.Absent
	})
}
