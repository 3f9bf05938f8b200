package why

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/reason"
	"github.com/retryvet/retryvet/internal/rule"
)

// because completes a verdict. The code gives people something stable to search for.
func because(verdict string, r *reason.Reason) string {
	return fmt.Sprintf("%s, because %s (%s)", verdict, r.Text, r.Code)
}

// retry describes a site.
func (q *inquiry) retry(s *model.Site) {
	bound, delay, source := s.Figures()
	facts := []Fact{q.attempts(s, bound, source), q.waits(s, delay)}
	if why := s.UnknownWait(delay); why != nil {
		facts = append(facts, q.fact("", because("that is unknown", why), nil))
	} else {
		for _, clause := range pauses(s) {
			facts = append(facts, q.fact("", clause, nil))
		}
	}
	for _, a := range telling(s) {
		facts = append(facts, q.attempt(s, a)...)
	}
	q.add(s.Node, q.verdict(s), facts...)
	q.answer.Spans = append(q.answer.Spans, q.span(q.extent(s.Node)))
	for _, a := range s.Attempts {
		if call := a.Innermost(); call != nil {
			q.answer.Spans = append(q.answer.Spans, q.span(rule.Head(call)))
		}
	}
	q.explainSilence(s)
}

// telling returns the attempts that are worth a reader's time. Beside one
// that is seen to send, a call that cannot be seen into is a detail.
func telling(s *model.Site) []*model.Attempt {
	seen := slices.DeleteFunc(slices.Clone(s.Attempts), func(a *model.Attempt) bool { return unseen(s.OperationOf(a)) })
	if len(seen) == 0 {
		return s.Attempts
	}
	return seen
}

func unseen(op model.Operation) bool { return op.Protocol == catalog.Opaque || op.Unfollowed }

var pauseWords = []string{
	model.PossiblePause:  "no wait is seen, but a call or a channel on the way round may take time",
	model.PartialPause:   "only some ways round wait",
	model.ServerPause:    "the wait comes from the response",
	model.ForeignPause:   "the wait comes from the clock, or from code that is not in sight",
	model.RepairingPause: "it needs no wait, since it renews something first",
}

// pauses says what keeps the waits from being known.
func pauses(s *model.Site) (clauses []string) {
	byPause := s.Pauses()
	for pause, words := range pauseWords {
		if failures := byPause[model.Pause(pause)]; words != "" && !failures.Empty() {
			clauses = append(clauses, "after "+rule.Failures(failures)+", "+words)
		}
	}
	return clauses
}

func (q *inquiry) verdict(s *model.Site) string {
	var form string
	switch s.Form {
	case model.Loop:
		form = "a loop"
	case model.Goto:
		form = "goto"
	case model.Recursion:
		form = "recursion"
	case model.Requeue:
		form = "handing a failed item back through " + s.Requeue.Via
	case model.Library:
		form = s.Name
	default:
		form = q.Retry(s).Repeater()
	}
	switch {
	case s.Worker:
		return "this is no retry, but a long-lived loop that goes round after a failure"
	case s.Supervisor:
		return "this reconnects for the life of the process, by " + form
	case s.Readiness():
		return "this is a retry, by " + form + ", that waits for something to start"
	}
	return "this is a retry, by " + form
}

func (q *inquiry) attempts(s *model.Site, b model.Bound, source model.Source) Fact {
	var text string
	var at ast.Node
	switch {
	case b.Attempts > 0:
		origin, node := q.origin(s, b.Attempts, source)
		text, at = fmt.Sprint("at most ", b.Attempts, ", from ", origin), node
	case b.Many:
		text = "limited by a constant that is too large to count"
	case b.Limit == model.Capped:
		text = "limited by a number that is unknown here, from " + cmp.Or(source.Text, "a variable or parameter")
	case b.Limit == model.Budgeted:
		text = "not counted"
	case b.Limit == model.UnknownLimit:
		if text = "unknown"; s.UnknownBound() != nil {
			text = because(text, s.UnknownBound())
		}
	case !b.Skips.Empty():
		text = "counted, but not on every way round after " + rule.Failures(b.Skips)
	case b.Limit == model.CancelOnly:
		text = "no limit, until a context or a stop channel ends it"
	default:
		text = "no limit"
	}
	if b.Total > 0 {
		text += fmt.Sprint("; ", b.Total, " in all")
	} else if b.Budget {
		text += "; a deadline covers them all"
	}
	return q.fact("attempts", text, at)
}

// origin says where a constant cap comes from.
func (q *inquiry) origin(s *model.Site, attempts int, source model.Source) (string, ast.Node) {
	if source.Text != "" {
		return "the " + strings.TrimPrefix(source.Text, "the "), nil
	}
	if s.Library != nil {
		if option := cmp.Or(s.Library.Options[catalog.Attempts], s.Library.Options[catalog.Retries]); option != nil {
			return types.ExprString(option), option
		}
	}
	// The count was found by running the code. Only a figure that has no rival is sure to be its cause.
	figures := slices.DeleteFunc(slices.Concat(limits(s.Node), limits(s.Written)), func(e ast.Expr) bool {
		value := q.TypesInfo.Types[e].Value
		if value == nil || value.Kind() != constant.Int {
			return true
		}
		n, _ := constant.Int64Val(value)
		return n != int64(attempts) && n != int64(attempts-1) // it may count the retries
	})
	if len(figures) == 0 || slices.ContainsFunc(figures, func(e ast.Expr) bool { return types.ExprString(e) != types.ExprString(figures[0]) }) {
		return "constants in " + q.Retry(s).Repeater(), nil
	}
	return "the constant " + types.ExprString(figures[0]), figures[0]
}

// limits returns the expressions of some code that may limit a count. The code may be nil.
func limits(code ast.Node) (found []ast.Expr) {
	switch code := code.(type) {
	case nil:
		return nil
	case *ast.CallExpr:
		return code.Args
	}
	for n := range ast.Preorder(code) {
		switch n := n.(type) {
		case *ast.RangeStmt:
			found = append(found, n.X)
		case *ast.BinaryExpr:
			_, counter := n.X.(*ast.Ident)
			if counter && n.Op.Precedence() == token.LSS.Precedence() {
				found = append(found, n.Y)
			}
		}
	}
	return found
}

func (q *inquiry) waits(s *model.Site, d model.Delay) Fact {
	var known, unknown []string
	say := func(a model.Answer, yes, no, open string) {
		switch a {
		case model.Yes:
			known = append(known, yes)
		case model.No:
			known = append(known, no)
		default:
			unknown = append(unknown, open)
		}
	}
	var at ast.Node
	if len(d.Waits) > 0 {
		at = d.Waits[0]
	} else if s.Library != nil {
		at = cmp.Or(s.Library.Options[catalog.DelayFunc], s.Library.Options[catalog.Base])
	}
	if d.First > 0 {
		known = append(known, fmt.Sprint("at most ", d.First, " at first"))
	} else {
		unknown = append(unknown, "how long")
	}
	say(d.Grows, "growing", "not growing", "whether they grow")
	if d.Grows == model.Yes {
		say(d.Ceiling, "with a ceiling", "with no ceiling", "whether they have a ceiling")
	}
	say(d.Jitter, "with jitter", "with no jitter", "whether they have jitter")

	var clauses []string
	if !d.Immediate.Empty() {
		clauses = append(clauses, "none after "+rule.Failures(d.Immediate))
	}
	if len(known) > 0 {
		clauses = append(clauses, strings.Join(known, ", "))
	}
	if neverWaits := !d.Immediate.Empty() && len(known) == 0; len(unknown) > 0 && !neverWaits {
		clauses = append(clauses, "unknown: "+strings.Join(unknown, ", "))
	}
	if at == nil && s.Library != nil && d.First > 0 {
		clauses = append(clauses, "from "+s.Library.Name)
	}
	return q.fact("waits", strings.Join(clauses, "; "), at)
}

func (q *inquiry) attempt(s *model.Site, a *model.Attempt) []Fact {
	op := s.OperationOf(a)
	facts := []Fact{q.fact("repeats", q.Retry(s).Call(a)+", "+kind(op), callNode(a.Innermost()))}
	if !a.Repeats.Empty() {
		facts = append(facts, q.fact("  after", rule.Failures(a.Repeats), nil))
	}
	if why := a.UnknownFailures(); why != nil {
		what := "how it can fail"
		if open := a.MayRepeat.Without(a.Repeats); a.Protocol != catalog.Opaque {
			what = "whether it does after " + rule.Failures(open)
		}
		facts = append(facts, q.fact("  unknown", because(what, why), nil))
	}
	if a.Protocol != catalog.Opaque {
		facts = append(facts, q.timeout("  timeout", op), q.context("  context", op))
	}
	for _, key := range a.Keys {
		if catalog.IsKey(key.Name) && key.Fresh {
			facts = append(facts, q.fact("  key", key.Name+", new for each attempt", key.Value))
		} else if catalog.IsKey(key.Name) {
			facts = append(facts, q.fact("  key", key.Name+", one for all attempts", key.Value))
		}
	}
	for _, layer := range a.Inner {
		facts = append(facts, q.layer("  layer", layer, ""))
	}
	return facts
}

// layer describes a retry beneath something. The source of its count may be "".
func (q *inquiry) layer(label string, l model.Layer, source string) Fact {
	text := q.Local(l.Name) + " makes an unknown number of attempts"
	if l.Attempts > 0 {
		text = fmt.Sprint(q.Local(l.Name), " makes up to ", l.Attempts, " attempts")
	}
	if source != "" {
		text += ", from the " + source
	}
	return q.fact(label, text, l.Node)
}

var wiredKinds = []model.WiredKind{model.Layered, model.NoTimeout, model.Unkeyed, model.RepeatsPermanent, model.Unbounded, model.Undelayed}

// wired describes an argument that completes a call or a retry in other functions.
func (q *inquiry) wired(w *model.Wired) {
	var facts []Fact
	for _, l := range w.Layers {
		f := q.layer("layer", l.Layer, l.Default)
		f.At = q.Fset.Position(l.Pos)
		facts = append(facts, f)
	}
	if w.Default != "" {
		facts = append(facts, q.fact("going by", "the "+w.Default, w.Figure))
	}
	q.add(w.At, "this wires "+w.Sender.Name+", which calls "+q.Local(w.Call.Name), facts...)
	q.answer.Spans = append(q.answer.Spans, q.span(w.At))
}

// callNode keeps a nil call nil.
func callNode(call *ast.CallExpr) ast.Node {
	if call == nil {
		return nil
	}
	return call
}
