package model

import (
	"slices"
	"strconv"
	"strings"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/flow"
	"github.com/retryvet/retryvet/internal/ir"
	"github.com/retryvet/retryvet/internal/outcome"
)

// deriveSteps bounds the work on one package of a dependency. After it, a function
// that may retry is said to do so an unknown number of times.
const deriveSteps = 150_000

// A deriver works out how the functions of a dependency retry, for the packages that call them.
type deriver struct {
	*Model
	steps int
}

func (m *Model) deriveRetriers() {
	// The replays inside net/http's and gRPC's own transports are no layer.
	if catalog.Find(m.pkg.Module) != nil || strings.HasPrefix(m.pkg.Module, "golang.org/x/") {
		return
	}
	d := &deriver{Model: m}
	m.pkg.DeriveRetriers(d.derive)
}

// A trial is what a function does in an outage.
type trial struct {
	retry    *classification // nil if it repeats nothing
	client   *catalog.Library
	attempts int // 0 if that is not a constant
	tooLarge bool
}

// try runs a function with some of its fields set.
func (d *deriver) try(root ir.Root, fields map[string]string) (t trial) {
	if d.steps > deriveSteps {
		return trial{tooLarge: true}
	}
	j := d.judge(flow.NewProgram(d.pkg).AsWired(fields))
	defer func() { d.steps += j.program.Steps }()
	e := j.program.Explore(root, flow.InCycles)
	outage := outcome.Error.Union(outcome.Of(503, 14))
	for _, op := range e.Ops {
		if op.Protocol != catalog.HTTP && op.Protocol != catalog.GRPC {
			continue
		}
		if op.Library != nil && op.Library.Retry != nil && op.Protocol == catalog.HTTP {
			t.client = op.Library
		}
		for _, c := range op.Within(nil) {
			if s := j.classify(c, op); s.kind == retry && s.Repeats.Meets(outage) && !c.Detours(op) {
				// One failure tells the count, and a table of statuses would be costly to follow.
				one := *s
				i := slices.IndexFunc(s.failures, func(path flow.RetryPath) bool { return path.Outcomes.Meets(outage) })
				one.failures, one.schedules = s.failures[i:i+1], nil
				t.retry, t.attempts = s, bound(j.paced([]*classification{&one})).Attempts
				return t
			}
		}
	}
	t.tooLarge = e.TooLarge()
	return t
}

// derive returns how a function repeats what it sends, or nil if it does not.
func (d *deriver) derive(root ir.Root) *ir.Retrier {
	unknown := new(ir.Retrier)
	t := d.try(root, nil)
	switch {
	case t.tooLarge:
		return unknown
	case t.retry != nil && t.retry.cycle.Form == flow.Client:
		return &ir.Retrier{Library: t.retry.cycle.Use.Paths[0], Attempts: t.attempts}
	case t.retry == nil && t.client != nil:
		return &ir.Retrier{Library: t.client.Paths[0]}
	case t.retry == nil:
		return nil
	case len(t.retry.op.Within(t.retry.cycle)) > 0, d.dependsOnCaller(root, t.retry):
		return unknown
	}
	r, on := &ir.Retrier{Attempts: t.attempts}, make(map[string]string)
	source := t.retry.cycle.Source(t.attempts)
	for _, in := range d.tunings(root, t.retry) {
		switch {
		case in.Class == ir.Bool && d.findSwitch(root, in.Sym, r, on):
		case source == nil && in.Class != ir.Duration:
			return unknown // something else that its users set may decide
		}
	}
	if source == nil || source.Kind == flow.Variable && t.attempts > 0 {
		return r
	}
	field := source.Name[strings.LastIndex(source.Name, ".")+1:]
	if r.Count = d.pkg.TuningOf(field); r.Count == nil {
		return unknown
	}
	// The count must follow the field one for one.
	with := func(n int) trial {
		on[field] = strconv.Itoa(n)
		return d.try(root, on)
	}
	three, five, zero := with(3), with(5), with(0)
	if r.Extra, r.Attempts = three.attempts-3, zero.attempts; three.attempts == 0 || five.attempts != three.attempts+2 {
		return unknown
	}
	if zero.retry == nil && !zero.tooLarge {
		r.Attempts = 1
	}
	return r
}

// findSwitch notes in r, and in the fields that are set, whether a flag turns the retry off. It reports whether it could tell.
func (d *deriver) findSwitch(root ir.Root, field string, r *ir.Retrier, set map[string]string) bool {
	for _, value := range []bool{false, true} {
		switch t := d.try(root, map[string]string{field: strconv.FormatBool(value)}); {
		case t.tooLarge:
			return false
		case t.retry == nil && r.Switch != nil:
			return r.Switch.Load.Sym == field
		case t.retry == nil:
			r.Switch, r.On, set[field] = d.pkg.TuningOf(field), !value, strconv.FormatBool(!value)
		}
	}
	return true
}

// deciders returns the code that holds a retry, and that of the functions which it asks whether to go on.
func (d *deriver) deciders(root ir.Root, s *classification) []*ir.Func {
	code := slices.Concat([]*ir.Func{root.Func(), s.cycle.At.Code()}, root.Func().Closures)
	for _, name := range root.Refs {
		if fn := d.pkg.Symbol(name).Func(); fn != nil && len(fn.Results) > 0 && fn.Results[0].Class == ir.Bool {
			code = append(code, fn)
		}
	}
	return code
}

// tunings returns the loads of the fields that are named as if they had a say in a retry.
func (d *deriver) tunings(root ir.Root, s *classification) []ir.Instr {
	var loads []ir.Instr
	for _, fn := range d.deciders(root, s) {
		for _, in := range fn.Code {
			known := slices.ContainsFunc(loads, func(other ir.Instr) bool { return other.Sym == in.Sym })
			if in.Op == ir.Load && catalog.TunesRetries(in.Sym) && !known {
				loads = append(loads, in)
			}
		}
	}
	return loads
}

// dependsOnCaller reports whether a flag or the method that a function is given may decide if it retries.
func (d *deriver) dependsOnCaller(root ir.Root, s *classification) bool {
	namesMethod := func(in ir.Instr) bool { return in.Op == ir.Const && (in.Sym == "GET" || in.Sym == "POST") }
	return slices.Contains(root.Func().Params, ir.Bool) ||
		s.op.Method == "" && slices.ContainsFunc(d.deciders(root, s), func(fn *ir.Func) bool { return slices.ContainsFunc(fn.Code, namesMethod) })
}
