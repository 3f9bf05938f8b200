// Package library fixes a retry by setting the options of the library that runs it.
// The catalog says how each option is written; oddities.go has what it cannot say.
package library

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/reason"
	"github.com/retryvet/retryvet/internal/rewrite/change"
	"github.com/retryvet/retryvet/internal/rewrite/source"
	"github.com/retryvet/retryvet/internal/settings"
)

// A Fixer writes the fixes of one package.
type Fixer struct {
	Pass     *analysis.Pass
	Model    *model.Model
	Settings settings.Settings
}

// Fix does all the parts to a library's retry, or refuses.
// Stop and RetryAfter are only for a retry whose settings [Decides] them.
func (f Fixer) Fix(s *model.Site, parts change.Parts) (*change.Fix, *reason.Reason) {
	return f.write(parts.Fix(), s.Library, s.Node, func(e editor) {
		e.site, e.parts = s, parts
		e.schedule()
		if parts.Has(change.Stop) {
			e.stop()
		}
	})
}

// Decides reports whether a library's settings choose what it repeats, and not the errors of a closure.
func Decides(s *model.Site) bool { return s.Form == model.Client }

// write gives a fix the edits that edit makes to the use of a library at node.
func (f Fixer) write(fix *change.Fix, use *model.LibraryUse, node ast.Node, edit func(editor)) (*change.Fix, *reason.Reason) {
	file := source.Open(f.Pass, node)
	if file == nil {
		return nil, reason.New(reason.NotEditable, node, "its file is generated")
	}
	e := editor{Fixer: f, Scope: file.Patch().At(node.Pos()), use: use, node: node, pos: node.Pos(), added: new([]addition)}
	e.call, _ = node.(*ast.CallExpr)
	e.made = e.origin()
	edit(e)
	e.flush()
	if fix.Edits = e.JoinedEdits(); len(fix.Edits) == 0 {
		return nil, cmp.Or(e.Reason(), reason.New(reason.NoOption, node, "no option of %s does it where the code sets them", use.Name))
	}
	return fix, nil
}

// An editor writes one fix to one use of a library. Where it cannot, it
// refuses through its patch and goes on, so that its methods read as the edits that they make.
type editor struct {
	Fixer
	source.Scope
	pos token.Pos // where the code that it spells is put

	use  *model.LibraryUse
	node ast.Node
	call *ast.CallExpr // the node, if that is a call
	made ast.Expr      // what begins the policy or client, or nil

	site  *model.Site // nil unless the fix is to its schedule
	parts change.Parts
	added *[]addition
}

// in returns an editor for code that is put at n.
func (e editor) in(n ast.Node) editor {
	e.Scope, e.pos = e.At(n.Pos()), n.Pos()
	return e
}

func (e editor) refuse(code reason.Code, format string, args ...any) {
	e.Refuse(reason.New(code, e.node, format, args...))
}

func (e editor) refuseShared() {
	e.refuse(reason.SharedPolicy, "the settings of %s are made elsewhere, where other code may use them; change them there", e.use.Name)
}

// origin returns the call or literal that begins the policy or client, or nil.
func (e editor) origin() ast.Expr {
	if e.use.Origins == "" {
		return e.use.Made
	}
	for symbol := range strings.FieldsSeq(e.use.Origins) {
		if x := e.use.Makers[symbol]; x != nil {
			if e.Holds(x) {
				if address, ok := e.Parent(x).(*ast.UnaryExpr); ok {
					return address
				}
			}
			return x
		}
	}
	return nil
}

// owns reports whether x is in the file, and a change to it would reach only this retry and its like.
// A client is judged where it is made, for all its calls.
func (e editor) owns(x ast.Expr) bool {
	if x == nil || !e.Holds(x) {
		return false
	}
	if e.use.Protocol != catalog.Opaque {
		return true
	}
	sharers := slices.DeleteFunc(slices.Clone(e.Model.Sites()), func(s *model.Site) bool { return !s.OwnsSchedule || !configuredBy(s, x) })
	if slices.ContainsFunc(sharers, func(s *model.Site) bool { return s.Node != e.node && !alike(s, e.site) }) {
		return false
	}
	name, decl := e.declaration(x)
	onlySharers := !name.IsExported() && e.Occurrences(name.Name) <= 1+max(len(sharers), 1)
	return source.Within(e.node, decl) || onlySharers || e.isStored(x)
}

func configuredBy(s *model.Site, x ast.Expr) bool {
	if lit := source.Literal(x); lit != nil {
		x = lit
	}
	return s.Library != nil && slices.Contains(slices.AppendSeq(slices.Collect(maps.Values(s.Library.Options)), maps.Values(s.Library.Makers)), x)
}

// alike reports whether two retries with the same settings also need the same fix.
func alike(a, b *model.Site) bool {
	return b != nil && a.Bound.Limit == b.Bound.Limit && a.Supervisor == b.Supervisor && a.Readiness() == b.Readiness() && a.LosesWork() == b.LosesWork()
}

// isStored reports whether x is in a function that returns nothing of the library's, and so keeps it in a field.
// The model has then followed it to the retries that use it.
func (e editor) isStored(x ast.Expr) bool {
	fn := e.Func(x)
	return fn != nil && !slices.ContainsFunc(slices.Collect(fn.Signature.Results().Variables()), func(v *types.Var) bool {
		if list, ok := v.Type().(*types.Slice); ok {
			return catalogued(typeName(list.Elem()))
		}
		return catalogued(typeName(v.Type()))
	})
}

// madeEachTime reports whether each run of the retry has a policy of its own.
func (e editor) madeEachTime() bool {
	if !e.owns(e.made) || e.Func(e.made) == nil {
		return false
	}
	if _, decl := e.declaration(e.made); source.Within(e.node, decl) {
		return !e.repeats(e.node, e.made)
	}
	_, fromCall := e.core().(*ast.CallExpr)
	return fromCall && !e.isStored(e.made)
}
