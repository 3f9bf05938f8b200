package flow

import (
	"hash/fnv"
	"math"
	"math/bits"
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/ir"
)

// An id identifies a value by how it was made, so that the same computation
// yields the same id on every path and in every run of a cycle.
type id uint64

// nameID is the FNV-1a hash, not a seeded one: where the work stops at a limit must be the same in every run.
func nameID(s string) id {
	h := fnv.New64a()
	h.Write([]byte(s))
	return id(h.Sum64()).with(0)
}

func (a id) with(b id) id {
	high, low := bits.Mul64(uint64(a)^0x9e3779b97f4a7c15, uint64(b)^0xd6e8feb86659fd93)
	return id(high ^ low)
}

// taint tells what a value that is not a constant depends on.
type taint uint16

const (
	setting  taint = 1 << iota // something that stays as it is
	volatile                   // a call that cannot be seen, or a variable that others may change
	mixed                      // which path was taken
	answer                     // what the operation under injection returned
	variety                    // which of many like failures that was
	server                     // its Retry-After header
	counter                    // how often the cycle under injection has gone round
	passes                     // how often another loop has
	clock
	cancel
	random
	method   // the method or headers of a caller's request
	public   // a variable that any package may replace
	blurred  // a field that an unseen call may have changed
	overflow // arithmetic that wrapped around

	// changing holds those that may give another answer in each round.
	changing = volatile | mixed | counter | passes | clock | cancel | random
)

type kind uint8

const (
	unknown  kind = iota // it may still have fields
	null                 // the zero value of any type
	unset                // a field that was not stored to; Load says what that means
	number               // or boolean
	text                 // with a hole for each unknown part
	status               // a function of the outcome
	object               // a struct, map or variable that was seen to be made
	list                 // or tuple
	function             //
	union                //
	failure              // the error of the operation under injection
	wrapper              // an error that the code made around elems
	sentinel             // an error in a package variable, named by text
	done                 // the Done channel of elems[0]
)

const hole = "\x00"

// A value is never changed once it is shared. Only a constant has no taint.
type value struct {
	kind   kind
	class  ir.Class
	taint  taint
	id     id
	at     StackPos
	nonNil bool

	// The greatest that a number can be, on the path where that is least and
	// most. An unknown operand counts as a typical figure.
	low, high float64
	text      string
	born      int // the round in which a time was read

	elems    []*value // of a list or union; what a function captures or is bound to
	variable *value   // from which a union was loaded; that a writer fills; that a function cancels
	guards   []cond   // of a union

	source *Source // the setting that it comes from, if any
	link   *link   // where a wired run last passed it on
	kept   bool    // it is a context that such a run has stored in an object

	typ    *ir.Type
	lib    *catalog.Library
	frozen *record // the fields of an object that another run made

	fn     *ir.Func
	module string
	callee *ir.Callee
	native func(*state, *call) []result

	ofStatus func(int) float64
	role     catalog.Role // that made it
	context  ContextKind
	response bool // it is the response under injection, or its body
	served   bool // it is the request that a handler was given
}

var (
	nullValue  = &value{kind: null, id: 1}
	unsetValue = &value{kind: unset, id: 2}
	falseValue = numberValue(ir.Bool, 0)
	trueValue  = numberValue(ir.Bool, 1)
)

func unknownValue(class ir.Class, key id, d taint) *value {
	if d == 0 {
		d = setting
	}
	return &value{class: class, id: key, taint: d}
}

func numberValue(class ir.Class, n float64) *value {
	return &value{kind: number, class: class, id: id(math.Float64bits(n)).with(3), low: n, high: n}
}

func boolValue(b bool) *value {
	if b {
		return trueValue
	}
	return falseValue
}

func textValue(s string, at StackPos) *value {
	return &value{kind: text, class: ir.String, id: nameID(s), text: s, at: at}
}

func listValue(elems ...*value) *value {
	v := &value{kind: list, class: ir.Slice, id: 4, elems: elems}
	for _, e := range elems {
		v.id, v.taint = v.id.with(e.id), v.taint|e.taint
	}
	return v
}

func (v *value) isNumber() bool { return v.kind == null || v.kind == number && v.taint == 0 }
func (v *value) isText() bool   { return v.kind == null || v.kind == text && v.taint == 0 }
func (v *value) isAbsent() bool { return v.kind == null || v.kind == unset }

// isPresent reports whether v is certainly not nil or empty.
func (v *value) isPresent() bool {
	switch v.kind {
	case unknown:
		return v.nonNil || v.taint&random != 0 && v.class == ir.String
	case text:
		return v.taint&random != 0 || slices.ContainsFunc([]byte(v.text), func(b byte) bool { return b != hole[0] })
	case list:
		return len(v.elems) > 0
	case null, unset, number, status, union:
		return false
	}
	return true
}

func (v *value) copy() *value {
	c := *v
	return &c
}

// members returns what v may be, on any path.
func (v *value) members() []*value {
	if v.kind == union {
		return v.elems
	}
	return []*value{v}
}

// A choice is what a value is under one condition.
type choice struct {
	when cond
	*value
}

// choices returns what v may be when c holds.
func (m *machine) choices(c cond, v *value) []choice { return m.appendChoices(nil, c, v) }

// appendChoices is choices with room for the answer, which must be empty.
func (m *machine) appendChoices(possible []choice, c cond, v *value) []choice {
	if v.kind != union {
		return append(possible, choice{c, v})
	}
	for i, member := range v.elems {
		if when := m.And(c, v.guards[i]); when != never {
			possible = append(possible, choice{when, member})
		}
	}
	if len(possible) == 0 { // the path has left all the conditions behind
		return append(possible, choice{c, blend(v.elems)})
	}
	return possible
}

// A union keeps so many members apart, and so many predicates in a guard. Past
// that, a member is possible on every path.
const (
	widest       = 10
	longestGuard = 16
)

// unite returns the value that is each choice under its condition.
func (m *machine) unite(choices []choice) *value {
	members, guards := make([]*value, 0, widest), make([]cond, 0, widest) // on the stack
	for _, outer := range choices {
		for _, c := range m.appendChoices(make([]choice, 0, widest), outer.when, outer.value) {
			if i := slices.IndexFunc(members, c.same); i >= 0 {
				guards[i] = m.Or(guards[i], c.when)
			} else {
				members, guards = append(members, c.value), append(guards, c.when)
			}
		}
	}
	if len(members) == 1 || len(members) > widest {
		return blend(members)
	}
	u := &value{kind: union, elems: make([]*value, len(members)), guards: make([]cond, len(members))}
	for i, v := range members {
		u.elems[i], u.guards[i] = v, guards[i]
		u.id, u.taint, u.class = u.id+v.id, u.taint|v.taint, max(u.class, v.class)
	}
	if v := m.defaultOf(u); v != nil {
		return v
	}
	for i, guard := range u.guards {
		if m.Height(guard) > longestGuard {
			u.guards[i] = m.Project(guard, func(q predicate) bool { return q.taint&(answer|counter|clock|cancel) != 0 })
		}
	}
	return u
}

func (v *value) same(w *value) bool {
	return v == w || v.id == w.id && v.kind == w.kind && v.kind != union && (v.kind != list || slices.EqualFunc(v.elems, w.elems, (*value).same))
}

// feasible returns the members that v may be in a state, each with its own guard.
func (m *machine) feasible(st *state, v *value) []choice {
	if v.kind != union {
		return []choice{{always, v}}
	}
	choices := make([]choice, 0, len(v.elems))
	for i, member := range v.elems {
		if m.Meet(st.cond, v.guards[i]) {
			choices = append(choices, choice{v.guards[i], member})
		}
	}
	if len(choices) == 0 {
		return []choice{{always, blend(v.elems)}}
	}
	return choices
}

// lift applies f to each thing that v may be.
func (m *machine) lift(st *state, v *value, f func(*value) *value) *value {
	if v.kind != union {
		return f(v)
	}
	choices := m.feasible(st, v)
	if len(choices) == 1 {
		return f(choices[0].value)
	}
	for i, c := range choices {
		choices[i].value = f(c.value)
	}
	return m.unite(choices)
}

// nonNull returns v on the paths where using it does not panic.
func (m *machine) nonNull(st *state, v *value) *value {
	if v.kind != union {
		return v
	}
	choices := slices.DeleteFunc(m.feasible(st, v), func(c choice) bool { return c.kind == null })
	if len(choices) == 0 {
		return nullValue
	}
	return m.unite(choices)
}

// possible returns what v may be in a state.
func (m *machine) possible(st *state, v *value) []*value {
	var members []*value
	for _, c := range m.feasible(st, v) {
		members = append(members, c.value)
	}
	return members
}

// single returns one value that stands for all that v may be.
func (m *machine) single(st *state, v *value) *value {
	if v.kind != union {
		return v
	}
	return blend(m.possible(st, v))
}

func blend(members []*value) *value {
	if len(members) == 1 {
		return members[0]
	}
	b := &value{taint: mixed, nonNil: true, low: math.Inf(1)}
	for _, v := range members {
		b.id, b.taint, b.class = b.id+v.id, b.taint|v.taint, max(b.class, v.class)
		b.nonNil, b.response = b.nonNil && v.isPresent(), b.response || v.response
	}
	if !b.class.Numeric() {
		b.low = 0
		return b
	}
	b.kind = number
	for _, v := range members {
		low, high := v.figures(b.class)
		b.low, b.high = min(b.low, low), max(b.high, high)
	}
	return b
}
