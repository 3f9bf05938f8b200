package flow

import (
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/ir"
)

// The config that the interpreter reads as fields.
const (
	bodyKey    = string(catalog.Body)
	contextKey = string(catalog.Context)
	headerKey  = string(catalog.Header)
	methodKey  = string(catalog.Method)
	statusKey  = string(catalog.StatusCode)
	urlKey     = string(catalog.URL)
)

func writes(method string) bool { return method == "POST" || method == "PATCH" }

// keys holds every header, and every field named like an idempotency key, that
// the path has set. Which request they went into is not followed: a key in the
// wrong one can only hide a report.
var keys = unknownValue(ir.Other, nameID("keys"), setting)

// streamField is set in keys when a header asks for a response that stays open.
const streamField = " stream"

func noteHeader(st *state, name string, v *value) {
	const most = 64
	if v.isText() && v.text == "" || v.taint&answer != 0 || len(st.record(keys).cells) > most {
		return
	}
	st.set(keys, cell{name: name, v: v})
	if catalog.OpensStream(name, v.text) {
		st.set(keys, cell{name: streamField, v: trueValue})
	}
}

// noteKey notes a field or an entry of a map, if it is named like a key.
func (m *machine) noteKey(st *state, name string, v *value) {
	isKey, ok := m.keyNames[name]
	if !ok {
		isKey = catalog.IsKey(name) || catalog.IsRequestID(name)
		m.keyNames[name] = isKey
	}
	if isKey {
		noteHeader(st, strings.TrimPrefix(name, "["), v)
	}
}

// noteKeyed notes a call that is given a struct with a key field, if a caller may have filled that.
func (m *machine) noteKeyed(st *state, c *call) {
	if slices.ContainsFunc(c.operands(), func(v *value) bool { return st.record(v).open && !v.class.Scalar() && v.kind != null }) {
		noteHeader(st, "request id", unknownValue(ir.String, c.id, setting))
	}
}

func headerField(name string) string { return "[" + strings.ToLower(name) }

func (m *machine) setHeader(st *state, header, name, v *value) {
	if name = m.single(st, name); name.isText() {
		noteHeader(st, name.text, v)
		for _, h := range m.possible(st, header) {
			if h.kind != null {
				st.set(h, cell{name: headerField(name.text), v: v})
			}
		}
	}
}

func (m *machine) header(st *state, c *call) *value {
	class, name := c.callee.Results[0], m.single(st, c.args[1])
	switch {
	case !name.isText():
		return m.guess(st, c)
	case catalog.IsRetryAfter(name.text):
		return m.retryAfter(st, class)
	}
	return m.load(st, c.args[0], &ir.Instr{Sym: headerField(name.text), Class: class, Exported: true})
}

func (m *machine) retryAfter(st *state, class ir.Class) *value {
	st.events |= AskedServer
	return unknownValue(class, nameID("Retry-After"), server)
}

// The fields of a reader.
const (
	spentField    = "spent"    // it was sent
	shieldedField = "shielded" // it is a file in a wrapper, so that sending does not close it
)

func (m *machine) shield(st *state, reader *value) {
	if reader = m.single(st, reader); reader.role == catalog.OpenFile {
		st.set(reader, cell{name: shieldedField, v: trueValue})
	}
}

func (m *machine) newReader(st *state, c *call, role catalog.Role) *value {
	reader := &value{kind: object, class: ir.Reader, id: c.id, at: c.place(), role: role}
	st.put(&record{owner: reader, open: true, touched: m.summarize(st, c.args)})
	if len(c.args) > 0 && m.single(st, c.args[0]).role == catalog.ReadAll {
		st.set(reader, cell{name: spentField, v: trueValue})
	}
	return reader
}

// readAll is io.ReadAll. What it gets from a body that is spent has its role, and makes a reader that is spent too.
func (m *machine) readAll(st *state, c *call) *value {
	m.noteDrained(st, c.args[0])
	results, body := m.guess(st, c), m.single(st, c.args[0])
	if m.injection == nil || !body.isReader() && !body.isGivenReader() {
		return results
	}
	if m.isDrained(st, body) {
		nothing := results.elems[0].copy()
		nothing.role = catalog.ReadAll
		return listValue(nothing, results.elems[1])
	}
	m.drain(st, body)
	return results
}

// drain reads a reader to its end. Unlike net/http, it leaves a file open.
func (m *machine) drain(st *state, reader *value) {
	m.shield(st, reader)
	st.set(reader, cell{name: spentField, v: trueValue})
}

// isDrained reports whether a reader has been read on every path.
func (m *machine) isDrained(st *state, reader *value) bool {
	return m.single(st, st.record(reader).get(spentField)) == trueValue
}

func (m *machine) noteDrained(st *state, reader *value) {
	if m.holdsBody(st, reader, 0) {
		st.events |= Drained
	}
}

// isGivenReader reports whether v is a reader that comes from a caller.
func (v *value) isGivenReader() bool { return v.class == ir.Reader && v.taint == setting }

// isReader reports whether v is a body that was seen to be made, and can be read only once.
func (v *value) isReader() bool {
	return v.kind == object && (v.class == ir.Reader || v.typ != nil && v.typ.Symbol() == "bytes.Buffer")
}

const mostWrappers = 2

// holdsBody reports whether v is the body of the response under injection, in at most so many wrappers.
func (m *machine) holdsBody(st *state, v *value, wrappers int) bool {
	return slices.ContainsFunc(m.possible(st, v), func(v *value) bool {
		return v.response || wrappers > 0 && v.kind == object &&
			slices.ContainsFunc(st.record(v).cells, func(c cell) bool { return m.holdsBody(st, c.v, wrappers-1) })
	})
}

// bodies returns the readers that a request may send.
func (m *machine) bodies(st *state, request *value) []*value {
	if request == nil {
		return nil
	}
	body := m.load(st, request, &ir.Instr{Sym: bodyKey, Class: ir.Reader, Exported: true})
	var readers []*value
	for _, c := range m.choices(st.cond, body) {
		if present := m.equal(st, c.value, nullValue).no; m.And(c.when, present) != never {
			readers = append(readers, c.value)
		}
	}
	return readers
}

func (m *machine) spend(st *state, request *value) {
	for _, body := range m.bodies(st, request) {
		if body.isReader() || body.isGivenReader() {
			st.set(body, cell{name: spentField, v: trueValue})
		} else if body.kind == unknown && body.class == ir.Reader {
			st.set(body, cell{name: spentField, v: unknownValue(ir.Bool, body.id, volatile)})
		}
	}
}

func (m *machine) rewind(st *state, body *value) {
	for _, body := range m.possible(st, body) {
		if st.record(body).index(spentField) >= 0 {
			st.set(body, cell{name: spentField, v: falseValue})
		}
	}
}

func (m *machine) rewindRequest(st *state, request *value) {
	for _, body := range m.bodies(st, request) {
		m.rewind(st, body)
	}
}

// isSpent reports whether the body of a request was sent before, on every path. One that an
// unseen call has made may be made anew each time, so it neither shows that nor disproves it.
func (m *machine) isSpent(st *state, request *value) (spent bool) {
	for _, body := range m.bodies(st, request) {
		switch mark := m.single(st, st.record(body).get(spentField)); {
		case mark == trueValue:
			spent = true
		case mark.kind != unknown || mark.taint != volatile:
			return false
		}
	}
	return spent
}

// methodOfRequest returns the constant method of a request, preferring one that writes, or nil.
func (m *machine) methodOfRequest(st *state, request *value) *value {
	if request == nil {
		return nil
	}
	methods := m.possible(st, m.load(st, request, &ir.Instr{Sym: methodKey, Class: ir.String, Exported: true}))
	if i := slices.IndexFunc(methods, func(v *value) bool { return v.isText() && writes(v.text) }); i >= 0 {
		return methods[i]
	}
	if len(methods) == 1 && methods[0].isText() {
		return methods[0]
	}
	return nil
}

// mayCarry reports whether an unknown method may be one that has a body.
func (m *machine) mayCarry(st *state, method *value) bool {
	when := st.cond
	for _, bodiless := range []string{"", "GET", "HEAD", "OPTIONS", "TRACE", "DELETE"} {
		when = m.And(when, m.equal(st, method, textValue(bodiless, StackPos{})).no)
	}
	return when != never
}

// urlText spells a URL, some of whose parts the code may have set.
func (m *machine) urlText(st *state, url *value) *value {
	r := st.record(url)
	if len(r.cells) == 0 && url.kind != object {
		return url
	}
	part := func(name string) *value {
		if v := m.single(st, r.get(name)); v.kind != unset {
			return v
		}
		return nullValue
	}
	host := part("Host")
	if host.kind == null {
		host = url
	}
	return concat(host, textValue("/", StackPos{}), part("Path"), textValue("?", StackPos{}), part("RawQuery"))
}

// joinPath spells a URL or a path whose last operand lists the segments.
func (m *machine) joinPath(st *state, operands []*value) *value {
	last := len(operands) - 1
	if segments := m.single(st, operands[last]); segments.kind == list {
		operands = slices.Concat(operands[:last], segments.elems)
	}
	var parts []*value
	for _, v := range operands {
		parts = append(parts, textValue("/", StackPos{}), m.urlText(st, m.single(st, v)))
	}
	return concat(parts[min(1, len(parts)):]...)
}

// lastSegment returns the end of the path of a URL, or "" if it is unknown.
func lastSegment(url string) string {
	path, _, _ := strings.Cut(url, "?")
	path = strings.TrimSuffix(path, "/")
	if segment := path[strings.LastIndexAny(path, "/:")+1:]; !strings.Contains(strings.TrimPrefix(segment, hole), hole) {
		return strings.TrimPrefix(segment, hole)
	}
	return ""
}
