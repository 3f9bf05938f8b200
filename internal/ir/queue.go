package ir

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/retryvet/retryvet/internal/catalog"
)

// A Queue is where a loop or a function gets its item from. Syntax only shows that the
// item may go back there; whether a failure sends it is for the interpreter to find.
type Queue struct {
	Consumer string // its name in the catalog, or "" for a channel
	Limited  bool   // the package sets a limit on deliveries
	ByError  bool   // the function hands its item back by returning an error
}

// A consumer is a queue or broker as one package uses it.
type consumer struct {
	*catalog.Consumer
	limited, once bool
	registered    []types.Object // the functions that the package names as handlers
}

func (c *consumer) queue() *Queue { return &Queue{Consumer: c.Name, Limited: c.limited} }

// findConsumers notes the queues and brokers that the package uses, other than for one delivery only.
func (p *Package) findConsumers(files []*ast.File) {
	// A type is often named through an alias, so a direct import is not needed.
	near := make(map[string]bool)
	for _, direct := range p.types.Imports() {
		near[direct.Path()] = true
		for _, indirect := range direct.Imports() {
			near[indirect.Path()] = true
		}
	}
	for _, known := range catalog.Consumers {
		if !slices.ContainsFunc(known.Paths, func(path string) bool { return near[path] }) {
			continue
		}
		c := consumer{Consumer: known}
		for _, file := range files {
			for n := range ast.Preorder(file) {
				p.noteLimit(&c, n)
				p.noteRegistered(&c, n)
			}
		}
		if !c.once {
			p.consumers = append(p.consumers, c)
		}
	}
}

func (p *Package) noteLimit(c *consumer, n ast.Node) {
	var name, value ast.Expr
	switch n := n.(type) {
	case *ast.KeyValueExpr:
		name, value = n.Key, n.Value
	case *ast.AssignStmt:
		name, value = n.Lhs[0], n.Rhs[0]
	case *ast.CallExpr:
		if len(n.Args) == 1 {
			name, value = n.Fun, n.Args[0]
		}
	}
	if index, ok := name.(*ast.IndexExpr); ok {
		name = index.Index
	}
	key := p.info.Types[name].Value
	isKey := key != nil && key.Kind() == constant.String && constant.StringVal(key) == c.Limit
	if obj := p.named(name); c.Limit == "" || !isKey && (obj == nil || obj.Pkg() == nil || !c.Lists([]string{c.Limit}, obj.Pkg().Path(), obj.Name())) {
		return
	}
	limit := p.info.Types[value].Value
	c.limited, c.once = true, c.once || limit != nil && limit.String() == constant.MakeInt64(c.Once).String()
}

// noteRegistered notes the functions that a call names as handlers, and the exported methods of the values that it does.
func (p *Package) noteRegistered(c *consumer, n ast.Node) {
	if !p.callsOne(n, c, c.Register) {
		return
	}
	args := n.(*ast.CallExpr).Args
	for _, arg := range args[:min(2, len(args))] {
		c.registered = append(c.registered, p.named(arg))
		for method := range types.NewMethodSet(p.info.TypeOf(arg)).Methods() {
			if method.Obj().Exported() {
				c.registered = append(c.registered, method.Obj())
			}
		}
	}
}

// named returns what a name or a selector refers to, or nil.
func (p *Package) named(e ast.Expr) types.Object {
	if selector, ok := e.(*ast.SelectorExpr); ok {
		e = selector.Sel
	}
	name, _ := e.(*ast.Ident)
	return p.info.Uses[name]
}

// calledName returns the package and name of the function that n calls, if it is a call.
func (p *Package) calledName(n ast.Node) (pkg, name string) {
	if call, ok := n.(*ast.CallExpr); ok {
		if fn, ok := typeutil.Callee(p.info, call).(*types.Func); ok {
			return funcName(fn)
		}
	}
	return "", ""
}

func (p *Package) callsOne(n ast.Node, c *consumer, list []string) bool {
	pkg, name := p.calledName(n)
	return c.Lists(list, pkg, name)
}

// listensIn reports whether n is a loop with no end that reads from a connection.
func (p *Package) listensIn(n ast.Node) bool {
	loop, ok := n.(*ast.ForStmt)
	return ok && loop.Cond == nil && slices.ContainsFunc(slices.Collect(ast.Preorder(loop.Body)), func(n ast.Node) bool {
		call, ok := n.(*ast.CallExpr)
		if !ok {
			return false
		}
		fn, ok := typeutil.Callee(p.info, call).(*types.Func)
		return ok && p.calleeOf(fn, fn.Signature()).Listens()
	})
}

// handsOn returns Requeues if n sends an item on a channel or settles a message, and Listens for a loop that does so.
func (p *Package) handsOn(n ast.Node) Reach {
	if p.listensIn(n) {
		return Listens
	}
	send, sends := n.(*ast.SendStmt)
	if sends && p.itemType(send.Chan) != nil || slices.ContainsFunc(p.consumers, func(c consumer) bool { return c.Settles(p.calledName(n)) }) {
		return Requeues
	}
	return 0
}

// itemType returns what a channel carries, or nil if that is a signal, a time or an error.
func (p *Package) itemType(ch ast.Expr) types.Type {
	t := p.info.TypeOf(ch)
	if p.classes.of(t) != Channel {
		return nil
	}
	if item := t.Underlying().(*types.Chan).Elem(); p.classes.of(item) != Error {
		return item
	}
	return nil
}

// received returns the type of the item that n takes from a channel, or nil.
func (p *Package) received(n ast.Node) types.Type {
	if loop, ok := n.(*ast.RangeStmt); ok {
		return p.itemType(loop.X)
	} else if recv, ok := n.(*ast.UnaryExpr); ok && recv.Op == token.ARROW {
		return p.itemType(recv.X)
	}
	return nil
}

// loopQueue returns the queue that a loop takes items from and may hand them back to, or nil.
func (p *Package) loopQueue(loop ast.Node) (queue *Queue) {
	ast.Inspect(loop, func(n ast.Node) bool {
		if _, literal := n.(*ast.FuncLit); literal || queue != nil || n != loop && isLoop(n) {
			return false
		}
		item := p.received(n)
		for _, c := range p.consumers {
			if (item != nil && c.Take == nil || p.takes(n, &c)) && p.maySettle(loop, &c) {
				queue = c.queue()
				return false
			}
		}
		sendsOne := func(n ast.Node) bool {
			send, ok := n.(*ast.SendStmt)
			return ok && p.itemType(send.Chan) != nil && types.Identical(p.itemType(send.Chan), item)
		}
		if item != nil && p.leadsTo(loop, sendsOne, make(map[string]bool)) {
			queue = &Queue{}
		}
		return true
	})
	return queue
}

// handlerQueue returns the queue that a function handles one item of and may hand it back to, or nil.
func (p *Package) handlerQueue(node ast.Node, sig *types.Signature, body *ast.BlockStmt) *Queue {
	fails := sig.Results().Len() > 0 && p.classes.of(sig.Results().At(sig.Results().Len()-1).Type()) == Error
	for _, c := range p.consumers {
		decl, _ := node.(*ast.FuncDecl)
		isHandler, hasItem := decl != nil && slices.Contains(c.registered, p.info.Defs[decl.Name]), false
		if sig.Params().Len() == 2 && c.Task != "" {
			pkg, name := typeName(sig.Params().At(1).Type())
			isHandler = isHandler || c.Lists([]string{c.Task}, pkg, name)
		}
		ast.Inspect(node, func(n ast.Node) bool {
			if _, literal := n.(*ast.FuncLit); literal && n != node || isLoop(n) && p.loopQueue(n) != nil {
				return false
			}
			// Anyone may add to a work queue, but only the holder of a message can settle it.
			hasItem = hasItem || p.takes(n, &c) || c.Take == nil && c.Settles(p.calledName(n))
			isHandler = isHandler || p.callsOne(n, &c, c.Inside)
			return true
		})
		if queue := c.queue(); isHandler && fails || hasItem && p.maySettle(body, &c) {
			queue.ByError = isHandler
			return queue
		}
	}
	return nil
}

func isLoop(n ast.Node) bool {
	switch n.(type) {
	case *ast.ForStmt, *ast.RangeStmt:
		return true
	}
	return false
}

// takes reports whether n declares a message, or fetches an item.
func (p *Package) takes(n ast.Node, c *consumer) bool {
	name, _ := n.(*ast.Ident)
	v, declares := p.info.Defs[name].(*types.Var)
	return declares && c.Delivers(typeName(v.Type())) || p.callsOne(n, c, c.Take)
}

func (p *Package) maySettle(code ast.Node, c *consumer) bool {
	return p.leadsTo(code, func(n ast.Node) bool {
		pkg, name := p.calledName(n)
		// Another package of the module cannot be searched, only run.
		elsewhere := p.imported[pkg+"."+name]
		return c.Settles(pkg, name) || elsewhere.Reaches(Requeues) && elsewhere.Module == p.Module
	}, make(map[string]bool))
}

// leadsTo reports whether code, or a function of the package that it calls, hands an item on in a certain way.
func (p *Package) leadsTo(code ast.Node, handsOn func(ast.Node) bool, seen map[string]bool) bool {
	for n := range ast.Preorder(code) {
		if handsOn(n) {
			return true
		}
		pkg, name := p.calledName(n)
		if callee := p.symbols[pkg+"."+name]; callee.Reaches(Requeues) && !seen[callee.Name] {
			seen[callee.Name] = true
			if i := slices.IndexFunc(p.funcs, func(fn *function) bool { return fn.Symbol == callee }); p.leadsTo(p.funcs[i].node, handsOn, seen) {
				return true
			}
		}
	}
	return false
}
