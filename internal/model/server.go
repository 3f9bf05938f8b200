package model

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/catalog"
	"github.com/retryvet/retryvet/internal/ir"
)

// A Server is one of net/http whose handlers retry.
type Server struct {
	Node    ast.Expr // an http.Server literal, or a call such as http.ListenAndServe
	Handler ast.Expr // nil for the default mux, if it is not written

	Timeouts bool // it has some
	Sheds    bool // something in front of the retries may turn requests away
	Streams  bool // some responses are meant to stay open
}

// Servers returns those that some files of the package make.
func (m *Model) Servers(files []*ast.File) (servers []*Server) {
	var declarations map[types.Object]ast.Node
	for _, file := range files {
		for _, decl := range file.Decls {
			for n := range ast.Preorder(decl) {
				s := m.server(n, decl)
				if s == nil {
					continue
				}
				if declarations == nil {
					declarations = m.declarations(files)
				}
				r := &reach{Model: m, Server: s, files: files, declarations: declarations, home: decl}
				if r.search(); r.retries {
					servers = append(servers, s)
				}
			}
		}
	}
	return servers
}

// server returns the one that n makes, or nil.
func (m *Model) server(n ast.Node, decl ast.Decl) *Server {
	switch n := n.(type) {
	case *ast.CallExpr:
		switch m.symbolCalled(n) {
		case "net/http.ListenAndServe", "net/http.ListenAndServeTLS":
			return &Server{Node: n, Handler: n.Args[len(n.Args)-1]}
		case "net/http.Serve", "net/http.ServeTLS":
			return &Server{Node: n, Handler: n.Args[min(1, len(n.Args)-1)]}
		}
	case *ast.CompositeLit:
		if pkg, name := nameOf(m.info.TypeOf(n)); pkg != "net/http" || name != "Server" {
			return nil
		}
		s := &Server{Node: n}
		set := func(field string, value ast.Expr) {
			if field == "Handler" {
				s.Handler = value
			}
			s.Timeouts = s.Timeouts || strings.HasSuffix(field, "Timeout") && field != "IdleTimeout"
		}
		for other := range ast.Preorder(decl) {
			if pair, ok := other.(*ast.KeyValueExpr); ok && slices.Contains(n.Elts, ast.Expr(pair)) {
				set(types.ExprString(pair.Key), pair.Value)
			} else if assign, ok := other.(*ast.AssignStmt); ok && len(assign.Lhs) == 1 {
				if field, ok := assign.Lhs[0].(*ast.SelectorExpr); ok && m.info.Selections[field] != nil && types.Identical(pointee(m.info.TypeOf(field.X)), pointee(m.info.TypeOf(n))) {
					set(field.Sel.Name, assign.Rhs[0])
				}
			}
		}
		return s
	}
	return nil
}

// declarations returns the code of the functions of the package.
func (m *Model) declarations(files []*ast.File) map[types.Object]ast.Node {
	declarations := make(map[types.Object]ast.Node)
	for _, file := range files {
		for _, decl := range file.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && fn.Body != nil {
				declarations[m.info.Defs[fn.Name]] = fn
			}
		}
	}
	return declarations
}

// A reach is the search for the code that a server runs. Routers keep their
// handlers in maps, so it goes by what the code refers to.
type reach struct {
	*Model
	*Server
	files        []*ast.File
	declarations map[types.Object]ast.Node
	home         ast.Decl

	queue   []ast.Node
	seen    map[types.Object]bool
	retries bool
}

func (r *reach) add(n ast.Node) {
	if n != nil && !slices.Contains(r.queue, n) {
		r.queue = append(r.queue, n)
	}
}

func (r *reach) search() {
	r.seen = make(map[types.Object]bool)
	if r.Handler == nil || r.info.Types[r.Handler].IsNil() {
		r.addRegistered()
	} else {
		r.add(r.Handler)
	}
	for n := range ast.Preorder(r.home) {
		if name, ok := n.(*ast.Ident); ok && name.Name == "LimitListener" {
			r.Sheds = true
		}
	}
	for i := 0; i < len(r.queue); i++ {
		for n := range ast.Preorder(r.queue[i]) {
			if name, ok := n.(*ast.Ident); ok {
				r.visit(r.info.Uses[name])
			} else if r.isHandler(n) {
				r.visitHandler(n)
			}
		}
	}
}

// addRegistered adds what the package gives to the default mux.
func (r *reach) addRegistered() {
	for _, file := range r.files {
		for n := range ast.Preorder(file) {
			if call, ok := n.(*ast.CallExpr); ok && slices.Contains([]string{"net/http.Handle", "net/http.HandleFunc"}, r.symbolCalled(call)) {
				r.add(call)
			}
		}
	}
}

func (r *reach) visitHandler(fn ast.Node) {
	for _, p := range r.Paths(fn) {
		if p.Entry.Node == fn && p.Retried() && !p.Loopback {
			r.retries, r.Sheds = true, r.Sheds || p.Guarded(catalog.Bulkhead, catalog.Limiter)
		}
	}
	// It sheds load if it refuses requests by a count, a full channel or a limiter.
	refuses, counts := false, false
	for n := range ast.Preorder(fn) {
		switch n := n.(type) {
		case *ast.Ident:
			refuses = refuses || n.Name == "StatusServiceUnavailable" || n.Name == "StatusTooManyRequests"
		case *ast.BasicLit:
			refuses = refuses || n.Value == "503" || n.Value == "429"
		case *ast.SendStmt, *ast.IncDecStmt:
			counts = true
		case *ast.CallExpr:
			counts = counts || strings.HasPrefix(r.symbolCalled(n), "sync/atomic.")
		}
	}
	r.Sheds = r.Sheds || refuses && counts
}

func (r *reach) visit(obj types.Object) {
	if obj == nil || obj.Pkg() == nil || r.seen[obj] {
		return
	}
	r.seen[obj] = true
	r.Streams = r.Streams || slices.Contains([]string{"Flusher", "Hijacker", "ResponseController", "NewResponseController", "Upgrade", "Accept"}, obj.Name())
	if serve, _, _ := types.LookupFieldOrMethod(obj.Type(), true, obj.Pkg(), "ServeHTTP"); serve != nil {
		r.visit(serve)
	}
	switch obj := obj.(type) {
	case *types.Func:
		r.visitFunc(obj.Origin())
	case *types.Var:
		r.visitVar(obj)
	}
}

func (r *reach) visitFunc(fn *types.Func) {
	symbol := ir.SymbolOf(fn)
	guard := catalog.GuardOf(fn.Pkg().Path(), strings.TrimPrefix(symbol, fn.Pkg().Path()+"."))
	r.Timeouts, r.Sheds = r.Timeouts || symbol == "net/http.TimeoutHandler", r.Sheds || guard == catalog.Bulkhead || guard == catalog.Limiter
	if decl := r.declarations[fn]; decl != nil {
		r.add(decl)
	} else if !catalog.Standard(fn.Pkg().Path()) {
		retries, limited := r.Handles(fn)
		r.retries, r.Sheds = r.retries || retries, r.Sheds || limited || catalog.MayShed(symbol)
	}
}

// visitVar adds the statements that set up a router.
func (r *reach) visitVar(v *types.Var) {
	if v.Pkg().Path() == "net/http" && v.Name() == "DefaultServeMux" {
		r.addRegistered()
	}
	routes, _, _ := types.LookupFieldOrMethod(v.Type(), true, v.Pkg(), "ServeHTTP")
	if _, function := v.Type().Underlying().(*types.Signature); routes == nil && !function {
		return
	}
	for _, file := range r.files {
		ast.Inspect(file, func(n ast.Node) bool {
			switch n.(type) {
			case *ast.AssignStmt, *ast.ExprStmt, *ast.ValueSpec, *ast.KeyValueExpr:
				if r.names(n, v) && !r.serves(n) {
					r.add(n)
					return false
				}
			}
			return true
		})
	}
}

func (r *reach) names(n ast.Node, v *types.Var) bool {
	for n := range ast.Preorder(n) {
		if r.variable(n) == v {
			return true
		}
	}
	return false
}

// serves reports whether n makes a server, which may have other handlers.
func (r *reach) serves(n ast.Node) bool {
	for n := range ast.Preorder(n) {
		if r.server(n, r.home) != nil {
			return true
		}
	}
	return false
}
