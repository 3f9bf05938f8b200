package library

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/reason"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// An addition is a setting that the author's code has no place for yet.
type addition struct {
	catalog.Term
	args []string
}

// argument is the style of an addition that is passed to the retry as it is.
const argument catalog.Style = 0

// set gives a key a value: in the place of the author's, or else by the library's term for it.
func (e editor) set(key catalog.ConfigKey, value string) {
	term, ok := e.term(key)
	switch x := e.value(key); {
	case x != nil:
		e.replace(x, value)
	case !ok:
		e.refuse(reason.NoOption, "%s has no setting for it here", e.use.Name)
	case e.isWritten(key) && (term.Style == catalog.Setter || term.Style == catalog.Field && !e.isCopied()):
		e.refuseShared() // what the author writes comes later, and would win
	default:
		e.add(term.Style, term.Name, value)
	}
}

func (e editor) add(style catalog.Style, name string, args ...string) {
	*e.added = append(*e.added, addition{catalog.Term{Style: style, Name: name}, args})
}

// canSet reports whether the author or the library has a place for a key.
func (e editor) canSet(key catalog.ConfigKey) bool {
	_, ok := e.term(key)
	return ok || e.value(key) != nil
}

func (e editor) term(key catalog.ConfigKey) (catalog.Term, bool) {
	owner := ""
	if x := cmp.Or(e.made, e.policy()); x != nil && typeName(e.Info.TypeOf(x)) != nil {
		owner = typeName(e.Info.TypeOf(x)).Name()
	}
	return e.use.Term(key, owner)
}

// option returns the expression that sets a key, if the fix may change it.
func (e editor) option(key catalog.ConfigKey) ast.Expr {
	if x := e.use.Options[key]; e.owns(x) {
		return x
	}
	return nil
}

// value is option for a number. A key that a constructor presets has none.
func (e editor) value(key catalog.ConfigKey) ast.Expr {
	if x := e.option(key); x != nil {
		if _, number := e.Info.TypeOf(x).Underlying().(*types.Basic); number {
			return x
		}
	}
	return nil
}

// isWritten reports whether the author sets a key apart from the constructor.
func (e editor) isWritten(key catalog.ConfigKey) bool {
	x := e.use.Options[key]
	return x != nil && !slices.Contains(slices.Collect(maps.Values(e.use.Makers)), x)
}

// isCopied reports whether the policy is a struct that others use too, so that the fix changes a copy.
func (e editor) isCopied() bool {
	if e.policy() == nil || e.owns(e.made) {
		return false
	}
	_, byValue := e.Info.TypeOf(e.policy()).Underlying().(*types.Struct)
	return byValue
}

// flush writes the additions, those of each style together.
func (e editor) flush() {
	var before, after string
	var arguments, options, setters []string
	var fields []addition
	for _, a := range *e.added {
		switch a.Style {
		case argument:
			arguments = append(arguments, a.Name)
		case catalog.WrapsFirst:
			before, after = e.ref(a.Name)+"("+before, after+", "+source.Compact(a.args[0])+")"
		case catalog.WrapsLast:
			before, after = e.ref(a.Name)+"("+source.Compact(strings.Join(append(a.args, ""), ", "))+before, after+")"
		case catalog.Option:
			options = append(options, source.Compact(e.fn(a.Name, a.args...)))
		case catalog.Setter:
			setters = append(setters, method(a.Name, a.args...))
		case catalog.Field:
			fields = append(fields, a)
		}
	}
	if before != "" {
		e.wrapPolicy(before, after)
	}
	if arguments != nil {
		e.Extend(e.call.Args, e.call.Rparen, arguments...)
	}
	if options != nil {
		e.addOptions(e.optionsCall(), options...)
	}
	if setters != nil {
		e.addSetters(setters)
	}
	if fields != nil {
		e.addFields(fields)
	}
	for _, n := range []ast.Node{e.node, e.made} {
		if n != nil && e.Holds(n) && e.Func(n) != nil {
			e.DropUnused(e.Func(n))
		}
	}
}

// wrapPolicy wraps the policy at the call, since wrappers keep counts that no two retries may share.
func (e editor) wrapPolicy(before, after string) {
	policy := e.policy()
	if call, ok := policy.(*ast.CallExpr); ok && e.is(call, "WithContext") {
		policy = call.Args[0] // only the outermost wrapper lends its context to the waits
	}
	if policy == nil {
		e.refuseShared()
		return
	}
	e.Wrap(policy, before, after)
}

// optionsCall returns the call that takes the library's options: the retry or request itself, or else its constructor.
func (e editor) optionsCall() *ast.CallExpr {
	made, _ := e.made.(*ast.CallExpr)
	for _, call := range []*ast.CallExpr{e.call, made} {
		if call != nil && (call == e.call || e.owns(call)) && e.symbol(call) != "" && e.signature(call).Variadic() {
			return call
		}
	}
	return nil
}

func (e editor) addOptions(call *ast.CallExpr, options ...string) {
	switch {
	case call == nil:
		e.refuseShared()
	case call.Ellipsis.IsValid():
		e.Wrap(call.Args[len(call.Args)-1], "append(", ", "+strings.Join(options, ", ")+")")
	default:
		e.Extend(call.Args, call.Rparen, options...)
	}
}

// addSetters calls methods where the count is set, or else where the builder is made.
func (e editor) addSetters(calls []string) {
	builder := e.made
	if count := e.value(catalog.Retries); count != nil && e.is(e.Parent(count), "SetRetryCount") {
		builder = e.Parent(count).(ast.Expr)
	}
	if !e.owns(e.made) && builder == e.made {
		e.refuseShared()
		return
	}
	if e.is(builder, "NewWithDefaults") { // failsafe's short form of a builder
		e.Replace(source.CalleeName(builder.(*ast.CallExpr)), "NewBuilder")
		e.chain(builder, append(calls, "Build()")...)
		return
	}
	for next := e.MethodCall(builder); next != nil && types.Identical(e.Info.TypeOf(next), e.Info.TypeOf(builder)); next = e.MethodCall(builder) {
		builder = next
	}
	e.chain(builder, calls...)
}

// addFields sets fields in the literal, or after the statement that names what a constructor made, or in a copy.
func (e editor) addFields(fields []addition) {
	spell := func(before, between string) (list []string) {
		for _, f := range fields {
			list = append(list, before+f.Name+between+f.args[0])
		}
		return list
	}
	if e.isCopied() {
		name := e.name("backoff")
		e.lead(e.policy(), append([]string{name + " := " + e.Block(e.policy())}, spell(name+".", " = ")...)...)
		e.Replace(e.policy(), name)
	} else if !e.owns(e.made) {
		e.refuseShared()
	} else if lit := source.Literal(e.made); lit != nil {
		e.AddFields(lit, spell("", ": ")...)
	} else if holder, stmt := e.holder(e.made); holder != "" {
		e.After(stmt, strings.Join(spell(holder+".", " = "), "\n"))
	} else {
		e.Abandon()
	}
}

// policy returns the argument of the retry that is its policy, or nil.
func (e editor) policy() ast.Expr {
	if e.is(e.call, "Constant", "Exponential", "Fibonacci") {
		return e.call.Args[1] // go-retry's short forms, which a fix spells out
	}
	return e.policyIn(e.call)
}

func (e editor) policyIn(call *ast.CallExpr) ast.Expr {
	if call == nil {
		return nil
	}
	for _, arg := range slices.Backward(call.Args) {
		t := e.Info.TypeOf(arg)
		if name := typeName(t); source.Member(t, "NextBackOff") != nil || catalogued(name) && name.Name() == "Backoff" {
			return arg
		} else if e.is(arg, "WithBackOff") {
			return arg.(*ast.CallExpr).Args[0]
		}
	}
	return nil
}

// core returns the policy beneath the wrappers that are written at the call.
func (e editor) core() ast.Expr {
	core := e.policy()
	for {
		call, ok := core.(*ast.CallExpr)
		if !ok || e.symbol(call) == "" || e.policyIn(call) == nil {
			return core
		}
		core = e.policyIn(call)
	}
}

// rebuild puts a new policy in the place of the author's. One that
// grows has state, so each run of the retry must make its own.
func (e editor) rebuild(spell func(editor) string) {
	core := e.core()
	inPlace := e.madeEachTime() && e.takesAnyPolicy(e.made)
	switch {
	case inPlace && !source.Within(e.made, e.node):
		e.replace(e.made, spell(e.in(e.made)))
	case core == nil && e.member("WithBackOff") != nil:
		e.add(catalog.Option, "WithBackOff", e.declare(spell(e), nil))
	case core == nil || !inPlace && e.hasLimitsElsewhere():
		e.refuseShared()
	default:
		e.replace(core, e.declare(spell(e), core))
	}
}

// takesAnyPolicy reports whether a policy of another type would compile in the place of x.
func (e editor) takesAnyPolicy(x ast.Expr) bool {
	switch parent := e.Parent(x).(type) {
	case *ast.CallExpr:
		i, params := slices.Index(parent.Args, x), e.signature(parent).Params()
		return i >= 0 && i < params.Len() && types.IsInterface(params.At(i).Type())
	case *ast.ReturnStmt:
		return types.IsInterface(e.Func(x).Signature.Results().At(slices.Index(parent.Results, x)).Type())
	case *ast.AssignStmt:
		v := e.Var(parent.Lhs[0])
		if v == nil || len(parent.Lhs) > 1 || parent.Rhs[0] != x || x != e.made {
			return false
		}
		fixesType := func(use *ast.Ident) bool { return !e.takesAnyPolicy(use) }
		return types.IsInterface(v.Type()) || parent.Tok == token.DEFINE && !slices.ContainsFunc(e.Uses(e.Syntax, v), fixesType)
	}
	return false
}

// hasLimitsElsewhere reports whether the policy brings limits that a new one at the call would lose.
func (e editor) hasLimitsElsewhere() bool {
	policy := e.use.Policy
	limits := map[catalog.ConfigKey]bool{
		catalog.Retries: policy.Attempts.On(), catalog.Budget: policy.Budget.On(), catalog.Context: e.site.Bound.Cancellable,
	}
	for key, limited := range limits {
		x := e.use.Options[key]
		inCore := x != nil && (!source.Within(x, e.call) || source.Within(x, e.core()))
		if limited && (inCore || e.made == nil) {
			return true
		}
	}
	return false
}

// declare gives a new policy a name just before the retry, and returns it. If the old one is a
// variable that nothing else uses, that moves there. Where no statement can stand, declare returns the policy itself.
func (e editor) declare(policy string, old ast.Expr) string {
	base, stmt := e.use.Options[catalog.Base], e.Step(e.node)
	if stmt == nil || base != nil && source.Within(base, e.node) && !e.Movable(base, stmt.Pos()) {
		return policy
	}
	name, comment := e.name("policy"), ""
	if decl := e.soleDeclaration(old); decl != nil {
		whole := e.Whole(decl)
		for _, c := range e.Comments(whole) {
			comment += c.Text + "\n"
		}
		start := e.LineEnd(e.LineStart(e.LineStart(whole.Pos()) - 1))
		if e.Func(decl) == nil && start == e.LineStart(start) { // the blank line above goes too
			start = e.LineEnd(e.LineStart(start - 1))
		}
		name = e.Text(old)
		e.Replace(source.Span(start, whole.End()), "")
	}
	e.lead(e.node, comment+name+" := "+policy)
	return name
}

// soleDeclaration returns the declaration that sets the variable x, and no other, to the policy, if x is its only use.
func (e editor) soleDeclaration(x ast.Expr) ast.Node {
	v := e.Var(x)
	if v == nil || !e.owns(e.made) || len(e.Uses(e.Syntax, v)) != 1 || e.ValueOf(e.Parent(e.made), v) != e.made || len(e.Assigned(e.Parent(e.made))) != 1 {
		return nil
	}
	if decl, ok := e.Parent(e.Parent(e.made)).(*ast.GenDecl); ok && !decl.Lparen.IsValid() {
		return decl
	} else if stmt := e.Stmt(e.made); stmt == e.Parent(e.made) {
		return stmt
	}
	return nil
}
