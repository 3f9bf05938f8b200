package flow

import (
	"cmp"
	"go/token"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/ir"
)

// settings holds what a program that runs as it is wired takes its flags and variables to be.
type settings struct {
	values     map[string]string // that the user gives in place of defaults
	taken      map[string]bool   // the names of those that were read
	undated    map[id]bool       // the contexts that only add cancellation to Background
	signatures map[id]*ir.Signature

	namesUnwired bool // see [Program.ForMap]
}

// AsWired returns a program for the same package that follows constructors, and counts each setting at
// its default. values gives other values, by the name of a flag, an environment variable or a field.
func (p *Program) AsWired(values map[string]string) *Program {
	w := NewProgram(p.Package)
	w.plain = p
	w.settings = &settings{values: make(map[string]string), taken: make(map[string]bool), undated: make(map[id]bool), signatures: make(map[id]*ir.Signature)}
	for name, value := range values {
		w.settings.values[strings.TrimLeft(name, "-")] = value
	}
	return w
}

// Symbol returns the symbol of that name, or nil. Only a wired program has the code that only wiring needs.
func (p *Program) Symbol(name string) *ir.Symbol {
	s := p.Package.Symbol(name)
	if p.settings == nil && s != nil && (s.OnlyWired || s.Spare && !p.atHome) {
		return s.Summary()
	}
	return s
}

// AtHome returns a program that runs the code of other packages much as those packages do.
func (p *Program) AtHome() *Program {
	home := NewProgram(p.Package)
	home.atHome = true
	return home
}

// setting returns what a setting counts as: the user's value, or else fallback, which may be unknown.
func (p *Program) setting(source Source, fallback *value) *value {
	v := fallback
	name := source.Name
	if _, given := p.settings.values[name]; !given && (source.Kind == Field || source.Kind == Variable) {
		name = name[strings.LastIndex(name, ".")+1:]
	}
	if parsed := parse(p.settings.values[name], v.class); parsed != nil {
		v, source.Set = parsed, true
		p.settings.taken[name] = true
	} else if v.source != nil && v.source.Value != "" { // as when a variable gives a flag its default
		return v
	}
	return sourced(v, source)
}

// sourced returns v as the value of a setting.
func sourced(v *value, source Source) *value {
	switch source.Value = ""; {
	case v.taint != 0:
	case v.class == ir.Duration:
		source.Value = time.Duration(v.high).String()
	case v.class == ir.Bool:
		source.Value = strconv.FormatBool(v.high != 0)
	case v.kind == number:
		source.Value = strconv.FormatFloat(v.high, 'f', -1, 64)
	default:
		source.Value = v.text
	}
	v = v.copy()
	v.source = &source
	return v
}

// parse returns the value that a text spells, or nil.
func parse(text string, class ir.Class) *value {
	switch {
	case class == ir.String && text != "":
		return textValue(text, StackPos{})
	case class == ir.Bool:
		if b, err := strconv.ParseBool(text); err == nil {
			return boolValue(b)
		}
	case class == ir.Duration:
		if d, err := time.ParseDuration(text); err == nil {
			return numberValue(class, float64(d))
		}
	case class.Numeric():
		if n, err := strconv.ParseFloat(text, 64); err == nil {
			return numberValue(class, n)
		}
	}
	return nil
}

// readSetting runs a function that declares, reads or parses a setting. It returns nil for any other.
func (m *machine) readSetting(st *state, c *call) *value {
	role := catalog.SettingRoleOf(c.callee.Pkg, c.callee.Name)
	if role == catalog.NoSetting {
		return nil
	}
	args := slices.Clone(c.operands())
	for i, arg := range args {
		args[i] = m.single(st, arg)
	}
	switch role {
	case catalog.ParsesNumber, catalog.ParsesDuration:
		return m.parseSetting(c, args[0])
	case catalog.FirstNonZero:
		return m.firstNonZero(args[0])
	case catalog.BindsFlag:
		m.bind(st, args[0], m.declare(st, c, args[1:]))
		return nullValue
	case catalog.DeclaresFlag:
		pointer := &value{kind: object, id: c.id, at: c.place()}
		st.put(&record{owner: pointer, epoch: m.epoch(), cells: []cell{{name: ir.Deref, v: m.declare(st, c, args)}}})
		return pointer
	}
	if !args[0].isText() {
		return nil
	}
	source := Source{Kind: Field, Name: args[0].text, Step: c.step(), read: true}
	switch declared := st.record(globals).get(settingPrefix + source.Name); {
	case role == catalog.SetsDefault:
		st.set(globals, cell{name: settingPrefix + source.Name, v: m.setting(source, args[1])})
		return nullValue
	case role == catalog.ReadsEnv:
		source.Kind = Environment
	case m.single(st, declared).class == c.callee.Results[0]:
		return m.succeeded(c, declared)
	}
	v := m.setting(source, unknownValue(c.callee.Results[0], nameID(settingPrefix+source.Name), setting))
	if role == catalog.ReadsEnv && !v.source.Set && len(c.callee.Results) == 2 {
		return listValue(v, unknownValue(ir.Bool, v.id.with(0), setting))
	}
	return m.succeeded(c, v)
}

// settingPrefix begins the name under which a run keeps a flag or a default that it has declared.
const settingPrefix = "setting "

// succeeded returns the results of a call that yields v and reports no trouble.
func (m *machine) succeeded(c *call, v *value) *value {
	switch {
	case len(c.callee.Results) == 1:
		return v
	case c.callee.Fails():
		return listValue(v, nullValue)
	}
	return listValue(v, trueValue)
}

// declare returns the value of a flag, whose arguments begin with its name and end with its default and its usage.
func (m *machine) declare(st *state, c *call, args []*value) *value {
	name, fallback := args[0], args[len(args)-2]
	class := c.callee.Params[len(c.callee.Params)-2]
	// An empty default says nothing of what the program is run with.
	if !name.isText() || class == ir.String && fallback.text == "" {
		fallback = unknownValue(class, c.id, setting)
	}
	if !name.isText() {
		return fallback
	}
	v := m.setting(Source{Kind: Flag, Name: name.text, Step: c.step(), read: true}, fallback)
	st.set(globals, cell{name: settingPrefix + name.text, v: v})
	return v
}

// An address is the field or package variable that a pointer leads to.
type address struct {
	owner        *value
	name, origin string
}

// bind gives a value to what a pointer leads to.
func (m *machine) bind(st *state, pointer, v *value) {
	if a, ok := m.wiring.addresses[pointer.id]; ok {
		m.store(st, a.owner, cell{name: a.name, v: v}, a.origin)
	} else {
		m.store(st, pointer, cell{name: ir.Deref, v: v}, "")
	}
}

// noteValue notes what a wired run needs to know of the result of an instruction.
func (m *machine) noteValue(in *ir.Instr, v *value) {
	switch {
	case m.settings == nil:
	case in.Signature != nil:
		m.settings.signatures[v.id] = in.Signature
	case in.Op == ir.Unknown && in.Sym == "&":
		if m.wiring.addresses == nil {
			m.wiring.addresses = make(map[id]address)
		}
		m.wiring.addresses[v.id] = address{} // the store that follows tells of what
	}
}

// parseSetting is a function such as strconv.Atoi, if it is given a setting.
func (m *machine) parseSetting(c *call, text *value) *value {
	if text.source == nil {
		return nil
	}
	if v := parse(text.text, c.callee.Results[0]); v != nil && text.isText() {
		return listValue(sourced(v, *text.source), nullValue)
	}
	key := text.id.with(m.targetOf(c.callee).id)
	return listValue(sourced(unknownValue(c.callee.Results[0], key, setting), *text.source), unknownValue(ir.Error, key.with(0), setting))
}

// firstNonZero is cmp.Or, if its answer is plain.
func (m *machine) firstNonZero(all *value) *value {
	var absent *value
	for _, v := range all.elems {
		switch {
		case v.isUndefined():
			absent = v
		case v.isAbsent() || v.taint == 0 && v.kind != object && v.high == 0 && v.text == "":
		case v.taint != 0 && !v.isPresent(), v.kind == union:
			return nil
		case absent != nil:
			return m.setting(*absent.source, v)
		default:
			return v
		}
	}
	return nil
}

// isUndefined reports whether v is a setting that the program reads, and for which nothing has given a default yet.
func (v *value) isUndefined() bool {
	return v.source != nil && v.source.read && v.source.Value == "" && v.taint&^blurred == setting
}

// defaultOf returns the constant that a union holds in the absence of the setting that it holds otherwise, or nil.
func (m *machine) defaultOf(u *value) *value {
	if m.settings == nil || len(u.elems) != 2 {
		return nil
	}
	i := slices.IndexFunc(u.elems, (*value).isUndefined)
	if i < 0 {
		return nil
	}
	source, constant := *u.elems[i].source, u.elems[1-i]
	isText := constant.kind == text && constant.text != ""
	// A field that is set to zero is being switched off or corrected, which its absence would not need.
	isFigure := constant.kind == number && (constant.high > 0 || source.Kind == Environment)
	clamps := slices.ContainsFunc(m.Support(u.guards[1-i]), func(q predicate) bool { return q.order && q.span > 1 })
	if constant.taint != 0 || !isText && !isFigure || clamps {
		return nil
	}
	return sourced(constant, source)
}

// decodedField marks a struct whose exported fields an unseen call may have filled.
const decodedField = " decoded"

// decode accounts for a call that may fill a struct from a file or the environment. What was in it is the default.
func (m *machine) decode(st *state, c *call, v *value, depth int) {
	const deepest = 4
	r := st.record(v).copy()
	r.cells = slices.DeleteFunc(r.cells, func(c cell) bool {
		return token.IsExported(c.name) && c.v.source == nil && c.v.taint == 0 && (c.v.kind == null || c.v.kind == number && c.v.high == 0)
	})
	for i, field := range r.cells {
		switch inner := m.single(st, field.v); {
		case !token.IsExported(field.name):
		case inner.class.Scalar() && inner.taint == 0 && inner.source == nil:
			r.cells[i].v = m.setting(Source{Kind: Field, Name: fieldName(v, field.name), Step: c.step(), read: true}, inner)
		case inner.kind == object && inner.lib == nil && inner.class == ir.Struct && !m.isPart(inner) && depth < deepest:
			m.decode(st, c, inner, depth+1)
		}
	}
	r.set(cell{name: decodedField, v: trueValue})
	st.put(r)
}

// isDecoded reports whether a decoder may have set a field that the code has not.
func (r *record) isDecoded(in *ir.Instr) bool {
	behaves := in.Class == ir.Option || in.Class == ir.Abstract || in.Class == ir.Function || in.Class == ir.Closer
	return in.Exported && !behaves && r.index(decodedField) >= 0
}

// fieldName returns the name of a field as a user gives it: "Config.Retries".
func fieldName(owner *value, field string) string {
	if owner.typ == nil || owner.typ.Name == "" {
		return field
	}
	return owner.typ.Name + "." + field
}

// configField returns a field that the code does not set, as the setting that it is. v is zero or unknown.
func (m *machine) configField(r *record, in *ir.Instr, v *value) *value {
	if m.settings == nil || !in.Class.Scalar() || r.owner.lib != nil || in.Sym == ir.Deref || v.taint&^blurred > setting {
		return v
	}
	source := Source{Kind: Field, Name: fieldName(r.owner, in.Sym), read: r.isDecoded(in)}
	if in.Field != nil && in.Field.Written == ir.WhenRun {
		return v
	}
	if tag := in.Field; tag != nil && v.taint != 0 {
		if tag.Variable != "" {
			source.Kind, source.Name = Environment, tag.Variable
		}
		v = cmp.Or(parse(tag.Default, in.Class), v)
	}
	if !in.Class.Numeric() && v.taint == 0 && v.text == "" && v.high == 0 {
		return v // the zero value, which is no figure
	}
	return m.setting(source, v)
}

// variable returns what a package variable holds, as the setting that it is.
func (p *Program) variable(s *ir.Symbol, v *value) *value {
	source := Source{Kind: Variable, Name: path.Base(s.Name)}
	switch {
	case v.class.Numeric() && v.taint == 0 && v.source == nil:
		return p.setting(source, v)
	case v.frozen == nil || v.frozen.age != fixed:
		return v
	}
	v = v.copy()
	v.frozen = v.frozen.copy()
	v.frozen.owner = v
	for i, c := range v.frozen.cells {
		if c.v.class.Numeric() && c.v.taint == 0 && c.v.source == nil {
			v.frozen.cells[i].v = p.setting(Source{Kind: Variable, Name: source.Name + "." + c.name}, c.v)
		}
	}
	return v
}

// required turns a test round if only a default has decided it, and the program would then refuse to start.
func (p *pass) required(pc int, x, y *value, yes, no []*state) ([]*state, []*state) {
	source := cmp.Or(x.source, y.source)
	if source == nil || !source.read || source.Set || !p.exploring() || len(yes) > 0 == (len(no) > 0) {
		return yes, no
	}
	next := pc + 1
	if len(yes) > 0 {
		next = p.f.fn.Code[pc].Jumps[0]
	}
	if !p.refuses(p.f.fn.Code[next:]) {
		return yes, no
	}
	source.Value = ""
	return no, yes
}

// refuses reports whether some code does nothing but complain, and then exit or return the complaint.
func (m *machine) refuses(code []ir.Instr) bool {
	complains := false
	for _, in := range code {
		switch in.Op {
		case ir.Stop:
			return true
		case ir.Jump, ir.If, ir.Select:
			return complains && in.Op == ir.Jump
		case ir.Global:
			complains = complains || in.Class == ir.Error
		case ir.Call:
			switch role := m.targetOf(in.Callee).row.Role; {
			case role == catalog.Exit:
				return true
			case role == catalog.NewError, role == catalog.FormatError:
				complains = true
			case !in.Callee.Is(ir.Logs) && !slices.Contains(printers, in.Callee.Pkg):
				return false
			}
		}
	}
	return false
}

// abandons reports whether a jump leaves a constructor with an error. A program
// that has started did not take it, and what it returns would blur the rest.
func (p *pass) abandons(st *state, to int) bool {
	fn := p.f.fn
	if to != len(fn.Code)-1 || !p.wiring.builders[fn] || p.injection != nil || len(fn.Results) == 0 || p.within.repeats() {
		return false
	}
	last := fn.Results[len(fn.Results)-1]
	if last.Class != ir.Error || last.InHeap {
		return false
	}
	fine, _ := p.isNil(st.copy(), st.reg(last.Reg))
	return len(fine) == 0
}
