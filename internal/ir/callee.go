package ir

import (
	"go/types"
	"reflect"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/catalog"
)

const grpcPath = "google.golang.org/grpc"

// callee describes a function, or a func value if fn is nil.
func (cs classes) callee(fn *types.Func, sig *types.Signature) *Callee {
	c := &Callee{Trait: shape(sig)}
	if fn != nil {
		c.Pkg, c.Name = funcName(fn)
		if c.Pkg == "" || catalog.Standard(c.Pkg) {
			c.Trait |= Std
		}
		if recv := fn.Signature().Recv(); recv != nil {
			c.Trait |= Method | methodShape(fn, recv.Type(), sig)
			c.Params = append(c.Params, cs.of(recv.Type()))
		}
	} else {
		c.Params = append(c.Params, Function)
	}
	for v := range sig.Params().Variables() {
		c.Params = append(c.Params, cs.of(v.Type()))
	}
	for v := range sig.Results().Variables() {
		c.Results = append(c.Results, cs.of(v.Type()))
	}
	return c
}

func shape(sig *types.Signature) Trait {
	var traits Trait
	params, results := sig.Params(), sig.Results()
	if sig.Variadic() {
		elem := params.At(params.Len() - 1).Type()
		if s, ok := elem.Underlying().(*types.Slice); ok {
			elem = s.Elem()
		}
		if pkg, name := typeName(elem); pkg == grpcPath && name == "CallOption" {
			traits |= RPC
		} else if results.Len() == 0 {
			traits |= Logs
		}
	}
	for v := range results.Variables() {
		if holdsStatus(v.Type()) {
			traits |= Answers
		}
	}
	for v := range params.Variables() {
		if pkg, name := typeName(v.Type()); pkg == "io" && (name == "Reader" || name == "ReadCloser") {
			traits |= Drains
		}
	}
	if results.Len() == 3 && isResponse(results.At(1).Type()) {
		traits |= Wraps
	} else if results.Len() == 2 && hasStatusCode(results.At(0).Type()) {
		traits |= Carries
	}
	if params.Len() == 1 && results.Len() == 0 && types.Identical(params.At(0).Type(), types.Typ[types.String]) {
		traits |= Logs
	}
	if results.Len() > 0 && traits&RPC != 0 && hasMethod(results.At(0).Type(), "RecvMsg") {
		traits |= Stream
	}
	if params.Len() == 1 && results.Len() == 1 && types.IsInterface(results.At(0).Type()) {
		if pkg, name := typeName(params.At(0).Type()); pkg == grpcPath && (name == "ClientConnInterface" || name == "ClientConn") {
			traits |= Stub
		}
	}
	return traits
}

// isResponse reports whether t points to an http.Response, or to a struct that embeds one.
func isResponse(t types.Type) bool {
	if _, pointer := t.(*types.Pointer); !pointer {
		return false
	}
	status, _, _ := types.LookupFieldOrMethod(t, true, nil, "StatusCode")
	return status != nil && status.Pkg().Path() == "net/http"
}

// hasStatusCode reports whether t has a field of that name which is an int, or such a method.
func hasStatusCode(t types.Type) bool {
	status, _, _ := types.LookupFieldOrMethod(t, true, nil, "StatusCode")
	return status != nil && slices.Contains([]string{"int", "func() int"}, status.Type().String())
}

// holdsStatus reports whether t is a number, a flag, a response or a small struct with one of them.
func holdsStatus(t types.Type) bool {
	plain := func(t types.Type) bool {
		basic, ok := t.Underlying().(*types.Basic)
		pkg, name := typeName(t)
		return ok && basic.Info()&(types.IsInteger|types.IsBoolean) != 0 && basic.Kind() != types.Int64 || pkg == "net/http" && name == "Response"
	}
	const fewFields = 6
	s, ok := pointee(t).Underlying().(*types.Struct)
	return plain(t) || ok && s.NumFields() <= fewFields && slices.ContainsFunc(slices.Collect(s.Fields()), func(f *types.Var) bool { return plain(f.Type()) })
}

func methodShape(fn *types.Func, recv types.Type, sig *types.Signature) Trait {
	var traits Trait
	if types.IsInterface(recv) {
		traits |= Dynamic
	}
	takesBytes := sig.Params().Len() > 0 && types.Identical(sig.Params().At(0).Type(), types.NewSlice(types.Typ[types.Byte]))
	switch name := fn.Name(); {
	case name == "Close" && sig.Params().Len() == 0, name == "Write" && takesBytes && sig.Results().Len() == 2, name == "Seek",
		name == "Unwrap", name == "Cause" && sig.Params().Len() == 0:
		traits |= Local
	case name == "Read" && takesBytes, name == "Accept" && sig.Results().Len() == 2, name == "Recv" && hasMethod(recv, "RecvMsg"):
		traits |= Reads
	}
	return traits
}

// Row returns the library and the row that describe the callee. The role is
// Unlisted if there is none.
func (c *Callee) Row() (*catalog.Library, catalog.Row) {
	lib := catalog.Find(c.Pkg)
	if lib == nil {
		return nil, catalog.Row{}
	}
	row, wildcard := lib.Row(c.Name)
	if !wildcard {
		return lib, row
	}
	switch row.Role {
	case catalog.Send:
		if c.Fails() || slices.Contains(c.Params, Context) {
			return lib, row
		}
	case catalog.Make, catalog.Set:
		if len(c.Results) > 0 && (c.Results[0] == Option || c.Results[0] == Struct) {
			return lib, row
		}
	}
	return lib, catalog.Row{}
}

// Opaque reports whether a call of c is an operation that cannot be seen into.
func (c *Callee) Opaque() bool {
	return (c.Name == "" || c.Is(Dynamic)) && c.Fails() && !c.Is(Std|Local|Reads)
}

// Listens reports whether a call of c waits for something from afar, and fails for good once the other side has gone.
// The readers of io and bufio may as well read a file, and an error of ReadFrom or Accept is about one peer.
func (c *Callee) Listens() bool {
	_, row := c.Row()
	network := !c.Is(Std) || c.Pkg == "net" && !strings.Contains(c.Name, "ReadFrom")
	return c.Fails() && network && !strings.Contains(c.Name, ".Accept") && (row.Role == catalog.Receive || c.Is(Reads) && !strings.HasSuffix(c.Name, ".Read"))
}

// keyTag returns the JSON name of a field of owner if only that is named like an idempotency key, or "".
func keyTag(owner types.Type, field *types.Var) string {
	s, ok := pointee(owner).Underlying().(*types.Struct)
	for i := 0; ok && field.Exported() && i < s.NumFields(); i++ {
		if s.Field(i) != field || s.Tag(i) == "" {
			continue
		}
		if name, _, _ := strings.Cut(reflect.StructTag(s.Tag(i)).Get("json"), ","); catalog.IsKey(name) && !catalog.IsKey(field.Name()) {
			return name
		}
	}
	return ""
}

// keyed reports whether t is a struct with a field named like an idempotency key.
func keyed(t types.Type) bool {
	s, ok := pointee(t).Underlying().(*types.Struct)
	if !ok {
		return false
	}
	for field := range s.Fields() {
		if catalog.IsKey(field.Name()) || catalog.IsRequestID(field.Name()) || keyTag(t, field) != "" {
			return true
		}
	}
	return false
}
