package rule

import (
	"go/ast"
	"go/token"
	"sort"
)

// declarationAt returns the top-level declaration that holds pos or follows it, or nil.
func declarationAt(file *ast.File, pos token.Pos) ast.Decl {
	i := sort.Search(len(file.Decls), func(i int) bool { return pos < file.Decls[i].End() })
	if i == len(file.Decls) {
		return nil
	}
	return file.Decls[i]
}

// Function names the top-level declaration of this package that holds n, as "F", "T.M"
// or "v". The name survives a change to a receiver's star or type parameters.
func (p *Pass) Function(n ast.Node) string {
	pos := n.Pos()
	file := p.files.at(pos)
	if file == nil {
		return ""
	}
	switch decl := declarationAt(file, pos).(type) {
	case *ast.FuncDecl:
		if decl.Recv != nil && len(decl.Recv.List) > 0 {
			return firstName(decl.Recv.List[0].Type) + "." + decl.Name.Name
		}
		return decl.Name.Name
	case *ast.GenDecl:
		for _, spec := range decl.Specs {
			if pos < spec.End() {
				return firstName(spec)
			}
		}
	}
	return ""
}

func firstName(root ast.Node) string {
	for n := range ast.Preorder(root) {
		if id, ok := n.(*ast.Ident); ok {
			return id.Name
		}
	}
	return ""
}
