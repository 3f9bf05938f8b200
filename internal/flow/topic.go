package flow

import (
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/ir"
)

// A Subscription is a call that takes the messages of a queue.
type Subscription struct {
	// Topics are the queue's name, and the keys that it was seen to be bound to.
	Topics []catalog.Topic
	// Handler is the function that it passes each to, if there is one.
	Handler *ir.Func

	at     StackPos
	scope  *Scope
	routes int // that were met before it
}

// topics are what a trace has seen of queues.
type topics struct {
	declared map[StackPos]string        // the name of what each call returned
	bound    map[string][]catalog.Topic // by queue
}

// traceQueue notes a call that declares, binds or subscribes to a queue.
func (m *machine) traceQueue(st *state, c *call) {
	t, row := m.tracer, catalog.QueueCallOf(c.callee.Pkg, c.callee.Name)
	switch row.Use {
	case catalog.Declares:
		t.declared[c.place()] = m.topicOf(st, c, row).Name
	case catalog.Binds:
		names := m.textOperands(st, c)
		t.bound[names[0]] = append(t.bound[names[0]], catalog.Topic{Exchange: names[2], Name: names[1]})
	case catalog.Subscribes:
		topic := m.topicOf(st, c, row)
		s := Subscription{Topics: append([]catalog.Topic{topic}, t.bound[topic.Name]...), at: c.place(), scope: t.scope, routes: len(t.Routes)}
		if fn := c.operand(ir.Function); fn != nil {
			if fn = m.single(st, fn); fn.callee != nil {
				s.Handler = m.targetOf(fn.callee).symbol.Func()
			} else {
				s.Handler = fn.fn
			}
		}
		t.Subscriptions = append(t.Subscriptions, s)
	}
}

// published returns the topic that a call sends a message to, or nil if it sends none.
func (m *machine) published(st *state, c *call) *catalog.Topic {
	if row := catalog.QueueCallOf(c.callee.Pkg, c.callee.Name); row.Use == catalog.Publishes {
		return new(m.topicOf(st, c, row))
	}
	return nil
}

// topicOf returns the topic that a call names, with no name if the code does not show it.
func (m *machine) topicOf(st *state, c *call, row catalog.QueueCall) catalog.Topic {
	switch names := m.textOperands(st, c); {
	case row.Exchange:
		return catalog.Topic{Exchange: names[0], Name: names[1]}
	case row.Field == "" && len(names) > 0:
		return catalog.Topic{Name: names[0]}
	}
	for _, v := range m.flatten(st, listValue(c.args...)) {
		if field := st.record(v).get(row.Field); field.kind != unset {
			v = field
		}
		if name := m.queueName(st, v); name != "" {
			return catalog.Topic{Name: name}
		}
	}
	return catalog.Topic{}
}

func (m *machine) textOperands(st *state, c *call) (names []string) {
	for i, class := range c.callee.Params {
		if class == ir.String && i < len(c.args) {
			names = append(names, m.queueName(st, c.args[i]))
		}
	}
	return names
}

// queueName returns a constant text, also one behind a pointer, or the name of the queue that v was declared as.
func (m *machine) queueName(st *state, v *value) string {
	v = m.single(st, m.nonNull(st, v))
	if pointee := st.record(v).get(ir.Deref); pointee.kind != unset {
		v = m.single(st, pointee)
	}
	if v.kind == text && !strings.Contains(v.text, hole) {
		return v.text
	}
	return m.tracer.declared[v.at]
}

// consumed returns the topics whose messages a loop around route number i works through.
func (t *tracer) consumed(i int) []catalog.Topic {
	for _, s := range slices.Backward(t.Subscriptions) {
		if s.Handler == nil && s.routes <= i && slices.ContainsFunc(t.Routes[i].Scopes, s.feeds) {
			return s.Topics
		}
	}
	return nil
}

// feeds reports whether a scope is the loop that takes the subscription's messages.
func (s Subscription) feeds(scope *Scope) bool {
	if !scope.Serves() {
		return false
	}
	if slices.Contains(s.scope.chain(), scope) {
		return true // it asks for more in each round
	}
	entry := scope.Cycle.entry[0]
	if scope.Loop.Over != 0 && entry.reg(scope.Loop.Over).class == ir.Timer {
		return false
	}
	return scope.Cycle.At.frame.home() == s.at.frame.home() ||
		slices.ContainsFunc(entry.regs, func(v *value) bool { return v != nil && v.class == ir.Channel && v.at == s.at })
}
