package library

import (
	"cmp"
	"go/ast"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/reason"
	"github.com/retryvet/retryvet/internal/rewrite/change"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// The fixes here are for calls through a client that has terms of its own.
// For any other client they return neither a fix nor a reason.

func isResty(lib *catalog.Library) bool { return lib == catalog.RestyV2 || lib == catalog.RestyV3 }

// Timeout limits the whole of each attempt of a call.
func (f Fixer) Timeout(c *model.Call) (*change.Fix, *reason.Reason) {
	lib := c.Library
	if c.Client != nil && catalogued(typeName(f.Pass.TypesInfo.TypeOf(c.Client))) { // it may be dressed as an *http.Client
		lib = catalog.Find(typeName(f.Pass.TypesInfo.TypeOf(c.Client)).Pkg().Path())
	}
	fix := new(change.Timeout)
	switch use := (&model.LibraryUse{Library: lib}); {
	case isResty(lib):
		return f.write(fix, use, c.At, func(e editor) { e.limitResty(c) })
	case lib == catalog.RetryableHTTP:
		return f.write(fix, use, c.At, func(e editor) { e.limitRetryable(c) })
	case lib == catalog.Redis:
		return f.write(fix, use, c.At, func(e editor) { e.limitRedis(c) })
	case lib == catalog.FastHTTP:
		return f.write(fix, use, c.At, func(e editor) { e.limitFastHTTP(c) })
	}
	return nil, nil
}

// ownsClient reports whether the client of a call is made in this file, and
// serves no call that a timeout would cut short: a stream, or one with a deadline of its own.
func (e editor) ownsClient(c *model.Call, makers ...string) bool {
	return c.Client != nil && e.Holds(c.Client) && e.is(c.Client, makers...) && !slices.ContainsFunc(e.Model.Calls(), func(other *model.Call) bool {
		return other.Client == c.Client && (other.Streaming || other.Context == model.Deadline && other.Innermost() != c.Innermost())
	})
}

// mentions reports whether the package calls one of a library's methods.
func (e editor) mentions(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return e.Occurrences(name) > 0 })
}

func (e editor) limitResty(c *model.Call) {
	timeout := e.Duration(e.Settings.Policy.AttemptTimeout)
	transfers := e.mentions("SetOutput", "SetOutputFileName", "SetResponseSaveFileName", "SetDoNotParseResponse", "SetResponseDoNotParse", "SetFile", "SetFiles", "SetFileReader")
	// v3 ignores SetTimeout if the caller's context has a deadline.
	yields := e.use.Library == catalog.RestyV3 && c.Context != model.NoContext && c.Context != model.Background
	switch {
	case (yields || transfers) && e.member("TransportSettings") != nil && e.ownsClient(c, "New") && !e.mentions("SetTransport"):
		e := e.in(c.Client)
		e.replace(c.Client, e.fn("NewWithTransportSettings", "&"+e.ref("TransportSettings")+"{ResponseHeaderTimeout: "+timeout+"}"))
	case yields:
		e.refuse(reason.NoOption, "resty ignores SetTimeout under a deadline; set ResponseHeaderTimeout on its transport")
	case transfers:
		e.refuse(reason.SideEffect, "SetTimeout would cut off a transfer; set ResponseHeaderTimeout on resty's transport")
	case e.ownsClient(c, "New", "NewWithClient"):
		e.in(c.Client).chain(c.Client, method("SetTimeout", timeout))
	case !c.Direct || c.Innermost() != e.call:
		e.refuseShared()
	case e.use.Library == catalog.RestyV3:
		e.chain(receiver(e.call), method("SetTimeout", timeout))
	case c.Context == model.NoContext && !e.repeats(e.call, e.Func(e.call).Body): // v2 has read the body when it returns
		ctx, cancel := e.name("ctx"), e.name("cancel")
		e.lead(e.call, ctx+", "+cancel+" := "+method(e.Ref("context.WithTimeout"), e.Call("context.Background"), timeout), "defer "+cancel+"()")
		e.chain(receiver(e.call), method("SetContext", ctx))
	default:
		e.refuseShared()
	}
}

// limitRetryable sets the timeout of the inner client, which covers one attempt.
func (e editor) limitRetryable(c *model.Call) {
	timeout := e.Duration(e.Settings.Policy.AttemptTimeout)
	if c.Direct && c.Innermost() == e.call && e.usesDefaultClient() {
		name := e.name("client")
		e.lead(e.call, name+" := "+e.fn("NewClient"), name+".HTTPClient.Timeout = "+timeout)
		e.Replace(receiver(e.call), name)
		return
	}
	if !e.ownsClient(c, "NewClient", "Client") {
		e.refuseShared()
		return
	}
	holder, stmt := e.holder(c.Client)
	switch inner := e.fieldValue(c.Client, "HTTPClient"); {
	case source.Literal(inner) != nil:
		e.AddFields(source.Literal(inner), "Timeout: "+timeout)
	case inner != nil:
		e.refuseShared()
	case source.Literal(c.Client) != nil:
		e.AddFields(source.Literal(c.Client), "HTTPClient: &"+e.Ref("net/http.Client")+"{Timeout: "+timeout+"}")
	case holder != "":
		e.Trail(stmt, holder+".HTTPClient.Timeout = "+timeout)
	default:
		e.Wrap(c.Client, "func() *"+e.ref("Client")+" {\n\tclient := ", "\n\tclient.HTTPClient.Timeout = "+timeout+"\n\treturn client\n}()")
	}
}

// usesDefaultClient reports whether the call is of a function such as retryablehttp.Get.
func (e editor) usesDefaultClient() bool {
	selector, ok := e.call.Fun.(*ast.SelectorExpr)
	return ok && e.Info.Selections[selector] == nil
}

// limitRedis replaces a negative ReadTimeout. Commands that block do not heed it.
func (e editor) limitRedis(c *model.Call) {
	if c.Client == nil || !e.Holds(c.Client) || e.fieldValue(c.Client, "ReadTimeout") == nil {
		e.refuseShared()
		return
	}
	e.replace(e.fieldValue(c.Client, "ReadTimeout"), e.Duration(e.Settings.Policy.AttemptTimeout))
}

// limitFastHTTP calls the form that takes a timeout, which covers the client's own repeats.
func (e editor) limitFastHTTP(c *model.Call) {
	if c.Innermost() != e.call || !e.is(e.call, "Do", "Get") || e.mentions("StreamResponseBody", "SetBodyStream") {
		e.refuse(reason.NoOption, "this call has no form with a timeout that spares a transfer; set the client's ReadTimeout")
		return
	}
	e.Insert(source.CalleeName(e.call).End(), "Timeout")
	e.Extend(e.call.Args, e.call.Rparen, source.Compact(e.Duration(e.Settings.Policy.TotalBudget)))
}

// fieldValue returns what the declaration that makes a client puts in a field of that name, or nil.
func (e editor) fieldValue(made ast.Expr, name string) ast.Expr {
	_, decl := e.declaration(made)
	for n := range ast.Preorder(decl) {
		if field, ok := n.(*ast.KeyValueExpr); ok && e.Text(field.Key) == name {
			return field.Value
		}
		if assign, ok := n.(*ast.AssignStmt); ok && len(assign.Lhs) == len(assign.Rhs) {
			if i := slices.IndexFunc(assign.Lhs, func(x ast.Expr) bool { return e.is(x, name) }); i >= 0 {
				return assign.Rhs[i]
			}
		}
	}
	return nil
}

// AddKey sends one idempotency key with all attempts.
func (f Fixer) AddKey(s *model.Site, a *model.Attempt) (*change.Fix, *reason.Reason) {
	fix := new(change.Key)
	switch use := (&model.LibraryUse{Library: a.Library}); {
	case !a.Direct || source.CalleeName(a.Innermost()) == nil:
	case isResty(a.Library):
		return f.write(fix, use, a.Innermost(), func(e editor) {
			e.chain(receiver(e.call), method("SetHeader", `"Idempotency-Key"`, e.aboveRetries("key", e.helper("NewKey"))))
		})
	case a.Library == catalog.RetryableHTTP && s.Form == model.Client && strings.HasPrefix(source.CalleeName(a.Innermost()).Name, "Post"):
		return f.write(fix, use, a.Innermost(), func(e editor) { e.keyRetryable(a) })
	}
	return nil, nil
}

// outermost returns the loop or closure of the outermost retry of the call, or nil if only its client repeats it.
func (e editor) outermost() (outer ast.Node) {
	for _, s := range e.Model.Sites() {
		for _, a := range s.Attempts {
			if retry := cmp.Or(a.Closure, s.Node); s.Form != model.Client && a.Innermost() == e.call && (outer == nil || source.Within(outer, retry)) {
				outer = retry
			}
		}
	}
	return outer
}

// aboveRetries returns code, or the name of a variable that is set to it before every retry of the call.
func (e editor) aboveRetries(name, code string) string {
	outer := e.outermost()
	if outer == nil {
		return code
	}
	if !source.Within(e.call, outer) || e.Stmt(outer) == nil || e.JumpsOver(e.Stmt(outer)) {
		e.refuse(reason.NotEditable, "a retry in another function repeats the request, and must make the key")
		return code
	}
	e.Lead(source.LastLane, e.Stmt(outer), e.name(name)+" := "+code)
	return e.name(name)
}

// keyRetryable builds the request that Post would, so that it can be given a key.
func (e editor) keyRetryable(a *model.Attempt) {
	stmt := e.Step(e.call)
	if stmt == nil || !e.Movable(e.call, stmt.Pos()) || len(e.Comments(e.call)) > 0 {
		return
	}
	e, args := e.in(stmt), e.call.Args
	contentType, body := `"application/x-www-form-urlencoded"`, e.Call("strings.NewReader", e.Text(args[1])+".Encode()")
	if e.is(e.call, "Post") {
		contentType, body = e.Text(args[1]), e.Block(args[2])
	}
	req, err := e.name("req"), e.errBefore(stmt, "reqErr")
	e.Lead(source.LastLane, stmt, strings.Join([]string{
		req + ", " + err + " := " + e.fn("NewRequest", e.Ref("net/http.MethodPost"), e.Text(args[0]), body),
		source.Block("if "+err+" != nil", e.Fail(e.Func(stmt), source.Because(err))),
		req + `.Header.Set("Content-Type", ` + contentType + ")",
		req + `.Header.Set("Idempotency-Key", ` + e.aboveRetries("key", e.helper("NewKey")) + ")",
	}, "\n"))
	if e.usesDefaultClient() { // the package has no Do
		e.limitRetryable(a.Call)
	}
	e.Replace(source.Span(source.CalleeName(e.call).Pos(), e.call.End()), method("Do", req))
}

// errBefore returns the name for an error that is declared, with another variable, just before stmt.
// It can be err if stmt declares that along with something else.
func (e editor) errBefore(stmt ast.Stmt, otherwise string) string {
	if assign, ok := stmt.(*ast.AssignStmt); ok && len(assign.Lhs) == 2 && len(e.Uses(assign.Rhs[0], e.Lookup(stmt.Pos(), "err"))) == 0 {
		if first := e.Var(assign.Lhs[0]); first != nil && first.Pos() == assign.Pos() && e.Text(assign.Lhs[1]) == "err" {
			return "err"
		}
	}
	return e.name(otherwise)
}

// RebuildBody gives resty the bytes themselves, which it can send again.
func (f Fixer) RebuildBody(_ *model.Site, a *model.Attempt) (*change.Fix, *reason.Reason) {
	if !isResty(a.Library) || !a.Direct {
		return nil, nil
	}
	return f.write(new(change.Body), &model.LibraryUse{Library: a.Library}, a.Innermost(), editor.bodyResty)
}

func (e editor) bodyResty() {
	var body ast.Expr
	for call := range source.All[*ast.CallExpr](e.Func(e.call).Body) {
		if e.is(call, "SetBody") && call.End() <= e.call.End() {
			body = call.Args[0]
		}
	}
	if body == nil {
		return
	}
	stmt := e.Step(body)
	if outer := e.outermost(); outer != nil && source.Within(body, outer) { // the author's own retry would read it again, too
		stmt = e.Stmt(outer)
	}
	switch address, _ := body.(*ast.UnaryExpr); {
	case slices.Contains([]string{"bytes.NewReader", "bytes.NewBuffer", "bytes.NewBufferString", "strings.NewReader"}, e.Callee(body)):
		bytes := body.(*ast.CallExpr).Args[0]
		e.cut(source.Span(body.Pos(), bytes.Pos()))
		e.cut(source.Span(bytes.End(), body.End()))
	case source.Is(e.Info.TypeOf(body), "*bytes.Buffer") && address == nil:
		e.Insert(body.End(), ".Bytes()")
	case source.Is(e.Info.TypeOf(body), "*bytes.Buffer") && source.Literal(body) == nil:
		e.Replace(body, e.Text(address.X)+".Bytes()")
	case stmt != nil && e.Movable(body, stmt.Pos()):
		e := e.in(stmt)
		payload, err := e.name("payload"), e.errBefore(stmt, "readErr")
		e.Lead(source.FirstLane, stmt, payload+", "+err+" := "+e.Call("io.ReadAll", e.Block(body))+"\n"+
			source.Block("if "+err+" != nil", e.Fail(e.Func(stmt), source.Because(err))))
		e.Replace(body, payload)
	}
}
