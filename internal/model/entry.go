package model

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/catalog"
)

// An EntryKind says what starts a function.
type EntryKind string

// The kinds of entry. The last two are entries only if nothing calls them.
const (
	HTTPHandler EntryKind = "http handler"
	GRPCHandler EntryKind = "grpc handler"
	Consumer    EntryKind = "consumer"
	Main        EntryKind = "main"
	Exported    EntryKind = "exported"
	Function    EntryKind = "function"
)

// Serves reports whether it is a request handler.
func (k EntryKind) Serves() bool { return k == HTTPHandler || k == GRPCHandler }

// EntryKind returns the kind of an *ast.FuncDecl or *ast.FuncLit.
func (m *Model) EntryKind(fn ast.Node) EntryKind {
	switch fn := fn.(type) {
	case *ast.FuncLit:
		return m.kindBySyntax(m.info.TypeOf(fn).(*types.Signature), fn.Body, Function)
	case *ast.FuncDecl:
		obj := m.info.Defs[fn.Name].(*types.Func)
		switch sig := obj.Signature(); {
		case sig.Recv() == nil && obj.Name() == "main" && obj.Pkg().Name() == "main":
			return Main
		case !obj.Exported():
			return m.kindBySyntax(sig, fn.Body, Function)
		case rpcService(obj) != "":
			return GRPCHandler
		default:
			return m.kindBySyntax(sig, fn.Body, Exported)
		}
	}
	return Function
}

func (m *Model) kindBySyntax(sig *types.Signature, body *ast.BlockStmt, otherwise EntryKind) EntryKind {
	var params []string
	for v := range sig.Params().Variables() {
		if isMessage(v.Type()) {
			return Consumer
		}
		pkg, name := nameOf(v.Type())
		params = append(params, pkg+"."+name)
	}
	if len(params) >= 2 && params[0] == "net/http.ResponseWriter" && params[1] == "net/http.Request" ||
		len(params) > 0 && len(params) <= 2 && slices.Contains(catalog.RequestTypes, params[len(params)-1]) {
		return HTTPHandler
	}
	for n := range ast.Preorder(body) {
		if loop, ok := n.(*ast.RangeStmt); ok && m.overMessages(loop) {
			return Consumer
		}
	}
	return otherwise
}

// overMessages reports whether n is a loop over what a queue delivers.
func (m *Model) overMessages(n ast.Node) bool {
	loop, ok := n.(*ast.RangeStmt)
	if !ok {
		return false
	}
	over, ok := m.info.TypeOf(loop.X).Underlying().(interface{ Elem() types.Type })
	return ok && isMessage(over.Elem())
}

func isMessage(t types.Type) bool {
	pkg, name := nameOf(t)
	return slices.Contains(catalog.MessageTypes, name) && slices.ContainsFunc(catalog.Consumers, func(c *catalog.Consumer) bool {
		return slices.Contains(c.Paths, pkg) || pkg == c.Paths[0]+"/types"
	})
}

// rpcService names the generated gRPC service that a method's receiver embeds, if the method overrides one of it.
func rpcService(method *types.Func) string {
	recv := method.Signature().Recv()
	if recv == nil {
		return ""
	}
	s, ok := pointee(recv.Type()).Underlying().(*types.Struct)
	if !ok {
		return ""
	}
	for field := range s.Fields() {
		if !field.Embedded() || !catalog.IsServerBase(field.Name()) {
			continue
		}
		if base, _, _ := types.LookupFieldOrMethod(field.Type(), true, nil, method.Name()); base != nil || types.IsInterface(field.Type()) {
			return strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(field.Name(), "Unimplemented"), "Unsafe"), "Server")
		}
	}
	return ""
}

func pointee(t types.Type) types.Type {
	if p, ok := types.Unalias(t).(*types.Pointer); ok {
		t = p.Elem()
	}
	return types.Unalias(t)
}

// nameOf returns the package and name of t, or of what it points to.
func nameOf(t types.Type) (pkg, name string) {
	if named, ok := pointee(t).(*types.Named); ok && named.Obj().Pkg() != nil {
		return named.Obj().Pkg().Path(), named.Obj().Name()
	}
	return "", ""
}
