package flow

import (
	"go/token"
	"slices"

	"github.com/retryvet/retryvet/internal/ir"
	"github.com/retryvet/retryvet/internal/outcome"
)

// A summary is what a result inherits from operands that it depends on in unknown ways.
type summary struct {
	id    id
	taint taint
	span  float64 // the longest duration among them
	born  int
	told  bool     // the call was made after a failure, and so may have told of it
	at    StackPos // where the random or timed one was made
}

func (m *machine) summarize(st *state, operands []*value) summary {
	const depth = 3
	s := summary{born: birth(operands...)}
	var visit func(v *value, depth int)
	visit = func(v *value, depth int) {
		m.steps++
		v = m.single(st, v)
		s.id, s.taint = s.id.with(v.id), s.taint|v.taint
		if v.class == ir.Duration || v.taint&clock != 0 {
			_, high := v.figures(v.class)
			s.span = max(s.span, high)
		}
		if s.at.Node == nil && v.taint&(random|clock) != 0 {
			s.at = v.at
		}
		if depth == 0 || v.class == ir.Context {
			return
		}
		if v.kind == list {
			for _, e := range v.elems {
				visit(e, depth-1)
			}
		} else if r := st.heap.find(v.id); r != nil && (v.kind == object || v.class == ir.Slice) {
			s.id, s.taint = s.id.with(r.touched.id), s.taint|r.touched.taint
			for _, c := range r.cells {
				if c.name != spentField && c.name != shieldedField { // a reader that was sent is the same reader
					visit(c.v, depth-1)
				}
			}
		}
	}
	for _, v := range operands {
		visit(v, depth)
	}
	return s
}

// value returns an unknown value that depends on the operands.
func (s summary) value(class ir.Class, salt id) *value {
	v := unknownValue(class, s.id.with(salt), s.taint)
	if v.at = s.at; s.taint&clock != 0 {
		v.low, v.high, v.born = s.span, s.span, s.born
	}
	return v
}

// escape accounts for v going to code that cannot be seen, along with the operands in by.
func (m *machine) escape(st *state, v *value, by summary) {
	for _, v := range m.possible(st, v) {
		switch {
		case v.response:
			st.events |= Closed | Shown
		case v.kind == list:
			for _, e := range v.elems {
				m.escape(st, e, by)
			}
		case v.fn != nil:
			for i, capture := range v.fn.Captures {
				if capture.Written {
					m.forget(st, v.elems[i], summary{id: by.id, taint: by.taint | volatile})
				} else if capture.Class == ir.Response {
					m.escape(st, st.record(v.elems[i]).get(ir.Deref), by)
				}
			}
		case v.class == ir.Request:
			// Signing or decorating leaves a request much as it was, but may rewind it.
			m.rewindRequest(st, v)
		case !v.isError():
			m.forget(st, v, by)
		}
	}
}

// forget makes the fields of v unknown, but keeps what others are unlikely to undo.
func (m *machine) forget(st *state, v *value, by summary) {
	if v.kind != object && st.heap.find(v.id) == nil {
		return
	}
	r := st.record(v).copy()
	r.open, r.touched = true, summary{id: by.id, taint: by.taint&^(method|changing) | r.touched.taint | blurred}
	r.touched.told = v.kind == object && st.outcomes.Meets(outcome.Failure) && st.round == m.roundNumber()
	if v.kind == object && v.typ == nil || v.isReader() {
		r.touched.taint |= by.taint & changing
	}
	if v.lib == nil && !v.isError() {
		// An unexported field has an origin that knows better.
		r.cells = slices.DeleteFunc(r.cells, func(c cell) bool {
			return c.v.class.Scalar() || c.v.kind == null || !token.IsExported(c.name)
		})
		for i, c := range r.cells {
			r.cells[i].v = m.either(always, c.v, always, unsetValue)
		}
	}
	st.put(r)
}
