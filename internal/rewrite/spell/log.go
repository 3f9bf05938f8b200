package spell

import (
	"fmt"
	"go/ast"
	"go/types"
	"regexp"
	"strconv"
	"strings"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rewrite/paths"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// The decisions that a log tells of.
const (
	Retry    = `"retry"`
	Stop     = `"stop"`
	Escalate = `"escalate"` // the attempts or the time have run out
)

// A Log is a local function that logs the decisions of one retry:
//
//	logRetry(decision, attempt, [delay,] [resp,] err)
type Log struct {
	Name     string
	Site     *model.Site
	Context  string // "" if there is none
	Budget   string // in milliseconds
	Response bool   // it takes an *http.Response, which may be nil
	NoDelay  bool   // the delay cannot be known
}

// Call spells a call of the function, if it takes no response.
func (l Log) Call(decision, attempt, delay, err string) string {
	if l.NoDelay {
		return l.Name + "(" + decision + ", " + attempt + ", " + err + ")"
	}
	return l.Name + "(" + decision + ", " + attempt + ", " + delay + ", " + err + ")"
}

// Declare spells the statement that declares the function before n.
func (l Log) Declare(patch *source.Patch, n ast.Node) string {
	at := patch.At(n.Pos())
	a := l.Site.Attempts[0]
	params, attrs := "decision string, attempt int", []string{`"dependency", ` + strconv.Quote(a.Name), `"attempt", attempt`}
	if !l.NoDelay {
		params, attrs = params+", delay "+at.Ref("time.Duration"), append(attrs, `"delayMs", `+milliseconds(at, "delay"))
	}
	attrs = append(attrs, `"timeoutMs", `+timeout(at, n, a), `"totalBudgetMs", `+l.Budget, `"decision", decision`)
	if id := correlationID(at, n); id != "" {
		attrs = append(attrs, `"correlationId", `+id)
	}
	list := "[]any"
	if !at.AtLeast("go1.18") {
		list = "[]interface{}"
	}
	var status string
	switch {
	case l.Response:
		params += ", resp *" + at.Ref("net/http.Response")
		status = "if err != nil {\nattrs = append(attrs, \"reason\", err)\n} else if resp != nil {\nattrs = append(attrs, \"reason\", resp.Status)\n}\n" +
			"if resp != nil {\nattrs = append(attrs, \"status\", resp.StatusCode)\n}\n"
	case a.Protocol == catalog.GRPC && at.Imports("google.golang.org/grpc/status"):
		attrs = append(attrs, `"status", `+at.Call("google.golang.org/grpc/status.Code", "err")+".String()")
		fallthrough
	default:
		attrs = append(attrs, `"reason", err`)
	}
	return fmt.Sprintf("%s := func(%s, err error) {\nattrs := %s{\n%s,\n}\n%s%s\n}",
		l.Name, params, list, strings.Join(attrs, ",\n"), status, l.write(at, n))
}

func milliseconds(at source.Scope, duration string) string {
	if at.AtLeast("go1.13") {
		return duration + ".Milliseconds()"
	}
	return "int64(" + duration + " / " + at.Ref("time.Millisecond") + ")"
}

// timeout spells the milliseconds that one attempt has, or 0 if there is no telling.
func timeout(at source.Scope, n ast.Node, a *model.Attempt) string {
	if call := a.Innermost(); a.Limit == 0 && a.Timeout != model.No && call != nil && at.Holds(call) && strings.HasPrefix(at.Callee(call), "(*net/http.Client).") {
		if method, ok := call.Fun.(*ast.SelectorExpr); ok && at.IsPure(method.X) && at.Movable(method.X, n.Pos()) &&
			!hidden.MatchString(at.Text(method.X)) && source.Is(at.Info.TypeOf(method.X), "*net/http.Client") && source.Within(call, at.Func(n).Node) {
			return milliseconds(at, at.Text(method.X)+".Timeout")
		}
	}
	return strconv.FormatInt(a.Limit.Milliseconds(), 10)
}

var (
	// hidden matches the code that the function's own names would capture.
	hidden      = regexp.MustCompile(`^(decision|attempt|delay|resp|err|attrs)\b`)
	correlation = regexp.MustCompile(`(?i)^(x_?)?(req|request|trace|correlation|corr)_?id$`)
)

// correlationID spells the request or trace id that the function has at hand, or "".
func correlationID(at source.Scope, n ast.Node) string {
	if v := at.Local(n.Pos(), func(v *types.Var) bool { return correlation.MatchString(v.Name()) }); v != nil {
		return v.Name()
	}
	served := at.Local(n.Pos(), func(v *types.Var) bool { return source.Is(v.Type(), "net/http.ResponseWriter") }) != nil
	if req := at.Local(n.Pos(), func(v *types.Var) bool {
		return v.Kind() == types.ParamVar && source.Is(v.Type(), "*net/http.Request")
	}); req != nil && (served || at.Func(n).Name == "RoundTrip") {
		return req.Name() + `.Header.Get("X-Request-Id")`
	}
	return ""
}

// write spells the call of the logger in scope, or else of the standard one.
func (l Log) write(at source.Scope, n ast.Node) string {
	const message = `"attempt failed"`
	logger, method := loggerAt(at, n)
	switch {
	case method == "WarnContext" && l.Context == "":
		return logger + ".Warn(" + message + ", attrs...)"
	case method == "WarnContext":
		return logger + ".WarnContext(" + l.Context + ", " + message + ", attrs...)"
	case method != "":
		return logger + "." + method + "(" + message + ", attrs...)"
	case !at.AtLeast("go1.21"):
		return at.Call("log.Println", message, "attrs")
	case l.Context == "":
		return at.Call("log/slog.Warn", message, "attrs...")
	}
	return at.Call("log/slog.WarnContext", l.Context, message, "attrs...")
}

// loggerAt returns a variable, or a field of the receiver, that takes a message
// with keys and values, and the method that does.
func loggerAt(at source.Scope, n ast.Node) (logger, method string) {
	usable := func(v *types.Var) bool { return logMethod(v.Type()) != "" && !hidden.MatchString(v.Name()) }
	if v := at.Local(n.Pos(), usable); v != nil {
		return v.Name(), logMethod(v.Type())
	}
	recv := at.Local(n.Pos(), func(v *types.Var) bool { return v.Kind() == types.RecvVar && !hidden.MatchString(v.Name()) })
	if recv == nil {
		return "", ""
	}
	// A field that is compared, or never called, may be nil.
	for node := range ast.Preorder(at.Syntax) {
		x, ok := node.(*ast.SelectorExpr)
		if !ok || at.Var(x.Sel) == nil || !usable(at.Var(x.Sel)) || !types.Identical(at.Info.TypeOf(x.X), recv.Type()) {
			continue
		}
		switch at.Parent(x).(type) {
		case *ast.BinaryExpr:
			return "", ""
		case *ast.SelectorExpr:
			logger, method = recv.Name()+"."+x.Sel.Name, logMethod(at.Info.TypeOf(x))
		}
	}
	return logger, method
}

// logMethod returns the method with which t logs a warning, if it is slog's, zap's, hclog's or logr's logger.
func logMethod(t types.Type) string {
	switch {
	case source.Is(t, "*log/slog.Logger"):
		return "WarnContext"
	case paths.Member(t, "Warnw") != nil && paths.Member(t, "Desugar") != nil:
		return "Warnw"
	case source.Is(t, "github.com/hashicorp/go-hclog.Logger"):
		return "Warn"
	case source.Is(t, "github.com/go-logr/logr.Logger"):
		return "Info"
	}
	return ""
}
