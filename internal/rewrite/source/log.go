package source

import (
	"go/ast"
	"go/types"
	"strconv"
	"strings"

	"github.com/retryvet/retryvet/internal/catalog"
)

// Log spells a statement that logs a failure, with the logger that is nearest to hand.
func (s Scope) Log(fn *Func, failure Failure) string {
	printf := func(fun string) string {
		format := strconv.Quote(strings.ReplaceAll(failure.Format, "%w", "%v"))
		return fun + "(" + strings.Join(append([]string{format}, failure.Args...), ", ") + ")"
	}
	use := func(logger string, member func(string) types.Object) string {
		for _, name := range []string{"Warnf", "Warningf", "Printf"} {
			if method, ok := member(name).(*types.Func); ok && method.Signature().Params().Len() > 0 && Is(method.Signature().Params().At(0).Type(), "string") && method.Pkg().Path() != "fmt" {
				return printf(logger + "." + name)
			}
		}
		if method, ok := member("Warn").(*types.Func); ok && method.Pkg().Path() == "log/slog" {
			message, _, _ := strings.Cut(failure.Format, ":")
			return logger + ".Warn(" + strings.Join(append([]string{strconv.Quote(message)}, failure.Args...), `, "err", `) + ")"
		}
		return ""
	}
	inCalls := func(root ast.Node) string {
		for n := range ast.Preorder(root) {
			selector, ok := n.(*ast.SelectorExpr)
			if !ok || !catalog.Logs(selector.Sel.Name) || !s.IsPure(selector.X) || !s.Movable(selector.X, s.pos) {
				continue
			}
			member := func(name string) types.Object { return Member(s.Info.TypeOf(selector.X), name) }
			if pkg, ok := s.Info.Uses[LastName(selector.X)].(*types.PkgName); ok {
				member = pkg.Imported().Scope().Lookup
			}
			if code := use(s.Text(selector.X), member); code != "" {
				return code
			}
		}
		return ""
	}
	if code := inCalls(fn.Node); code != "" {
		return code
	}
	if recv := fn.Signature.Recv(); recv != nil && s.Sees(recv) {
		t := recv.Type()
		if pointer, ok := t.(*types.Pointer); ok {
			t = pointer.Elem()
		}
		if fields, ok := t.Underlying().(*types.Struct); ok {
			for field := range fields.Fields() {
				if code := use(recv.Name()+"."+field.Name(), func(name string) types.Object { return Member(field.Type(), name) }); code != "" {
					return code
				}
			}
		}
	}
	if code := inCalls(s.Syntax); code != "" {
		return code
	}
	return printf(s.Ref("log.Printf"))
}
