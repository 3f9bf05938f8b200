package flow

import (
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/ir"
	"github.com/retryvet/retryvet/internal/outcome"
)

// unseen accounts for a call whose code is not run.
func (m *machine) unseen(st *state, c *call) []result {
	c = m.shelter(st, c)
	callee, symbol := c.callee, m.targetOf(c.callee).symbol
	if delay := c.operand(ir.Duration); delay != nil && sleeps(callee, symbol) {
		return m.sleepUnseen(st, c, delay)
	}
	if m.testsTimeout(st, c) {
		return m.isTimeout(st)
	}
	if asksStatus := len(c.args) == 1 && callee.Method() == statusKey; asksStatus && m.single(st, c.args[0]).response {
		return m.statusOf(st, c.args[0])
	}
	if s := m.operation(c, symbol); s != nil {
		return m.deliver(st, s)
	}
	if callee.Is(ir.Logs) && !symbol.Reaches(ir.Waits) {
		st.events |= Logged
		return []result{{st, nullValue}}
	}
	return []result{{st, m.guess(st, c)}}
}

// sleeps reports whether a callee looks like an injected clock: it takes a duration and little else.
func sleeps(c *ir.Callee, symbol *ir.Symbol) bool {
	params := c.Params
	if c.Name == "" || c.Is(ir.Dynamic) {
		params = params[1:]
	} else if !symbol.Reaches(ir.Waits) || symbol.Reaches(ir.Operates) {
		return false
	}
	return !c.Is(ir.Std) &&
		!slices.ContainsFunc(params, func(p ir.Class) bool { return p != ir.Duration && p != ir.Context && p != ir.Signal }) &&
		(len(c.Results) == 0 || len(c.Results) == 1 && slices.Contains([]ir.Class{ir.Error, ir.Bool, ir.Timer, ir.Signal}, c.Results[0]))
}

// operation returns the operation that an unseen call is, or nil.
func (m *machine) operation(c *call, symbol *ir.Symbol) *sending {
	callee := c.callee
	s := &sending{call: c, context: c.operand(ir.Context)}
	switch {
	case !callee.Fails():
		return nil
	case callee.Is(ir.RPC) && (callee.Name == "" || callee.Is(ir.Method)):
		s.protocol, s.lib, s.client = catalog.GRPC, catalog.GRPCLibrary, c.args[0]
		if s.streaming = callee.Is(ir.Stream); s.streaming {
			s.protocol = catalog.Connect
		}
	case symbol.Reaches(ir.Dials) && callee.Results[0] != ir.Response && len(callee.Results) > 1:
		s.protocol = catalog.Connect
	case symbol.Reaches(ir.Sends):
		s.protocol = catalog.Remote
	case callee.Opaque() && callee.Results[0] == ir.Response:
		s.protocol, s.request = catalog.HTTP, c.operand(ir.Request)
	case callee.Opaque():
		if callee.Is(ir.Unchecked) && m.deedsOf(callee).notifies {
			return nil
		}
		// A function that is given an error wraps or reports it.
		if f := c.args[0]; f.kind == failure || f.fn != nil || callee.Name == "" && f.taint&public != 0 || c.operand(ir.Error) != nil {
			return nil
		}
	case !symbol.Reaches(ir.CallsOpaque) || s.context == nil && symbol.Func() == nil && !symbol.Networked && !m.inLibrary(c.f):
		return nil
	}
	if symbol != nil {
		s.retries, s.idempotent = symbol.Retries, symbol.Idempotent
	}
	return s
}

// inLibrary reports whether a frame is the function that a library retries.
func (m *machine) inLibrary(f *frame) bool {
	return f.call != nil && f.call.in.Callee != nil && m.targetOf(f.call.in.Callee).row.Role == catalog.Run
}

// guess returns what an unseen call that is not under injection might return, and applies its effects.
func (m *machine) guess(st *state, c *call) *value {
	callee, t := c.callee, m.targetOf(c.callee)
	s := m.summarize(st, c.args)
	s.id = s.id.with(t.id)
	if !m.pure(st, c) {
		s.taint |= volatile
	}
	if len(c.args) == 1 && callee.Is(ir.Method) && s.taint&answer != 0 && st.outcomes.Meets(outcome.Transport) {
		s.taint |= variety // such as the text of the error, or whether it is a timeout
	}
	if m.readsReply(st, c) {
		s.taint |= answer
	}
	// This comes first, since the effects include forgetting what the operands held.
	var err *value
	if slices.Contains(callee.Results, ir.Error) {
		err = m.sideError(st, c, s)
	}
	m.affect(st, c, s)

	values := make([]*value, len(callee.Results))
	for i, class := range callee.Results {
		request := slices.IndexFunc(c.args, func(v *value) bool { return v.class == ir.Request })
		switch {
		case class == ir.Error:
			values[i] = err
		case class == ir.Request && request >= 0 && m.injection != nil && m.injection.cycle.skipSetup: // it signs or decorates it
			values[i] = c.args[request]
		case class == ir.Context:
			values[i] = m.derivedContext(st, c, s)
		default:
			values[i] = m.unwiredResult(callee, s.value(class, id(i)))
			if m.spellsFailure(st, c) {
				values[i].role = catalog.ErrorText
			}
			if j := slices.IndexFunc(c.args, (*value).isReader); j >= 0 && !class.Scalar() && class != ir.Slice {
				values[i].variable = c.args[j]
			}
			if values[i].nonNil = callee.Fails() && !class.Scalar() && m.injection != nil; values[i].at.Node == nil {
				values[i].at = c.place()
			}
		}
	}
	return tuple(values)
}

// readsReply reports whether a call is given the connection to which the attempt has just been written.
func (m *machine) readsReply(st *state, c *call) bool {
	return m.injection != nil && m.injection.op.Protocol == catalog.Remote && st.round == m.injection.round && st.outcomes.Meets(outcome.Success) &&
		slices.ContainsFunc(c.args, func(v *value) bool { return m.single(st, v).id == st.sent.subject[0].id })
}

// pure reports whether the result of an unseen call seems to depend on its arguments alone.
func (m *machine) pure(st *state, c *call) bool {
	judged := func(v *value) bool { return v.taint&answer != 0 || v.isError() }
	switch {
	case len(c.args) == 0:
		return false
	case c.callee.Is(ir.Method):
		receiver := m.single(st, c.args[0])
		return judged(receiver) || c.callee.Is(ir.Std) && (receiver.taint&clock != 0 || receiver.class.Scalar())
	case c.callee.Is(ir.Std):
		return true
	}
	operands := c.operands()
	return len(operands) > 0 && !slices.ContainsFunc(operands, func(v *value) bool { return !judged(v) && v.kind != null })
}

// affect applies the effects that an unseen call may have.
func (m *machine) affect(st *state, c *call, s summary) {
	callee, symbol := c.callee, m.targetOf(c.callee).symbol
	if st.sends > 0 && tells(c) {
		st.events |= Logged
	}
	if symbol.Reaches(ir.Waits|ir.Sends) && !onlyTells(callee) || callee.Is(ir.Std) && catalog.Joins(callee.Pkg, callee.Name) {
		m.mayBlock(st)
	}
	if callee.Is(ir.Keyed) {
		m.noteKeyed(st, c)
	}
	if callee.Is(ir.Std) {
		if len(callee.Results) > 0 && (callee.Results[0] == ir.String || callee.Results[0] == ir.Slice) {
			return
		}
		for _, arg := range c.args {
			m.scribble(st, arg, s)
		}
		return
	}
	var does deeds
	if st.sends > 0 {
		does = m.deedsOf(callee)
	}
	shown := st.events & Shown
	for _, arg := range c.args {
		if arg.class != ir.Request || !does.decorates {
			m.escape(st, arg, s)
		}
	}
	if does.notifies { // it has no way to set the wait
		st.events = st.events&^Shown | shown
	}
	if m.injection == nil || st.sends == 0 {
		return
	}
	hidden := callee.Name == "" || callee.Is(ir.Dynamic)
	if st.named && (hidden || symbol.Reaches(ir.Operates)) {
		st.events |= Repaired
	}
	if st.outcomes.Meets(outcome.Success) && !callee.Is(ir.Local) &&
		(symbol.Reaches(ir.Repeats) || s.taint&answer != 0 && (m.loops > 0 || hidden && c.args[0].taint&answer == 0)) {
		st.events |= Held
	}
	st.wait.Perhaps = st.wait.Perhaps || m.mayBeTheWait(st, c, does)
}

// mayBeTheWait reports whether an unseen call between two attempts may be what keeps them apart.
func (m *machine) mayBeTheWait(st *state, c *call, does deeds) bool {
	callee, symbol := c.callee, m.targetOf(c.callee).symbol
	takesContext, isQuick := c.operand(ir.Context) != nil, does.notifies || does.keepsBooks
	if callee.Name != "" && !callee.Is(ir.Dynamic) {
		// Much code reaches a channel somewhere, such as a logger, or what sets up a client's transport.
		incidental := !does.mayPause && !takesContext && (isQuick || m.preparing(st, c.f.depth))
		return symbol.Reaches(ir.Waits) && !symbol.Reaches(ir.Sends) && !incidental
	}
	quiet := !slices.ContainsFunc(callee.Results, func(r ir.Class) bool { return r != ir.Error && r != ir.Bool })
	paced := st.round == m.injection.round || takesContext && len(c.args) == 2 || c.operand(ir.Int) != nil
	return quiet && paced && !isQuick && !callee.Is(ir.Local) && c.args[0].taint&answer == 0
}

// scribble accounts for the standard library filling or rewinding an argument.
func (m *machine) scribble(st *state, v *value, s summary) {
	for _, v := range m.possible(st, v) {
		switch {
		case v.kind == list:
			for _, e := range v.elems {
				m.scribble(st, e, s)
			}
		case v.kind == function && v.variable != nil && s.span > 0: // a timer cancels a context
			st.set(v.variable, cell{name: timedField, v: trueValue})
		case v.kind == function:
			m.escape(st, v, s)
		case v.role == catalog.OpenFile && st.record(v).index(spentField) >= 0 && st.record(v).index(shieldedField) < 0: // it is closed
		case v.variable != nil:
			m.forget(st, v.variable, s)
		case v.lib == nil && !v.response && v.class != ir.Request:
			m.forget(st, v, s)
		}
	}
}

// showsStatus reports whether v is the status or the response, or a struct that the code has copied one into.
func (st *state) showsStatus(v *value) bool {
	shows := func(v *value) bool { return v.kind == status || v.response && v.class != ir.Reader }
	return slices.ContainsFunc(v.members(), func(v *value) bool {
		return shows(v) || v.kind == object && slices.ContainsFunc(st.record(v).cells, func(c cell) bool { return slices.ContainsFunc(c.v.members(), shows) })
	})
}

// sideError returns the error of a call that is not under injection. In an injection such calls succeed.
func (m *machine) sideError(st *state, c *call, s summary) *value {
	if len(c.args) > 0 && c.callee.Is(ir.Method) {
		if receiver := m.single(st, c.args[0]); receiver.role == catalog.Send {
			return receiver.elems[0]
		}
	}
	err := s.value(ir.Error, id(ir.Error))
	if cause := c.operand(ir.Error); cause != nil && !c.callee.Is(ir.Std) {
		return m.lift(st, cause, func(cause *value) *value {
			if cause.kind == null {
				return m.sideError(st, c.to(&ir.Callee{}), s)
			}
			wrapped := unknownValue(ir.Error, err.id.with(cause.id), err.taint|cause.taint)
			wrapped.nonNil = cause.isPresent() && len(c.callee.Results) == 1
			return wrapped
		})
	}
	switch {
	case m.injection == nil:
		return unknownValue(ir.Error, c.id, volatile)
	case s.taint&server != 0:
		return err
	case m.garbles(st, c, s):
		err.nonNil = true
		return err
	case m.hangUp && !c.callee.Is(ir.Std|ir.Local), m.widened && c.callee.Is(ir.Reads):
		return endOfFile
	case st.outcomes.Meets(outcome.Statuses) && !c.callee.Is(ir.Std|ir.Local) && slices.ContainsFunc(c.args, st.showsStatus):
		return err // it may be judging the response
	}
	return nullValue
}

// deeds are what the name of a callee suggests that it does.
type deeds struct{ renews, decorates, notifies, keepsBooks, mayPause bool }

func (p *Program) deedsOf(c *ir.Callee) deeds {
	if c.Is(ir.Std) {
		return deeds{}
	}
	t := p.targetOf(c)
	if t.deeds == nil {
		// A hook that is told a count may be where its users wait.
		mayWait := c.Name == "" && slices.ContainsFunc(c.Params, ir.Class.Numeric)
		isHeard := len(c.Results) > 0 && !c.Is(ir.Unchecked)
		t.deeds = &deeds{
			renews: catalog.Renews(c.Text), decorates: catalog.Decorates(c.Text), notifies: !mayWait && !isHeard && catalog.Notifies(c.Text),
			keepsBooks: catalog.KeepsBooks(c.Text), mayPause: catalog.MayPause(c.Text),
		}
	}
	return *t.deeds
}
