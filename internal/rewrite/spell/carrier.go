package spell

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/paths"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// A carrier is a type of error that tells of a response. Its strings, where not empty, name fields.
type carrier struct {
	typ      string
	status   string // an expression in which $ is the error
	response string
	nullable bool // the response may be nil
	header   string
	wait     string
}

func (c carrier) answers(q Question) bool {
	if q == IsPermanent {
		return c.status != "" || c.response != ""
	}
	return c.response != "" || c.header != "" || c.wait != ""
}

// carrier finds or makes a type of error that answers a question about the errors from origins.
func (s Speller) carrier(q Question, origins []ast.Expr, a *model.Attempt, at source.Scope) (carrier, bool) {
	if slices.Contains(origins, nil) {
		return s.foreign(q, a, at)
	}
	t := s.Info.TypeOf(origins[0])
	if slices.ContainsFunc(origins, func(e ast.Expr) bool { return !types.Identical(s.Info.TypeOf(e), t) }) {
		return s.wrap(origins)
	}
	c := s.describe(t)
	if !c.answers(q) && !s.extend(&c, t, origins) {
		return s.wrap(origins)
	}
	c.typ = at.Type(t)
	return c, true
}

// describe returns what the fields of an error tell, without its type.
func (s Speller) describe(t types.Type) carrier {
	find := func(typ string, named func(string) bool) string {
		return field(t, s.Pass.Pkg, func(f *types.Var) bool { return source.Is(f.Type(), typ) && named(strings.ToLower(f.Name())) })
	}
	anyName := func(string) bool { return true }
	c := carrier{
		response: find("*net/http.Response", anyName),
		nullable: true,
		header:   find("net/http.Header", anyName),
		wait:     find("time.Duration", catalog.IsRetryAfter),
	}
	status := find("int", func(name string) bool { return strings.Contains(name, "status") })
	if status == "" && c.response == "" {
		status = find("int", func(name string) bool { return strings.HasSuffix(name, "code") })
	}
	if status != "" {
		c.status = "$." + status
	}
	return c
}

// field returns the name of the first field of t, or of what t points to, that matches and that pkg can use.
func field(t types.Type, pkg *types.Package, match func(*types.Var) bool) string {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		t = pointer.Elem()
	}
	if fields, ok := t.Underlying().(*types.Struct); ok {
		for f := range fields.Fields() {
			if (f.Exported() || f.Pkg() == pkg) && match(f) {
				return f.Name()
			}
		}
	}
	return ""
}

// foreign looks for the one type of error, in the package that is called, that has a status.
func (s Speller) foreign(q Question, a *model.Attempt, at source.Scope) (carrier, bool) {
	if a.Innermost() == nil {
		return carrier{}, false
	}
	callee := typeutil.Callee(s.Info, a.Innermost())
	if callee == nil || callee.Pkg() == nil {
		return carrier{}, false
	}
	var found []types.Type
	for _, name := range callee.Pkg().Scope().Names() {
		obj, ok := callee.Pkg().Scope().Lookup(name).(*types.TypeName)
		if !ok || obj.IsAlias() || !obj.Exported() && obj.Pkg() != s.Pass.Pkg {
			continue
		}
		t := obj.Type()
		if !paths.IsError(t) {
			t = types.NewPointer(t)
		}
		if paths.IsError(t) && s.describe(t).answers(IsPermanent) {
			found = append(found, t)
		}
	}
	if len(found) != 1 || !s.describe(found[0]).answers(q) {
		return carrier{}, false
	}
	c := s.describe(found[0])
	c.typ = at.Type(found[0])
	return c, true
}

// extend gives the response to a type of this package whose literals are the origins.
func (s Speller) extend(c *carrier, t types.Type, origins []ast.Expr) bool {
	pointer, _ := t.(*types.Pointer)
	if pointer == nil { // values may be compared
		return false
	}
	var fields *ast.StructType
	for _, file := range s.Pass.Files {
		for spec := range source.All[*ast.TypeSpec](file) {
			if _, ok := s.in(spec); ok && s.Info.Defs[spec.Name].Type() == pointer.Elem() {
				fields, _ = spec.Type.(*ast.StructType)
			}
		}
	}
	const name = "resp"
	if taken, _, _ := types.LookupFieldOrMethod(t, true, s.Pass.Pkg, name); taken != nil || fields == nil {
		return false
	}
	literal := func(e ast.Expr) *ast.CompositeLit {
		if address, ok := e.(*ast.UnaryExpr); ok && s.response(e) != nil {
			lit, _ := address.X.(*ast.CompositeLit)
			return lit
		}
		return nil
	}
	if slices.ContainsFunc(origins, func(e ast.Expr) bool { return literal(e) == nil || len(literal(e).Elts) == 0 }) {
		return false
	}
	for e, tv := range s.Info.Types {
		lit, ok := e.(*ast.CompositeLit)
		if ok && tv.Type == pointer.Elem() && isPositional(lit) && !slices.ContainsFunc(origins, func(e ast.Expr) bool { return literal(e) == lit }) {
			return false
		}
	}
	s, _ = s.in(fields)
	s.AddField(fields, name+" *"+s.At(fields.Pos()).Ref("net/http.Response"))
	for _, e := range origins {
		s, _ := s.in(e)
		element := s.response(e).Name()
		if !isPositional(literal(e)) {
			element = name + ": " + element
		}
		s.AddElement(literal(e), element)
	}
	c.response = name
	return true
}

// isPositional reports whether a literal lists fields by position.
func isPositional(lit *ast.CompositeLit) bool {
	if len(lit.Elts) == 0 {
		return false
	}
	_, keyed := lit.Elts[0].(*ast.KeyValueExpr)
	return !keyed
}

// response returns the variable that holds the response where e stands, or nil if there is none that the fix can use.
func (s Speller) response(e ast.Expr) *types.Var {
	s, ok := s.in(e)
	if !ok {
		return nil
	}
	return s.Local(e.Pos(), func(v *types.Var) bool { return source.Is(v.Type(), "*net/http.Response") })
}

// wrap puts each of the origins, with its response, into a statusError.
func (s Speller) wrap(origins []ast.Expr) (carrier, bool) {
	if slices.ContainsFunc(origins, func(e ast.Expr) bool { return s.response(e) == nil || !s.wrappable(e) }) {
		return carrier{}, false
	}
	name := s.declare(statusError)
	c := carrier{typ: "*" + name, response: "resp"}
	for _, e := range origins {
		s, _ := s.in(e)
		s.Insert(e.Pos(), "&"+name+"{")
		s.Insert(e.End(), ", "+s.response(e).Name()+"}")
		c.nullable = c.nullable || !s.inspects(e, s.response(e))
	}
	return c, true
}

// inspects reports whether e is reached only after a use of resp that would panic on nil.
func (s Speller) inspects(e ast.Expr, resp *types.Var) bool {
	block := s.Func(e).Body
	return resp.Kind() == types.ParamVar || slices.ContainsFunc(s.Uses(block, resp), func(id *ast.Ident) bool {
		_, selects := s.Parent(id).(*ast.SelectorExpr)
		stmt := s.Stmt(id)
		if test, ok := stmt.(*ast.IfStmt); ok {
			binary, _ := test.Cond.(*ast.BinaryExpr)
			selects = selects && (binary == nil || binary.Op != token.LOR)
		}
		return selects && id.Pos() < e.End() && source.Within(e, s.Parent(stmt))
	})
}

// wrappable reports whether no caller can tell e from an error that wraps it, short of its type.
func (s Speller) wrappable(e ast.Expr) bool {
	s, ok := s.in(e)
	if !ok {
		return false
	}
	switch parent := s.Parent(e).(type) {
	case *ast.ReturnStmt:
		if i := s.Func(e).ErrorResult(); i < 0 || parent.Results[i] != e {
			return false
		}
	case *ast.AssignStmt:
		if parent.Tok != token.ASSIGN || !source.Is(s.Info.TypeOf(parent.Lhs[slices.Index(parent.Rhs, e)]), "error") {
			return false
		}
	default:
		return false
	}
	if s.MakesError(e) {
		return true
	}
	if ast.IsExported(s.Func(e).Name) { // its callers may compare or assert
		return false
	}
	for other := range s.Info.Types {
		switch other := other.(type) {
		case *ast.TypeAssertExpr:
			unknown := types.IsInterface(s.Info.TypeOf(e)) && !s.IsSentinel(e) && paths.IsError(s.Info.TypeOf(other.X))
			if unknown || other.Type != nil && types.Identical(s.Info.TypeOf(other.Type), s.Info.TypeOf(e)) {
				return false
			}
		case *ast.BinaryExpr:
			if s.IsSentinel(e) && types.ExprString(other.Y) == types.ExprString(e) {
				return false
			}
		}
	}
	return !s.switchesOnErrors()
}

func (s Speller) switchesOnErrors() bool {
	for n := range s.Info.Scopes {
		if clause, ok := n.(*ast.CaseClause); ok && slices.ContainsFunc(clause.List, func(e ast.Expr) bool { return paths.IsError(s.Info.TypeOf(e)) }) {
			return true
		}
	}
	return false
}

var verb = regexp.MustCompile(`%[^a-zA-Z%]*[a-zA-Z%]`)

// rewrap makes a call of fmt.Errorf wrap the error that it quotes, unless it
// has a response to keep instead. It reports whether it did.
func (s Speller) rewrap(e ast.Expr) bool {
	call, _ := e.(*ast.CallExpr)
	if call == nil || s.Callee(call) != "fmt.Errorf" || s.response(call) != nil {
		return false
	}
	s, editable := s.in(call)
	format, ok := call.Args[0].(*ast.BasicLit)
	if !ok || !editable {
		return false
	}
	verbs := slices.DeleteFunc(verb.FindAllStringIndex(format.Value, -1), func(at []int) bool { return format.Value[at[1]-1] == '%' })
	i := slices.IndexFunc(call.Args[1:], func(arg ast.Expr) bool { return paths.IsError(s.Info.TypeOf(arg)) })
	if i < 0 || len(verbs) != len(call.Args)-1 || !slices.Contains([]string{"%v", "%s"}, format.Value[verbs[i][0]:verbs[i][1]]) {
		return false
	}
	s.Replace(source.Span(format.Pos()+token.Pos(verbs[i][0]), format.Pos()+token.Pos(verbs[i][1])), "%w")
	return true
}
