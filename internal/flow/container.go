package flow

import (
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/ir"
)

// A dependency-injection container calls constructors by the types that they take and return.

// containerKey is the text of a list of functions that a container is given.
const containerKey = "container"

// container runs a function of a container's library.
func (m *machine) container(st *state, c *call, role catalog.ContainerRole) []result {
	if role == catalog.Annotates {
		return []result{{st, c.args[0]}}
	}
	given := m.flatten(st, c.args[len(c.args)-1])
	if role != catalog.Starts {
		option := listValue(given...)
		option.text = containerKey
		return []result{{st, option}}
	}
	in := &injector{machine: m, st: st, call: c, made: make(map[id]*value)}
	in.funcs = slices.DeleteFunc(given, func(v *value) bool { return m.settings.signatures[v.id] == nil })
	// A constructor that nothing in sight needs may well serve a server that is out of sight.
	for _, fn := range in.funcs {
		if made := in.construct(fn); !in.needed(fn) {
			m.hand(in.st, made, c.f, false)
		}
	}
	return []result{{in.st, m.results(in.st, c)}}
}

// An injector is a container that is starting.
type injector struct {
	*machine
	st    *state
	call  *call
	funcs []*value
	made  map[id]*value // the results of each function that has been called
}

// construct returns the results of a function, which it calls once.
func (in *injector) construct(fn *value) *value {
	if v := in.made[fn.id]; v != nil {
		return v
	}
	in.made[fn.id] = unknownValue(ir.Other, fn.id.with(0), setting) // should it need itself
	var args []*value
	for i, slot := range in.settings.signatures[fn.id].Params {
		args = append(args, in.fill(slot, fn.id.with(id(i))))
	}
	_, classes, _ := fn.signature()
	if results := in.invoke(in.st.copy(), in.call, fn, classes, args...); len(results) > 0 {
		in.st, in.made[fn.id] = results[0].st, results[0].v
	}
	return in.made[fn.id]
}

// fill returns what the container passes for a parameter.
func (in *injector) fill(slot ir.Slot, key id) *value {
	if slot.Fields != nil {
		r := &record{owner: &value{kind: object, class: ir.Struct, id: key, typ: slot.Type}, epoch: in.epoch()}
		for _, field := range slot.Fields {
			r.set(cell{name: field.Name, v: in.fill(field, key.with(nameID(field.Name))), epoch: in.epoch()})
		}
		in.st.put(r)
		return r.owner
	}
	o, ok := in.provider(slot)
	if !ok {
		return unknownValue(slot.Class, key, setting)
	}
	made := in.construct(o.fn)
	v := in.nth(in.st, made, o.result, len(in.settings.signatures[o.fn.id].Results))
	if o.field != "" {
		v = in.load(in.st, v, &ir.Instr{Sym: o.field, Class: slot.Class, Exported: true})
	}
	// The name of a constructor stands where another program would have an argument.
	if o.fn.at.Known() {
		v = in.linked(v, o.fn.at)
	}
	return v
}

// An offering is a result of a constructor, or a field of one.
type offering struct {
	fn     *value
	result int
	field  string
	typ    *ir.Type
}

// provider returns the one offering that has the type of a slot, or else the one that implements it.
// Among several the container chooses by tags, which are not followed.
func (in *injector) provider(slot ir.Slot) (offering, bool) {
	var exact, fitting []offering
	for _, fn := range in.funcs {
		for i, result := range in.settings.signatures[fn.id].Results {
			offerings := []offering{{fn, i, "", result.Type}}
			for _, field := range result.Fields {
				offerings = append(offerings, offering{fn, i, field.Name, field.Type})
			}
			for _, o := range offerings {
				lacks := func(method string) bool { return !slices.Contains(o.typ.Methods, method) }
				if o.typ.Name != "" && o.typ.Symbol() == slot.Type.Symbol() {
					exact = append(exact, o)
				} else if slot.Type.Interface && len(slot.Type.Methods) > 0 && !o.typ.Interface && !slices.ContainsFunc(slot.Type.Methods, lacks) {
					fitting = append(fitting, o)
				}
			}
		}
	}
	if len(exact) == 0 {
		exact = fitting
	}
	if len(exact) != 1 {
		return offering{}, false
	}
	return exact[0], true
}

// needed reports whether some function of the container takes what fn makes.
func (in *injector) needed(fn *value) bool {
	var takes func(slot ir.Slot) bool
	takes = func(slot ir.Slot) bool {
		o, ok := in.provider(slot)
		return ok && o.fn == fn || slices.ContainsFunc(slot.Fields, takes)
	}
	return slices.ContainsFunc(in.funcs, func(other *value) bool {
		return slices.ContainsFunc(in.settings.signatures[other.id].Params, takes)
	})
}
