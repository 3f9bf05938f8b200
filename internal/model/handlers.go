package model

import (
	"go/ast"
	"go/constant"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/ir"
	"github.com/retryvet/retryvet/internal/outcome"
)

// RPC is the method of an [Endpoint] of gRPC.
const RPC = "RPC"

// An Endpoint is some requests, and the function that serves them.
type Endpoint struct {
	Method string // "" for any
	// Pattern is a path as a router takes it, or "Service/Method" of gRPC.
	Pattern string
	// Funcs holds the functions that are named where it is registered. The handler
	// is one of them or a literal in one, and the others are middleware.
	Funcs []string
}

// Endpoints returns those that some files register with a router, or declare as methods of a gRPC server.
func (m *Model) Endpoints(files []*ast.File) (endpoints []Endpoint) {
	literals := make(map[ast.Node]string)
	for id, node := range m.CodeNodes() {
		if id.Instr == ir.Whole {
			literals[node] = id.Func
		}
	}
	for _, file := range files {
		methods := make(map[ast.Expr]string) // that gorilla's Methods adds to a route
		for n := range ast.Preorder(file) {
			switch n := n.(type) {
			case *ast.FuncDecl:
				if fn, ok := m.info.Defs[n.Name].(*types.Func); ok && fn.Exported() && rpcService(fn) != "" {
					endpoints = append(endpoints, Endpoint{RPC, rpcService(fn) + "/" + fn.Name(), []string{ir.SymbolOf(fn)}})
				}
			case *ast.CallExpr:
				if on, ok := n.Fun.(*ast.SelectorExpr); ok && on.Sel.Name == "Methods" && len(n.Args) == 1 {
					methods[on.X] = m.text(n.Args[0])
				} else if e := m.registration(n, literals); e.Pattern != "" && e.Funcs != nil {
					if method := methods[n]; method != "" {
						e.Method = method
					}
					endpoints = append(endpoints, e)
				}
			}
		}
	}
	return endpoints
}

// registration reads a call such as mux.HandleFunc("POST /orders", h.Place) or r.POST("/orders", auth(place)).
func (m *Model) registration(call *ast.CallExpr, literals map[ast.Node]string) (e Endpoint) {
	selector, ok := call.Fun.(*ast.SelectorExpr)
	if !ok {
		return e
	}
	if e.Method, ok = catalog.RouteMethod(selector.Sel.Name); !ok {
		return e
	}
	for _, arg := range call.Args {
		text := m.text(arg)
		if slash := strings.Index(text, "/"); e.Pattern != "" {
			e.Funcs = append(e.Funcs, m.handlersIn(arg, literals)...)
		} else if slash >= 0 && !strings.Contains(text, "://") {
			if method, _, found := strings.Cut(text[:slash], " "); found {
				e.Method = method
			}
			e.Pattern = text[slash:]
		} else if method, _ := catalog.RouteMethod(text); method != "" {
			e.Method = method
		}
	}
	return e
}

// handlersIn returns the functions in an argument that may be a handler or make one.
func (m *Model) handlersIn(arg ast.Expr, literals map[ast.Node]string) (names []string) {
	serve := func(e ast.Expr) *types.Func {
		if t := m.info.TypeOf(e); t != nil {
			method, _, _ := types.LookupFieldOrMethod(t, true, nil, "ServeHTTP")
			fn, _ := method.(*types.Func)
			return fn
		}
		return nil
	}
	if _, isFunc := m.info.TypeOf(arg).Underlying().(*types.Signature); !isFunc && serve(arg) == nil {
		return nil
	}
	add := func(fn *types.Func) {
		if fn != nil && fn.Pkg() != nil && fn.Pkg().Path() != "net/http" {
			names = append(names, ir.SymbolOf(fn.Origin()))
		}
	}
	add(serve(arg))
	switch arg := ast.Unparen(arg).(type) {
	case *ast.FuncLit:
		names = append(names, literals[arg])
	case *ast.CallExpr:
		for _, inner := range arg.Args {
			names = append(names, m.handlersIn(inner, literals)...)
		}
		add(typeutil.StaticCallee(m.info, arg))
	default:
		fn, _ := typeutil.Callee(m.info, &ast.CallExpr{Fun: arg}).(*types.Func)
		add(fn)
	}
	return names
}

// text returns the value of a constant string, or "".
func (m *Model) text(e ast.Expr) string {
	if v := m.info.Types[e].Value; v != nil && v.Kind() == constant.String {
		return constant.StringVal(v)
	}
	return ""
}

// Answers returns the failures that a handler can answer with: any, unless it
// keeps its http.ResponseWriter to itself and writes only constant statuses.
func (m *Model) Answers(handler ast.Node) outcome.Set {
	var params *ast.FieldList
	var body *ast.BlockStmt
	switch fn := handler.(type) {
	case *ast.FuncDecl:
		params, body = fn.Type.Params, fn.Body
	case *ast.FuncLit:
		params, body = fn.Type.Params, fn.Body
	}
	if m.EntryKind(handler) == GRPCHandler {
		return outcome.Codes
	}
	if params.NumFields() == 0 || len(params.List[0].Names) == 0 || m.info.TypeOf(params.List[0].Type).String() != "net/http.ResponseWriter" {
		return outcome.Statuses
	}
	writer := m.info.Defs[params.List[0].Names[0]]
	isWriter := func(e ast.Expr) bool { id, ok := e.(*ast.Ident); return ok && m.info.Uses[id] == writer }
	var answers outcome.Set
	unexplained := 0
	for n := range ast.Preorder(body) {
		if e, ok := n.(ast.Expr); ok && isWriter(e) {
			unexplained++
		}
		call, ok := n.(*ast.CallExpr)
		if !ok {
			continue
		}
		selector, ok := call.Fun.(*ast.SelectorExpr)
		fn := typeutil.Callee(m.info, call)
		if !ok || fn == nil || fn.Pkg() == nil || !isWriter(selector.X) && !slices.ContainsFunc(call.Args, isWriter) {
			continue
		}
		switch name := fn.Pkg().Path() + "." + fn.Name(); {
		case name == "net/http.Error", name == "net/http.WriteHeader":
			status := m.info.Types[call.Args[len(call.Args)-1]].Value
			if status == nil {
				return outcome.Statuses
			}
			n, _ := constant.Int64Val(status)
			answers = answers.Union(outcome.Of(int(n)).Intersect(outcome.Statuses))
			unexplained--
		case isWriter(selector.X), slices.Contains([]string{"io", "fmt", "encoding/json"}, fn.Pkg().Path()):
			unexplained--
		}
	}
	if unexplained > 0 {
		return outcome.Statuses
	}
	return answers
}
