// Package why tells a user what retryvet makes of one line of code.
package why

import (
	"go/ast"
	"go/token"
	"reflect"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/retryvet/retryvet/internal/model"
	"github.com/retryvet/retryvet/internal/rule"
	"github.com/retryvet/retryvet/internal/settings"
)

// Name is that of the analyzer.
const Name = "why"

// An Answer is all that the model says of a line. Reports are left to the rules.
type Answer struct {
	// Function names the declaration that holds the line. It is "" if there is none.
	Function string
	// Widened reports that the line has nothing of interest, so the answer is about all of the declaration.
	Widened bool
	// Open reports that a retry repeats something that only its callers or its wiring show.
	Open   bool
	Topics []Topic
	// Spans hold the code that the answer is about.
	Spans []Span
	// Silence says, by analyzer, why it would have nothing to report.
	Silence map[string][]string
}

// A Topic is a loop, a retry or a call.
type Topic struct {
	At      token.Position
	Verdict string
	Facts   []Fact
}

// A Fact is one property of a topic.
type Fact struct {
	Label, Text string
	// At is where the code shows it, if that is known.
	At token.Position `json:",omitzero"`
}

// A Span is a range of lines.
type Span struct {
	File        string
	First, Last int
}

// Holds reports whether a line is in the span.
func (s Span) Holds(file string, line int) bool {
	return file == s.File && s.First <= line && line <= s.Last
}

// NewAnalyzer returns an analyzer whose result is the [*Answer] for the
// line that the settings ask about, or nil if the package lacks its file.
func NewAnalyzer(s *settings.Settings) *analysis.Analyzer {
	return &analysis.Analyzer{
		Name:       Name,
		Doc:        "explain one line",
		Requires:   []*analysis.Analyzer{model.Analyzer},
		ResultType: reflect.TypeFor[*Answer](),
		Run: model.Exclusively(func(pass *analysis.Pass) (any, error) {
			for _, file := range pass.Files {
				if asked := s.Host.Asked; pass.Fset.Position(file.Package).Filename == asked.File {
					q := &inquiry{Pass: rule.Wording(pass, *s), asked: Span{asked.File, asked.Line, asked.Line}}
					return q.run(file), nil
				}
			}
			return (*Answer)(nil), nil
		}),
	}
}

// An inquiry builds an answer.
type inquiry struct {
	*rule.Pass
	asked  Span
	answer Answer
}

func (q *inquiry) run(file *ast.File) *Answer {
	i := slices.IndexFunc(file.Decls, func(decl ast.Decl) bool { return q.meets(decl) || q.meets(docOf(decl)) })
	if i < 0 {
		return &q.answer
	}
	decl := file.Decls[i]
	q.answer = Answer{Function: q.Function(decl), Silence: make(map[string][]string)}
	if q.gather(decl); len(q.answer.Topics) == 0 {
		q.asked, q.answer.Widened = q.span(decl), true
		q.gather(decl)
	}
	q.answer.Spans = append(q.answer.Spans, q.asked)
	for _, cut := range q.Model.Incomplete() {
		if decl.Pos() <= cut.Node.Pos() && cut.Node.End() <= decl.End() {
			q.add(rule.Head(cut.Node), because("this was not fully analysed", cut.Reason))
		}
	}
	return &q.answer
}

func docOf(decl ast.Decl) ast.Node {
	if fn, ok := decl.(*ast.FuncDecl); ok && fn.Doc != nil {
		return fn.Doc
	}
	return nil
}

// gather adds a topic for each retry, other loop and call that has to do with the lines in question.
func (q *inquiry) gather(decl ast.Decl) {
	var told []*ast.CallExpr // the calls that a retry has described
	for _, s := range q.Model.Sites() {
		if slices.ContainsFunc(q.parts(s), q.meets) {
			q.retry(s)
			// Reports in other packages know a helper only by its declaration.
			q.answer.Spans = append(q.answer.Spans, q.span(rule.At(decl.Pos())))
			for _, a := range s.Attempts {
				told = append(told, a.Path...)
			}
		}
	}
	for _, n := range q.Model.NonRetries(decl) {
		if q.meets(q.extent(n.Node)) {
			q.add(n.Node, because("this is no retry", n.Reason))
		}
	}
	for _, kind := range wiredKinds {
		for _, w := range q.Model.Wired(kind) {
			if q.meets(w.At) {
				q.wired(w)
			}
		}
	}
	// A call of a large function leads to many operations, of which the first few tell enough.
	const most = 3
	shown := make(map[*ast.CallExpr]int)
	for _, op := range q.Model.Operations(decl) {
		if shown[op.At]++; q.meets(op.At) && !slices.Contains(told, op.At) && shown[op.At] <= most {
			q.call(op)
		}
	}
}

// extent returns a loop as it is, and the code from a label to the last goto for it.
func (q *inquiry) extent(loop ast.Node) ast.Node {
	labeled, ok := loop.(*ast.LabeledStmt)
	if !ok {
		return loop
	}
	whole := &ast.BadStmt{From: loop.Pos(), To: loop.End()}
	for id, label := range q.TypesInfo.Uses {
		if label.Pos() == labeled.Label.Pos() {
			whole.To = max(whole.To, id.End())
		}
	}
	return whole
}

// parts returns the code of a retry: itself, and what it runs that is written elsewhere.
func (q *inquiry) parts(s *model.Site) []ast.Node {
	nodes := []ast.Node{q.extent(s.Node)}
	if s.Requeue != nil {
		nodes = append(nodes, s.Requeue.Scope)
	}
	for _, a := range s.Attempts {
		nodes = append(nodes, a.Closure)
		for _, call := range a.Path {
			nodes = append(nodes, call)
		}
	}
	return nodes
}

func (q *inquiry) span(n analysis.Range) Span {
	start := q.Fset.Position(n.Pos())
	return Span{start.Filename, start.Line, q.Fset.Position(n.End()).Line}
}

// meets reports whether a node, which may be nil, is on any of the lines in question.
func (q *inquiry) meets(n ast.Node) bool {
	if n == nil {
		return false
	}
	s := q.span(n)
	return s.File == q.asked.File && s.First <= q.asked.Last && q.asked.First <= s.Last
}

// add adds a topic, unless it would repeat one.
func (q *inquiry) add(at analysis.Range, verdict string, facts ...Fact) {
	t := Topic{q.Fset.Position(at.Pos()), verdict, facts}
	if !slices.ContainsFunc(q.answer.Topics, func(u Topic) bool { return t.At == u.At && t.Verdict == u.Verdict && slices.Equal(t.Facts, u.Facts) }) {
		q.answer.Topics = append(q.answer.Topics, t)
	}
}

// fact returns a fact that a node shows. The node may be nil.
func (q *inquiry) fact(label, text string, at ast.Node) Fact {
	f := Fact{Label: label, Text: text}
	if at != nil {
		f.At = q.Fset.Position(at.Pos())
	}
	return f
}
