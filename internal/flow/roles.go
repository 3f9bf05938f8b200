package flow

import (
	"go/token"
	"math"
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/ir"
	"github.com/retryvet/retryvet/internal/outcome"
)

// catalogued runs a function that the catalog describes.
func (m *machine) catalogued(st *state, c *call, t *target) []result {
	switch role := t.row.Role; role {
	case catalog.Send:
		return m.send(st, c, t)
	case catalog.Make:
		if t.row.Protocol == catalog.Connect {
			return m.connect(st, c, t)
		}
	case catalog.Run:
		return m.runLibrary(st, c, t)
	case catalog.Invoke:
		return m.runOperation(st, c, m.gather(st, c, t))
	case catalog.Decide:
		return m.pad(c, truth(forkOutcomes(st, t.row.Repeats)))
	case catalog.Unmarked:
		permanent, others := m.marked(st, c.args[0], catalog.Permanent, t.lib)
		return truth(others, permanent)
	case catalog.NewError, catalog.FormatError, catalog.JoinErrors:
		return m.newError(st, c, role)
	case catalog.Is:
		return m.is(st, c)
	case catalog.As: // through a func value, so its target is unknown
		return m.unseen(st, c)
	case catalog.StatusOf:
		return m.statusOf(st, c.args[0])
	case catalog.Status:
		return m.grpcStatus(st, c)
	case catalog.Between:
		return m.between(st, c.args[0], t.row.Set[catalog.Base], t.row.Set[catalog.Ceiling])
	case catalog.Contains:
		return m.contains(st, c)
	case catalog.Search:
		return m.searchText(st, c)
	case catalog.Exit:
		return nil
	}
	return []result{{st, m.perform(st, c, t)}}
}

// perform runs a catalogued function that does not divide its state.
func (m *machine) perform(st *state, c *call, t *target) *value {
	switch role := t.row.Role; role {
	case catalog.Make:
		return m.results(st, c, m.make(st, c, t))
	case catalog.Set:
		return m.results(st, c, m.configure(st, c, t))
	case catalog.Get:
		if t.row.Receiver == catalog.Context {
			return m.requestContext(st, c.args[0], c.place())
		}
		return m.results(st, c, m.load(st, c.args[0], &ir.Instr{Sym: string(t.row.Receiver), Class: c.callee.Results[0], Exported: true}))
	case catalog.Delay:
		m.notePolicy(st, c)
		return m.libraryDelay(st, c, t)
	case catalog.Permanent, catalog.Retryable, catalog.ServerDelay:
		return m.mark(st, c, role)
	case catalog.Unwrap:
		return m.unwrap(st, c.args[0])
	case catalog.Cause:
		return m.cause(st, c.args[0])

	case catalog.Sleep:
		m.pause(st, c.args[len(c.args)-1], c.place(), c.operand(ir.Context) == nil)
		if ctx := c.operand(ir.Context); ctx != nil && c.callee.Fails() {
			return m.ending(st, ctx, ir.Error, c.id)
		}
		return m.results(st, c)
	case catalog.After, catalog.NewTimer, catalog.NewTicker, catalog.Tick:
		return m.newTimer(st, c, role, c.args[len(c.args)-1])
	case catalog.ResetTimer:
		m.store(st, c.args[0], cell{name: delayField, v: c.args[1], at: c.place()}, "")
		return m.results(st, c)
	case catalog.Now:
		return m.now(st, c)
	case catalog.Random, catalog.Fraction:
		return m.results(st, c, m.random(st, c, role))

	case catalog.Background:
		return contextValue(Background, c.id, c.place())
	case catalog.WithDeadline, catalog.WithCancel:
		return m.childContext(st, c, role)
	case catalog.Done:
		return &value{kind: done, class: ir.Signal, id: c.args[0].id.with(id(done)), elems: c.args[:1]}
	case catalog.ContextErr:
		return m.ending(st, c.args[0], ir.Error, c.id)

	case catalog.NewReader, catalog.OpenFile:
		return m.results(st, c, m.newReader(st, c, role))
	case catalog.ReadAll:
		return m.readAll(st, c)
	case catalog.WrapReader:
		m.shield(st, c.args[0])
		return c.args[0]
	case catalog.Close:
		if m.holdsBody(st, c.args[0], mostWrappers) {
			st.events |= Closed
		}
		return m.results(st, c)
	case catalog.Receive:
		return m.read(st, c)
	case catalog.Pump:
		m.noteDrained(st, c.args[1])
		if m.injection != nil && m.injection.op.Protocol == catalog.Connect && m.single(st, c.args[1]).taint&answer != 0 {
			st.events |= Held
		}
		return m.guess(st, c)
	case catalog.HeaderSet:
		m.setHeader(st, c.args[0], c.args[1], c.args[2])
		return nullValue
	case catalog.HeaderGet:
		return m.header(st, c)

	case catalog.Min:
		return m.binary(st, token.LSS, ir.Float, c.args[0], c.args[1])
	case catalog.Max:
		return m.binary(st, token.GTR, ir.Float, c.args[0], c.args[1])
	case catalog.Pow:
		x, y := numberValue(ir.Float, 2), m.single(st, c.args[len(c.args)-1])
		if len(c.args) == 2 {
			x = m.single(st, c.args[0])
		}
		return compute(x.id.with(y.id).with(t.id), ir.Float, x, y, math.Pow)
	case catalog.Same:
		if c.callee.Name == "URL.String" {
			return m.lift(st, m.nonNull(st, c.args[0]), func(url *value) *value { return m.urlText(st, url) })
		}
		if len(c.args) == 2 && c.callee.Results[0] == ir.String {
			return concat(m.single(st, c.args[0]), textValue(":", StackPos{}), m.single(st, c.args[1]))
		}
		return m.results(st, c, c.args[0])
	case catalog.Recase:
		return m.recase(st, c)
	case catalog.JoinPath:
		return m.results(st, c, m.joinPath(st, c.args))
	case catalog.Memoize:
		// Only a client is as good when it is made again. A key is not.
		if _, results, _ := c.args[0].signature(); slices.Equal(results, []ir.Class{ir.Option}) {
			return c.args[0]
		}
	case catalog.Format:
		return m.format(st, m.single(st, c.args[0]), m.single(st, c.args[1]))
	}
	return m.results(st, c)
}

// results returns the results of a call, of which the first are given.
func (m *machine) results(st *state, c *call, first ...*value) *value {
	values := first[:min(len(first), len(c.callee.Results))]
	for i := len(values); i < len(c.callee.Results); i++ {
		s := summary{id: c.id}
		if class := c.callee.Results[i]; class == ir.Error {
			values = append(values, m.sideError(st, c.to(&ir.Callee{Trait: ir.Std}), s))
		} else {
			values = append(values, m.summarize(st, c.args).value(class, c.id.with(id(i))))
		}
	}
	return tuple(values)
}

// pad completes results that hold only the first value of a call.
func (m *machine) pad(c *call, results []result) []result {
	for i, r := range results {
		results[i].v = m.results(r.st, c, r.v)
	}
	return results
}

func (m *machine) random(st *state, c *call, role catalog.Role) *value {
	key := c.id.with(id(m.roundNumber()))
	v := &value{kind: number, class: ir.Float, id: key, taint: random, low: 1, high: 1, at: c.place()}
	if role == catalog.Fraction {
		return v
	}
	v.class = c.callee.Results[0]
	for _, arg := range c.operands() {
		switch arg = m.single(st, arg); {
		case arg.class == ir.Slice: // it is filled
			st.set(arg, cell{name: "contents", v: v})
		case v.class.Numeric() && (arg.class.Numeric() || arg.kind == unknown):
			v.low, v.high = arg.figures(v.class)
			v.taint |= arg.taint
			return v
		}
	}
	if !v.class.Numeric() {
		v.kind, v.nonNil = unknown, true
	}
	return v
}

// read is a receive from a connection, which ends on the last pass of a loop.
func (m *machine) read(st *state, c *call) *value {
	if m.injection == nil {
		return m.guess(st, c)
	}
	if m.loops > 0 && st.outcomes.Meets(outcome.Success) {
		st.events |= Held
	} else if m.loops == 0 && c.args[0].taint&answer == 0 {
		st.events |= Received
	}
	s := summary{id: c.id.with(id(m.injection.round)), taint: volatile}
	var values []*value
	for i, class := range c.callee.Results {
		switch {
		case class == ir.Error && m.widened:
			values = append(values, endOfFile)
		case class == ir.Error:
			values = append(values, nullValue)
		case class == ir.Bool && len(c.callee.Results) == 1 && m.loops > 0:
			values = append(values, boolValue(!m.widened))
		default:
			values = append(values, s.value(class, id(i)))
		}
	}
	for _, arg := range c.operands() {
		m.scribble(st, arg, s)
	}
	return tuple(values)
}

// contains is slices.Contains.
func (m *machine) contains(st *state, c *call) []result {
	return m.split(st, c.args[0], func(st *state, all *value) []result {
		if all.kind != list && all.kind != null {
			return []result{{st, m.guess(st, c)}}
		}
		var found []*state
		missing := []*state{st}
		for _, e := range all.elems {
			var still []*state
			for _, st := range missing {
				yes, no := m.test(st, token.EQL, c.args[1], e)
				found, still = append(found, yes...), append(still, no...)
			}
			missing = still
		}
		return truth(found, missing)
	})
}

// between tests whether the status of a response lies in a range.
func (m *machine) between(st *state, response *value, low, high float64) []result {
	var inside, outside []*state
	for _, r := range m.statusOf(st, response) {
		below, rest := m.test(r.st, token.LSS, r.v, numberValue(ir.Int, low))
		outside = append(outside, below...)
		for _, st := range rest {
			yes, no := m.test(st, token.LEQ, r.v, numberValue(ir.Int, high))
			inside, outside = append(inside, yes...), append(outside, no...)
		}
	}
	return truth(inside, outside)
}
