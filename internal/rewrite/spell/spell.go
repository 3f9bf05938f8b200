// Package spell writes the code with which a fix asks about a status or a
// Retry-After header, and declares the helpers that this code calls.
package spell

import (
	"fmt"
	"go/ast"
	"slices"
	"strconv"
	"strings"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/outcome"
	"github.com/retryvet/retryvet/internal/rewrite/source"
	"github.com/retryvet/retryvet/internal/settings"
)

const grpc = "google.golang.org/grpc"

// A Speller adds to one patch.
type Speller struct {
	*source.Patch
	model    *model.Model
	settings settings.Settings
}

// New returns a Speller for a patch.
func New(p *source.Patch, m *model.Model, s settings.Settings) Speller { return Speller{p, m, s} }

// in returns the Speller for the file of n, if the fix may edit that.
func (s Speller) in(n ast.Node) (_ Speller, ok bool) {
	s.Patch = s.In(n, s.settings)
	return s, s.Patch != nil
}

// RetryAfter spells the wait that an *http.Response, which may be nil, asks for.
func (s Speller) RetryAfter(resp string) string { return s.declare(retryAfter) + "(" + resp + ")" }

// Stops returns the statuses and codes on which a fix ends the retry of an attempt.
func (s Speller) Stops(a *model.Attempt) outcome.Set {
	return stoppable.Without(a.Named).Without(outcome.Of(s.settings.RetryableStatuses...))
}

// stoppable holds what the helpers call permanent.
var stoppable = outcome.Range(400, 499).Without(outcome.Of(408, 429)).Union(outcome.Permanent)

// Permanent spells the condition that an HTTP status ends the retry of an attempt.
func (s Speller) Permanent(status string, a *model.Attempt) string {
	cond := s.declare(isPermanent) + "(" + status + ")"
	for n := range stoppable.Without(s.Stops(a)).Intersect(outcome.Statuses).Numbers() {
		cond += fmt.Sprintf(" && %s != %s", status, s.statusName(n))
	}
	return cond
}

// PermanentCode spells the condition that a gRPC error ends the retry of an attempt.
func (s Speller) PermanentCode(err string, a *model.Attempt) string {
	cond := s.declare(isPermanentCode) + "(" + err + ")"
	at := s.At(s.Syntax.Name.End())
	if a.Entry != nil && s.Holds(a.Entry) {
		at = s.At(a.Entry.End())
	}
	for n := range a.Named.Intersect(stoppable).Intersect(outcome.Codes).Numbers() {
		cond += fmt.Sprintf(" && %s != %s", at.Call(grpc+"/status.Code", err), at.Ref(grpc+"/codes."+outcome.Name(n)))
	}
	return cond
}

func (s Speller) statusName(status int) string {
	names := map[int]string{
		400: "BadRequest", 401: "Unauthorized", 403: "Forbidden", 404: "NotFound", 409: "Conflict",
		412: "PreconditionFailed", 422: "UnprocessableEntity", 423: "Locked", 425: "TooEarly",
	}
	if name, ok := names[status]; ok {
		return s.At(s.Syntax.Name.End()).Ref("net/http.Status" + name)
	}
	return strconv.Itoa(status)
}

var retryAfter = helper{
	slot:  0,
	names: []string{"retryAfter", "serverDelay"},
	doc:   "returns the wait that a response asks for, or 0.",
	code: func(at source.Scope, name string) string {
		return fmt.Sprintf(`func %s(resp *%s) %s {
	if resp == nil {
		return 0
	}
	value := resp.Header.Get("Retry-After")
	if seconds, err := %s(value, 10, 32); err == nil {
		return %[3]s(seconds) * %[5]s
	}
	if date, err := %s(value); err == nil {
		return %s(date)
	}
	return 0
}`, name, at.Ref("net/http.Response"), at.Ref("time.Duration"), at.Ref("strconv.ParseInt"),
			at.Ref("time.Second"), at.Ref("net/http.ParseTime"), at.Ref("time.Until"))
	},
}

var isPermanent = helper{
	slot:  1,
	names: []string{"isPermanent", "isPermanentStatus"},
	doc:   "reports whether the same request would get the same status again.",
	code: func(at source.Scope, name string) string {
		return fmt.Sprintf("func %s(code int) bool {\n\treturn code/100 == 4 && code != %s && code != %s\n}",
			name, at.Ref("net/http.StatusRequestTimeout"), at.Ref("net/http.StatusTooManyRequests"))
	},
}

var isPermanentCode = helper{
	slot:  2,
	names: []string{"isPermanentCode", "hasPermanentCode"},
	doc:   "reports whether the same gRPC call would fail in the same way again.",
	code: func(at source.Scope, name string) string {
		var codes []string
		for _, n := range slices.Collect(outcome.Permanent.Intersect(outcome.Codes).Numbers()) {
			codes = append(codes, at.Ref(grpc+"/codes."+outcome.Name(n)))
		}
		return fmt.Sprintf("func %s(err error) bool {\n\tswitch %s {\n\tcase %s:\n\t\treturn true\n\t}\n\treturn false\n}",
			name, at.Call(grpc+"/status.Code", "err"), strings.Join(codes, ", "))
	},
}

var statusError = helper{
	slot:  3,
	names: []string{"statusError", "responseError"},
	doc:   "is an error that keeps the response that caused it.",
	code: func(at source.Scope, name string) string {
		return fmt.Sprintf("type %s struct {\n\terror\n\tresp *%s\n}\n\nfunc (e *%[1]s) Unwrap() error { return e.error }",
			name, at.Ref("net/http.Response"))
	},
}
