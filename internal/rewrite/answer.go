package rewrite

import (
	"go/ast"
	"go/types"
	"path/filepath"
	"reflect"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/reason"
	"github.com/retryvet/retryvet/internal/rewrite/helper"
	"github.com/retryvet/retryvet/internal/rewrite/loop"
	"github.com/retryvet/retryvet/internal/rewrite/source"
	"github.com/retryvet/retryvet/internal/settings"
)

// An Answer is what one package has for the fixes of others.
type Answer struct {
	Targets []settings.Target
	Replies []Reply
}

// A Reply holds the edits that were requested, or else why there are none.
type Reply struct {
	settings.Request
	Edits   []Edit
	Refusal string
}

// An Edit replaces some bytes of the package's file with a base name.
type Edit struct {
	File       string
	Start, End int
	New        string
}

// requested holds the planner of each kind of [settings.Request].
var requested = map[string]func(*Fixer, *ast.FuncDecl) (*Fix, *reason.Reason){
	nameOperation:  func(f *Fixer, decl *ast.FuncDecl) (*Fix, *reason.Reason) { return f.calls.NameOperation(decl) },
	TakeKey:        func(f *Fixer, decl *ast.FuncDecl) (*Fix, *reason.Reason) { return f.calls.SendKey(decl, true) },
	makeKey:        func(f *Fixer, decl *ast.FuncDecl) (*Fix, *reason.Reason) { return f.calls.SendKey(decl, false) },
	writeOnce:      (*Fixer).writeOnceIn,
	loop.CarryEdit: func(f *Fixer, decl *ast.FuncDecl) (*Fix, *reason.Reason) { return f.loops.Carry(decl) },
	stopOnCarried:  (*Fixer).stopOnCarriedIn,
	dropRetry:      (*Fixer).dropRetryIn,
	switchOff:      (*Fixer).switchOffIn,
	limitCall:      (*Fixer).limitCallIn,
}

// AnswerName is the name of the analyzer that answers.
const AnswerName = "retryanswer"

// NewAnswerer returns the analyzer whose result is the [Answer] to the questions in the settings' Env, or nil.
func NewAnswerer(s *settings.Settings) *analysis.Analyzer {
	return &analysis.Analyzer{
		Name:       AnswerName,
		Doc:        "give the command what the fixes of other packages need",
		Requires:   []*analysis.Analyzer{model.Analyzer, source.Analyzer},
		ResultType: reflect.TypeFor[*Answer](),
		Run: model.Exclusively(func(pass *analysis.Pass) (any, error) {
			var answer *Answer
			if s.Host.Env.WantsTargets {
				answer = &Answer{Targets: helper.Exported(pass, *s)}
			} else if len(s.Host.Env.Requests) > 0 {
				answer = &Answer{Replies: New(pass, pass.ResultOf[model.Analyzer].(*model.Model), *s).replies()}
			}
			return answer, nil
		}),
	}
}

func (f *Fixer) replies() (replies []Reply) {
	for _, request := range f.settings.Host.Env.Requests {
		if request.Package != f.pass.Pkg.Path() {
			continue
		}
		decl := f.declaration(request.Func)
		if decl == nil || f.settings.Excludes(f.pass.Fset.File(decl.Pos()).Name()) {
			continue
		}
		reply := Reply{Request: request}
		if fix, why := requested[request.Edit](f, decl); fix == nil {
			reply.Refusal = why.Text
		} else {
			for _, e := range fix.Edits {
				file := f.pass.Fset.File(e.Pos)
				reply.Edits = append(reply.Edits, Edit{filepath.Base(file.Name()), file.Offset(e.Pos), file.Offset(max(e.Pos, e.End)), string(e.NewText)})
			}
		}
		replies = append(replies, reply)
	}
	return replies
}

// declaration returns the function called "Do" or "Client.Do", or nil.
func (f *Fixer) declaration(name string) *ast.FuncDecl {
	owner, method, isMethod := strings.Cut(name, ".")
	obj := f.pass.Pkg.Scope().Lookup(owner)
	if obj != nil && isMethod {
		obj, _, _ = types.LookupFieldOrMethod(obj.Type(), true, f.pass.Pkg, method)
	}
	return source.DeclarationOf(f.pass, obj)
}
