package flow

import (
	"go/token"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/ir"
)

// A handover is a value that goes where the run cannot follow, such as a handler to a server.
type handover struct {
	v  *value
	st *state
	by *frame
	// public reports that any code may yet set it up further.
	public bool
	// later is the number of the first state that the run has noted since.
	later int
}

// hand notes that others may call v, or what it holds.
func (m *machine) hand(st *state, v *value, by *frame, public bool) {
	if m.wiring.seen == nil || !m.exploring() || by == nil {
		return
	}
	if slices.ContainsFunc(v.members(), func(v *value) bool { return v.kind == object || v.kind == function || v.kind == list }) {
		m.wiring.handed = append(m.wiring.handed, handover{v, &state{cond: st.cond, heap: st.heap}, by, public, len(m.wiring.later)})
	}
}

// noteLater keeps the state of the run's own function, which may go on setting up what it has handed over.
func (m *machine) noteLater(st *state, f *frame) {
	if w := &m.wiring; len(w.handed) > 0 && f.depth <= w.handed[len(w.handed)-1].by.depth {
		w.later = append(w.later, &state{cond: st.cond, heap: st.heap})
	}
}

// noteResults hands the results of the function that wires to its callers.
func (m *machine) noteResults(f *frame, results []result) {
	for _, r := range results {
		m.noteLater(r.st, f)
		m.hand(r.st, r.v, f, true)
	}
}

// printers are the packages that only print what they are given.
var printers = []string{"fmt", "flag", "log", "log/slog"}

// shelter returns an unseen call without the objects that it is unlikely to change, which it is handed.
func (m *machine) shelter(st *state, c *call) *call {
	if m.settings == nil {
		return c
	}
	callee, symbol := c.callee, m.targetOf(c.callee).symbol
	isOption := (callee.Name == "" || callee.Is(ir.Dynamic)) && len(c.args) == 2 && (len(callee.Results) == 0 || callee.Results[0] == ir.Error)
	mayChange := isOption || symbol.Reaches(ir.Sets) && !symbol.Reaches(ir.Operates)
	args := slices.Clone(c.args)
	for i, arg := range c.args {
		// Our own functions that do work are followed, and a method is not handed its receiver.
		ours := symbol != nil && symbol.Module == m.Module && (symbol.Reaches(ir.Operates) || i == 0 && callee.Is(ir.Method))
		if !ours && !slices.Contains(printers, callee.Pkg) {
			m.hand(st, arg, c.f, false)
		}
		v := m.single(st, m.nonNull(st, arg))
		if v.kind != object || v.lib != nil || v.typ == nil || v.typ.Map || v.isError() || catalog.Standard(v.typ.Pkg) && v.typ.Name != "" {
			continue
		}
		isPart, given := m.isPart(v), st.record(v).epoch != m.epoch()
		switch {
		case isPart && given:
		case mayChange || given || m.injection != nil && !isPart:
			continue
		case !isPart || catalog.FillsConfig(callee.Method()):
			m.decode(st, c, v, 0)
		}
		args[i] = unknownValue(v.class, v.id.with(0), setting)
		args[i].elems = []*value{v}
	}
	return c.to(callee, args...)
}

// runHanded gives a run to each method and function that others may call.
func (m *machine) runHanded() {
	w := &m.wiring
	for _, h := range slices.Backward(w.handed) {
		m.offer(h, h.v, 0)
	}
	w.handed, w.later = nil, nil
}

// offer finds what can be called in a value that is handed over.
func (m *machine) offer(h handover, v *value, depth int) {
	const deepest = 4
	for _, v := range m.possible(h.st, v) {
		key := v.id.with(nameID("handed"))
		if depth > deepest || m.wiring.seen[key] || v.lib != nil || v.isError() {
			continue
		}
		switch v.kind {
		case list:
			for _, e := range v.elems {
				m.offer(h, e, depth+1)
			}
		case function:
			m.wiring.seen[key] = true
			m.offerFunc(h, v)
		case object:
			m.wiring.seen[key] = true
			h := h
			h.st = m.latest(h, v)
			m.offerMethods(h, v)
			for _, c := range h.st.record(v).cells {
				// What a part keeps to itself is reached through its methods.
				if t := m.typeOf(v); !m.isPart(v) || token.IsExported(c.name) && h.public || slices.Contains(t.Embedded, c.name) {
					m.offer(h, c.v, depth+1)
				}
			}
		}
	}
}

// latest returns the last state in which an object that was handed over is seen.
func (m *machine) latest(h handover, v *value) *state {
	for _, st := range slices.Backward(m.wiring.later[h.later:]) {
		if st.heap.find(v.id) != nil && m.Meet(st.cond, h.st.cond) {
			return &state{cond: m.And(st.cond, h.st.cond), heap: st.heap}
		}
	}
	return h.st
}

func (m *machine) offerMethods(h handover, v *value) {
	if !m.isPart(v) || !m.isSupplied(h.st, v, h.public) {
		return
	}
	if h.public {
		h.st = h.st.copy()
		m.expose(h.st, v, 0)
	}
	for _, name := range m.typeOf(v).Methods {
		// A transport is judged beneath the calls that go through it.
		if s := m.Symbol(name); s.Reaches(ir.Operates) && m.affords(&call{f: h.by}, s, true) && !s.Func().Transport {
			m.enqueue(h, frame{fn: s.Func(), id: v.id.with(nameID(name)), module: s.Module, idempotent: s.Idempotent}, []*value{v}, nil)
		}
	}
}

func (m *machine) offerFunc(h handover, v *value) {
	if !slices.ContainsFunc(v.elems, func(v *value) bool { return m.isWired(h.st, v, 2) }) || !m.isSupplied(h.st, v, false) {
		return
	}
	h.st = m.latest(h, v.elems[0])
	if v.fn != nil && !m.called[v.fn] && v.at.Known() {
		h.by = v.at.frame
		m.enqueue(h, frame{fn: v.fn, id: v.id, module: v.module, closure: v}, nil, v.elems)
	} else if v.callee != nil {
		receiver := m.single(h.st, m.nonNull(h.st, v.elems[0]))
		callee := v.callee
		if callee.Is(ir.Dynamic) {
			callee = m.methodOf(receiver, callee.Method(), callee)
		}
		if callee == nil {
			return
		}
		if s := m.targetOf(callee).symbol; s.Reaches(ir.Operates) && m.affords(&call{f: h.by}, s, true) {
			m.enqueue(h, frame{fn: s.Func(), id: receiver.id.with(nameID(s.Name)), module: s.Module, idempotent: s.Idempotent}, []*value{receiver}, nil)
		}
	}
}

// enqueue adds the run of a function that nothing was seen to call. Its first arguments are given.
func (m *machine) enqueue(h handover, entry frame, first, captures []*value) {
	if m.wiring.seen[entry.id] {
		return
	}
	m.wiring.seen[entry.id] = true
	entry.parent, entry.depth = h.by, h.by.depth+1
	m.wiring.next = append(m.wiring.next, func(m *machine) {
		f := entry
		args := parameters(&f)
		copy(args, first)
		m.enter(&state{cond: h.st.cond, heap: h.st.heap}, &f, args, captures)
	})
}

// expose marks an object that its unseen owner may set up further, and those that it exports.
func (m *machine) expose(st *state, v *value, depth int) {
	const deepest = 3
	r := st.record(v).copy()
	r.age = exposed
	st.put(r)
	for _, c := range r.cells {
		for _, v := range m.possible(st, c.v) {
			if token.IsExported(c.name) && v.kind == object && v.lib == nil && depth < deepest {
				m.expose(st, v, depth+1)
			}
		}
	}
}

// An age says who may have changed an object since its fields were seen.
type age uint8

const (
	wired   age = iota // its own methods, if an earlier run built it
	shared             // those, and its setters: it stands for all that a field may hold
	exposed            // those, and any code that can name a field
	fixed              // nobody: it is a package variable that nothing changes
)

// outdated reports whether the field that an instruction loads may no longer be as the record has it.
func (m *machine) outdated(r *record, in *ir.Instr) bool {
	if r.age == wired && (r.epoch == m.epoch() || r.owner.frozen != nil) || r.owner.kind != object || r.owner.lib != nil {
		return false
	}
	c, written := r.cell(in.Sym), ir.WhenBuilt
	if in.Field != nil {
		written = in.Field.Written
	}
	// A reference that is replaced is still much the same thing.
	plain := in.Class.Scalar() || c.v.isAbsent()
	switch {
	case c.v.kind != unset && !c.aged && c.epoch == m.epoch():
		return false
	case in.Class == ir.Option && m.wiring.run != nil && r.age != shared && m.isRetuned(in.Origin, r.age == exposed):
		return true
	case written == ir.WhenRun:
		return plain
	case r.age == fixed:
		return false
	case r.age == exposed:
		return (in.Exported || written == ir.WhenSetUp) && (plain || in.Class == ir.Option)
	case r.age == shared:
		return written == ir.WhenSetUp && plain && c.v.source == nil
	}
	// A setter that the wiring did not call is for later, unless it is for a figure.
	return written == ir.WhenSetUp && c.v.kind == unset && !in.Class.Numeric() && in.Class != ir.Option
}

// isRetuned reports whether the client in a field is set up or replaced as the program
// works or, if the object is exposed, by any function but a constructor.
func (m *machine) isRetuned(origin string, exposed bool) bool {
	field := m.Symbol(origin)
	return field != nil && slices.ContainsFunc(field.Writers, func(name string) bool {
		writer := m.Symbol(name)
		if writer == nil || writer.Constructs {
			return false
		}
		code := writer.Func()
		isOption := code != nil && len(code.Results) == 1 && code.Results[0].Class == ir.Function
		isMethod := code == nil || strings.Count(code.Name, ".") > 1
		return writer.Reaches(ir.Operates) && isMethod || exposed && !isOption
	})
}
