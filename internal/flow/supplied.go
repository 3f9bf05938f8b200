package flow

import (
	"go/token"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/ir"
)

// Most wiring cannot complete a fault: it passes loggers, data and clients that are sound, or
// what the code could tell by itself. A sifted program runs only what has been supplied with more.

// deepestPart is how many objects may lie between an argument and what it is supplied with.
const deepestPart = 6

// isSupplied reports whether v is, or holds, something that may put a function at fault and
// that the function does not show by itself. Of a public object, the exported fields do not count.
func (m *machine) isSupplied(st *state, v *value, public bool) bool {
	return m.mayRetry == nil || (&supply{m, st, make(map[id]bool)}).in(v, public, 0)
}

// A supply is the search for such a thing.
type supply struct {
	*machine
	st   *state
	seen map[id]bool
}

func (s *supply) in(v *value, public bool, depth int) bool {
	return slices.ContainsFunc(v.members(), func(v *value) bool {
		switch {
		case v.kind == number:
			return v.taint == 0 && v.class.Numeric() && v.source != nil && v.source.read
		case v.kind != object && v.kind != function && v.kind != list, depth > deepestPart, s.seen[v.id]:
			return false
		case v.lib != nil:
			return s.isSuspect(v)
		}
		s.seen[v.id] = true
		if v.kind != object {
			return slices.ContainsFunc(v.elems, func(e *value) bool { return s.in(e, false, depth+1) })
		}
		return slices.ContainsFunc(s.st.record(v).cells, func(c cell) bool {
			return !(public && token.IsExported(c.name)) && s.inField(v, c, depth)
		})
	})
}

func (s *supply) inField(owner *value, c cell, depth int) bool {
	if owner.typ == nil || owner.typ.Name == "" || catalog.Standard(owner.typ.Pkg) {
		return s.in(c.v, false, depth+1)
	}
	origin := owner.typ.Symbol() + "." + c.name
	return slices.ContainsFunc(c.v.members(), func(v *value) bool {
		switch t := s.typeOf(owner); {
		case v.kind == number && v.class.Numeric() && v.taint == 0:
			// A zero may take a limit away, and a count may switch a layer on.
			passed := v.link != nil || v.source != nil
			private := !token.IsExported(c.name) || t != nil && t.Module != s.Module
			return v.high <= 0 && passed || catalog.TunesRetries(c.name) && (passed || private)
		case v.lib != nil:
			return s.isSuspect(v) && !s.tells(origin)
		case s.isPart(v) && (token.IsExported(c.name) || s.Symbol(origin) != nil), s.operates(v):
			if !s.tells(origin) {
				return true
			}
		}
		return s.in(v, false, depth+1)
	})
}

// isSuspect reports whether a library's value retries, or is a client that may hang.
func (s *supply) isSuspect(v *value) bool {
	r := s.st.record(v)
	timeout := s.single(s.st, r.configKey(catalog.Timeout))
	hangs := timeout.isAbsent() || timeout.isNumber() && timeout.high <= 0
	switch {
	case v.class == ir.Request:
		return false
	case v.lib.Retry != nil && v.lib != catalog.GRPCLibrary:
		return true
	case v.lib == catalog.GRPCLibrary:
		return strings.Contains(s.single(s.st, r.configKey(catalog.Config)).text, "retryPolicy") ||
			slices.ContainsFunc(s.flatten(s.st, r.configKey(catalog.Interceptor)), s.mayRepeat)
	}
	retries := func(next *value) bool {
		return s.isPart(next) || next.kind == function || next.lib != nil && next.lib.Retry != nil
	}
	wraps := func(next *value) bool {
		return retries(next) || next.lib != nil && !s.st.record(next).configKey(catalog.Transport).isAbsent()
	}
	return hangs && !r.open || slices.ContainsFunc(r.configKey(catalog.Transport).members(), wraps)
}

// mayRepeat reports whether an interceptor may retry.
func (m *machine) mayRepeat(v *value) bool {
	return v.lib != nil && v.lib.Retry != nil || v.fn != nil && len(v.fn.Loops) > 0 || v.callee != nil && m.targetOf(v.callee).symbol.Reaches(ir.Repeats)
}

// operates reports whether v is a function that can fail at some work.
func (m *machine) operates(v *value) bool {
	_, results, _ := v.signature()
	return slices.Contains(results, ir.Error) && (v.fn != nil || m.targetOf(v.callee).symbol.Reaches(ir.Operates))
}

// tells reports whether the origin of a field shows all that there is to know of it.
func (s *supply) tells(origin string) bool {
	var whole func(v *value, depth int) bool
	whole = func(v *value, depth int) bool {
		if v.kind == unknown || v.kind == union || v.lib != nil && v.frozen != nil && v.frozen.open {
			return false
		}
		// What a part holds in turn is asked of its own fields.
		return v.lib == nil || v.frozen == nil || depth < deepestPart &&
			!slices.ContainsFunc(v.frozen.cells, func(c cell) bool { return c.v.taint != 0 || s.isPart(c.v) || !whole(c.v, depth+1) })
	}
	v := s.plain.origin(origin)
	return v != nil && whole(v, 0)
}

// suppliesCall reports whether a call is given more than the callee's own analysis assumes.
func (m *machine) suppliesCall(st *state, c *call, callee *ir.Symbol) bool {
	return slices.ContainsFunc(c.args, func(v *value) bool {
		one := m.single(st, v)
		figure := one.kind == number && one.class.Numeric() && one.taint == 0
		config := one.kind == object && one.class == ir.Struct && one.lib == nil && one.link != nil && !m.isPart(one)
		isPolicy := (figure || config) && c.operand(ir.Function) != nil // of a helper
		return m.isSupplied(st, v, false) || callee.Reaches(ir.Repeats) && (isPolicy || figure && one.high <= 0)
	})
}
