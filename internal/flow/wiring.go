package flow

import (
	"iter"
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/ir"
	"github.com/retryvet/retryvet/internal/reason"
)

// A Run is one piece of a program as it is wired: the function that puts the
// parts together, a call that it makes on them, or code that it hands to others.
type Run struct {
	*Exploration
	// Cutoff is the limit on work that kept the run, or those after it, from some code. It is "" if none did.
	Cutoff reason.Code
	// Entered holds the functions that it ran.
	Entered map[*ir.Func]bool

	program *Program
	epoch   int            // one more than that of the run which built its objects
	conds   *conds         // as that run left them; nil for the first
	start   func(*machine) // makes the first call
	skipped map[id]bool    // the calls that it leaves to other runs
}

// A wiring is what a machine knows of the run that it makes.
type wiring struct {
	run *Run // nil unless it makes one
	// seen holds what the runs of one function have covered. It is nil when a run is made again.
	seen map[id]bool

	builders  map[*ir.Func]bool // followed for what they make
	built     bool              // it has made a part
	addresses map[id]address
	figures   map[*Cycle][]*value // that each has consulted
	handed    []handover
	later     []*state // of the run's own function, since the first handover
	next      []func(*machine)
}

// wiringSteps bounds the explorations of all the runs of one function.
const wiringSteps = 4_000_000

// Runs yields the runs of a function that wires, its own first. The program must be from [Program.AsWired].
func (p *Program) Runs(root ir.Root) iter.Seq[*Run] {
	return p.runs(root.Symbol, parameters)
}

// DefaultRuns is [Program.Runs] for a constructor that is given no options.
func (p *Program) DefaultRuns(root ir.Root) iter.Seq[*Run] {
	return p.runs(root.Symbol, func(f *frame) []*value {
		args := parameters(f)
		if root.Variadic {
			args[len(args)-1] = listValue()
		}
		return args
	})
}

func (p *Program) runs(s *ir.Symbol, given func(*frame) []*value) iter.Seq[*Run] {
	first := &Run{program: p, epoch: 1, start: func(m *machine) {
		// Its objects must not be taken for those that the same function makes for an origin.
		f := &frame{fn: s.Func(), id: nameID(s.Name + " wired"), module: s.Module, idempotent: s.Idempotent}
		m.wiring.builders[f.fn] = s.Constructs
		m.noteResults(f, m.enter(&state{cond: always}, f, given(f), nil))
	}}
	return func(yield func(*Run) bool) {
		seen, steps := make(map[id]bool), 0
		for queue := []*Run{first}; len(queue) > 0 && s.Func() != nil; queue = queue[1:] {
			r := *queue[0] // so that the queue keeps no exploration
			r.skipped = make(map[id]bool)
			m := r.machine()
			m.wiring.seen = seen
			r.begin(m)
			m.runHanded()
			r.Exploration, r.Entered = m.exploration(), m.called
			if len(m.wiring.next) > 0 && !m.exhausted() {
				left := m.conds.Clone()
				for _, start := range m.wiring.next {
					queue = append(queue, &Run{program: p, epoch: r.epoch + 1, conds: &left, start: start})
				}
			}
			if steps += m.steps + m.Work; steps > wiringSteps && len(queue) > 1 {
				r.Cutoff, queue = reason.WorkLimit, queue[:1]
			}
			if m.wiring.seen = nil; !yield(&r) {
				return
			}
		}
	}
}

// machine returns one that is ready to make the run.
func (r *Run) machine() *machine {
	m := r.program.newMachine()
	m.reach, m.wiring = Everywhere, wiring{run: r, builders: make(map[*ir.Func]bool)}
	if r.conds != nil {
		m.conds = r.conds.Clone()
	}
	return m
}

// begin makes the run.
func (r *Run) begin(m *machine) { r.start(m) }

// epoch tells what this run makes and stores from what it was given.
func (m *machine) epoch() int {
	if m.wiring.run == nil {
		return 0
	}
	return m.wiring.run.epoch
}

// exploring reports whether the machine is on its first way through code as it is wired.
func (m *machine) exploring() bool { return m.settings != nil && m.injection == nil && !m.widened }

// callWired makes the calls that wired code treats in its own way. It reports whether c is one.
func (m *machine) callWired(st *state, c *call, t *target) ([]result, bool) {
	if m.settings == nil {
		return nil, false
	}
	if m.exploring() && c.callee == c.in.Callee {
		m.linkArguments(c)
		m.noteLater(st, c.f)
	}
	if v := m.readSetting(st, c); v != nil {
		return []result{{st, v}}, true
	}
	if role := catalog.ContainerRoleOf(c.callee.Pkg, c.callee.Name); role != catalog.NoContainer {
		return m.container(st, c, role), true
	}
	if adapted := m.adapted(st, c); adapted != nil {
		return m.call(st, adapted), true
	}
	if t.row.Role == catalog.WithCancel && m.undated(m.asContext(st, c.operand(ir.Context))) {
		m.settings.undated[c.id] = true
	}
	s := t.symbol
	if !m.exploring() || s == nil || s.Retries > 0 || t.row.Role != catalog.Unlisted || c.callee.Is(ir.Dynamic|ir.Stub) || c.f.running(s.Func()) {
		return nil, false
	}
	switch {
	case m.buildsWith(st, c, s):
		if !m.affords(c, s, m.steps+m.Work <= searchSteps) {
			return nil, false
		}
		if m.wiring.builders != nil {
			m.wiring.builders[s.Func()] = true
		}
		return m.follow(st, c, s), true
	case m.wiring.run == nil || !s.Reaches(ir.Operates) || m.inRetry():
		return nil, false
	}
	return m.useParts(st, c, s)
}

// Sift has the runs of a wired program pass over the cycles that mayRetry rules out, as they do over plain code.
func (p *Program) Sift(mayRetry func(*Cycle) bool) { p.mayRetry = mayRetry }

// MayRetry reports whether a cycle passes the test of [Program.Sift].
func (p *Program) MayRetry(c *Cycle) bool { return p.mayRetry == nil || p.mayRetry(c) }

// inRetry reports whether a cycle that matters is around the code that is running.
func (m *machine) inRetry() bool {
	if m.mayRetry == nil {
		return m.within.repeats()
	}
	for c := m.within; c != nil; c = c.outer {
		if m.mayRetry(c) {
			return true
		}
	}
	return false
}

// buildsWith reports whether a call makes or sets up something, and does none of the program's work.
func (m *machine) buildsWith(st *state, c *call, s *ir.Symbol) bool {
	if s.Reaches(ir.Operates) {
		return s.Constructs
	}
	made := func(v *value) bool { return m.single(st, m.nonNull(st, v)).kind == object }
	return s.Reaches(ir.Builds|ir.ReadsSettings) || s.Reaches(ir.Sets) && slices.ContainsFunc(c.args, made)
}

// affords reports whether a callee can be run. If a limit is in the way, it notes that.
func (m *machine) affords(c *call, s *ir.Symbol, fresh bool) bool {
	var limit reason.Code
	switch {
	case s.Func() == nil && s.Omitted && s.Module == m.Module:
		limit = reason.SummaryLimit
	case s.Func() == nil:
		return false
	case c.f.depth >= deepest:
		limit = reason.DepthLimit
	case !fresh || m.watcher != nil && m.tired(c, s):
		limit = reason.WorkLimit
	default:
		return true
	}
	if m.wiring.seen != nil {
		m.wiring.run.Cutoff = limit
	}
	return false
}

// useParts makes a call, outside any cycle, that does some of the program's work.
func (m *machine) useParts(st *state, c *call, s *ir.Symbol) ([]result, bool) {
	w := &m.wiring
	if w.seen == nil && !w.run.skipped[c.id] {
		return nil, false
	}
	if w.seen != nil {
		key := m.useKey(st, c)
		switch {
		case !slices.ContainsFunc(c.args, func(v *value) bool { return m.isWired(st, v, 2) }), !m.suppliesCall(st, c, s):
			return m.unseen(st, c), true // the callee's own exploration tells all that there is
		case !m.affords(c, s, true):
			return m.unseen(st, c), true
		case builds(c.callee):
			return m.follow(st, c, s), true
		case w.seen[key]:
		case w.built || m.steps+m.Work > followSteps/2:
			// It gets a run of its own, so that it cannot use up the work that the rest of the wiring needs.
			before := st.copy()
			w.next = append(w.next, func(m *machine) { m.follow(before.copy(), c, s) })
		default:
			w.seen[key] = true
			return m.follow(st, c, s), true
		}
		w.seen[key], w.run.skipped[c.id] = true, true
	}
	return []result{{st, m.guess(st, m.shelter(st, c))}}, true
}

// useKey is the same for calls that must come to the same operations.
func (m *machine) useKey(st *state, c *call) id {
	key := m.targetOf(c.callee).id
	// Only the path of a write bears on a fault.
	isWrite := slices.ContainsFunc(c.args, func(v *value) bool { return writes(v.text) })
	for _, v := range c.args {
		switch v = m.single(st, v); {
		case v.class == ir.Context:
			key = key.with(id(m.asContext(st, v).context))
		case v.class != ir.Request && !m.isWired(st, v, 1) && !(isWrite && v.kind == text):
			key = key.with(0)
		default:
			key = key.with(v.id)
		}
	}
	return key
}

// isWired reports whether v is, or holds, something that the run knows and the callee by itself would not.
func (m *machine) isWired(st *state, v *value, depth int) bool {
	holds := func(v *value) bool { return depth > 0 && m.isWired(st, v, depth-1) }
	return slices.ContainsFunc(v.members(), func(v *value) bool {
		switch {
		case v.kind == number:
			return v.taint == 0 && v.class.Numeric() || v.source != nil
		case v.kind == function:
			return v.at.Known() || v.callee != nil
		case v.kind == list:
			return slices.ContainsFunc(v.elems, holds)
		case v.kind != object:
			return v.source != nil && v.class.Numeric()
		case v.lib != nil:
			return v.class != ir.Request
		}
		config := v.typ != nil && v.class == ir.Struct && !catalog.Standard(v.typ.Pkg) && v.link != nil
		return config || m.isPart(v) || slices.ContainsFunc(st.record(v).cells, func(c cell) bool { return holds(c.v) })
	})
}

// isPart reports whether v is an object whose methods do some of the program's work.
func (m *machine) isPart(v *value) bool { return m.typeOf(v).Reaches(ir.Builds) }

// typeOf returns the symbol of the type of an object, or nil.
func (m *machine) typeOf(v *value) *ir.Symbol {
	if v.kind != object || v.lib != nil || v.typ == nil || v.typ.Name == "" {
		return nil
	}
	return m.Symbol(ir.TypeSymbol(v.typ))
}

// adapted returns the call that an interface method comes to when the value
// only embeds that method, or is a function that stands in for it. Otherwise it returns nil.
func (m *machine) adapted(st *state, c *call) *call {
	if !c.callee.Is(ir.Dynamic) || c.callee.Is(ir.Std|ir.Local) {
		return nil
	}
	v := m.single(st, m.nonNull(st, c.args[0]))
	if params, results, ok := v.signature(); ok {
		if !slices.Equal(params, c.callee.Params[1:]) || !slices.Equal(results, c.callee.Results) {
			return nil
		}
		callee := *c.callee
		callee.Pkg, callee.Name, callee.Trait = "", "", callee.Trait&^(ir.Dynamic|ir.Method)
		return c.to(&callee, c.args...)
	}
	if inner := m.embedder(st, v, c.callee); inner != nil && inner != v {
		return c.to(c.callee, slices.Concat([]*value{inner}, c.args[1:])...)
	}
	return nil
}

// embedder returns v if its type declares a method, or else the embedded value that may. It is nil if none can.
func (m *machine) embedder(st *state, v *value, method *ir.Callee) *value {
	const deepest = 4
	for range deepest {
		t := m.typeOf(v)
		if t == nil || t.Embedded == nil || slices.Contains(t.Declared, method.Method()) {
			return v
		}
		var inner []*value
		for _, name := range t.Embedded {
			if e := m.single(st, m.nonNull(st, st.record(v).get(name))); e.lib != nil || m.isPart(e) {
				inner = append(inner, e)
			}
		}
		if len(inner) != 1 {
			return nil
		}
		v = inner[0]
	}
	return nil
}

// isWrapped reports whether a method that is running is called on another part of its type, which is no recursion.
func (m *machine) isWrapped(c *call, running *frame) bool {
	if m.wiring.run == nil || !c.callee.Is(ir.Method) || len(running.args) == 0 {
		return false
	}
	inner, outer := c.args[0], running.args[0]
	return m.isPart(inner) && m.isPart(outer) && inner.id != outer.id && inner.at.Known() && !inner.at.frame.beneath(running)
}
