package ir

import (
	"go/types"
	"slices"

	"github.com/retryvet/retryvet/internal/catalog"
)

// A Class is a family of types that the interpreter treats alike.
type Class uint8

// The classes.
const (
	Other Class = iota
	Bool
	Int
	Enum // a named integer
	Float
	Duration
	String
	Error
	Context
	Function
	Struct
	Slice
	Map
	Signal   // a channel of struct{} or bool
	Timer    // a channel of times
	Channel  // any other
	Request  // *http.Request
	Response // *http.Response
	Reader   // an interface that can be read from
	Closer   // anything else with a Close method: a connection
	Option   // a type of a catalogued library, or a list of them
	Abstract // any other interface with methods
)

// Numeric reports whether values of the class are numbers.
func (c Class) Numeric() bool { return Int <= c && c <= Duration }

// Scalar reports whether values of the class hold no reference.
func (c Class) Scalar() bool { return Bool <= c && c <= String }

var (
	errorType      = types.Universe.Lookup("error").Type()
	errorInterface = errorType.Underlying().(*types.Interface)
)

// classes remembers the class of each type.
type classes map[types.Type]Class

func (cs classes) of(t types.Type) Class {
	c, ok := cs[t]
	if !ok && t != nil {
		c = cs.classify(types.Unalias(t))
		cs[t] = c
	}
	return c
}

func (cs classes) classify(t types.Type) Class {
	pkg, name := typeName(t)
	_, pointer := t.(*types.Pointer)
	switch {
	case pkg == "time" && name == "Duration" && !pointer:
		return Duration
	case pkg == "time" && name == "Time":
		return Other
	case pkg == "context" && name == "Context":
		return Context
	case pkg == "net/http" && name == "Request" && pointer:
		return Request
	case pkg == "net/http" && name == "Response" && pointer:
		return Response
	}
	switch u := t.Underlying().(type) {
	case *types.Basic:
		return basicClass(u, name != "")
	case *types.Struct:
		return Struct
	case *types.Map:
		return Map
	case *types.Chan:
		return cs.channelClass(u)
	case *types.Array:
		return Slice
	case *types.Slice:
		if cs.named(u.Elem()) == Option {
			return Option
		}
		return Slice
	case *types.Signature:
		if configurable(t) {
			return Option
		}
		return Function
	}
	return cs.referenceClass(t)
}

// named classifies an element without following a recursive type.
func (cs classes) named(t types.Type) Class {
	if configurable(t) {
		return Option
	}
	return Other
}

func (cs classes) referenceClass(t types.Type) Class {
	if _, generic := t.(*types.TypeParam); generic {
		return Other
	}
	iface, abstract := t.Underlying().(*types.Interface)
	switch {
	case types.Implements(t, errorInterface):
		return Error
	case configurable(t):
		return Option
	case abstract && hasMethod(t, "Read") && iface.NumMethods() <= 4:
		return Reader
	case hasMethod(t, "Close"):
		return Closer
	case abstract && iface.NumMethods() > 0:
		return Abstract
	}
	return Other
}

func basicClass(b *types.Basic, named bool) Class {
	switch info := b.Info(); {
	case info&types.IsBoolean != 0:
		return Bool
	case info&types.IsInteger != 0 && named:
		return Enum
	case info&types.IsInteger != 0:
		return Int
	case info&types.IsFloat != 0:
		return Float
	case info&types.IsString != 0:
		return String
	}
	return Other
}

func (cs classes) channelClass(ch *types.Chan) Class {
	if pkg, name := typeName(ch.Elem()); pkg == "time" && name == "Time" {
		return Timer
	} else if pkg == "os" && name == "Signal" {
		return Signal
	}
	switch elem := ch.Elem().Underlying().(type) {
	case *types.Struct:
		if elem.NumFields() == 0 {
			return Signal
		}
	case *types.Basic:
		if elem.Kind() == types.Bool {
			return Signal
		}
	}
	return Channel
}

// configurable reports whether t is a client, policy or option of a catalogued library.
func configurable(t types.Type) bool {
	pkg, name := typeName(t)
	lib := catalog.Find(pkg)
	if lib == nil {
		return false
	}
	if !catalog.Standard(pkg) {
		return lib.Retry != nil || lib.Protocol != catalog.Opaque
	}
	return slices.Contains([]string{"Client", "Transport", "RoundTripper", "Dialer", "DB"}, name)
}

func hasMethod(t types.Type, name string) bool {
	obj, _, _ := types.LookupFieldOrMethod(t, true, nil, name)
	_, ok := obj.(*types.Func)
	return ok
}

// typeName returns the package and name of t, or of what it points to.
func typeName(t types.Type) (pkg, name string) {
	named, ok := types.Unalias(pointee(t)).(*types.Named)
	if !ok {
		return "", ""
	}
	if p := named.Obj().Pkg(); p != nil {
		pkg = p.Path()
	}
	return pkg, named.Obj().Name()
}

// pointee returns what t points to, or t.
func pointee(t types.Type) types.Type {
	if t == nil {
		return types.Typ[types.Invalid]
	}
	if p, ok := t.Underlying().(*types.Pointer); ok {
		return p.Elem()
	}
	return t
}

func describe(t types.Type) *Type {
	d := &Type{Interface: types.IsInterface(t)}
	d.Pkg, d.Name = typeName(t)
	_, d.Map = t.Underlying().(*types.Map)
	if !d.Interface {
		if t = types.NewPointer(pointee(t)); !types.Implements(t, errorInterface) {
			return d
		}
	}
	for m := range types.NewMethodSet(t).Methods() {
		d.Methods = append(d.Methods, m.Obj().Name())
	}
	return d
}

// funcName returns the package of fn and its name there, such as "Client.Do".
func funcName(fn *types.Func) (pkg, name string) {
	fn = fn.Origin()
	if fn.Pkg() != nil {
		pkg = fn.Pkg().Path()
	}
	if recv := fn.Signature().Recv(); recv != nil {
		_, owner := typeName(recv.Type())
		return pkg, owner + "." + fn.Name()
	}
	return pkg, fn.Name()
}

// SymbolOf returns the name under which a function is known to the interpreter.
func SymbolOf(fn *types.Func) string {
	pkg, name := funcName(fn)
	return pkg + "." + name
}
