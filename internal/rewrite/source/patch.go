package source

import (
	"bytes"
	"cmp"
	"go/ast"
	"go/scanner"
	"go/token"
	"slices"
	"sort"
	"strings"

	"golang.org/x/tools/go/analysis"
	"honnef.co/go/tools/analysis/edit"

	"github.com/retryvet/retryvet/internal/reason"
)

// A Patch collects the edits of one fix.
//
// Its methods take code as gofmt would print it at the left margin, with no
// final newline, and give it the indentation and line endings of its place.
type Patch struct {
	*File
	edits     []analysis.TextEdit
	imports   map[string]string // the path of each name that a Scope made up
	offers    map[string]offer
	abandoned bool
	reason    *reason.Reason

	whole *Patch   // the fix, if this is its part for another file
	parts []*Patch // see [Patch.In]
}

// Patch begins a fix to the file.
func (f *File) Patch() *Patch {
	return &Patch{File: f, imports: make(map[string]string), offers: make(map[string]offer)}
}

// Span returns the range from pos to end.
func Span(pos, end token.Pos) analysis.Range { return edit.Range{pos, end} }

// Abandon records that no correct edit exists, so that Edits returns none.
func (p *Patch) Abandon() { p.abandoned = true }

// Refuse abandons the patch and records why. The first reason stands.
func (p *Patch) Refuse(why *reason.Reason) {
	whole := cmp.Or(p.whole, p)
	p.abandoned, whole.reason = true, cmp.Or(whole.reason, why)
}

// Reason returns what [Patch.Refuse] was first given, or nil.
func (p *Patch) Reason() *reason.Reason { return cmp.Or(p.whole, p).reason }

// Replace puts code in the place of r.
func (p *Patch) Replace(r analysis.Range, code string) {
	if !p.Holds(r) {
		p.Abandon()
		return
	}
	p.put(r, indented(code, p.Indent(r.Pos())))
}

// Insert puts code at pos, within a line.
func (p *Patch) Insert(pos token.Pos, code string) { p.Replace(Span(pos, pos), code) }

// Before puts statements or declarations before n and the comment above it.
func (p *Patch) Before(n ast.Node, code string) {
	if !p.startsLine(n.Pos()) {
		p.Insert(n.Pos(), code+"\n")
		return
	}
	indent := p.Indent(n.Pos())
	if labeled, ok := n.(*ast.LabeledStmt); ok {
		indent = p.Indent(labeled.Stmt.Pos())
	}
	p.putLines(p.LineStart(p.commentAbove(n)), indent, code)
}

// After puts statements or declarations after n and the comment beside it.
func (p *Patch) After(n ast.Node, code string) {
	if !p.endsLine(n.End()) || p.LineEnd(n.End()) == p.Syntax.FileEnd {
		p.Insert(n.End(), "\n"+code)
		return
	}
	p.putLines(p.nextLine(n.End()), p.Indent(n.End()-1), code)
}

// Prepend puts statements at the start of a block.
func (p *Patch) Prepend(block *ast.BlockStmt, code string) {
	open := block.Lbrace + 1
	if !p.endsLine(open) {
		p.Insert(open, "\n"+Nest(code)+"\n")
		return
	}
	p.putLines(p.nextLine(open), p.Indent(block.Pos())+"\t", code)
}

// Begin is like [Patch.Prepend], but its statements also come before those of any lane.
func (p *Patch) Begin(block *ast.BlockStmt, code string) {
	brace := Span(block.Lbrace, block.Lbrace+1)
	if p.LineEnd(brace.End()) != brace.End() {
		p.Prepend(block, code)
		return
	}
	p.put(brace, indented("{\n"+code, p.Indent(block.Rbrace)+"\t"))
}

// Append puts statements at the end of a block or case.
func (p *Patch) Append(block ast.Node, code string) {
	list := List(block)
	if b, ok := block.(*ast.BlockStmt); ok && p.startsLine(b.Rbrace) {
		p.putLines(p.LineStart(b.Rbrace), p.Indent(b.Rbrace)+"\t", code)
	} else if len(list) > 0 {
		p.After(list[len(list)-1], code)
	} else {
		p.Abandon()
	}
}

// Delete removes r, and its lines if nothing else is on them.
func (p *Patch) Delete(r analysis.Range) {
	if p.startsLine(r.Pos()) && p.LineEnd(r.End()) == r.End() {
		r = Span(p.LineStart(r.Pos()), p.nextLine(r.End()))
	}
	p.edits = append(p.edits, edit.Delete(r))
}

// commentAbove returns the start of the comment on the lines just above n, or else of n.
func (f *File) commentAbove(n ast.Node) token.Pos {
	start := n.Pos()
	above := sort.Search(len(f.comments), func(i int) bool { return f.comments[i].End() > start })
	for _, c := range slices.Backward(f.comments[:above]) {
		if !f.startsLine(c.Pos()) || !f.endsLine(c.End()) || f.nextLine(c.End()) != f.LineStart(start) {
			break
		}
		start = c.Pos()
	}
	return start
}

func (p *Patch) putLines(pos token.Pos, indent, code string) {
	p.put(Span(pos, pos), indented("\n"+code, indent)[1:]+"\n")
}

func (p *Patch) put(r analysis.Range, text string) {
	if p.crlf {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	p.edits = append(p.edits, edit.ReplaceWithString(r, text))
}

// Edits ends the patch. It returns the edits in order, with those that add the
// imports that they need and remove the ones that they orphan. It returns nil
// if the patch is empty or was abandoned, or if two of its edits overlap.
func (p *Patch) Edits() (edits []analysis.TextEdit) {
	for _, part := range append([]*Patch{p}, p.parts...) {
		more, ok := part.end()
		if !ok {
			return nil
		}
		edits = append(edits, more...)
	}
	return edits
}

// JoinedEdits is [Patch.Edits] for a fix that several reports share. It makes one edit
// of the insertions at one place, since some hosts apply only neighbouring duplicates once.
func (p *Patch) JoinedEdits() (joined []analysis.TextEdit) {
	for _, edit := range p.Edits() {
		if last := len(joined) - 1; last >= 0 && joined[last].Pos == edit.End {
			joined[last].NewText = slices.Concat(joined[last].NewText, edit.NewText)
		} else {
			joined = append(joined, edit)
		}
	}
	return joined
}

func (p *Patch) end() (_ []analysis.TextEdit, ok bool) {
	if p.appendProvided(); p.abandoned {
		return nil, false
	}
	p.mendImports()
	slices.SortStableFunc(p.edits, func(a, b analysis.TextEdit) int {
		return cmp.Or(cmp.Compare(a.Pos, b.Pos), cmp.Compare(a.End, b.End))
	})
	edits := slices.CompactFunc(p.edits, func(a, b analysis.TextEdit) bool {
		return a.Pos == b.Pos && a.End == b.End && bytes.Equal(a.NewText, b.NewText)
	})
	for i := 1; i < len(edits); i++ {
		if edits[i].Pos < edits[i-1].End {
			return nil, false
		}
	}
	return edits, true
}

// Removes reports whether an edit so far replaces or deletes n.
func (p *Patch) Removes(n analysis.Range) bool {
	return slices.ContainsFunc(p.edits, func(e analysis.TextEdit) bool { return Within(n, Span(e.Pos, e.End)) })
}

// Mentions reports whether the new code so far holds name, other than after a dot.
func (p *Patch) Mentions(name string) bool {
	return slices.ContainsFunc(p.edits, func(e analysis.TextEdit) bool { return mentions(string(e.NewText), name) })
}

func mentions(code, name string) (found bool) {
	previous := token.ILLEGAL
	scan(code, func(_ int, tok token.Token, literal string) {
		found = found || tok == token.IDENT && literal == name && previous != token.PERIOD
		previous = tok
	})
	return found
}

// Nest indents code by one level.
func Nest(code string) string { return indented("\n"+code, "\t")[1:] }

// indented puts indent before each line of code but the first.
func indented(code, indent string) string {
	return mapLines(code, func(line string) string {
		if line == "\n" {
			return line
		}
		return indent + line
	})
}

// mapLines changes each line of code but the first and those inside raw strings.
func mapLines(code string, change func(line string) string) string {
	var raw [][2]int
	scan(code, func(offset int, tok token.Token, literal string) {
		if tok == token.STRING {
			raw = append(raw, [2]int{offset, offset + len(literal)})
		}
	})
	var b strings.Builder
	offset := 0
	for _, line := range strings.SplitAfter(code, "\n") {
		keep := offset == 0 || slices.ContainsFunc(raw, func(r [2]int) bool { return r[0] < offset && offset < r[1] })
		offset += len(line)
		if !keep {
			line = change(line)
		}
		b.WriteString(line)
	}
	return b.String()
}

func scan(code string, visit func(offset int, tok token.Token, literal string)) {
	file := token.NewFileSet().AddFile("", -1, len(code))
	var s scanner.Scanner
	s.Init(file, []byte(code), nil, 0)
	for pos, tok, literal := s.Scan(); tok != token.EOF; pos, tok, literal = s.Scan() {
		visit(file.Offset(pos), tok, literal)
	}
}
