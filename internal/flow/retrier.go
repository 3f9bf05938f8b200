package flow

import (
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/ir"
)

// describeRetrier gives the call of a dependency the retries that its source shows, as its client is set up.
func (m *machine) describeRetrier(st *state, s *sending, op *Op) {
	symbol := m.targetOf(s.callee).symbol
	if !op.Unfollowed || symbol == nil || symbol.Retrier == nil {
		return
	}
	var client *value
	if s.callee.Is(ir.Method) {
		if client = m.single(st, m.nonNull(st, s.args[0])); client.kind == unknown && len(client.elems) == 1 {
			client = client.elems[0] // see [machine.shelter]
		}
		op.client = client
	}
	attempts := m.attemptsOf(st, symbol.Retrier, m.graph(st, client))
	// An option of one call may override the client.
	if last := s.args[max(len(s.args)-1, 0):]; len(last) > 0 && m.holdsFunc(st, last[0]) {
		attempts = 0
	}
	op.Retries, op.Derived, op.RetriesUnknown = max(attempts-1, 0), attempts > 1, attempts == 0
}

// holdsFunc reports whether v is a list with a function or an option in it.
func (m *machine) holdsFunc(st *state, v *value) bool {
	return v.kind == list && slices.ContainsFunc(m.flatten(st, v), func(v *value) bool { return v.kind != text && v.kind != number })
}

// attemptsOf returns how many attempts a retrier makes, given the objects of its client, or 0 if that is unknown.
func (m *machine) attemptsOf(st *state, r *ir.Retrier, objects []*value) int {
	read := func(t *ir.Tuning) (n float64, known bool) {
		i := slices.IndexFunc(objects, func(v *value) bool { return v.typ != nil && slices.Contains(t.Types, v.typ.Symbol()) })
		if i < 0 {
			return 0, false
		}
		v := m.single(st, m.load(st, objects[i], &t.Load))
		return v.high, v.isNumber()
	}
	if r.Switch != nil {
		if flag, known := read(r.Switch); !known {
			return 0
		} else if (flag != 0) != r.On {
			return 1
		}
	}
	if r.Count != nil {
		if n, known := read(r.Count); !known || n < 0 {
			return 0
		} else if n > 0 {
			return int(n) + r.Extra
		}
	}
	lib := catalog.Find(r.Library)
	if i := slices.IndexFunc(objects, func(v *value) bool { return lib != nil && v.lib == lib }); i >= 0 {
		switch policy := lib.Retry.Policy(m.config(st, st.record(objects[i]))); {
		case policy.Off():
			return 1
		case policy.Attempts.State == catalog.Constant && !policy.SkipsWrites:
			return int(policy.Attempts.Number)
		}
		return 0
	}
	return r.Attempts
}

// graph returns an object and those that it holds, the nearest first. v may be nil.
func (m *machine) graph(st *state, v *value) []*value {
	const most = 256
	if v == nil || v.kind != object {
		return nil
	}
	objects := []*value{v}
	for i := 0; i < len(objects) && len(objects) < most; i++ {
		for _, c := range st.record(objects[i]).cells {
			if v := m.single(st, m.nonNull(st, c.v)); v.kind == object && !slices.ContainsFunc(objects, v.same) {
				objects = append(objects, v)
			}
		}
	}
	return objects
}
