package library

import (
	"go/ast"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/outcome"
	"github.com/retryvet/retryvet/internal/reason"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// stop has the settings that choose what is repeated leave out the permanent failures.
func (e editor) stop() {
	var futile, wanted outcome.Set
	for _, a := range e.site.Attempts {
		futile = futile.Union(e.site.RetriedPermanent(a, e.Settings.RetryableStatuses))
		wanted = wanted.Union(a.Named)
	}
	wanted = wanted.Union(outcome.Of(e.Settings.RetryableStatuses...)).Intersect(outcome.Permanent).Without(futile)
	switch predicate := e.option(catalog.Predicate); {
	case e.use.Retry.PredicateRules: // the closure marks its errors, and this predicate replaced the one that heeds them
		e.guard(predicate, func(c callback) string {
			return source.Block("if !"+c.fn("IsRecoverable", c.param("err")), "return false")
		})
	case e.use.Options[catalog.Config] != nil:
		e.stopServiceConfig(futile)
	case futile.Meets(outcome.Codes) && !wanted.Empty():
		e.refuse(reason.SideEffect, "the predicate also repeats a permanent code on purpose")
	case futile.Meets(outcome.Codes):
		e.guard(predicate, func(c callback) string {
			return source.Block("if "+c.helper("IsPermanentCode", c.param("err")), "return false")
		})
	case e.use.Library == catalog.RetryableHTTP: // it gives up with an error, as it did after its last attempt
		e.guard(predicate, func(c callback) string {
			return source.Block("if "+c.isPermanent(c.response(), wanted), "return false, "+c.Call("errors.New", c.response()+".Status"))
		})
	case e.use.Name == catalog.RestyV2.Name:
		e.stopResty(wanted)
	default:
		e.guard(predicate, func(c callback) string {
			return source.Block("if "+c.isPermanent(c.response(), wanted), "return false")
		})
	}
}

// isPermanent spells the test of a response, which spares the statuses that are repeated on purpose.
func (e editor) isPermanent(resp string, wanted outcome.Set) string {
	test := e.helper("IsPermanent", resp)
	for status := range wanted.Numbers() {
		test += " && " + resp + ".StatusCode != " + strconv.Itoa(status)
	}
	return test
}

// stopResty has each condition that looks at the response refuse. The caller then gets it, as after the last attempt.
func (e editor) stopResty(wanted outcome.Set) {
	if call, ok := e.option(catalog.AnyErrorStatus).(*ast.CallExpr); ok {
		test := e.in(call).isPermanent("resp.RawResponse", wanted)
		if !wanted.Empty() {
			test = "(" + test + ")"
		}
		e.Replace(source.CalleeName(call), "AddRetryCondition")
		e.Insert(call.Rparen, source.Block("func(resp *"+e.in(call).ref("Response")+", _ error) bool", "return resp != nil && resp.IsError() && !"+test))
	}
	last := e.option(catalog.Predicate)
	if last == nil {
		return
	}
	_, decl := e.declaration(last)
	for n := range ast.Preorder(decl) {
		call, ok := n.(*ast.CallExpr)
		if !ok || !e.is(call, "AddRetryCondition", "AddRetryConditions", "SetRetryConditions") || call.Ellipsis.IsValid() {
			continue
		}
		for _, x := range call.Args {
			if c := e.callback(x); e.symbol(x) == "" && (c.body == nil || len(e.Uses(c.body.Body, c.params.At(0))) > 0) {
				e.guard(x, func(c callback) string {
					return source.Block("if "+c.param("resp")+" != nil && "+c.isPermanent(c.response(), wanted), "return false")
				})
			}
		}
	}
}

var (
	codeList = regexp.MustCompile(`(?i)("retryableStatusCodes"\s*:\s*\[\s*)([^\]]*?)(\s*\])`)
	comma    = regexp.MustCompile(`\s*,\s*`)
)

// stopServiceConfig takes codes out of a gRPC service config that is written as a raw string.
func (e editor) stopServiceConfig(futile outcome.Set) {
	config, ok := e.definition(e.option(catalog.Config)).(*ast.BasicLit)
	if !ok || !strings.HasPrefix(config.Value, "`") {
		e.refuseShared()
		return
	}
	e.Replace(config, codeList.ReplaceAllStringFunc(e.Text(config), func(field string) string {
		parts := codeList.FindStringSubmatch(field)
		kept := slices.DeleteFunc(comma.Split(parts[2], -1), func(code string) bool { return futile.Meets(catalog.CodeNamed(code)) })
		if len(kept) == 0 {
			e.refuse(reason.SideEffect, "gRPC refuses a retryPolicy without codes; remove the policy")
		}
		return parts[1] + strings.Join(kept, comma.FindString(parts[2])) + parts[3]
	}))
}

// definition returns the value of the constant or variable that x names, if this file sets it just once. Otherwise it returns x.
func (e editor) definition(x ast.Expr) ast.Expr {
	id, ok := x.(*ast.Ident)
	if !ok || id.IsExported() || e.Var(id) != nil && len(e.Writes(e.Syntax, e.Var(id))) != 1 {
		return x
	}
	for n := range ast.Preorder(e.Syntax) {
		if spec, ok := n.(*ast.ValueSpec); ok && len(spec.Values) == 1 && e.Info.Defs[spec.Names[0]] == e.Info.Uses[id] {
			return spec.Values[0]
		}
		if assign, ok := n.(*ast.AssignStmt); ok && len(assign.Lhs) == 1 && e.Var(id) != nil && e.Var(assign.Lhs[0]) == e.Var(id) {
			return assign.Rhs[0]
		}
	}
	return x
}
