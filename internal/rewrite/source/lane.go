package source

import (
	"go/ast"
	"go/token"

	"golang.org/x/tools/go/analysis"
)

// A Lane is one of several places just before a statement. Code in different
// lanes lands in their order whatever the order of the fixes, and code that
// several fixes put in one lane lands once.
type Lane uint8

// The lanes. What [Patch.Before] inserts lands between the second and the last.
const (
	FirstLane  Lane = iota // the end of the line above
	SecondLane             // that line's ending
	LastLane               // the first character of the statement's own line
)

// Lead puts statements before stmt and the comment above it.
func (p *Patch) Lead(lane Lane, stmt ast.Stmt, code string) {
	indent := p.Indent(stmt.Pos())
	if labeled, ok := stmt.(*ast.LabeledStmt); ok {
		indent = p.Indent(labeled.Stmt.Pos())
	}
	if !p.startsLine(stmt.Pos()) {
		if p.unfold(stmt) {
			indent += "\t"
		}
		p.put(Span(stmt.Pos(), stmt.Pos()), indented(code+"\n", indent))
		return
	}
	start := p.LineStart(p.commentAbove(stmt))
	above, lines := p.endOfLineAbove(start), indented("\n"+code, indent)
	switch lane {
	case FirstLane:
		p.put(Span(above, above), lines)
	case SecondLane:
		p.put(Span(above, start), lines+"\n")
	case LastLane:
		first := Span(start, start+1)
		p.put(first, lines[1:]+"\n"+p.Text(first))
	}
}

// unfold gives stmt a line of its own, if it is all of a block on one line.
func (p *Patch) unfold(stmt ast.Stmt) bool {
	block, ok := p.Parent(stmt).(*ast.BlockStmt)
	if !ok || len(block.List) > 1 || len(p.Comments(block)) > 0 {
		return false
	}
	indent := p.Indent(block.Pos())
	p.put(Span(block.Lbrace, stmt.Pos()), "{\n\t"+indent)
	p.put(Span(stmt.End(), block.End()), "\n"+indent+"}")
	return true
}

// Trail puts statements after stmt, ahead of what [Patch.After] inserts.
func (p *Patch) Trail(stmt ast.Stmt, code string) {
	end := p.Whole(stmt).End()
	p.put(Span(end, end), indented("\n"+code, p.Indent(stmt.Pos())))
}

// Whole returns the range of stmt with the comments above and beside it.
func (f *File) Whole(stmt ast.Node) analysis.Range {
	pos, end := stmt.Pos(), stmt.End()
	if f.startsLine(pos) {
		pos = f.commentAbove(stmt)
	}
	if f.endsLine(end) {
		end = f.LineEnd(end)
	}
	return Span(pos, end)
}

// Cut removes stmt with its comments, and returns them as code. It leaves the
// lanes of the next statement free.
func (p *Patch) Cut(stmt ast.Stmt) string {
	whole := p.Whole(stmt)
	if !p.startsLine(stmt.Pos()) || !p.endsLine(stmt.End()) {
		p.Abandon()
		return ""
	}
	p.put(Span(p.endOfLineAbove(p.LineStart(whole.Pos())), whole.End()), "")
	return p.Block(whole)
}

func (f *File) endOfLineAbove(lineStart token.Pos) token.Pos {
	return f.LineEnd(f.LineStart(lineStart - 1))
}

// CommentsOn returns the comments in and just above the statement that holds n, or its function.
func (f *File) CommentsOn(n ast.Node) []*ast.Comment {
	if stmt := f.Stmt(n); stmt != nil {
		n = stmt
	}
	return f.Comments(f.Whole(n))
}
