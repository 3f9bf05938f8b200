package flow

import (
	"cmp"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/ir"
)

// A sending is an operation on its way out, through clients, transports and interceptors.
type sending struct {
	*call
	outer *sending // that a transport of the user's is passing on

	protocol catalog.Protocol
	lib      *catalog.Library
	client   *value
	request  *value // nil unless it is HTTP
	context  *value // if there is no request
	address  string

	limited  bool    // something on the way has a timeout
	limit    float64 // the shortest that is a constant
	doubtful bool    // something on the way cannot be seen
	judged   bool    // the catalog knows all the timeouts of its library

	local, streaming, idempotent, synthetic bool
	retries                                 int
}

// head returns the call with which the user's code began the operation.
func (s *sending) head() *call {
	for s.outer != nil {
		s = s.outer
	}
	return s.call
}

func (s *sending) copy() *sending {
	c := *s
	return &c
}

// send is a function with the role Send.
func (m *machine) send(st *state, c *call, t *target) []result {
	if !c.callee.Is(ir.Method) {
		return m.sendFrom(st, c, t, nil)
	}
	return m.split(st, m.fewer(st, m.nonNull(st, c.args[0])), func(st *state, receiver *value) []result {
		return m.sendFrom(st, c.to(c.callee, slices.Concat([]*value{receiver}, c.args[1:])...), t, receiver)
	})
}

func (m *machine) sendFrom(st *state, c *call, t *target, receiver *value) []result {
	lib, r := cmp.Or(t.row.Makes, t.lib), m.gather(st, c, t)
	s := &sending{call: c, protocol: cmp.Or(t.row.Protocol, t.lib.Protocol), lib: t.lib, client: receiver}
	r.owner = cmp.Or(receiver, &value{id: c.id, at: c.place()})
	if t.row.Shared && c.f.fn.OwnDefault {
		s.doubtful = true
	}
	if s.protocol == catalog.HTTP {
		s.request = m.request(st, c, t, r)
	} else if ctx := r.configKey(catalog.Context); ctx.kind != unset {
		s.context = ctx
	}
	if outer := c.f.sending; outer != nil {
		s.limited, s.limit, s.synthetic = outer.limited, outer.limit, outer.synthetic
	}
	if strings.HasSuffix(c.callee.Name, ".RoundTrip") {
		// Only the client above a transport can tell that there is no timeout.
		s.outer, s.doubtful = c.f.sending, c.f.sending == nil || c.f.sending.doubtful
		if t.row.Makes == nil {
			return m.transport(st, s, receiver)
		}
	}
	if s.protocol == catalog.SQL {
		driver := cmp.Or(m.single(st, r.configKey(catalog.Network)).text, t.lib.Name) // a library may be its own driver
		if catalog.EmbeddedDriver(driver) {
			m.embedded++
			return []result{{st, m.guess(st, c)}}
		}
		s.doubtful = !catalog.NetworkedDriver(driver) || strings.Contains(strings.ToLower(m.single(st, r.configKey(catalog.URL)).text), "timeout")
	} else if network := m.single(st, r.configKey(catalog.Network)); network.kind != unset {
		s.local, s.doubtful = catalog.IsLocalNetwork(network.text), !network.isText()
	}
	return m.through(st, s, lib, r)
}

// request returns the request that a call sends, making it if the call takes only its parts.
func (m *machine) request(st *state, c *call, t *target, r *record) *value {
	if request := r.configKey(catalog.Request); request.kind != unset {
		return request
	}
	parts := r.copy()
	parts.open, parts.source = false, nil
	parts.owner = &value{kind: object, class: ir.Request, id: c.id.with(nameID(methodKey)), at: c.place(), lib: t.lib}
	if t.row.Method != "" {
		parts.set(cell{name: methodKey, v: textValue(t.row.Method, c.place())})
	}
	st.put(parts)
	return parts.owner
}

// deliver sends an operation that the catalog does not describe.
func (m *machine) deliver(st *state, s *sending) []result {
	if s.lib == nil {
		s.doubtful = true
		return m.operate(st, s)
	}
	return m.split(st, s.client, func(st *state, conn *value) []result {
		s, r := s.copy(), &record{owner: conn}
		if s.client = conn; conn.lib != nil {
			r = st.record(conn)
		} else if conn.kind == null {
			return nil
		}
		// Only an interceptor that can be seen counts, unless any package can install one.
		s.doubtful = conn.taint&public != 0
		options := m.flatten(st, s.args[len(s.args)-1])
		if options = slices.DeleteFunc(options, func(v *value) bool { return v.lib == nil || v.lib == s.lib }); len(options) > 0 {
			r = r.copy()
			m.fill(st, r, catalog.Interceptor, listValue(m.override(st, r, options)...), StackPos{})
		}
		return m.through(st, s, s.lib, r)
	})
}

// override lays the options of one call over the interceptors of their library,
// which it takes out of r, and returns all the interceptors.
func (m *machine) override(st *state, r *record, options []*value) []*value {
	interceptors := m.flatten(st, r.configKey(catalog.Interceptor))
	r.set(cell{name: string(catalog.Interceptor), v: unsetValue})
	for i, interceptor := range interceptors {
		for _, option := range options {
			if option.lib == interceptor.lib {
				changed := st.record(interceptors[i]).copy()
				m.inherit(st, changed, option)
				changed.owner = interceptor.copy()
				changed.owner.id = interceptor.id.with(option.id)
				st.put(changed)
				interceptors[i] = changed.owner
			}
		}
	}
	return interceptors
}

// through sends through a library's client, transport or connection, whose config are in r.
func (m *machine) through(st *state, s *sending, lib *catalog.Library, r *record) []result {
	s = s.copy()
	m.absorb(st, s, lib, r)
	next := func(st *state) []result {
		return m.hook(s, r, m.intercept(st, s, m.flatten(st, r.configKey(catalog.Interceptor)), r.configKey(catalog.Transport)))
	}
	if lib.Retry != nil {
		return m.retrying(st, s, lib, r, next)
	}
	return next(st)
}

// absorb notes what the config of one client or transport mean for the operation.
func (m *machine) absorb(st *state, s *sending, lib *catalog.Library, r *record) {
	timeouts := m.possible(st, r.configKey(catalog.Timeout))
	off := func(v *value) bool { return v.isAbsent() || v.isNumber() && v.high <= 0 }
	switch on := slices.DeleteFunc(slices.Clone(timeouts), off); {
	case lib.Timeout != nil:
		s.judged = lib.Protocol == catalog.Remote // not the messages of a gRPC stream, which has its own context
		s.absorbTimeout(lib.Timeout(m.config(st, r)))
	case len(on) == len(timeouts), lib.OwnTimeout:
		s.limited = true
		if limit := m.single(st, r.configKey(catalog.Timeout)); limit.isNumber() && (s.limit == 0 || limit.high < s.limit) {
			s.limit = limit.high
		}
	case len(on) > 0, r.open && !catalog.NetworkedDriver(lib.Name):
		s.doubtful = true
	}
	if dialer := m.single(st, r.configKey(catalog.Dialer)); !dialer.isAbsent() && !dialsPlainly(dialer) {
		s.doubtful = true
	}
	s.streaming = s.streaming || !off(m.single(st, r.configKey(catalog.Stream)))
	if base := m.single(st, r.configKey(catalog.BaseURL)); base.kind != unset {
		s.address = cmp.Or(base.text, hole)
	} else if s.request == nil && s.protocol != catalog.SQL {
		s.address = cmp.Or(s.address, m.single(st, r.configKey(catalog.URL)).text)
	}
}

func (s *sending) absorbTimeout(limit catalog.Setting) {
	s.limited, s.doubtful = s.limited || limit.On(), s.doubtful || limit.State == catalog.Hidden
	if limit.State == catalog.Constant && limit.On() && (s.limit == 0 || limit.Number < s.limit) {
		s.limit = limit.Number
	}
}

// dialsPlainly reports whether a dial function hands on a remote connection of package net as it is.
// Any other may put deadlines on its connections, or go to a local socket.
func dialsPlainly(dial *value) bool {
	if dial.fn == nil {
		return dial.callee != nil && dial.callee.Pkg == "net"
	}
	return !slices.ContainsFunc(dial.fn.Captures, func(c ir.Capture) bool { return c.Class == ir.String }) &&
		!slices.ContainsFunc(dial.fn.Code, func(in ir.Instr) bool {
			switch in.Op {
			case ir.Const:
				return catalog.IsLocalNetwork(in.Sym) || catalog.IsLoopback(in.Sym)
			case ir.Load, ir.Global:
				return in.Class == ir.String
			case ir.Alloc:
				return in.Type != nil && in.Type.Pkg != "" && !catalog.Standard(in.Type.Pkg)
			case ir.Call, ir.Go, ir.Defer:
				return strings.HasSuffix(in.Callee.Name, "Deadline") || !in.Callee.Is(ir.Std) && !slices.Equal(in.Callee.Results, []ir.Class{ir.Option})
			}
			return false
		})
}

// intercept sends through interceptors, and then through a transport.
func (m *machine) intercept(st *state, s *sending, interceptors []*value, transport *value) []result {
	if len(interceptors) == 0 || s.streaming {
		return m.split(st, m.fewer(st, transport), func(st *state, v *value) []result { return m.transport(st, s, v) })
	}
	s, first := s.copy(), interceptors[0]
	next := func(st *state) []result { return m.intercept(st, s, interceptors[1:], transport) }
	params, results, visible := first.signature()
	switch {
	case first.lib != nil:
		r := st.record(first)
		if m.absorb(st, s, first.lib, r); first.lib.Retry != nil {
			return m.retrying(st, s, first.lib, r, next)
		}
	case visible && len(params) > 2 && params[0] == ir.Context && len(results) == 1:
		return m.userInterceptor(st, s, first, params, func(st *state, s *sending) []result {
			return m.intercept(st, s, interceptors[1:], transport)
		})
	default:
		s.doubtful = true
	}
	return next(st)
}

// userInterceptor calls a gRPC interceptor, whose last parameters are the invoker and the options.
func (m *machine) userInterceptor(st *state, s *sending, fn *value, params []ir.Class, next func(*state, *sending) []result) []result {
	operands := make([]*value, len(params))
	for i, class := range params {
		operands[i] = unknownValue(class, s.id.with(id(i)), setting)
	}
	operands[0] = cmp.Or(s.context, noContext)
	operands[len(params)-2] = &value{kind: function, class: ir.Function, id: s.id, native: func(st *state, c *call) []result {
		inner := s.copy()
		inner.call, inner.outer, inner.context = c, s, c.args[1]
		return next(st, inner)
	}}
	var results []result
	for _, e := range m.endings(m.invoke(st, s.call, fn, []ir.Class{ir.Error}, operands...), 1) {
		e.first = unknownValue(ir.Other, s.id, answer)
		results = append(results, e.result(s.call))
	}
	return results
}

var roundTrip = &ir.Callee{
	Text: "RoundTrip", Params: []ir.Class{ir.Option, ir.Request}, Results: []ir.Class{ir.Response, ir.Error}, Trait: ir.Method,
}

// fewer keeps, of several transports that v may be, those that may retry. Each of
// a stack of optional wrappers may hold any other, and there is no following them all.
func (m *machine) fewer(st *state, v *value) *value {
	if len(v.members()) <= 2 {
		return v
	}
	return m.lift(st, v, func(v *value) *value {
		if callee := m.methodOf(v, "RoundTrip", roundTrip); callee != nil && v.lib == nil && !m.Symbol(callee.Symbol()).Reaches(ir.Repeats) || v.kind == unknown {
			return unknownValue(ir.Option, nameID("transport"), setting)
		}
		return v
	})
}

// transport sends through the next thing on the way out.
func (m *machine) transport(st *state, s *sending, v *value) []result {
	if v.lib != nil {
		return m.through(st, s, v.lib, st.record(v))
	}
	f, c := &frame{fn: v.fn, module: v.module, closure: v}, s.to(roundTrip, s.request)
	if callee := m.methodOf(v, "RoundTrip", roundTrip); callee != nil && m.Symbol(callee.Symbol()) != nil {
		symbol := m.Symbol(callee.Symbol())
		f, c = &frame{fn: symbol.Func(), module: symbol.Module}, s.to(callee, v, s.request)
	}
	if f.fn != nil && (f.closure == nil || f.fn.Transport) && s.request != nil && s.f.depth < deepest && (m.injection != nil || !m.widened) && !s.f.running(f.fn) {
		c.id, c.sending = s.id.with(v.id), s
		var results []result
		for _, e := range m.endings(m.descend(st, c, f, v.elems), 2) {
			results = append(results, e.result(s.call))
		}
		return results
	}
	if !v.isAbsent() {
		s = s.copy()
		s.doubtful = true
	}
	return m.operate(st, s)
}

// hook shows each response to the functions in the Hook config key.
func (m *machine) hook(s *sending, r *record, results []result) []result {
	if len(results) == 0 || s.request == nil {
		return results
	}
	for _, fn := range m.flatten(results[0].st, r.configKey(catalog.Hook)) {
		if params, _, ok := fn.signature(); !ok || len(params) != 2 {
			continue
		}
		var after []result
		for _, e := range m.endings(results, len(s.callee.Results)) {
			if e.first.kind == null {
				after = append(after, e.result(s.call))
				continue
			}
			request := r.copy()
			request.owner = &value{kind: object, class: ir.Option, id: r.owner.id.with(fn.id), lib: s.lib}
			e.st.put(request)
			e.st.set(e.first, cell{name: string(catalog.Request), v: request.owner})
			for _, hooked := range m.invoke(e.st, s.call, fn, []ir.Class{ir.Error}, r.owner, e.first) {
				after = append(after, ending{hooked.st, e.first, hooked.v}.result(s.call))
			}
		}
		results = after
	}
	return results
}
