package flow

import (
	"go/token"

	"github.com/retryvet/retryvet/internal/ir"
	"github.com/retryvet/retryvet/internal/outcome"
)

// A verdict holds the conditions under which a test succeeds and fails.
type verdict struct {
	yes, no cond
	names   bool // its success singles out a failure
}

func certainly(b bool) verdict {
	if b {
		return verdict{yes: always}
	}
	return verdict{no: always}
}

// ask returns the verdict on a test that cannot be decided.
func (m *machine) ask(st *state, key id, q predicate) verdict {
	// A loop that is not under injection ends when it must: its own tests decide nothing.
	changes := q.taint&volatile != 0 || q.taint&answer != 0 && st.outcomes.Meets(outcome.Success)
	if q.taint&counter == 0 && (m.loops > 0 && q.taint&passes != 0 || m.widened && changes) {
		return verdict{yes: always, no: always}
	}
	if m.immaterial(st, q) {
		return verdict{yes: always, no: always}
	}
	if m.injection != nil && q.taint&changing != 0 {
		key = key.with(id(m.injection.round)).with(id(st.sends))
	}
	q.sends, q.round = st.sends, m.roundNumber()
	yes := m.Holds(key, q, m.depth)
	return verdict{yes: yes, no: m.Not(yes)}
}

// immaterial reports whether a predicate is not worth a place in the conditions.
func (m *machine) immaterial(st *state, q predicate) bool {
	if m.injection == nil {
		return m.Work > 4*detailWork || m.Work > detailWork && m.depth > 0
	}
	return m.preparing(st, m.depth) && q.taint&(answer|counter|method|clock|cancel) == 0
}

// preparing reports whether an injection is far from its cycle, in the code that leads to an attempt.
func (m *machine) preparing(st *state, depth int) bool {
	return m.injection != nil && (st.sends == 0 || st.round != m.injection.round) &&
		(depth > m.injection.cycle.At.Depth()+1 || m.injection.cycle.skipSetup && depth > m.injection.cycle.At.Depth())
}

// fork divides a state, which it uses up. Either side may be empty.
func (m *machine) fork(st *state, v verdict) (yes, no []*state) {
	yesCond, noCond := m.And(st.cond, v.yes), m.And(st.cond, v.no)
	if noCond != never && yesCond != never {
		no = []*state{st.under(noCond)}
		m.steps += len(st.regs) / 16 // in a huge function, the copy is most of the work
	} else if noCond != never {
		st.cond = noCond
		return nil, []*state{st}
	}
	if yesCond != never {
		st.cond, st.named = yesCond, st.named || v.names
		yes = []*state{st}
	}
	return yes, no
}

// forkOutcomes divides a state by whether its outcome is in a set.
func forkOutcomes(st *state, set outcome.Set) (yes, no []*state) {
	st.events |= Noticed
	in, out := st.outcomes.Intersect(set), st.outcomes.Without(set)
	switch {
	case in.Empty():
		return nil, []*state{st}
	case !out.Empty():
		no = []*state{st.copy()}
		no[0].outcomes = out
	}
	st.outcomes = in
	return []*state{st}, no
}

// test divides a state by a comparison.
func (m *machine) test(st *state, tok token.Token, x, y *value) (yes, no []*state) {
	switch tok {
	case token.NEQ:
		no, yes = m.test(st, token.EQL, x, y)
		return yes, no
	case token.GEQ:
		no, yes = m.test(st, token.LSS, x, y)
		return yes, no
	case token.GTR:
		return m.test(st, token.LSS, y, x)
	case token.LEQ:
		return m.test(st, token.GEQ, y, x)
	}
	if x.kind != union && y.kind != union {
		return m.compare(st, tok, x, y)
	}
	for _, a := range m.choices(st.cond, x) {
		for _, b := range m.choices(a.when, y) {
			one := st.under(b.when)
			one.settle(x, a.value)
			ayes, noes := m.compare(one, tok, a.value, b.value)
			for _, st := range ayes {
				yes = m.add(yes, st, nil)
			}
			for _, st := range noes {
				no = m.add(no, st, nil)
			}
		}
	}
	return yes, no
}

func (m *machine) isTrue(st *state, v *value) (yes, no []*state) {
	return m.test(st, token.EQL, v, trueValue)
}

func (m *machine) isNil(st *state, v *value) (yes, no []*state) {
	return m.test(st, token.EQL, v, nullValue)
}

// compare tests whether x is equal to y, or less.
func (m *machine) compare(st *state, tok token.Token, x, y *value) (yes, no []*state) {
	m.consult(x, y)
	if (x.taint|y.taint)&answer != 0 {
		st.events |= Noticed
	}
	if x.kind == status && y.isNumber() || y.kind == status && x.isNumber() {
		return compareStatus(st, tok, x, y)
	}
	if tok == token.EQL {
		return m.fork(st, m.equal(st, x, y))
	}
	return m.fork(st, m.less(st, x, y))
}

func compareStatus(st *state, tok token.Token, x, y *value) (yes, no []*state) {
	at := func(v *value, n int) float64 {
		if v.kind == status {
			return v.ofStatus(n)
		}
		return v.high
	}
	set := st.outcomes.Filter(func(n int) bool { return at(x, n) < at(y, n) })
	if tok == token.EQL {
		set = st.outcomes.Filter(func(n int) bool { return at(x, n) == at(y, n) })
	}
	yes, no = forkOutcomes(st, set)
	if len(yes) > 0 && tok == token.EQL && set == outcome.Of(int(x.high+y.high)) {
		yes[0].named = true
	}
	return yes, no
}

func (m *machine) equal(st *state, x, y *value) verdict {
	if x.taint == 0 && y.taint != 0 || y.kind == failure || x.kind == null {
		x, y = y, x
	}
	made := func(v *value) bool { return v.kind == object || v.kind == wrapper || v.kind == sentinel }
	switch {
	case x.isNumber() && y.isNumber():
		return certainly(x.high == y.high)
	case x.isText() && y.isText():
		return certainly(x.text == y.text)
	case y.isText() && y.text == "" && x.isPresent():
		return certainly(false)
	case y.kind == null && x.kind == list:
		return certainly(true)
	case x.kind == failure && y.kind == sentinel:
		return m.failureIs(st, x, y)
	case x.kind == failure && y.kind == text && y.taint == 0: // an error that is a constant, such as redis.Nil
		return m.variety(st, &ir.Type{Name: y.text})
	case made(x) && made(y), x.kind == failure && made(y):
		return certainly(x.id == y.id)
	case y.isNumber() && y.high <= 0 && x.isLength():
		return certainly(false)
	case y.class == ir.Bool && y.isNumber():
		v := m.ask(st, x.id, predicate{taint: x.taint, span: x.high})
		if y.high == 0 {
			v.yes, v.no = v.no, v.yes
		}
		return v
	}
	key := x.id.with(y.id)
	if y.isText() && y.text == "" {
		key = x.id.with(nullValue.id)
	}
	if x.class == ir.Request { // to ask whether there is one is no check of its method
		return m.ask(st, key, predicate{taint: x.taint &^ method})
	}
	counts := x.class == ir.Int || y.class == ir.Int
	return m.ask(st, key, predicate{taint: x.taint | y.taint, order: counts, span: y.high, fixed: y.isNumber()})
}

// isLength reports whether v is a duration that someone chose, and so is more than zero.
func (v *value) isLength() bool {
	return v.class == ir.Duration && v.taint != 0 && v.taint&^(setting|random|counter|public|blurred) == 0
}

func (m *machine) less(st *state, x, y *value) verdict {
	// An attempt that fails takes next to no time.
	brief := func(v *value) bool {
		return m.injection != nil && v.class == ir.Duration && v.taint == clock && v.born == m.injection.round && v.high == 0
	}
	wrapped := func(v *value) bool { return v.taint&overflow != 0 }
	switch {
	case x.isNumber() && y.isNumber():
		return certainly(x.high < y.high)
	case wrapped(x) != wrapped(y):
		return certainly(wrapped(x))
	case x.isNumber() && x.high <= 0 && y.isLength(), brief(x) && y.taint&clock == 0:
		return certainly(true)
	case y.isNumber() && y.high <= 0 && x.isLength(), brief(y) && x.taint&clock == 0:
		return certainly(false)
	}
	if restrains(x, y) || restrains(y, x) {
		st.events |= Restrained
	}
	d := x.taint | y.taint
	if d&counter != 0 && d&clock == 0 && max(x.class, y.class) >= ir.Float {
		st.events |= Clamped
	}
	q := predicate{taint: d, order: true, span: max(x.high, y.high), fixed: x.isNumber() || y.isNumber()}
	return m.ask(st, x.id.with(y.id).with(id(token.LSS)), q)
}

// truth turns the two sides of a test into results.
func truth(yes, no []*state) []result {
	var results []result
	for _, st := range yes {
		results = append(results, result{st, trueValue})
	}
	for _, st := range no {
		results = append(results, result{st, falseValue})
	}
	return results
}
