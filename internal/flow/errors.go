package flow

import (
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/ir"
	"github.com/retryvet/retryvet/internal/outcome"
)

var endOfFile = &value{kind: sentinel, class: ir.Error, id: nameID("io.EOF"), text: "io.EOF", typ: &ir.Type{Pkg: "io", Name: "EOF"}}

func (v *value) isError() bool {
	return v.class == ir.Error || v.hasMethod("Error")
}

// hasMethod is false for what a library has made, whose type is not known.
func (v *value) hasMethod(name string) bool {
	return v.typ != nil && slices.Contains(v.typ.Methods, name)
}

// wrap returns an error that the code makes around causes.
func wrap(c *call, role catalog.Role, causes ...*value) *value {
	inner := listValue(causes...)
	return &value{kind: wrapper, class: ir.Error, id: c.id.with(inner.id), taint: inner.taint & answer, role: role, elems: causes}
}

// newError makes an error for a function with the role NewError, FormatError or JoinErrors.
func (m *machine) newError(st *state, c *call, role catalog.Role) []result {
	var causes []*value
	for _, arg := range c.args {
		if arg.kind == list {
			causes = append(causes, arg.elems...)
		} else {
			causes = append(causes, arg)
		}
	}
	if pattern := m.single(st, c.args[0]); role == catalog.FormatError && pattern.isText() {
		verbs, all := verb.FindAllString(strings.ReplaceAll(pattern.text, "%%", ""), -1), causes[1:]
		causes = nil
		for i, v := range all[:min(len(all), len(verbs))] {
			if strings.HasSuffix(verbs[i], "w") {
				causes = append(causes, v)
			}
		}
	}
	code := c.operand(ir.Enum)
	if role != catalog.JoinErrors {
		causes = slices.DeleteFunc(causes, func(v *value) bool { return !slices.ContainsFunc(v.members(), (*value).isError) })
	}
	err := wrap(c, role, causes...)
	if code != nil {
		st.set(err, cell{name: statusKey, v: code})
	}
	if role != catalog.JoinErrors {
		return []result{{st, err}}
	}
	var results []result
	allNil := []*state{st}
	for _, cause := range causes {
		if len(allNil) == 0 || !slices.ContainsFunc(cause.members(), func(v *value) bool { return !v.class.Scalar() }) {
			continue
		}
		var failed []*state
		allNil, failed = m.isNil(allNil[0], cause)
		for _, st := range failed {
			results = append(results, result{st, err})
		}
	}
	for _, st := range allNil {
		results = append(results, result{st, nullValue})
	}
	return results
}

// mark wraps an error, if there is one, in a library's sign to stop or to go on.
func (m *machine) mark(st *state, c *call, role catalog.Role) *value {
	cause := c.operand(ir.Error)
	if cause == nil {
		return wrap(c, role)
	}
	return m.lift(st, cause, func(cause *value) *value {
		if cause.kind == null {
			return cause
		}
		marked := wrap(c, role, cause)
		marked.text = c.callee.Pkg // each major version knows only its own mark
		return marked
	})
}

// causes returns the errors that err wraps.
func causes(st *state, err *value) []*value {
	if err.kind == wrapper {
		return err.elems
	}
	var wrapped []*value
	if err.kind == object && err.hasMethod("Unwrap") {
		for _, c := range st.record(err).cells {
			if slices.ContainsFunc(c.v.members(), (*value).isError) {
				wrapped = append(wrapped, c.v)
			}
		}
	}
	return wrapped
}

// search looks through an error and those that it wraps. Each hit holds the error that matched.
func (m *machine) search(st *state, err *value, depth int, match func(*state, *value) (yes, no []*state)) (hits []result, misses []*state) {
	const deepest = 8
	for _, c := range m.choices(st.cond, err) {
		st := st.under(c.when)
		if c.isAbsent() || depth > deepest {
			misses = append(misses, st)
			continue
		}
		if c.taint&answer != 0 {
			st.events |= Noticed
		}
		yes, no := match(st, c.value)
		for _, st := range yes {
			hits = append(hits, result{st, c.value})
		}
		for _, cause := range causes(st, c.value) {
			var still []*state
			for _, st := range no {
				found, missed := m.search(st, cause, depth+1, match)
				hits, still = append(hits, found...), append(still, missed...)
			}
			no = still
		}
		misses = append(misses, no...)
	}
	return hits, misses
}

func statesOf(results []result) []*state {
	var states []*state
	for _, r := range results {
		states = append(states, r.st)
	}
	return states
}

// is is errors.Is.
func (m *machine) is(st *state, c *call) []result {
	want := m.single(st, c.args[1])
	hits, misses := m.search(st, c.args[0], 0, func(st *state, err *value) (yes, no []*state) {
		if err.kind == object && err.hasMethod("Is") {
			like := &ir.Callee{Params: []ir.Class{ir.Error, ir.Error}, Results: []ir.Class{ir.Bool}, Trait: ir.Method}
			if callee := m.methodOf(err, "Is", like); callee != nil {
				return m.whether(m.call(st, c.to(callee, err, want)), 1)
			}
			return m.fork(st, m.ask(st, err.id.with(want.id), predicate{taint: answer}))
		}
		if err.kind == wrapper {
			return nil, []*state{st}
		}
		return m.fork(st, m.equal(st, err, want))
	})
	return truth(statesOf(hits), misses)
}

// whether divides results by the first of count values, which is a boolean.
func (m *machine) whether(results []result, count int) (yes, no []*state) {
	for _, r := range results {
		ayes, noes := m.isTrue(r.st, m.nth(r.st, r.v, 0, count))
		yes, no = append(yes, ayes...), append(no, noes...)
	}
	return yes, no
}

// failureIs tests whether the error of the operation under injection is the one in a package variable.
func (m *machine) failureIs(st *state, err, want *value) verdict {
	switch {
	case want.text == "context.Canceled" && m.undisturbed():
		return certainly(false)
	case want.text == "context.Canceled":
		return m.ask(st, want.id, predicate{taint: cancel})
	case want.text == "context.DeadlineExceeded" && !m.undisturbed():
		if ctx := err.elems[0]; ctx.context == Deadline && ctx.born == 0 {
			return m.ask(st, want.id, predicate{taint: clock, span: ctx.high})
		} else if ctx.context != Deadline && ctx.context != Background && ctx.context != NoContext {
			return m.ask(st, want.id, predicate{taint: cancel})
		}
	}
	return m.variety(st, want.typ)
}

// variety tests whether the error of the operation under injection is of a sort that a variable or type stands for.
func (m *machine) variety(st *state, sort *ir.Type) verdict {
	if m.injection == nil {
		return verdict{yes: always, no: always}
	}
	op := m.injection.op
	foreign := !catalog.Standard(sort.Pkg) && sort.Name != "" && catalog.Find(sort.Pkg) != op.Library
	switch {
	case sort.Interface && op.Library == catalog.NetHTTP && slices.ContainsFunc(sort.Methods, unknownToNet),
		catalog.IsInterruption(sort.Symbol()), foreign && op.Library != nil && op.Protocol != catalog.SQL && op.Protocol != catalog.Remote,
		!st.outcomes.Meets(outcome.Transport) && catalog.Standard(sort.Pkg),
		catalog.MeansUnreachable(sort.Symbol()) && op.Protocol == catalog.HTTP && st.outcomes != outcome.Dial:
		return certainly(false)
	}
	q := predicate{taint: answer | variety, timeout: catalog.MeansTimeout(sort.Name)}
	if !st.outcomes.Meets(outcome.Transport) {
		q.taint = answer
	}
	v := m.ask(st, nameID(sort.Symbol()).with(nameID(strings.Join(sort.Methods, " "))), q)
	v.names = !sort.Interface
	return v
}

// unknownToNet reports whether no error of package net or net/http has a method of that name.
func unknownToNet(method string) bool {
	return !slices.Contains([]string{"Error", "Timeout", "Temporary", "Unwrap", "Is"}, method)
}

// hasType divides a state by whether v is of a type.
func (m *machine) hasType(st *state, v *value, t *ir.Type) (yes, no []*state) {
	has := func(methods ...string) bool {
		return t.Interface && !slices.ContainsFunc(t.Methods, func(name string) bool { return !slices.Contains(methods, name) })
	}
	var is verdict
	switch {
	case v.kind == null:
		is = certainly(false)
	case v.isError() && has("Error"):
		is = certainly(true)
	case v.kind == wrapper && v.role != catalog.Permanent, v.kind == sentinel && !t.Interface:
		is = certainly(false)
	case v.kind == object && v.typ != nil && !t.Interface:
		is = certainly(v.typ.Symbol() == t.Symbol())
	case v.kind == object && v.hasMethod("Error"):
		is = certainly(has(v.typ.Methods...))
	case v.kind == failure && m.injection != nil && m.injection.op.Library == catalog.NetHTTP && (has("Error", "Timeout", "Temporary") || t.Symbol() == "net/url.Error"):
		is = certainly(true)
	case v.kind == failure && has("Error", "GRPCStatus") && st.outcomes.Meets(outcome.Codes):
		is = certainly(true)
	case v.kind == failure:
		is = m.variety(st, t)
	default:
		is = m.ask(st, v.id.with(nameID(t.Symbol())), predicate{taint: v.taint | setting})
	}
	return m.fork(st, is)
}

// assert is a type assertion with two results.
func (m *machine) assert(st *state, v *value, in *ir.Instr) []result {
	return m.split(st, v, func(st *state, v *value) []result {
		if v.taint&answer != 0 {
			st.events |= Noticed
		}
		results := truth(m.hasType(st, v, in.Type))
		for i, r := range results {
			if results[i].v = listValue(v, trueValue); r.v == falseValue {
				results[i].v = listValue(zero(in.Class), falseValue)
			}
		}
		return results
	})
}

// as is errors.As and errors.AsType.
func (m *machine) as(st *state, c *call) []result {
	hits, misses := m.search(st, c.args[0], 0, func(st *state, err *value) (yes, no []*state) {
		return m.hasType(st, err, c.callee.Target)
	})
	if len(c.args) == 1 {
		for i, hit := range hits {
			hits[i].v = listValue(hit.v, trueValue)
		}
		for _, st := range misses {
			hits = append(hits, result{st, listValue(nullValue, falseValue)})
		}
		return hits
	}
	for _, hit := range hits {
		if target := m.single(hit.st, c.args[1]); target.class == ir.Struct {
			m.overwrite(hit.st, target, hit.v)
		} else {
			hit.st.set(target, cell{name: ir.Deref, v: hit.v})
		}
	}
	return truth(statesOf(hits), misses)
}

func (m *machine) unwrap(st *state, err *value) *value {
	return m.lift(st, err, func(err *value) *value {
		if wrapped := causes(st, err); len(wrapped) > 0 {
			return wrapped[0]
		}
		if err.kind == failure || err.kind == unknown {
			return err
		}
		return nullValue
	})
}

func (m *machine) cause(st *state, err *value) *value {
	return m.lift(st, err, func(err *value) *value {
		if err.kind == wrapper && err.role == catalog.JoinErrors && len(err.elems) > 0 {
			return m.nonNull(st, m.cause(st, err.elems[0]))
		}
		return err
	})
}

// statusOf returns the HTTP status of a response, or the gRPC code of an error.
func (m *machine) statusOf(st *state, v *value) []result {
	const unknownCode = 2
	codeOf := func(st *state, v *value) *value { return m.single(st, st.record(v).get(statusKey)) }
	return m.split(st, v, func(st *state, v *value) []result {
		if v.kind == null {
			return []result{{st, zero(ir.Enum)}}
		}
		results, misses := m.search(st, v, 0, func(st *state, v *value) (yes, no []*state) {
			return m.fork(st, certainly(v.kind == unknown || v.kind == failure || codeOf(st, v).kind != unset))
		})
		for i, r := range results {
			if results[i].v = codeOf(r.st, r.v); results[i].v.kind == unset {
				results[i].v = unknownValue(ir.Enum, r.v.id.with(nameID(statusKey)), r.v.taint)
			}
		}
		for _, st := range misses {
			results = append(results, result{st, numberValue(ir.Enum, unknownCode)})
		}
		return results
	})
}

// grpcStatus is status.FromError and status.Convert. The error stands for its status.
func (m *machine) grpcStatus(st *state, c *call) []result {
	err := c.args[0]
	if len(c.callee.Results) == 1 {
		return []result{{st, err}}
	}
	results := m.statusOf(st, err)
	for i, r := range results {
		ok := boolValue(!r.v.isNumber() || r.v.high != 2)
		if r.v.kind == unknown {
			ok = unknownValue(ir.Bool, r.v.id, r.v.taint)
		}
		results[i].v = listValue(err, ok)
	}
	return results
}
