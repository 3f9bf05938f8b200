package ir

import (
	"cmp"
	"go/ast"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/catalog"
)

// A Field is what the declaring package shows of a struct field, beyond its type.
type Field struct {
	Written Written
	// Policy reports that it says what a retry repeats, or how long it waits.
	Policy bool
	// Symbol is the [FieldSymbol] of one that may hold a count.
	Symbol string
	// Default is the text that a tag gives the field when its setting is absent, and
	// Variable the environment variable that a tag names. Either may be empty.
	Default, Variable string
}

// Written says when a field is assigned.
type Written uint8

// The times, earliest first.
const (
	WhenBuilt Written = iota // only by constructors and options
	WhenSetUp                // also by setters
	WhenRun                  // also as the program works: it is state, not a setting
)

// A Signature gives the types that a function takes and returns. A container such as fx wires by them.
type Signature struct {
	Params, Results []Slot
}

// A Slot is a parameter, a result, or a field of one that a container fills or reads.
type Slot struct {
	Name   string // of a field
	Class  Class
	Type   *Type  // with the names of all its exported methods
	Fields []Slot // if it is a struct of parameters or results
}

// A write is an assignment to a field, outside a constructor or an option.
type write struct {
	field *types.Var
	by    *function
	// changes reports that it looks like a change of state, whatever the function does besides.
	changes bool
	address bool // it only takes the address of the field
}

// noteWrite notes that the place e is assigned the value of from. A nil from
// means that its address is taken; from is e itself for ++ and +=.
func (s *scanner) noteWrite(e, from ast.Expr) {
	selector, _ := ast.Unparen(e).(*ast.SelectorExpr)
	sel := s.info.Selections[selector]
	if sel == nil || sel.Kind() != types.FieldVal {
		return
	}
	field := sel.Obj().(*types.Var).Origin()
	class := s.classes.of(field.Type())
	if s.isOutside(selector) && class != Slice && class != Map && class != Error {
		s.fn.Reach |= Sets
	}
	switched := from != nil && (class == Bool || class == Enum) && s.info.Types[from].Value != nil
	stepped := from != nil && slices.ContainsFunc(slices.Collect(ast.Preorder(from)), func(n ast.Node) bool {
		id, _ := n.(*ast.Ident)
		return s.info.Uses[id] == sel.Obj()
	})
	if s.constructs(sel.Recv()) && from != e {
		return
	}
	s.states[field] = true
	if s.isOutside(selector) || stepped {
		s.writes = append(s.writes, write{field, s.fn, switched || stepped && from == e, from == nil})
	} else {
		s.written[field] = max(s.written[field], WhenSetUp)
	}
}

// isOutside reports whether a selection starts from a receiver, a parameter or
// a package variable, and so changes something that the function did not make.
func (s *scanner) isOutside(e *ast.SelectorExpr) bool {
	switch x := ast.Unparen(e.X).(type) {
	case *ast.SelectorExpr:
		return s.isOutside(x)
	case *ast.Ident:
		v := s.localVar(x)
		return v == nil || v.Kind() == types.RecvVar || v.Kind() == types.ParamVar
	}
	return true
}

// constructs reports whether the function is a constructor of t, or an option.
func (s *scanner) constructs(t types.Type) bool {
	fn := s.fn.obj
	if fn == nil || fn.Signature().Recv() != nil || fn.Signature().Results().Len() == 0 {
		return false
	}
	made := fn.Signature().Results().At(0).Type()
	return s.classes.of(made) == Function || types.Identical(pointee(made), pointee(t))
}

// judgeWrites tells settings from state, once it is known which functions do the program's work.
func (p *Package) judgeWrites() {
	for _, w := range p.writes {
		when := WhenSetUp
		if w.changes || w.address && !w.by.Reaches(ReadsSettings) || w.by.Reaches(Operates|Waits) && !w.by.Constructs {
			when = WhenRun
		}
		p.written[w.field] = max(p.written[w.field], when)
	}
	p.writes = nil
}

// describeField returns what there is to tell of a field of owner, or nil.
func (p *Package) describeField(owner types.Type, field *types.Var) *Field {
	f := Field{Written: p.written[field.Origin()], Policy: p.holdsPolicy(owner, field)}
	f.Default, f.Variable = readTag(tagOf(owner, field))
	if pkg, name := typeName(owner); name != "" && slices.Contains([]Class{Int, Enum}, p.classes.of(field.Type())) && !catalog.Standard(pkg) {
		f.Symbol = FieldSymbol(owner, field)
	}
	if f == (Field{}) {
		return nil
	}
	return &f
}

// FieldSymbol returns "import/path.Type.field".
func FieldSymbol(owner types.Type, field *types.Var) string {
	pkg, name := typeName(owner)
	return pkg + "." + name + "." + field.Name()
}

func tagOf(owner types.Type, field *types.Var) reflect.StructTag {
	s, ok := pointee(owner).Underlying().(*types.Struct)
	for i := 0; ok && field.Exported() && i < s.NumFields(); i++ {
		if s.Field(i) == field {
			return reflect.StructTag(s.Tag(i))
		}
	}
	return ""
}

// readTag returns the default and the environment variable that a tag gives, if it does.
func readTag(tag reflect.StructTag) (value, variable string) {
	if tag == "" {
		return "", ""
	}
	for _, key := range catalog.DefaultTags {
		value = cmp.Or(value, tag.Get(key))
	}
	for _, option := range catalog.DefaultOptions {
		for part := range strings.SplitSeq(tag.Get(option[0]), ",") {
			if text, ok := strings.CutPrefix(strings.TrimSpace(part), option[1]); ok {
				value = cmp.Or(value, strings.Trim(text, "'"))
			}
		}
	}
	for _, key := range catalog.VariableTags {
		if name, _, _ := strings.Cut(tag.Get(key), ","); !strings.Contains(name, "=") {
			variable = cmp.Or(variable, name)
		}
	}
	return value, variable
}
