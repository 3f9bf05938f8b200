package guard

import (
	"fmt"
	"go/ast"
	"slices"
	"strings"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/reason"
	"github.com/retryvet/retryvet/internal/rewrite/change"
	"github.com/retryvet/retryvet/internal/rewrite/helper"
	"github.com/retryvet/retryvet/internal/rewrite/source"
)

// Protect gives a server the timeouts and the limit that it lacks. All holds the servers of the package.
func (f Fixer) Protect(s *model.Server, all []*model.Server) (*change.Fix, *reason.Reason) {
	file := source.Open(f.Pass, s.Node)
	if file == nil {
		return nil, reason.New(reason.NotEditable, s.Node, "the file is generated")
	}
	patch := file.Patch()
	at := patch.At(s.Node.Pos())
	var fields []string
	if !s.Timeouts {
		fields = f.timeouts(at, s)
	}
	handler := ""
	if s.Handler != nil && !file.Info.Types[s.Handler].IsNil() {
		handler = file.Block(s.Handler)
	}
	if !s.Sheds {
		if handler == "" {
			handler = at.Ref("net/http.DefaultServeMux")
		}
		handler = helper.Call(at, f.Settings, "ShedLoad", handler, fmt.Sprint(f.Settings.Policy.MaxInFlight))
	}

	switch node := s.Node.(type) {
	case *ast.CompositeLit:
		if s.Handler == nil && !s.Sheds {
			fields = slices.Insert(fields, 0, "Handler: "+handler)
		} else if !s.Sheds {
			wrapHandler(patch, s, handler)
		}
		addFields(patch, node, fields)
	case *ast.CallExpr:
		if s.Timeouts {
			wrapHandler(patch, s, handler)
		} else {
			spellOut(patch, node, handler, fields, slices.Index(all, s))
		}
	}
	return finish(patch, s.Node, "Set timeouts and shed load", "check the limit, and that the slowest upload and response fit")
}

// wrapHandler puts code that holds the handler in its place. It leaves the author's text to other fixes.
func wrapHandler(patch *source.Patch, s *model.Server, code string) {
	if before, after, ok := strings.Cut(code, "("+patch.Block(s.Handler)); ok {
		patch.Wrap(s.Handler, before+"(", after)
	} else {
		patch.Replace(s.Handler, code)
	}
}

// timeouts spells the fields that limit a request. A response has time for a whole retry.
func (f Fixer) timeouts(at source.Scope, s *model.Server) []string {
	fields := []string{"ReadHeaderTimeout: " + at.Duration(f.Settings.Policy.AttemptTimeout)}
	if total := f.Settings.Policy.TotalBudget; !s.Streams {
		fields = append(fields, "ReadTimeout: "+at.Duration(total), "WriteTimeout: "+at.Duration(2*total))
	}
	return fields
}

func addFields(patch *source.Patch, lit *ast.CompositeLit, fields []string) {
	// On one line an insertion would meet that of the handler's wrapper.
	if len(fields) > 0 && len(lit.Elts) > 0 && patch.LineStart(lit.Rbrace) == patch.LineStart(lit.Lbrace) {
		patch.Replace(source.Span(lit.Rbrace, lit.End()), ", "+strings.Join(fields, ", ")+"}")
	} else if len(fields) > 0 {
		patch.AddFields(lit, fields...)
	}
}

// spellOut turns a call such as http.ListenAndServe into that of the method of a server with some fields.
func spellOut(patch *source.Patch, call *ast.CallExpr, handler string, fields []string, rank int) {
	name, at := source.CalleeName(call).Name, patch.At(call.Pos())
	if len(call.Args) < 2 || len(patch.Comments(call)) > 0 {
		patch.Abandon()
		return
	}
	if handler != "" {
		fields = slices.Insert(fields, 0, "Handler: "+handler)
	}
	args := slices.Concat(call.Args[:1], call.Args[2:])
	if strings.HasPrefix(name, "Listen") {
		fields, args = slices.Insert(fields, 0, "Addr: "+patch.Block(call.Args[0])), call.Args[1:len(call.Args)-1]
	}
	var list []string
	for _, arg := range args {
		list = append(list, patch.Block(arg))
	}
	server := source.Format("&" + at.Ref("net/http.Server") + "{\n" + strings.Join(fields, ",\n") + ",\n}")
	if stmt := patch.Step(call); stmt != nil && patch.Movable(call, stmt.Pos()) {
		variable := patch.Fresh(call, "server"+strings.TrimPrefix(fmt.Sprint(rank+1), "1"), fmt.Sprint("httpServer", rank+1))
		patch.Lead(source.SecondLane, stmt, variable+" := "+server)
		server = variable
	} else {
		server = "(" + server + ")"
	}
	patch.Replace(call, server+"."+name+"("+strings.Join(list, ", ")+")")
}
