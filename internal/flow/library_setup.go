package flow

import (
	"go/ast"
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/ir"
)

// A configured is a client whose config the explored function turns, as it last left them.
type configured struct {
	v  *value
	st *state
	at StackPos
}

// sends reports whether v is a client, not just an option for one.
func (v *value) sends() bool { return v.lib != nil && v.lib.Protocol == catalog.HTTP }

// keep puts a library's record in the heap, after code at a place has changed it.
func (m *machine) keep(st *state, r *record, at StackPos) {
	st.put(r)
	v := r.owner
	if m.injection != nil || m.watcher != nil || m.widened || v.lib == nil || v.lib.Retry == nil || v.lib.Protocol == catalog.Opaque {
		return
	}
	if i := slices.IndexFunc(m.configured, func(c configured) bool { return c.v.id == v.id }); i >= 0 {
		m.configured[i].st = st.copy()
	} else if at.Own() {
		m.configured = append(m.configured, configured{v, st.copy(), at})
	}
}

// sendThroughConfigured imagines a call through each client that the explored
// function sets up, so that it can be judged even if it is only handed on.
func (m *machine) sendThroughConfigured() {
	var judged []ast.Node
	for _, client := range slices.Clone(m.configured) {
		r, lib := client.st.record(client.v), client.v.lib
		// A request has its client's settings, which are not judged again.
		known := len(judged)
		for _, c := range r.cells {
			if c.at.Own() && setsSchedule(catalog.ConfigKey(c.name)) && !slices.Contains(judged[:known], c.at.Node) {
				judged = append(judged, c.at.Node)
			}
		}
		if len(judged) == known {
			continue
		}
		callee := &ir.Callee{Text: lib.Name, Results: []ir.Class{ir.Other, ir.Error}}
		if lib.Protocol == catalog.HTTP {
			callee.Results[0] = ir.Response
		}
		c := &call{f: client.at.frame, in: &ir.Instr{}, id: client.v.id.with(0), callee: callee}
		s := &sending{call: c, protocol: lib.Protocol, lib: lib, client: client.v, request: unknownValue(ir.Other, c.id, volatile), synthetic: true}
		m.through(client.st, s, lib, r)
	}
}

// setsSchedule reports whether a config key bears on when or what a library repeats.
func setsSchedule(k catalog.ConfigKey) bool {
	return !slices.Contains([]catalog.ConfigKey{
		catalog.Request, catalog.Method, catalog.URL, catalog.BaseURL, catalog.Body, catalog.Header, catalog.HeaderName,
		catalog.Context, catalog.Timeout, catalog.Transport, catalog.Operation, catalog.Notify,
	}, k) && k[0] != '.'
}
