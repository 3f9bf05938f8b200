package flow

import (
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/ir"
	"github.com/retryvet/retryvet/internal/outcome"
)

// helperRepeats divides an ending by whether a retry function goes round again.
func (m *machine) helperRepeats(e ending, c *call, u *Use) (again, final []ending) {
	with := func(states []*state) (endings []ending) {
		for _, st := range states {
			endings = append(endings, ending{st, e.first, e.err})
		}
		return endings
	}
	fine, failed := m.isNil(e.st, e.err)
	if u.Retry.Trigger == catalog.NotDone {
		for _, st := range fine {
			done, notDone := m.isTrue(st, e.first)
			again, failed = append(again, with(notDone)...), append(failed, done...)
		}
		return again, with(failed)
	}
	final = with(fine)
	usual := outcome.Failure.Union(outcome.Success)
	if u.Policy.KeepsRepeats {
		usual = u.Policy.Repeats
	}
	for _, st := range failed {
		var stop, goOn []*state
		switch {
		case u.Retry.Trigger == catalog.MarkedError:
			goOn, stop = m.marked(st, e.err, catalog.Retryable, u.Library)
		case u.Retry.PredicateRules && u.Policy.Attempts.On() && !u.record.configKey(catalog.Predicate).isAbsent():
			goOn = []*state{st}
		default:
			stop, goOn = m.marked(st, e.err, catalog.Permanent, u.Library)
		}
		final = append(final, with(stop)...)
		for _, e := range with(goOn) {
			yes, no := m.chosen(e, c, u, usual)
			again, final = append(again, with(yes)...), append(final, with(no)...)
		}
	}
	return again, final
}

// marked divides a state by whether an error carries a library's sign.
func (m *machine) marked(st *state, err *value, role catalog.Role, lib *catalog.Library) (yes, no []*state) {
	hits, misses := m.search(st, err, 0, func(st *state, err *value) (yes, no []*state) {
		if err.kind == unknown {
			return m.fork(st, m.ask(st, err.id.with(id(role)), predicate{taint: err.taint}))
		}
		if err.typ != nil { // the mark's own type, written as a literal
			return m.fork(st, certainly(catalog.Find(err.typ.Pkg) == lib && lib.Rows[err.typ.Name].Role == role))
		}
		return m.fork(st, certainly(err.role == role && catalog.Find(err.text) == lib))
	})
	return statesOf(hits), misses
}

// clientRepeats divides an ending by whether a client goes round again.
func (m *machine) clientRepeats(e ending, c *call, u *Use) (again, final []ending) {
	yes, no := m.chosen(e, c, u, u.Policy.Repeats)
	for _, st := range yes {
		again = append(again, ending{st, e.first, e.err})
	}
	for _, st := range no {
		final = append(final, ending{st, e.first, e.err})
	}
	return again, final
}

// chosen divides an ending by what the Predicate, Veto and Codes config say. Without
// them, the library repeats the usual outcomes.
func (m *machine) chosen(e ending, c *call, u *Use, usual outcome.Set) (yes, no []*state) {
	st, r := e.st, u.record
	retryIfs, vetoes, codes := m.flatten(st, r.configKey(catalog.Predicate)), m.flatten(st, r.configKey(catalog.Veto)), r.configKey(catalog.Codes)
	retryIfs = slices.DeleteFunc(retryIfs, func(v *value) bool { return v.lib != nil }) // the library's default
	if len(retryIfs) == 0 {
		retryIfs = nil
	}
	if r.open && len(u.Retry.PredicateArgs) > 0 && retryIfs == nil {
		retryIfs = []*value{unknownValue(ir.Function, c.id, setting)}
	}
	if codes.kind == list || codes.kind == unknown {
		usual = outcome.Set{}
		for _, code := range m.flatten(st, codes) {
			if usual = usual.Union(outcome.Of(int(code.high))); !code.isNumber() {
				retryIfs = append(retryIfs, code)
			}
		}
	} else if retryIfs != nil && !u.Policy.KeepsRepeats {
		usual = outcome.Set{}
	}
	yes, no = forkOutcomes(st, usual)
	if codes.kind == list {
		for _, st := range yes {
			st.named = true
		}
	}
	for _, retryIf := range retryIfs {
		ayes, noes := m.asks(no, e, c, u, retryIf)
		yes, no = append(yes, ayes...), noes
	}
	for _, veto := range vetoes {
		ayes, noes := m.asks(yes, e, c, u, veto)
		yes, no = noes, append(no, ayes...)
	}
	return yes, no
}

// asks divides states by the answer of a user's retryIf.
func (m *machine) asks(states []*state, e ending, c *call, u *Use, retryIf *value) (yes, no []*state) {
	for _, st := range states {
		var ayes, noes []*state
		if params, results, ok := retryIf.signature(); ok {
			ayes, noes = m.whether(m.invoke(st, c, retryIf, results, m.operands(e, c, u, u.Retry.PredicateArgs, params)...), len(results))
		} else if st.outcomes.Meets(outcome.Success) {
			noes = []*state{st}
		} else {
			ayes, noes = m.fork(st, m.ask(st, retryIf.id, predicate{taint: answer}))
		}
		yes, no = append(yes, ayes...), append(no, noes...)
	}
	return yes, no
}

// attemptField counts the attempts of a library, so that it can be widened like any counter.
const attemptField = "attempt"

// operands returns what a library passes to a function of the user's.
func (m *machine) operands(e ending, c *call, u *Use, wanted []catalog.Operand, params []ir.Class) []*value {
	figure := func(s catalog.Setting, salt id) *value {
		if s.State == catalog.Constant {
			return numberValue(ir.Duration, s.Number)
		}
		return unknownValue(ir.Duration, c.id.with(salt), setting)
	}
	values := make([]*value, len(params))
	for i, class := range params {
		values[i] = unknownValue(class, c.id.with(id(i)), setting)
		if i >= len(wanted) {
			continue
		}
		switch wanted[i] {
		case catalog.AttemptOperand:
			if values[i] = e.st.record(globals).get(attemptField); values[i].kind == unset {
				values[i] = zero(ir.Int)
			}
		case catalog.ErrorOperand:
			values[i] = e.err
		case catalog.ResponseOperand:
			values[i] = e.first
		case catalog.BaseOperand:
			values[i] = figure(u.Policy.Base, id(i))
		case catalog.CeilingOperand:
			values[i] = figure(u.Policy.Ceiling, id(i))
		}
	}
	return values
}
