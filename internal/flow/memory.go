package flow

import (
	"cmp"
	"go/token"
	"slices"
	"strconv"
	"strings"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/ir"
	"github.com/retryvet/retryvet/internal/outcome"
)

// globals holds the package variables that the running code has set.
var globals = unknownValue(ir.Other, nameID("globals"), setting)

func (m *machine) allocate(st *state, c *call) *value {
	v := &value{kind: object, class: c.in.Class, id: c.id, at: c.place(), typ: c.in.Type}
	st.put(&record{owner: v, epoch: m.epoch()})
	if v.typ != nil {
		m.makeLiteral(st, v)
		m.wiring.built = m.wiring.built || m.wiring.run != nil && m.isPart(v)
	}
	return v
}

func clone(st *state, v *value, key id) *value {
	if v.kind != object && v.kind != unknown {
		return v
	}
	c, r := v.copy(), st.record(v).copy()
	c.id, c.frozen, r.owner = key.with(v.id), nil, c
	if v.kind == unknown {
		r.source = cmp.Or(r.source, v)
	}
	st.put(r)
	return c
}

func (m *machine) overwrite(st *state, dst, src *value) {
	from := m.single(st, src)
	for _, v := range m.possible(st, dst) {
		r := st.record(from).copy()
		if r.owner = v; from.kind != object {
			r.source = from
		}
		st.put(r)
	}
}

// load returns a field.
func (m *machine) load(st *state, base *value, in *ir.Instr) *value {
	if base = m.nonNull(st, base); base.kind == union {
		return m.lift(st, base, func(base *value) *value { return m.load(st, base, in) })
	}
	if in.Class == ir.Timer && in.Sym == "C" {
		return base
	}
	r := st.record(base)
	if m.outdated(r, in) {
		stale := *r
		stale.open = true
		return m.unwired(in, m.unstored(st, &stale, in))
	}
	if stored := r.get(in.Sym); stored.kind == union && in.Sym == ir.Deref && !slices.Contains(stored.elems, unsetValue) {
		stored = stored.copy()
		stored.variable = base
		return stored
	}
	return m.lift(st, r.get(in.Sym), func(v *value) *value {
		if v.kind == unset {
			v = m.unwired(in, m.configField(r, in, m.unstored(st, r, in)))
		} else if c := r.cell(in.Sym); in.Field != nil && (c.aged || c.epoch != m.epoch()) {
			v = m.unwired(in, v) // the wiring may have been given it, and so not show it either
		}
		return m.carried(v, base)
	})
}

// unstored returns a field that was not seen to be set.
func (m *machine) unstored(st *state, r *record, in *ir.Instr) *value {
	base := cmp.Or(r.source, r.owner)
	key, configKey := base.id.with(nameID(in.Sym)), catalog.ConfigKey(in.Sym)
	comesWithOne := base.lib != nil && (configKey == catalog.Header || configKey == catalog.Transport && base.lib != catalog.NetHTTP)
	switch decoded := r.isDecoded(in); {
	case decoded && in.Class != ir.Struct:
		return unknownValue(in.Class, key, setting)
	case !r.open && (in.Class == ir.Struct || comesWithOne):
		v := &value{kind: object, class: in.Class, id: key, at: base.at, typ: in.Type}
		if configKey == catalog.Transport {
			v.lib = catalog.NetHTTP
		} else if v.typ != nil {
			v.lib = libraryOf(v.typ)
		}
		inner := &record{owner: v, epoch: r.epoch, age: r.age}
		if decoded {
			inner.set(cell{name: decodedField, v: trueValue})
		}
		st.put(inner)
		st.set(base, cell{name: in.Sym, v: v, epoch: m.epoch()})
		return v
	case !r.open && !(base.class == ir.Request && in.Sym == "GetBody"): // which NewRequest may have set
		return zero(in.Class)
	case base.kind == failure && in.Class == ir.Error:
		return base
	case base.kind == failure && in.Sym == "Op" && m.injection != nil:
		return textValue(map[bool]string{true: "dial", false: "read"}[st.outcomes == outcome.Dial], StackPos{})
	}
	if v := m.origin(in.Origin); v != nil && in.Field != nil && in.Field.Policy {
		return defaultPolicy(v)
	} else if v != nil {
		return v
	}
	d := base.taint | r.touched.taint
	if base.class == ir.Request && configKey != catalog.Method && configKey != catalog.Header {
		d &^= method
	}
	if in.Varies {
		d |= volatile
	}
	if base.kind == object && d&blurred != 0 && (in.Class == ir.Duration || in.Class == ir.Function) {
		d |= volatile
	}
	if in.Class == ir.Bool && r.touched.told {
		d |= answer
	}
	v := unknownValue(in.Class, key.with(r.touched.id), d)
	v.at = base.at
	// Most requests can make their bodies again, so code that asks for that shows no fault unless it sends a file.
	if base.class == ir.Request && in.Sym == "GetBody" {
		v.nonNil = !slices.ContainsFunc(m.bodies(st, base), func(body *value) bool { return body.role == catalog.OpenFile })
	}
	return v
}

// defaultPolicy returns the one policy that the package itself puts in a field, if all others are its users'.
func defaultPolicy(origin *value) *value {
	own := slices.DeleteFunc(slices.Clone(origin.members()), func(v *value) bool { return v.kind == unknown })
	if len(own) == 1 {
		return own[0]
	}
	return origin
}

func zero(class ir.Class) *value {
	switch {
	case class == ir.Bool:
		return falseValue
	case class.Numeric():
		return numberValue(class, 0)
	}
	return nullValue
}

// store sets a field, whose symbol is origin.
func (m *machine) store(st *state, base *value, c cell, origin string) {
	m.watcher.see(st, origin, c.v)
	m.noteKey(st, c.name, c.v)
	if c.v.taint&random != 0 && m.filled[c.v.id] == "" {
		m.filled[c.v.id] = c.name
	}
	if c.epoch = m.epoch(); m.settings != nil {
		c.v = m.stored(base, c, origin)
	}
	choices := m.feasible(st, base)
	for _, owner := range choices {
		if owner.kind == null {
			continue
		}
		if owner.kind != object {
			m.outlives(st, c.v)
			m.hand(st, c.v, c.at.frame, token.IsExported(c.name[strings.LastIndex(c.name, ".")+1:]))
		}
		if owner.response && c.name == bodyKey && !m.holdsBody(st, c.v, mostWrappers) { // whoever replaces it has dealt with it
			st.events |= Closed
		}
		c := c
		if len(choices) > 1 {
			c.v = m.either(owner.when, c.v, m.Not(owner.when), st.record(owner.value).get(c.name))
		}
		if owner.lib != nil {
			m.turn(st, owner.value, c)
		} else {
			st.set(owner.value, c)
		}
	}
}

// stored returns the value that a wired run keeps in a cell.
func (m *machine) stored(base *value, c cell, origin string) *value {
	if _, ok := m.wiring.addresses[c.v.id]; ok && c.name != ir.Deref && m.wiring.addresses[c.v.id].owner == nil {
		m.wiring.addresses[c.v.id] = address{base, c.name, origin}
	}
	v := m.linked(c.v, c.at)
	if v.context != UnknownContext && c.name != ir.Deref && base.lib == nil {
		v = v.copy()
		v.kept = true
	}
	return v
}

// outlives notes that v is stored where other code will find it.
func (m *machine) outlives(st *state, v *value) {
	if v.response {
		st.events |= Closed
	}
	if st.named && !v.class.Numeric() && v.taint&answer == 0 {
		st.events |= Repaired
	}
}

// keyName returns the name of the cell for a key, and whether that is a constant.
func keyName(key *value) (string, bool) {
	switch {
	case key.isText():
		return "[" + key.text, true
	case key.isNumber():
		return strconv.FormatFloat(key.high, 'g', -1, 64), true
	}
	return strconv.FormatUint(uint64(key.id), 16), false
}

func (m *machine) setIndex(st *state, base, key, v *value, by *frame) {
	key = m.single(st, key)
	name, constant := keyName(key)
	if !constant {
		m.hand(st, v, by, false)
		for _, owner := range m.possible(st, base) {
			r := st.record(owner).copy()
			r.open, r.touched.taint = true, r.touched.taint|v.taint|key.taint
			if v.class.Numeric() && len(r.cells) < widest { // it may be a count
				r.set(cell{name: name, v: v})
			}
			st.put(r)
		}
		return
	}
	if strings.Contains(key.text, "-") {
		noteHeader(st, key.text, v)
	} else if v.kind == list && len(v.elems) == 1 && catalog.OpensStream(key.text, v.elems[0].text) {
		noteHeader(st, key.text, v.elems[0])
	}
	m.store(st, base, cell{name: name, key: key, v: v, at: StackPos{frame: by}}, "")
}

// index returns an element, and whether it is there.
func (m *machine) index(st *state, base, key *value, class ir.Class) []result {
	key = m.single(st, key)
	found := func(st *state, v *value) []result { return []result{{st, listValue(v, trueValue)}} }
	return m.split(st, base, func(st *state, base *value) []result {
		if base.kind == list && key.isNumber() && 0 <= key.high && int(key.high) < len(base.elems) {
			return found(st, base.elems[int(key.high)])
		}
		r := st.record(base)
		name, constant := keyName(key)
		if v := m.single(st, r.get(name)); v.kind != unset && v.taint&mixed == 0 {
			return found(st, v)
		}
		if r.open && base.kind != null || r.index(name) >= 0 {
			if key.isText() && catalog.IsRetryAfter(key.text) {
				return found(st, m.retryAfter(st, class))
			}
			s := m.summarize(st, []*value{base, key})
			return []result{{st, listValue(s.value(class, 0), s.value(ir.Bool, 1))}}
		}
		var results []result
		missing := []*state{st}
		for _, c := range r.cells {
			if constant || c.key == nil || len(missing) == 0 {
				continue
			}
			var equal []*state
			equal, missing = m.test(missing[0], token.EQL, key, c.key)
			for _, st := range equal {
				results = append(results, found(st, c.v)...)
			}
		}
		for _, st := range missing {
			results = append(results, result{st, listValue(zero(class), falseValue)})
		}
		return results
	})
}
