package flow

import (
	"go/token"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/ir"
)

// A Use is a library's retry as one piece of code configures it.
type Use struct {
	*catalog.Library
	Policy catalog.Policy
	// Options tells where each config key was given its value.
	Options map[catalog.ConfigKey]StackPos
	Made    StackPos // the client or policy
	// Makers tells where each of the library's functions and literals had a part in it.
	Makers map[string]StackPos

	// OwnDelay reports that a function of the user's computes the waits, which an injection then shows.
	OwnDelay bool
	// Context is the one that ends the retry, and Deadline its length in nanoseconds if that is a constant.
	Context  ContextKind
	Deadline float64

	record *record
}

// Scheduled returns the places that decide when and what the library repeats.
func (u *Use) Scheduled() []StackPos {
	var places []StackPos
	for _, c := range u.record.cells {
		if setsSchedule(catalog.ConfigKey(c.name)) {
			places = append(places, c.at)
		}
	}
	return places
}

func (m *machine) use(st *state, lib *catalog.Library, r *record) *Use {
	config := m.config(st, r)
	m.tracePolicy(lib, config)
	u := &Use{Library: lib, Policy: lib.Retry.Policy(config), Options: make(map[catalog.ConfigKey]StackPos), record: r}
	u.Makers = make(map[string]StackPos)
	for _, c := range r.cells {
		if symbol, ok := strings.CutPrefix(c.name, makerPrefix); ok {
			u.Makers[symbol] = c.at
		} else {
			u.Options[catalog.ConfigKey(c.name)] = c.at
		}
	}
	delay := config(catalog.DelayFunc)
	u.OwnDelay = delay.On()
	if ctx := r.configKey(catalog.Context); ctx.kind != unset || !r.open {
		ctx = m.asContext(st, ctx)
		u.Context, u.Deadline = ctx.context, ctx.high
	}
	return u
}

// An ending is how one attempt of a library ended.
type ending struct {
	st         *state
	first, err *value
}

func (m *machine) endings(results []result, count int) []ending {
	var endings []ending
	for _, r := range results {
		e := ending{r.st, nullValue, nullValue}
		if count > 0 {
			e.first, e.err = m.nth(r.st, r.v, 0, count), m.nth(r.st, r.v, count-1, count)
		}
		endings = append(endings, e)
	}
	return endings
}

// result returns what the call c makes of the ending.
func (e ending) result(c *call) result {
	values := slices.Repeat([]*value{e.first}, len(c.callee.Results))
	if c.callee.Fails() {
		values[len(values)-1] = e.err
	}
	return result{e.st, tuple(values)}
}

// attempt calls the function in the Operation config key.
func (m *machine) attempt(st *state, c *call, r *record) []ending {
	var endings []ending
	for _, fn := range m.choices(st.cond, r.configKey(catalog.Operation)) {
		params, results, ok := fn.signature()
		if !ok {
			results = []ir.Class{ir.Other, ir.Error}
		}
		var operands []*value
		for i, class := range params {
			operand := unknownValue(class, c.id.with(id(i)), setting)
			if ctx := r.configKey(catalog.Context); class == ir.Context && ctx.kind != unset {
				operand = ctx
			} else if class == ir.Context {
				operand.taint = volatile
			}
			operands = append(operands, operand)
		}
		endings = append(endings, m.endings(m.invoke(st.under(fn.when), c, fn.value, results, operands...), len(results))...)
	}
	return endings
}

// runOperation is a function with the role Invoke.
func (m *machine) runOperation(st *state, c *call, r *record) []result {
	var results []result
	for _, e := range m.attempt(st, c, r) {
		results = append(results, e.result(c))
	}
	return results
}

// runLibrary is a function with the role Run.
func (m *machine) runLibrary(st *state, c *call, t *target) []result {
	r := m.gather(st, c, t)
	u := m.use(st, t.lib, r)
	for _, arg := range c.args {
		if arg := m.single(st, arg); arg.lib != nil {
			u.Made = arg.at
		}
	}
	if u.Policy.Off() {
		return m.runOperation(st, c, r)
	}
	cycle := &Cycle{Form: Library, At: c.place(), Name: u.Name, Use: u, id: c.id}
	return m.repeat(st, c, cycle, func(st *state) []ending { return m.attempt(st, c, r) }, m.helperRepeats)
}

// retrying sends through a client that may retry by itself.
func (m *machine) retrying(st *state, s *sending, lib *catalog.Library, r *record, next func(*state) []result) []result {
	u := m.use(st, lib, r)
	if u.Made = r.owner.at; u.Policy.Off() || u.Policy.Attempts.State == catalog.Hidden {
		if m.injection != nil && !u.Policy.Off() {
			st.wait.Perhaps = true
		}
		return next(st)
	}
	if lib.Retry.AddsKey {
		noteHeader(st, "Idempotency-Key", unknownValue(ir.String, s.id, setting))
	}
	cycle := &Cycle{Form: Client, At: s.head().place(), Name: u.Name, Use: u, id: s.id.with(r.owner.id)}
	once := func(st *state) []ending { return m.endings(next(st), len(s.callee.Results)) }
	return m.repeat(st, s.call, cycle, once, func(e ending, c *call, u *Use) (again, final []ending) {
		if method := m.methodOfRequest(e.st, s.request); u.Policy.SkipsWrites && method != nil && writes(method.text) {
			return nil, []ending{e}
		}
		again, final = m.clientRepeats(e, c, u)
		for _, e := range again {
			if e.st.events |= Closed; !lib.Retry.SpendsBody && m.injection.cycle == cycle {
				m.rewindRequest(e.st, s.request)
			}
		}
		return again, final
	})
}

// repeat runs a library's retry, given how it makes one attempt and how it judges the ending.
func (m *machine) repeat(st *state, c *call, cycle *Cycle, once func(*state) []ending, judge func(ending, *call, *Use) (again, final []ending)) []result {
	var results []result
	if m.injection == nil {
		cycle.round = func(st *state) (states []*state) {
			for _, e := range once(st) {
				again, final := judge(e, c, cycle.Use)
				for _, e := range final {
					m.leave(e.st)
				}
				for _, e := range again {
					for _, e.st = range m.notify(e, c, cycle.Use) {
						states = append(states, m.backOff(e, c, cycle)...)
					}
				}
			}
			return states
		}
		if !m.widened {
			defer m.open(cycle, st.copy())()
		}
		for _, e := range once(st) {
			e.err = unknownValue(ir.Error, c.id, volatile)
			results = append(results, e.result(c))
		}
		return results
	}
	sends := st.sends
	for _, e := range once(st) {
		if e.st.sends == sends && e.st.events&Layered == 0 {
			results = append(results, e.result(c))
			continue
		}
		again, final := judge(e, c, cycle.Use)
		for _, e := range again {
			results = append(results, m.giveUp(e, c, cycle).result(c))
		}
		for _, e := range final {
			e.err = m.lift(e.st, e.err, withoutMark)
			results = append(results, e.result(c))
		}
	}
	return results
}

func withoutMark(err *value) *value {
	if (err.role == catalog.Permanent || err.role == catalog.Retryable) && len(err.elems) == 1 {
		return err.elems[0]
	}
	return err
}

// giveUp returns the ending of a library's retry that has run out.
func (m *machine) giveUp(e ending, c *call, cycle *Cycle) ending {
	e.st.events |= Layered
	e.err = m.lift(e.st, e.err, withoutMark)
	if e.err.kind == null && (cycle.Form == Library || cycle.Use.Retry.Flattens) {
		e.first, e.err = nullValue, wrap(c, catalog.NewError)
		e.err.taint = answer
	}
	return e
}

// notify runs the function that a library calls between attempts, which may rewind a body or renew a token.
func (m *machine) notify(e ending, c *call, u *Use) []*state {
	fn := m.single(e.st, u.record.configKey(catalog.Notify))
	if params, results, ok := fn.signature(); ok && fn.fn != nil && len(fn.fn.Captures) > 0 {
		return statesOf(m.invoke(e.st, c, fn, results, m.operands(e, c, u, nil, params)...))
	}
	return []*state{e.st}
}

// backOff waits as a library does before its next attempt.
func (m *machine) backOff(e ending, c *call, cycle *Cycle) []*state {
	u := cycle.Use
	if !u.OwnDelay {
		if !u.Policy.RetryAfter.Off() {
			e.st.events |= AskedServer
		}
		return []*state{e.st}
	}
	fn := m.single(e.st, u.record.configKey(catalog.DelayFunc))
	params, results, ok := fn.signature()
	if !ok {
		m.pause(e.st, unknownValue(ir.Duration, fn.id, volatile), cycle.At, false)
		return []*state{e.st}
	}
	var states []*state
	for _, r := range m.invoke(e.st, c, fn, results, m.operands(e, c, u, u.Retry.DelayArgs, params)...) {
		m.pause(r.st, m.nth(r.st, r.v, 0, len(results)), fn.at, false)
		count := m.operands(ending{st: r.st}, c, u, []catalog.Operand{catalog.AttemptOperand}, []ir.Class{ir.Int})[0]
		r.st.set(globals, cell{name: attemptField, v: m.binary(r.st, token.ADD, ir.Int, count, numberValue(ir.Int, 1))})
		states = append(states, r.st)
	}
	return states
}
