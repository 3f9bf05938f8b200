package source

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"iter"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"
)

// A Scope spells names as they must be written at one place. If that cannot be
// done, it abandons its patch. An import is added only if an edit uses it.
type Scope struct {
	*Patch
	pos token.Pos
}

// At returns the scope of code that is put at pos.
func (p *Patch) At(pos token.Pos) Scope { return Scope{p, pos} }

// Pos returns the place.
func (s Scope) Pos() token.Pos { return s.pos }

// Lookup returns what name means at pos, or nil.
func (f *File) Lookup(pos token.Pos, name string) types.Object {
	_, obj := f.innermost(pos).LookupParent(name, pos)
	return obj
}

// innermost is [types.Scope.Innermost] without its look at every function of the file.
func (f *File) innermost(pos token.Pos) *types.Scope {
	if i := sort.Search(len(f.scopes), func(i int) bool { return f.scopes[i].Pos() > pos }); i > 0 && f.scopes[i-1].Contains(pos) {
		return f.scopes[i-1].Innermost(pos)
	}
	return f.Info.Scopes[f.Syntax].Innermost(pos)
}

// Visible reports whether obj can be named at pos.
func (f *File) Visible(pos token.Pos, obj types.Object) bool {
	return obj != nil && f.Lookup(pos, obj.Name()) == obj
}

// Sees reports whether obj can be named here.
func (s Scope) Sees(obj types.Object) bool { return s.Visible(s.pos, obj) }

// Movable reports whether the names in n that are declared outside it mean the same at pos.
func (f *File) Movable(n ast.Node, pos token.Pos) bool {
	for id := range f.freeNames(n) {
		obj := f.Info.Uses[id]
		if obj != nil && (obj.Pos() < n.Pos() || obj.Pos() >= n.End()) && !f.Visible(pos, obj) {
			return false
		}
	}
	return true
}

// freeNames yields the identifiers in n other than fields, methods, labels and qualified names.
func (f *File) freeNames(n ast.Node) iter.Seq[*ast.Ident] {
	return func(yield func(*ast.Ident) bool) {
		selected := make(map[*ast.Ident]bool)
		for n := range ast.Preorder(n) {
			switch n := n.(type) {
			case *ast.SelectorExpr:
				selected[n.Sel] = true
			case *ast.Ident:
				obj := f.Info.ObjectOf(n)
				v, _ := obj.(*types.Var)
				_, label := obj.(*types.Label)
				if !selected[n] && !label && (v == nil || !v.IsField()) && !yield(n) {
					return
				}
			}
		}
	}
}

// Fresh returns the first of the wanted names that means nothing anywhere in
// the top-level declaration that holds n, or else the first with a number. The
// answer depends on the source alone, so different fixes must want different names.
func (f *File) Fresh(n ast.Node, wanted ...string) string {
	taken := f.taken[f.Decl(n)]()
	return firstFree(wanted, func(name string) bool { return !taken[name] && f.Lookup(n.Pos(), name) == nil })
}

// FreshIn returns the first of the wanted names that is not used in n, or else the first with a number.
func (f *File) FreshIn(n ast.Node, wanted ...string) string {
	taken := f.namesIn(n)
	return firstFree(wanted, func(name string) bool { return !taken[name] })
}

func (f *File) namesIn(n ast.Node) map[string]bool {
	names := make(map[string]bool)
	for id := range f.freeNames(n) {
		names[id.Name] = true
	}
	return names
}

func firstFree(wanted []string, free func(string) bool) string {
	if i := slices.IndexFunc(wanted, free); i >= 0 {
		return wanted[i]
	}
	for n := 2; ; n++ {
		if name := wanted[0] + strconv.Itoa(n); free(name) {
			return name
		}
	}
}

// HasBuiltin reports whether a predeclared name such as "min" may be used here.
func (s Scope) HasBuiltin(name string) bool {
	recent := name == "min" || name == "max"
	return s.Visible(s.pos, types.Universe.Lookup(name)) && (!recent || s.AtLeast("go1.21"))
}

// Imports reports whether the file imports path.
func (f *File) Imports(path string) bool {
	return slices.ContainsFunc(f.Syntax.Imports, func(spec *ast.ImportSpec) bool { return pathOf(spec) == path })
}

// Ref spells a member of a package, given as "time.Sleep" or "math/rand/v2.N".
func (s Scope) Ref(member string) string {
	dot := strings.LastIndexByte(member, '.')
	path, name := member[:dot], member[dot+1:]
	if qualifier := s.qualifier(path, name); qualifier != "" {
		return qualifier + "." + name
	}
	return name
}

// Call spells a call of a member of a package.
func (s Scope) Call(member string, args ...string) string {
	return s.Ref(member) + "(" + strings.Join(args, ", ") + ")"
}

// qualifier returns the name of a package here, which is "" if its member needs none.
func (s Scope) qualifier(path, member string) string {
	if obj := s.Lookup(s.pos, member); obj != nil && obj.Pkg() != nil && obj.Pkg().Path() == path && obj.Pkg().Scope().Lookup(member) == obj {
		return ""
	}
	if path == s.Pass.Pkg.Path() {
		s.Abandon()
		return ""
	}
	for _, spec := range s.Syntax.Imports {
		if name := s.Info.PkgNameOf(spec); name != nil && pathOf(spec) == path && s.Visible(s.pos, name) {
			return name.Name()
		}
	}
	name := firstFree(importNames(path), func(name string) bool {
		other, madeUp := s.imports[name]
		return s.Lookup(s.pos, name) == nil && !s.index.unbuilt[name] && (!madeUp || other == path)
	})
	s.imports[name] = path
	return name
}

// ImportName returns the name under which fixes like to import path.
func ImportName(path string) string { return importNames(path)[0] }

// importNames returns the names under which to import path, best first.
func importNames(path string) []string {
	switch path {
	case "crypto/rand":
		return []string{"cryptorand"} // another fix may be adding math/rand
	case "math/rand", "math/rand/v2":
		return []string{"rand", "mathrand"}
	}
	name := strings.Map(func(r rune) rune {
		if r == '-' || r == '.' || r == '_' {
			return -1
		}
		return r
	}, strings.TrimPrefix(baseName(path), "go-"))
	if !strings.Contains(path, ".") {
		return []string{name, "std" + name}
	}
	return []string{name, name + "pkg"}
}

// Duration spells d in its largest whole unit, as gofmt prints it alone: "250 * time.Millisecond".
func (s Scope) Duration(d time.Duration) string {
	return Duration(d, func(unit string) string { return s.Ref("time." + unit) })
}

// Duration is [Scope.Duration] for a place where ref spells a unit such as "Second".
func Duration(d time.Duration, ref func(unit string) string) string {
	units := []struct {
		size time.Duration
		name string
	}{
		{time.Hour, "Hour"}, {time.Minute, "Minute"}, {time.Second, "Second"},
		{time.Millisecond, "Millisecond"}, {time.Microsecond, "Microsecond"},
	}
	for _, unit := range units {
		if d == unit.size {
			return ref(unit.name)
		}
		if d%unit.size == 0 {
			return fmt.Sprintf("%d * %s", d/unit.size, ref(unit.name))
		}
	}
	return fmt.Sprintf("%d * %s", int64(d), ref("Nanosecond"))
}

// Type spells t.
func (s Scope) Type(t types.Type) string {
	if named, ok := t.(interface{ Obj() *types.TypeName }); ok {
		obj := named.Obj()
		local := obj.Pkg() == nil || obj.Pkg() == s.Pass.Pkg
		if local && !s.Visible(s.pos, obj) || !local && !obj.Exported() {
			s.Abandon()
		}
	}
	return types.TypeString(t, func(pkg *types.Package) string {
		if pkg == s.Pass.Pkg {
			return ""
		}
		return s.qualifier(pkg.Path(), "")
	})
}

// Zero spells the zero value of t.
func (s Scope) Zero(t types.Type) string {
	if _, ok := types.Unalias(t).(*types.TypeParam); ok {
		return "*new(" + s.Type(t) + ")"
	}
	switch u := t.Underlying().(type) {
	case *types.Struct, *types.Array:
		return s.Type(t) + "{}"
	case *types.Basic:
		switch {
		case u.Info()&types.IsBoolean != 0:
			return "false"
		case u.Info()&types.IsString != 0:
			return `""`
		case u.Info()&types.IsNumeric != 0:
			return "0"
		}
	}
	return "nil"
}

// Local returns the last declared of the local variables visible at pos that match, or nil.
func (f *File) Local(pos token.Pos, match func(*types.Var) bool) *types.Var {
	var last *types.Var
	file := f.Info.Scopes[f.Syntax]
	for scope := f.innermost(pos); scope != file; scope = scope.Parent() {
		for _, name := range scope.Names() {
			v, ok := scope.Lookup(name).(*types.Var)
			if ok && f.Visible(pos, v) && match(v) && (last == nil || v.Pos() > last.Pos()) {
				last = v
			}
		}
	}
	return last
}
