package directive

import (
	"errors"
	"go/ast"
	"go/token"
	"slices"

	"github.com/retryvet/retryvet/internal/checks"
)

// A Directive is one comment.
type Directive struct {
	*ast.Comment
	Verb string
	// Names holds the checks and analyzers of an Ignore.
	Names []string
	// Err says why the directive has no effect.
	Err error

	// from and to enclose the code that an Ignore or Nolint covers.
	from, to token.Pos
}

// Read returns the directives of a file, in source order.
func Read(fset *token.FileSet, file *ast.File) (found []*Directive) {
	var lines *layout
	for _, group := range file.Comments {
		for _, comment := range group.List {
			d := &Directive{Comment: comment}
			if d.Verb, d.Names, d.Err = parse(comment.Text); d.Verb == "" {
				continue
			}
			if lines == nil {
				lines = newLayout(fset, file)
			}
			switch {
			case d.Err != nil:
			case d.Verb == Ignore || d.Verb == Nolint:
				d.from, d.to = lines.covered(comment)
			case !lines.functionDocs[group]:
				d.Err = errors.New("it belongs in the doc comment of a function or an interface method")
			}
			found = append(found, d)
		}
	}
	return found
}

// Silences reports whether the directive stands for the check, and covers any of the code from pos to end.
func (d *Directive) Silences(check string, pos, end token.Pos) bool {
	named := d.Verb == Nolint || slices.ContainsFunc(d.Names, func(name string) bool { return checks.Covers(name, check) })
	return named && d.from <= end && pos <= d.to
}

// A layout says how far the code on each line of a file reaches.
type layout struct {
	file *token.File
	// reach holds, for each line, the furthest end of a node that starts on it.
	// A line on which nodes only end has the last of those ends, and one with no code has zero.
	reach        []token.Pos
	functionDocs map[*ast.CommentGroup]bool
}

func newLayout(fset *token.FileSet, file *ast.File) *layout {
	l := &layout{file: fset.File(file.FileStart), functionDocs: make(map[*ast.CommentGroup]bool)}
	l.reach = make([]token.Pos, l.file.LineCount()+1)
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case nil, *ast.CommentGroup:
			return false
		case *ast.FuncDecl:
			l.functionDocs[n.Doc] = n.Body != nil
		case *ast.TypeSpec:
			if iface, ok := n.Type.(*ast.InterfaceType); ok {
				for _, method := range iface.Methods.List {
					l.functionDocs[method.Doc] = len(method.Names) == 1
				}
			}
		}
		for _, line := range []int{l.line(n.Pos()), l.line(n.End() - 1)} {
			l.reach[line] = max(l.reach[line], n.End())
		}
		return true
	})
	return l
}

// line ignores //line comments.
func (l *layout) line(pos token.Pos) int { return l.file.PositionFor(pos, false).Line }

// covered returns the extent of the line of code that a comment ends or stands
// above, with all that starts on that line.
func (l *layout) covered(comment *ast.Comment) (from, to token.Pos) {
	line := l.line(comment.Pos())
	from, to = l.file.LineStart(line), comment.End()
	for ; line < len(l.reach); line++ {
		if l.reach[line] != 0 {
			return from, max(to, l.reach[line])
		}
	}
	return from, to
}
