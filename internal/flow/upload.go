package flow

import (
	"strings"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/ir"
)

// upload returns the reader that an operation with no request of its own reads to its end, or nil.
func (m *machine) upload(st *state, s *sending) *value {
	if s.request != nil || !catalog.Uploads(s.name()) {
		return nil
	}
	for _, v := range s.operands() {
		switch v = m.single(st, v); {
		case s.callee.Is(ir.Drains) && v.isGivenReader():
			return v
		case s.callee.Is(ir.Drains) && v.isReader() && s.protocol == catalog.Opaque: // an SDK may read a file by offset
			return v
		case v.kind == object && catalog.SendsBodyField(s.callee.Method()):
			for _, field := range st.record(v).cells {
				body := m.single(st, field.v)
				if strings.TrimPrefix(field.name, ".") == "Body" && (body.isReader() || body.isGivenReader()) {
					return body
				}
			}
		}
	}
	return nil
}

// spendUpload marks the reader of such an operation.
func (m *machine) spendUpload(st *state, s *sending) {
	if body := m.upload(st, s); body != nil {
		m.drain(st, body)
	}
}

// resendsUpload reports whether such an operation is given a reader that an earlier attempt has read, on every path.
func (m *machine) resendsUpload(st *state, s *sending) bool {
	body := m.upload(st, s)
	rewinds := m.injection.cycle.Form == Client // as an SDK does between its own attempts
	return body != nil && !rewinds && m.isDrained(st, body)
}
