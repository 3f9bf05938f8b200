package source

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
)

// mendImports adds and removes imports to suit the edits so far.
//
// Drivers merge fixes blindly. So each new import is a line of its own inside
// parentheses, where formatting drops repeats, and whatever else must change
// is a replacement that all fixes spell alike. An import that another fix may
// drop is deleted alike and written anew, so that it outlasts the merge.
func (p *Patch) mendImports() {
	var added []string
	for _, name := range slices.Sorted(maps.Keys(p.imports)) {
		if p.Mentions(name) {
			added = append(added, name)
		}
	}
	orphans := slices.DeleteFunc(slices.Clone(p.Syntax.Imports), func(spec *ast.ImportSpec) bool { return !p.orphans(spec) })
	borrowed := slices.DeleteFunc(slices.Clone(p.Syntax.Imports), func(spec *ast.ImportSpec) bool { return !p.borrows(spec) })
	slices.SortStableFunc(added, func(a, b string) int { return strings.Compare(p.imports[a], p.imports[b]) })

	decl := p.importDecl()
	for _, name := range added {
		line := "\t" + strconv.Quote(p.imports[name]) + "\n"
		if name != baseName(p.imports[name]) {
			line = "\t" + name + " " + line[1:]
		}
		pos := p.makeRoom(decl, p.imports[name], orphans)
		if decl != nil && decl.Lparen.IsValid() && pos == p.LineEnd(decl.Lparen) {
			line = "\n" + strings.TrimSuffix(line, "\n")
		}
		p.put(Span(pos, pos), line)
	}
	for _, spec := range slices.Concat(orphans, borrowed) {
		keep, lone := slices.Contains(borrowed, spec), p.Parent(spec) == decl && !decl.Lparen.IsValid()
		switch {
		case lone && len(added) > 0: // makeRoom has rewritten it
		case lone && keep:
			// This merges with a fix that adds an import, and conflicts with one that drops this.
			p.parenthesize(decl, pathOf(spec), false)
		default:
			p.dropImport(spec, keep)
		}
	}
}

func (p *Patch) orphans(spec *ast.ImportSpec) bool {
	name := p.Info.PkgNameOf(spec)
	if name == nil {
		return false
	}
	uses := p.index.uses[name]
	kept := slices.ContainsFunc(uses, func(id *ast.Ident) bool { return !p.Removes(id) })
	return len(uses) > 0 && !kept && !p.Mentions(name.Name())
}

// borrows reports whether the new code needs an import whose every use another fix might remove.
func (p *Patch) borrows(spec *ast.ImportSpec) bool {
	name := p.Info.PkgNameOf(spec)
	return name != nil && !p.lasting[name] && p.Mentions(name.Name())
}

// lastingImports returns those that a signature or a type at the top level uses. No fix removes anything there.
func lastingImports(info *types.Info, file *ast.File) map[*types.PkgName]bool {
	lasting := make(map[*types.PkgName]bool)
	for _, decl := range file.Decls {
		var fixed ast.Node = decl
		if fn, ok := decl.(*ast.FuncDecl); ok {
			fixed = fn.Type
		} else if gen, ok := decl.(*ast.GenDecl); !ok || gen.Tok != token.TYPE {
			continue
		}
		for id := range All[*ast.Ident](fixed) {
			if name, ok := info.Uses[id].(*types.PkgName); ok {
				lasting[name] = true
			}
		}
	}
	return lasting
}

// dropImport deletes the code of an import and, if keep is set, writes it anew.
// It does so between two deletions, where no fix inserts anything else.
func (p *Patch) dropImport(spec *ast.ImportSpec, keep bool) {
	start, end := spec.Pos(), specEnd(spec)
	if decl := p.Parent(spec).(*ast.GenDecl); !decl.Lparen.IsValid() {
		start = decl.Pos()
	}
	after := end
	if p.startsLine(start) && p.LineEnd(end) == end {
		start, after = p.LineStart(start), p.nextLine(end)
	}
	p.put(Span(start, end), "")
	if keep {
		p.put(Span(end, end), p.Text(Span(start, after)))
	}
	if after > end {
		p.put(Span(end, after), "")
	}
}

// importDecl returns the first import declaration that has a line for each import, or nil.
func (f *File) importDecl() *ast.GenDecl {
	for _, spec := range f.Syntax.Imports {
		decl := f.Parent(spec).(*ast.GenDecl)
		first, last := decl.Specs[0], decl.Specs[len(decl.Specs)-1]
		if f.endsLine(last.End()) && (!decl.Lparen.IsValid() || f.startsLine(first.Pos())) {
			return decl
		}
	}
	return nil
}

// makeRoom returns where the line that imports path goes, and makes a group for it if need be.
func (p *Patch) makeRoom(decl *ast.GenDecl, path string, orphans []*ast.ImportSpec) token.Pos {
	if decl == nil {
		end := p.Syntax.Name.End()
		if p.endsLine(end) {
			end = p.LineEnd(end)
		}
		clause := Span(p.Syntax.Name.Pos(), end)
		p.put(clause, p.Text(clause)+"\n\nimport (\n")
		p.closeGroup(end)
		return end
	}
	first := decl.Specs[0].(*ast.ImportSpec)
	if !decl.Lparen.IsValid() {
		return p.parenthesize(decl, path, slices.Contains(orphans, first))
	}
	var last *ast.ImportSpec
	for _, spec := range decl.Specs {
		spec := spec.(*ast.ImportSpec)
		if p.isStandard(pathOf(spec)) != p.isStandard(path) || !p.startsLine(spec.Pos()) || !p.endsLine(spec.End()) {
			continue
		}
		if pathOf(spec) > path {
			return p.LineStart(p.commentAbove(spec))
		}
		last = spec
	}
	if last != nil {
		return p.nextLine(last.End())
	}
	if !p.isStandard(path) {
		return p.LineStart(decl.Rparen)
	}
	end := p.LineEnd(decl.Lparen)
	if !slices.Contains(orphans, first) {
		p.put(Span(end, p.nextLine(end)), "\n\n") // a blank line between the two kinds
	}
	return end
}

// parenthesize makes a group of a lone import, and returns where path goes in it.
func (p *Patch) parenthesize(decl *ast.GenDecl, path string, orphaned bool) token.Pos {
	spec := decl.Specs[0].(*ast.ImportSpec)
	old := Span(spec.Pos(), p.LineEnd(spec.End()))
	line := "\t" + p.Text(old) + "\n"
	if orphaned {
		line = ""
	} else if !p.isStandard(pathOf(spec)) {
		line = "\n" + line
	}
	p.put(Span(decl.Pos(), old.Pos()), "import (\n")
	p.put(old, line)
	p.closeGroup(old.End())
	if p.isStandard(path) && (!p.isStandard(pathOf(spec)) || path < pathOf(spec)) {
		return old.Pos()
	}
	return old.End()
}

// closeGroup replaces the character at pos, so that insertions there come before the parenthesis.
func (p *Patch) closeGroup(pos token.Pos) {
	next := Span(pos, pos+1)
	if p.LineEnd(pos) == pos {
		next = Span(pos, p.nextLine(pos))
	}
	p.put(next, ")"+p.Text(next))
}

func specEnd(spec *ast.ImportSpec) token.Pos {
	if spec.Comment != nil {
		return spec.Comment.End()
	}
	return spec.End()
}

func pathOf(spec *ast.ImportSpec) string {
	path, _ := strconv.Unquote(spec.Path.Value) // the file was parsed
	return path
}

func (f *File) isStandard(path string) bool {
	first, _, _ := strings.Cut(path, "/")
	own := f.Pass.Module != nil && strings.HasPrefix(f.Pass.Module.Path+"/", first+"/")
	return !strings.Contains(first, ".") && !own
}

// baseName returns the name that a package has by convention: "rand" for "math/rand/v2".
func baseName(importPath string) string {
	dir, base := path.Split(importPath)
	if _, err := strconv.Atoi(strings.TrimPrefix(base, "v")); err == nil && dir != "" {
		return path.Base(dir)
	}
	return base
}
