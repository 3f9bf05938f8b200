package why

import (
	"fmt"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rule"
)

// call describes an operation that no retry of the answer repeats.
func (q *inquiry) call(op model.Operation) {
	var facts []Fact
	if op.Protocol != catalog.Opaque {
		facts = append(facts, q.timeout("timeout", op), q.context("context", op))
	}
	for _, layer := range q.Model.RetriesUnder(op.At) {
		facts = append(facts, q.layer("layer", layer, ""))
	}
	verb := " is "
	if op.Innermost() != op.At || !op.Direct && !op.Unfollowed {
		verb = " leads to "
	}
	q.add(op.At, q.CallName(op.Call, op.At)+verb+kind(op), facts...)
	q.answer.Spans = append(q.answer.Spans, q.span(rule.Head(op.At)))
	q.silent("missingtimeout", limited(op, q.Model.Judges(op.Call), false))
}

// kind says what an operation is, as in "an HTTP POST".
func kind(op model.Operation) string {
	switch {
	case op.Protocol == catalog.Opaque:
		return "a call through an interface or a func value, whose target is unknown here"
	case op.Unfollowed:
		return "a call that reaches the network, in a way that is unknown since its code is not followed"
	case op.Protocol == catalog.HTTP && op.Method == "":
		return "an HTTP request whose method is unknown"
	case op.Protocol == catalog.HTTP && op.Endpoint != "":
		return "an HTTP " + op.Method + " to /" + op.Endpoint
	case op.Protocol == catalog.HTTP:
		return "an HTTP " + op.Method
	case op.Protocol == catalog.GRPC:
		return "a gRPC call"
	case op.Protocol == catalog.SQL:
		return "a database call"
	case op.Protocol == catalog.Connect:
		return "the opening of a connection or stream"
	}
	return "a call that reaches the network"
}

func (q *inquiry) timeout(label string, op model.Operation) Fact {
	var text string
	switch {
	case op.ClientLimit > 0 && op.Timeout == model.Yes:
		text = op.ClientLimit.String()
	case op.Timeout == model.Yes:
		text = "yes, of unknown length"
	case op.Timeout == model.No:
		text = "none"
	default:
		return q.fact(label, "unknown: the code in sight does not show how the client is set up", op.Client)
	}
	switch {
	case op.TimeoutSource.Text != "":
		text += ", from the " + op.TimeoutSource.Text
	case op.ClientMaker != "":
		text += ", from the client made in " + q.Local(op.ClientMaker)
	case op.ClientLimit > 0:
		text += ", from the client's own settings"
	case op.Library != nil && op.Library.OwnTimeout && op.Timeout == model.Yes:
		text += ", as " + op.Library.Name + " has by default"
	}
	return q.fact(label, text, op.Client)
}

var contexts = map[model.ContextKind]string{
	model.UnknownContext: "unknown: the code in sight does not show whether it has a deadline",
	model.NoContext:      "none",
	model.Background:     "a background one, with no deadline",
	model.Handler:        "that of the request being served, which has no deadline",
	model.Inherited:      "a caller's, so its deadline is unknown",
	model.Cancellable:    "one that the code can cancel",
	model.Deadline:       "one with a deadline",
}

func (q *inquiry) context(label string, op model.Operation) Fact {
	text := contexts[op.Context]
	if op.Context == model.Deadline && op.Deadline > 0 {
		text += fmt.Sprint(" of ", op.Deadline)
	}
	return q.fact(label, text, op.ContextExpr)
}
