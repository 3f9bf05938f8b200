package flow

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/ir"
	"github.com/retryvet/retryvet/internal/outcome"
	"github.com/retryvet/retryvet/internal/reason"
)

// An Op is an operation that leaves the process or cannot be seen into, as one path reaches it.
type Op struct {
	Name     string // as it is written: "client.Do"
	Protocol catalog.Protocol
	Library  *catalog.Library
	// At is the call that begins it. Last is the same, or the call in a transport
	// or an interceptor that passes it on.
	At, Last StackPos
	// Spread is in the last function on the way to it that starts a goroutine for it, or makes it for each of many items.
	Spread StackPos
	// Synthetic reports that it stands for any call through a client that was only set up.
	Synthetic bool
	// Unfollowed reports that it is a call of a function that was seen to send, but was not run.
	Unfollowed bool
	// MayRetry reports that running that function might show a retry.
	MayRetry bool
	// Cutoff is the limit on work that kept that function from being run, if any.
	Cutoff reason.Code

	// Limited and Unlimited report that its client is known to have a timeout, or to have none.
	Limited, Unlimited    bool
	Limit                 time.Duration // the shortest timeout or deadline that is a constant
	ClientLimit, Deadline time.Duration // the two that it is the shorter of
	Client                StackPos
	Context               ContextKind
	ContextAt             StackPos

	Local     bool // to a loopback host, a unix socket or over UDP
	Streaming bool
	Reads     bool // it is a read from a connection, and so an operation only for [Cycle.Spin]
	Fetches   bool // it is a method that returns more than an error, or is named like one that receives
	Wraps     bool // a status comes both in its second result and as an error
	Responds  bool // it returns a response that must be closed
	Connects  bool // it dials, or returns something that must be closed

	Method   string // "" if unknown
	MethodAt StackPos
	Address  string // the URL, or the address that is dialled, with "\x00" for each unknown part
	Endpoint string // the last segment of the path
	Request  StackPos
	Body     StackPos

	Idempotent bool // by a directive
	Retries    int  // by a directive, or as derived

	Wiring

	id, head id // of Last and At
	in       *ir.Instr
	symbol   string
	within   *Cycle
}

// Same reports whether two ways lead through the same calls to one operation.
func (op *Op) Same(other *Op) bool {
	return op.id == other.id && slices.EqualFunc(op.Within(nil), other.Within(nil), func(a, b *Cycle) bool { return a.id == b.id })
}

// enclosing yields the cycles around the operation, innermost first.
func (op *Op) enclosing() iter.Seq[*Cycle] {
	return func(yield func(*Cycle) bool) {
		consumed := false
		for c := op.within; c != nil; c = c.outer {
			if c.Form == Requeue && consumed { // a loop around a handler has the same item
				continue
			}
			consumed = consumed || c.Form == Requeue
			if c.round != nil && !yield(c) {
				return
			}
		}
	}
}

// Within returns the cycles around the operation that lie inside outer, outermost
// first. If outer is nil, it returns them all.
func (op *Op) Within(outer *Cycle) []*Cycle {
	var inner []*Cycle
	for c := range op.enclosing() {
		if c == outer {
			break
		}
		inner = append(inner, c)
	}
	slices.Reverse(inner)
	return inner
}

// operate is the end of an operation's way out.
func (m *machine) operate(st *state, s *sending) []result {
	switch t := m.injection; {
	case t == nil:
		if !m.widened && m.watcher == nil {
			m.ops = append(m.ops, m.describe(st, s))
			m.traceOp(st, s, m.ops[len(m.ops)-1])
		}
		return []result{{st, m.guess(st, s.call)}}
	case t.outage.fails(s.id):
		return m.fail(st, s)
	case s.id != t.op.id && s.head().id == t.op.head:
		return nil // the same call through another client, which has an injection of its own
	case s.id != t.op.id && m.fallsBack(st, s):
		return m.end(st, s, st.outcomes)
	case s.id != t.op.id:
		return []result{m.succeed(st, s)}
	case st.sends > 0 && st.round == t.round: // an inner cycle repeats it
		st.events, st.wait = st.events&^Closed, Wait{}
		return m.end(st, s, st.outcomes)
	case !m.arrive(st, s):
		return nil
	}
	return m.end(st, s, m.injection.outcomes)
}

// fallsBack reports whether an operation is a second try at the one that has just failed.
// Were it to succeed, the cycle would seem to go round after a failure.
func (m *machine) fallsBack(st *state, s *sending) bool {
	op := m.injection.op
	return st.sends > 0 && st.round == m.injection.round && st.events&Noticed != 0 && !st.named && !st.outcomes.Meets(outcome.Success) &&
		s.f.fn == op.Last.frame.fn && (s.in == op.in || s.callee.Name != "" && s.callee.Symbol() == op.symbol)
}

func (m *machine) contextOf(st *state, s *sending) *value {
	if s.request != nil {
		return m.asContext(st, m.requestContext(st, s.request, StackPos{}))
	}
	return m.asContext(st, s.context)
}

func (m *machine) urlOf(st *state, s *sending) *value {
	return m.single(st, m.load(st, s.request, &ir.Instr{Sym: urlKey, Exported: true}))
}

func (m *machine) describe(st *state, s *sending) *Op {
	first, ctx := s, m.contextOf(st, s)
	for first.outer != nil {
		first = first.outer
	}
	op := &Op{
		Name: first.name(), Protocol: s.protocol, Library: first.lib, At: first.place(), Last: s.place(), Synthetic: s.synthetic,
		Unfollowed: s.lib == nil && s.callee.Name != "" && !s.callee.Is(ir.Dynamic),
		Limited:    s.limited, Unlimited: !s.limited && !s.doubtful && (s.protocol != catalog.Remote || s.judged), Limit: time.Duration(s.limit),
		Context: ctx.context, ContextAt: ctx.at,
		Local: s.local, Streaming: s.streaming, Connects: s.protocol == catalog.Connect || slices.Contains(s.callee.Results, ir.Closer),
		Responds: slices.Contains(s.callee.Results, ir.Response), Idempotent: s.idempotent || s.f.idempotent, Retries: s.retries,
		Spread: m.spread, id: s.id, head: first.id, in: s.in, symbol: s.callee.Symbol(), within: m.within,
	}
	op.Fetches = s.callee.Is(ir.Method) && (len(s.callee.Results) > 1 || catalog.Listens(s.callee.Name))
	op.Wraps = s.wraps()
	if body := m.upload(st, s); body != nil {
		op.Body = body.at
	}
	if op.Unfollowed {
		op.Cutoff = m.limitOn(s.call)
		symbol := m.targetOf(s.callee).symbol
		op.MayRetry = symbol.Func() != nil && symbol.Reaches(ir.Repeats)
	}
	if op.ClientLimit = op.Limit; ctx.context == Deadline {
		op.Deadline = time.Duration(ctx.high)
	}
	if ctx.context == Deadline && ctx.high > 0 && (op.Limit == 0 || time.Duration(ctx.high) < op.Limit) {
		op.Limit = time.Duration(ctx.high)
	}
	if first.client != nil {
		op.Client = first.client.at
	}
	address := cmp.Or(first.address, s.address)
	if s.request != nil {
		url := m.urlOf(st, s)
		if !strings.Contains(url.text, "://") {
			address += cmp.Or(url.text, hole)
		} else {
			address = url.text
		}
		op.Request, op.Endpoint = m.single(st, m.nonNull(st, s.request)).at, lastSegment(address)
		op.Streaming = op.Streaming || catalog.IsLongLived(address) || st.record(keys).index(streamField) >= 0
		if method := m.methodOfRequest(st, s.request); method != nil {
			op.Method, op.MethodAt = cmp.Or(method.text, "GET"), method.at
		}
		if bodies := m.bodies(st, s.request); len(bodies) > 0 {
			op.Body = bodies[0].at
		}
	}
	op.Address = address
	op.Local = op.Local || catalog.IsLoopback(address) || strings.HasPrefix(address, "unix:")
	m.describeWiring(st, s, op)
	return op
}

func (s *sending) name() string {
	if s.in.Callee != nil && s.callee.Text == "" {
		return s.in.Callee.Text
	}
	return s.callee.Text
}

// connect is a function with the role Make that also dials.
func (m *machine) connect(st *state, c *call, t *target) []result {
	client := m.make(st, c, t)
	results := m.operate(st, &sending{call: c, protocol: catalog.Connect, lib: t.lib, context: c.operand(ir.Context), doubtful: true})
	for i, r := range results {
		results[i].v = listValue(client, m.nth(r.st, r.v, 1, 2))
	}
	return results
}

// succeed ends an operation that is not under injection.
func (m *machine) succeed(st *state, s *sending) result {
	if !m.preparing(st, s.f.depth) { // deep in a client, it is a part of the attempt, such as fetching a token
		m.mayBlock(st)
	}
	if st.sends > 0 && st.named {
		st.events |= Repaired
	}
	v := m.guess(st, s.call)
	if s.answersWithResponse() && len(s.callee.Results) == 2 {
		response := m.single(st, m.nth(st, v, 0, 2))
		st.set(response, cell{name: statusKey, v: numberValue(ir.Int, 200)})
	}
	return result{st, v}
}

// answersWithResponse reports whether a status arrives in a response, not in an error.
func (s *sending) answersWithResponse() bool {
	if s.carries() {
		return true
	}
	if s.protocol != catalog.HTTP || len(s.callee.Results) < 2 {
		return false
	}
	return s.callee.Results[0] == ir.Response || s.lib != nil && s.lib.Rows["Response.StatusCode"].Role == catalog.StatusOf
}

// wraps reports whether the operation is a method of an API's client that hands back the response beside its error.
func (s *sending) wraps() bool {
	return s.callee.Is(ir.Wraps) && s.lib == nil && s.protocol != catalog.Connect
}

// carries reports whether the operation is out of sight, but returns a reply of its own making that has a status.
func (s *sending) carries() bool {
	return s.callee.Is(ir.Carries) && s.lib == nil && (s.protocol == catalog.Opaque || s.protocol == catalog.Remote)
}

// plainSuccess stands for the success of an operation that has no HTTP status.
var plainSuccess = outcome.Of(200)

// ways returns the sets of outcomes of the operation that code tells apart without a status.
func (s *sending) ways() []outcome.Set {
	switch {
	case s.protocol == catalog.HTTP:
		return []outcome.Set{outcome.Success, outcome.Statuses, outcome.Dial, outcome.Error}
	case s.wraps(), s.carries():
		return []outcome.Set{plainSuccess, outcome.Statuses, outcome.Error}
	case s.protocol == catalog.GRPC:
		return []outcome.Set{plainSuccess, outcome.Codes}
	case s.protocol == catalog.Connect && !s.streaming:
		return []outcome.Set{plainSuccess, outcome.Dial}
	}
	return []outcome.Set{plainSuccess, outcome.Error}
}

// end ends the operation under injection in each of its ways that is in a set.
func (m *machine) end(st *state, s *sending, set outcome.Set) []result {
	m.spend(st, s.request)
	m.spendUpload(st, s)
	ctx := m.contextOf(st, s)
	var results []result
	for _, way := range s.ways() {
		if way = way.Intersect(set); !way.Empty() {
			st := st.copy()
			st.outcomes = way
			if way.Meets(outcome.Success) && s.request == nil {
				m.fillOperands(st, s)
			}
			results = append(results, result{st, m.answerOf(st, s, ctx)})
		}
	}
	return results
}

// fillOperands accounts for an operation that answers through a callback or a pointer.
func (m *machine) fillOperands(st *state, s *sending) {
	for _, v := range m.flatten(st, listValue(s.operands()...)) {
		if v.kind == function || v.kind == object && v.lib == nil && v.at.Known() && (v.typ == nil || len(st.record(v).cells) == 0) {
			m.escape(st, v, summary{id: s.id, taint: answer})
		}
	}
}

// answerOf returns the results of the operation under injection for the outcomes of a state.
func (m *machine) answerOf(st *state, s *sending, ctx *value) *value {
	code := statusValue(s.id.with(nameID(statusKey)), func(n int) float64 { return float64(n) })
	responds := s.answersWithResponse() && !st.outcomes.Meets(outcome.Transport)
	err := nullValue
	if !responds && !st.outcomes.Meets(outcome.Success) {
		err = &value{kind: failure, class: ir.Error, id: s.id.with(id(ir.Error)), taint: answer, elems: []*value{ctx}}
		r := &record{owner: err, open: true}
		if !st.outcomes.Meets(outcome.Transport) {
			r.set(cell{name: statusKey, v: code})
		}
		st.put(r)
	}
	values := make([]*value, len(s.callee.Results))
	for i, class := range s.callee.Results {
		v := unknownValue(class, s.id.with(id(i)), answer)
		switch {
		case class == ir.Error && i == len(values)-1:
			v = err
		case !s.callee.Fails(): // the error comes out of a method later
			v.role, v.elems, v.nonNil = catalog.Send, []*value{err}, true
		case class == ir.Int && i == 0 && err.kind != null && m.injection.op.Reads:
			v = zero(ir.Int) // a read that keeps failing has no more bytes to give
		case class == ir.Bool && s.protocol == catalog.Opaque && m.summarize(st, s.operands()).taint&counter != 0:
			v = m.summarize(st, s.operands()).value(class, s.id) // it is told the attempt, and says whether to go on
		case responds && i == 0:
			m.fillResponse(st, s, v, code)
		case s.wraps() && i == 1 && !st.outcomes.Meets(outcome.Transport):
			m.fillResponse(st, s, v, code)
			st.events |= Closed
		case err.kind != null && s.lib != nil && (class == ir.Response || class == ir.Closer):
			v = nullValue
		case err.kind != null && s.answersWithResponse() && !s.carries() && i == 0 && class != ir.Response:
			st.put(&record{owner: v, open: true, cells: []cell{{name: statusKey, v: zero(ir.Int)}}})
		case err.kind != null && !class.Scalar() && class != ir.Struct && class != ir.Slice:
			v = nullValue
		case class == ir.Closer, class == ir.Reader, class == ir.Abstract, class == ir.Option:
			v.nonNil = true
		}
		values[i] = v
	}
	return tuple(values)
}

func (m *machine) fillResponse(st *state, s *sending, response, code *value) {
	body := unknownValue(ir.Reader, response.id.with(nameID(bodyKey)), answer)
	response.nonNil, response.response, body.nonNil, body.response = true, true, true, true
	r := &record{owner: response, open: true, cells: []cell{{name: statusKey, v: code}, {name: bodyKey, v: body}}}
	if s.request != nil {
		r.set(cell{name: string(catalog.Request), v: s.request})
	}
	if s.lib == nil && response.class != ir.Response { // the names under which a wrapper keeps the real one
		r.cells = append(r.cells, cell{name: "Response", v: response}, cell{name: "HTTPResponse", v: response})
	}
	st.put(r)
	if response.class != ir.Response { // the library has read and closed it
		st.events |= Closed
	}
}
