package rule

import (
	"go/ast"
	"go/token"
	"sort"
)

// declarationAt names the top-level declaration that holds pos or follows it, as
// "F", "T.M" or "v". The name survives a change to a receiver's star or type parameters.
func declarationAt(file *ast.File, pos token.Pos) string {
	i := sort.Search(len(file.Decls), func(i int) bool { return pos < file.Decls[i].End() })
	if i == len(file.Decls) {
		return ""
	}
	switch decl := file.Decls[i].(type) {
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
