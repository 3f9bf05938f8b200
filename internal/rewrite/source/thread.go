package source

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"
	"unicode"
)

// A Slot is a place in a parameter list that belongs to one kind of fix, so
// that any subset of fixes can add parameters to one function.
type Slot uint8

// The slots, in their order. All follow the parameters that are not variadic.
const (
	KeySlot Slot = iota
	ScheduleSlot
	LoneSlot // takes the place of KeySlot in a function that is no retry, so has no other
)

// Split gives a function more parameters without changing it for its callers.
// The body moves to an inner function that has them, and the function becomes a
// wrapper that passes args. Each of calls is sent to the inner function, and
// must then be given its own arguments with [Patch.AddArgs].
//
// Params and args are lists as in source: "attempt int, start time.Time".
func (p *Patch) Split(decl *ast.FuncDecl, slot Slot, params, args string, calls ...*ast.CallExpr) {
	inner := p.InnerName(decl)
	fixed, variadic := p.At(decl.Body.Lbrace).Forwarded(decl.Type)
	callee := inner
	if decl.Recv != nil {
		names := decl.Recv.List[0].Names
		if len(names) == 0 || names[0].Name == "_" {
			p.Abandon()
			return
		}
		callee = names[0].Name + "." + inner
	}
	if decl.Type.TypeParams != nil {
		var names []string
		for param := range p.Func(decl).Signature.TypeParams().TypeParams() {
			names = append(names, param.Obj().Name())
		}
		callee += "[" + strings.Join(names, ", ") + "]"
	}
	if decl.Type.Results.NumFields() > 0 {
		callee = "return " + callee
	}
	if len(fixed) > 0 && variadic != "" {
		variadic = ", " + variadic
	}

	// The wrapper is spread over the letters of "func", which leaves a gap for each slot.
	start := decl.Pos()
	p.put(Span(start, start+1), p.Text(Span(start, decl.Type.End()))+" {\n\t"+callee+"("+strings.Join(fixed, ", "))
	p.put(Span(start+1, start+2), "")
	p.put(Span(start+2, start+4), variadic+")\n}\n\nfunc")
	gap := start + 1 + token.Pos(slot%LoneSlot)
	p.put(Span(gap, gap), slot.separate(args, len(fixed) > 0, variadic != ""))

	p.Replace(decl.Name, inner)
	p.AddParams(decl.Type, slot, params)
	for _, call := range calls {
		p.Replace(CalleeName(call), inner)
	}
}

// InnerName returns the name of the inner function that [Patch.Split] makes.
func (f *File) InnerName(decl *ast.FuncDecl) string {
	name := Unexported(decl.Name.Name)
	return f.FreshInPackage(name, name+"Attempt")
}

// Unexported returns a name with its first word in lower case: "urlFor" for "URLFor".
func Unexported(name string) string {
	letters := []rune(name)
	for i := 0; i < len(letters) && unicode.IsUpper(letters[i]); i++ {
		if i > 0 && i+1 < len(letters) && unicode.IsLower(letters[i+1]) {
			break
		}
		letters[i] = unicode.ToLower(letters[i])
	}
	return string(letters)
}

// Forwarded spells the arguments that pass on the parameters of a function.
func (s Scope) Forwarded(fn *ast.FuncType) (fixed []string, variadic string) {
	for _, field := range fn.Params.List {
		_, dots := field.Type.(*ast.Ellipsis)
		if len(field.Names) == 0 {
			s.Abandon()
		}
		for _, name := range field.Names {
			arg := name.Name
			if arg == "_" {
				arg = s.Zero(s.Info.TypeOf(field.Type))
			}
			if dots {
				return fixed, arg + "..."
			}
			fixed = append(fixed, arg)
		}
	}
	return fixed, ""
}

// AddParams adds parameters to a function.
func (p *Patch) AddParams(fn *ast.FuncType, slot Slot, params string) {
	list, end := fn.Params.List, fn.Params.Opening+1
	fixed := 0
	for _, field := range list {
		if _, variadic := field.Type.(*ast.Ellipsis); !variadic {
			fixed, end = fixed+1, field.End()
		}
		if len(field.Names) == 0 {
			p.Abandon()
		}
	}
	if fixed > 0 && slot != ScheduleSlot && len(list[fixed-1].Names) > 0 { // "url, key string"
		last := list[fixed-1]
		if name, ok := strings.CutSuffix(params, " "+p.Text(last.Type)); ok {
			p.Insert(last.Names[len(last.Names)-1].End(), ", "+name)
			return
		}
	}
	p.fill(end, slot, slot.separate(params, fixed > 0, fixed < len(list)))
}

// AddArgs adds to a call the arguments for [Patch.AddParams].
func (p *Patch) AddArgs(call *ast.CallExpr, slot Slot, args string) {
	signature := p.Info.TypeOf(call.Fun).Underlying().(*types.Signature)
	fixed, end := signature.Params().Len(), call.Lparen+1
	if signature.Variadic() {
		fixed--
	}
	if len(call.Args) == 1 && IsTuple(p.Info.TypeOf(call.Args[0])) {
		p.Abandon()
		return
	}
	if fixed > 0 {
		end = call.Args[fixed-1].End()
	}
	p.fill(end, slot, slot.separate(args, fixed > 0, fixed < len(call.Args)))
}

// IsTuple reports whether t is that of a call with several results.
func IsTuple(t types.Type) bool {
	_, ok := t.(*types.Tuple)
	return ok
}

// separate adds the commas that a list needs between its neighbours.
func (s Slot) separate(list string, before, after bool) string {
	switch {
	case before:
		return ", " + list
	case after || s == KeySlot: // the next slot may be filled, too
		return list + ", "
	}
	return list
}

// fill puts text in a slot at pos. Drivers repeat an insertion that several
// fixes share if another lies at the same place, so only one slot inserts.
func (p *Patch) fill(pos token.Pos, slot Slot, text string) {
	if slot != ScheduleSlot {
		p.Insert(pos, text)
		return
	}
	next := Span(pos, pos+1)
	p.Replace(next, text+p.Text(next))
}

// CalleeName returns the name in a call of a function, a method or a variable, or nil.
func CalleeName(call *ast.CallExpr) *ast.Ident {
	for fun := call.Fun; ; {
		switch e := ast.Unparen(fun).(type) {
		case *ast.Ident:
			return e
		case *ast.SelectorExpr:
			return e.Sel
		case *ast.IndexExpr:
			fun = e.X
		case *ast.IndexListExpr:
			fun = e.X
		default:
			return nil
		}
	}
}
